//! One module per file format. Each has `read_header`, which returns a `PendingDecode`, and `encode` if the format
//! can be written.

pub mod apng;
pub mod ascii_grid;
pub mod astc;
#[cfg(feature = "avif")]
pub mod avif;
pub mod dds;
pub mod exr;
pub mod gif;
pub mod hgt;
pub mod image_crate;
pub mod jpeg;
#[cfg(feature = "jxl")]
pub mod jxl;
pub mod ktx2;
pub mod pfm;
pub mod png;
pub mod psd;
pub mod raw;
pub mod tga;
pub mod tiff;
