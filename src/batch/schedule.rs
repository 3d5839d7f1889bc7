//! Processes files concurrently within a memory budget.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc::{Receiver, channel};

use rayon::Yield;

/// Each thread's contribution to the budget: one 4096² texture.
const PIXELS_PER_THREAD: u64 = 1 << 24;
/// Threads beyond this count do not increase the budget. They still share the work within each file.
const MAX_BUDGETED_THREAD_COUNT: usize = 8;

/// Runs `process` on each file in the current rayon pool, and passes the results to `report` in input order, on the
/// calling thread.
///
/// Files run concurrently, so that decoding and encoding overlap, while the sum of their pixel counts is within the
/// budget: one 4096² image per thread, for at most eight threads. A file that exceeds the budget runs alone.
pub fn for_each_file<T: Send, R: Send>(
    files: impl IntoIterator<Item = T>,
    count_pixels: impl Fn(&T) -> u64,
    process: impl Fn(T) -> R + Sync,
    mut report: impl FnMut(R),
) {
    let thread_count = rayon::current_num_threads();
    let budget_pixels = PIXELS_PER_THREAD * thread_count.min(MAX_BUDGETED_THREAD_COUNT) as u64;
    // This minimum limits small files to two per thread: one running and one queued.
    let min_cost = budget_pixels / (2 * thread_count as u64);
    let add_cost = |file| (count_pixels(&file).clamp(min_cost, budget_pixels), file);
    let mut pending = files.into_iter().map(add_cost).enumerate().peekable();
    let (sender, receiver) = channel();
    let (mut used_pixels, mut finished, mut next_report_index) = (0, BTreeMap::new(), 0);

    // Only the calling thread waits for budget. A pool thread could deadlock, because the file that it waits for may be
    // suspended lower on its own stack.
    rayon::in_place_scope_fifo(|scope| {
        loop {
            while let Some((index, (cost, file))) =
                pending.next_if(|(_, (cost, _))| used_pixels + cost <= budget_pixels)
            {
                used_pixels += cost;
                let (sender, process) = (&sender, &process);
                scope.spawn_fifo(move |_| {
                    _ = sender.send((index, cost, catch_unwind(AssertUnwindSafe(|| process(file)))));
                });
            }
            while let Some(result) = finished.remove(&next_report_index) {
                report(result);
                next_report_index += 1;
            }
            if used_pixels == 0 {
                return;
            }
            let (index, cost, result) = receive_while_yielding(&receiver);
            used_pixels -= cost;
            finished.insert(index, result.unwrap_or_else(|panic| resume_unwind(panic)));
        }
    });
}

/// Waits for a message. A pool thread runs queued jobs meanwhile, because it may be the pool's only thread.
fn receive_while_yielding<M>(receiver: &Receiver<M>) -> M {
    loop {
        if let Ok(message) = receiver.try_recv() {
            return message;
        }
        if rayon::yield_now() != Some(Yield::Executed) {
            return receiver.recv().expect("the sender outlives the scope");
        }
    }
}
