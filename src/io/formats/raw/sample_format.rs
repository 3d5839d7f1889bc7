//! Inference of a raw file's sample width, byte order and signedness from neighbouring samples.

use std::ops::Range;

use super::windows::Windows;
use crate::types::SampleType;

/// A multiple of each period that is tested.
const GROUP_BYTES: usize = 12;
const MAX_PERIOD: usize = 4;
/// The fewest groups of unequal bytes that count as evidence.
const MIN_GROUP_COUNT: u32 = 40;
/// Fewer distinct values may be a pattern, such as a checkerboard, that resembles another sample type.
const MIN_DISTINCT_VALUE_COUNT: usize = 16;
/// Unrelated bytes differ by 85 on average, and by at least 64 if one of them is random.
const MAX_RELATED_DIFFERENCE: f64 = 40.0;
/// With a lower mean step between byte pairs, in codes, wide terraces may explain that each pair is equal.
const MIN_MEAN_STEP: f64 = 0.25;
/// The fewest distinct pairs of neighbours that override the default byte order or signedness.
const MIN_VOTE_COUNT: usize = 4;
/// The largest difference of 16-bit neighbours that counts as continuous.
const MAX_CONTINUOUS_STEP: u16 = 1 << 12;
/// The nodata values of signed 16-bit terrain.
const NO_DATA_CODES: [i16; 3] = [-32768, -32767, -9999];
/// The elevations on Earth.
const TERRAIN_METRES: Range<i16> = -11_000..9000;

pub enum SampleWidth {
    Bytes(usize),
    /// Three or four bytes per texel that are not floats, such as RGB.
    Interleaved,
    Unknown,
}

/// The most significant byte of a height changes little from one sample to the next, and is unrelated to the other bytes.
/// So the sample width is the shortest period at which some byte lane is smooth.
pub fn detect_sample_width(windows: &Windows, length_bytes: u64) -> SampleWidth {
    // The summed differences at each lag, by the offset within a group.
    let (mut sums, mut group_count, mut is_used) = ([[0u32; GROUP_BYTES]; MAX_PERIOD], 0, [false; 256]);
    let groups = windows.list_spans().flat_map(|span| span.windows(GROUP_BYTES + MAX_PERIOD).step_by(GROUP_BYTES));
    for group in groups.filter(|group| group.iter().any(|&byte| byte != group[0])) {
        group_count += 1;
        group.iter().for_each(|&byte| is_used[usize::from(byte)] = true);
        for (lag, sums) in (1..).zip(&mut sums) {
            sums.iter_mut().zip(group).zip(&group[lag..]).for_each(|((sum, a), &b)| *sum += u32::from(a.abs_diff(b)));
        }
    }
    if group_count < MIN_GROUP_COUNT {
        return SampleWidth::Unknown;
    }
    // The lowest and the highest mean difference at `lag` among the lanes of `period`.
    let measure_lanes = |lag: usize, period: usize| {
        let sample_count = f64::from(group_count) * (GROUP_BYTES / period) as f64;
        let means =
            (0..period).map(|lane| f64::from(sums[lag - 1][lane..].iter().step_by(period).sum::<u32>()) / sample_count);
        means.fold((f64::INFINITY, 0.0), |(low, high), mean| (mean.min(low), mean.max(high)))
    };
    let [lag_1, lag_2, lag_3, lag_4] = [1, 2, 3, 4].map(|period| measure_lanes(period, period).0);
    // The offset excludes dither, which has short periods too.
    let is_smoother = |long: f64, short: f64| long < 0.6 * short - 2.0;
    let is_uniform = |period| matches!(measure_lanes(1, period), (low, high) if 2.0 * low > high);
    let has_floats = || {
        [false, true].into_iter().any(
            |is_big_endian| matches!(count_floats(windows, is_big_endian), (plausible, other) if plausible > 4 * other),
        )
    };

    if is_smoother(lag_4, lag_1.min(lag_2)) && has_floats() {
        SampleWidth::Bytes(4)
    } else if is_used.iter().filter(|&&is_used| is_used).count() < MIN_DISTINCT_VALUE_COUNT {
        SampleWidth::Unknown
    } else if is_smoother(lag_3.min(lag_4), lag_1.min(lag_2)) {
        SampleWidth::Interleaved
    } else if is_smoother(lag_2, lag_1) {
        SampleWidth::Bytes(2)
    } else if let (0.0, step) = measure_lanes(1, 2) {
        // Bytes in equal pairs are 8-bit values scaled to 16 bits, unless they may be a terraced or an enlarged square.
        let side = length_bytes.isqrt();
        let total_count: usize = windows.list_spans().map(|span| span.len() / GROUP_BYTES).sum();
        let is_terraced = step < MIN_MEAN_STEP || 2 * group_count as usize <= total_count;
        let is_square = side * side == length_bytes && (is_terraced || has_doubled_rows(windows, side));
        if is_square { SampleWidth::Unknown } else { SampleWidth::Bytes(2) }
    } else if lag_1 < MAX_RELATED_DIFFERENCE.min(1.1 * lag_2) && (2..=MAX_PERIOD).all(is_uniform) {
        SampleWidth::Bytes(1)
    } else {
        SampleWidth::Unknown
    }
}

