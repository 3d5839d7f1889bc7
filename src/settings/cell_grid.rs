//! The positions of the cells in an atlas.

use super::Settings;
use crate::types::{InputError, Result, Size, Span, X, Y};

/// The layout of an atlas. The texels outside its cells are its *gutters*.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct CellGrid {
    pub image_size: Size,
    pub cell_size: Size,
    /// The offset of the first cell along both axes, in pixels.
    pub margin: u32,
    /// The distance between adjacent cells, in pixels.
    pub spacing: u32,
    /// The number of columns and rows of cells.
    pub counts: [u32; 2],
}

impl CellGrid {
    /// Returns `None` if the whole image is one cell. With a margin or a spacing, a remainder at the right or the
    /// bottom that is too small for a cell is a gutter, as in Tiled.
    pub fn new(image_size: Size, settings: &Settings) -> Result<Option<Self>> {
        let Some(cell_size) = settings.cells else { return Ok(None) };
        let (margin, spacing) = (settings.cell_margin, settings.cell_spacing);
        let count_cells = |axis: usize| {
            let available = image_size.sides()[axis].saturating_sub(margin).saturating_add(spacing);
            let cell_side = cell_size.sides()[axis];
            if cell_side == 0 { 0 } else { available / cell_side.saturating_add(spacing) }
        };
        let grid = Self { image_size, cell_size, margin, spacing, counts: [X, Y].map(count_cells) };
        if margin == 0 && spacing == 0 && grid.has_gutters() {
            return Err(InputError::CellSizeMismatch { cell_size, image_size }.into());
        }
        if grid.counts.contains(&0) {
            return Err(InputError::NoCellFits { cell_size, margin, image_size }.into());
        }
        Ok((cell_size != image_size).then_some(grid))
    }

    /// The size of the cells when they are joined without gutters.
    pub fn compute_packed_size(&self) -> Size {
        [X, Y].map(|axis| self.counts[axis] * self.cell_size.sides()[axis]).into()
    }

    pub fn has_gutters(&self) -> bool {
        self.compute_packed_size() != self.image_size
    }

    /// The texels of column or row `index` of cells.
    pub fn get_span(&self, axis: usize, index: u32) -> Span {
        let side = self.cell_size.sides()[axis];
        let start = self.margin + index * (side + self.spacing);
        Span::new(start as i32, (start + side) as i32)
    }

    /// The index and the texels of each column or row of cells.
    pub fn iter_spans(self, axis: usize) -> impl Iterator<Item = (usize, Span)> {
        (0..self.counts[axis]).map(move |index| (index as usize, self.get_span(axis, index)))
    }

    /// Whether every border of a cell is on a multiple of `factor` pixels.
    pub fn is_aligned(&self, factor: u32) -> bool {
        let lengths = [self.cell_size.width, self.cell_size.height, self.margin, self.spacing];
        lengths.iter().all(|length| length.is_multiple_of(factor))
    }
}
