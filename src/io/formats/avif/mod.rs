//! AVIF decoding: the primary image, or the first frame of a sequence.

mod yuv;

use std::borrow::Cow;
use std::io::Read;

use image::metadata::Orientation;
use re_rav1d::dav1d;
use zenavif_parse::{AV1Metadata, AvifParser, CleanAperture, ColorInformation, DecodeConfig, Error, Unstoppable};

use self::yuv::Frame;
use crate::io::FileErrorKind;
use crate::io::decode::{PendingDecode, ReadOptions, StoredImage};
use crate::io::decode_buffer::{DecodeBuffer, infer_channels};
use crate::io::input_stream::InputStream;
use crate::types::{Layout, SampleType, Size};

/// The coded images of a file.
struct Items {
    /// The AV1 streams of equally sized tiles, in rows.
    tiles: Vec<Vec<u8>>,
    column_count: u32,
    /// The size of the tiles together, without their padding. `None` for a single image.
    grid_size: Option<Size>,
    alpha: Option<Vec<u8>>,
}

pub fn read_header<'a>(mut input: InputStream<'a>, options: &ReadOptions) -> Result<PendingDecode<'a>, FileErrorKind> {
    let mut bytes = Vec::new();
    input.read_to_end(&mut bytes)?;
    // `options` limit the size. The other limits guard the tables of a corrupt file.
    let config = DecodeConfig { total_megapixels_limit: None, ..DecodeConfig::default() }.lenient(true);
    let parser = AvifParser::from_bytes_with_config(&bytes, &config, &Unstoppable).map_err(convert_error)?;
    let items = read_items(&parser)?;
    let sequence = AV1Metadata::parse_av1_bitstream(&items.tiles[0]).map_err(convert_error)?;
    let tile_size = options.validate_size(sequence.max_frame_width.get(), sequence.max_frame_height.get())?;
    let coded_size = items.grid_size.map_or(Ok(tile_size), |size| options.validate_size(size.width, size.height))?;
    let [column_count, row_count] = [0, 1].map(|axis| coded_size.sides()[axis].div_ceil(tile_size.sides()[axis]));
    if column_count != items.column_count || u64::from(column_count) * u64::from(row_count) != items.tiles.len() as u64
    {
        return Err(FileErrorKind::corrupt(format!("the tiles of {tile_size} do not cover a {coded_size} grid")));
    }
    let crop = parser.clean_aperture().and_then(|aperture| compute_crop(aperture, coded_size));
    let (origin, size) = crop.unwrap_or(([0; 2], coded_size));

    let channels = infer_channels(if sequence.monochrome { 1 } else { 3 } + usize::from(items.alpha.is_some()));
    let layout = Layout::new(channels, if sequence.bit_depth == 8 { SampleType::U8 } else { SampleType::U16 });
    // The container's description of the colours outranks the stream's.
    let coding = match parser.color_info() {
        Some(&ColorInformation::Nclx { matrix_coefficients, full_range, .. }) => {
            Some((matrix_coefficients, full_range))
        }
        _ => None,
    };
    let is_premultiplied = parser.premultiplied_alpha();
    let decode_samples = move || {
        let mut buffer = DecodeBuffer::new(size, layout)?;
        for (index, tile) in (0..).zip(items.tiles) {
            let tile_origin = [index % column_count * tile_size.width, index / column_count * tile_size.height];
            let offset = [0, 1].map(|axis| i64::from(tile_origin[axis]) - i64::from(origin[axis]));
            Frame::new(decode_picture(tile, tile_size)?, coding).write_colours(&mut buffer, offset)?;
        }
        if let Some(alpha) = items.alpha {
            let offset = origin.map(|coordinate| -i64::from(coordinate));
            Frame::new(decode_picture(alpha, tile_size)?, None).write_alpha(&mut buffer, offset);
        }
        buffer.collapse_grey_rgb();
        Ok(StoredImage { is_premultiplied, ..buffer.into() })
    };
    Ok(PendingDecode::new(size, decode_samples).with_orientation(Some(get_orientation(&parser))))
}

