//! A grid of images that forms one surface. Only a few tiles are in memory at a time.

mod cache;
mod grid;
mod origin;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use cache::TileCache;
use grid::TileGrid;
use origin::{BorderSamples, detect_origin};

use crate::graph::{ImageSource, InputPlane, Pixels, PlaneId, Source};
use crate::settings::TileOrigin;
use crate::types::{Image, ImageError, ImageView, Layout, Rect, Result, Size, Span, Window, X, Y};

/// The bounds for the side of the region that one fetch assembles, without margins.
const MIN_FETCH_SIDE: u32 = 256;
const MAX_FETCH_SIDE: u32 = 4096;

type TileReader<'a> = dyn Fn(usize) -> Result<Image> + Send + Sync + 'a;

/// The tiles of one surface, for [`Generator::generate_tiles`](crate::Generator::generate_tiles).
///
/// Tiles in a column have the same width, and tiles in a row the same height. A missing tile is a hole (nodata).
pub struct TileSet<'a> {
    grid: TileGrid,
    layout: Layout,
    read_tile: Box<TileReader<'a>>,
    cache: Mutex<TileCache>,
}

impl<'a> TileSet<'a> {
    /// `tile_coords` holds the column and row of each tile, with rows increasing downward. `read_tile(index)` loads the
    /// tile at `tile_coords[index]`. It is called once for every tile now, and again on each cache miss.
    ///
    /// Neighbors share `overlap` rows or columns. `None`: 1 if the facing borders of all neighbors are equal, else 0.
    pub fn new(
        tile_coords: &[[i32; 2]],
        overlap: Option<u32>,
        read_tile: impl Fn(usize) -> Result<Image> + Send + Sync + 'a,
    ) -> Result<Self> {
        Self::with_origin(tile_coords, Some(TileOrigin::Top), overlap, read_tile)
    }

    /// As [`Self::new`], with rows numbered from `origin`. `None`: from the bottom if the borders of vertical neighbors
    /// clearly match better in that order, else from the top.
    pub fn with_origin(
        tile_coords: &[[i32; 2]],
        origin: Option<TileOrigin>,
        overlap: Option<u32>,
        read_tile: impl Fn(usize) -> Result<Image> + Send + Sync + 'a,
    ) -> Result<Self> {
        let (mut cache, mut layout) = (TileCache::default(), None);
        let (mut tile_sizes, mut border_hashes, mut border_samples) = (Vec::new(), Vec::new(), Vec::new());
        for (index, &tile_coord) in tile_coords.iter().enumerate() {
            let image = read_tile(index)?;
            let (expected_layout, actual_layout) = (*layout.get_or_insert(image.layout()), image.layout());
            if actual_layout != expected_layout {
                return Err(ImageError::TileLayoutMismatch { tile_coord, expected_layout, actual_layout }.into());
            }
            tile_sizes.push(image.size());
            border_hashes.push(hash_borders(image.view()));
            border_samples.extend(origin.is_none().then(|| BorderSamples::new(image.view())));
            cache.insert(index, image);
        }
        let layout = layout.ok_or(ImageError::EmptyTileSet)?;
        let origin = origin.unwrap_or_else(|| detect_origin(tile_coords, &border_samples));
        let grid = TileGrid::new(tile_coords, origin, &tile_sizes, overlap, |axis, index, next_index| {
            border_hashes[index][axis][1] == border_hashes[next_index][axis][0]
        })?;
        Ok(Self { grid, layout, read_tile: Box::new(read_tile), cache: Mutex::new(cache) })
    }

    /// Splits a file stem such as `island_x3_y-1` into the set's name and the tile's coordinates. `x` and `y` are
    /// case-insensitive.
    #[cfg(any(feature = "io", test))]
    pub(crate) fn parse_tile_name(stem: &str) -> Option<(&str, [i32; 2])> {
        let (prefix, y) = stem.rsplit_once('_')?;
        let (name, x) = prefix.rsplit_once('_')?;
        Some((name, [x.strip_prefix(['x', 'X'])?.parse().ok()?, y.strip_prefix(['y', 'Y'])?.parse().ok()?]))
    }

    /// The size of the joined surface.
    pub fn size(&self) -> Size {
        self.grid.size
    }

    /// The layout of every tile.
    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// The number of rows or columns that neighbors share.
    pub fn overlap(&self) -> u32 {
        self.grid.overlap
    }

