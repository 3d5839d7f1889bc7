//! Upsamples a single-channel plane by 2, with the same filter as [`Downsample`](super::downsample::Downsample).

use super::prelude::*;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Upsample {
    /// Input texel i is centred on output texel 2i − margin.
    margin: [i32; 2],
    padding: [i32; 2],
}

impl Upsample {
    pub fn new(margin: [i32; 2]) -> Self {
        Self { margin, padding: [0; 2] }
    }
}

/// Evaluates the filter at `centre`, or halfway between `centre` and `following` if `is_odd`.
#[inline(always)]
fn evaluate_spline<S: Simd>([previous, centre, following]: [Lanes<S>; 3], is_odd: bool) -> Lanes<S> {
    if is_odd { (centre + following + 1) >> 1 } else { (previous + centre * 6 + following + 4) >> 3 }
}

impl Stage for Upsample {
    fn shader(&self) -> &'static Shader {
        &Shader { name: "upsample", sources: wgsl!("stages/upsample"), access: AccessPattern::Area([16, 8]) }
    }

    fn map_input_span(&self, _input: usize, axis: usize, output: Span) -> Span {
        let fine = output.translate(self.margin[axis]);
        Span::new(fine.start >> 1, (fine.end + 1) >> 1).expand(1)
    }

    fn get_period(&self) -> Option<i32> {
        Some(2)
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let [above, centre, below] = row.inputs[0].get_lines(simd, 0);
        let is_odd = [X, Y].map(|axis| (row.coord[axis] + self.margin[axis]) & 1 == 1);
        // Each input vector produces two output vectors.
        let mut second = splat(simd, 0);
        row.fill_in_two_steps(
            0,
            row.texel_count / 2 + 3,
            #[inline(always)]
            |x| [evaluate_spline([above.load(x), centre.load(x), below.load(x)], is_odd[Y])],
            #[inline(always)]
            |columns, x| {
                if x % (2 * LANES) != 0 {
                    return second;
                }
                let line = Line::new(simd, &columns[x / 2..][..LANES + 3]);
                let [a, b, c] = [line.load(0), line.load(1), line.load(2)];
                let next = if is_odd[X] {
                    evaluate_spline([b, c, line.load(3)], false)
                } else {
                    evaluate_spline([a, b, c], true)
                };
                let first;
                (first, second) = evaluate_spline([a, b, c], is_odd[X]).interleave(next);
                first
            },
        );
    }
}
