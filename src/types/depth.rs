//! The bit depth of integer channels.

use crate::types::{Format, Layout, SampleType};

/// The number of bits per channel.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Depth {
    /// Codes of 0 to 255.
    Eight = 8,
    /// Codes of 0 to 65535.
    Sixteen = 16,
}

impl Depth {
    /// The depth of the codes that `format` stores, or that its block encoder takes.
    pub(crate) const fn from_format(format: Format) -> Self {
        if matches!(format, Format::Plain(Layout { sample: SampleType::U16, .. })) {
            Self::Sixteen
        } else {
            Self::Eight
        }
    }

    pub(crate) const fn max_code(self) -> i32 {
        (1 << self as i32) - 1
    }

    pub(crate) const fn to_sample_type(self) -> SampleType {
        match self {
            Self::Eight => SampleType::U8,
            Self::Sixteen => SampleType::U16,
        }
    }
}
