//! Decoding from a stream: the public entry points, and the steps common to all formats.

pub mod alpha;
pub mod holes;
mod orientation;
mod signature;

use std::fmt;
use std::io::{Read, Seek};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use image::metadata::Orientation;

use super::decode_buffer::DecodeBuffer;
use super::input_stream::{InputStream, Source};
use super::{FileErrorKind, Metadata};
use crate::types::{Image, LayerShape, SampleType, Size};

/// The most layers in a file: twice what any GPU supports. It bounds the cost of a corrupt header.
const MAX_LAYER_COUNT: u64 = 1 << 14;

/// Decoding options.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(target_arch = "wasm32", derive(serde::Serialize, serde::Deserialize))]
pub struct ReadOptions {
    /// The maximum pixel count. A larger image, with all its layers, is rejected from its header. 2^31 by default.
    pub max_pixels: u64,
    /// Whether to apply the EXIF orientation. On by default.
    pub auto_orient: bool,
    /// Whether to divide premultiplied colours by alpha. On by default; turn it off if alpha must not affect heights.
    pub unpremultiply: bool,
    /// The band of a multi-band grey GeoTIFF that is its height, from 0 (the default). `None` returns the first bands
    /// as the channels of a colour image.
    pub band: Option<u16>,
    /// The size of a raw file. By default it is square, unless the samples clearly have another width.
    pub raw_size: Option<Size>,
    /// The sample type of a raw file. By default it follows from the extension, the length and the samples.
    pub raw_type: Option<SampleType>,
    /// Whether a raw file is big-endian. If false, the samples decide, unless both the size and the type are stated.
    pub raw_big_endian: bool,
}

impl ReadOptions {
    /// Validates the size that a header declares.
    pub(crate) fn validate_size(&self, width: u32, height: u32) -> Result<Size, FileErrorKind> {
        let (size, max_pixels) = (Size::new(width, height), self.max_pixels);
        match size.area() {
            0 => Err(FileErrorKind::corrupt(format!("invalid image size {size}"))),
            pixel_count if pixel_count > max_pixels => Err(FileErrorKind::TooLarge { size, max_pixels }),
            _ => Ok(size),
        }
    }

    /// Validates the layers that a header declares, each of `size`.
    pub(super) fn validate_layers(&self, size: Size, shape: LayerShape) -> Result<(), FileErrorKind> {
        let (layer_count, max_pixels) = (shape.layer_count(), self.max_pixels);
        if layer_count > MAX_LAYER_COUNT {
            return Err(FileErrorKind::unsupported(format!("{layer_count} layers; the limit is {MAX_LAYER_COUNT}")));
        }
        if shape.is_cube_map && size.width != size.height {
            return Err(FileErrorKind::corrupt(format!("the faces of the cube map are {size}, and not square")));
        }
        if size.area().saturating_mul(layer_count) > max_pixels {
            return Err(FileErrorKind::LayersTooLarge { size, layer_count, max_pixels });
        }
        Ok(())
    }
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self {
            max_pixels: 1 << 31,
            auto_orient: true,
            unpremultiply: true,
            band: Some(0),
            raw_size: None,
            raw_type: None,
            raw_big_endian: false,
        }
    }
}

/// The decoded content of a file.
#[derive(Debug, Clone, PartialEq)]
pub struct Decoded {
    /// The first image, at full resolution.
    pub image: Image,
    /// The metadata that describes its samples.
    pub metadata: Metadata,
}

impl Decoded {
    /// Completes an image that another decoder produced, as decoding does for a file's mask and EXIF orientation.
    ///
    /// `is_hole` has a flag per texel in row-major order, or is empty. An orientation outside 2 to 8 has no effect.
    pub fn apply_mask_and_orientation(self, is_hole: &[bool], exif_orientation: u8) -> Result<Self, FileErrorKind> {
        let buffer = DecodeBuffer::from_image(self.image);
        let stored =
            holes::mark_holes(StoredImage { buffer, metadata: self.metadata, is_premultiplied: false }, is_hole)?;
        let orientation = Orientation::from_exif(exif_orientation).unwrap_or(Orientation::NoTransforms);
        let StoredImage { buffer, metadata, .. } = orientation::apply_orientation(stored, orientation, false)?;
        Ok(Self { image: buffer.into_image()?, metadata })
    }
}

