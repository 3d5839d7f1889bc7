//! Resamples a plane without holes to another size, by bilinear interpolation between texel centres.

use super::prelude::*;
use crate::types::Size;

/// Output texel i samples the input at `start + i × step`, in 32.32 fixed point.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Resample {
    start_integer: [i32; 2],
    start_fraction: [u32; 2],
    step_integer: [i32; 2],
    step_fraction: [u32; 2],
    channel_count: i32,
    /// The input width if the input is tiled across the output, which requires whole input rows; otherwise 0.
    period: i32,
    padding: [i32; 2],
}

impl Resample {
    /// The output covers `input_size` texels. That may exceed the input plane, in which case the edge mode supplies the
    /// rest.
    pub fn new(input_size: Size, output_size: Size, channel_count: usize) -> Self {
        let step =
            [X, Y].map(|axis| (i64::from(input_size.sides()[axis]) << 32) / i64::from(output_size.sides()[axis]));
        let start = step.map(|step| (step - (1 << 32)) >> 1);
        Self {
            start_integer: start.map(|start| (start >> 32) as i32),
            start_fraction: start.map(|start| start as u32),
            step_integer: step.map(|step| (step >> 32) as i32),
            step_fraction: step.map(|step| step as u32),
            channel_count: channel_count as i32,
            period: 0,
            padding: [0; 2],
        }
    }

    /// The output covers `repeat` periods of a wrapped input in x and y.
    pub fn new_tiled(input_size: Size, repeat: [u32; 2], output_size: Size, channel_count: usize) -> Self {
        let covered_size = [X, Y].map(|axis| input_size.sides()[axis] * repeat[axis]).into();
        Self {
            period: if repeat[X] > 1 { input_size.width as i32 } else { 0 },
            ..Self::new(covered_size, output_size, channel_count)
        }
    }

    /// The index of the last input texel at or before the sample position of output texel `coord`.
    #[inline(always)]
    fn map_index(&self, axis: usize, coord: i32) -> i32 {
        let fraction = u64::from(self.start_fraction[axis]) + coord as u64 * u64::from(self.step_fraction[axis]);
        (self.start_integer[axis] + (fraction >> 32) as i32).wrapping_add(coord.wrapping_mul(self.step_integer[axis]))
    }

    /// The interpolation weight of the following input texel, in unsigned Q32.
    #[inline(always)]
    fn compute_fraction<S: Simd>(&self, axis: usize, coord: Lanes<S>) -> Lanes<S> {
        coord * self.step_fraction[axis] as i32 + self.start_fraction[axis] as i32
    }
}

/// Gathers `values[i]` and `values[i + 1]` for each i in `indices`. `first_index` equals lane 0 of `indices`.
#[inline(always)]
fn gather_pairs<S: Simd>(simd: S, values: &[i32], indices: Lanes<S>, first_index: i32) -> (Lanes<S>, Lanes<S>) {
    if indices.simd_eq(create_lane_indices(simd) + first_index).all_true() {
        let line = Line::new(simd, &values[first_index as usize..]);
        return (line.load(0), line.load(1));
    }
    // Clamped, because lanes beyond the end of the row would index outside the loaded span.
    let indices = indices.max(0).min(values.len() as i32 - 2);
    let pairs: [u64; LANES] = std::array::from_fn(|lane| {
        bytemuck::pod_read_unaligned(bytemuck::cast_slice(&values[indices[lane] as usize..][..2]))
    });
    let pairs = Line::new(simd, bytemuck::cast_slice(&pairs));
    pairs.load(0).deinterleave(pairs.load(LANES))
}

/// Linear interpolation. `weight` is the weight of `b`, in Q16.
#[inline(always)]
fn lerp_fixed<S: Simd>(a: Lanes<S>, b: Lanes<S>, weight: Lanes<S>) -> Lanes<S> {
    let difference = b - a;
    a + (difference >> 16) * weight + shift_unsigned((difference & 0xffff) * weight + 0x8000, 16)
}

impl Stage for Resample {
    fn shader(&self) -> &'static Shader {
        &Shader { name: "resample", sources: wgsl!("stages/resample"), access: AccessPattern::Area([16, 8]) }
    }

    fn map_input_span(&self, _input: usize, axis: usize, output: Span) -> Span {
        if axis == X && self.period != 0 {
            return Span::new(0, self.period + 1);
        }
        Span::new(self.map_index(axis, output.start), self.map_index(axis, output.end - 1) + 2)
    }

    fn estimate_cost_ns(&self) -> f64 {
        0.3 * f64::from(self.channel_count)
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, mut row: OutputRow) {
        let (left, y_weight) = (row.coord[X], shift_unsigned(self.compute_fraction(Y, splat(simd, row.coord[Y])), 16));
        let input_span = self.map_input_span(0, X, Span::new(left, left + row.texel_count as i32));
        let period = if self.period == 0 { i32::MAX } else { self.period };
        // The input offset of each lane from lane 0, excluding the carry from lane 0's fraction.
        let unshifted = Self { start_integer: [0; 2], start_fraction: [0; 2], ..*self };
        let lane_offsets = Lanes::from_fn(simd, |lane| unshifted.map_index(X, lane as i32) % period);
        let lane_fractions = (create_lane_indices(simd) * self.step_fraction[X] as i32).cast_unsigned();
        for channel in 0..self.channel_count as usize {
            let [upper, lower] = row.inputs[0].get_lines(simd, channel);
            row.fill_in_two_steps(
                channel,
                input_span.len(),
                #[inline(always)]
                |x| [lerp_fixed(upper.load(x), lower.load(x), y_weight)],
                #[inline(always)]
                |columns, x| {
                    let coord = left + x as i32;
                    let (first_index, fraction) = (
                        (self.map_index(X, coord) - input_span.start).rem_euclid(period),
                        self.compute_fraction(X, create_lane_indices(simd) + coord),
                    );
                    let indices =
                        fraction.cast_unsigned().simd_lt(lane_fractions).select(lane_offsets + 1, lane_offsets)
                            + first_index;
                    let indices = indices.simd_ge(period).select(indices - period, indices);
                    let (before, after) =
                        gather_pairs(simd, &columns[..input_span.len() + LANES], indices, first_index);
                    lerp_fixed(before, after, shift_unsigned(fraction, 16))
                },
            );
        }
    }
}
