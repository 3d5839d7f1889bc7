//! Streams one tile through a program, row by row, in the order of its [`Schedule`].

use std::mem;

use super::interleave::{pack, unpack};
use super::plane::{CHUNK_VALUES, Chunk, InputAccess, RowSource, TilePlane, TilePlanes};
use super::schedule::{RowTask, Schedule};
use crate::graph::{InputPlane, Operand, Pass, Program, Sink, partition};
use crate::simd::{InstructionSet, vectorised};
use crate::stages::fused::{FUSED_STEP_COUNT, FusedNormal};
use crate::stages::words::PixelRow;
use crate::stages::{InputRows, OutputRow, RowBuffer};
use crate::types::{ChannelType, X, Y, reflect_height, reflect_narrow_height};

/// The maximum input count of a stage.
const MAX_OPERAND_COUNT: usize = 6;

struct Stream<'a, 's> {
    instructions: InstructionSet,
    planes: &'a TilePlanes<'a>,
    sinks: Vec<Sink<'s>>,
    buffers: Vec<RowBuffer>,
    /// The buffers of the rows that the current task reads.
    input_rows: Vec<usize>,
    /// How many of those belong to each input of its pass.
    input_row_counts: Vec<usize>,
    /// One chunk of each input plane that a pass reads directly from its pixels.
    unpacked: Vec<RowBuffer>,
    /// The chunk that the last step wrote, and the one that the next writes.
    chunks: [RowBuffer; 2],
    scratch: Vec<i32>,
}

pub(super) fn execute_tile(
    program: &Program,
    input_planes: &[InputPlane],
    sinks: Vec<Sink>,
    instructions: InstructionSet,
) {
    let required = partition::compute_required_regions(program, input_planes, &sinks);
    let planes = &TilePlanes::new(program, input_planes, &required, &sinks);
    let Schedule { tasks, reads, mut read_counts, .. } = Schedule::new(planes, &sinks);
    let chunks = [(); 2].map(|()| RowBuffer::new(4, CHUNK_VALUES.min(required.extent()[X] as usize)));
    let max_input_count = program.passes.iter().map(|pass| pass.inputs.len()).fold(1, usize::max);
    let ((buffers, input_rows, unpacked, scratch), input_row_counts) = (Default::default(), vec![0; max_input_count]);
    let mut stream =
        Stream { instructions, planes, sinks, buffers, input_rows, input_row_counts, unpacked, chunks, scratch };

    // The buffer in each slot, and each plane's free buffers, most recently used last.
    let (mut slot_buffers, mut free_buffers) = (vec![0; planes.slot_count], vec![Vec::new(); program.graph.len()]);
    for task in tasks {
        let reads = &reads[task.reads.clone()];
        stream.input_rows.clear();
        for read in reads {
            // Most reads are of a few rows, where a call to `memcpy` costs more than it saves.
            slot_buffers[read.slots()].iter().for_each(|&buffer| stream.input_rows.push(buffer));
            stream.input_row_counts[read.input as usize] += read.slots().len();
        }
        if read_counts[task.slot] == 0 {
            stream.compute_row(&task, None);
        } else {
            let buffer = free_buffers[task.plane.0].pop().unwrap_or_else(|| {
                stream.buffers.push(planes[task.plane].create_buffer());
                stream.buffers.len() - 1
            });
            // Taken out, so that the other buffers can be read while it is written.
            let mut row = mem::take(&mut stream.buffers[buffer]);
            stream.compute_row(&task, Some(&mut row));
            (stream.buffers[buffer], slot_buffers[task.slot]) = (row, buffer);
        }
        for read in reads {
            stream.input_row_counts[read.input as usize] = 0;
            for (read_counts, &buffer) in read_counts[read.slots()].iter_mut().zip(&slot_buffers[read.slots()]) {
                *read_counts -= 1;
                if *read_counts == 0 {
                    free_buffers[read.plane().0].push(buffer);
                }
            }
        }
    }
}

impl Stream<'_, '_> {
    /// Computes a row into its sinks, and into `row` if anything reads it.
    fn compute_row(&mut self, &RowTask { plane, y, .. }: &RowTask, mut row: Option<&mut RowBuffer>) {
        let plane = &self.planes[plane];
        match (plane.get_reflection_rows(y), plane.row_source, &mut row) {
            (Some(_), _, Some(row)) => return self.reflect_row(plane.descriptor.texel.channel_type, row),
            (None, RowSource::InputPlane(pixels), Some(row)) => {
                for chunk in &plane.chunks {
                    unpack(self.instructions, plane.descriptor.texel, pixels, (chunk.columns, y), row, chunk.offset);
                }
            }
            (None, RowSource::Pass(pass), None)
                if let Some(fused) = plane.fused.filter(|_| pass.steps.len() == FUSED_STEP_COUNT) =>
            {
                self.run_into_sinks(pass, fused, y);
            }
            (None, RowSource::Pass(pass), row) => {
                for chunk in &plane.chunks {
                    self.run_pass((plane, pass), (chunk, y), row.as_deref_mut());
                }
            }
            (_, _, None) => unreachable!("only a pass fills a sink"),
        }
        row.into_iter().for_each(|row| plane.fill_margin(row));
    }

