//! The height of each texel: that of its block, which is the first input, plus its offset, which is the second.

use crate::stages::prelude::*;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct ProlongHeights {
    /// 0 for the last block, whose mean is arbitrary. The first input is then not used.
    has_means: i32,
    padding: [i32; 3],
}

impl ProlongHeights {
    pub fn new(has_means: bool) -> Self {
        Self { has_means: has_means.into(), padding: [0; 3] }
    }
}

impl Stage for ProlongHeights {
    fn shader(&self) -> &'static Shader {
        &Shader {
            name: "prolong_heights",
            sources: wgsl!("stages/integrate/prolong"),
            access: AccessPattern::Area([16, 8]),
        }
    }

    fn map_input_span(&self, _input: usize, _axis: usize, output: Span) -> Span {
        Span::new(output.start >> 1, (output.end + 1) >> 1)
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let (means, channel) = (row.inputs[0].get_line(simd, 0, 0), 2 * (row.coord[Y] & 1) as usize);
        let [left, right] = [channel, channel + 1].map(|channel| row.inputs[1].get_line(simd, 0, channel));
        let starts_at_right = row.coord[X] & 1 == 1;
        let (even, odd) = if starts_at_right { (right, left) } else { (left, right) };
        let odd_shift = usize::from(starts_at_right);
        row.fill(
            #[inline(always)]
            |x| {
                let [even_block, odd_block] = [x / 2, x / 2 + odd_shift];
                let block_means = means.load(even_block).zip_low(means.load(odd_block));
                [(block_means & -self.has_means) + even.load(even_block).zip_low(odd.load(odd_block))]
            },
        );
    }
}
