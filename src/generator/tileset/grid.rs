//! The positions of a set's tiles in the joined surface.

use std::collections::HashMap;

use crate::settings::TileOrigin;
use crate::types::{ImageError, InputError, MAX_SIDE, Rect, Result, Size, Span, Window, X, Y};

/// The maximum number of grid cells per tile. A sparser set indicates a mistyped file name, and processing its gaps
/// would take hours.
const MAX_CELLS_PER_TILE: u64 = 256;

pub(super) struct TileGrid {
    /// The size of the joined surface.
    pub size: Size,
    /// The number of texel rows or columns that neighbors share.
    pub overlap: u32,
    /// The offset from the first tile to the next, along each axis.
    pub pitch: Size,
    /// Whether any grid cell has no tile.
    pub has_gaps: bool,
    /// Each tile's rectangle in the surface, by tile index.
    pub rects: Vec<Rect>,
    /// The texel span of each grid column, and of each grid row.
    spans: [Vec<Span>; 2],
    /// The tile index for each zero-based grid column and row.
    tile_indices: HashMap<[usize; 2], usize>,
}

impl TileGrid {
    /// `has_equal_border(axis, a, b)` returns whether tile a's last column or row along `axis` equals tile b's first.
    pub fn new(
        tile_coords: &[[i32; 2]],
        origin: TileOrigin,
        tile_sizes: &[Size],
        overlap: Option<u32>,
        has_equal_border: impl Fn(usize, usize, usize) -> bool,
    ) -> Result<Self> {
        let tile_count = tile_coords.len();
        let top_left_coord = [X, Y].map(|axis| {
            let coords = tile_coords.iter().map(|coord| coord[axis]);
            if (axis, origin) == (Y, TileOrigin::Bottom) { coords.max() } else { coords.min() }.unwrap_or(0)
        });
        let to_cell = |coord: &[i32; 2]| [X, Y].map(|axis| coord[axis].abs_diff(top_left_coord[axis]) as usize);
        let cells: Vec<_> = tile_coords.iter().map(to_cell).collect();
        let grid_size = [X, Y].map(|axis| cells.iter().map(|cell| cell[axis] + 1).max().unwrap_or(0));
        let cell_count = (grid_size[X] as u64).saturating_mul(grid_size[Y] as u64);
        if cell_count > MAX_CELLS_PER_TILE * tile_count as u64 {
            return Err(ImageError::SparseTileSet { tile_count, grid_size }.into());
        }

        let (mut tile_indices, mut lengths) = (HashMap::new(), grid_size.map(|count| vec![None; count]));
        for (index, &cell) in cells.iter().enumerate() {
            let (tile_coord, actual_size) = (tile_coords[index], tile_sizes[index]);
            if tile_indices.insert(cell, index).is_some() {
                return Err(ImageError::DuplicateTile { tile_coord }.into());
            }
            let expected_size =
                [X, Y].map(|axis| *lengths[axis][cell[axis]].get_or_insert(actual_size.sides()[axis])).into();
            if actual_size != expected_size {
                return Err(ImageError::TileSizeMismatch { tile_coord, expected_size, actual_size }.into());
            }
        }

        let border_matches = (0..tile_count).flat_map(|index| [(X, index), (Y, index)]).filter_map(|(axis, index)| {
            let mut next_cell = cells[index];
            next_cell[axis] += 1;
            Some(has_equal_border(axis, index, *tile_indices.get(&next_cell)?))
        });
        let min_side = tile_sizes.iter().flat_map(|size| size.sides()).min().unwrap_or(0);
        let overlap =
            overlap.unwrap_or_else(|| (min_side > 1 && border_matches.reduce(|a, b| a && b) == Some(true)).into());
        if overlap >= min_side {
            return Err(InputError::TileOverlapTooLarge { overlap, min_side }.into());
        }

        let spans = [compute_spans(&lengths[X], overlap)?, compute_spans(&lengths[Y], overlap)?];
        Ok(Self {
            size: [X, Y].map(|axis| spans[axis][grid_size[axis] - 1].end as u32).into(),
            overlap,
            pitch: [X, Y].map(|axis| spans[axis][0].len() as u32 - overlap).into(),
            has_gaps: cell_count > tile_count as u64,
            rects: cells.iter().map(|cell| Span::to_rect([X, Y].map(|axis| spans[axis][cell[axis]]))).collect(),
            spans,
            tile_indices,
        })
    }

    /// Returns the index of each tile that intersects `window`, with the intersection in surface coordinates. Where
    /// tiles overlap, the bottom-right one is last.
    pub fn intersect_window(&self, window: Window) -> Vec<(usize, Rect)> {
        let intersect_axis = |axis: usize, requested: Span| {
            let first = self.spans[axis].partition_point(|span| span.end <= requested.start);
            let intersections =
                self.spans[axis].iter().map(move |span| span.intersection(requested)).enumerate().skip(first);
            intersections.take_while(|(_, span)| !span.is_empty())
        };
        let mut intersections = Vec::new();
        for window_spans in window.list_rects().into_iter().map(Span::from_rect) {
            for (row, y_span) in intersect_axis(Y, window_spans[Y]) {
                intersections.extend(intersect_axis(X, window_spans[X]).filter_map(|(column, x_span)| {
                    Some((*self.tile_indices.get(&[column, row])?, Span::to_rect([x_span, y_span])))
                }));
            }
        }
        intersections
    }
}

/// Returns the texel span of each grid column or row. One without tiles (`None`) has the length of the first.
fn compute_spans(lengths: &[Option<u32>], overlap: u32) -> Result<Vec<Span>> {
    let mut start = 0;
    let append_span = |length: &Option<u32>| {
        let end = u64::from(start) + u64::from(length.or(lengths[0]).unwrap_or(0));
        if end > MAX_SIDE.into() {
            return Err(ImageError::TileSetTooLarge.into());
        }
        Ok(Span::new(std::mem::replace(&mut start, end as u32 - overlap) as i32, end as i32))
    };
    lengths.iter().map(append_span).collect()
}
