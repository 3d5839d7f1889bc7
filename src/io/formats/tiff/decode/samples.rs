//! The interpretation of TIFF samples, and their conversion to texels.

use exr::prelude::f16;
use tiff::tags::{CompressionMethod, ExtraSamples, PhotometricInterpretation as Photometric, Tag};

use super::convert_error;
use super::directory::Decoder;
use crate::io::FileErrorKind;
use crate::io::decode_buffer::infer_channels;
use crate::types::{Channels, Layout, SampleType};

/// Larger magnitudes are treated as nodata.
const MAX_HEIGHT_MAGNITUDE: f64 = 1e30;
const GDAL_METADATA: Tag = Tag::Unknown(42112);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum NumericType {
    Unsigned,
    Signed,
    Float,
}

#[derive(PartialEq)]
enum ColourModel {
    /// Grey or RGB.
    Direct,
    WhiteIsZero,
    /// All reds, then all greens, then all blues, in 16 bits.
    Palette(Vec<u16>),
    Cmyk,
    YCbCr,
}

/// The conversion from stored samples to texels.
pub struct SampleModel {
    numeric_type: NumericType,
    colour: ColourModel,
    pub bits_per_sample: usize,
    pub samples_per_pixel: usize,
    /// The indices of the samples that are used: consecutive colour samples, and then alpha.
    pub used_samples: Vec<usize>,
    /// As in [`Metadata`](crate::io::Metadata).
    pub is_alpha_data: bool,
    pub is_alpha_mask: bool,
    /// Whether the colours are stored multiplied by alpha.
    pub is_premultiplied: bool,
    /// The stored nodata value.
    pub no_data: Option<f64>,
    /// The factors applied to stored colours and to stored alpha.
    scale: f64,
    alpha_scale: f64,
    /// The offset subtracted from heights, after `scale`.
    pub datum: f64,
    /// The layout of the output texels.
    pub layout: Layout,
}

/// The range of the heights that were converted to `f32`, and whether the conversion rounded any.
#[derive(Clone, Copy)]
pub struct HeightRange {
    low: f64,
    high: f64,
    is_rounded: bool,
}

impl HeightRange {
    pub const EMPTY: Self = Self { low: f64::INFINITY, high: f64::NEG_INFINITY, is_rounded: false };

    pub fn union(self, other: Self) -> Self {
        // No bound is NaN, so the slower `f64::min` and `f64::max` are unnecessary.
        let low = if other.low < self.low { other.low } else { self.low };
        let high = if other.high > self.high { other.high } else { self.high };
        Self { low, high, is_rounded: self.is_rounded | other.is_rounded }
    }
}

