//! Reads the GeoTIFF tags of a directory.

use tiff::tags::Tag;

use super::directory::Decoder;
use crate::io::Georeference;
use crate::io::formats::tiff::GDAL_METADATA;
use crate::io::georeference::{Band, GeoTags};
use crate::types::Size;

/// Bounds the allocation for a text tag.
const MAX_TEXT_BYTES: u64 = 1 << 24;

/// Returns `None` unless the tags position the image. `band_index` selects the band whose scale and unit apply.
pub fn read_georeference(decoder: &mut Decoder, size: Size, band_index: u16) -> Option<Georeference> {
    let [pixel_scale, tiepoints, transformation, double_params] =
        [Tag::ModelPixelScaleTag, Tag::ModelTiepointTag, Tag::ModelTransformationTag, Tag::GeoDoubleParamsTag]
            .map(|tag| decoder.get_tag_f64_vec(tag).unwrap_or_default());
    if pixel_scale.is_empty() && tiepoints.is_empty() && transformation.is_empty() {
        return None;
    }
    let key_directory = decoder.get_tag_u16_vec(Tag::GeoKeyDirectoryTag).unwrap_or_default();
    let ascii_params = read_text(decoder, Tag::GeoAsciiParamsTag).unwrap_or_default();
    let tags = GeoTags { pixel_scale, tiepoints, transformation, key_directory, double_params, ascii_params };
    let band = Band::from_gdal_metadata(&read_text(decoder, GDAL_METADATA).unwrap_or_default(), band_index, &tags);
    Some(Georeference::new(tags, band, size))
}

/// Reads a text tag in any encoding as ASCII. Each byte becomes one character, because keys hold byte offsets.
fn read_text(decoder: &mut Decoder, tag: Tag) -> Option<String> {
    let mut directory = decoder.image_ifd();
    let mut bytes = vec![0; directory.find_entry(tag)?.count().min(MAX_TEXT_BYTES) as usize];
    directory.find_tag_bytes(tag, &mut bytes, 0).ok()?;
    let to_character = |&byte: &u8| match byte {
        0 => '|',
        1..0x80 => byte.into(),
        _ => '?',
    };
    Some(bytes.strip_suffix(&[0]).unwrap_or(&bytes).iter().map(to_character).collect())
}
