//! Caches recently read tiles, and the borders of many more. A neighboring tile usually needs only a border.

use std::sync::Arc;

use crate::types::{Image, ImageView, Layout, Rect, Size};

/// The capacity for whole tiles, and separately for borders. The newest entry is kept even if it is larger.
const CAPACITY_BYTES: usize = 64 << 20;
/// In texels. It covers the radius of any narrow blur, and the default search radius of ambient occlusion.
const BORDER_WIDTH: u32 = 64;

/// A rectangle of one tile.
pub(super) struct CachedRegion {
    tile_index: usize,
    /// In the tile's coordinates.
    rect: Rect,
    data: RegionData,
}

enum RegionData {
    Tile(Image),
    Border(Layout, Vec<u8>),
}

impl CachedRegion {
    /// Converts `rect` from tile coordinates to region coordinates. Returns `None` unless the region contains it.
    fn to_local_rect(&self, rect: Rect) -> Option<Rect> {
        let local_rect = Rect { x: rect.x.checked_sub(self.rect.x)?, y: rect.y.checked_sub(self.rect.y)?, ..rect };
        local_rect.is_inside(self.rect.size).then_some(local_rect)
    }

    fn as_view(&self) -> ImageView<'_> {
        match &self.data {
            RegionData::Tile(image) => image.view(),
            RegionData::Border(layout, bytes) => ImageView::from_packed_bytes(self.rect.size, *layout, bytes)
                .expect("a border's rows are tightly packed"),
        }
    }

    fn get_size_bytes(&self) -> usize {
        self.as_view().as_raw_parts().1.len()
    }

    /// Borrows `rect`, in tile coordinates. Panics unless the region contains it.
    pub fn crop(&self, rect: Rect) -> ImageView<'_> {
        self.to_local_rect(rect)
            .and_then(|local_rect| self.as_view().crop(local_rect).ok())
            .expect("the cached region contains `rect`")
    }
}

#[derive(Default)]
struct LruCache {
    /// Least recently used first.
    regions: Vec<Arc<CachedRegion>>,
    size_bytes: usize,
}

impl LruCache {
    fn get(&mut self, tile_index: usize, rect: Rect) -> Option<Arc<CachedRegion>> {
        let contains_rect =
            |region: &Arc<CachedRegion>| region.tile_index == tile_index && region.to_local_rect(rect).is_some();
        let index = self.regions.iter().rposition(contains_rect)?;
        self.regions[index..].rotate_left(1);
        self.regions.last().cloned()
    }

    fn insert(&mut self, region: CachedRegion) -> Arc<CachedRegion> {
        self.size_bytes += region.get_size_bytes();
        while self.size_bytes > CAPACITY_BYTES && !self.regions.is_empty() {
            self.size_bytes -= self.regions.remove(0).get_size_bytes();
        }
        Arc::clone(self.regions.push_mut(Arc::new(region)))
    }
}

#[derive(Default)]
pub(super) struct TileCache {
    tiles: LruCache,
    borders: LruCache,
}

impl TileCache {
    /// Returns a region that contains `rect` of the tile.
    pub fn get(&mut self, tile_index: usize, rect: Rect) -> Option<Arc<CachedRegion>> {
        self.borders.get(tile_index, rect).or_else(|| self.tiles.get(tile_index, rect))
    }

    /// Caches a tile and its four borders. Returns the region of the whole tile.
    pub fn insert(&mut self, tile_index: usize, image: Image) -> Arc<CachedRegion> {
        let Size { width, height } = image.size();
        let tile =
            self.tiles.insert(CachedRegion { tile_index, rect: image.size().into(), data: RegionData::Tile(image) });
        // The borders of a smaller tile would take as much memory as the tile.
        if width.min(height) > 4 * BORDER_WIDTH {
            let columns = [0, width - BORDER_WIDTH].map(|x| Rect::new(x, 0, BORDER_WIDTH, height));
            let rows = [0, height - BORDER_WIDTH].map(|y| Rect::new(0, y, width, BORDER_WIDTH));
            for rect in columns.into_iter().chain(rows) {
                if self.borders.get(tile_index, rect).is_none() {
                    let view = tile.crop(rect);
                    let bytes = (0..rect.size.height).map(|y| view.row(y)).collect::<Vec<_>>().concat();
                    self.borders.insert(CachedRegion {
                        tile_index,
                        rect,
                        data: RegionData::Border(view.layout(), bytes),
                    });
                }
            }
        }
        tile
    }
}
