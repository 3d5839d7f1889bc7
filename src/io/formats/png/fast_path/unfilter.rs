//! Vectorized PNG unfiltering, 15 rows at a time.
//!
//! A byte is predicted from the texels to its left and above, so a single row is one serial dependency chain. If each
//! row is skewed one texel to the right of the row above, the bytes of a column depend only on earlier columns, and a
//! column can be processed as one vector (a wavefront).

use std::io;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, mask8x16, u8x16};

use crate::io::endian::{Endian, swap_bytes};
use crate::io::filter::Filter;
use crate::types::Layout;

const LANE_COUNT: usize = 16;
/// Lane 0 holds the already unfiltered row above the group.
pub const GROUP_ROW_COUNT: usize = LANE_COUNT - 1;

pub struct Unfilter {
    layout: Layout,
    row_bytes: usize,
    /// One row per lane. The row of lane `n` is preceded by `n` texels of zeros.
    skewed: Vec<u8>,
}

impl Unfilter {
    pub fn new(layout: Layout, row_bytes: usize) -> Self {
        let stride = (row_bytes + GROUP_ROW_COUNT * layout.texel_bytes()).next_multiple_of(LANE_COUNT);
        Self { layout, row_bytes, skewed: vec![0; LANE_COUNT * stride] }
    }

    /// Writes native-endian samples to `rows`. Every call but the last must pass a multiple of [`GROUP_ROW_COUNT`]
    /// rows.
    pub fn unfilter_rows(&mut self, filtered: &[u8], rows: &mut [u8]) -> io::Result<()> {
        let Self { layout, row_bytes, .. } = *self;
        let lane_step = self.skewed.len() / LANE_COUNT + layout.texel_bytes();
        let get_row_range = |lane: usize| lane * lane_step..lane * lane_step + row_bytes;
        let mut lines = filtered.chunks_exact(1 + row_bytes);

        for group in rows.chunks_mut(GROUP_ROW_COUNT * row_bytes) {
            let mut filters = [0; LANE_COUNT];
            for (lane, line) in (1..=group.len() / row_bytes).zip(&mut lines) {
                filters[lane] = line[0];
                self.skewed[get_row_range(lane)].copy_from_slice(&line[1..]);
            }
            if let Some(filter) = filters.iter().find(|&&filter| filter > Filter::Paeth as u8) {
                return Err(io::Error::other(format!("invalid row filter type {filter}")));
            }
            let unfilter_group = match layout.texel_bytes() {
                1 => unfilter_group::<1>,
                2 => unfilter_group::<2>,
                3 => unfilter_group::<3>,
                4 => unfilter_group::<4>,
                6 => unfilter_group::<6>,
                _ => unfilter_group::<8>,
            };
            unfilter_group(&mut self.skewed, filters);
            for (lane, row) in (1..).zip(group.chunks_exact_mut(row_bytes)) {
                row.copy_from_slice(&self.skewed[get_row_range(lane)]);
                if Endian::NATIVE != Endian::Big {
                    swap_bytes(row, layout.sample);
                }
            }
            self.skewed.copy_within(get_row_range(GROUP_ROW_COUNT), 0);
        }
        Ok(())
    }
}

/// Unfilters the skewed rows in blocks of 16×16 bytes, each transposed to columns and back.
fn unfilter_group<const TEXEL_BYTES: usize>(skewed: &mut [u8], filters: [u8; LANE_COUNT]) {
    let vectors = skewed.as_chunks_mut::<LANE_COUNT>().0;
    let block_count = vectors.len() / LANE_COUNT;
    dispatch!(Level::new(), simd => {
        let predictor = Predictor::new(u8x16::load_array(simd, filters));
        // A ring buffer of the last 16 unfiltered columns.
        let mut columns = [u8x16::splat(simd, 0); LANE_COUNT];
        for x in 0..block_count {
            let mut block = columns;
            for (lane, row) in block.iter_mut().enumerate() {
                *row = u8x16::load_array(simd, vectors[lane * block_count + x]);
            }
            for (index, &residuals) in transpose(block).iter().enumerate() {
                let one_back = (index + LANE_COUNT - TEXEL_BYTES) % LANE_COUNT;
                let two_back = (index + LANE_COUNT - 2 * TEXEL_BYTES) % LANE_COUNT;
                columns[index] = residuals + predictor.predict(columns[one_back], columns[two_back]);
            }
            for (lane, row) in transpose(columns).iter().enumerate() {
                vectors[lane * block_count + x] = row.to_array();
            }
        }
    });
}

/// The filter of each lane. Every filter but `Average` equals Paeth with its unused neighbours masked to 0.
struct Predictor<S: Simd> {
    /// Masks for the left, upper and corner neighbours.
    neighbour_masks: [u8x16<S>; 3],
    is_average: mask8x16<S>,
}

impl<S: Simd> Predictor<S> {
    #[inline(always)]
    fn new(filters: u8x16<S>) -> Self {
        let (is_average, is_paeth) = (filters.simd_eq(Filter::Average as u8), filters.simd_eq(Filter::Paeth as u8));
        let uses_left = filters.simd_eq(Filter::Sub as u8) | is_average | is_paeth;
        let uses_above = filters.simd_eq(Filter::Up as u8) | is_average | is_paeth;
        let (all, none) = (u8x16::splat(filters.simd, u8::MAX), u8x16::splat(filters.simd, 0));
        Self {
            neighbour_masks: [uses_left.select(all, none), uses_above.select(all, none), is_paeth.select(all, none)],
            is_average,
        }
    }

    /// `one_back` and `two_back` are the columns 1 and 2 texels earlier. Their previous lanes hold the upper and the
    /// upper-left neighbour.
    #[inline(always)]
    fn predict(&self, one_back: u8x16<S>, two_back: u8x16<S>) -> u8x16<S> {
        let left = one_back & self.neighbour_masks[0];
        let above = one_back.shift_elements_right::<1>(0) & self.neighbour_masks[1];
        let corner = two_back.shift_elements_right::<1>(0) & self.neighbour_masks[2];
        let (low, high) = (left.min(above), left.max(above));
        // Paeth selects `corner` if it is in the middle third of `low..high`, and otherwise the bound farther from it.
        let (above_low, below_high) = (corner.saturating_sub(low), high.saturating_sub(corner));
        let low_or_corner = below_high.simd_le(above_low.saturating_sub(below_high)).select(low, corner);
        let paeth = above_low.simd_le(below_high.saturating_sub(above_low)).select(high, low_or_corner);
        self.is_average.select(low + ((high - low) >> 1), paeth)
    }
}

#[inline(always)]
fn transpose<S: Simd>(block: [u8x16<S>; LANE_COUNT]) -> [u8x16<S>; LANE_COUNT] {
    interleave_rows(interleave_rows(interleave_rows(interleave_rows(block))))
}

/// Rotates the 8-bit index (row, column) of each byte left by one bit. Four rotations are a transposition.
#[inline(always)]
fn interleave_rows<S: Simd>(block: [u8x16<S>; LANE_COUNT]) -> [u8x16<S>; LANE_COUNT] {
    let mut interleaved = block;
    for row in 0..LANE_COUNT / 2 {
        (interleaved[2 * row], interleaved[2 * row + 1]) = block[row].interleave(block[row + LANE_COUNT / 2]);
    }
    interleaved
}
