//! Images in memory: rows of interleaved samples, top row first.

use std::fmt;

use crate::types::{Format, ImageError, Rect, Result, Size};

/// The channels of a texel, in storage order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(target_arch = "wasm32", derive(serde::Serialize, serde::Deserialize))]
pub enum Channels {
    /// One value.
    Grey,
    /// One value, then alpha.
    GreyAlpha,
    /// Red and green, as in a two-channel normal map. Blue reads as 0.
    Rg,
    /// Red, green and blue.
    Rgb,
    /// Red, green, blue and alpha, not premultiplied.
    Rgba,
}

impl Channels {
    /// The number of samples in a texel.
    pub const fn count(self) -> usize {
        match self {
            Self::Grey => 1,
            Self::GreyAlpha | Self::Rg => 2,
            Self::Rgb => 3,
            Self::Rgba => 4,
        }
    }

    /// Whether the last channel is alpha.
    pub const fn has_alpha(self) -> bool {
        matches!(self, Self::GreyAlpha | Self::Rgba)
    }
}

/// The data type of one channel of one texel, in native byte order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(target_arch = "wasm32", derive(serde::Serialize, serde::Deserialize))]
pub enum SampleType {
    /// Unsigned normalized: 0 to 255 represents 0 to 1.
    U8,
    /// Unsigned normalized: 0 to 65535 represents 0 to 1.
    U16,
    /// An unnormalized value, such as an elevation in meters.
    I16,
    /// An unnormalized value. NaN and magnitudes over 1e30 are holes (nodata).
    F32,
}

impl SampleType {
    /// Decodes sample `channel` of `texel`. Unsigned samples are normalized to 0..=1.
    #[inline(always)]
    fn decode_sample(self, texel: &[u8], channel: usize) -> f32 {
        match self {
            Self::U8 => f32::from(texel[channel]) / 255.0,
            Self::U16 => f32::from(bytemuck::pod_read_unaligned::<u16>(&texel[2 * channel..][..2])) / 65535.0,
            Self::I16 => f32::from(bytemuck::pod_read_unaligned::<i16>(&texel[2 * channel..][..2])),
            Self::F32 => bytemuck::pod_read_unaligned(&texel[4 * channel..][..4]),
        }
    }

    /// The size of one sample, in bytes.
    pub const fn bytes(self) -> usize {
        match self {
            Self::U8 => 1,
            Self::U16 | Self::I16 => 2,
            Self::F32 => 4,
        }
    }

    /// The bit pattern of an opaque alpha sample.
    pub(crate) fn opaque_bits(self) -> u32 {
        self.max_code().unwrap_or(if self == Self::I16 { i16::MAX as u32 } else { 1f32.to_bits() })
    }

    /// The code that represents 1, or `None` for unnormalized samples.
    pub const fn max_code(self) -> Option<u32> {
        match self {
            Self::U8 => Some(255),
            Self::U16 => Some(65535),
            Self::I16 | Self::F32 => None,
        }
    }
}

/// The memory layout of a texel.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(target_arch = "wasm32", derive(serde::Serialize, serde::Deserialize))]
pub struct Layout {
    /// The channels.
    pub channels: Channels,
    /// The data type of every channel.
    pub sample: SampleType,
}

impl Layout {
    /// Creates a layout.
    pub const fn new(channels: Channels, sample: SampleType) -> Self {
        Self { channels, sample }
    }

    /// The size of one texel, in bytes.
    pub const fn texel_bytes(self) -> usize {
        self.channels.count() * self.sample.bytes()
    }
}

/// A Rust type that can be a sample: `u8`, `u16`, `i16` or `f32`.
pub trait Sample: bytemuck::Pod + Into<f32> + Send + Sync {
    /// The corresponding [`SampleType`].
    const TYPE: SampleType;
}

/// The samples that an [`Image`] owns.
#[derive(Debug, Clone, PartialEq)]
#[expect(missing_docs, reason = "the variants are those of `SampleType`")]
pub enum Samples {
    U8(Vec<u8>),
    U16(Vec<u16>),
    I16(Vec<i16>),
    F32(Vec<f32>),
}

