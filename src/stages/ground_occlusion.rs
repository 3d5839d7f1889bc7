//! [`Occlusion`](super::occlusion) for texels whose ground shape varies. The interpolated [`ShapeGrid`] is an
//! additional input.
//!
//! The rays are the same, but each texel computes their ground lengths and their weights. A weight is
//! proportional to the chords between the ray's direction and those of its neighbours.

use super::ground_normal::load_texel_shape;
use super::horizon::{BLOCK_TEXELS, Block, RAY_PAIR_COUNT, RAY_STEPS, Rays, Search, Tracer};
use super::occlusion::{FULL_VISIBILITY, NearRises, compute_visibility, find_horizons, store_levels, trace_near_steps};
use super::prelude::*;
use crate::settings::ShapeGrid;

/// Fraction bits in the components of a ray's direction.
const DIRECTION_BITS: u32 = 14;
/// Fraction bits in the weight of a pair of rays. The weights add up to 1.
const WEIGHT_BITS: u32 = 15;
/// The index of the shape plane among the inputs.
const SHAPE_INPUT: usize = 4;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct GroundOcclusion {
    /// The rays for steps of length 1.
    rays: Rays,
    /// The reference width and height, as Q30 fractions of that length.
    axis_scales: [i32; 2],
    /// [`ShapeGrid::BIAS`].
    shape_bias: i32,
    padding: i32,
}

impl GroundOcclusion {
    /// `relief` is the height of [`FULL_SCALE`] in texels of size [`ShapeGrid::unit`], along x and along y.
    /// Also returns the search that the coarse levels must use.
    pub fn new(radius: f64, relief: [f64; 2]) -> (Self, Search) {
        let relief = relief.map(|relief| relief.max(1e-9));
        let min_relief = relief[X].min(relief[Y]);
        let search = Search::with_unit_steps(radius, min_relief);
        let axis_scales = relief.map(|relief| libm::round(libm::ldexp(min_relief / relief, 30)) as i32);
        (Self { rays: search.create_rays(0), axis_scales, shape_bias: ShapeGrid::BIAS, padding: 0 }, search)
    }

    /// The ground length of one step, as a fraction of [`UNIT`], and the weight of each pair of rays.
    #[inline(always)]
    fn measure_rays<S: Simd>(&self, simd: S, shape: [Lanes<S>; 3]) -> [[Lanes<S>; RAY_PAIR_COUNT]; 2] {
        let zero = splat(simd, 0);
        // Half of a texel, as the steps are in half texels.
        let [width, height, shear] = build_array(
            #[inline(always)]
            |channel| multiply_fraction(shape[channel], splat(simd, self.axis_scales[channel.min(Y)])) >> 11,
        );
        let (mut lengths, mut directions) = ([zero; RAY_PAIR_COUNT], [[zero; 2]; RAY_PAIR_COUNT + 1]);
        for (pair, [step_x, step_y]) in RAY_STEPS.into_iter().enumerate() {
            let [x, y] = [width * step_x + shear * step_y, height * step_y];
            lengths[pair] = compute_length([x, y, zero]).max(1);
            directions[pair] =
                [divide_rounded(x, lengths[pair], DIRECTION_BITS), divide_rounded(y, lengths[pair], DIRECTION_BITS)];
        }
        directions[RAY_PAIR_COUNT] = [-directions[0][X], -directions[0][Y]];
        let (mut chords, mut chord_sum) = ([zero; RAY_PAIR_COUNT], splat(simd, 1));
        for pair in 0..RAY_PAIR_COUNT {
            let (direction, next) = (directions[pair], directions[pair + 1]);
            chords[pair] = compute_length([next[X] - direction[X], next[Y] - direction[Y], zero]);
            chord_sum += chords[pair] << 1;
        }
        let weights = build_array(
            #[inline(always)]
            |pair| {
                let sector = chords[pair] + chords[(pair + RAY_PAIR_COUNT - 1) % RAY_PAIR_COUNT];
                divide_rounded(sector, chord_sum, WEIGHT_BITS)
            },
        );
        [lengths, weights]
    }
}

impl Stage for GroundOcclusion {
    fn shader(&self) -> &'static Shader {
        &Shader {
            name: "ground_occlusion",
            sources: wgsl!("stages/horizon", "stages/near_horizons", "stages/texel_shape", "stages/ground_occlusion"),
            access: AccessPattern::Area([16, 8]),
        }
    }

    fn map_input_span(&self, input: usize, _axis: usize, output: Span) -> Span {
        if input == SHAPE_INPUT { output } else { self.rays.map_input_span(input, output) }
    }

    fn estimate_cost_ns(&self) -> f64 {
        11.0
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, row: OutputRow) {
        let mut tracer = Tracer::new(simd, &self.rays, row.inputs, row.coord);
        let shapes = row.inputs[SHAPE_INPUT].get_channels(simd);
        let mut measurements = [[[splat(simd, 0); RAY_PAIR_COUNT]; 2]; BLOCK_TEXELS / LANES];
        let mut rises: NearRises<S> = [[splat(simd, 0); _]; _];
        for block_start in (0..row.texel_count).step_by(BLOCK_TEXELS) {
            tracer.select_block(block_start, row.texel_count);
            trace_near_steps(simd, &tracer, &self.rays, &mut rises);
            let measurements = &mut measurements[..tracer.count_vectors()];
            for (x, measurement) in (block_start..).step_by(LANES).zip(&mut *measurements) {
                *measurement = self.measure_rays(simd, load_texel_shape(&shapes, x, self.shape_bias));
            }
            let mut sums: Block<S> = [splat(simd, 1 << 24); _];
            for pair in 0..RAY_PAIR_COUNT {
                find_horizons(
                    &mut tracer,
                    &self.rays,
                    &rises,
                    pair,
                    #[inline(always)]
                    |index, tangents| {
                        let (length, weight) = (measurements[index][0][pair], measurements[index][1][pair]);
                        let mut occlusion = splat(simd, 2 * FULL_VISIBILITY);
                        for tangent in &tangents {
                            // The limit is a tangent of 32.
                            occlusion -=
                                compute_visibility(simd, divide_rounded(tangent.min(length >> 5), length, UNIT_BITS));
                        }
                        sums[index] = (sums[index] - ((occlusion * weight) >> 4)).max(0);
                    },
                );
            }
            store_levels(simd, &tracer, &sums, &mut row.output.channel_mut(0)[row.offset + block_start..]);
        }
    }
}
