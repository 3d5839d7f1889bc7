//! Moves the cells of an atlas to another layout, and fills a margin around each one under its edge rule.
//!
//! A stage that reads only that margin then treats every cell as a separate image. The second input has one texel for
//! each cell, whose two channels are nonzero if the cell wraps along x and along y.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::prelude::*;
use crate::types::{ChannelType, Edge, PlaneDescriptor, Size, reflect_height, reflect_narrow_height};

/// The position of every cell in a plane, along x and along y.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct CellLayout {
    /// The distance from one cell to the next. It is 0 if the plane holds one cell, which stands for all.
    pub pitch: [i32; 2],
    /// The coordinate of the first cell's texel 0.
    pub offset: [i32; 2],
}

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct CopyCells {
    /// The value of every texel outside the copied spans.
    fill: [i32; 4],
    input_layout: CellLayout,
    output_layout: CellLayout,
    cell_size: [i32; 2],
    cell_counts: [i32; 2],
    /// The copied span of each cell, in the cell's own coordinates. It is no longer than the output's pitch.
    start: [i32; 2],
    end: [i32; 2],
    /// The addressing mode of a cell that does not wrap.
    edge: [i32; 2],
    /// Whether the second input is read.
    may_wrap: [i32; 2],
    channel_count: i32,
    is_narrow: i32,
    padding: [i32; 2],
}

impl CopyCells {
    /// Copies the texels of `spans` from each of `cell_counts` cells, which `cell` describes.
    pub fn new(cell: PlaneDescriptor, cell_counts: Size, layouts: [CellLayout; 2], spans: [Span; 2]) -> Self {
        Self {
            fill: [0; 4],
            input_layout: layouts[0],
            output_layout: layouts[1],
            cell_size: [X, Y].map(|axis| cell.side(axis)),
            cell_counts: cell_counts.sides().map(|count| count as i32),
            start: spans.map(|span| span.start),
            end: spans.map(|span| span.end),
            edge: cell.edge.map(|edge| edge as i32),
            may_wrap: [0; 2],
            channel_count: cell.texel.channels as i32,
            is_narrow: (cell.texel.channel_type == ChannelType::Narrow).into(),
            padding: [0; 2],
        }
    }

    pub fn with_fill(self, fill: [i32; 4]) -> Self {
        Self { fill, ..self }
    }

    /// Lets the second input override the edge rule along each axis where `may_wrap` is set.
    pub fn with_wrapping(self, may_wrap: [bool; 2]) -> Self {
        Self { may_wrap: may_wrap.map(i32::from), ..self }
    }

    /// The cell whose copied span is the last to start at or before output `coord`, or else the first cell.
    #[inline(always)]
    fn find_cell(&self, axis: usize, coord: i32) -> i32 {
        let distance = (coord - self.output_layout.offset[axis] - self.start[axis]).max(0);
        (distance / self.output_layout.pitch[axis]).min(self.cell_counts[axis] - 1)
    }

    /// The texel at `coord` of a cell under its own edge rule and under wrapping, each as the index of a texel and that
    /// of its pivot. The two are equal if there is no reflection.
    #[inline(always)]
    fn map_coord(&self, axis: usize, coord: i32) -> [[i32; 2]; 2] {
        let edge = [Edge::Wrap, Edge::Clamp, Edge::Mirror, Edge::Extend][self.edge[axis] as usize];
        [edge, if self.may_wrap[axis] == 0 { edge } else { Edge::Wrap }].map(|edge| {
            let mapped = edge.map_coord(coord, self.cell_size[axis]);
            [mapped.index, mapped.pivot.unwrap_or(mapped.index)]
        })
    }

