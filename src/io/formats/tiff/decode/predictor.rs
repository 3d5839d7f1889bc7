//! The inverse of TIFF's predictors, and the conversion to native byte order.

use super::compression::ChunkFormat;
use super::samples::SampleModel;
use crate::io::FileErrorKind;

#[derive(Clone, Copy)]
pub enum Predictor {
    None,
    /// Each sample is the difference from the same sample of the previous texel.
    Horizontal,
    /// A row is split into byte planes, the most significant first, whose bytes are differences.
    FloatingPoint,
}

impl Predictor {
    pub fn new(tag_value: u16, model: &SampleModel) -> Result<Self, FileErrorKind> {
        match (tag_value, model.bits_per_sample) {
            (1, _) => Ok(Self::None),
            (2, 8 | 16 | 32 | 64) => Ok(Self::Horizontal),
            (3, _) if model.is_float() => Ok(Self::FloatingPoint),
            (_, bits) => Err(FileErrorKind::unsupported(format!(
                "TIFF predictor {tag_value} on {bits}-bit samples of this format"
            ))),
        }
    }

    /// Converts decompressed `rows` to native-endian samples. `is_swapped`: the file's byte order is not the native one.
    pub fn reconstruct_rows(self, rows: &mut [u8], format: ChunkFormat, is_swapped: bool) {
        let ChunkFormat { sample_count, bits_per_sample, .. } = format;
        if is_swapped && !matches!(self, Self::FloatingPoint) {
            match bits_per_sample {
                16 => reverse_samples::<2>(rows),
                24 => reverse_samples::<3>(rows),
                32 => reverse_samples::<4>(rows),
                64 => reverse_samples::<8>(rows),
                _ => {}
            }
        }
        let mut planes = Vec::new();
        for row in rows.chunks_exact_mut(format.row_bytes()) {
            match (self, bits_per_sample) {
                (Self::None, _) => break,
                (Self::Horizontal, 8) => accumulate_u8(row, sample_count),
                (Self::Horizontal, 16) => accumulate_u16(row, sample_count),
                (Self::Horizontal, 32) => accumulate_u32(row, sample_count),
                (Self::Horizontal, _) => accumulate_u64(row, sample_count),
                (Self::FloatingPoint, _) => {
                    accumulate_u8(row, sample_count);
                    row.clone_into(&mut planes);
                    match bits_per_sample {
                        16 => interleave_byte_planes::<2>(&planes, row),
                        24 => interleave_byte_planes::<3>(&planes, row),
                        32 => interleave_byte_planes::<4>(&planes, row),
                        _ => interleave_byte_planes::<8>(&planes, row),
                    }
                }
            }
        }
    }
}

fn reverse_samples<const N: usize>(bytes: &mut [u8]) {
    bytes.as_chunks_mut::<N>().0.iter_mut().for_each(|sample| sample.reverse());
}

/// Defines a function that replaces each sample of a row with the wrapping sum of its channel up to it.
macro_rules! define_accumulate {
    ($($name:ident: $type:ty),*) => {$(
        fn $name(row: &mut [u8], sample_count: usize) {
            // With a constant channel count, the sums stay in registers.
            fn accumulate_texels<const N: usize>(samples: &mut [[u8; size_of::<$type>()]]) {
                let mut sums: [$type; N] = [0; N];
                for texel in samples.as_chunks_mut::<N>().0 {
                    for (sum, sample) in sums.iter_mut().zip(texel) {
                        *sum = sum.wrapping_add(<$type>::from_ne_bytes(*sample));
                        *sample = sum.to_ne_bytes();
                    }
                }
            }
            let samples = row.as_chunks_mut().0;
            match sample_count {
                1 => accumulate_texels::<1>(samples),
                3 => accumulate_texels::<3>(samples),
                4 => accumulate_texels::<4>(samples),
                _ => (sample_count..samples.len()).for_each(|index| {
                    let previous = <$type>::from_ne_bytes(samples[index - sample_count]);
                    samples[index] = previous.wrapping_add(<$type>::from_ne_bytes(samples[index])).to_ne_bytes();
                }),
            }
        }
    )*};
}
define_accumulate!(accumulate_u8: u8, accumulate_u16: u16, accumulate_u32: u32, accumulate_u64: u64);

fn interleave_byte_planes<const N: usize>(planes: &[u8], row: &mut [u8]) {
    let samples = row.as_chunks_mut::<N>().0;
    let count = samples.len();
    let planes: [&[u8]; N] = std::array::from_fn(|byte| {
        let plane = if cfg!(target_endian = "big") { byte } else { N - 1 - byte };
        &planes[plane * count..][..count]
    });
    for (index, sample) in samples.iter_mut().enumerate() {
        *sample = std::array::from_fn(|byte| planes[byte][index]);
    }
}
