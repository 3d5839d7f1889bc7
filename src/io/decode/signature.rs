//! Format detection from the first bytes of a stream.

use std::io::{Read, Seek};

use super::{PendingDecode, ReadOptions};
use crate::io::FileErrorKind;
use crate::io::formats::{ascii_grid, astc, dds, exr, hgt, image_crate, jpeg, ktx2, pfm, png, psd, raw, tga, tiff};
use crate::io::input_stream::InputStream;

/// Covers every signature, and the TGA header.
const PREFIX_BYTES: u64 = 32;

type HeaderReader = for<'a> fn(InputStream<'a>, &ReadOptions) -> Result<PendingDecode<'a>, FileErrorKind>;

#[cfg(feature = "avif")]
const READ_AVIF_HEADER: HeaderReader = crate::io::formats::avif::read_header;
#[cfg(not(feature = "avif"))]
const READ_AVIF_HEADER: HeaderReader = |_, _| Err(FileErrorKind::DisabledFormat { format: "AVIF", feature: "avif" });
#[cfg(feature = "jxl")]
const READ_JXL_HEADER: HeaderReader = crate::io::formats::jxl::read_header;
#[cfg(not(feature = "jxl"))]
const READ_JXL_HEADER: HeaderReader = |_, _| Err(FileErrorKind::DisabledFormat { format: "JPEG XL", feature: "jxl" });

/// How reliably a signature identifies its format.
#[derive(Clone, Copy)]
enum Confidence {
    Certain,
    /// Short enough that the first samples of a raw file can match it by chance.
    Probable,
    /// Also followed by a header that accepts most bytes, so that it is ignored in a raw file.
    Weak,
}

/// Detects the format of `input` and parses its header. `extension` identifies only raw files.
pub fn read_header<'a>(
    mut input: InputStream<'a>,
    extension: &str,
    options: &ReadOptions,
) -> Result<PendingDecode<'a>, FileErrorKind> {
    let mut prefix = Vec::new();
    input.by_ref().take(PREFIX_BYTES).read_to_end(&mut prefix)?;
    input.seek_relative(-(prefix.len() as i64))?;
    if prefix.is_empty() {
        return Err(FileErrorKind::Empty);
    }
    if prefix.starts_with(b"version https://git-lfs") {
        return Err(FileErrorKind::LfsPointer);
    }
    if hgt::is_tile(extension, &prefix) {
        return hgt::read_header(input, options);
    }
    // A stream, such as standard input, has no extension.
    let is_raw_stated = extension.is_empty() && (options.raw_size.is_some() || options.raw_type.is_some());
    let raw_types = raw::get_sample_types(if is_raw_stated { "raw" } else { extension });
    let raw_types = raw_types.map(|types| options.raw_type.map_or(types, raw::get_stated_sample_types));
    match (detect_supported_format(&prefix), raw_types) {
        (Some((_, Confidence::Weak)) | None, Some(sample_types)) => raw::read_header(input, sample_types, options),
        (Some((read_header, Confidence::Probable)), Some(sample_types)) => {
            let source = input.source();
            read_header(input, options)
                .or_else(|_| raw::read_header(InputStream::from_source(source), sample_types, options))
        }
        (Some((read_header, _)), _) => read_header(input, options),
        (None, None) => match detect_unsupported_format(&prefix) {
            Some(name) => Err(FileErrorKind::unsupported(format!("{name} format"))),
            None if tga::is_plausible_header(&prefix) => tga::read_header(input, options),
            None => Err(FileErrorKind::UnknownFormat),
        },
    }
}

fn detect_supported_format(prefix: &[u8]) -> Option<(HeaderReader, Confidence)> {
    use Confidence::{Certain, Probable, Weak};
    Some(match prefix {
        [0x89, b'P', b'N', b'G', b'\r', b'\n', 0x1a, b'\n', ..] => (png::read_header, Certain),
        [0xab, b'K', b'T', b'X', b' ', b'2', b'0', 0xbb, ..] => (ktx2::read_header, Certain),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => (image_crate::read_webp_header, Certain),
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => (image_crate::read_gif_header, Certain),
        [0, 0, 0, 12, b'J', b'X', b'L', b' ', ..] => (READ_JXL_HEADER, Certain),
        [_, _, _, _, b'f', b't', b'y', b'p', brands @ ..] if has_avif_brand(brands) => (READ_AVIF_HEADER, Certain),
        [b'8', b'B', b'P', b'S', 0, 1 | 2, ..] => (psd::read_header, Certain),
        [0x13, 0xab, 0xa1, 0x5c, ..] => (astc::read_header, Probable),
        [b'q', b'o', b'i', b'f', ..] => (image_crate::read_qoi_header, Probable),
        [b'P', b'f' | b'F', b'\n' | b'\r' | b' ', ..] => (pfm::read_header, Probable),
        [0xff, 0x0a, ..] => (READ_JXL_HEADER, Weak),
        [b'D', b'D', b'S', b' ', ..] => (dds::read_header, Probable),
        [0x76, 0x2f, 0x31, 0x01, ..] => (exr::read_header, Probable),
        [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => (tiff::read_header, Probable),
        [0xff, 0xd8, 0xff, ..] => (jpeg::read_header, Probable),
        [b'P', b'1'..=b'7', ..] => (image_crate::read_pnm_header, Probable),
        [b'B', b'M', ..] => (image_crate::read_bmp_header, Probable),
        [b'#', b'?', ..] => (image_crate::read_hdr_header, Probable),
        _ if ascii_grid::has_signature(prefix) => (ascii_grid::read_header, Probable),
        _ => return None,
    })
}

fn has_avif_brand(brands: &[u8]) -> bool {
    brands.as_chunks().0.iter().any(|brand| matches!(brand, b"avif" | b"avis"))
}

/// The name of an unsupported format that is common in texture collections, often with a wrong extension.
fn detect_unsupported_format(prefix: &[u8]) -> Option<&'static str> {
    Some(match prefix {
        [_, _, _, _, b'f', b't', b'y', b'p', ..] => "HEIF or MP4",
        [0, 0, 0, 12, b'j', b'P', b' ', b' ', ..] | [0xff, 0x4f, 0xff, 0x51, ..] => "JPEG 2000",
        [b'g', b'i', b'm', b'p', b' ', b'x', b'c', b'f', ..] => "GIMP XCF",
        [0xab, b'K', b'T', b'X', b' ', b'1', ..] => "KTX 1",
        _ => return None,
    })
}
