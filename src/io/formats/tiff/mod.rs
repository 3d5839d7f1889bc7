//! TIFF.

mod decode;
mod encode;

pub use decode::read_header;
pub use encode::encode;

/// GDAL's XML, which may give the unit of heights, and the scale of stored values in that unit.
const GDAL_METADATA: tiff::tags::Tag = tiff::tags::Tag::Unknown(42112);
