//! Deflate and zlib, for all formats. `docs/files.md` has the measurements behind each choice of implementation.

pub mod backend;
mod block;
mod compressor;
mod huffman;
mod literal_inflater;
mod pair_table;

pub use compressor::{Compressor, ZLIB_HEADER, append_zlib_trailer, get_strip_bytes};
pub use literal_inflater::LiteralInflater;
