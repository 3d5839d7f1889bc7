//! The description of a plane: its size, texel type and addressing mode.

use crate::types::{Depth, Edge, Layout, SampleType, Size};

/// The integer type that holds a channel in memory. Stages see it as an `i32`, unless it is narrow.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum ChannelType {
    U8,
    U16,
    I16,
    /// An `i16` that the CPU's rows hold as such. Only the narrow stages read and write it.
    Narrow,
    /// Any 32 bits, including those of a float.
    Word,
}

/// The texel type of a plane.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Texel {
    /// 1 to 4.
    pub channels: usize,
    pub channel_type: ChannelType,
}

impl Texel {
    pub const fn words(channels: usize) -> Self {
        Self { channels, channel_type: ChannelType::Word }
    }

    pub const fn codes(channels: usize, depth: Depth) -> Self {
        Self { channels, channel_type: if matches!(depth, Depth::Eight) { ChannelType::U8 } else { ChannelType::U16 } }
    }

    /// Whether it holds the codes of an image.
    #[cfg(gpu)]
    pub const fn is_code(self) -> bool {
        matches!(self.channel_type, ChannelType::U8 | ChannelType::U16)
    }

    pub const fn channel_bytes(self) -> usize {
        match self.channel_type {
            ChannelType::U8 => 1,
            ChannelType::U16 | ChannelType::I16 | ChannelType::Narrow => 2,
            ChannelType::Word => 4,
        }
    }

    pub const fn bytes(self) -> usize {
        self.channels * self.channel_bytes()
    }
}

impl From<Layout> for Texel {
    fn from(layout: Layout) -> Self {
        let width = match layout.sample {
            SampleType::U8 => ChannelType::U8,
            SampleType::U16 => ChannelType::U16,
            SampleType::I16 => ChannelType::I16,
            SampleType::F32 => ChannelType::Word,
        };
        Self { channels: layout.channels.count(), channel_type: width }
    }
}

/// The size, texel type and addressing mode of a plane.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct PlaneDescriptor {
    pub size: Size,
    pub texel: Texel,
    /// The addressing mode for reads past the borders, per axis.
    pub edge: [Edge; 2],
}

impl PlaneDescriptor {
    pub const fn with_texel(self, texel: Texel) -> Self {
        Self { texel, ..self }
    }

    pub const fn with_size(self, size: Size) -> Self {
        Self { size, ..self }
    }

    pub const fn with_edge(self, edge: [Edge; 2]) -> Self {
        Self { edge, ..self }
    }

    /// The side along `axis`, as a coordinate.
    pub const fn side(&self, axis: usize) -> i32 {
        self.size.sides()[axis] as i32
    }
}