/// The decoded content of a file that may be a texture array or a cube map.
#[derive(Debug, Clone, PartialEq)]
pub struct DecodedLayers {
    /// The arrangement of the layers.
    pub shape: LayerShape,
    /// Each layer, at full resolution.
    pub layers: Vec<Decoded>,
}

/// Decodes the image that extends from the current position of `reader` to its end. The format is detected from the
/// content; for headerless raw samples, use [`Decoder::with_extension`].
///
/// Samples are returned as stored, with no gamma or colour profile applied. PNG, TIFF and EXR are decoded on rayon's
/// current thread pool. `reader` needs no buffering.
///
/// ```
/// use std::io::Cursor;
///
/// use normalsmith::Size;
/// use normalsmith::io::{self, ReadOptions};
///
/// let decoded = io::decode(Cursor::new(b"P2 3 1 255 0 128 255 "), &ReadOptions::default())?;
/// assert_eq!(decoded.image.size(), Size::new(3, 1));
/// # Ok::<(), io::FileErrorKind>(())
/// ```
pub fn decode(reader: impl Read + Seek + Send, options: &ReadOptions) -> Result<Decoded, FileErrorKind> {
    Decoder::new(reader, options)?.decode()
}

/// [`decode`] in two steps: the constructor parses the header, so the size is known before the samples are allocated.
pub struct Decoder<'a> {
    pending: PendingDecode<'a>,
    source: Arc<Source<'a>>,
    unpremultiply: bool,
    /// A separate image that is 0 at the holes.
    mask: Option<Box<Self>>,
}

impl<'a> Decoder<'a> {
    /// Detects the format and parses the header at the current position of `reader`.
    pub fn new(reader: impl Read + Seek + Send + 'a, options: &ReadOptions) -> Result<Self, FileErrorKind> {
        Self::with_extension(reader, "", options)
    }

    /// Like [`Self::new`], but content that is in no other format is decoded as headerless samples if `extension`
    /// (without its dot, case-insensitive) is `raw`, `r16` or `r32`. So is content without an extension if
    /// `options` state a raw size or type.
    pub fn with_extension(
        reader: impl Read + Seek + Send + 'a,
        extension: &str,
        options: &ReadOptions,
    ) -> Result<Self, FileErrorKind> {
        Self::from_input(InputStream::from_reader(reader).map_err(FileErrorKind::Read)?, extension, options)
    }

    pub(super) fn from_input(
        input: InputStream<'a>,
        extension: &str,
        options: &ReadOptions,
    ) -> Result<Self, FileErrorKind> {
        let source = input.source();
        let pending = capture_failures(&source, || signature::read_header(input, extension, options))?;
        let pending = if options.auto_orient { pending } else { pending.with_orientation(None) };
        Ok(Self { pending, source, unpremultiply: options.unpremultiply, mask: None })
    }

    /// Makes holes of the texels that are 0 in the image of `mask`, whose orientation is ignored.
    pub(super) fn with_mask(self, mask: Self) -> Result<Self, FileErrorKind> {
        holes::validate_mask_size(mask.pending.stored_size, self.pending.stored_size)?;
        Ok(Self { mask: Some(Box::new(mask)), ..self })
    }

    /// The size of the image that [`Self::decode`] returns, after orientation.
    pub fn size(&self) -> Size {
        orientation::compute_oriented_size(self.pending.stored_size, self.pending.orientation)
    }

    /// The arrangement of the file's layers.
    pub fn layer_shape(&self) -> LayerShape {
        self.pending.shape
    }

    /// Decodes the samples. Fails if the file has several layers, which [`Self::decode_layers`] returns.
    pub fn decode(self) -> Result<Decoded, FileErrorKind> {
        match self.layer_shape() {
            shape if shape.layer_count() > 1 => Err(FileErrorKind::multiple_images(shape)),
            _ => Ok(self.decode_layers()?.layers.swap_remove(0)),
        }
    }