    #[inline(always)]
    fn copy_row<T: Pod>(&self, row: OutputRow, reflect: impl Fn(T, T) -> T + Copy) {
        let ([left, y], input, length) = (row.coord, row.inputs[0], row.texel_count as i32);
        let output_spans = [Span::new(left, left + length), Span::new(y, y + 1)];
        let [columns, rows] = [X, Y].map(|axis| self.map_input_span(0, axis, output_spans[axis]));
        let [first_cell, cell_row] = [self.find_cell(X, left), self.find_cell(Y, y)];
        let locate_cell = |layout: CellLayout, axis: usize, cell: i32| layout.offset[axis] + cell * layout.pitch[axis];
        let cell_y = y - locate_cell(self.output_layout, Y, cell_row);
        let top = locate_cell(self.input_layout, Y, cell_row) - rows.start;
        let [x_wraps, y_wraps] = [X, Y].map(|axis| row.inputs[1].get_values(0, axis));
        let cells = CellRun {
            count: self.find_cell(X, left + length - 1) - first_cell + 1,
            input_origin: locate_cell(self.input_layout, X, first_cell) - columns.start,
            output_origin: locate_cell(self.output_layout, X, first_cell) - left,
            length,
            wraps: x_wraps,
        };
        for channel in 0..self.channel_count as usize {
            let output = &mut bytemuck::cast_slice_mut::<i32, T>(row.output.channel_mut(channel))[row.offset..];
            let fill = bytemuck::cast_slice::<i32, T>(&self.fill[channel..])[0];
            if !(self.start[Y]..self.end[Y]).contains(&cell_y) {
                output[..length as usize].fill(fill);
                continue;
            }
            let get_line = |y: i32| {
                let buffer = &input.buffers[input.buffer_indices[(top + y) as usize]];
                &bytemuck::cast_slice::<i32, T>(buffer.channel(channel))[input.offset..]
            };
            let [[line_y, pivot_y], [wrapped_y, _]] = self.map_coord(Y, cell_y);
            let mut line = get_line(line_y);
            if [pivot_y, wrapped_y] != [line_y; 2] {
                let combined: &mut [T] = bytemuck::cast_slice_mut(reserve_aligned(row.scratch, columns.len()));
                let pairs = line.iter().zip(get_line(pivot_y));
                for (combined, (&value, &pivot)) in combined[..columns.len()].iter_mut().zip(pairs) {
                    *combined = reflect(value, pivot);
                }
                let wrapped = get_line(wrapped_y);
                for cell in (0..cells.count).filter(|&cell| self.may_wrap[Y] != 0 && y_wraps[cell as usize] != 0) {
                    let first = cells.input_origin + cell * self.input_layout.pitch[X];
                    let [start, end] =
                        [first, first + self.cell_size[X]].map(|x| x.clamp(0, columns.len() as i32) as usize);
                    combined[start..end].copy_from_slice(&wrapped[start..end]);
                }
                line = combined;
            }
            self.copy_interiors(cells, line, output);
            self.fill_margins(cells, line, output, reflect);
            self.fill_gaps(cells, fill, output);
        }
    }

    /// Copies the texels that are inside the cells. It leaves arbitrary values between the cells and after the row.
    #[inline(always)]
    fn copy_interiors<T: Pod>(&self, cells: CellRun, line: &[T], output: &mut [T]) {
        let inside = Span::new(self.start[X].max(0), self.end[X].min(self.cell_size[X]));
        let pitches = [self.input_layout.pitch[X], self.output_layout.pitch[X]];
        let locate_cell = |cell: i32| [cells.input_origin + cell * pitches[0], cells.output_origin + cell * pitches[1]];
        let copy_clipped = |cell: i32, output: &mut [T]| {
            let [source, origin] = locate_cell(cell);
            let span = inside.intersection(Span::new(-origin, cells.length - origin));
            if !span.is_empty() {
                output[(origin + span.start) as usize..][..span.len()]
                    .copy_from_slice(&line[(source + span.start) as usize..][..span.len()]);
            }
        };
        copy_clipped(0, output);
        let [mut source, mut target] = locate_cell(1).map(|origin| (origin + inside.start) as usize);
        for _ in 2..cells.count {
            // A cell's last vector overruns into texels that are written later.
            for x in (0..inside.len()).step_by(LANES) {
                output[target + x..target + x + LANES].copy_from_slice(&line[source + x..source + x + LANES]);
            }
            (source, target) = (source + pitches[0] as usize, target + pitches[1] as usize);
        }
        copy_clipped(cells.count - 1, output);
    }

