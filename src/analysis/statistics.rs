//! Alpha counts and value extremes over every texel of an image.

use fearless_simd::prelude::*;

use super::scan::{Block, Scanner};
use crate::simd::vectorised;
use crate::stages::fixed::{Floats, splat};
use crate::stages::float_height::{to_float_bits, to_ordered_bits, to_ordered_lanes};
use crate::stages::{LANES, Lanes, Line, RowBuffer};
use crate::types::{HOLE, Result, SampleType, Span, X, Y};

/// Texel counts by alpha value.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct AlphaCounts {
    pub opaque: u64,
    /// Texels with at least 15/16 of the opaque alpha. Lossy compression and brushes often stop short of it.
    pub nearly_opaque: u64,
    /// Texels with alpha 0.
    pub transparent: u64,
    /// All texels outside the gaps of a tile set.
    pub total: u64,
}

impl AlphaCounts {
    pub fn is_opaque(&self) -> bool {
        self.opaque == self.total
    }
}

#[inline(always)]
fn count_matches(values: &[i32], predicate: impl Fn(i32) -> bool) -> u32 {
    values.iter().map(|&value| u32::from(predicate(value))).sum()
}

/// Counts opaque and transparent texels. The image must have an alpha channel.
pub(super) fn count_alpha(scanner: Scanner) -> Result<AlphaCounts> {
    let layout = scanner.image.layout();
    // The bits of positive floats have the same order as integers.
    let opaque_bits = layout.sample.opaque_bits().cast_signed();
    let nearly_opaque_bits = match layout.sample {
        SampleType::F32 => (15.0f32 / 16.0).to_bits().cast_signed(),
        _ => opaque_bits - opaque_bits / 16,
    };
    let count_block = |block: &Block| {
        let (mut samples, [mut opaque_count, mut nearly_opaque_count, mut zero_count]) =
            (block.create_row_buffer(4), [0u32; 3]);
        for y in block.spans[Y].range() {
            block.read_samples(y, &mut samples);
            let alphas = &samples.channel(layout.channels.count() - 1)[..block.spans[X].len()];
            vectorised!(block.instructions, _simd => {
                opaque_count += count_matches(alphas, |alpha| alpha >= opaque_bits);
                nearly_opaque_count += count_matches(alphas, |alpha| alpha >= nearly_opaque_bits);
                zero_count += count_matches(alphas, |alpha| alpha << 1 == 0);
            });
        }
        // Samples in a gap are 0, and must not count as transparent.
        let coverage = block.spans[Y].range().filter_map(|y| block.get_coverage(block.spans[X], y)).flatten();
        let gap_count = coverage.filter(|&&covered| covered == 0).count() as u64;
        AlphaCounts {
            opaque: opaque_count.into(),
            nearly_opaque: nearly_opaque_count.into(),
            transparent: u64::from(zero_count) - gap_count,
            total: Span::to_rect(block.spans).size.area() - gap_count,
        }
    };
    let mut counts = AlphaCounts::default();
    scanner.scan_blocks(scanner.image.size().into(), count_block, |block_counts| {
        counts.opaque += block_counts.opaque;
        counts.nearly_opaque += block_counts.nearly_opaque;
        counts.transparent += block_counts.transparent;
        counts.total += block_counts.total;
    })?;
    Ok(counts)
}

/// The minimum and maximum of a float or signed image outside its holes, as [`to_ordered_bits`].
#[derive(Debug, Clone, Copy)]
pub(super) struct Extremes {
    /// Over every channel that contributes to the height.
    sample_bounds: [i32; 2],
    height_bounds: [i32; 2],
    pub has_holes: bool,
}

/// The bounds of no values: the minimum is above the maximum.
const EMPTY_BOUNDS: [i32; 2] = [i32::MAX, i32::MIN];

impl Extremes {
    const EMPTY: Self = Self { sample_bounds: EMPTY_BOUNDS, height_bounds: EMPTY_BOUNDS, has_holes: false };

    /// Returns `None` if every texel is a hole.
    pub fn get_sample_bounds(&self) -> Option<[f32; 2]> {
        decode_bounds(self.sample_bounds)
    }

    /// Returns `None` if every texel is a hole.
    pub fn get_height_bounds(&self) -> Option<[f32; 2]> {
        // Rounding can move the luma of a grey texel slightly outside its channel values.
        let [min, max] = self.get_sample_bounds()?;
        Some(decode_bounds(self.height_bounds)?.map(|bound| bound.clamp(min, max)))
    }

