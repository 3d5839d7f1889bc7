//! The next mipmap level of a plane without holes: an area-weighted box filter.
//!
//! Along an odd side of 2n + 1 texels, output i weights three input texels by (n − i), n and (i + 1).

use super::prelude::*;
use crate::types::Size;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Mip {
    /// n for an odd side, and 0 for an even one. A side of 1 counts as even, because every edge mode repeats its texel.
    odd_half: [i32; 2],
    /// `(weight >> shift) × reciprocal` is a weight divided by the side length, in Q32.
    shift: [u32; 2],
    reciprocal: [u32; 2],
    channel_count: i32,
    padding: i32,
}

impl Mip {
    pub fn new(input_size: Size, channel_count: usize) -> Self {
        let sides = input_size.sides();
        let shift = sides.map(|side| side.ilog2().saturating_sub(15));
        Self {
            odd_half: sides.map(|side| (side % 2 * (side / 2)) as i32),
            shift,
            reciprocal: [X, Y].map(|axis| u32::MAX / (sides[axis] >> shift[axis])),
            channel_count: channel_count as i32,
            padding: 0,
        }
    }

    /// The Q16 weights of the three input texels under output `coord` along one axis.
    #[inline(always)]
    fn compute_weights<S: Simd>(&self, coord: Lanes<S>, axis: usize) -> [Lanes<S>; 3] {
        let (shift, reciprocal) = (self.shift[axis], self.reciprocal[axis] as i32);
        let first = shift_unsigned(((-coord + self.odd_half[axis]) >> shift) * reciprocal + 0x8000, 16);
        let last = shift_unsigned(((coord + 1) >> shift) * reciprocal + 0x8000, 16);
        [first, -(first + last) + 0x1_0000, last]
    }
}

impl Stage for Mip {
    fn shader(&self) -> &'static Shader {
        &Shader { name: "mip", sources: wgsl!("stages/mip"), access: AccessPattern::Area([16, 8]) }
    }

    fn map_input_span(&self, _input: usize, axis: usize, output: Span) -> Span {
        Span::new(2 * output.start, 2 * output.end + i32::from(self.odd_half[axis] != 0))
    }

    fn stencil(&self) -> Option<Stencil> {
        Some(Stencil::Mip)
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let is_odd = self.odd_half.map(|half| half != 0);
        let (left, y_weights) = (row.coord[X], self.compute_weights(splat(simd, row.coord[Y]), Y));
        for channel in 0..self.channel_count as usize {
            let [upper, lower, third] =
                [0, 1, 1 + usize::from(is_odd[Y])].map(|y| row.inputs[0].get_line(simd, y, channel));
            row.fill_in_two_steps(
                channel,
                2 * row.texel_count + 1,
                #[inline(always)]
                |x| match is_odd[Y] {
                    true => [compute_weighted_mean([upper.load(x), lower.load(x), third.load(x)], y_weights)],
                    false => [(upper.load(x) + lower.load(x) + 1) >> 1],
                },
                #[inline(always)]
                |columns, x| {
                    let line = Line::new(simd, &columns[2 * x..][..3 * LANES]);
                    let (first, second) = line.load(0).deinterleave(line.load(LANES));
                    if !is_odd[X] {
                        return (first + second + 1) >> 1;
                    }
                    let x_weights = self.compute_weights(create_lane_indices(simd) + (left + x as i32), X);
                    compute_weighted_mean([first, second, first.slide::<1>(line.load(2 * LANES))], x_weights)
                },
            );
        }
    }
}