impl SampleModel {
    /// Unsigned samples are scaled to the range of the output type, unless they are the heights of a GeoTIFF
    /// (`is_terrain`), which have a unit. `band` is [`ReadOptions::band`](crate::io::ReadOptions::band).
    pub fn new(decoder: &mut Decoder, is_terrain: bool, band: Option<u16>) -> Result<Self, FileErrorKind> {
        // GDAL names a colour that the photometric interpretation does not imply.
        let is_gdal_colour =
            decoder.get_tag_ascii_string(GDAL_METADATA).is_ok_and(|xml| xml.contains(r#"role="colorinterp">Red<"#));
        let band = band.filter(|_| is_terrain && !is_gdal_colour).map(usize::from);
        let mut read_tag_values =
            |tag| decoder.find_tag_unsigned_vec::<u16>(tag).map(Option::unwrap_or_default).map_err(convert_error);
        let get_first_or_one = |values: Vec<u16>| values.first().map_or(1, |&value| usize::from(value));
        let (bits, samples_per_pixel) = (
            get_first_or_one(read_tag_values(Tag::BitsPerSample)?),
            get_first_or_one(read_tag_values(Tag::SamplesPerPixel)?),
        );
        let (numeric_type, sample) = match (get_first_or_one(read_tag_values(Tag::SampleFormat)?), bits) {
            (1 | 4, 1 | 2 | 4 | 8) => (NumericType::Unsigned, SampleType::U8),
            (1 | 4, 3..=16) => (NumericType::Unsigned, SampleType::U16),
            (1 | 4, 17..=32 | 64) => (NumericType::Unsigned, SampleType::F32),
            (2, 1..=16) => (NumericType::Signed, SampleType::I16),
            (2, 17..=32 | 64) => (NumericType::Signed, SampleType::F32),
            (3, 16 | 24 | 32 | 64) => (NumericType::Float, SampleType::F32),
            (format, _) => {
                return Err(FileErrorKind::unsupported(format!("{bits}-bit TIFF samples of format {format}")));
            }
        };

        let photometric = get_first_or_one(read_tag_values(Tag::PhotometricInterpretation)?);
        let photometric = Photometric::from_u16(photometric as u16)
            .ok_or_else(|| FileErrorKind::unsupported(format!("TIFF photometric interpretation {photometric}")))?;
        let extras = read_tag_values(Tag::ExtraSamples)?;
        let get_extra =
            |sample: usize| (sample + extras.len()).checked_sub(samples_per_pixel).map(|index| extras[index]);
        let is_alpha = |sample: usize| matches!(get_extra(sample), Some(1 | 2));
        let is_integer = sample.max_code().is_some();
        // Only the JPEG decoder upsamples subsampled chroma.
        let has_full_chroma = read_tag_values(Tag::ChromaSubsampling)? == [1, 1]
            || read_tag_values(Tag::Compression)? == [CompressionMethod::ModernJPEG.to_u16()];
        let (colour, colour_sample_count, channel_count) = match photometric {
            // GDAL writes colour images of over 8 bits as multiple grey bands.
            Photometric::BlackIsZero if samples_per_pixel >= 3 && !is_alpha(1) && band.is_none() => {
                (ColourModel::Direct, 3, 3)
            }
            Photometric::BlackIsZero | Photometric::TransparencyMask => (ColourModel::Direct, 1, 1),
            Photometric::WhiteIsZero => (ColourModel::WhiteIsZero, 1, 1),
            Photometric::RGB => (ColourModel::Direct, 3, 3),
            Photometric::RGBPalette if is_integer => (ColourModel::Palette(read_tag_values(Tag::ColorMap)?), 1, 3),
            Photometric::CMYK if is_integer => (ColourModel::Cmyk, 4, 3),
            Photometric::YCbCr if is_integer && has_full_chroma => (ColourModel::YCbCr, 3, 3),
            _ => {
                return Err(FileErrorKind::unsupported(format!(
                    "{photometric:?} TIFF with this sample format or subsampling"
                )));
            }
        };
        if samples_per_pixel < colour_sample_count
            || matches!(&colour, ColourModel::Palette(map) if map.len() != 3 << bits)
        {
            return Err(FileErrorKind::corrupt(format!("too few samples or palette entries for {photometric:?}")));
        }
        let band = band.filter(|_| channel_count == 1 && (1..samples_per_pixel).any(|sample| !is_alpha(sample)));
        let first_sample = band.unwrap_or(0);
        if first_sample >= samples_per_pixel {
            return Err(FileErrorKind::MissingBand { band: first_sample + 1, band_count: samples_per_pixel });
        }
        // Paint programs save an alpha channel as one extra sample of unspecified type.
        let unspecified_sample =
            (band.is_none() && samples_per_pixel == colour_sample_count + 1).then_some(colour_sample_count);
        let alpha_sample = (colour_sample_count..samples_per_pixel)
            .find(|&sample| is_alpha(sample) && sample != first_sample)
            .or(unspecified_sample);
        // Some writers of RGBA omit `ExtraSamples`.
        let is_alpha_data = alpha_sample
            .is_some_and(|sample| !is_alpha(sample) && (photometric != Photometric::RGB || !extras.is_empty()));

        let sample = if matches!(colour, ColourModel::Palette(_)) { SampleType::U16 } else { sample };
        let alpha_scale = match (numeric_type, sample.max_code()) {
            (NumericType::Unsigned, max) => f64::from(max.unwrap_or(1)) / compute_max_value(bits),
            _ => 1.0,
        };
        let has_unit = is_terrain && (channel_count == 1 || sample == SampleType::F32);
        let scale = if has_unit { 1.0 } else { alpha_scale };

        // The tag is decimal text, so it must be rounded to the sample type to compare equal.
        let no_data = decoder.get_tag_ascii_string(Tag::GdalNodata).ok().and_then(|text| text.trim().parse().ok());
        let no_data = no_data.map(|value: f64| match (numeric_type, bits) {
            (NumericType::Float, 16) => f16::from_f64(value).into(),
            (NumericType::Float, 32) => (value as f32).into(),
            _ => value,
        });
        let layout = Layout::new(infer_channels(channel_count + usize::from(alpha_sample.is_some())), sample);
        let is_premultiplied = colour == ColourModel::Direct
            && alpha_sample.and_then(get_extra) == Some(ExtraSamples::AssociatedAlpha.to_u16());
        Ok(Self {
            numeric_type,
            colour,
            bits_per_sample: bits,
            samples_per_pixel,
            used_samples: (first_sample..first_sample + colour_sample_count).chain(alpha_sample).collect(),
            is_alpha_data,
            is_alpha_mask: is_terrain && alpha_sample.is_some_and(is_alpha),
            is_premultiplied,
            no_data,
            scale,
            alpha_scale,
            datum: 0.0,
            layout,
        })
    }

    /// Whether the stored bytes equal the output bytes, apart from [`Self::replace_no_data_with_nan`].
    pub fn is_verbatim(&self) -> bool {
        let is_same_type = self.bits_per_sample == 8 * self.layout.sample.bytes()
            && (self.layout.sample == SampleType::F32) == (self.numeric_type == NumericType::Float);
        is_same_type
            && self.colour == ColourModel::Direct
            && self.used_samples.iter().copied().eq(0..self.samples_per_pixel)
    }

    pub fn is_float(&self) -> bool {
        self.numeric_type == NumericType::Float
    }

    /// Replaces the nodata value with NaN in floats that were copied verbatim.
    pub fn replace_no_data_with_nan(&self, texels: &mut [u8]) {
        if let (Some(no_data), SampleType::F32) = (self.no_data, self.layout.sample) {
            let replace_nodata =
                |sample: &mut f32| *sample = if *sample == no_data as f32 { f32::NAN } else { *sample };
            bytemuck::cast_slice_mut(texels).iter_mut().for_each(replace_nodata);
        }
    }

    /// The converted nodata value of an integer image, if the sample type can represent it.
    pub fn get_no_data_code(&self) -> Option<f32> {
        let min_value = if self.numeric_type == NumericType::Signed {
            -compute_max_value(self.bits_per_sample - 1) - 1.0
        } else {
            0.0
        };
        let is_representable = |value: &f64| {
            value.fract() == 0.0 && (0.0..=compute_max_value(self.bits_per_sample)).contains(&(value - min_value))
        };
        let is_preserved = self.layout.sample != SampleType::F32
            && matches!(self.colour, ColourModel::Direct | ColourModel::WhiteIsZero);
        self.no_data
            .filter(|value| is_preserved && is_representable(value))
            .map(|value| libm::round(self.scale_value(value)) as f32)
    }

    /// The offset to subtract, if the heights are so far from 0 that `f32` lost precision within their range.
    pub fn compute_datum(&self, HeightRange { low, high, is_rounded }: HeightRange) -> Option<f64> {
        let is_grey = matches!(self.layout.channels, Channels::Grey | Channels::GreyAlpha);
        (is_grey && is_rounded && low.abs().max(high.abs()) > 2.0 * (high - low)).then_some(low)
    }

    /// Converts a row of native-endian stored samples to `f64`.
    pub fn unpack_row<'a>(&self, row: &[u8], values: impl Iterator<Item = &'a mut f64>) {
        macro_rules! unpack {
            ($type:ty) => {
                values.zip(row.as_chunks().0).for_each(|(value, &bytes)| *value = <$type>::from_ne_bytes(bytes) as f64)
            };
        }
        match (self.numeric_type, self.bits_per_sample) {
            (NumericType::Unsigned, 8) => unpack!(u8),
            (NumericType::Unsigned, 16) => unpack!(u16),
            (NumericType::Unsigned, 32) => unpack!(u32),
            (NumericType::Unsigned, 64) => unpack!(u64),
            (NumericType::Signed, 8) => unpack!(i8),
            (NumericType::Signed, 16) => unpack!(i16),
            (NumericType::Signed, 32) => unpack!(i32),
            (NumericType::Signed, 64) => unpack!(i64),
            (NumericType::Float, 16) => {
                values.zip(row.as_chunks().0).for_each(|(value, &bytes)| *value = f16::from_ne_bytes(bytes).into());
            }
            (NumericType::Float, 32) => unpack!(f32),
            (NumericType::Float, 64) => unpack!(f64),
            (_, 24) => values.zip(row.as_chunks().0).for_each(|(value, &[first, middle, last])| {
                let bytes =
                    if cfg!(target_endian = "big") { [first, middle, last, 0] } else { [last, middle, first, 0] };
                *value = self.convert_leading_bits(u32::from_be_bytes(bytes));
            }),
            // Other depths are packed with the most significant bit first, in either byte order.
            (_, bits) => {
                let (mut bytes, mut pending, mut pending_bits) = (row.iter(), 0u64, 0);
                for value in values {
                    while pending_bits < bits {
                        pending |= u64::from(bytes.next().copied().unwrap_or(0)) << (56 - pending_bits);
                        pending_bits += 8;
                    }
                    *value = self.convert_leading_bits((pending >> 32) as u32);
                    (pending, pending_bits) = (pending << bits, pending_bits - bits);
                }
            }
        }
    }

    /// The value of the sample in the most significant `bits_per_sample` bits of `word`.
    #[inline]
    fn convert_leading_bits(&self, word: u32) -> f64 {
        let shift = 32 - self.bits_per_sample;
        match self.numeric_type {
            NumericType::Unsigned => (word >> shift).into(),
            NumericType::Signed => (word.cast_signed() >> shift).into(),
            // Photoshop's 24-bit float: a sign, 7 exponent bits with a bias of 63, and 16 fraction bits.
            NumericType::Float => {
                let (exponent, fraction) = ((word >> 24 & 0x7f) as i32, f64::from(word >> 8 & 0xffff));
                let magnitude = match exponent {
                    0 => libm::scalbn(fraction, 1 - 63 - 16),
                    0x7f => f64::NAN,
                    _ => libm::scalbn(fraction + 65536.0, exponent - 63 - 16),
                };
                if word >> 31 == 1 { -magnitude } else { magnitude }
            }
        }
    }

    /// Converts a row of unpacked `values` to texels, and extends `range` by its heights.
    pub fn convert_row(&self, values: &[f64], row: &mut [u8], range: &mut HeightRange) {
        // Adding 0.5 and truncating rounds non-negative values to nearest. Signed values are already integers.
        match self.layout.sample {
            SampleType::U8 => self.convert_row_as(values, row, |_, value| (value + 0.5) as u8),
            SampleType::U16 => self.convert_row_as(values, row, |_, value| (value + 0.5) as u16),
            SampleType::I16 => self.convert_row_as(values, row, |_, value| value as i16),
            SampleType::F32 => self.convert_row_as(values, row, |channel, value| {
                if channel > 0 || !(-MAX_HEIGHT_MAGNITUDE..=MAX_HEIGHT_MAGNITUDE).contains(&value) {
                    return value as f32;
                }
                *range =
                    range.union(HeightRange { low: value, high: value, is_rounded: f64::from(value as f32) != value });
                (value - self.datum) as f32
            }),
        }
    }

    fn convert_row_as<T: bytemuck::Pod>(
        &self,
        values: &[f64],
        row: &mut [u8],
        mut quantize: impl FnMut(usize, f64) -> T,
    ) {
        let (samples, channels) = (bytemuck::cast_slice_mut(row), self.layout.channels);
        if self.colour == ColourModel::Direct && self.samples_per_pixel == channels.count() && !channels.has_alpha() {
            // The common case, in which the samples are independent.
            let no_data = self.no_data.filter(|_| self.layout.sample == SampleType::F32).unwrap_or(f64::NAN);
            for (sample, &value) in samples.iter_mut().zip(values) {
                *sample = quantize(0, if value == no_data { f64::NAN } else { value * self.scale });
            }
            return;
        }
        let texels = samples.chunks_exact_mut(channels.count());
        for (pixel, texel) in values.chunks_exact(self.samples_per_pixel).zip(texels) {
            for (channel, sample) in texel.iter_mut().enumerate() {
                *sample = quantize(channel, self.convert_channel(pixel, channel));
            }
        }
    }

    #[inline]
    fn convert_channel(&self, pixel: &[f64], channel: usize) -> f64 {
        if self.layout.channels.has_alpha() && channel + 1 == self.layout.channels.count() {
            return pixel[self.used_samples[self.used_samples.len() - 1]] * self.alpha_scale;
        }
        let pixel = &pixel[self.used_samples[0]..];
        let max = compute_max_value(self.bits_per_sample);
        match &self.colour {
            _ if self.layout.sample == SampleType::F32 && Some(pixel[channel]) == self.no_data => f64::NAN,
            ColourModel::Direct | ColourModel::WhiteIsZero => self.scale_value(pixel[channel]),
            ColourModel::Palette(map) => {
                map[(channel << self.bits_per_sample) + pixel[0].clamp(0.0, max) as usize].into()
            }
            ColourModel::Cmyk => (max - pixel[channel]) * (max - pixel[3]) / max * self.scale,
            ColourModel::YCbCr => {
                // Full-range BT.601, TIFF's default and JPEG's.
                let [per_blue, per_red] = [[0.0, 1.402], [-0.344136, -0.714136], [1.772, 0.0]][channel];
                let neutral = (max + 1.0) / 2.0;
                (pixel[0] + per_blue * (pixel[1] - neutral) + per_red * (pixel[2] - neutral)) * self.scale
            }
        }
    }

    /// Scales a grey or RGB value, and inverts it for white-is-zero.
    fn scale_value(&self, value: f64) -> f64 {
        self.scale
            * match (self.colour == ColourModel::WhiteIsZero, self.numeric_type) {
                (false, _) => value,
                (true, NumericType::Unsigned) => compute_max_value(self.bits_per_sample) - value,
                (true, NumericType::Signed) => -1.0 - value,
                (true, NumericType::Float) => 1.0 - value,
            }
    }
}

/// The maximum unsigned value of `bits` (0 to 64) bits.
fn compute_max_value(bits: usize) -> f64 {
    u64::MAX.checked_shr(64 - bits as u32).unwrap_or(0) as f64
}