    /// Accumulates one row. `heights` is padded with holes to a multiple of [`LANES`]. `weights` lists each channel
    /// that contributes to the height, with its weight.
    #[inline(always)]
    fn add_row<S: Simd>(
        &mut self,
        simd: S,
        samples: &RowBuffer,
        heights: &[i32],
        weights: &[(usize, f32)],
        is_signed: bool,
    ) {
        for &(channel, _) in weights {
            let line = Line::new(simd, samples.channel(channel));
            let channel_bounds = find_row_bounds(
                simd,
                heights,
                #[inline(always)]
                |x| to_float_bits(line.load(x), is_signed),
            );
            self.sample_bounds = merge_bounds(self.sample_bounds, channel_bounds);
        }
        if weights.len() == 1 {
            self.height_bounds = self.sample_bounds;
            return;
        }
        let luma_bounds = find_row_bounds(
            simd,
            heights,
            #[inline(always)]
            |x| {
                let mut luma = Floats::splat(simd, 0.0);
                for &(channel, weight) in weights {
                    let bits = to_float_bits(Line::new(simd, samples.channel(channel)).load(x), is_signed);
                    luma += bits.bitcast::<Floats<S>>() * weight;
                }
                luma.bitcast()
            },
        );
        self.height_bounds = merge_bounds(self.height_bounds, luma_bounds);
    }
}

fn decode_bounds(bounds: [i32; 2]) -> Option<[f32; 2]> {
    (bounds[0] <= bounds[1]).then(|| bounds.map(|bound| f32::from_bits(to_ordered_bits(bound) as u32)))
}

fn merge_bounds(a: [i32; 2], b: [i32; 2]) -> [i32; 2] {
    [a[0].min(b[0]), a[1].max(b[1])]
}

/// Returns the bounds of the floats that `load_bits(x)` returns, over the columns where `heights` has no hole.
#[inline(always)]
fn find_row_bounds<S: Simd>(simd: S, heights: &[i32], load_bits: impl Fn(usize) -> Lanes<S>) -> [i32; 2] {
    let [mut min, mut max] = [splat(simd, EMPTY_BOUNDS[0]), splat(simd, EMPTY_BOUNDS[1])];
    for (index, heights) in heights.as_chunks().0.iter().enumerate() {
        let is_valid = Lanes::load_array_ref(simd, heights).simd_ne(HOLE);
        let value = to_ordered_lanes(load_bits(index * LANES));
        (min, max) = (is_valid.select(min.min(value), min), is_valid.select(max.max(value), max));
    }
    [min.reduce_min(), max.reduce_max()]
}

/// Scans a float or signed image. `channel_weights` is the weight of each stored channel in the height.
pub(super) fn measure_extremes(scanner: Scanner, channel_weights: [f64; 4]) -> Result<Extremes> {
    let is_signed = scanner.image.layout().sample == SampleType::I16;
    let weights = channel_weights.into_iter().map(|weight| weight as f32).enumerate();
    let weights: Vec<_> = weights.filter(|&(_, weight)| weight != 0.0).collect();
    let measure_block = |block: &Block| {
        let (mut samples, mut heights) = (block.create_row_buffer(4), block.create_row_buffer(1));
        let (width, mut extremes) = (block.spans[X].len(), Extremes::EMPTY);
        for y in block.spans[Y].range() {
            block.read_heights(y, &mut samples, &mut heights);
            let heights = &mut heights.channel_mut(0)[..width.next_multiple_of(LANES)];
            heights[width..].fill(HOLE);
            vectorised!(block.instructions, simd => {
                extremes.has_holes |= count_matches(&heights[..width], |height| height == HOLE) > 0;
                extremes.add_row(simd, &samples, heights, &weights, is_signed);
            });
        }
        extremes
    };
    let mut extremes = Extremes::EMPTY;
    scanner.scan_blocks(scanner.image.size().into(), measure_block, |block_extremes| {
        extremes.sample_bounds = merge_bounds(extremes.sample_bounds, block_extremes.sample_bounds);
        extremes.height_bounds = merge_bounds(extremes.height_bounds, block_extremes.height_bounds);
        extremes.has_holes |= block_extremes.has_holes;
    })?;
    Ok(extremes)
}
