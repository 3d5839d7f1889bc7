//! Parallel encoding of row strips, with ordered output.

use std::io;
use std::mem;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

/// The maximum texel data per batch of strips. The output of two batches is in memory at a time.
const MAX_BATCH_BYTES: usize = 16 << 20;
/// Amortizes the idle time at the end of a batch, which averages half a strip per thread.
const STRIPS_PER_THREAD: usize = 8;

/// A partition of an image into row strips. It is independent of the thread count, so the output is deterministic.
#[derive(Debug, Clone, Copy)]
pub struct StripLayout {
    /// Rows in each strip but the last.
    pub rows_per_strip: usize,
    pub height: usize,
    pub row_bytes: usize,
}

impl StripLayout {
    /// Strips of at most `max_bytes`, and at least one row.
    pub fn with_max_bytes(max_bytes: usize, height: u32, row_bytes: usize) -> Self {
        Self { rows_per_strip: (max_bytes / row_bytes).clamp(1, height as usize), height: height as usize, row_bytes }
    }

    /// Calls `encode_strip` in parallel to convert each row range to a `T`, and `write_strip` on the results from top
    /// to bottom. Each batch is written while the next is encoded. The `T`s and the scratch buffers `S` are reused.
    pub fn encode_parallel<S: Default + Send, T: Default + Send>(
        self,
        encode_strip: impl Fn(Range<usize>, &mut S, &mut T) + Sync,
        mut write_strip: impl FnMut(&mut T) -> io::Result<()> + Send,
    ) -> io::Result<()> {
        let strip_count = self.height.div_ceil(self.rows_per_strip);
        let scratch_pool = Mutex::new(Vec::new());
        let lock_scratch_pool = || scratch_pool.lock().unwrap_or_else(PoisonError::into_inner);
        let encode_strip = |index: usize, strip: &mut T| {
            let mut scratch: S = lock_scratch_pool().pop().unwrap_or_default();
            encode_strip(
                index * self.rows_per_strip..self.height.min((index + 1) * self.rows_per_strip),
                &mut scratch,
                strip,
            );
            lock_scratch_pool().push(scratch);
        };
        if strip_count == 1 {
            let mut strip = T::default();
            encode_strip(0, &mut strip);
            return write_strip(&mut strip);
        }

        let max_batch_length = MAX_BATCH_BYTES.div_ceil(self.rows_per_strip * self.row_bytes);
        let batch_length = max_batch_length.min(rayon::current_num_threads() * STRIPS_PER_THREAD);
        let (mut ready, mut next) = (Vec::new(), Vec::new());
        // The scope runs the loop on a pool thread, which avoids a thread handoff per batch.
        rayon::scope(|_| {
            for first_index in (0..strip_count).step_by(batch_length) {
                next.resize_with(batch_length.min(strip_count - first_index), T::default);
                let strips = next.par_iter_mut().with_max_len(1).enumerate();
                let encode_next = || strips.for_each(|(index, strip)| encode_strip(first_index + index, strip));
                rayon::join(|| ready.iter_mut().try_for_each(&mut write_strip), encode_next).0?;
                mem::swap(&mut ready, &mut next);
            }
            ready.iter_mut().try_for_each(write_strip)
        })
    }
}
