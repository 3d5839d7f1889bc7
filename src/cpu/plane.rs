//! The columns and rows of each plane that a tile touches, and their offsets in a stream's buffers.

use std::ops::Index;

use smallvec::SmallVec;

use crate::graph::{InputPlane, Pass, Pixels, PlaneId, Program, RequiredRegions, Sink};
use crate::stages::RowBuffer;
use crate::stages::fused::FusedNormal;
use crate::stages::narrow::NARROW_LANES;
use crate::types::{
    ChannelType, Edge, PlaneDescriptor, Span, Spans, Texel, X, Y, reflect_height, reflect_narrow_height,
};

/// Values per chunk, the unit that runs through all steps of a pass. It fits the L1 cache and amortizes the calls.
pub(super) const CHUNK_VALUES: usize = 4096;

/// Maps the columns or rows that a tile touches to dense indices. They may lie outside the plane and have gaps.
#[derive(Default)]
struct IndexMap {
    /// Each run, and the index of its first coordinate.
    runs: SmallVec<(Span, usize), 2>,
    count: usize,
}

impl IndexMap {
    /// `get_padding` returns the indices to skip before a run, given the run and the next free index.
    fn new(inside: &Spans, read: &Spans, get_padding: impl Fn(Span, usize) -> usize) -> Self {
        let (mut all, mut index_map) = (inside.clone(), Self::default());
        all.extend(read.iter());
        for run in all.iter() {
            let first = index_map.count + get_padding(run, index_map.count);
            index_map.runs.push((run, first));
            index_map.count = first + run.len();
        }
        index_map
    }

    #[inline]
    fn get_index(&self, coord: i32) -> usize {
        let (run, first) =
            self.runs.iter().find(|(run, _)| coord < run.end).expect("the required regions cover every read");
        first + (coord - run.start) as usize
    }
}

/// A column outside the plane and the columns that it is derived from, as buffer offsets.
struct MarginColumn {
    offset: usize,
    source: usize,
    pivot: Option<usize>,
}

#[derive(Clone, Copy)]
pub(super) enum RowSource<'a> {
    InputPlane(&'a Pixels<'a>),
    Pass(&'a Pass),
}

/// How a pass reads one of its inputs.
#[derive(Clone, Copy)]
pub(super) enum InputAccess<'a> {
    /// From the row buffers of this plane.
    Rows(PlaneId),
    /// From an input plane's pixels, which are unpacked a chunk at a time.
    Unpacked(&'a Pixels<'a>, Texel),
    /// From an input plane's pixels, which the stage itself unpacks.
    Pixels(&'a Pixels<'a>),
}

/// The columns that run through all steps of a pass together. They are the same in every row.
pub(super) struct Chunk {
    pub columns: Span,
    /// The offset of the first column in the plane's buffers.
    pub offset: usize,
    /// For each input of the pass, the offset of the first column that is read. It is 0 if the input has no rows.
    pub input_offsets: SmallVec<u32, 4>,
}

pub(super) struct TilePlane<'a> {
    pub descriptor: PlaneDescriptor,
    pub row_source: RowSource<'a>,
    /// Together, the columns that are computed.
    pub chunks: SmallVec<Chunk, 1>,
    /// One for each input of its pass.
    pub inputs: SmallVec<InputAccess<'a>, 4>,
    pub has_sink: bool,
    /// The fused loop that replaces the first steps of its pass, if a rule matches them.
    pub fused: Option<FusedNormal>,
    column_offsets: IndexMap,
    margin: Vec<MarginColumn>,
    rows: IndexMap,
    first_slot: usize,
}

pub(super) struct TilePlanes<'a> {
    /// `None` for those that the tile does not touch, or that live only inside a pass.
    planes: Vec<Option<TilePlane<'a>>>,
    /// The total number of rows.
    pub slot_count: usize,
}

impl<'a> TilePlanes<'a> {
    pub fn new(
        program: &'a Program,
        input_planes: &'a [InputPlane],
        required: &RequiredRegions,
        sinks: &[Sink],
    ) -> Self {
        let mut planes = Self { planes: Vec::with_capacity(program.graph.len()), slot_count: 0 };
        for id in program.graph.ids() {
            let find_source = || {
                let input = input_planes.iter().find(|(input, _)| *input == id);
                let find_pass = || program.passes.iter().find(|pass| pass.output == id).map(RowSource::Pass);
                input.map(|(_, pixels)| RowSource::InputPlane(pixels)).or_else(find_pass)
            };
            let Some(row_source) = (!required.regions[id.0].is_empty()).then(find_source).flatten() else {
                planes.planes.push(None);
                continue;
            };
            let has_sink = sinks.iter().any(|sink| sink.plane == id);
            let plane = TilePlane { has_sink, ..TilePlane::new(program, id, row_source, required, &planes) };
            planes.slot_count += plane.rows.count;
            planes.planes.push(Some(plane));
        }
        planes
    }

    fn select_access(&self, pass: &Pass, input: usize) -> InputAccess<'a> {
        let plane = &self[pass.inputs[input]];
        match plane.row_source {
            RowSource::InputPlane(pixels) if input == 0 && pass.steps[0].stage.reads_pixels() => {
                InputAccess::Pixels(pixels)
            }
            RowSource::InputPlane(pixels) if !pass.is_gathered(input) => {
                InputAccess::Unpacked(pixels, plane.descriptor.texel)
            }
            _ => InputAccess::Rows(pass.inputs[input]),
        }
    }
}

impl<'a> Index<PlaneId> for TilePlanes<'a> {
    type Output = TilePlane<'a>;

