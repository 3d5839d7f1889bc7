//! The horizon search that the ambient occlusion stages share. The WGSL implementation is `shaders/stages/horizon.wgsl`.
//!
//! The search is a cascade over a [max-height pyramid](super::reduce_surface). Each level traces the same 16 rays over
//! one range of distances, and merges the horizons of its parent, the next coarser level. A level has a quarter of the
//! texels of the one below, so the total cost is bounded for any radius.
//!
//! A ray steps one texel along its major axis, and 0, 1/2 or 1 along the other, so each sample is a texel or the mean
//! of two, and the horizon of a planar surface is exact.
//!
//! A stage's inputs are the surface of its own level, the surface of the parent, and the horizons of the parent.

use fearless_simd::i16x32;

use super::prelude::*;

pub(crate) const RAY_PAIR_COUNT: usize = 8;
/// A plane of horizons holds one pair of opposite rays per channel, as two 16-bit tangents.
pub(crate) const PAIRS_PER_PLANE: usize = 4;
/// The step vectors of half of the rays, in half texels, sorted by angle. The other rays are their opposites.
pub(super) const RAY_STEPS: [[i32; 2]; RAY_PAIR_COUNT] =
    [[2, 0], [2, 1], [2, 2], [1, 2], [0, 2], [-1, 2], [-2, 2], [-2, 1]];
/// The last step of each pyramid level. A level starts at the distance where the one below ends.
pub(crate) const LAST_STEPS: [i32; 5] = [4, 6, 16, 16, 16];
/// The lowest height of an occluder, which stands for a hole. No difference with it overflows.
pub(super) const HOLE_PEAK: i32 = -1 << 28;
/// Fraction bits in a stored tangent.
const TANGENT_BITS: u32 = 10;
/// Additional fraction bits in a tangent during the search.
const GUARD_BITS: u32 = 15;
/// The range of a stored tangent, −8 to 24. The difference of any two fits in an `i16`.
const TANGENT_RANGE: [i32; 2] = [-8 << TANGENT_BITS, (24 << TANGENT_BITS) - 1];
/// Fraction bits in [`RayPair::step_count`].
pub(super) const STEP_BITS: u32 = 8;
/// Texels that are traced together, so that the working set stays in the L1 cache.
pub(super) const BLOCK_TEXELS: usize = 32 * LANES;

/// One value for each texel of a block.
pub(super) type Block<S> = [Lanes<S>; BLOCK_TEXELS / LANES];

/// Two opposite rays at one pyramid level.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct RayPair {
    /// `(rise >> shift) × scale` is the tangent of a rise per step.
    pub shift: u32,
    pub scale: i32,
    /// The largest magnitude of a shifted rise: a tangent of 32.
    pub max_rise: i32,
    /// The search radius in steps.
    pub step_count: i32,
}

impl RayPair {
    /// The tangent of a rise per step, with [`GUARD_BITS`].
    #[inline(always)]
    pub fn to_tangent<S: Simd>(self, rise: Lanes<S>) -> Lanes<S> {
        (rise >> self.shift).max(-self.max_rise).min(self.max_rise) * self.scale
    }
}

/// What all levels of one search have in common.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Search {
    /// In full-size texels.
    radius: f64,
    /// The ground length of one step of each pair of rays at full size, in height levels.
    step_lengths: [f64; RAY_PAIR_COUNT],
}

impl Search {
    /// `relief` is the height of [`FULL_SCALE`] in pixels, for slopes along x and along y.
    pub fn new(radius: f64, relief: [f64; 2]) -> Self {
        Self { radius, step_lengths: compute_ground_steps(relief).map(|[x, y]| libm::hypot(x, y)) }
    }

    /// A search whose tangents are rises per step, for a stage that measures the steps itself. `relief` is the height
    /// of [`FULL_SCALE`] in steps.
    pub fn with_unit_steps(radius: f64, relief: f64) -> Self {
        Self { radius, step_lengths: [Self::new(radius, [relief; 2]).step_lengths[0]; RAY_PAIR_COUNT] }
    }

    /// The index of the coarsest level, at least 1.
    pub fn compute_depth(&self) -> usize {
        let max_depth = LAST_STEPS.len() - 1;
        (1..max_depth).find(|&level| self.radius <= compute_level_radius(level)).unwrap_or(max_depth)
    }

    /// The texels by which the pyramid extends past each border of the full-size plane. Beyond the last step, they
    /// cover the footprints of the reduction and of the interpolation.
    pub fn compute_margin(&self) -> i32 {
        let depth = self.compute_depth();
        (LAST_STEPS[depth] + 4) << depth
    }

