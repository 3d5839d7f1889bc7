//! Headerless single-channel samples, the interchange format of terrain tools.

mod sample_format;
mod width;
mod windows;

use std::fmt;
use std::io::{Read, Seek};

use self::sample_format::SampleWidth;
use self::windows::Windows;
use crate::io::decode::PendingDecode;
use crate::io::decode_buffer::DecodeBuffer;
use crate::io::endian::Endian;
use crate::io::input_stream::InputStream;
use crate::io::{FileErrorKind, ReadOptions};
use crate::types::{Channels, Layout, SampleType, Size};

/// The fewest samples whose inferred width is used. Fewer are square, or else the error lists that width first.
const MIN_INFERRED_SAMPLE_COUNT: u64 = 1024;
/// The most sizes of one sample type that an error lists.
const MAX_LISTED_SIZE_COUNT: usize = 4;

/// One interpretation of a raw file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct RawLayout {
    /// The value for [`ReadOptions::raw_size`].
    pub size: Size,
    /// The value for [`ReadOptions::raw_type`].
    pub sample: SampleType,
    /// The value for [`ReadOptions::raw_big_endian`].
    pub is_big_endian: bool,
}

impl fmt::Display for RawLayout {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let byte_order = if self.is_big_endian { " big-endian" } else { "" };
        write!(f, "{} {}{byte_order}", self.size, format!("{:?}", self.sample).to_lowercase())
    }
}

/// The sample types that `extension` allows, or `None` if it does not denote a raw file. There is one type per sample
/// width: the samples decide whether 16 bits are signed.
pub fn get_sample_types(extension: &str) -> Option<&'static [SampleType]> {
    match extension.to_ascii_lowercase().as_str() {
        "raw" => Some(&[SampleType::U8, SampleType::U16, SampleType::F32]),
        "r16" => Some(&[SampleType::U16]),
        "r32" => Some(&[SampleType::F32]),
        _ => None,
    }
}

/// The single type that [`ReadOptions::raw_type`] allows.
pub fn get_stated_sample_types(sample: SampleType) -> &'static [SampleType] {
    match sample {
        SampleType::U8 => &[SampleType::U8],
        SampleType::U16 => &[SampleType::U16],
        SampleType::I16 => &[SampleType::I16],
        SampleType::F32 => &[SampleType::F32],
    }
}

/// Infers the parts of the layout that `options` do not state from the length and the samples of `input`.
pub fn read_header<'a>(
    mut input: InputStream<'a>,
    sample_types: &'static [SampleType],
    options: &ReadOptions,
) -> Result<PendingDecode<'a>, FileErrorKind> {
    let RawLayout { size, sample, is_big_endian } = infer_layout(&mut input, sample_types, options)?;
    let size = options.validate_size(size.width, size.height)?;
    Ok(PendingDecode::new(size, move || {
        let mut buffer = DecodeBuffer::new(size, Layout::new(Channels::Grey, sample))?;
        input.rewind()?;
        input.read_exact(buffer.bytes_mut())?;
        buffer.convert_to_native_endian(if is_big_endian { Endian::Big } else { Endian::Little });
        Ok(buffer.into())
    }))
}

/// A square of little-endian samples is the default, and only clear evidence in the samples overrides it.
fn infer_layout(
    input: &mut InputStream,
    sample_types: &'static [SampleType],
    options: &ReadOptions,
) -> Result<RawLayout, FileErrorKind> {
    let length_bytes = input.length();
    let list_sizes = |sample: SampleType| {
        let sample_count = length_bytes / sample.bytes() as u64;
        match options.raw_size {
            _ if !length_bytes.is_multiple_of(sample.bytes() as u64) => Vec::new(),
            Some(size) => Vec::from_iter((size.area() == sample_count).then_some(size)),
            None => width::list_sizes(sample_count),
        }
    };
    let mut candidates: Vec<_> = sample_types.iter().map(|&sample| (sample, list_sizes(sample))).collect();
    candidates.retain(|(_, sizes)| !sizes.is_empty());
    let Some((first_sample, first_sizes)) = candidates.first() else {
        return Err(FileErrorKind::RawSizeMismatch { length_bytes, size: options.raw_size, sample_types });
    };
    if options.raw_size.is_some() && options.raw_type.is_some() {
        return Ok(RawLayout { size: first_sizes[0], sample: *first_sample, is_big_endian: options.raw_big_endian });
    }

    let windows = Windows::read(input)?;
    let create_layout = |sample, size| {
        let is_big_endian = options.raw_big_endian || sample_format::is_big_endian(&windows, sample);
        let is_signed = sample == SampleType::U16
            && options.raw_type.is_none()
            && sample_format::is_signed(&windows, is_big_endian);
        RawLayout { size, sample: if is_signed { SampleType::I16 } else { sample }, is_big_endian }
    };
    let is_default = |size: Size| options.raw_size.is_some() || size.width == size.height;
    let default_candidate = candidates.iter().find(|(_, sizes)| is_default(sizes[0]));
    let find_candidate = |bytes| candidates.iter().find(|(sample, _)| sample.bytes() == bytes);
    let mut best_guess = None;
    let mut select_layout = |(sample, sizes): &(SampleType, Vec<Size>)| {
        let layout = create_layout(*sample, sizes[0]);
        let is_small_square = is_default(sizes[0]) && sizes[0].area() < MIN_INFERRED_SAMPLE_COUNT;
        let size = if options.raw_size.is_some() || is_small_square {
            sizes[0]
        } else {
            width::infer_size(&windows, layout, sizes)?
        };
        best_guess = Some(RawLayout { size, ..layout });
        best_guess.filter(|_| is_default(size) || size.area() >= MIN_INFERRED_SAMPLE_COUNT)
    };

    let is_type_known = options.raw_type.is_some() || sample_types.len() == 1 && default_candidate.is_some();
    let layout = match sample_format::detect_sample_width(&windows, length_bytes) {
        _ if is_type_known => select_layout(&candidates[0]),
        SampleWidth::Interleaved => None,
        _ if options.raw_size.is_some() => select_layout(&candidates[0]),
        SampleWidth::Bytes(bytes) => find_candidate(bytes).and_then(select_layout),
        SampleWidth::Unknown if sample_types.len() == 1 => select_layout(&candidates[0]),
        SampleWidth::Unknown => default_candidate.and_then(select_layout).filter(|layout| is_default(layout.size)),
    };
    layout.ok_or_else(|| {
        let list_layouts = |(sample, sizes): &(SampleType, Vec<Size>)| {
            let layout = create_layout(*sample, sizes[0]);
            Vec::from_iter(sizes.iter().take(MAX_LISTED_SIZE_COUNT).map(|&size| RawLayout { size, ..layout }))
        };
        let others = candidates.iter().flat_map(list_layouts).filter(|&layout| Some(layout) != best_guess);
        FileErrorKind::AmbiguousRawLayout { length_bytes, layouts: best_guess.into_iter().chain(others).collect() }
    })
}
