//! The x and y of the unnormalised normal, from narrow heights without holes.

use super::HEIGHT_RANGE;
use super::lanes::{NarrowLanes, NarrowLine, multiply_q15, splat_narrow};
use crate::settings::Kernel;
use crate::stages::gradient::Gradient;
use crate::stages::prelude::*;

/// The narrow height of one 8-bit code.
const HEIGHT_PER_CODE: i32 = HEIGHT_RANGE / 255;
/// The maximum output for a slope of one 8-bit code per texel. It keeps the squared length under 2^31.
const MAX_GAIN: i32 = 96;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct NarrowGradient {
    /// The kernel weights, in Q15. They are multiples of 2^15 / [`HEIGHT_PER_CODE`], so differences of whole codes are
    /// exact.
    side_weight: i32,
    centre_weight: i32,
    /// 1 or −1, which multiply x and y.
    x_sign: i32,
    y_sign: i32,
}

impl NarrowGradient {
    pub fn new(kernel: Kernel, [x_sign, y_sign]: [i32; 2]) -> Self {
        let wide = Gradient::new(kernel, false);
        let factor = (MAX_GAIN / wide.compute_gain()).min((HEIGHT_PER_CODE - 1) / wide.centre_weight)
            * ((1 << 15) / HEIGHT_PER_CODE);
        Self { side_weight: wide.side_weight * factor, centre_weight: wide.centre_weight * factor, x_sign, y_sign }
    }

    /// The output for a slope of the whole height range per texel.
    pub fn compute_gain(&self) -> f64 {
        f64::from(2 * (2 * self.side_weight + self.centre_weight) * HEIGHT_RANGE) / f64::from(1 << 15)
    }

    /// Returns a function from a vector index to x and y, for the first `texel_count` texels of `input`.
    #[inline(always)]
    pub fn bind_input<'a, S: Simd>(
        &self,
        simd: S,
        input: InputRows<'a>,
        texel_count: usize,
    ) -> impl Fn(usize) -> [NarrowLanes<S>; 2] + use<'a, S> {
        let taps: [_; 9] = build_array(
            #[inline(always)]
            |tap| NarrowLine::new(simd, input, 0, [tap % 3, tap / 3], texel_count),
        );
        let [side_weight, centre_weight, x_sign, y_sign] =
            [self.side_weight, self.centre_weight, self.x_sign, self.y_sign].map(
                #[inline(always)]
                |value| splat_narrow(simd, value),
            );
        #[inline(always)]
        move |index| {
            let (diagonal, antidiagonal) =
                (taps[8].load(index) - taps[0].load(index), taps[6].load(index) - taps[2].load(index));
            let (negative_dx, dy) =
                (taps[3].load(index) - taps[5].load(index), taps[7].load(index) - taps[1].load(index));
            [
                (multiply_q15(antidiagonal - diagonal, side_weight) + multiply_q15(negative_dx, centre_weight))
                    * x_sign,
                (multiply_q15(antidiagonal + diagonal, side_weight) + multiply_q15(dy, centre_weight)) * y_sign,
            ]
        }
    }
}

impl Stage for NarrowGradient {
    fn shader(&self) -> &'static Shader {
        &Shader {
            name: "narrow_gradient",
            sources: wgsl!("stages/narrow/product", "stages/narrow/gradient"),
            access: AccessPattern::Area(Gradient::WORKGROUP_SIZE),
        }
    }

    fn map_input_span(&self, _input: usize, _axis: usize, output: Span) -> Span {
        output.expand(1)
    }

    fn get_period(&self) -> Option<i32> {
        Some(1)
    }

    fn stencil(&self) -> Option<Stencil> {
        Some(Stencil::Gradient)
    }

    fn estimate_cost_ns(&self) -> f64 {
        0.1
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        row.fill_narrow(self.bind_input(simd, row.inputs[0], row.texel_count));
    }
}