macro_rules! impl_sample_types {
    ($($rust:ty => $variant:ident),*) => {
        $(impl Sample for $rust {
            const TYPE: SampleType = SampleType::$variant;
        }

        impl From<Vec<$rust>> for Samples {
            fn from(samples: Vec<$rust>) -> Self {
                Self::$variant(samples)
            }
        })*

        impl Samples {
            fn as_typed_bytes(&self) -> (SampleType, &[u8]) {
                match self {
                    $(Self::$variant(samples) => (SampleType::$variant, bytemuck::cast_slice(samples)),)*
                }
            }

            pub(crate) fn bytes_mut(&mut self) -> &mut [u8] {
                match self {
                    $(Self::$variant(samples) => bytemuck::cast_slice_mut(samples),)*
                }
            }
        }
    };
}
impl_sample_types!(u8 => U8, u16 => U16, i16 => I16, f32 => F32);

/// An image that owns its samples.
#[derive(Clone)]
pub struct Image {
    size: Size,
    channels: Channels,
    samples: Samples,
}

/// Pointer equality short-circuits the comparison, even with NaN samples, so settings that share images are cheap to
/// compare in every frame.
impl PartialEq for Image {
    fn eq(&self, other: &Self) -> bool {
        let has_same_shape = (self.size, self.channels) == (other.size, other.channels);
        std::ptr::eq(self, other) || has_same_shape && self.samples == other.samples
    }
}

impl Image {
    /// Takes rows of interleaved samples without padding. Fails if the sample count does not match `size` and
    /// `channels`.
    pub fn new(size: Size, channels: Channels, samples: impl Into<Samples>) -> Result<Self> {
        let samples = samples.into();
        let (sample, bytes) = samples.as_typed_bytes();
        ImageView::from_packed_bytes(size, Layout::new(channels, sample), bytes)?;
        Ok(Self { size, channels, samples })
    }

    /// The width and height.
    pub fn size(&self) -> Size {
        self.size
    }

    /// The channels and sample type.
    pub fn layout(&self) -> Layout {
        Layout::new(self.channels, self.samples.as_typed_bytes().0)
    }

    /// The samples, in row-major order.
    pub fn samples(&self) -> &Samples {
        &self.samples
    }

    /// The mutable bytes of row `y`. Panics if `y` is out of bounds.
    pub fn row_mut(&mut self, y: u32) -> &mut [u8] {
        assert!(y < self.size.height, "row {y} is outside a {} image", self.size);
        let row_bytes = self.size.width as usize * self.layout().texel_bytes();
        &mut self.samples.bytes_mut()[y as usize * row_bytes..][..row_bytes]
    }

    /// Replaces the code `old` of a greyscale integer image with `new`, unless its samples cannot hold `new`.
    #[cfg(feature = "io")]
    pub(crate) fn replace_grey_code(&mut self, old: f32, new: f32) {
        fn replace<T: Sample + TryFrom<i32>>(samples: &mut [T], channels: Channels, old: f32, new: f32) {
            let (Ok(code), Channels::Grey | Channels::GreyAlpha) = (T::try_from(new as i32), channels) else { return };
            let matches = samples.iter_mut().step_by(channels.count()).filter(|sample| (**sample).into() == old);
            matches.filter(|_| code.into() == new).for_each(|sample| *sample = code);
        }
        let channels = self.layout().channels;
        match &mut self.samples {
            Samples::U8(samples) => replace(samples, channels, old, new),
            Samples::U16(samples) => replace(samples, channels, old, new),
            Samples::I16(samples) => replace(samples, channels, old, new),
            Samples::F32(_) => {}
        }
    }

    /// Consumes the image and returns its samples.
    pub fn into_samples(self) -> Samples {
        self.samples
    }

    /// Borrows the whole image.
    pub fn view(&self) -> ImageView<'_> {
        let layout = self.layout();
        let stride = self.size.width as usize * layout.texel_bytes();
        ImageView { size: self.size, layout, stride, bytes: self.samples.as_typed_bytes().1 }
    }
}

/// Omits the samples, because settings can contain images.
impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Image").field("size", &self.size).field("layout", &self.layout()).finish_non_exhaustive()
    }
}

/// A borrowed image, whose rows may be padded.
#[derive(Debug, Clone, Copy)]
pub struct ImageView<'a> {
    size: Size,
    layout: Layout,
    stride: usize,
    bytes: &'a [u8],
}

