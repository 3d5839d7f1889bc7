//! The addressing modes of the cells of an atlas.

use std::sync::Arc;

use crate::types::{Channels, Edge, Image, Size, X, Y};

/// Which cells of an atlas tile, along x and along y. [`Generator::detect_cell_edges`] creates it.
///
/// [`Generator::detect_cell_edges`]: crate::Generator::detect_cell_edges
#[derive(Debug, Clone, PartialEq)]
pub struct CellEdges {
    /// One texel for each cell. Its two channels are 1 if it wraps along x and along y, and otherwise 0.
    pub(crate) wraps: Arc<Image>,
    /// The number of cells that wrap along each axis.
    wrap_counts: [u64; 2],
}

impl CellEdges {
    /// `wraps` has `cell_counts` items, in row-major order.
    pub(crate) fn new(cell_counts: Size, wraps: Vec<[u8; 2]>) -> Self {
        let wrap_counts = [X, Y].map(|axis| wraps.iter().map(|wraps| u64::from(wraps[axis])).sum());
        let image = Image::new(cell_counts, Channels::Rg, wraps.into_flattened()).expect("each cell has a texel");
        Self { wraps: Arc::new(image), wrap_counts }
    }

    /// Whether only some of the cells wrap along `axis`.
    pub(crate) fn is_mixed(&self, axis: usize) -> bool {
        (1..self.wraps.size().area()).contains(&self.wrap_counts[axis])
    }

    /// The addressing modes of the cell at `[column, row]`. An axis with an `explicit` mode keeps that.
    pub(crate) fn get_edge(&self, [column, row]: [u32; 2], explicit: [Option<Edge>; 2]) -> [Edge; 2] {
        let wraps = &self.wraps.view().row(row)[2 * column as usize..];
        [X, Y].map(|axis| explicit[axis].unwrap_or(if wraps[axis] == 0 { Edge::Extend } else { Edge::Wrap }))
    }
}
