//! Measures what the automatic values of the shaping options and the style depend on.

use super::colors::{DistanceHistogram, fit_lowered_tolerance};
use super::scan::{Block, Scanner};
use super::{seams, style};
use crate::graph::ImageSource;
use crate::settings::{AnalysisKey, ColorRange, HeightSource, Resolved};
use crate::simd::InstructionSet;
use crate::stages::fixed::FULL_SCALE;
use crate::types::{HOLE, Rect, Result, Swizzle, X, Y};

/// Automatic levels clip one in this many texels at each end.
const CLIPPED_TEXEL_RATIO: usize = 200;
/// The approximate maximum number of heights that the percentiles are taken from.
const MAX_SAMPLE_COUNT: u64 = 1 << 20;

impl Resolved {
    /// Fits the tolerance of the color key, and detects whether it makes holes.
    pub(super) fn analyze_color_key(
        &mut self,
        image: &dyn ImageSource,
        key: &AnalysisKey,
        instructions: InstructionSet,
    ) -> Result<()> {
        let Some(ColorRange { color, tolerance }) = key.color_key else { return Ok(()) };
        let source = HeightSource { color_key: None, ..self.select_height_source(key) };
        let stage = &*source.create_stage(self.layout.sample, self.extent);
        let histogram = DistanceHistogram::measure_key(Scanner { image, stage, instructions }, color)?;
        let tolerance = tolerance.unwrap_or_else(|| histogram.fit_key_tolerance());
        self.color_key = Some(ColorRange { color, tolerance: Some(tolerance) });
        if histogram.has_matches(tolerance) {
            self.has_holes = true;
            self.swizzle = if key.detects_swizzle { Swizzle::XYZA } else { self.swizzle };
        }
        Ok(())
    }

    /// Runs each measurement that `key` enables. The holes and the height range must be known.
    pub(super) fn analyze_shaping(
        &mut self,
        image: &dyn ImageSource,
        key: &AnalysisKey,
        instructions: InstructionSet,
    ) -> Result<()> {
        let extent = Self { strength: [1.0; 2], ..*self }.compute_extent();
        let source = HeightSource { invert: false, ..self.select_height_source(key) };
        let scanner = Scanner { image, stage: &*source.create_stage(self.layout.sample, extent), instructions };
        if key.measures_percentiles {
            let [low, high] = extent.map(f64::from);
            let to_height = |level: i32| low + (high - low) * f64::from(level) / f64::from(FULL_SCALE);
            self.percentiles = Some(measure_percentiles(scanner)?.map(to_height));
        }
        if let Some(ColorRange { color, tolerance: tolerance @ None }) = &mut self.lower_color {
            *tolerance = Some(fit_lowered_tolerance(scanner, *color)?);
        }
        if key.is_seamless && key.cells.is_none() {
            for axis in [X, Y] {
                self.has_seams[axis] =
                    !seams::detect_seamless(&[scanner], Rect::from(image.size()).into(), axis, true)?[0];
            }
        }
        self.style_unit = key.style.map_or(Ok(None), |style| style::measure_unit(scanner, style))?;
        Ok(())
    }
}

/// The low and the high percentile of the levels outside the holes, or their extremes if those are equal.
fn measure_percentiles(scanner: Scanner) -> Result<[i32; 2]> {
    let size = scanner.image.size();
    // The stride is odd, and each sampled row has its own phase, so that a regular pattern is sampled evenly.
    let stride = (size.area() / MAX_SAMPLE_COUNT).isqrt() as i32 | 1;
    let sample_block = |block: &Block| {
        let (mut samples, mut heights, mut levels) = (block.create_row_buffer(4), block.create_row_buffer(1), vec![]);
        for y in block.spans[Y].range().filter(|y| y % stride == 0) {
            block.read_heights(y, &mut samples, &mut heights);
            let phase = (y / stride - block.spans[X].start).rem_euclid(stride) as usize;
            let row = heights.channel(0)[..block.spans[X].len()].iter().copied();
            levels.extend(row.skip(phase).step_by(stride as usize).filter(|&level| level != HOLE));
        }
        levels
    };
    let mut levels: Vec<i32> = Vec::new();
    scanner.scan_blocks(size.into(), sample_block, |block_levels| levels.extend(block_levels))?;
    let Some(last) = levels.len().checked_sub(1) else { return Ok([0; 2]) };
    let mut select_bounds = |rank: usize| [rank, last - rank].map(|index| *levels.select_nth_unstable(index).1);
    let [low, high] = select_bounds(last / CLIPPED_TEXEL_RATIO);
    Ok(if low < high { [low, high] } else { select_bounds(0) })
}
