//! Applying an EXIF orientation.

use image::metadata::Orientation;
use rayon::prelude::*;

use super::StoredImage;
use crate::io::FileErrorKind;
use crate::io::decode_buffer::DecodeBuffer;
use crate::types::{self, Size};

/// Rows transposed together, so that every cache line that is read is used completely.
const BAND_ROW_COUNT: usize = 64;

/// Whether the image is transposed, and whether it is then flipped along x and y.
fn decompose_orientation(orientation: Orientation) -> (bool, [bool; 2]) {
    match orientation {
        Orientation::NoTransforms => (false, [false, false]),
        Orientation::FlipHorizontal => (false, [true, false]),
        Orientation::FlipVertical => (false, [false, true]),
        Orientation::Rotate180 => (false, [true, true]),
        Orientation::Rotate90FlipH => (true, [false, false]),
        Orientation::Rotate90 => (true, [true, false]),
        Orientation::Rotate270 => (true, [false, true]),
        Orientation::Rotate270FlipH => (true, [true, true]),
    }
}

pub fn compute_oriented_size(stored: Size, orientation: Orientation) -> Size {
    if decompose_orientation(orientation).0 { Size::new(stored.height, stored.width) } else { stored }
}

/// Flips are in place. A transposition temporarily allocates a second image.
pub fn apply_orientation(
    mut stored: StoredImage,
    orientation: Orientation,
    is_storage_order: bool,
) -> Result<StoredImage, FileErrorKind> {
    let (is_transposed, flips) = decompose_orientation(orientation);
    let transform_texels = match stored.buffer.layout.texel_bytes() {
        1 => transform_texels::<1>,
        2 => transform_texels::<2>,
        3 => transform_texels::<3>,
        4 => transform_texels::<4>,
        6 => transform_texels::<6>,
        8 => transform_texels::<8>,
        12 => transform_texels::<12>,
        _ => transform_texels::<16>,
    };
    stored.buffer = transform_texels(stored.buffer, is_transposed, flips)?;
    if !is_storage_order {
        stored.metadata.orientation = types::Orientation { is_transposed, flips };
    }
    let georeference = stored.metadata.georeference.take().map(|stored| stored.reorient(is_transposed, flips));
    stored.metadata = stored.metadata.with_georeference(georeference);
    Ok(stored)
}

/// Transposes texels of `N` bytes, and then flips them along x and y.
fn transform_texels<const N: usize>(
    mut buffer: DecodeBuffer,
    is_transposed: bool,
    [flip_x, flip_y]: [bool; 2],
) -> Result<DecodeBuffer, FileErrorKind> {
    if is_transposed {
        let mut transposed = DecodeBuffer::new(Size::new(buffer.size.height, buffer.size.width), buffer.layout)?;
        let (source_width, width) = (buffer.size.width as usize, transposed.size.width as usize);
        let source = buffer.bytes_mut().as_chunks::<N>().0;
        transposed.bytes_mut().as_chunks_mut::<N>().0.par_chunks_mut(BAND_ROW_COUNT * width).enumerate().for_each(
            |(index, band)| {
                for (x, source_row) in source.chunks_exact(source_width).enumerate() {
                    band.chunks_exact_mut(width)
                        .zip(&source_row[index * BAND_ROW_COUNT..])
                        .for_each(|(row, texel)| row[x] = *texel);
                }
            },
        );
        buffer = transposed;
    }
    let width = buffer.size.width as usize;
    let texels = buffer.bytes_mut().as_chunks_mut::<N>().0;
    if flip_y {
        texels.reverse();
    }
    // Reversing all texels flips x too.
    if flip_x != flip_y {
        texels.chunks_exact_mut(width).for_each(<[_]>::reverse);
    }
    Ok(buffer)
}