fn read_items(parser: &AvifParser) -> Result<Items, FileErrorKind> {
    let primary = parser.primary_data().map_err(convert_error)?;
    let alpha = parser.alpha_data().transpose().map_err(convert_error)?.map(Cow::into_owned);
    if parser.grid_tile_count() == 0 {
        let (colour, alpha) = if primary.is_empty() {
            parser.frame(0).map(|frame| (frame.data, frame.alpha_data.map(Cow::into_owned))).map_err(convert_error)?
        } else {
            (primary, alpha)
        };
        return Ok(Items { tiles: vec![colour.into_owned()], column_count: 1, grid_size: None, alpha });
    }
    if alpha.is_some() {
        return Err(FileErrorKind::unsupported("an AVIF grid with alpha"));
    }
    // The parser's own grid description is wrong where the tiles overhang the image, so this reads the `ImageGrid`.
    let (last_column, sides) = match primary[..] {
        [0, 0, _, last_column, a, b, c, d] => (last_column, [[0, 0, a, b], [0, 0, c, d]]),
        [0, 1, _, last_column, a, b, c, d, e, f, g, h] => (last_column, [[a, b, c, d], [e, f, g, h]]),
        _ => return Err(FileErrorKind::corrupt("invalid AVIF grid")),
    };
    let tiles = (0..parser.grid_tile_count()).map(|index| parser.tile_data(index).map(Cow::into_owned));
    let tiles = tiles.collect::<Result<_, _>>().map_err(convert_error)?;
    let grid_size = Some(sides.map(u32::from_be_bytes).into());
    Ok(Items { tiles, column_count: u32::from(last_column) + 1, grid_size, alpha })
}

/// The origin and size of the clean aperture, or `None` if it is not whole texels inside the image.
fn compute_crop(aperture: &CleanAperture, coded_size: Size) -> Option<([u32; 2], Size)> {
    let crop_axis = |side: u32, extent: (u32, u32), centre_offset: (i32, u32)| {
        let extent = f64::from(extent.0) / f64::from(extent.1);
        let start = f64::from(centre_offset.0) / f64::from(centre_offset.1) + (f64::from(side) - extent) / 2.0;
        let is_valid = start >= 0.0 && extent >= 1.0 && start + extent <= side.into();
        (is_valid && start.fract() == 0.0 && extent.fract() == 0.0).then_some((start as u32, extent as u32))
    };
    let CleanAperture { width_n, width_d, height_n, height_d, .. } = *aperture;
    let (left, width) = crop_axis(coded_size.width, (width_n, width_d), (aperture.horiz_off_n, aperture.horiz_off_d))?;
    let (top, height) = crop_axis(coded_size.height, (height_n, height_d), (aperture.vert_off_n, aperture.vert_off_d))?;
    Some(([left, top], Size::new(width, height)))
}

/// Combines the anticlockwise rotation with the mirroring that follows it: axis 0 exchanges top and bottom, and axis 1
/// left and right.
fn get_orientation(parser: &AvifParser) -> Orientation {
    use Orientation::*;
    let quarter_turns = parser.rotation().map_or(0, |rotation| usize::from(rotation.angle / 90 % 4));
    let by_rotation = match parser.mirror().map(|mirror| mirror.axis) {
        None => [NoTransforms, Rotate270, Rotate180, Rotate90],
        Some(0) => [FlipVertical, Rotate90FlipH, FlipHorizontal, Rotate270FlipH],
        Some(_) => [FlipHorizontal, Rotate270FlipH, FlipVertical, Rotate90FlipH],
    };
    by_rotation[quarter_turns]
}

fn decode_picture(stream: Vec<u8>, size: Size) -> Result<dav1d::Picture, FileErrorKind> {
    // `send_data` aborts the process on an empty buffer.
    if stream.is_empty() {
        return Err(FileErrorKind::Truncated);
    }
    let mut settings = dav1d::Settings::new();
    // The decoder's own threads would ignore the caller's thread limit.
    settings.set_n_threads(1);
    settings.set_max_frame_delay(1);
    settings.set_all_layers(false);
    settings.set_frame_size_limit(u32::try_from(size.area()).unwrap_or(u32::MAX));
    let picture = dav1d::Decoder::with_settings(&settings).and_then(|mut decoder| {
        match decoder.send_data(stream, None, None, None) {
            Ok(()) | Err(dav1d::Error::Again) => decoder.get_picture().or_else(|error| match error {
                dav1d::Error::Again => decoder.get_picture(),
                other => Err(other),
            }),
            Err(error) => Err(error),
        }
    });
    match picture {
        Ok(picture) if Size::new(picture.width(), picture.height()) == size => Ok(picture),
        Ok(_) => Err(FileErrorKind::unsupported("AVIF frames of different sizes")),
        Err(dav1d::Error::NotEnoughMemory) => Err(FileErrorKind::OutOfMemory(size)),
        Err(_) => Err(FileErrorKind::corrupt("invalid AV1 data")),
    }
}

fn convert_error(error: Error) -> FileErrorKind {
    match error {
        Error::UnexpectedEOF => FileErrorKind::Truncated,
        Error::Io(error) => error.into(),
        Error::Unsupported(feature) => FileErrorKind::unsupported(feature),
        other => FileErrorKind::corrupt(other),
    }
}
