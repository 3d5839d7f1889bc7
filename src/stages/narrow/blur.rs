//! [`Blur`] in 16-bit lanes, with one rounded product per pair of taps.
//!
//! The input spans ±[`HEIGHT_RANGE`](super::HEIGHT_RANGE). A pair fits 16 bits if at most one of its taps is reflected
//! by `extend`, so the plane's side must exceed twice the radius.

use super::lanes::{NarrowLanes, NarrowLine, multiply_q15, splat_narrow};
use crate::stages::blur::{Blur, MAX_TAPS, dispatch_radius};
use crate::stages::prelude::*;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct NarrowBlur {
    weights: [i32; MAX_TAPS],
    axis: i32,
    radius: i32,
    /// The right shift from the sum, which has twice the input's scale, to the next stage's scale.
    shift: u32,
    padding: i32,
}

impl NarrowBlur {
    /// The y pass preserves the input's scale. The x pass, which runs second, halves it for the gradient.
    pub fn new(Blur { weights, axis, radius, .. }: Blur) -> Self {
        Self { weights, axis, radius, shift: if axis as usize == X { 2 } else { 1 }, padding: 0 }
    }

    /// As [`Self::new`], for a [`NarrowComponent`](super::component::NarrowComponent). The x pass doubles the scale.
    pub fn for_component(blur: Blur) -> Self {
        Self { shift: u32::from(blur.axis as usize == Y), ..Self::new(blur) }
    }

    /// Returns a function that adds, at a given vector index, the `TAP_COUNT` tap pairs from distance `first_distance`
    /// outward.
    #[inline(always)]
    fn bind_taps<'a, S: Simd, const TAP_COUNT: usize>(
        &self,
        simd: S,
        row: &OutputRow<'a>,
        first_distance: usize,
    ) -> impl Fn(NarrowLanes<S>, usize) -> NarrowLanes<S> + use<'a, S, TAP_COUNT> {
        let (input, texel_count, radius) = (row.inputs[0], row.texel_count, self.radius as usize);
        let pairs: [_; TAP_COUNT] = build_array(
            #[inline(always)]
            |tap| {
                let lines: [_; 2] = build_array(
                    #[inline(always)]
                    |side| {
                        let offset = [radius - first_distance - tap, radius + first_distance + tap][side];
                        let coord = if self.axis as usize == X { [offset, 0] } else { [0, offset] };
                        NarrowLine::new(simd, input, 0, coord, texel_count)
                    },
                );
                (lines, splat_narrow(simd, self.weights[first_distance + tap]))
            },
        );
        #[inline(always)]
        move |mut sum, index| {
            for ([before, after], weight) in &pairs {
                sum += multiply_q15(before.load(index) + after.load(index), *weight);
            }
            sum
        }
    }

    #[inline(always)]
    fn convolve<S: Simd>(
        &self,
        simd: S,
        mut row: OutputRow,
        add_taps: impl Fn(NarrowLanes<S>, usize) -> NarrowLanes<S>,
    ) {
        row.fill_narrow(
            #[inline(always)]
            |index| [add_taps(splat_narrow(simd, 0), index) >> self.shift],
        );
    }
}

impl Stage for NarrowBlur {
    fn shader(&self) -> &'static Shader {
        const SOURCES: &[&str] = wgsl!("stages/narrow/product", "stages/narrow/blur");
        match self.axis as usize {
            X => &Shader { name: "narrow_blur", sources: SOURCES, access: AccessPattern::Area(Blur::WORKGROUPS[X]) },
            _ => &Shader { name: "narrow_blur", sources: SOURCES, access: AccessPattern::Area(Blur::WORKGROUPS[Y]) },
        }
    }

    fn map_input_span(&self, _input: usize, axis: usize, output: Span) -> Span {
        output.expand(if axis == self.axis as usize { self.radius } else { 0 })
    }

    fn get_period(&self) -> Option<i32> {
        Some(1)
    }

    fn stencil(&self) -> Option<Stencil> {
        Some(Stencil::Blur { axis: self.axis as usize, radius: self.radius })
    }

    fn estimate_cost_ns(&self) -> f64 {
        0.04 * f64::from(self.radius)
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, row: OutputRow) {
        dispatch_radius!(self, simd, row);
    }
}
