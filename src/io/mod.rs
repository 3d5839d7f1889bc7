//! Image codecs, on streams ([`decode()`], [`Decoder`], [`encode()`]) and on files ([`read`], [`write()`]).
//!
//! ```no_run
//! use normalsmith::io::{self, ReadOptions};
//!
//! let terrain = io::read("terrain.tif", &ReadOptions::default())?;
//! println!("{}, with texels of {:?}", terrain.image.size(), terrain.metadata.texel_size);
//! # Ok::<(), io::FileError>(())
//! ```

mod animation;
mod atomic;
mod blocks;
mod decode;
mod decode_buffer;
mod deflate;
mod encode;
mod endian;
mod error;
mod file;
mod file_store;
mod filter;
mod formats;
mod georeference;
mod input_stream;
mod label;
mod metadata;
mod output_stream;
mod packbits;
mod pipes;
mod provenance;
mod sidecars;
mod text;

pub use crate::types::Container;
pub use animation::{AnimationFormat, AnimationTiming};
pub(crate) use atomic::resolve_symlinks;
pub use atomic::{discard_unfinished_files, write_atomically};
pub use blocks::decode_blocks;
pub use decode::{Decoded, DecodedLayers, Decoder, ReadOptions, decode};
pub use encode::{WriteOptions, encode, encode_layers};
pub use error::{FileError, FileErrorKind};
pub(crate) use file::read_ktx2_storage;
pub use file::{
    is_model_path, is_readable_extension, read, read_dimensions, read_layers, read_size, write, write_layers,
};
pub(crate) use file_store::FileStore;
pub use formats::raw::RawLayout;
pub use georeference::{Georeference, GroundScale};
pub use metadata::Metadata;
pub(crate) use pipes::is_descriptor;
pub use pipes::{is_stdin, is_stdout};
pub(crate) use provenance::{
    Provenance, create_checksum_encoder, encode_to_bytes_with_checksum, has_checksum, has_checksum_in_bytes,
    has_same_bytes, is_generated_material_map, read_provenance, write_with_checksum,
};
pub(crate) use sidecars::Sidecars;
pub(crate) use text::decode_unicode;
