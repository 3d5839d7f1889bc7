//! The rows of an image in a caller's buffer, from the top or from the bottom.

use std::ffi::c_void;
use std::ops::Range;

use normalsmith::{Format, Size};

use crate::error::Result;
use crate::pointers::validate_array;

/// The validated extent of the rows.
#[derive(Clone, Copy)]
pub(crate) struct Rows {
    pub stride: usize,
    /// From the start of the first row to the end of the last.
    pub byte_count: usize,
    pub is_bottom_up: bool,
    row_bytes: usize,
    row_count: usize,
}

impl Rows {
    /// Fails unless the `byte_count` bytes at `data` hold the rows. A `stride` of 0 means no padding.
    pub fn new(format: Format, size: Size, stride: isize, data: *const c_void, byte_count: usize) -> Result<Self> {
        validate_array(data.cast::<u8>(), byte_count, "data")?;
        let grid_size = format.compute_grid_size(size);
        let (row_bytes, row_count) =
            ((grid_size.width as usize).saturating_mul(format.element_bytes()), grid_size.height as usize);
        let (is_bottom_up, stride) = (stride < 0, if stride == 0 { row_bytes } else { stride.unsigned_abs() });
        format.validate_rows(size, stride, byte_count).map_err(normalsmith::Error::from)?;
        let stride = if row_count == 1 { row_bytes } else { stride };
        Ok(Self { stride, byte_count: (row_count - 1) * stride + row_bytes, is_bottom_up, row_bytes, row_count })
    }

    pub fn compute_address_range(&self, data: *const c_void) -> Range<usize> {
        data.addr()..data.addr() + self.byte_count
    }

    /// Copies the rows in reverse order, without padding.
    pub fn copy_reversed(&self, bytes: &[u8]) -> Vec<u8> {
        let mut copy = Vec::with_capacity(self.row_count * self.row_bytes);
        bytes.chunks(self.stride).rev().for_each(|row| copy.extend_from_slice(&row[..self.row_bytes]));
        copy
    }

    /// Reverses the order of the rows, and leaves the padding unchanged.
    pub fn reverse(&self, bytes: &mut [u8]) {
        let mut rows = bytes.chunks_mut(self.stride).map(|row| &mut row[..self.row_bytes]);
        while let (Some(first), Some(last)) = (rows.next(), rows.next_back()) {
            first.swap_with_slice(last);
        }
    }
}
