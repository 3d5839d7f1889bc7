//! One layer of the network: a convolution, a scale and a bias per channel, and a clamp to activations.
//!
//! The second input holds the layer's parameters. Its row j is for the output channels 4j to 4j + 3, one per word of a
//! texel: the weights for each input word by kernel row, kernel column and word, then the multiplier, then the bias.

use super::byte_dot::add_byte_dot;
use super::{GROUP_CHANNEL_COUNT, MAX_ACTIVATION, compute_row_bounds, map_group_rows};
use crate::stages::prelude::*;
use crate::types::{PlaneDescriptor, Size, Texel};

/// The fraction bits of a scaled sum, in activations.
const SUM_BITS: u32 = 16;

/// The dimensions of a convolution.
#[derive(Debug, Clone, Copy)]
pub(crate) struct LayerShape {
    /// 8, or a multiple of 16.
    pub input_count: u32,
    /// A multiple of 16, or 4 for the linear last layer, whose channels are whole words.
    pub output_count: u32,
    /// 1 or 3.
    pub kernel_size: u32,
    /// 1 or 2.
    pub stride: u32,
}

impl LayerShape {
    pub fn count_input_groups(self) -> u32 {
        self.input_count.div_ceil(GROUP_CHANNEL_COUNT)
    }

    pub fn count_output_groups(self) -> u32 {
        self.output_count.div_ceil(GROUP_CHANNEL_COUNT)
    }

    /// The size of the parameter plane.
    pub fn compute_parameter_size(self) -> Size {
        Size::new(self.kernel_size.pow(2) * self.input_count / 4 + 2, self.output_count / 4)
    }

    pub fn describe_output(self, input: PlaneDescriptor) -> PlaneDescriptor {
        let row_count = input.size.height / self.count_input_groups() / self.stride * self.count_output_groups();
        input.with_size(Size::new(input.size.width / self.stride, row_count)).with_texel(Texel::words(4))
    }
}

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Convolve {
    row_bounds: [i32; 2],
    parameter_size: [i32; 2],
    input_group_count: i32,
    output_group_count: i32,
    /// The words per texel of the input.
    word_count: i32,
    radius: i32,
    stride: i32,
    is_linear: i32,
    padding: [i32; 2],
}

impl Convolve {
    pub fn new(shape: LayerShape, input: PlaneDescriptor) -> Self {
        Self {
            row_bounds: compute_row_bounds(input, shape.count_input_groups()),
            parameter_size: shape.compute_parameter_size().sides().map(|side| side as i32),
            input_group_count: shape.count_input_groups() as i32,
            output_group_count: shape.count_output_groups() as i32,
            word_count: input.texel.channels as i32,
            radius: shape.kernel_size as i32 / 2,
            stride: shape.stride as i32,
            is_linear: (shape.output_count < GROUP_CHANNEL_COUNT).into(),
            padding: [0; 2],
        }
    }

    /// Copies every input word of the output texels from `x` on to `patch`, in the order of the weights. `y` is the
    /// input's texel row at the centre of the kernel.
    #[inline(always)]
    fn gather_patch<S: Simd>(&self, simd: S, input: InputRows, [x, y]: [i32; 2], patch: &mut [[i32; LANES]]) {
        let [min, max] = self.row_bounds;
        let (side, word_count) = (2 * self.radius as usize + 1, self.word_count as usize);
        let tap_word_count = self.input_group_count as usize * word_count;
        for (kernel_row, taps) in (-self.radius..).zip(patch.chunks_exact_mut(side * tap_word_count)) {
            let row = ((y + kernel_row).clamp(min, max) - (y - self.radius).clamp(min, max)) * self.input_group_count;
            for group in 0..self.input_group_count as usize {
                for word in 0..word_count {
                    let line = input.get_line(simd, row as usize + group, word);
                    for column in 0..side {
                        let start = (x * self.stride) as usize + column;
                        let words = match self.stride {
                            1 => line.load(start),
                            _ => line.load(start).deinterleave(line.load(start + LANES)).0,
                        };
                        words.store_array(&mut taps[column * tap_word_count + group * word_count + word]);
                    }
                }
            }
        }
    }
}

/// The scaled sums of the four output channels of row `index` of `parameters`.
#[inline(always)]
fn compute_sums<S: Simd>(simd: S, patch: &[[i32; LANES]], parameters: InputRows, index: usize) -> [Lanes<S>; 4] {
    let count = patch.len();
    let lines: [_; 4] = build_array(
        #[inline(always)]
        |channel| &parameters.get_values(index, channel)[..count + 2],
    );
    let mut sums = [splat(simd, 0); 4];
    for (word, activations) in patch.iter().enumerate() {
        let activations = Lanes::load_array_ref(simd, activations);
        for (sum, line) in sums.iter_mut().zip(&lines) {
            *sum = add_byte_dot(*sum, activations, line[..count][word]);
        }
    }
    build_array(
        #[inline(always)]
        |channel| sums[channel] * lines[channel][count] + lines[channel][count + 1],
    )
}

impl Stage for Convolve {
    fn shader(&self) -> &'static Shader {
        &Shader { name: "convolve", sources: wgsl!("stages/learned/convolve"), access: AccessPattern::Area([16, 4]) }
    }

    fn map_input_span(&self, input: usize, axis: usize, output: Span) -> Span {
        if input == 1 {
            return Span::new(0, self.parameter_size[axis]);
        }
        let group_count = if axis == X { 1 } else { self.output_group_count };
        let [first, last] = [output.start, output.end - 1].map(|coord| coord / group_count * self.stride);
        match axis {
            X => Span::new(first, last + 1).expand(self.radius),
            _ => map_group_rows([first - self.radius, last + self.radius], self.row_bounds, self.input_group_count),
        }
    }

    fn estimate_cost_ns(&self) -> f64 {
        f64::from(self.parameter_size[X] * self.parameter_size[Y] / self.output_group_count) * 0.2
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let (input, parameters) = (row.inputs[0], row.inputs[1]);
        let (y, group) = (row.coord[Y] / self.output_group_count, row.coord[Y] % self.output_group_count);
        let (mut scratch, word_count) = (std::mem::take(row.scratch), self.parameter_size[X] as usize - 2);
        let patch = &mut reserve_aligned(&mut scratch, word_count * LANES).as_chunks_mut().0[..word_count];
        row.fill(
            #[inline(always)]
            |x| {
                self.gather_patch(simd, input, [x as i32, y * self.stride], patch);
                if self.is_linear != 0 {
                    return compute_sums(simd, patch, parameters, 0);
                }
                let mut words = [splat(simd, 0); 4];
                for (index, word) in (4 * group as usize..).zip(&mut words) {
                    for &sum in compute_sums(simd, patch, parameters, index).iter().rev() {
                        *word = (*word << 8) | (sum >> SUM_BITS).clamp(0, MAX_ACTIVATION);
                    }
                }
                words
            },
        );
        *row.scratch = scratch;
    }
}