    pub(super) fn create_rays(&self, level: usize) -> Rays {
        let texel_size = f64::from(1 << level);
        let is_empty = level > 0 && self.radius <= compute_level_radius(level - 1);
        let radius = if is_empty { 0.0 } else { self.radius / texel_size };
        let pairs = std::array::from_fn(|pair| {
            let [x, y] = RAY_STEPS[pair];
            let step_count = (2.0 * radius / libm::hypot(x.into(), y.into())).min(LAST_STEPS[level].into());
            let gain = f64::from(1 << (TANGENT_BITS + GUARD_BITS)) / (self.step_lengths[pair] * texel_size);
            // The shift leaves a scale of 14 bits.
            let shift = (13 - libm::ilogb(gain)).clamp(0, 26);
            let scale = libm::round(libm::ldexp(gain, shift)).clamp(1.0, f64::from(1 << 22)) as i32;
            let max_rise = if level == 0 && step_count < 1.0 { 0 } else { (1 << 30) / scale };
            RayPair {
                shift: shift as u32,
                scale,
                max_rise,
                step_count: (step_count * f64::from(1 << STEP_BITS)) as i32,
            }
        });
        Rays {
            pairs,
            radius: (libm::ceil(radius) as i32).min(LAST_STEPS[level]),
            parent_margin: if level == 0 { self.compute_margin() } else { 0 },
            // A parent without samples needs no parallax.
            parent_shift: if self.radius > compute_level_radius(level) { LAST_STEPS[level].ilog2() } else { 31 },
            has_parent: (level < self.compute_depth()).into(),
        }
    }
}

/// The largest radius, in full-size texels, that needs no level above `level`.
pub(crate) fn compute_level_radius(level: usize) -> f64 {
    f64::from(LAST_STEPS[level] << level)
}

/// Each step vector in ground units, expressed in height levels.
pub(super) fn compute_ground_steps(relief: [f64; 2]) -> [[f64; 2]; RAY_PAIR_COUNT] {
    RAY_STEPS.map(|step| [X, Y].map(|axis| f64::from(step[axis] * FULL_SCALE / 2) / relief[axis].clamp(1e-9, 1e12)))
}

/// The rays of one pyramid level.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Rays {
    pub pairs: [RayPair; RAY_PAIR_COUNT],
    /// The largest offset of a sample along either axis.
    pub radius: i32,
    /// Texel i of the parent covers texels 2i − `parent_margin` and the next.
    parent_margin: i32,
    /// The base-2 logarithm of the distance to the parent's first sample in steps, rounded down.
    parent_shift: u32,
    /// 0 at the coarsest level, whose other inputs are placeholders.
    has_parent: u32,
}

impl Rays {
    pub fn map_input_span(&self, input: usize, output: Span) -> Span {
        if input == 0 {
            return output.expand(self.radius);
        }
        let fine = output.translate(self.parent_margin);
        if self.has_parent == 0 { output } else { Span::new((fine.start - 1) >> 1, (fine.end >> 1) + 1) }
    }
}

/// Traces the rays of one output row, a block and a pair at a time.
pub(super) struct Tracer<'a, S: Simd> {
    simd: S,
    rays: &'a Rays,
    inputs: &'a [InputRows<'a>],
    /// Whether the first column and the row are odd.
    is_odd: [bool; 2],
    /// The first column of the block, relative to the row.
    block_start: usize,
    texel_count: usize,
    /// The rise per step to add to the parent's horizons, which are seen from the parent's mean heights.
    parallax: Block<S>,
    /// The upsampled channel of the parent.
    upsampled: Block<S>,
}