/// Whether each even row of `row_bytes` equals the next one.
fn has_doubled_rows(windows: &Windows, row_bytes: u64) -> bool {
    windows.0.iter().all(|window| {
        let skipped_bytes = (window.offset.next_multiple_of(2 * row_bytes) - window.offset) as usize;
        let pairs = window.bytes.get(skipped_bytes..).unwrap_or_default().chunks_exact(2 * row_bytes as usize);
        pairs.map(|pair| pair.split_at(row_bytes as usize)).all(|(upper, lower)| upper == lower)
    })
}

/// The numbers of floats whose magnitude is plausible and implausible for a height. Zero and holes count as neither.
fn count_floats(windows: &Windows, is_big_endian: bool) -> (usize, usize) {
    let words = windows.list_spans().flat_map(|span| span.as_chunks().0);
    let magnitudes =
        words.map(|&word| if is_big_endian { f32::from_be_bytes(word) } else { f32::from_le_bytes(word) }.abs());
    magnitudes.fold((0, 0), |(plausible, other), magnitude| match magnitude {
        1e-12..1e12 => (plausible + 1, other),
        _ if magnitude > 0.0 && magnitude < 1e30 => (plausible, other + 1),
        _ => (plausible, other),
    })
}

/// Whether the samples are clearly big-endian.
pub fn is_big_endian(windows: &Windows, sample: SampleType) -> bool {
    match sample {
        SampleType::U8 => false,
        SampleType::U16 | SampleType::I16 => {
            // Only a carry between the two bytes tells them apart: it is a small step in the right order alone.
            let count_carries = |is_big_endian| {
                count_distinct_pairs(windows, is_big_endian, |a, b| {
                    let (step, swapped_step) = (measure_step(a, b), measure_step(a.swap_bytes(), b.swap_bytes()));
                    (a ^ b) > 0xff && (a ^ b) & 0xff != 0 && step < MAX_CONTINUOUS_STEP && step < swapped_step / 4
                })
            };
            is_clear_majority(count_carries(true), count_carries(false))
        }
        SampleType::F32 => {
            let [(_, little), (plausible, big)] =
                [false, true].map(|is_big_endian| count_floats(windows, is_big_endian));
            plausible > big && little >= 4 * MIN_VOTE_COUNT && is_clear_majority(little, big)
        }
    }
}

/// Whether 16-bit samples are clearly signed: the surface crosses zero, or has a negative nodata value far from it.
pub fn is_signed(windows: &Windows, is_big_endian: bool) -> bool {
    // Black next to white is an edge in an unsigned image, so those two codes are not counted.
    let count_crossings = |boundary: u16| {
        count_distinct_pairs(windows, is_big_endian, |a, b| {
            let [a, b] = [a, b].map(|code| code.wrapping_sub(boundary).cast_signed());
            a.min(b) < -1 && a.max(b) > 0 && a.abs_diff(b) < MAX_CONTINUOUS_STEP
        })
    };
    let mut heights: Vec<i16> = list_pairs(windows, is_big_endian).map(|(code, _)| code.cast_signed()).collect();
    heights.sort_unstable();
    heights.dedup();
    let has_no_data = heights.extract_if(.., |code| NO_DATA_CODES.contains(code)).count() > 0;
    let has_height_in = |range: Range<i16>| heights.iter().any(|height| range.contains(height));
    let max_step = MAX_CONTINUOUS_STEP as i16;
    let is_terrain =
        heights.len() >= MIN_DISTINCT_VALUE_COUNT && heights.iter().all(|height| TERRAIN_METRES.contains(height));
    is_terrain && (has_no_data || has_height_in(-max_step..-1) && has_height_in(1..max_step))
        || is_clear_majority(count_crossings(0), count_crossings(0x8000))
}

fn is_clear_majority(vote_count: usize, opposing_count: usize) -> bool {
    vote_count >= MIN_VOTE_COUNT + 3 * opposing_count
}

/// The distance of two codes, which is the same for signed and unsigned samples.
fn measure_step(a: u16, b: u16) -> u16 {
    a.wrapping_sub(b).cast_signed().unsigned_abs()
}

fn list_pairs(windows: &Windows, is_big_endian: bool) -> impl Iterator<Item = (u16, u16)> {
    let decode = move |bytes| if is_big_endian { u16::from_be_bytes(bytes) } else { u16::from_le_bytes(bytes) };
    windows
        .list_spans()
        .flat_map(|span| span.as_chunks().0.windows(2))
        .map(move |pair| (decode(pair[0]), decode(pair[1])))
}

/// Counting each pair once keeps a long edge between two flat regions from outvoting the rest.
fn count_distinct_pairs(windows: &Windows, is_big_endian: bool, is_counted: impl Fn(u16, u16) -> bool) -> usize {
    let mut pairs: Vec<_> = list_pairs(windows, is_big_endian).filter(|&(a, b)| is_counted(a, b)).collect();
    pairs.sort_unstable();
    pairs.dedup();
    pairs.len()
}
