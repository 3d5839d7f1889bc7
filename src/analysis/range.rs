//! Maps float and signed heights to the 24-bit fixed-point height scale.

use super::scan::{Block, Scanner};
use super::statistics;
use crate::graph::ImageSource;
use crate::settings::{HeightSource, Resolved};
use crate::simd::InstructionSet;
use crate::stages::fixed::FULL_SCALE;
use crate::stages::float_height::MAX_HEIGHT;
use crate::types::{HOLE, Result, X, Y};

/// Outliers are clamped at least this many range widths outside the range, which leaves the range 15 of the 24 bits.
const MIN_MARGIN_RATIO: f64 = 255.0;
/// The minimum margin in pixels of relief, so that the slope next to a clamped outlier is still vertical.
const MIN_MARGIN_PIXELS: f64 = 4096.0;
/// An outlier has at least this magnitude, and widens the range by more than this factor, which would leave the other
/// heights 8 bits.
const OUTLIER_RATIO: f32 = 65536.0;
/// The conventional nodata values, which files often do not declare.
const FILL_VALUES: [f32; 4] = [-99999.0, -32768.0, -32767.0, -9999.0];
/// A fill value lies below the other heights by at least this many units, and this fraction of their range. The floor
/// of an ocean trench that happens to equal one does not.
const MIN_FILL_GAP: f32 = 1000.0;
const MIN_FILL_GAP_RATIO: f32 = 0.25;

pub(super) struct HeightRange {
    /// The heights that map to the lowest and highest code of an integer height channel.
    pub range: [f64; 2],
    /// The minimum and maximum over every channel that contributes to the height.
    pub sample_bounds: [f32; 2],
    /// Whether `range` may exclude samples.
    pub has_outliers: bool,
    pub has_holes: bool,
    /// See [`HeightSource::max_fill_value`].
    pub max_fill_value: Option<f32>,
}

/// The bounds of the texels that are not holes. They are `None` if every texel is a hole.
#[derive(Clone, Copy)]
struct Bounds {
    heights: Option<[f32; 2]>,
    samples: Option<[f32; 2]>,
    has_holes: bool,
}

/// Scans an image whose heights are in their own units. `explicit_range` replaces the measured range, and disables
/// outlier detection.
pub(super) fn measure_height_range(
    image: &dyn ImageSource,
    source: HeightSource,
    explicit_range: Option<[f64; 2]>,
    instructions: InstructionSet,
) -> Result<HeightRange> {
    let measure = |source| measure_bounds(image, source, instructions);
    let (source, bounds) = exclude_fill_values(source, explicit_range, measure)?;
    let height_bounds = bounds.heights.unwrap_or_default();
    let measure_without = |outlier| Ok(measure(HeightSource { no_data: Some(outlier), ..source })?.heights);
    let inlier_range = match explicit_range {
        None => exclude_outlier(height_bounds, measure_without)?,
        explicit_range => explicit_range,
    };
    Ok(HeightRange {
        range: inlier_range.unwrap_or(height_bounds.map(f64::from)),
        sample_bounds: bounds.samples.unwrap_or_default(),
        has_outliers: inlier_range.is_some(),
        has_holes: bounds.has_holes,
        max_fill_value: source.max_fill_value,
    })
}

fn measure_bounds(image: &dyn ImageSource, source: HeightSource, instructions: InstructionSet) -> Result<Bounds> {
    let sample = image.layout().sample;
    let Some(encoding) = source.channel.get_elevation_encoding() else {
        let stage = &*source.create_stage(sample, [-MAX_HEIGHT, MAX_HEIGHT]);
        let extremes =
            statistics::measure_extremes(Scanner { image, stage, instructions }, source.get_channel_weights())?;
        let (heights, samples) = (extremes.get_height_bounds(), extremes.get_sample_bounds());
        return Ok(Bounds { heights, samples, has_holes: extremes.has_holes });
    };
    // With this extent, each level equals its code.
    let extent = [0, FULL_SCALE].map(|code| encoding.to_metres(code));
    let stage = &*HeightSource { invert: false, ..source }.create_stage(sample, extent);
    let merge = |a: (i32, i32, bool), b: (i32, i32, bool)| (a.0.min(b.0), a.1.max(b.1), a.2 | b.2);
    let empty = (i32::MAX, HOLE, false);
    let measure_block = |block: &Block| {
        let (mut samples, mut row) = (block.create_row_buffer(4), block.create_row_buffer(1));
        block.spans[Y].range().fold(empty, |bounds, y| {
            block.read_heights(y, &mut samples, &mut row);
            let to_bounds = |&code: &i32| (if code == HOLE { i32::MAX } else { code }, code, code == HOLE);
            row.channel(0)[..block.spans[X].len()].iter().map(to_bounds).fold(bounds, merge)
        })
    };
    let mut total = empty;
    let scanner = Scanner { image, stage, instructions };
    scanner.scan_blocks(image.size().into(), measure_block, |bounds| total = merge(total, bounds))?;
    let (min, max, has_holes) = total;
    let heights = (min <= max).then(|| [min, max].map(|code| encoding.to_metres(code)));
    Ok(Bounds { heights, samples: heights, has_holes })
}

