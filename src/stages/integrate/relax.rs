//! One Richardson iteration: moves each height by a fraction of the residuals of its strong rises. The inputs are the
//! heights, the rises and the coarsest rises.

use std::f64::consts::PI;

use super::{is_weak, read_drift};
use crate::stages::prelude::*;
use crate::types::Size;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct RelaxHeights {
    /// The last column and the last row.
    last: [i32; 2],
    /// In Q30.
    step_size: i32,
    padding: i32,
}

impl RelaxHeights {
    /// Iterations whose product is the Chebyshev polynomial over the Laplacian's eigenvalues from 3.2 / `count` to 8.
    /// `count` is at most 4, which keeps each step size under 1.
    pub fn list_iterations(size: Size, count: u32) -> impl Iterator<Item = Self> {
        let last = size.sides().map(|side| side as i32 - 1);
        let [min, max] = [3.2 / f64::from(count), 8.0];
        (0..count).map(move |index| {
            let root =
                min.midpoint(max) + (max - min) / 2.0 * libm::cos(PI * (f64::from(index) + 0.5) / f64::from(count));
            Self { last, step_size: libm::round(libm::ldexp(1.0 / root, 30)) as i32, padding: 0 }
        })
    }
}

#[inline(always)]
fn compute_residual<S: Simd>(simd: S, difference: Lanes<S>, rise: Lanes<S>) -> Lanes<S> {
    is_weak(rise).select(splat(simd, 0), difference - rise)
}

impl Stage for RelaxHeights {
    fn shader(&self) -> &'static Shader {
        &Shader {
            name: "relax_heights",
            sources: wgsl!("stages/integrate/rise", "stages/integrate/relax"),
            access: AccessPattern::Area([16, 8]),
        }
    }

    fn map_input_span(&self, input: usize, _axis: usize, output: Span) -> Span {
        [output.expand(1), Span::new(output.start - 1, output.end), Span::new(0, 1)][input]
    }

    fn estimate_cost_ns(&self) -> f64 {
        0.4
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let [above, level, below] = row.inputs[0].get_lines(simd, 0);
        let (x_rises, [upper_rises, y_rises]) = (row.inputs[1].get_line(simd, 1, X), row.inputs[1].get_lines(simd, Y));
        let ([x_drift, y_drift], [left, y]) = (read_drift(row.inputs[2]), row.coord);
        let [upper_jump, lower_jump] = [0, self.last[Y]].map(|seam| if y == seam { y_drift } else { 0 });
        row.fill(
            #[inline(always)]
            |x| {
                let (height, columns) = (level.load(x + 1), create_lane_indices(simd) + (left + x as i32));
                let left_jump = columns.simd_eq(0).select(splat(simd, x_drift), splat(simd, 0));
                let right_jump = columns.simd_eq(self.last[X]).select(splat(simd, x_drift), splat(simd, 0));
                let sum = compute_residual(simd, level.load(x + 2) - height + right_jump, x_rises.load(x + 1))
                    - compute_residual(simd, height - level.load(x) + left_jump, x_rises.load(x))
                    + compute_residual(simd, below.load(x + 1) - height + lower_jump, y_rises.load(x + 1))
                    - compute_residual(simd, height - above.load(x + 1) + upper_jump, upper_rises.load(x + 1));
                [height + multiply_fraction(sum, splat(simd, self.step_size))]
            },
        );
    }
}
