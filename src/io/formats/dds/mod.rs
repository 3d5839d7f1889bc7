//! DDS.

mod decode;
mod encode;
mod legacy;
mod masked;

pub use decode::read_header;
pub use encode::encode;
