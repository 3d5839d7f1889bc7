//! TIFF decoding: the first image and its mask.

mod bands;
mod chunk_grid;
mod compression;
mod directory;
mod fax;
mod geotiff;
mod lerc;
mod predictor;
mod samples;

use std::sync::Arc;

use image::metadata::Orientation;
use tiff::TiffError;
use tiff::tags::Tag;

use self::bands::decode_bands;
use self::chunk_grid::ChunkGrid;
use self::directory::Decoder;
use self::samples::SampleModel;
use crate::io::decode::{PendingDecode, ReadOptions, StoredImage, holes};
use crate::io::decode_buffer::DecodeBuffer;
use crate::io::input_stream::{InputStream, Source};
use crate::io::{FileErrorKind, Metadata};
use crate::types::Size;

pub fn read_header<'a>(input: InputStream<'a>, options: &ReadOptions) -> Result<PendingDecode<'a>, FileErrorKind> {
    let (source, band) = (input.source(), options.band);
    let mut decoder = directory::open_decoder(input)?;
    let (width, height) = decoder.dimensions().map_err(convert_error)?;
    let size = options.validate_size(width, height)?;
    if decoder.get_tag_u32(Tag::NewSubfileType).ok() == Some(directory::SUBFILE_REDUCED) {
        return Err(FileErrorKind::unsupported("the first image is a preview, as in a camera raw file"));
    }
    let orientation = decoder.get_tag_unsigned(Tag::Orientation).ok().and_then(Orientation::from_exif);
    Ok(PendingDecode::new(size, move || decode_samples(decoder, &source, band, size)).with_orientation(orientation))
}

fn decode_samples(
    mut decoder: Decoder,
    source: &Arc<Source>,
    band: Option<u16>,
    size: Size,
) -> Result<StoredImage, FileErrorKind> {
    let georeference = geotiff::read_georeference(&mut decoder, size, band.unwrap_or(0));
    let is_terrain = georeference.is_some();
    let mut model = SampleModel::new(&mut decoder, is_terrain, band)?;
    let grid = ChunkGrid::new(&mut decoder, size, &model)?;

    let mut is_hole = match read_mask(&mut decoder, source, size, is_terrain)? {
        Some(is_hole) => is_hole,
        None if grid.has_validity() => holes::allocate_flags(size)?,
        None => Vec::new(),
    };
    let mut buffer = DecodeBuffer::new(size, model.layout)?;
    let range = decode_bands(&mut buffer, &mut is_hole, source, &grid, &model)?;
    if let Some(datum) = model.compute_datum(range) {
        model.datum = datum;
        decode_bands(&mut buffer, &mut is_hole, source, &grid, &model)?;
    }

    let metadata_text = decoder.get_tag_ascii_string(Tag::ImageDescription).unwrap_or_default();
    let metadata = Metadata {
        no_data: model.get_no_data_code(),
        datum: model.datum,
        is_alpha_data: model.is_alpha_data,
        is_alpha_mask: model.is_alpha_mask,
        ..Metadata::from_text(metadata_text.as_bytes()).with_georeference(georeference)
    };
    holes::mark_holes(StoredImage { buffer, metadata, is_premultiplied: model.is_premultiplied }, &is_hole)
}

/// Whether each texel is a hole, if the file has a mask directory.
fn read_mask(
    decoder: &mut Decoder,
    source: &Arc<Source>,
    size: Size,
    is_terrain: bool,
) -> Result<Option<Vec<bool>>, FileErrorKind> {
    // Some writers of pictures leave garbage in the last link. In a GeoTIFF, a broken link may hide the mask.
    let location =
        directory::find_mask_directory(decoder).or_else(|error| if is_terrain { Err(error) } else { Ok(None) });
    let Some(location) = location? else { return Ok(None) };
    let mut decoder = directory::open_mask_decoder(InputStream::from_source(source.clone()), location)?;
    holes::validate_mask_size(<[u32; 2]>::from(decoder.dimensions().map_err(convert_error)?).into(), size)?;
    let model = SampleModel::new(&mut decoder, false, None)?;
    let grid = ChunkGrid::new(&mut decoder, size, &model)?;
    let mut mask = DecodeBuffer::new(size, model.layout)?;
    decode_bands(&mut mask, &mut [], source, &grid, &model)?;
    holes::convert_mask_to_flags(mask).map(Some)
}

fn convert_error(error: TiffError) -> FileErrorKind {
    match error {
        TiffError::IoError(error) => error.into(),
        TiffError::UnsupportedError(feature) => FileErrorKind::unsupported(feature),
        other => FileErrorKind::corrupt(other),
    }
}
