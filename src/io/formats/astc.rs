//! Arm's `.astc` format: a 16-byte header and one level of blocks. It has no field for metadata.

use std::io::{self, Read, Write};

use crate::io::blocks::{ASTC_BLOCK_SIZES, MobileFormat};
use crate::io::decode::{PendingDecode, ReadOptions, StoredImage};
use crate::io::input_stream::InputStream;
use crate::io::{FileErrorKind, Metadata};
use crate::types::Texture;

const SIGNATURE: [u8; 4] = [0x13, 0xab, 0xa1, 0x5c];

pub fn read_header<'a>(mut input: InputStream<'a>, options: &ReadOptions) -> Result<PendingDecode<'a>, FileErrorKind> {
    let mut header = [0; 16];
    input.read_exact(&mut header)?;
    let (block_size, block_depth) = ([header[4], header[5]], header[6]);
    // Each side has 24 bits.
    let [width, height, depth] =
        [7, 10, 13].map(|offset| u32::from_le_bytes([header[offset], header[offset + 1], header[offset + 2], 0]));
    if depth > 1 || block_depth > 1 {
        return Err(FileErrorKind::multiple_images("a volume"));
    }
    if !ASTC_BLOCK_SIZES.contains(&block_size) {
        return Err(FileErrorKind::corrupt(format!("invalid ASTC block size {block_size:?}")));
    }
    let size = options.validate_size(width, height)?;
    Ok(PendingDecode::new(size, move || {
        let mut buffer = MobileFormat::Astc(block_size).decode_level(&mut input, size)?;
        buffer.drop_redundant_channels();
        Ok(StoredImage { metadata: Metadata { prefers_rrrg: true, ..Metadata::default() }, ..buffer.into() })
    }))
}

/// `texture` must be one level of ASTC 4×4.
pub fn encode(output: &mut impl Write, texture: &Texture) -> io::Result<()> {
    let [width, height, depth] = [texture.size().width, texture.size().height, 1].map(u32::to_le_bytes);
    output.write_all(&[&SIGNATURE[..], &[4, 4, 1], &width[..3], &height[..3], &depth[..3]].concat())?;
    output.write_all(texture.bytes())
}
