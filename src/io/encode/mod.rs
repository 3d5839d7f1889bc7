//! Encoding to a stream: the public entry point, and the steps common to all formats.

pub mod strips;
pub mod texels;

use std::io::{self, Seek, Write};
use std::ops::Range;

use super::blocks::validate_levels;
use super::formats::{astc, dds, exr, ktx2, png, tga, tiff};
use super::label::{LabelVersion, format_label};
use super::output_stream::OutputStream;
use super::{Container, FileErrorKind, Georeference};
use crate::types::{Format, FormatError, Green, LayeredTexture, Layout, Quality, Size, Swizzle, Texture};

/// Encoding options.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct WriteOptions {
    /// The file format. The extension of the path is ignored.
    pub container: Container,
    /// The effort spent on lossless compression.
    pub quality: Quality,
    /// Whether Zstandard supercompresses a KTX2 file. `None`: only for UASTC. `Some(true)` fails for other containers.
    pub zstd: Option<bool>,
    /// A normal map's Y-axis convention (OpenGL or DirectX), to record in the metadata.
    pub green: Option<Green>,
    /// A normal map's swizzle, to record in the metadata.
    pub swizzle: Option<Swizzle>,
    /// Whether [`write`](super::write()) replaces an existing file.
    pub replace: bool,
    /// The georeference of an image of the same size, which TIFF stores as GeoTIFF tags.
    pub georeference: Option<Georeference>,
}

/// Encodes `texture` at the current position of `writer`, and leaves `writer` flushed and positioned after the image.
///
/// Compression runs on rayon's current thread pool, and the output does not depend on the thread count. PNG, TGA, TIFF
/// and EXR store RG as RGB with blue 0; DDS and KTX2 store RGB as opaque RGBA. `writer` needs no buffering, and only
/// TIFF and EXR seek it.
///
/// ```
/// use std::io::Cursor;
///
/// use normalsmith::io::{self, WriteOptions};
/// use normalsmith::{Channels, Format, Layout, SampleType, Size, Texture};
///
/// let texture = Texture::new(Format::Plain(Layout::new(Channels::Rgb, SampleType::U8)), Size::new(4, 4), 1);
/// let mut png = Vec::new();
/// io::encode(Cursor::new(&mut png), &texture, &WriteOptions::default())?;
/// assert!(png.starts_with(b"\x89PNG"));
/// # Ok::<(), io::FileErrorKind>(())
/// ```
pub fn encode(
    writer: impl Write + Seek + Send,
    texture: &Texture,
    options: &WriteOptions,
) -> Result<(), FileErrorKind> {
    encode_layers(writer, &texture.into(), options)
}

/// As [`encode`], for a texture array or a cube map. Only DDS and KTX2 store several layers.
pub fn encode_layers(
    mut writer: impl Write + Seek + Send,
    texture: &LayeredTexture,
    options: &WriteOptions,
) -> Result<(), FileErrorKind> {
    validate_texture(texture, options)?;
    encode_validated(&mut writer, texture, options).map_err(FileErrorKind::Write)
}

/// Validates that `texture` is well-formed, and that the container can store it.
pub fn validate_texture(texture: &LayeredTexture, options: &WriteOptions) -> Result<(), FileErrorKind> {
    let validate = || {
        let container = options.container;
        texture.layers.iter().try_for_each(|layer| validate_levels(layer))?;
        texture.validate_layers()?;
        let first_layer = texture.layers[0];
        container.validate_format(first_layer.format, first_layer.size())?;
        container.validate_layer_shape(texture.shape)?;
        container.validate_zstd(options.zstd)?;
        let level_count = first_layer.levels.len();
        if level_count > 1 && !container.supports_mipmaps() {
            return Err(FormatError::UnsupportedMipmaps { container, level_count }.into());
        }
        Ok(())
    };
    validate().map_err(FileErrorKind::Unstorable)
}

/// Encodes a texture that passed [`validate_texture`].
pub fn encode_validated(
    writer: &mut (impl Write + Seek + Send),
    texture: &LayeredTexture,
    options: &WriteOptions,
) -> io::Result<()> {
    encode_with_label(writer, texture, options, LabelVersion::V1)
}

/// As [`encode_validated`], with a label of this version.
pub(super) fn encode_with_label(
    writer: &mut (impl Write + Seek + Send),
    layered: &LayeredTexture,
    options: &WriteOptions,
    label_version: LabelVersion,
) -> io::Result<()> {
    let texture = layered.layers[0];
    let metadata_text = format_label(options, label_version);
    let (metadata_text, quality) = (metadata_text.as_deref(), options.quality);
    let view_as = |layout| PackedImage { size: texture.size(), layout, bytes: texture.bytes() };
    let mut stream = OutputStream::new(writer);
    let output = &mut stream;
    match (options.container, texture.format) {
        (Container::Dds, _) => dds::encode(output, layered, metadata_text),
        (Container::Ktx2, _) => ktx2::encode(output, layered, metadata_text, options),
        (Container::Astc, _) => astc::encode(output, texture),
        (Container::Png, Format::Plain(layout)) => png::encode(output, view_as(layout), metadata_text, quality),
        (Container::Tga, Format::Plain(layout)) => tga::encode(output, view_as(layout), metadata_text),
        (Container::Tiff, Format::Plain(layout)) => tiff::encode(output, view_as(layout), metadata_text, options),
        (Container::Exr, Format::Plain(layout)) => exr::encode(output, view_as(layout), metadata_text, quality),
        (container, Format::Blocks(_)) => unreachable!("`validate_texture` rejects blocks in {container}"),
    }?;
    stream.finish()
}

/// One level of uncompressed texels, without row padding.
#[derive(Clone, Copy)]
pub struct PackedImage<'a> {
    pub size: Size,
    pub layout: Layout,
    pub bytes: &'a [u8],
}

impl<'a> PackedImage<'a> {
    pub fn get_rows(&self, rows: Range<usize>) -> &'a [u8] {
        let row_bytes = self.size.width as usize * self.layout.texel_bytes();
        &self.bytes[rows.start * row_bytes..rows.end * row_bytes]
    }
}
