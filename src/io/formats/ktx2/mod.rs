//! KTX2.

mod decode;
mod descriptor;
mod encode;
mod etc1s;
mod texel_format;

pub use decode::{read_header, read_storage};
pub use encode::encode;
