//! Measures the typical slope and hollow depth of a terrain, from which the defaults of the cavity and ambient
//! occlusion maps are derived.

use super::scan::{Block, Scanner};
use crate::graph::ImageSource;
use crate::settings::{AnalysisKey, Relief, Resolved};
use crate::simd::InstructionSet;
use crate::stages::fixed::FULL_SCALE;
use crate::types::{HOLE, Result, SampleType, X, Y};

/// The distance from a probe to its four neighbours, in texels. Their mean approximates a Gaussian of sigma 8.
const MAX_LAG: u32 = 11;
/// The maximum number of probes along each axis.
const MAX_PROBE_COUNT: u32 = 128;
/// Float heights within a range of this width are normalized, as in 0 to 1 or −1 to 1.
const MAX_NORMALIZED_SPAN: f32 = 2.0;
/// The quantile that represents a measure.
const QUANTILE: f64 = 0.9;
/// The minimum depth of a hollow relative to the typical rise over the lag, which hides rounding noise on a plane.
const MIN_DEPTH_RATIO: f64 = 0.1;

impl Resolved {
    /// Returns `None` if the image is not a terrain, or is flat at every probe.
    pub(super) fn measure_relief(
        &self,
        image: &dyn ImageSource,
        key: &AnalysisKey,
        instructions: InstructionSet,
    ) -> Result<Option<Relief>> {
        let has_height_units = self.sample_bounds.is_some_and(|[min, max]| max - min > MAX_NORMALIZED_SPAN);
        let sides = image.size().sides();
        let lag = (sides[X].min(sides[Y]) / 3).min(MAX_LAG);
        if !(key.is_terrain || has_height_units) || lag == 0 {
            return Ok(None);
        }
        let extent = Self { strength: [1.0; 2], ..*self }.compute_extent();
        let stage = &*self.select_height_source(key).create_stage(self.layout.sample, extent);
        let coords = sides.map(|side| list_probe_coords(side, lag));
        let levels = read_lattice(Scanner { image, stage, instructions }, &coords)?;

        let (stride, mut rises, mut depths) = (coords[X].len(), Vec::new(), Vec::new());
        for y in (1..coords[Y].len()).step_by(3) {
            for index in (y * stride + 1..(y + 1) * stride).step_by(3) {
                let taps = [index, index - 1, index + 1, index - stride, index + stride].map(|index| levels[index]);
                // Flat areas, such as the sea, must not dilute the land.
                if !taps.contains(&HOLE) && taps != [taps[0]; 5] {
                    let [centre, left, right, above, below] = taps.map(f64::from);
                    let mean_rise = |a: f64, b: f64| ((a - centre).abs() + (b - centre).abs()) / 2.0;
                    rises.push(libm::hypot(mean_rise(left, right), mean_rise(above, below)));
                    depths.push(((left + right + above + below) / 4.0 - centre).abs());
                }
            }
        }
        let level_height = (f64::from(extent[1]) - f64::from(extent[0])) / f64::from(FULL_SCALE);
        let Some((rise, depth)) = find_quantile(rises).zip(find_quantile(depths)) else { return Ok(None) };
        // A hollow of one code is a quantization terrace.
        let code_height = match self.layout.sample {
            SampleType::F32 => 0.0,
            _ if key.channel.get_elevation_encoding().is_some() => 0.0,
            sample => 1.0 / f64::from(sample.max_code().unwrap_or(1)),
        };
        let depth = (depth.max(MIN_DEPTH_RATIO * rise) * level_height).max(code_height);
        let sigma = f64::from(lag) / std::f64::consts::SQRT_2;
        Ok(Some(Relief { slope: rise * level_height / f64::from(lag), depth_per_sigma: depth / sigma }))
    }
}

/// The coordinates of evenly spaced probes along one axis, each between its two neighbours.
fn list_probe_coords(side: u32, lag: u32) -> Vec<i32> {
    let position_count = u64::from(side - 2 * lag);
    let probe_count = position_count.min(MAX_PROBE_COUNT.into());
    let starts = (0..probe_count).map(|index| ((2 * index + 1) * position_count / (2 * probe_count)) as u32);
    starts.flat_map(|start| [start, start + lag, start + 2 * lag]).map(|coord| coord as i32).collect()
}

/// The level at every combination of a column and a row of `coords`, in row-major order.
fn read_lattice(scanner: Scanner, coords: &[Vec<i32>; 2]) -> Result<Vec<i32>> {
    let read_block = |block: &Block| {
        let list_coords = |axis: usize| {
            let range = block.spans[axis].range();
            coords[axis].iter().copied().enumerate().filter(move |(_, coord)| range.contains(coord))
        };
        let (mut samples, mut heights, mut entries) =
            (block.create_row_buffer(4), block.create_row_buffer(1), Vec::new());
        for (row, y) in list_coords(Y) {
            block.read_heights(y, &mut samples, &mut heights);
            let get_level = |x: i32| heights.channel(0)[(x - block.spans[X].start) as usize];
            entries.extend(list_coords(X).map(|(column, x)| (row * coords[X].len() + column, get_level(x))));
        }
        entries
    };
    let mut levels = vec![HOLE; coords[X].len() * coords[Y].len()];
    scanner.scan_blocks(scanner.image.size().into(), read_block, |entries| {
        entries.into_iter().for_each(|(index, level)| levels[index] = level);
    })?;
    Ok(levels)
}

fn find_quantile(mut values: Vec<f64>) -> Option<f64> {
    let index = (values.len().checked_sub(1)? as f64 * QUANTILE) as usize;
    Some(*values.select_nth_unstable_by(index, f64::total_cmp).1)
}
