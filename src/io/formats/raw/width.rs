//! Inference of a raw file's width: at the true width, each sample resembles the one below it.

use super::RawLayout;
use super::windows::{Window, Windows};
use crate::types::{SampleType, Size};

/// The longest side of an inferred size, relative to the shortest.
pub const MAX_ASPECT_RATIO: u64 = 16;
/// The number of positions at which two widths are compared.
const PROBE_COUNT: usize = 2048;
/// How many more probes one width must win than the other. Rows one apart beat rows two apart by about 1.8 in fractal
/// terrain.
const MIN_WIN_RATIO: f64 = 1.25;
/// How much larger the step between rows must be than a step within a row to count as a seam.
const SEAM_RATIO: f64 = 2.5;

/// The sizes of `sample_count` texels, from the squarest. Only a square may have a side of 1.
pub fn list_sizes(sample_count: u64) -> Vec<Size> {
    let min_side = (sample_count.saturating_sub(1) / MAX_ASPECT_RATIO).isqrt() + 1;
    let short_sides = (min_side..=sample_count.isqrt()).rev().filter(|&side| sample_count.is_multiple_of(side));
    let sides = short_sides.filter_map(|short| Some([u32::try_from(sample_count / short).ok()?, short as u32]));
    let mut sizes: Vec<Size> = (sides.filter(|&[long, short]| short > 1 || long == 1))
        .flat_map(|[long, short]| [Size::new(long, short), Size::new(short, long)])
        .collect();
    sizes.dedup();
    sizes
}

/// Selects among `sizes`, as [`list_sizes`] orders them: the size that beats all others, or else a square that the
/// samples do not refute. The size in `layout` is not used.
pub fn infer_size(windows: &Windows, layout: RawLayout, sizes: &[Size]) -> Option<Size> {
    let beats = |width: u32, other: u32| is_clearly_better(windows, layout, width.into(), other.into());
    // Whether rows of this width align, unlike rows that are a quarter shorter or longer.
    let is_aligned = |width: u32| {
        [width - width.div_ceil(4), width + width.div_ceil(4)].into_iter().all(|other| beats(width, other))
    };
    let best = sizes.iter().copied().reduce(|best, size| if beats(size.width, best.width) { size } else { best })?;
    let (width, square) = (best.width, Some(sizes[0]).filter(|size| size.width == size.height));
    if square == Some(best) || !is_aligned(width) {
        return square;
    }
    // A file with a header or a missing end has no true width among the divisors of its length, though one may be near.
    let is_exact = ![width - 1, width + 1].into_iter().any(|other| beats(other, width));
    let is_unique = is_exact && sizes.iter().all(|size| size.width == width || beats(width, size.width));
    // A pattern that repeats every few rows favours a multiple of the true width. The step from one row to the next
    // tells them apart, unless the image tiles.
    if let Some(square) = square.filter(|square| square.width < width) {
        let measure = |period: u32, phase| measure_steps(windows, layout, period.into(), phase, width.into());
        let (end_step, square_end_step, inner_step) =
            (measure(width, 0), measure(square.width, 0), measure(square.width, 1));
        let has_square_seam = square_end_step > SEAM_RATIO * inner_step;
        let has_own_seam = end_step > SEAM_RATIO * square_end_step;
        if has_square_seam || !has_own_seam && (!is_unique || is_aligned(square.width)) {
            return Some(square);
        }
    }
    is_unique.then_some(best)
}

/// The mean difference from the previous sample, at `phase` samples past each multiple of `period`. For a shorter
/// period than `width`, the multiples of `width` are left out.
fn measure_steps(windows: &Windows, layout: RawLayout, period: u64, phase: u64, width: u64) -> f64 {
    let steps = windows.0.iter().flat_map(|window| {
        let start = window.offset / layout.sample.bytes() as u64;
        let indices = ((start + 1).next_multiple_of(period)..).step_by(period as usize);
        (indices
            .filter(move |index| period == width || !index.is_multiple_of(width))
            .map(move |index| index + phase - start))
        .map_while(move |index| {
            Some((get_sample(window, layout, index)? - get_sample(window, layout, index - 1)?).abs())
        })
    });
    let (sum, count) =
        steps.filter(|step| step.is_finite()).fold((0.0, 0.0), |(sum, count), step| (sum + step, count + 1.0));
    sum / f64::max(count, 1.0)
}

/// Whether `width` has the smaller vertical first and second differences at clearly more probes than `other`. Counting
/// makes the test independent of scale and of nodata values.
fn is_clearly_better(windows: &Windows, layout: RawLayout, width: u64, other: u64) -> bool {
    let (short, long) = (width.min(other), width.max(other));
    // Wins and losses, for each order of difference.
    let mut tallies = [[0u32; 2]; 2];
    for window in &windows.0 {
        let start = window.offset / layout.sample.bytes() as u64;
        let span = ((window.bytes.len() / layout.sample.bytes()) as u64).saturating_sub(2 * long);
        let probe_count = span.min((PROBE_COUNT / windows.0.len()) as u64) * short.min(1);
        let mut indices: Vec<u64> = (0..probe_count)
            .map(|probe| {
                // Only steps of `short` that leave a row of `long` are probed. The others are short in any image that
                // repeats or is uniform along x.
                let row = (start + long + probe * span / probe_count) / long;
                (row + 1) * long - 1 - probe * 2_654_435_761 % short
            })
            .collect();
        indices.sort_unstable();
        indices.dedup();
        for index in indices {
            let measure_differences = |step: u64| {
                let get = |index: u64| get_sample(window, layout, index.checked_sub(start)?);
                let (above, centre, below) = (get(index.checked_sub(step)?)?, get(index)?, get(index + step)?);
                Some([(below - centre).abs(), (above - 2.0 * centre + below).abs()])
            };
            let Some((own, opposing)) = measure_differences(width).zip(measure_differences(other)) else { continue };
            for ((tally, own), opposing) in tallies.iter_mut().zip(own).zip(opposing) {
                tally[0] += u32::from(own < opposing);
                tally[1] += u32::from(own > opposing);
            }
        }
    }
    // The root is 3 standard deviations of an even vote.
    let [first, second] = tallies.map(|tally| tally.map(f64::from));
    let is_won = |[wins, losses]: [f64; 2], ratio: f64| wins > ratio * losses + 3.0 * (wins + losses).sqrt();
    is_won(first, MIN_WIN_RATIO) && is_won(second, 1.0)
}

fn get_sample(window: &Window, layout: RawLayout, index: u64) -> Option<f64> {
    let bytes = window.bytes.chunks_exact(layout.sample.bytes()).nth(usize::try_from(index).ok()?)?;
    let append = |bits: u32, &byte: &u8| bits << 8 | u32::from(byte);
    let bits = if layout.is_big_endian { bytes.iter().fold(0, append) } else { bytes.iter().rfold(0, append) };
    Some(match layout.sample {
        SampleType::U8 | SampleType::U16 => bits.into(),
        SampleType::I16 => (bits as i16).into(),
        SampleType::F32 => f32::from_bits(bits).into(),
    })
}
