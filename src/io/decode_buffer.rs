//! The destination buffer of a decoder.

use bytemuck::allocation::try_zeroed_vec;

use super::FileErrorKind;
use super::endian::{Endian, swap_bytes};
use crate::types::{Channels, Image, Layout, SampleType, Samples, Size};

/// The samples that a decoder writes. They are allocated as untouched zero pages, so a corrupt header with a huge size
/// consumes no physical memory.
pub struct DecodeBuffer {
    pub size: Size,
    pub layout: Layout,
    samples: Samples,
}

impl DecodeBuffer {
    pub fn new(size: Size, layout: Layout) -> Result<Self, FileErrorKind> {
        let sample_count = usize::try_from(size.area()).ok().and_then(|area| area.checked_mul(layout.channels.count()));
        let samples = sample_count.ok_or(()).and_then(|count| match layout.sample {
            SampleType::U8 => try_zeroed_vec(count).map(Samples::U8),
            SampleType::U16 => try_zeroed_vec(count).map(Samples::U16),
            SampleType::I16 => try_zeroed_vec(count).map(Samples::I16),
            SampleType::F32 => try_zeroed_vec(count).map(Samples::F32),
        });
        let mut buffer = Self { size, layout, samples: samples.map_err(|()| FileErrorKind::OutOfMemory(size))? };
        crate::types::memory::prefer_huge_pages(buffer.bytes_mut());
        Ok(buffer)
    }

    pub fn from_image(image: Image) -> Self {
        Self { size: image.size(), layout: image.layout(), samples: image.into_samples() }
    }

    pub fn row_bytes(&self) -> usize {
        self.size.width as usize * self.layout.texel_bytes()
    }

    /// All rows, aligned for the sample type.
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        self.samples.bytes_mut()
    }

    /// Converts 8-bit RGB to one channel if every texel is grey, as with an expanded grey palette.
    pub fn collapse_grey_rgb(&mut self) {
        let (Samples::U8(samples), Channels::Rgb) = (&mut self.samples, self.layout.channels) else { return };
        if samples.as_chunks().0.iter().all(|[red, green, blue]| red == green && green == blue) {
            let texel_count = samples.len() / 3;
            (0..texel_count).for_each(|index| samples[index] = samples[3 * index]);
            samples.truncate(texel_count);
            samples.shrink_to_fit();
            self.layout.channels = Channels::Grey;
        }
    }

    /// Converts 8-bit RGBA to RGB if every texel is opaque.
    pub fn drop_opaque_alpha(&mut self) {
        let (Samples::U8(samples), Channels::Rgba) = (&mut self.samples, self.layout.channels) else { return };
        if samples.as_chunks().0.iter().all(|&[_, _, _, alpha]| alpha == u8::MAX) {
            let texel_count = samples.len() / 4;
            (0..texel_count).for_each(|index| samples.copy_within(4 * index..4 * index + 3, 3 * index));
            samples.truncate(3 * texel_count);
            samples.shrink_to_fit();
            self.layout.channels = Channels::Rgb;
        }
    }

    /// Converts 8-bit RGBA to RGB or grey where that loses nothing, for a format that always decodes to four channels.
    pub fn drop_redundant_channels(&mut self) {
        self.drop_opaque_alpha();
        self.collapse_grey_rgb();
    }

    /// Makes alpha opaque if it is 0 everywhere. A fourth channel that the file does not call alpha is then padding,
    /// which would make the outputs invisible.
    pub fn make_unused_alpha_opaque(&mut self) {
        let layout = self.layout;
        let alpha_offset = layout.texel_bytes() - layout.sample.bytes();
        let opaque = encode_sample_bits(layout.sample.opaque_bits(), layout.sample);
        let bytes = self.bytes_mut();
        if bytes.chunks_exact(layout.texel_bytes()).all(|texel| texel[alpha_offset..].iter().all(|&byte| byte == 0)) {
            bytes
                .chunks_exact_mut(layout.texel_bytes())
                .for_each(|texel| texel[alpha_offset..].copy_from_slice(&opaque));
        }
    }

    /// Reinterprets RG as grey and alpha, which GPU formats store identically.
    pub fn reinterpret_as_grey_alpha(&mut self) {
        if self.layout.channels == Channels::Rg {
            self.layout.channels = Channels::GreyAlpha;
        }
    }

    /// Converts the samples from the byte order `endian` to the native one.
    pub fn convert_to_native_endian(&mut self, endian: Endian) {
        let sample = self.layout.sample;
        if endian != Endian::NATIVE {
            swap_bytes(self.bytes_mut(), sample);
        }
    }

    pub fn into_image(self) -> Result<Image, FileErrorKind> {
        Image::new(self.size, self.layout.channels, self.samples).map_err(FileErrorKind::corrupt)
    }
}

/// The native-endian bytes of a sample whose bit pattern is the low bits of `bits`.
pub fn encode_sample_bits(bits: u32, sample: SampleType) -> Vec<u8> {
    match sample {
        SampleType::U8 => vec![bits as u8],
        SampleType::U16 | SampleType::I16 => (bits as u16).to_ne_bytes().into(),
        SampleType::F32 => bits.to_ne_bytes().into(),
    }
}

/// The first `length` elements of `buffer`, which is reallocated as zero pages if it is too short.
pub fn reserve_scratch<T: bytemuck::Zeroable>(
    buffer: &mut Vec<T>,
    length: usize,
    image_size: Size,
) -> Result<&mut [T], FileErrorKind> {
    if buffer.len() < length {
        *buffer = try_zeroed_vec(length).map_err(|()| FileErrorKind::OutOfMemory(image_size))?;
    }
    Ok(&mut buffer[..length])
}

/// The conventional meaning of `channel_count` channels in an image file.
pub fn infer_channels(channel_count: usize) -> Channels {
    match channel_count {
        1 => Channels::Grey,
        2 => Channels::GreyAlpha,
        3 => Channels::Rgb,
        _ => Channels::Rgba,
    }
}
