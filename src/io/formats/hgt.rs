//! SRTM tiles: headerless big-endian `i16` metres that cover one degree. The borders are shared with the neighbours.

use std::io::Read;

use crate::io::decode::{PendingDecode, StoredImage};
use crate::io::decode_buffer::DecodeBuffer;
use crate::io::endian::Endian;
use crate::io::georeference::{Band, GeoTags, keys};
use crate::io::input_stream::InputStream;
use crate::io::{FileErrorKind, Georeference, Metadata, ReadOptions};
use crate::types::{Channels, Layout, SampleType, Size, TerrainError};

/// The size of a tile of 2 by 1 arc seconds, as used at high latitudes. Other tiles are square.
const NARROW_SIZE: Size = Size::new(1801, 3601);
const WGS_84_CODE: u16 = 4326;

/// Whether a file with this extension and these first bytes is a tile. The signatures of PNG, TIFF and ZIP are not
/// plausible elevations.
pub fn is_tile(extension: &str, prefix: &[u8]) -> bool {
    let is_elevation = |&bytes: &[u8; 2]| matches!(i16::from_be_bytes(bytes), i16::MIN | -12000..=9000);
    extension.eq_ignore_ascii_case("hgt") && prefix.first_chunk().is_none_or(is_elevation)
}

/// Infers the size from the length of `input`. [`create_georeference`] adds the position.
pub fn read_header<'a>(mut input: InputStream<'a>, options: &ReadOptions) -> Result<PendingDecode<'a>, FileErrorKind> {
    let length_bytes = input.length();
    let side = u32::try_from((length_bytes / 2).isqrt()).unwrap_or(0);
    let size =
        [NARROW_SIZE, Size::new(side, side)].into_iter().find(|size| size.width > 1 && 2 * size.area() == length_bytes);
    let size = size.ok_or_else(|| {
        FileErrorKind::corrupt(format!("{length_bytes} bytes are not an SRTM tile, such as 1201x1201 16-bit samples"))
    })?;
    let size = options.validate_size(size.width, size.height)?;
    Ok(PendingDecode::new(size, move || {
        let mut buffer = DecodeBuffer::new(size, Layout::new(Channels::Grey, SampleType::I16))?;
        input.read_exact(buffer.bytes_mut())?;
        buffer.convert_to_native_endian(Endian::Big);
        let georeference = Some(Georeference::from_error(TerrainError::MissingTilePosition, size));
        let metadata = Metadata { no_data: Some(i16::MIN.into()), georeference, ..Metadata::default() };
        Ok(StoredImage { metadata, ..buffer.into() })
    }))
}

/// The georeference of a tile whose `file_name` contains its south-west corner, as `N45E006` or `s09_w078` does.
pub fn create_georeference(file_name: &str, size: Size) -> Option<Georeference> {
    let name = file_name.to_ascii_uppercase().replace(['_', '-'], "");
    let [latitude, longitude] = name.as_bytes().windows(7).find_map(|window| {
        Some([parse_coordinate(&window[..3], *b"NS", -90..90)?, parse_coordinate(&window[3..], *b"EW", -180..180)?])
    })?;
    let [step_x, step_y] = size.sides().map(|side| 1.0 / f64::from(side - 1));
    let mut tags = GeoTags {
        pixel_scale: vec![step_x, step_y, 0.0],
        tiepoints: vec![0.0, 0.0, 0.0, longitude, latitude + 1.0, 0.0],
        ..GeoTags::default()
    };
    let values = [
        (keys::MODEL_TYPE, keys::MODEL_GEOGRAPHIC),
        (keys::RASTER_TYPE, keys::PIXEL_IS_POINT),
        (keys::GEOGRAPHIC_SYSTEM, WGS_84_CODE),
    ];
    tags.set_keys(&values, None);
    Some(Georeference::new(tags, Band { unit_name: Some("m".to_owned()), ..Band::default() }, size))
}

/// Parses a hemisphere, which is one of the `positive` and the `negative` letter, and whole degrees.
fn parse_coordinate(text: &[u8], [positive, negative]: [u8; 2], range: std::ops::Range<i32>) -> Option<f64> {
    let (&letter, digits) = text.split_first()?;
    let magnitude =
        digits.iter().try_fold(0, |value, &digit| Some(10 * value + char::from(digit).to_digit(10)? as i32))?;
    let degrees = (i32::from(letter == positive) - i32::from(letter == negative)) * magnitude;
    ([positive, negative].contains(&letter) && range.contains(&degrees)).then_some(degrees.into())
}