    /// The cells whose texel `x` is in the output row.
    #[inline(always)]
    fn find_visible_cells(&self, cells: CellRun, x: i32) -> Range<i32> {
        let first = cells.output_origin + x;
        i32::from(first < 0)
            ..cells.count - i32::from(first + (cells.count - 1) * self.output_layout.pitch[X] >= cells.length)
    }

    #[inline(always)]
    fn fill_margins<T: Pod>(&self, cells: CellRun, line: &[T], output: &mut [T], reflect: impl Fn(T, T) -> T) {
        for x in (self.start[X]..self.end[X].min(0)).chain(self.start[X].max(self.cell_size[X])..self.end[X]) {
            let ([index, pivot], [wrapped_index, _]) = self.map_coord(X, x).into();
            for cell in self.find_visible_cells(cells, x) {
                let source = cells.input_origin + cell * self.input_layout.pitch[X];
                let load = |index: i32| line[(source + index) as usize];
                let is_wrapped = self.may_wrap[X] != 0 && cells.wraps[cell as usize] != 0;
                output[(cells.output_origin + cell * self.output_layout.pitch[X] + x) as usize] =
                    select_unpredictable(is_wrapped, load(wrapped_index), reflect(load(index), load(pivot)));
            }
        }
    }

    /// Fills the texels before, between and after the copied spans.
    #[inline(always)]
    fn fill_gaps<T: Pod>(&self, cells: CellRun, fill: T, output: &mut [T]) {
        let pitch = self.output_layout.pitch[X];
        let [start, end] = [self.start[X], (cells.count - 1) * pitch + self.end[X]];
        let [start, end] = [start, end].map(|x| (cells.output_origin + x).clamp(0, cells.length) as usize);
        output[..start].fill(fill);
        output[end..cells.length as usize].fill(fill);
        for cell in (1..cells.count).take_while(|_| self.end[X] < pitch + self.start[X]) {
            let origin = cells.output_origin + cell * pitch;
            output[(origin - pitch + self.end[X]).max(0) as usize..(origin + self.start[X]) as usize].fill(fill);
        }
    }
}

/// The cells that one output row covers. Only the first and the last may be partial.
#[derive(Clone, Copy)]
struct CellRun<'a> {
    count: i32,
    /// The index of the first cell's texel 0 in the input's lines and in the output's. Either may be negative.
    input_origin: i32,
    output_origin: i32,
    /// The texel count of the output row.
    length: i32,
    /// For each cell, whether it wraps along x.
    wraps: &'a [i32],
}

impl Stage for CopyCells {
    fn shader(&self) -> &'static Shader {
        &Shader { name: "copy_cells", sources: wgsl!("stages/copy_cells"), access: AccessPattern::Area([32, 4]) }
    }

    fn map_input_span(&self, input: usize, axis: usize, output: Span) -> Span {
        let ends = [output.start, output.end - 1];
        let [first, last] = ends.map(|coord| self.find_cell(axis, coord));
        if input == 1 {
            return if self.may_wrap == [0; 2] { Span::new(0, 1) } else { Span::new(first, last + 1) };
        }
        let (side, CellLayout { pitch, offset }) = (self.cell_size[axis], self.input_layout);
        let to_cell_coord = |coord: i32, cell: i32| {
            (coord - self.output_layout.offset[axis] - cell * self.output_layout.pitch[axis]).clamp(0, side - 1)
        };
        // A margin may wrap to the far side of its cell.
        let [start, end] = match self.start[axis] < 0 || self.end[axis] > side || pitch[axis] == 0 {
            true => [0, side],
            false => [to_cell_coord(ends[0], first), to_cell_coord(ends[1], last) + 1],
        };
        Span::new(first * pitch[axis] + start, last * pitch[axis] + end).translate(offset[axis])
    }

    #[inline(always)]
    fn run<S: Simd>(&self, _simd: S, row: OutputRow) {
        match self.is_narrow {
            0 => self.copy_row(row, reflect_height),
            _ => self.copy_row(row, reflect_narrow_height),
        }
    }
}
