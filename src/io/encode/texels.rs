//! Conversion of texels to the channel count and byte order of a file.

use std::io::{self, Write};

use crate::io::endian::{Endian, swap_bytes};
use crate::types::{Channels, Format, Layout, SampleType};

/// The number of texels that are converted at once, which fit the CPU cache.
const CHUNK_TEXEL_COUNT: usize = 1 << 16;

/// Converts texels from a texture's layout to the one that a file stores.
#[derive(Debug, Clone, Copy)]
pub struct TexelConverter {
    source: Layout,
    /// The stored layout: the texture's, possibly with one more channel.
    pub layout: Layout,
    endian: Endian,
}

impl TexelConverter {
    /// For image files, which have no RG layout: adds a blue channel of 0.
    pub fn for_image_file(source: Layout, endian: Endian) -> Self {
        let channels = if source.channels == Channels::Rg { Channels::Rgb } else { source.channels };
        Self { source, layout: Layout { channels, ..source }, endian }
    }

    /// For GPU formats, which have no RGB layout: adds an opaque alpha channel.
    fn for_gpu(source: Layout) -> Self {
        let channels = if source.channels == Channels::Rgb { Channels::Rgba } else { source.channels };
        Self { source, layout: Layout { channels, ..source }, endian: Endian::Little }
    }

    /// Returns `texels` if no conversion is needed, or else a converted copy in `scratch`.
    pub fn convert<'a>(&self, texels: &'a [u8], scratch: &'a mut Vec<u8>) -> &'a [u8] {
        let sample = self.source.sample;
        let (adds_channel, swaps_bytes) =
            (self.layout != self.source, self.endian != Endian::NATIVE && sample.bytes() > 1);
        if !adds_channel && !swaps_bytes {
            return texels;
        }
        scratch.resize(texels.len() / self.source.texel_bytes() * self.layout.texel_bytes(), 0);
        match (self.source.channels, sample) {
            _ if !adds_channel => scratch.copy_from_slice(texels),
            (Channels::Rg, SampleType::U8) => append_channel::<2, 3>(texels, scratch, &[0]),
            (Channels::Rg, SampleType::U16 | SampleType::I16) => append_channel::<4, 6>(texels, scratch, &[0; 2]),
            (Channels::Rg, SampleType::F32) => append_channel::<8, 12>(texels, scratch, &[0; 4]),
            (_, SampleType::U8) => append_channel::<3, 4>(texels, scratch, &[255]),
            (_, SampleType::U16 | SampleType::I16) => append_channel::<6, 8>(texels, scratch, &[255; 2]),
            (_, SampleType::F32) => append_channel::<12, 16>(texels, scratch, &1f32.to_ne_bytes()),
        }
        if swaps_bytes {
            swap_bytes(scratch, sample);
        }
        scratch
    }

    /// Converts and writes `texels` in chunks.
    fn write(&self, out: &mut impl Write, texels: &[u8]) -> io::Result<()> {
        let mut scratch = Vec::new();
        let mut chunks = texels.chunks(self.source.texel_bytes() * CHUNK_TEXEL_COUNT);
        chunks.try_for_each(|chunk| out.write_all(self.convert(chunk, &mut scratch)))
    }
}

#[inline(always)]
fn append_channel<const SOURCE_BYTES: usize, const OUTPUT_BYTES: usize>(
    texels: &[u8],
    output: &mut [u8],
    channel_bytes: &[u8],
) {
    for (texel, output) in texels.as_chunks::<SOURCE_BYTES>().0.iter().zip(output.as_chunks_mut::<OUTPUT_BYTES>().0) {
        output[..SOURCE_BYTES].copy_from_slice(texel);
        output[SOURCE_BYTES..].copy_from_slice(channel_bytes);
    }
}

/// The format that DDS and KTX2 store a texture in.
pub fn to_gpu_format(format: Format) -> Format {
    match format {
        Format::Plain(layout) => Format::Plain(TexelConverter::for_gpu(layout).layout),
        Format::Blocks(_) => format,
    }
}

/// Writes a level in its [`to_gpu_format`].
pub fn write_level(out: &mut impl Write, format: Format, bytes: &[u8]) -> io::Result<()> {
    match format {
        Format::Plain(layout) => TexelConverter::for_gpu(layout).write(out, bytes),
        Format::Blocks(_) => out.write_all(bytes),
    }
}

/// Writes a level of 8-bit RGB or RGBA texels as BGRA.
pub fn write_bgra_level(out: &mut impl Write, channels: Channels, bytes: &[u8]) -> io::Result<()> {
    let mut bgra: Vec<[u8; 4]> = Vec::new();
    bytes.chunks(channels.count() * CHUNK_TEXEL_COUNT).try_for_each(|chunk| {
        bgra.clear();
        if channels.has_alpha() {
            bgra.extend(chunk.as_chunks().0.iter().map(|&[r, g, b, a]| [b, g, r, a]));
        } else {
            bgra.extend(chunk.as_chunks().0.iter().map(|&[r, g, b]| [b, g, r, u8::MAX]));
        }
        out.write_all(bgra.as_flattened())
    })
}