    fn reflect_row(&self, width: ChannelType, row: &mut RowBuffer) {
        #[inline(always)]
        fn reflect_values<T: bytemuck::Pod>(row: &mut RowBuffer, sources: [&[i32]; 2], reflect: impl Fn(T, T) -> T) {
            let [values, pivots] = sources.map(bytemuck::cast_slice);
            let reflected: &mut [T] = bytemuck::cast_slice_mut(row.values_mut());
            for (reflected, (&value, &pivot)) in reflected.iter_mut().zip(values.iter().zip(pivots)) {
                *reflected = reflect(value, pivot);
            }
        }
        let sources = [0, 1].map(|index| self.buffers[self.input_rows[index]].get_values());
        vectorised!(self.instructions, _simd => match width {
            ChannelType::Narrow => reflect_values(row, sources, reflect_narrow_height),
            _ => reflect_values(row, sources, reflect_height),
        });
    }

    /// Computes a row that no other reads, straight into the bytes of its sinks.
    fn run_into_sinks(&mut self, pass: &Pass, fused: FusedNormal, y: i32) {
        let is_target = |sink: &&mut Sink| sink.plane == pass.output && sink.spans[Y].range().contains(&y);
        for sink in self.sinks.iter_mut().filter(is_target) {
            let (columns, texel) = (sink.spans[X], self.planes[pass.output].descriptor.texel);
            let offset = self.planes[pass.inputs[0]].get_offset(pass.map_input_span(0, X, columns).start);
            let heights =
                InputRows { buffer_indices: &self.input_rows, offset, ..InputRows::from_buffer(&self.buffers) };
            let pixels = PixelRow { stride: sink.stride, bytes: sink.row(columns, y) };
            fused.write_pixels(self.instructions, heights, texel, pixels);
        }
    }

    /// Computes one chunk, into its sinks and into `row`.
    fn run_pass(
        &mut self,
        (plane, pass): (&TilePlane, &Pass),
        (chunk, y): (&Chunk, i32),
        mut row: Option<&mut RowBuffer>,
    ) {
        let columns = chunk.columns;
        for (index, access) in plane.inputs.iter().enumerate() {
            let InputAccess::Unpacked(pixels, texel) = *access else { continue };
            while self.unpacked.len() <= index {
                self.unpacked.push(self.chunks[0].clone());
            }
            unpack(self.instructions, texel, pixels, (columns, y), &mut self.unpacked[index], 0);
        }
        self.run_steps((plane, pass), (chunk, y), row.as_deref_mut());
        if !plane.has_sink {
            return;
        }
        let (result, offset) = row.map_or((&self.chunks[0], 0), |row| (&*row, chunk.offset));
        for sink in self.sinks.iter_mut().filter(|sink| sink.plane == pass.output) {
            let visible = columns.intersection(sink.spans[X]);
            if sink.spans[Y].range().contains(&y) && !visible.is_empty() {
                let offset = offset + (visible.start - columns.start) as usize;
                pack(self.instructions, plane.descriptor.texel, result, offset, sink, (visible, y));
            }
        }
    }

    /// Writes the result to `row`, or to the start of `chunks[0]` if `row` is `None`.
    fn run_steps(
        &mut self,
        (plane, pass): (&TilePlane, &Pass),
        (chunk, y): (&Chunk, i32),
        mut row: Option<&mut RowBuffer>,
    ) {
        // Steps take their inputs in order, as the schedule listed them.
        let (mut input_rows, columns) = (&self.input_rows[..], chunk.columns);
        let (mut fused, mut steps) = (plane.fused.as_ref(), pass.steps.iter());
        while let Some(step) = steps.next() {
            let [previous, next] = &mut self.chunks;
            let mut inputs = [InputRows::from_buffer(std::slice::from_ref(previous)); MAX_OPERAND_COUNT];
            for (input, operand) in inputs.iter_mut().zip(&step.operands) {
                let Operand::Input(index) = *operand else { continue };
                match plane.inputs[index] {
                    InputAccess::Pixels(pixels) => {
                        input.pixels = PixelRow { bytes: pixels.row(columns, y), stride: pixels.stride };
                    }
                    InputAccess::Unpacked(..) => input.buffers = &self.unpacked[index..],
                    InputAccess::Rows(_) => {
                        (input.buffer_indices, input_rows) = input_rows.split_at(self.input_row_counts[index]);
                        (input.buffers, input.offset) = (&self.buffers, chunk.input_offsets[index] as usize);
                    }
                }
            }
            if fused.is_some() {
                steps.nth(FUSED_STEP_COUNT - 2);
            }
            let (output, offset) = row.take_if(|_| steps.len() == 0).map_or((next, 0), |row| (row, chunk.offset));
            let (inputs, scratch) = (&inputs[..step.operands.len()], &mut self.scratch);
            let row =
                OutputRow { coord: [columns.start, y], texel_count: columns.len(), inputs, output, offset, scratch };
            match fused.take() {
                Some(fused) => fused.fill_row(self.instructions, row),
                None => step.stage.run(self.instructions, row),
            }
            self.chunks.swap(0, 1);
        }
    }
}
