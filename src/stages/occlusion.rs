//! Ambient occlusion: the mean of cos²(horizon elevation) over 16 directions, as a level. A hole is white and occludes
//! nothing.
//!
//! This is the full-size level of the [horizon search](super::horizon), which traces the first four steps.

use std::f64::consts::PI;

use super::horizon::{
    BLOCK_TEXELS, Block, HOLE_PEAK, PAIRS_PER_PLANE, RAY_PAIR_COUNT, RAY_STEPS, Rays, STEP_BITS, Search, Tracer,
    compute_ground_steps, round_tangent,
};
use super::prelude::*;

/// The visibility of a ray with no horizon.
pub(super) const FULL_VISIBILITY: i32 = 1 << 12;
/// The sum of the weights of all pairs. A flat surface sums to 2^24.
const WEIGHT_SUM: i32 = 1 << 11;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Occlusion {
    rays: Rays,
    /// The weight of each pair of rays.
    weights: [i32; RAY_PAIR_COUNT],
}

impl Occlusion {
    /// `relief` is that of `search`.
    pub fn new(search: &Search, relief: [f64; 2]) -> Self {
        let angles = compute_ground_steps(relief).map(|[x, y]| libm::atan2(y, x));
        let mut cumulative_weight = 0;
        let weights = std::array::from_fn(|pair| {
            // A ray's weight is the sector that extends halfway to its neighbours. Rounding the cumulative sum keeps a
            // flat surface exactly white.
            let next_angle = angles.get(pair + 1).unwrap_or(&PI);
            let cumulative_fraction = (angles[pair] + next_angle + PI - angles[RAY_PAIR_COUNT - 1]) / (2.0 * PI);
            let weight = libm::round(cumulative_fraction * f64::from(WEIGHT_SUM)) as i32 - cumulative_weight;
            cumulative_weight += weight;
            weight
        });
        Self { rays: search.create_rays(0), weights }
    }
}

/// The maximum rise per step over the first four steps, for the 8 rays along the axes and the diagonals, by angle.
pub(super) type NearRises<S> = [Block<S>; RAY_PAIR_COUNT];

/// Fills `rises` for the tracer's block.
#[inline(always)]
pub(super) fn trace_near_steps<S: Simd>(simd: S, tracer: &Tracer<S>, rays: &Rays, rises: &mut NearRises<S>) {
    static HOLES: [i32; BLOCK_TEXELS] = [HOLE; BLOCK_TEXELS];
    let centres = tracer.get_line(0, [0, 0]);
    for (direction, rises) in rises.iter_mut().enumerate() {
        let (pair, sign) = (2 * direction % RAY_PAIR_COUNT, if 2 * direction < RAY_PAIR_COUNT { 1 } else { -1 });
        let [x, y] = [sign * RAY_STEPS[pair][X] / 2, sign * RAY_STEPS[pair][Y] / 2];
        let [first, second, third, fourth] = build_array(
            #[inline(always)]
            |index| match index as i32 + 1 {
                step if step << STEP_BITS <= rays.pairs[pair].step_count => tracer.get_line(0, [step * x, step * y]),
                _ => ChunkedLine::new(simd, &HOLES, tracer.count_vectors() * LANES),
            },
        );
        for (index, rise) in rises[..tracer.count_vectors()].iter_mut().enumerate() {
            let (x, centre) = (index * LANES, centres.load(index * LANES));
            // Heights are divided before they are subtracted, so that a hole does not overflow.
            let third_quarter = (third.load(x) >> 2) - (centre >> 2);
            *rise = (first.load(x).max(HOLE_PEAK) - centre)
                .max((second.load(x) >> 1) - (centre >> 1))
                // 21/64, just under a third.
                .max(third_quarter + (third_quarter >> 2) + (third_quarter >> 4))
                .max((fourth.load(x) >> 2) - (centre >> 2));
        }
    }
}

