//! Partitions sinks into tiles. Planes differ in size, so a tile is the same fraction of each.

use super::{InputPlane, Sink};
use crate::graph::{PlaneId, Program, RequiredRegions};
use crate::types::{X, Y};

/// The regions that `sinks` depend on, traced back as far as `input_planes`.
pub(crate) fn compute_required_regions(
    program: &Program,
    input_planes: &[InputPlane],
    sinks: &[Sink],
) -> RequiredRegions {
    let inputs: Vec<PlaneId> = input_planes.iter().map(|&(plane, _)| plane).collect();
    program.compute_required_regions(sinks.iter().map(Sink::get_requested_rect), &inputs)
}

/// Splits `sinks` into `count` disjoint bands of rows, from the top.
pub(crate) fn split_into_bands<'a>(mut sinks: Vec<Sink<'a>>, count: u32) -> impl Iterator<Item = Vec<Sink<'a>>> {
    let rows: Vec<_> = sinks.iter().map(|sink| sink.spans[Y]).collect();
    (0..count).map(move |band| {
        let parts =
            sinks.iter_mut().zip(&rows).map(|(sink, rows)| sink.split_off_rows(rows.get_partition(band, count).end));
        parts.filter(|part| !part.spans[Y].is_empty()).collect()
    })
}

/// Calls `visit` for each tile in a grid of `counts` columns and rows, in row-major order, until it fails.
pub(crate) fn for_each_tile<E>(
    sinks: &mut [Sink],
    counts: [u32; 2],
    mut visit: impl FnMut(Vec<Sink>) -> Result<(), E>,
) -> Result<(), E> {
    for tile_coord in (0..counts[Y]).flat_map(|y| (0..counts[X]).map(move |x| [x, y])) {
        let get_spans = |sink: &Sink| [X, Y].map(|axis| sink.spans[axis].get_partition(tile_coord[axis], counts[axis]));
        let tile: Vec<_> = sinks.iter_mut().filter_map(|sink| sink.crop(get_spans(sink))).collect();
        if !tile.is_empty() {
            visit(tile)?;
        }
    }
    Ok(())
}