    /// Each tile's rectangle in the joined surface, by tile index.
    pub fn rects(&self) -> &[Rect] {
        &self.grid.rects
    }

    /// Reads a tile after a cache miss. Fails if its size or layout has changed.
    fn reload_tile(&self, index: usize) -> Result<Image> {
        let image = (self.read_tile)(index)?;
        if (image.size(), image.layout()) != (self.grid.rects[index].size, self.layout) {
            return Err(ImageError::TileChanged { index }.into());
        }
        Ok(image)
    }
}

/// Hashes the first and last column, then the first and last row.
fn hash_borders(image: ImageView) -> [[u64; 2]; 2] {
    let (Size { width, height }, texel_bytes) = (image.size(), image.layout().texel_bytes());
    let hash_region = |rows: Range<u32>, columns: Range<u32>| {
        let mut hasher = DefaultHasher::new();
        for y in rows {
            image.row(y)[columns.start as usize * texel_bytes..columns.end as usize * texel_bytes].hash(&mut hasher);
        }
        hasher.finish()
    };
    [[0, width - 1].map(|x| hash_region(0..height, x..x + 1)), [0, height - 1].map(|y| hash_region(y..y + 1, 0..width))]
}

impl Source for TileSet<'_> {
    fn preferred_fetch_size(&self) -> Option<Size> {
        Some(self.grid.pitch.map(|side| side.clamp(MIN_FETCH_SIDE, MAX_FETCH_SIDE)))
    }

    fn fetch(&self, windows: &[(PlaneId, Window)]) -> Result<Vec<InputPlane<'_>>> {
        let fetch_plane = |&(plane, window): &(PlaneId, Window)| match plane {
            PlaneId::SOURCE_IMAGE => Ok((plane, self.fetch_pixels(window)?)),
            _ => Ok((plane, self.fetch_coverage(window).expect("only a set with gaps has a second source plane"))),
        };
        windows.iter().map(fetch_plane).collect()
    }
}

impl ImageSource for TileSet<'_> {
    fn size(&self) -> Size {
        self.grid.size
    }

    fn layout(&self) -> Layout {
        self.layout
    }

    fn has_gaps(&self) -> bool {
        self.grid.has_gaps
    }

    fn fetch_pixels(&self, window: Window) -> Result<Pixels<'_>> {
        let mut pixels = Pixels::zeroed(window, self.layout.texel_bytes());
        for (index, surface_rect) in self.grid.intersect_window(window) {
            let tile_rect = self.grid.rects[index];
            let local_rect = Rect { x: surface_rect.x - tile_rect.x, y: surface_rect.y - tile_rect.y, ..surface_rect };
            // The lock is released during a read, which may run on the caller's thread pool and would deadlock.
            let lock_cache = || self.cache.lock().unwrap_or_else(PoisonError::into_inner);
            let cached = lock_cache().get(index, local_rect);
            let region = match cached {
                Some(region) => region,
                None => self.reload_tile(index).map(|image| lock_cache().insert(index, image))?,
            };
            let (view, mut sink) = (region.crop(local_rect), pixels.create_sink(PlaneId::SOURCE_IMAGE, surface_rect));
            let [columns, rows] = Span::from_rect(surface_rect);
            (0..).zip(rows.range()).for_each(|(row, y)| sink.row(columns, y).copy_from_slice(view.row(row)));
        }
        Ok(pixels)
    }

    fn fetch_coverage(&self, window: Window) -> Option<Pixels<'static>> {
        let mut pixels = self.grid.has_gaps.then(|| Pixels::zeroed(window, 1))?;
        for (_, surface_rect) in self.grid.intersect_window(window) {
            let (spans, mut sink) =
                (Span::from_rect(surface_rect), pixels.create_sink(PlaneId::SOURCE_IMAGE, surface_rect));
            spans[Y].range().for_each(|y| sink.row(spans[X], y).fill(1));
        }
        Some(pixels)
    }
}

#[cfg(test)]
mod tests {
    use super::TileSet;

    #[test]
    fn parse_name_returns_set_name_and_coordinates() {
        assert_eq!(TileSet::parse_tile_name("my_island_X03_y-1"), Some(("my_island", [3, -1])));
        assert_eq!(["island", "a_x1", "a_x1_y2_normal", "a_y1_x2"].map(TileSet::parse_tile_name), [None; 4]);
    }
}
