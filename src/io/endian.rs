//! Byte order.

use crate::types::SampleType;

/// The order of a sample's bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Endian {
    Little,
    Big,
}

impl Endian {
    pub const NATIVE: Self = if cfg!(target_endian = "big") { Self::Big } else { Self::Little };
}

/// Reverses the bytes of each sample.
pub fn swap_bytes(samples: &mut [u8], sample: SampleType) {
    match sample {
        SampleType::U8 => {}
        SampleType::U16 | SampleType::I16 => {
            samples.as_chunks_mut().0.iter_mut().for_each(|bytes| *bytes = u16::from_be_bytes(*bytes).to_le_bytes());
        }
        SampleType::F32 => {
            samples.as_chunks_mut().0.iter_mut().for_each(|bytes| *bytes = u32::from_be_bytes(*bytes).to_le_bytes());
        }
    }
}