    #[inline]
    fn index(&self, id: PlaneId) -> &TilePlane<'a> {
        self.planes[id.0].as_ref().expect("the required regions include every plane that is read")
    }
}

impl<'a> TilePlane<'a> {
    /// `earlier` has the planes before `id`, which include the inputs of its pass.
    fn new(
        program: &Program,
        id: PlaneId,
        row_source: RowSource<'a>,
        required: &RequiredRegions,
        earlier: &TilePlanes<'a>,
    ) -> Self {
        let (region, read) = (&required.regions[id.0], &required.reads[id.0]);
        let (descriptor, get_channel_count) =
            (*program.get_descriptor(id), |id| program.get_descriptor(id).texel.channels);
        let pass = if let RowSource::Pass(pass) = row_source { Some(pass) } else { None };
        let fused = pass.and_then(|pass| FusedNormal::match_stages(pass.steps.iter().map(|step| &*step.stage)));
        let max_channel_count = pass.and_then(|pass| {
            let unpacked = pass.inputs.iter().copied().skip(pass.steps[0].stage.reads_pixels().into());
            pass.steps.iter().map(|step| step.plane).chain(unpacked).map(get_channel_count).max()
        });
        let chunk_width = CHUNK_VALUES / max_channel_count.unwrap_or(1).next_power_of_two();
        let select_accesses =
            |pass: &'a Pass| (0..pass.inputs.len()).map(move |input| earlier.select_access(pass, input));
        let inputs: SmallVec<_, 4> = pass.into_iter().flat_map(select_accesses).collect();
        // The first computed column of each run starts a cache line.
        let get_padding =
            |run: Span, next: usize| (next + (run.start.max(0) - run.start) as usize).wrapping_neg() % NARROW_LANES;
        let column_offsets = IndexMap::new(&region.0[X], &read.0[X], get_padding);
        let rows = IndexMap::new(&region.0[Y], &read.0[Y], |_, _| 0);
        let width = descriptor.side(X);
        let outside = read.0[X].iter().flat_map(|run| (run.start..run.end.min(0)).chain(run.start.max(width)..run.end));
        let margin = outside.map(|x| {
            let folded = descriptor.edge[X].map_coord(x, width);
            MarginColumn {
                offset: column_offsets.get_index(x),
                source: column_offsets.get_index(folded.index),
                pivot: folded.pivot.map(|x| column_offsets.get_index(x)),
            }
        });
        let create_chunk = |columns: Span| {
            let get_input_offset = |(input, access): (usize, &InputAccess)| match (access, pass) {
                (&InputAccess::Rows(plane), Some(pass)) => {
                    earlier[plane].get_offset(pass.map_input_span(input, X, columns).start) as u32
                }
                _ => 0,
            };
            let input_offsets = inputs.iter().enumerate().map(get_input_offset).collect();
            Chunk { columns, offset: column_offsets.get_index(columns.start), input_offsets }
        };
        Self {
            descriptor,
            row_source,
            chunks: region.0[X].iter().flat_map(|span| span.chunks(chunk_width)).map(create_chunk).collect(),
            inputs,
            has_sink: false,
            fused,
            margin: margin.collect(),
            column_offsets,
            rows,
            first_slot: earlier.slot_count,
        }
    }

    /// The offset of column `x` in each channel of a buffer.
    #[inline]
    pub fn get_offset(&self, x: i32) -> usize {
        self.column_offsets.get_index(x)
    }

    /// Folds the longest prefix of `rows` that maps to consecutive rows of the plane. Under [`Edge::Extend`] an outside
    /// row equals no inside row, so it is not folded.
    #[inline]
    pub fn fold_first_run(&self, rows: Span) -> Span {
        let (edge, height) = (self.descriptor.edge[Y], self.descriptor.side(Y));
        if edge == Edge::Extend {
            return rows;
        }
        let first = edge.map_coord(rows.start, height).index;
        let is_consecutive = first == rows.start || edge == Edge::Wrap;
        Span::new(first, if is_consecutive { height.min(first + rows.len() as i32) } else { first + 1 })
    }

    /// For an extended row, the row that it reflects and the one that it is reflected through.
    #[inline]
    pub fn get_reflection_rows(&self, y: i32) -> Option<[i32; 2]> {
        let folded = self.descriptor.edge[Y].map_coord(y, self.descriptor.side(Y));
        folded.pivot.map(|pivot| [folded.index, pivot])
    }

    /// The index of folded row `y` among the rows of all planes.
    #[inline]
    pub fn get_slot(&self, y: i32) -> usize {
        self.first_slot + self.rows.get_index(y)
    }

    /// Allocates one row.
    pub fn create_buffer(&self) -> RowBuffer {
        RowBuffer::new(self.descriptor.texel.channels, self.column_offsets.count)
    }

    /// Applies the edge rule to a row whose columns inside the plane are computed.
    #[inline]
    pub fn fill_margin(&self, row: &mut RowBuffer) {
        if self.margin.is_empty() {
            return;
        }
        for channel in 0..self.descriptor.texel.channels {
            match self.descriptor.texel.channel_type {
                ChannelType::Narrow => self.fill_channel_margin(row.narrow_channel_mut(channel), reflect_narrow_height),
                _ => self.fill_channel_margin(row.channel_mut(channel), reflect_height),
            }
        }
    }

    fn fill_channel_margin<T: Copy>(&self, values: &mut [T], reflect: impl Fn(T, T) -> T) {
        for &MarginColumn { offset, source, pivot } in &self.margin {
            values[offset] = pivot.map_or(values[source], |pivot| reflect(values[source], values[pivot]));
        }
    }
}