/// Returns `source`, with the undeclared nodata values that lie far below all other heights as holes, and its bounds.
fn exclude_fill_values(
    source: HeightSource,
    explicit_range: Option<[f64; 2]>,
    measure: impl Fn(HeightSource) -> Result<Bounds>,
) -> Result<(HeightSource, Bounds)> {
    let is_fill_value = |value: f32| match source.channel.get_elevation_encoding() {
        Some(encoding) => value == encoding.to_metres(0) && source.no_data.is_none(),
        None => FILL_VALUES.contains(&value) && !source.no_data.is_some_and(f32::is_nan),
    };
    let is_outside_range = |value: f32| explicit_range.is_none_or(|[low, _]| f64::from(value) < low);
    let mut accepted = (source, measure(source)?);
    let mut remaining = accepted.1.samples;
    while let Some([min, _]) = remaining.filter(|&[min, _]| is_fill_value(min) && is_outside_range(min)) {
        let candidate = HeightSource { max_fill_value: Some(min), ..source };
        let bounds = measure(candidate)?;
        remaining = bounds.samples;
        let is_far = |[low, high]: [f32; 2]| {
            // Signed 16-bit heights that are stretched over every code have no fill value.
            let is_stretched = high == f32::from(i16::MAX) && min >= f32::from(i16::MIN);
            !is_stretched && low - min >= MIN_FILL_GAP.max(MIN_FILL_GAP_RATIO * (high - low))
        };
        if remaining.is_none_or(is_far) {
            accepted = (candidate, bounds);
        }
    }
    Ok(accepted)
}

impl Resolved {
    /// Returns the sample values that map to the ends of the fixed-point scale.
    ///
    /// The extent covers `range` and the samples outside it, so that those keep their slopes. Outliers are clamped at a
    /// margin that depends on `strength`. Without `sample_bounds` the extent is `range`.
    pub(super) fn compute_extent(&self) -> [f32; 2] {
        let Some(range @ [low, high]) = self.range else { return self.extent };
        let margin = if self.has_outliers {
            (MIN_MARGIN_RATIO * (high - low)).max(MIN_MARGIN_PIXELS / self.strength[0].min(self.strength[1]))
        } else {
            f64::INFINITY
        };
        let extent = self.sample_bounds.map_or(range, |[min, max]| {
            [f64::from(min).clamp(low - margin, low), f64::from(max).clamp(high, high + margin)]
        });
        widen_empty_extent(extent.map(|bound| bound as f32))
    }
}

/// If `low` or `high` is an outlier, such as an undeclared nodata value, returns the range of the other heights.
/// `measure_without(height)` returns the bounds of all heights that differ from `height`.
fn exclude_outlier(
    [low, high]: [f32; 2],
    measure_without: impl FnOnce(f32) -> Result<Option<[f32; 2]>>,
) -> Result<Option<[f64; 2]>> {
    let candidate = if -low > high { low } else { high };
    if candidate.abs() < OUTLIER_RATIO {
        return Ok(None);
    }
    let is_much_narrower = |&[min, max]: &[f32; 2]| min < max && (max - min) * OUTLIER_RATIO < high - low;
    Ok(measure_without(candidate)?.filter(is_much_narrower).map(|bounds| bounds.map(f64::from)))
}

/// Ensures that `high - low` is a normal float, which it is not for a constant image.
fn widen_empty_extent([low, high]: [f32; 2]) -> [f32; 2] {
    if (high - low).is_normal() { [low, high] } else { [low, low + low.abs().max(1.0)] }
}