impl<'a> ImageView<'a> {
    /// Borrows rows of interleaved samples without padding. Fails if the sample count does not match `size` and
    /// `channels`.
    pub fn new<T: Sample>(size: Size, channels: Channels, samples: &'a [T]) -> Result<Self> {
        Self::from_packed_bytes(size, Layout::new(channels, T::TYPE), bytemuck::cast_slice(samples))
    }

    /// Borrows rows that start `stride` bytes apart, at any alignment. Fails if `bytes` is too short for `size`.
    pub fn with_stride(size: Size, layout: Layout, stride: usize, bytes: &'a [u8]) -> Result<Self> {
        Format::Plain(layout).validate_rows(size, stride, bytes.len())?;
        Ok(Self { size, layout, stride, bytes })
    }

    /// Borrows rows without padding. Fails if the sample count does not match `size` and `layout`.
    pub(crate) fn from_packed_bytes(size: Size, layout: Layout, bytes: &'a [u8]) -> Result<Self> {
        let channels = layout.channels;
        let expected_count = size.area().saturating_mul(channels.count() as u64);
        let actual_count = bytes.len() / layout.sample.bytes();
        if actual_count as u64 != expected_count {
            return Err(ImageError::SampleCountMismatch { size, channels, expected_count, actual_count }.into());
        }
        Self::with_stride(size, layout, size.width as usize * layout.texel_bytes(), bytes)
    }

    /// The width and height.
    pub fn size(&self) -> Size {
        self.size
    }

    /// The channels and sample type.
    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// The bytes of row `y`, without padding. Panics if `y` is out of bounds.
    #[inline]
    pub fn row(&self, y: u32) -> &'a [u8] {
        assert!(y < self.size.height, "row {y} is outside a {} image", self.size);
        &self.bytes[y as usize * self.stride..][..self.size.width as usize * self.layout.texel_bytes()]
    }

    /// Copies the samples.
    pub fn to_image(&self) -> Image {
        let sample_count = self.size.area() as usize * self.layout.channels.count();
        let samples = match self.layout.sample {
            SampleType::U8 => Samples::U8(vec![0; sample_count]),
            SampleType::U16 => Samples::U16(vec![0; sample_count]),
            SampleType::I16 => Samples::I16(vec![0; sample_count]),
            SampleType::F32 => Samples::F32(vec![0.0; sample_count]),
        };
        let mut image = Image { size: self.size, channels: self.layout.channels, samples };
        (0..self.size.height).for_each(|y| image.row_mut(y).copy_from_slice(self.row(y)));
        image
    }

    /// The stride in bytes, and the underlying buffer.
    pub(crate) fn as_raw_parts(&self) -> (usize, &'a [u8]) {
        (self.stride, self.bytes)
    }

    /// Borrows a sub-rectangle. Fails if `rect` is empty or extends outside the image.
    pub fn crop(&self, rect: Rect) -> Result<Self> {
        if !rect.is_inside(self.size) || rect.size.area() == 0 {
            return Err(ImageError::InvalidCrop { rect, size: self.size }.into());
        }
        let start = rect.y as usize * self.stride + rect.x as usize * self.layout.texel_bytes();
        Ok(Self { size: rect.size, bytes: &self.bytes[start..], ..*self })
    }

    /// Returns one texel as RGBA. Unsigned samples are normalized to 0..=1. Grey is replicated to red, green and blue,
    /// and a missing alpha is 1. Panics if `x` or `y` is out of bounds.
    #[inline(always)]
    pub fn texel(&self, x: u32, y: u32) -> [f32; 4] {
        let Layout { channels, sample } = self.layout;
        let texel = &self.row(y)[x as usize * self.layout.texel_bytes()..];
        let decode_value = |channel: usize| sample.decode_sample(texel, channel);
        match channels {
            Channels::Grey => [decode_value(0), decode_value(0), decode_value(0), 1.0],
            Channels::GreyAlpha => [decode_value(0), decode_value(0), decode_value(0), decode_value(1)],
            Channels::Rg => [decode_value(0), decode_value(1), 0.0, 1.0],
            Channels::Rgb => [decode_value(0), decode_value(1), decode_value(2), 1.0],
            Channels::Rgba => [decode_value(0), decode_value(1), decode_value(2), decode_value(3)],
        }
    }
}

impl<'a> From<&'a Image> for ImageView<'a> {
    fn from(image: &'a Image) -> Self {
        image.view()
    }
}
