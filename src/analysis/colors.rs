//! Fits the tolerance of a color key or a lowered color to the image.

use super::scan::{Block, Scanner};
use crate::stages::match_color::MatchColor;
use crate::types::{HOLE, Result, X, Y};

/// The largest change of a flat color's distance between adjacent texels that is typical of compression noise.
const MAX_NOISE_STEP: i32 = 6;
/// Compression noise produces at least three quarters of the distances below this one.
const NOISE_DISTANCE_COUNT: usize = 16;
/// A background covers more than one in this many texels.
const MIN_BACKGROUND_RATIO: u64 = 16;
/// The largest fitted tolerance of a lowered color, so that an absent color lowers nothing.
const MAX_LOWERED_TOLERANCE: f64 = 40.0;
/// The ratio of the distance at which a lowered color has half of its effect to its tolerance.
const HALF_MATCH_RATIO: f64 = 1.25;

/// The distribution of the distances from a color, in 8-bit codes, outside the holes.
pub(super) struct DistanceHistogram {
    counts: [u64; 256],
    /// The horizontally adjacent pairs of unequal distances, one of which is near 0: those that differ by a small step,
    /// and the others.
    step_counts: [u64; 2],
}

impl DistanceHistogram {
    const EMPTY: Self = Self { counts: [0; 256], step_counts: [0; 2] };

    /// The image must have unsigned samples. `compute_distance` takes the differences in red, green and blue.
    fn measure(scanner: Scanner, color: [u8; 3], compute_distance: impl Fn([i32; 3]) -> i32 + Sync) -> Result<Self> {
        let layout = scanner.image.layout();
        let channels = if layout.channels.count() < 3 { [0; 3] } else { [0, 1, 2] };
        let is_8_bit = layout.sample.max_code() == Some(255);
        let to_8_bits = |code: i32| if is_8_bit { code } else { (code + 128) / 257 };
        let measure_block = |block: &Block| {
            let (mut samples, mut heights) = (block.create_row_buffer(4), block.create_row_buffer(1));
            let mut histogram = Self::EMPTY;
            for y in block.spans[Y].range() {
                block.read_samples(y, &mut samples);
                block.read_heights(y, &mut samples, &mut heights);
                let (lines, heights) = (channels.map(|channel| samples.channel(channel)), heights.channel(0));
                let mut previous: Option<i32> = None;
                for x in (0..block.padded_spans[X].len()).filter(|&x| heights[x] != HOLE) {
                    let distance = compute_distance([0, 1, 2].map(|c| to_8_bits(lines[c][x]) - i32::from(color[c])));
                    histogram.counts[distance.min(255) as usize] += u64::from(x < block.spans[X].len());
                    if let Some(previous) = previous.replace(distance)
                        && previous != distance
                        && previous.min(distance) <= MAX_NOISE_STEP
                    {
                        histogram.step_counts[usize::from((previous - distance).abs() > MAX_NOISE_STEP)] += 1;
                    }
                }
            }
            histogram
        };
        let mut total = Self::EMPTY;
        scanner.scan_blocks(scanner.image.size().into(), measure_block, |histogram| {
            let sums = total.counts.iter_mut().chain(&mut total.step_counts);
            sums.zip(histogram.counts.iter().chain(&histogram.step_counts)).for_each(|(sum, count)| *sum += count);
        })?;
        Ok(total)
    }

    /// Measures the largest difference in any channel, which a color key compares.
    pub fn measure_key(scanner: Scanner, color: [u8; 3]) -> Result<Self> {
        Self::measure(scanner, color, |[red, green, blue]| red.abs().max(green.abs()).max(blue.abs()))
    }

    pub fn has_matches(&self, tolerance: u8) -> bool {
        self.counts[..=tolerance.into()].iter().any(|&count| count > 0)
    }

    /// 0 for a lossless key. For one with compression noise, the rarest distance between the key and the other colors.
    pub fn fit_key_tolerance(&self) -> u8 {
        let noise_counts = &self.counts[..NOISE_DISTANCE_COUNT];
        let is_continuous = 4 * noise_counts.iter().filter(|&&count| count > 0).count() >= 3 * NOISE_DISTANCE_COUNT;
        if !is_continuous || self.step_counts[0] <= self.step_counts[1] {
            // A color conversion can shift a flat background by a few codes.
            let min_count = self.counts.iter().sum::<u64>() / MIN_BACKGROUND_RATIO;
            let shift = self.counts[..=MAX_NOISE_STEP as usize].iter().position(|&count| count > min_count);
            return shift.filter(|_| self.counts[0] == 0).unwrap_or(0) as u8;
        }
        let max_distance = (self.find_threshold() as usize).clamp(NOISE_DISTANCE_COUNT, 128);
        let count_nearby = |&distance: &usize| self.counts[distance - 8..distance + 8].iter().sum::<u64>();
        (NOISE_DISTANCE_COUNT..=max_distance).rev().min_by_key(count_nearby).unwrap_or(max_distance) as u8
    }

    /// The lowest distance that is midway between the mean distances on its two sides (isodata thresholding).
    fn find_threshold(&self) -> f64 {
        let compute_mean = |distances: std::ops::Range<usize>| {
            let count: u64 = self.counts[distances.clone()].iter().sum();
            let sum: u64 = distances.map(|distance| distance as u64 * self.counts[distance]).sum();
            (count > 0).then(|| sum as f64 / count as f64)
        };
        let is_threshold = |&distance: &usize| {
            let (near, far) = (compute_mean(0..distance), compute_mean(distance..self.counts.len()));
            far.is_none_or(|far| far.midpoint(near.unwrap_or(0.0)) <= distance as f64)
        };
        (MAX_NOISE_STEP as usize..self.counts.len()).find(is_threshold).unwrap_or(self.counts.len()) as f64
    }
}

/// The tolerance that separates `color` from the other colors of the image.
pub(super) fn fit_lowered_tolerance(scanner: Scanner, color: [u8; 3]) -> Result<u8> {
    let threshold = DistanceHistogram::measure(scanner, color, MatchColor::compute_distance)?.find_threshold();
    Ok(libm::round((threshold / HALF_MATCH_RATIO).min(MAX_LOWERED_TOLERANCE)) as u8)
}