impl<'a, S: Simd> Tracer<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, rays: &'a Rays, inputs: &'a [InputRows<'a>], coord: [i32; 2]) -> Self {
        let (block, is_odd) = ([splat(simd, 0); BLOCK_TEXELS / LANES], coord.map(|coord| coord & 1 == 1));
        Self { simd, rays, inputs, is_odd, block_start: 0, texel_count: 0, parallax: block, upsampled: block }
    }

    /// The number of vectors in the block.
    #[inline(always)]
    pub fn count_vectors(&self) -> usize {
        self.texel_count.div_ceil(LANES).min(BLOCK_TEXELS / LANES)
    }

    /// One channel of this level's surface, at an offset in texels from the block.
    #[inline(always)]
    pub fn get_line(&self, channel: usize, [x, y]: [i32; 2]) -> ChunkedLine<'a, S> {
        let values = self.inputs[0].get_values((self.rays.radius + y) as usize, channel);
        let start = self.block_start + (self.rays.radius + x) as usize;
        ChunkedLine::new(self.simd, &values[start..], self.count_vectors() * LANES)
    }

    /// Selects the block at column `block_start` of a row of `row_length` texels.
    #[inline(always)]
    pub fn select_block(&mut self, block_start: usize, row_length: usize) {
        (self.block_start, self.texel_count) = (block_start, row_length - block_start);
        if self.rays.has_parent == 0 {
            return;
        }
        self.interpolate_parent(
            1,
            0,
            #[inline(always)]
            |near, far| blend_heights(near, far),
        );
        let centres = self.get_line(0, [0, 0]);
        for index in 0..self.count_vectors() {
            // The distance of the occluder is unknown. Assuming the nearest for a texel above the parent's mean, and
            // four times that for one below, leaves no dark outline on top of a cliff.
            let depth = self.upsampled[index] - centres.load(index * LANES);
            self.parallax[index] = depth.min(depth >> 2) >> self.rays.parent_shift;
        }
    }

    /// Upsamples the parent's horizons of `pair`, which are in input `input`.
    #[inline(always)]
    pub fn select_pair(&mut self, input: usize, pair: usize) {
        if self.rays.has_parent == 0 {
            self.upsampled.fill(splat(self.simd, (TANGENT_RANGE[0] & 0xffff) | (TANGENT_RANGE[0] << 16)));
        } else {
            self.interpolate_parent(
                input,
                pair % PAIRS_PER_PLANE,
                #[inline(always)]
                |near, far| blend_tangents(near, far),
            );
        }
    }

    /// The parent's horizons of the selected pair as seen from this level, with [`GUARD_BITS`].
    #[inline(always)]
    pub fn get_parent_horizons(&self, ray: RayPair, index: usize) -> [Lanes<S>; 2] {
        let (packed, parallax) = (self.upsampled[index], ray.to_tangent(self.parallax[index]));
        [((packed << 16) >> (16 - GUARD_BITS)) + parallax, ((packed >> 16) << GUARD_BITS) + parallax]
    }

    /// Upsamples one channel of an input bilinearly into `upsampled`.
    #[inline(always)]
    fn interpolate_parent(&mut self, input: usize, channel: usize, blend: impl Fn(Lanes<S>, Lanes<S>) -> Lanes<S>) {
        let (near_row, vector_count) = (usize::from(!self.is_odd[Y]), self.count_vectors().div_ceil(2));
        let lines: [_; 6] = build_array(
            #[inline(always)]
            |index| {
                let values = self.inputs[input].get_values(near_row ^ (index & 1), channel);
                ChunkedLine::new(self.simd, &values[self.block_start / 2 + index / 2..], vector_count * LANES)
            },
        );
        for index in 0..vector_count {
            let [a, b, c] = build_array(
                #[inline(always)]
                |column| blend(lines[2 * column].load(index * LANES), lines[2 * column + 1].load(index * LANES)),
            );
            (self.upsampled[2 * index], self.upsampled[2 * index + 1]) =
                if self.is_odd[X] { blend(a, b).interleave(blend(b, a)) } else { blend(b, a).interleave(blend(b, c)) };
        }
    }
}

/// Removes the [`GUARD_BITS`] of a tangent.
#[inline(always)]
pub(super) fn round_tangent<S: Simd>(horizon: Lanes<S>) -> Lanes<S> {
    (horizon + (1 << (GUARD_BITS - 1))) >> GUARD_BITS
}

/// The horizons of a pair, as a plane stores them.
#[inline(always)]
pub(super) fn pack_horizons<S: Simd>([forward, backward]: [Lanes<S>; 2]) -> Lanes<S> {
    let [low, high] = TANGENT_RANGE;
    (round_tangent(forward).max(low).min(high) & 0xffff) | (round_tangent(backward).max(low).min(high) << 16)
}

/// Three quarters of `near` and one of `far`.
#[inline(always)]
fn blend_heights<S: Simd>(near: Lanes<S>, far: Lanes<S>) -> Lanes<S> {
    near + ((far - near) >> 2)
}

/// [`blend_heights`] for both 16-bit halves of each value.
#[inline(always)]
fn blend_tangents<S: Simd>(near: Lanes<S>, far: Lanes<S>) -> Lanes<S> {
    let (near, far): (i16x32<S>, i16x32<S>) = (near.bitcast(), far.bitcast());
    (near + ((far - near) >> 2)).bitcast()
}