/// Calls `consume` with each vector index of the block and the final Q10 tangents of `pair`, which are not negative.
#[inline(always)]
pub(super) fn find_horizons<S: Simd>(
    tracer: &mut Tracer<S>,
    rays: &Rays,
    rises: &NearRises<S>,
    pair: usize,
    mut consume: impl FnMut(usize, [Lanes<S>; 2]),
) {
    tracer.select_pair(2 + pair / PAIRS_PER_PLANE, pair);
    let ray = rays.pairs[pair];
    for index in 0..tracer.count_vectors() {
        let far = tracer.get_parent_horizons(ray, index);
        let tangents = build_array(
            #[inline(always)]
            |side| {
                // The step of an odd ray is the mean of its neighbours' steps, and on a plane so is its rise.
                let ray_index = pair + side * RAY_PAIR_COUNT;
                let sum =
                    rises[ray_index / 2 % RAY_PAIR_COUNT][index] + rises[ray_index.div_ceil(2) % RAY_PAIR_COUNT][index];
                round_tangent(far[side].max((sum >> (ray.shift + 1)).max(0).min(ray.max_rise) * ray.scale))
            },
        );
        consume(index, tangents);
    }
}

/// [`FULL_VISIBILITY`] × cos²(horizon elevation), rounded down, for a Q10 `tangent` under 64.
#[inline(always)]
pub(super) fn compute_visibility<S: Simd>(simd: S, tangent: Lanes<S>) -> Lanes<S> {
    // A correctly rounded division of 2^24 never rounds up to an integer, so this equals the integer quotient.
    let secant_squared = shift_unsigned(tangent * tangent, 8) + FULL_VISIBILITY;
    to_integers(Floats::splat(simd, (1 << 24) as f32) / to_floats(secant_squared))
}

/// Writes the levels of the tracer's block to `output`, from `sums` in 0..=2^24.
#[inline(always)]
pub(super) fn store_levels<S: Simd>(simd: S, tracer: &Tracer<S>, sums: &Block<S>, output: &mut [i32]) {
    let centres = tracer.get_line(0, [0, 0]);
    for (index, vector) in output.as_chunks_mut().0[..tracer.count_vectors()].iter_mut().enumerate() {
        let level = sums[index] - (sums[index] >> 16);
        centres.load(index * LANES).simd_eq(HOLE).select(splat(simd, FULL_SCALE), level).store_array(vector);
    }
}

impl Stage for Occlusion {
    fn shader(&self) -> &'static Shader {
        &Shader {
            name: "occlusion",
            sources: wgsl!("stages/horizon", "stages/near_horizons", "stages/occlusion"),
            access: AccessPattern::Area([16, 8]),
        }
    }

    fn map_input_span(&self, input: usize, _axis: usize, output: Span) -> Span {
        self.rays.map_input_span(input, output)
    }

    fn get_period(&self) -> Option<i32> {
        Some(2)
    }

    fn estimate_cost_ns(&self) -> f64 {
        3.0
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, row: OutputRow) {
        let mut tracer = Tracer::new(simd, &self.rays, row.inputs, row.coord);
        let mut rises: NearRises<S> = [[splat(simd, 0); _]; _];
        for block_start in (0..row.texel_count).step_by(BLOCK_TEXELS) {
            tracer.select_block(block_start, row.texel_count);
            trace_near_steps(simd, &tracer, &self.rays, &mut rises);
            let mut sums: Block<S> = [splat(simd, 0); _];
            for (pair, weight) in self.weights.into_iter().enumerate() {
                find_horizons(
                    &mut tracer,
                    &self.rays,
                    &rises,
                    pair,
                    #[inline(always)]
                    |index, [forward, backward]| {
                        sums[index] +=
                            (compute_visibility(simd, forward) + compute_visibility(simd, backward)) * weight;
                    },
                );
            }
            store_levels(simd, &tracer, &sums, &mut row.output.channel_mut(0)[row.offset + block_start..]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn visibility_equals_integer_quotient() {
        let simd = crate::simd::baseline();
        for first in (0..1 << 16).step_by(LANES) {
            let actual = compute_visibility(simd, create_lane_indices(simd) + first);
            for (&actual, tangent) in actual.as_slice().iter().zip(i64::from(first)..) {
                assert_eq!(i64::from(actual), (1 << 24) / (4096 + tangent * tangent / 256), "tangent={tangent}");
            }
        }
    }
}
