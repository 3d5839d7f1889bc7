//! The height gradient, as differences weighted by a 3×3 kernel: right minus left, and below minus above.
//!
//! The gradient of a hole is 0, and a tap on a hole takes the centre's height.

use super::prelude::*;
use crate::settings::Kernel;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Gradient {
    pub(super) side_weight: i32,
    pub(super) centre_weight: i32,
    has_holes: i32,
    padding: i32,
}

impl Gradient {
    pub const WORKGROUP_SIZE: [u32; 2] = [32, 4];

    pub fn new(kernel: Kernel, has_holes: bool) -> Self {
        let (side_weight, centre_weight) = match kernel {
            Kernel::Scharr => (3, 10),
            Kernel::Sobel => (1, 2),
            Kernel::Prewitt => (1, 1),
            Kernel::Central => (0, 1),
        };
        Self { side_weight, centre_weight, has_holes: has_holes.into(), padding: 0 }
    }

    /// The output for a slope of one unit per texel.
    pub fn compute_gain(&self) -> i32 {
        2 * (2 * self.side_weight + self.centre_weight)
    }

    /// Binds the taps of the first `texel_count` texels of `input`.
    #[inline(always)]
    pub fn bind_input<'a, S: Simd>(&self, simd: S, input: InputRows<'a>, texel_count: usize) -> Taps<'a, S> {
        let lines = build_array(
            #[inline(always)]
            |y| {
                build_array(
                    #[inline(always)]
                    |x| ChunkedLine::new(simd, &input.get_values(y, 0)[x..], texel_count),
                )
            },
        );
        Taps {
            simd,
            lines,
            side_weight: self.side_weight,
            centre_weight: self.centre_weight,
            has_holes: self.has_holes != 0,
        }
    }
}

/// The 3×3 neighbourhood of each texel in a row.
pub(crate) struct Taps<'a, S> {
    simd: S,
    lines: [[ChunkedLine<'a, S>; 3]; 3],
    side_weight: i32,
    centre_weight: i32,
    has_holes: bool,
}

impl<S: Simd> Taps<'_, S> {
    #[inline(always)]
    fn load_tap(&self, row: usize, column: usize, x: usize, has_holes: bool) -> Lanes<S> {
        let value = self.lines[row][column].load(x);
        if has_holes { value.simd_eq(HOLE).select(self.lines[1][1].load(x), value) } else { value }
    }

    #[inline(always)]
    pub fn compute_differences(&self, x: usize) -> [Lanes<S>; 2] {
        // Each call passes a constant, so an image without holes pays only for this branch.
        if self.has_holes { self.sum_taps(x, true) } else { self.sum_taps(x, false) }
    }

    #[inline(always)]
    fn sum_taps(&self, x: usize, has_holes: bool) -> [Lanes<S>; 2] {
        let diagonal = self.load_tap(2, 2, x, has_holes) - self.load_tap(0, 0, x, has_holes);
        let antidiagonal = self.load_tap(0, 2, x, has_holes) - self.load_tap(2, 0, x, has_holes);
        let dx = (diagonal + antidiagonal) * self.side_weight
            + (self.load_tap(1, 2, x, has_holes) - self.load_tap(1, 0, x, has_holes)) * self.centre_weight;
        let dy = (diagonal - antidiagonal) * self.side_weight
            + (self.load_tap(2, 1, x, has_holes) - self.load_tap(0, 1, x, has_holes)) * self.centre_weight;
        if !has_holes {
            return [dx, dy];
        }
        let (is_hole, zero) = (self.lines[1][1].load(x).simd_eq(HOLE), splat(self.simd, 0));
        [is_hole.select(zero, dx), is_hole.select(zero, dy)]
    }
}

impl Stage for Gradient {
    fn shader(&self) -> &'static Shader {
        &Shader {
            name: "gradient",
            sources: wgsl!("stages/gradient"),
            access: AccessPattern::Area(Self::WORKGROUP_SIZE),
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

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let taps = self.bind_input(simd, row.inputs[0], row.texel_count);
        row.fill(
            #[inline(always)]
            |x| taps.compute_differences(x),
        );
    }
}
