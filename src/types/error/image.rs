//! [`ImageError`].

use super::Hint;
use crate::types::{BlockFormat, Channels, Format, Layout, MAX_SIDE, Rect, Size};

/// An image, a buffer or a tile set has invalid dimensions.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ImageError {
    /// The width or the height is 0.
    #[error("a {size} image has no texels")]
    Empty {
        /// The image's size.
        size: Size,
    },
    /// The width or the height exceeds the limit.
    #[error("a {size} image exceeds the maximum side of {max_side}; split it into tiles")]
    TooLarge {
        /// The image's size.
        size: Size,
        /// The maximum width and height.
        max_side: u32,
    },
    /// The planes of a job do not fit in a 32-bit address space, such as WebAssembly's.
    #[error("out of memory: the job needs {} MiB; use a smaller image or fewer maps", required_bytes >> 20)]
    OutOfMemory {
        /// The size of the outputs and of the intermediate planes that are stored whole.
        required_bytes: u64,
    },
    /// Rows would overlap.
    #[error("invalid stride: expected at least {row_bytes} bytes, got {stride}")]
    StrideTooSmall {
        /// The distance between rows, in bytes.
        stride: usize,
        /// The length of one row.
        row_bytes: u64,
    },
    /// A buffer ends before the last row does.
    #[error("buffer too short for a {size} image: expected {expected_bytes} bytes, got {actual_bytes}")]
    BufferTooShort {
        /// The image's size.
        size: Size,
        /// The minimum length. Saturates at `u64::MAX`.
        expected_bytes: u64,
        /// The buffer's length.
        actual_bytes: usize,
    },
    /// An output buffer has another format, size or level count than its map.
    #[error("invalid buffer for the {map} map: expected {}, got {}", format_levels(*expected), format_levels(*actual))]
    BufferMismatch {
        /// The map's name.
        map: &'static str,
        /// The map's format, size and level count.
        expected: (Format, Size, usize),
        /// Those of the buffer.
        actual: (Format, Size, usize),
    },
    /// An output buffer is for a map that the job does not generate, or that an earlier buffer receives.
    #[error("invalid buffer: the {map} map {}", if *is_duplicate { "has two" } else { "is not among the job's maps" })]
    UnexpectedBuffer {
        /// The map's name.
        map: &'static str,
        /// Whether an earlier buffer receives the map.
        is_duplicate: bool,
    },
    /// The number of samples does not match the size and the channels.
    #[error("wrong sample count for a {size} {channels:?} image: expected {expected_count}, got {actual_count}")]
    SampleCountMismatch {
        /// The image's size.
        size: Size,
        /// The image's channels.
        channels: Channels,
        /// Width × height × channel count. Saturates at `u64::MAX`.
        expected_count: u64,
        /// The number of samples in the buffer.
        actual_count: usize,
    },
    /// A crop rectangle is empty, or extends outside the image.
    #[error("the {} rectangle at {},{} is empty or outside the {size} image", rect.size, rect.x, rect.y)]
    InvalidCrop {
        /// The rectangle.
        rect: Rect,
        /// The image's size.
        size: Size,
    },
    /// Texels were requested from a block-compressed texture.
    #[error("a {format:?} texture is block-compressed; decode it to access its texels")]
    Compressed {
        /// The texture's format.
        format: BlockFormat,
    },
    /// The source of a block compression is not 8-bit, or has too few channels.
    #[error(
        "block compression needs {min_channel_count} channels of U8, got {} of {:?}",
        layout.channels.count(),
        layout.sample
    )]
    InvalidBlockSource {
        /// The number of channels in the swizzle.
        min_channel_count: usize,
        /// The source's layout.
        layout: Layout,
    },
    /// Two maps that are compared differ in size.
    #[error("cannot compare a {} map with a {} map; resize one", sizes[0], sizes[1])]
    ComparisonSizeMismatch {
        /// The size of each map.
        sizes: [Size; 2],
    },
    /// A tile set has no tiles.
    #[error("a tile set needs at least one tile")]
    EmptyTileSet,
    /// Almost all of a tile set's grid is empty.
    #[error("{tile_count} tiles span a {}x{} grid; x and y must count tiles, not pixels", grid_size[0], grid_size[1])]
    SparseTileSet {
        /// The number of tiles.
        tile_count: usize,
        /// The number of columns and of rows.
        grid_size: [usize; 2],
    },
    /// The joined surface of a tile set exceeds the size limit.
    #[error("the joined tiles exceed the maximum side of {MAX_SIDE}")]
    TileSetTooLarge,
    /// Two tiles have the same coordinates.
    #[error("duplicate tile x{} y{}; remove one", tile_coord[0], tile_coord[1])]
    DuplicateTile {
        /// The column and the row.
        tile_coord: [i32; 2],
    },
    /// A tile's width differs from its column's, or its height from its row's.
    #[error(
        "tile x{} y{} is {actual_size}, but its column and row require {expected_size}",
        tile_coord[0],
        tile_coord[1]
    )]
    TileSizeMismatch {
        /// The column and the row.
        tile_coord: [i32; 2],
        /// The column's width and the row's height.
        expected_size: Size,
        /// The tile's size.
        actual_size: Size,
    },
    /// A tile's layout differs from the first tile's.
    #[error(
        "tile x{} y{} is {:?} {:?}, but the first tile is {:?} {:?}; save all tiles in one format",
        tile_coord[0],
        tile_coord[1],
        actual_layout.channels,
        actual_layout.sample,
        expected_layout.channels,
        expected_layout.sample
    )]
    TileLayoutMismatch {
        /// The column and the row.
        tile_coord: [i32; 2],
        /// The first tile's layout.
        expected_layout: Layout,
        /// This tile's layout.
        actual_layout: Layout,
    },
    /// A tile had another size or layout when it was read again.
    #[error("the size or layout of tile {index} changed while the tile set was being read")]
    TileChanged {
        /// The tile's index.
        index: usize,
    },
}

fn format_levels((format, size, level_count): (Format, Size, usize)) -> String {
    let format = match format {
        Format::Plain(Layout { channels, sample }) => format!("{channels:?} {sample:?}"),
        Format::Blocks(format) => format!("{format:?}"),
    };
    if level_count == 1 { format!("{size} {format}") } else { format!("{size} {format} with {level_count} levels") }
}

impl ImageError {
    pub(super) fn get_option(&self) -> Option<&'static str> {
        None
    }

    pub(super) fn list_hints(&self) -> Vec<Hint> {
        let round_to_blocks = |size: Size| size.map(|side| side.next_multiple_of(4));
        match *self {
            // Block compression resamples a map to multiples of 4 unless `keep-size` is set.
            Self::ComparisonSizeMismatch { sizes: [first, second] }
                if round_to_blocks(first) == round_to_blocks(second) =>
            {
                vec![Hint::new("keep-size")]
            }
            _ => Vec::new(),
        }
    }
}
