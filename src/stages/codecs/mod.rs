//! Block compression: swizzled 8-bit codes in, the 32-bit words of a compressed block out.
//!
//! Each [`Codec`](crate::types::Codec) family has one stage. The CPU encodes one block per vector lane. Every result is
//! defined in integers, and errors are measured against the unrounded decode.

mod astc;
mod bc1;
mod bc4;
mod bc7;
mod block;
mod compress_bc7;
mod compress_channels;
mod compress_colour;
mod compress_uastc;
mod eac;
mod levels;
mod modes;
mod palette;
mod seeds;
mod texels;
mod uastc;
mod uastc_hints;
mod unit_disk;

pub(crate) use astc::CompressAstc;
pub(crate) use compress_bc7::CompressBc7;
pub(crate) use compress_channels::CompressChannels;
pub(crate) use compress_colour::CompressColour;
pub(crate) use compress_uastc::CompressUastc;
pub(crate) use eac::CompressEac;
