//! Output textures in memory: one or more mipmap levels, uncompressed or block-compressed.

mod block_format;
mod layers;

pub use self::block_format::BlockFormat;
pub(crate) use self::block_format::{AlphaBlock, Codec};
pub use self::layers::{LayerShape, LayeredTexture};
use crate::types::{ImageError, ImageView, Layout, Result, Size, memory};

/// The trade-off between compression time and error.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Quality {
    /// For previews and per-frame work.
    Fast,
    /// Close to the error of `Best` in a fraction of its time.
    #[default]
    Normal,
    /// For final builds.
    Best,
}

/// The storage format of a [`Texture`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Format {
    /// Rows of uncompressed texels.
    Plain(Layout),
    /// Rows of 4×4 blocks. A side that is not a multiple of 4 ends in a partial block.
    Blocks(BlockFormat),
}

impl Format {
    /// The dimensions of a level of `size` texels in storage elements: texels if uncompressed, otherwise blocks.
    pub fn compute_grid_size(self, size: Size) -> Size {
        match self {
            Self::Plain(_) => size,
            Self::Blocks(_) => size.map(|side| side.div_ceil(4)),
        }
    }

    /// The number of stored channels.
    pub const fn channel_count(self) -> usize {
        match self {
            Self::Plain(layout) => layout.channels.count(),
            Self::Blocks(format) => format.channel_count(),
        }
    }

    /// The size of one storage element (a texel or a block), in bytes.
    pub const fn element_bytes(self) -> usize {
        match self {
            Self::Plain(layout) => layout.texel_bytes(),
            Self::Blocks(format) => format.block_bytes(),
        }
    }

    /// The size of a level of `size` texels, in bytes. It saturates at `usize::MAX`, which no allocation can satisfy.
    pub fn level_bytes(self, size: Size) -> usize {
        let [column_count, row_count] = self.compute_grid_size(size).sides().map(|side| side as usize);
        column_count.saturating_mul(row_count).saturating_mul(self.element_bytes())
    }

    /// Fails unless `byte_count` bytes hold a level of `size` texels, whose rows start `stride` bytes apart.
    pub fn validate_rows(self, size: Size, stride: usize, byte_count: usize) -> Result<(), ImageError> {
        if size.area() == 0 {
            return Err(ImageError::Empty { size });
        }
        let grid_size = self.compute_grid_size(size);
        let row_bytes = u64::from(grid_size.width) * self.element_bytes() as u64;
        if (stride as u64) < row_bytes {
            return Err(ImageError::StrideTooSmall { stride, row_bytes });
        }
        let expected_bytes = (stride as u64).saturating_mul(u64::from(grid_size.height) - 1).saturating_add(row_bytes);
        if (byte_count as u64) < expected_bytes {
            return Err(ImageError::BufferTooShort { size, expected_bytes, actual_bytes: byte_count });
        }
        Ok(())
    }
}

/// One mipmap level of a [`Texture`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Level {
    /// The size in texels.
    pub size: Size,
    /// The rows of texels or blocks, top to bottom, without padding.
    pub bytes: Vec<u8>,
}

/// An output map with its mipmap levels.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Texture {
    /// The format of every level.
    pub format: Format,
    /// The base level, followed by any mipmap levels.
    pub levels: Vec<Level>,
}

impl Texture {
    /// Allocates a zeroed texture with `level_count` levels, and at least one.
    pub fn new(format: Format, size: Size, level_count: u32) -> Self {
        let allocate_level = |size| Level { size, bytes: memory::allocate_zeroed(format.level_bytes(size)) };
        Self { format, levels: (0..level_count.max(1)).map(|index| allocate_level(size.get_mip_size(index))).collect() }
    }

    /// The size of the base level.
    pub fn size(&self) -> Size {
        self.levels[0].size
    }

    /// The bytes of the base level.
    pub fn bytes(&self) -> &[u8] {
        &self.levels[0].bytes
    }

    /// The base level as an image. Fails for a block-compressed format.
    pub fn view(&self) -> Result<ImageView<'_>> {
        match self.format {
            Format::Plain(layout) => ImageView::from_packed_bytes(self.size(), layout, self.bytes()),
            Format::Blocks(format) => Err(ImageError::Compressed { format }.into()),
        }
    }
}
