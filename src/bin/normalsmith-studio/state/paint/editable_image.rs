//! An editable image with tile-based undo and redo.

use std::collections::{HashMap, VecDeque};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use normalsmith::{Image, Rect};

/// Width and height of the tiles that the undo history stores, in texels.
pub const UNDO_TILE_SIZE: u32 = 64;
/// Memory limit of the undo history. The oldest strokes are evicted first.
const MAX_UNDO_BYTES: usize = 512 << 20;

/// A process-wide unique ID of an image or of one of its revisions.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct RevisionId(u64);

impl RevisionId {
    pub fn allocate() -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self(NEXT_ID.fetch_add(1, Ordering::Relaxed))
    }
}

/// A revision of the image, stored as the tiles that differ from the adjacent revision.
struct UndoEntry {
    revision: RevisionId,
    tiles: HashMap<Rect, Vec<u8>>,
}

impl UndoEntry {
    fn size_bytes(&self) -> usize {
        self.tiles.values().map(Vec::len).sum()
    }
}

pub struct EditableImage {
    /// Copy-on-write: background tasks hold immutable snapshots.
    image: Arc<Image>,
    revision: RevisionId,
    /// The revision that is on disk, if any.
    saved_revision: Option<RevisionId>,
    /// The original bytes of each tile that the current stroke has touched.
    stroke_backup: HashMap<Rect, Vec<u8>>,
    redo_stack: Vec<UndoEntry>,
    undo_stack: VecDeque<UndoEntry>,
}

impl EditableImage {
    /// `image` counts as saved.
    pub fn new(image: Arc<Image>) -> Self {
        let (revision, (stroke_backup, redo_stack, undo_stack)) = (RevisionId::allocate(), Default::default());
        Self { image, revision, saved_revision: Some(revision), stroke_backup, redo_stack, undo_stack }
    }

    pub fn image(&self) -> &Arc<Image> {
        &self.image
    }

    /// Changes at the end of a stroke, and on undo and redo.
    pub fn revision(&self) -> RevisionId {
        self.revision
    }

    pub fn is_unsaved(&self) -> bool {
        self.saved_revision != Some(self.revision) || self.has_open_stroke()
    }

    pub fn has_open_stroke(&self) -> bool {
        !self.stroke_backup.is_empty()
    }

    /// Marks the current revision as the one on disk or, with `false`, marks no revision as on disk.
    pub fn set_saved(&mut self, is_saved: bool) {
        self.saved_revision = is_saved.then_some(self.revision);
    }

    /// The undo tile that contains texel (`x`, `y`).
    pub fn find_tile(&self, x: u32, y: u32) -> Rect {
        let (x, y, size) =
            (x / UNDO_TILE_SIZE * UNDO_TILE_SIZE, y / UNDO_TILE_SIZE * UNDO_TILE_SIZE, self.image.size());
        Rect::new(x, y, UNDO_TILE_SIZE.min(size.width - x), UNDO_TILE_SIZE.min(size.height - y))
    }

    /// Calls `paint_texel(x, y, original, output)` for each texel of `region`, which must lie within one tile.
    /// `original` holds the texel's bytes from before the stroke.
    pub fn paint_region(&mut self, region: Rect, mut paint_texel: impl FnMut(u32, u32, &[u8], &mut [u8])) {
        let (tile, texel_bytes) = (self.find_tile(region.x, region.y), self.image.layout().texel_bytes());
        let original = self.stroke_backup.entry(tile).or_insert_with(|| copy_tile(&self.image, tile));
        let image = Arc::make_mut(&mut self.image);
        for y in get_row_range(region) {
            let start = ((y - tile.y) * tile.size.width + region.x - tile.x) as usize * texel_bytes;
            let pairs = original[start..]
                .chunks_exact(texel_bytes)
                .zip(get_row_mut(image, region, y).chunks_exact_mut(texel_bytes));
            (region.x..).zip(pairs).for_each(|(x, (original, output))| paint_texel(x, y, original, output));
        }
    }

    /// Commits the current stroke as one undo entry, and returns true, unless it changed nothing.
    pub fn end_stroke(&mut self) -> bool {
        let mut tiles = std::mem::take(&mut self.stroke_backup);
        tiles.retain(|&tile, original| *original != copy_tile(&self.image, tile));
        if tiles.is_empty() {
            return false;
        }
        self.undo_stack
            .push_back(UndoEntry { revision: std::mem::replace(&mut self.revision, RevisionId::allocate()), tiles });
        self.redo_stack.clear();
        while self.undo_stack.len() > 1
            && self.undo_stack.iter().map(UndoEntry::size_bytes).sum::<usize>() > MAX_UNDO_BYTES
        {
            self.undo_stack.pop_front();
        }
        true
    }

    /// Restores the texels from before the current stroke.
    pub fn cancel_stroke(&mut self) {
        let tiles = std::mem::take(&mut self.stroke_backup);
        self.swap_tiles(UndoEntry { revision: self.revision, tiles });
    }

    pub fn can_undo(&self) -> bool {
        !self.undo_stack.is_empty()
    }

    pub fn undo(&mut self) {
        let entry = self.undo_stack.pop_back().map(|entry| self.swap_tiles(entry));
        self.redo_stack.extend(entry);
    }

    pub fn redo(&mut self) {
        let entry = self.redo_stack.pop().map(|entry| self.swap_tiles(entry));
        self.undo_stack.extend(entry);
    }

    /// Restores the revision of `entry`, and returns the inverse entry.
    fn swap_tiles(&mut self, mut entry: UndoEntry) -> UndoEntry {
        let image = Arc::make_mut(&mut self.image);
        for (&tile, bytes) in &mut entry.tiles {
            let row_bytes = bytes.len() / tile.size.height as usize;
            for (y, stored_row) in get_row_range(tile).zip(bytes.chunks_exact_mut(row_bytes)) {
                get_row_mut(image, tile, y).swap_with_slice(stored_row);
            }
        }
        std::mem::swap(&mut self.revision, &mut entry.revision);
        entry
    }
}

fn get_row_range(rect: Rect) -> Range<u32> {
    rect.y..rect.y + rect.size.height
}

/// The bytes of row `y` in the columns of `rect`.
fn get_row_mut(image: &mut Image, rect: Rect, y: u32) -> &mut [u8] {
    let texel_bytes = image.layout().texel_bytes();
    &mut image.row_mut(y)[rect.x as usize * texel_bytes..][..rect.size.width as usize * texel_bytes]
}

fn copy_tile(image: &Image, tile: Rect) -> Vec<u8> {
    let view = image.view().crop(tile).expect("the tile is within the image bounds");
    (0..tile.size.height).map(|y| view.row(y)).collect::<Vec<_>>().concat()
}