    /// Decodes every layer of a texture array or a cube map. Any other file has one.
    pub fn decode_layers(self) -> Result<DecodedLayers, FileErrorKind> {
        let PendingDecode { shape, orientation, is_storage_order, mut decode_layer, .. } = self.pending;
        capture_failures(&self.source, || {
            let mask = self.mask.map(|mut mask| capture_failures(&mask.source, || (mask.pending.decode_layer)(0)));
            let hole_flags = mask.map(|mask| holes::convert_mask_to_flags(mask?.buffer)).transpose()?;
            let layers = (0..shape.layer_count() as u32).map(|index| {
                let mut stored = decode_layer(index)?;
                if let Some(hole_flags) = &hole_flags {
                    stored = holes::mark_holes(stored, hole_flags)?;
                }
                let StoredImage { mut buffer, metadata, is_premultiplied } =
                    orientation::apply_orientation(stored, orientation, is_storage_order)?;
                if is_premultiplied && self.unpremultiply {
                    alpha::unpremultiply(&mut buffer);
                }
                Ok(Decoded { image: buffer.into_image()?, metadata })
            });
            Ok(DecodedLayers { shape, layers: layers.collect::<Result<_, FileErrorKind>>()? })
        })
    }
}

impl fmt::Debug for Decoder<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Decoder").field("size", &self.size()).finish_non_exhaustive()
    }
}

/// Runs `operation`, and converts a panic to an error so that a decoder bug fails one file and not a batch. An error of
/// the caller's reader takes precedence over the result.
fn capture_failures<T>(
    source: &Source,
    operation: impl FnOnce() -> Result<T, FileErrorKind>,
) -> Result<T, FileErrorKind> {
    // The decoder state that a panic could leave inconsistent is dropped with `operation`.
    let result = panic::catch_unwind(AssertUnwindSafe(operation)).unwrap_or(Err(FileErrorKind::DecoderPanic));
    source.take_error().map_or(result, |error| Err(FileErrorKind::Read(error)))
}

/// A parsed header, and the function that decodes the samples.
pub struct PendingDecode<'a> {
    /// The size before orientation.
    stored_size: Size,
    orientation: Orientation,
    /// Whether `orientation` is only the order of the stored texels, so that it does not apply to their vectors.
    is_storage_order: bool,
    shape: LayerShape,
    decode_layer: Box<dyn FnMut(u32) -> Result<StoredImage, FileErrorKind> + 'a>,
}

impl<'a> PendingDecode<'a> {
    pub fn new(stored_size: Size, decode_samples: impl FnOnce() -> Result<StoredImage, FileErrorKind> + 'a) -> Self {
        let mut decode_samples = Some(decode_samples);
        Self::from_layers(stored_size, LayerShape::default(), move |_| decode_samples.take().expect("one layer")())
    }

    /// `decode_layer` is called once with each index, in ascending order.
    pub fn from_layers(
        stored_size: Size,
        shape: LayerShape,
        decode_layer: impl FnMut(u32) -> Result<StoredImage, FileErrorKind> + 'a,
    ) -> Self {
        let (orientation, decode_layer) = (Orientation::NoTransforms, Box::new(decode_layer));
        Self { stored_size, orientation, is_storage_order: false, shape, decode_layer }
    }

    pub fn with_orientation(self, orientation: Option<Orientation>) -> Self {
        Self { orientation: orientation.unwrap_or(Orientation::NoTransforms), ..self }
    }

    pub fn with_storage_order(self, order: Option<Orientation>) -> Self {
        Self { is_storage_order: true, ..self.with_orientation(order) }
    }
}

/// A decoded image, before orientation and alpha division.
pub struct StoredImage {
    pub buffer: DecodeBuffer,
    pub metadata: Metadata,
    pub is_premultiplied: bool,
}

impl From<DecodeBuffer> for StoredImage {
    fn from(buffer: DecodeBuffer) -> Self {
        Self { buffer, metadata: Metadata::default(), is_premultiplied: false }
    }
}
