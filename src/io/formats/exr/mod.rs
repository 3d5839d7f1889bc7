//! OpenEXR.

mod decode;
mod encode;

pub use decode::read_header;
pub use encode::encode;
