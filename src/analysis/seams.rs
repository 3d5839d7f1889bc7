//! Detects seamless tiling, by comparing the height difference across the wrap seam with the differences between other
//! pairs of lines (rows or columns).

use super::scan::Scanner;
use crate::simd::{InstructionSet, vectorised};
use crate::types::{HOLE, Rect, Result, Span};

/// The difference across a seam may always reach the first multiple of the difference between the lines next to it, and
/// never exceed the second.
const SEAM_RATIO_BOUNDS: [f64; 2] = [1.1, 2.0];
/// The positions of the lines that are unrelated to the borders, in sevenths of the side, which few patterns divide.
const DISTANT_LINE_SEVENTHS: [i64; 4] = [2, 3, 4, 5];
/// The repeat counts at which an exact pattern is recognized. Each multiple of one is recognized too.
const REPEAT_COUNTS: [i32; 4] = [2, 3, 5, 7];
/// Lines repeat if they differ by at most this fraction of the seam's difference.
const MAX_REPEAT_RATIO: f64 = 0.125;

/// The minimum number of sums that are accumulated side by side, so that the loop vectorises.
const MIN_SUM_COUNT: usize = 16;

/// Equal rectangles at a constant horizontal distance. They are tested together, one in each SIMD lane.
#[derive(Clone, Copy)]
pub(super) struct CellRow {
    pub first: Rect,
    pub count: u32,
    /// In pixels.
    pub pitch: u32,
}

impl From<Rect> for CellRow {
    fn from(first: Rect) -> Self {
        Self { first, count: 1, pitch: 0 }
    }
}

/// Returns whether each of `cells` tiles seamlessly along `axis`, in the channels that `scanners` read. The result is
/// `false` if the seam has only holes. `is_strict` also rejects a faint seam.
pub(super) fn detect_seamless(scanners: &[Scanner], cells: CellRow, axis: usize, is_strict: bool) -> Result<Vec<bool>> {
    let line_count = cells.first.size.sides()[axis] as i32;
    let read_line = |index: i32| -> Result<Vec<i32>> {
        let (mut spans, mut heights) = (Span::from_rect(cells.first), Vec::new());
        let coord = spans[axis].start + index.rem_euclid(line_count);
        spans[axis] = Span::new(coord, coord + 1);
        let lines = CellRow { first: Span::to_rect(spans), ..cells };
        scanners.iter().try_for_each(|scanner| scanner.append_line_heights(lines, &mut heights))?;
        Ok(heights)
    };
    let measure = |pairs: &[(&Vec<i32>, &Vec<i32>)]| {
        compute_mean_differences(scanners[0].instructions, pairs, cells.count as usize)
    };
    let (first, last) = (read_line(0)?, read_line(-1)?);
    // Each comparison is false for a NaN, the mean of no texels.
    let seams = measure(&[(&first, &last)]);
    let mut adjacent = measure(&[(&first, &read_line(1)?), (&last, &read_line(-2)?)]);
    adjacent.iter_mut().for_each(|difference| *difference = difference.max(0.0));
    let is_within = |cell: usize, ratio: f64| seams[cell] <= ratio * adjacent[cell];
    let mut results: Vec<_> = (0..seams.len()).map(|cell| is_within(cell, SEAM_RATIO_BOUNDS[0])).collect();

    // The borders of a crop are as unrelated as distant lines are. Those of a tiling image are more like adjacent lines.
    if !is_strict && (0..seams.len()).any(|cell| !results[cell] && is_within(cell, SEAM_RATIO_BOUNDS[1])) {
        let read_distant_line = |sevenths| read_line((i64::from(line_count) * sevenths / 7) as i32);
        let lines = DISTANT_LINE_SEVENTHS.into_iter().map(read_distant_line).collect::<Result<Vec<_>>>()?;
        let distant = measure(&Vec::from_iter(lines.iter().flat_map(|line| [(&first, line), (&last, line)])));
        for (cell, result) in results.iter_mut().enumerate() {
            *result |= is_within(cell, SEAM_RATIO_BOUNDS[1]) & (seams[cell] <= adjacent[cell].midpoint(distant[cell]));
        }
    }
    // A drawn pattern, such as a checkerboard, can have an edge on the seam. The same edge then recurs each period.
    for repeat_count in REPEAT_COUNTS.into_iter().filter(|count| line_count % count == 0) {
        if results.iter().zip(&seams).all(|(&result, seam)| result || seam.is_nan()) {
            break;
        }
        let period = line_count / repeat_count;
        let differences = measure(&[(&first, &read_line(period)?), (&last, &read_line(period - 1)?)]);
        for ((result, difference), seam) in results.iter_mut().zip(differences).zip(&seams) {
            *result |= difference <= MAX_REPEAT_RATIO * seam;
        }
    }
    Ok(results)
}

/// For each cell, the mean absolute difference between the lines of each pair, outside their holes. The heights of the
/// cells alternate in a line.
fn compute_mean_differences(
    instructions: InstructionSet,
    pairs: &[(&Vec<i32>, &Vec<i32>)],
    cell_count: usize,
) -> Vec<f64> {
    let sum_count = MIN_SUM_COUNT.next_multiple_of(cell_count);
    let (mut sums, mut counts) = (vec![0u64; sum_count], vec![0u32; sum_count]);
    vectorised!(instructions, _simd => {
        for (first, second) in pairs {
            for (first, second) in first.chunks(sum_count).zip(second.chunks(sum_count)) {
                for (((sum, count), &a), &b) in sums.iter_mut().zip(&mut counts).zip(first).zip(second) {
                    let is_solid = (a != HOLE) & (b != HOLE);
                    *sum += u64::from(if is_solid { a.abs_diff(b) } else { 0 });
                    *count += u32::from(is_solid);
                }
            }
        }
    });
    for index in (cell_count..sum_count).rev() {
        sums[index - cell_count] += sums[index];
        counts[index - cell_count] = counts[index - cell_count].saturating_add(counts[index]);
    }
    sums.iter().zip(counts).take(cell_count).map(|(&sum, count)| sum as i64 as f64 / f64::from(count)).collect()
}
