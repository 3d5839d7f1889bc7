//! The [horizons](super::horizon) of one coarse pyramid level, for half of the rays.

use super::horizon::{
    BLOCK_TEXELS, LAST_STEPS, PAIRS_PER_PLANE, RAY_STEPS, RayPair, Rays, STEP_BITS, Search, Tracer, pack_horizons,
};
use super::prelude::*;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct FarHorizons {
    rays: Rays,
    /// The pair of rays in channel 0.
    first_pair: u32,
    first_step: i32,
    padding: [i32; 2],
}

impl FarHorizons {
    /// `level` is at least 1. `plane_index` selects the half of the rays.
    pub fn new(search: &Search, level: usize, plane_index: usize) -> Self {
        Self {
            rays: search.create_rays(level),
            first_pair: (plane_index * PAIRS_PER_PLANE) as u32,
            first_step: LAST_STEPS[level - 1] / 2,
            padding: [0; 2],
        }
    }

    /// Raises `horizons` to the peaks along both rays of `pair`.
    #[inline(always)]
    fn trace_pair<S: Simd>(&self, tracer: &Tracer<S>, pair: usize, horizons: &mut [[Lanes<S>; 2]]) {
        let (ray, centres) = (self.rays.pairs[pair], tracer.get_line(0, [0, 0]));
        for step_index in self.first_step..=(ray.step_count + (1 << STEP_BITS) - 1) >> STEP_BITS {
            // The step that crosses the radius counts in proportion to its part inside.
            let coverage = (ray.step_count - ((step_index - 1) << STEP_BITS)).min(1 << STEP_BITS);
            let octave = step_index.ilog2();
            let (shift, scale) = (ray.shift + octave, ((ray.scale << octave) / step_index * coverage) >> STEP_BITS);
            let [x, y] = [RAY_STEPS[pair][X] * step_index, RAY_STEPS[pair][Y] * step_index];
            let lines = [
                [tracer.get_line(1, [x >> 1, y >> 1]), tracer.get_line(1, [(x + 1) >> 1, (y + 1) >> 1])],
                [tracer.get_line(1, [-x >> 1, -y >> 1]), tracer.get_line(1, [(1 - x) >> 1, (1 - y) >> 1])],
            ];
            if (x | y) & 1 == 1 {
                raise_horizons::<S, true>(horizons, centres, lines, RayPair { shift, scale, ..ray });
            } else {
                raise_horizons::<S, false>(horizons, centres, lines, RayPair { shift, scale, ..ray });
            }
        }
    }
}

/// Samples one step of both rays. `lines` holds the two texels around each sample, which differ only at a half step.
#[inline(always)]
fn raise_horizons<S: Simd, const IS_HALF_STEP: bool>(
    horizons: &mut [[Lanes<S>; 2]],
    centres: ChunkedLine<S>,
    lines: [[ChunkedLine<S>; 2]; 2],
    step: RayPair,
) {
    for (index, pair) in horizons.iter_mut().enumerate() {
        let (x, centre) = (index * LANES, centres.load(index * LANES));
        for side in 0..2 {
            let [first, second] = lines[side];
            let peak = if IS_HALF_STEP { (first.load(x) + second.load(x)) >> 1 } else { first.load(x) };
            pair[side] = pair[side].max(step.to_tangent(peak - centre));
        }
    }
}

impl Stage for FarHorizons {
    fn shader(&self) -> &'static Shader {
        &Shader {
            name: "far_horizons",
            sources: wgsl!("stages/horizon", "stages/far_horizons"),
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
        0.5 * f64::from((self.rays.radius - self.first_step + 2).max(1))
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, row: OutputRow) {
        let mut tracer = Tracer::new(simd, &self.rays, row.inputs, row.coord);
        let mut horizons = [[splat(simd, 0); 2]; BLOCK_TEXELS / LANES];
        for block_start in (0..row.texel_count).step_by(BLOCK_TEXELS) {
            tracer.select_block(block_start, row.texel_count);
            for channel in 0..PAIRS_PER_PLANE {
                let pair = self.first_pair as usize + channel;
                let (ray, horizons) = (self.rays.pairs[pair], &mut horizons[..tracer.count_vectors()]);
                tracer.select_pair(2, pair);
                for (index, horizon) in horizons.iter_mut().enumerate() {
                    *horizon = tracer.get_parent_horizons(ray, index);
                }
                self.trace_pair(&tracer, pair, horizons);
                let output = row.output.channel_mut(channel)[row.offset + block_start..].as_chunks_mut().0;
                for (vector, horizon) in output.iter_mut().zip(&*horizons) {
                    pack_horizons(*horizon).store_array(vector);
                }
            }
        }
    }
}
