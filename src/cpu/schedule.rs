//! The order in which a tile's rows are computed.
//!
//! The schedule is a depth-first traversal from each requested row through the rows that it reads. So a row is computed
//! once, just before its first reader, and its buffer is freed after its last.

use std::ops::Range;

use super::plane::{InputAccess, RowSource, TilePlanes};
use crate::graph::{PlaneId, Sink};
use crate::types::{Span, Y};

/// One row to compute.
pub(super) struct RowTask {
    pub plane: PlaneId,
    pub y: i32,
    /// The row's index among all the rows of all planes.
    pub slot: usize,
    /// Its part of [`Schedule::reads`].
    pub reads: Range<usize>,
}

/// A read of neighbouring rows of one plane. Its fields are narrow, because a schedule competes with rows for the cache.
#[derive(Clone, Copy)]
pub(super) struct RowRead {
    plane: u32,
    /// The index of the pass's input that the rows belong to.
    pub input: u32,
    first_slot: u32,
    row_count: u32,
}

impl RowRead {
    pub fn plane(self) -> PlaneId {
        PlaneId(self.plane as usize)
    }

    pub fn slots(self) -> Range<usize> {
        self.first_slot as usize..(self.first_slot + self.row_count) as usize
    }
}

pub(super) struct Schedule {
    pub tasks: Vec<RowTask>,
    /// The rows that each task reads, in the order that its pass takes them.
    pub reads: Vec<RowRead>,
    /// The number of reads of each slot.
    pub read_counts: Vec<u32>,
    is_scheduled: Vec<bool>,
    /// The reads of the tasks on the traversal's stack.
    pending: Vec<RowRead>,
}

impl Schedule {
    pub fn new(planes: &TilePlanes, sinks: &[Sink]) -> Self {
        let (read_counts, is_scheduled) = (vec![0; planes.slot_count], vec![false; planes.slot_count]);
        let (tasks, reads) = (Vec::with_capacity(planes.slot_count), Vec::with_capacity(planes.slot_count));
        let mut schedule = Self { tasks, reads, read_counts, is_scheduled, pending: Vec::new() };
        // All sinks advance together, or buffers would accumulate for rows that another still has to read.
        let step_count = sinks.iter().map(|sink| sink.spans[Y].len() as u32).max().unwrap_or(0);
        for (step, sink) in (0..step_count).flat_map(|step| sinks.iter().map(move |sink| (step, sink))) {
            for y in sink.spans[Y].get_partition(step, step_count).range() {
                schedule.visit_row(planes, sink.plane, y, planes[sink.plane].get_slot(y));
            }
        }
        schedule
    }

    #[inline]
    fn visit_row(&mut self, planes: &TilePlanes, plane: PlaneId, y: i32, slot: usize) {
        if !std::mem::replace(&mut self.is_scheduled[slot], true) {
            self.schedule_row(planes, plane, y, slot);
        }
    }

    fn schedule_row(&mut self, planes: &TilePlanes, plane: PlaneId, y: i32, slot: usize) {
        let (stack_depth, to_span) = (self.pending.len(), |y| Span::new(y, y + 1));
        if let Some(rows) = planes[plane].get_reflection_rows(y) {
            rows.into_iter().for_each(|y| self.add_reads(planes, (plane, 0), to_span(y)));
        } else if let RowSource::Pass(pass) = planes[plane].row_source {
            for (index, access) in planes[plane].inputs.iter().enumerate() {
                if let InputAccess::Rows(input) = *access {
                    self.add_reads(planes, (input, index), pass.map_input_span(index, Y, to_span(y)));
                }
            }
        }
        let first = self.reads.len();
        self.pending[stack_depth..].iter().for_each(|&read| self.reads.push(read));
        self.pending.truncate(stack_depth);
        self.tasks.push(RowTask { plane, y, slot, reads: first..self.reads.len() });
    }

    fn add_reads(&mut self, planes: &TilePlanes, (plane, input): (PlaneId, usize), mut rows: Span) {
        while !rows.is_empty() {
            let run = planes[plane].fold_first_run(rows);
            let first = planes[plane].get_slot(run.start);
            for (y, slot) in run.range().zip(first..) {
                self.read_counts[slot] += 1;
                self.visit_row(planes, plane, y, slot);
            }
            let [plane, input, first_slot, row_count] = [plane.0, input, first, run.len()].map(|value| value as u32);
            self.pending.push(RowRead { plane, input, first_slot, row_count });
            rows.start += run.len() as i32;
        }
    }
}
