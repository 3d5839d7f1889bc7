//! One de-terracing iteration, at one scale and along one axis.
//!
//! A texel moves towards the height that its neighbours at that scale predict. Quantisation explains a residual of
//! about a quarter of a step. A larger residual is real surface detail, so the correction falls off, reaching 0 at half
//! a step. It also falls off with the curvature between the far taps, because on rough terrain a small residual is
//! coincidental.
//!
//! The inputs are the current heights and the original heights.

use super::prelude::*;

/// The filter that predicts a texel's height. The payload is the tap stride, a power of two.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Predictor {
    /// The filter 1, 2, 1, which preserves any slope. Its support is short, so it works close to a discontinuity.
    Linear(i32),
    /// The filter −1, 4, 10, 4, −1, which also preserves curvature.
    Cubic(i32),
}

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Deterrace {
    axis: i32,
    /// The distances to the two pairs of taps. `far_distance` is 0 for the linear predictor, which has no far pair.
    near_distance: i32,
    far_distance: i32,
    /// The maximum displacement from the original height. It is just under half a step, so the result rounds to the
    /// original code.
    half_step: i32,
}

impl Deterrace {
    /// `step` is the height of a terrace, in units of [`FULL_SCALE`].
    pub fn new(axis: usize, predictor: Predictor, step: f64) -> Self {
        let (near_distance, far_distance) = match predictor {
            Predictor::Linear(stride) => (stride, 0),
            Predictor::Cubic(stride) => (stride, 2 * stride),
        };
        let half_step = libm::round(step.min(1.0) * f64::from(FULL_SCALE / 2)) as i32 - 1;
        Self { axis: axis as i32, near_distance, far_distance, half_step: half_step.max(0) }
    }

    fn get_radius(&self) -> i32 {
        self.near_distance.max(self.far_distance)
    }
}

impl Stage for Deterrace {
    fn shader(&self) -> &'static Shader {
        &Shader { name: "deterrace", sources: wgsl!("stages/deterrace"), access: AccessPattern::Area([32, 4]) }
    }

    fn map_input_span(&self, input: usize, axis: usize, output: Span) -> Span {
        output.expand(if input == 0 && axis == self.axis as usize { self.get_radius() } else { 0 })
    }

    fn get_period(&self) -> Option<i32> {
        Some(1)
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let get_tap_line = |offset: i32| {
            let index = (self.get_radius() + offset) as usize;
            let (y, x) = if self.axis as usize == X { (0, index) } else { (index, 0) };
            ChunkedLine::new(simd, &row.inputs[0].get_values(y, 0)[x..], row.texel_count)
        };
        let [centres, a, b, c, d] = [
            get_tap_line(0),
            get_tap_line(-self.near_distance),
            get_tap_line(self.near_distance),
            get_tap_line(-self.far_distance),
            get_tap_line(self.far_distance),
        ];
        let originals = ChunkedLine::new(simd, row.inputs[1].get_values(0, 0), row.texel_count);
        let curvature_shift = self.near_distance.ilog2() + 1;
        row.fill(
            #[inline(always)]
            |x| {
                let (centre, original, [a, b, c, d]) =
                    (centres.load(x), originals.load(x), [a.load(x), b.load(x), c.load(x), d.load(x)]);
                let curvature = c + d - centre - centre;
                let residual = (((a + b - centre - centre) << 2) - curvature + 8) >> 4;
                let max_correction = (-residual.abs() - (curvature.abs() >> curvature_shift) + self.half_step).max(0);
                let displacement = (centre + residual.max(-max_correction).min(max_correction) - original)
                    .max(-self.half_step)
                    .min(self.half_step);
                [a.min(b).min(c.min(d)).min(centre).simd_eq(HOLE).select(centre, original + displacement)]
            },
        );
    }
}
