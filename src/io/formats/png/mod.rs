//! PNG.

mod decode;
mod encode;
mod fast_path;

pub use decode::read_header;
pub use encode::encode;
