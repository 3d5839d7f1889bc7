//! The format table: one row of properties for each block-compressed format.

/// A block-compressed format, always UNORM and linear. Each block holds 4×4 texels.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BlockFormat {
    /// RGB at 4 bits per texel (DXT1).
    Bc1,
    /// BC1 colour with 4-bit alpha (DXT3).
    Bc2,
    /// BC1 colour with BC4 alpha (DXT5).
    Bc3,
    /// One channel (ATI1).
    Bc4,
    /// Two BC4 channels (ATI2).
    Bc5,
    /// RGBA at 8 bits per texel, for desktop GPUs (BPTC).
    Bc7,
    /// RGBA at 8 bits per texel, for mobile GPUs: the LDR profile of ASTC.
    Astc4x4,
    /// One channel of ETC2, for mobile GPUs.
    EacR11,
    /// Two [`Self::EacR11`] channels.
    EacRg11,
    /// RGBA in Basis Universal's UASTC LDR 4×4. No GPU samples it: a loader transcodes it to a format that one does.
    Uastc,
}

/// A family of formats that one stage encodes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Codec {
    /// A BC1 colour block, preceded by an optional alpha block.
    Colour(AlphaBlock),
    /// One BC4 block per channel.
    Channels,
    /// One EAC R11 block per channel.
    Eac,
    /// An ASTC block.
    Astc,
    /// A BC7 block.
    Bc7,
    /// A UASTC block.
    Uastc,
}

/// The alpha block of a [`Codec::Colour`] format. `shaders/codecs/compress_colour.wgsl` repeats the discriminants.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum AlphaBlock {
    /// No alpha block: the format is opaque.
    None = 0,
    /// Four bits per texel, without endpoints.
    Explicit = 1,
    /// A BC4 block.
    Interpolated = 2,
}

/// A row of the format table. The accessors of [`BlockFormat`] document the columns.
struct FormatRow {
    name: &'static str,
    block_bytes: usize,
    channel_count: usize,
    codec: Codec,
    endpoint_bits: [u32; 4],
    dxgi_format: Option<u32>,
    vk_format: u32,
}

impl BlockFormat {
    /// Every format.
    pub const ALL: &[Self] = &[
        Self::Bc1,
        Self::Bc2,
        Self::Bc3,
        Self::Bc4,
        Self::Bc5,
        Self::Bc7,
        Self::Astc4x4,
        Self::EacR11,
        Self::EacRg11,
        Self::Uastc,
    ];

    const fn get_row(self) -> FormatRow {
        let (name, block_bytes, channel_count, codec, endpoint_bits, dxgi_format, vk_format) = match self {
            Self::Bc1 => ("bc1", 8, 3, Codec::Colour(AlphaBlock::None), [5, 6, 5, 0], Some(71), 133),
            Self::Bc2 => ("bc2", 16, 4, Codec::Colour(AlphaBlock::Explicit), [5, 6, 5, 0], Some(74), 135),
            Self::Bc3 => ("bc3", 16, 4, Codec::Colour(AlphaBlock::Interpolated), [5, 6, 5, 8], Some(77), 137),
            Self::Bc4 => ("bc4", 8, 1, Codec::Channels, [8, 0, 0, 0], Some(80), 139),
            Self::Bc5 => ("bc5", 16, 2, Codec::Channels, [8, 8, 0, 0], Some(83), 141),
            Self::Bc7 => ("bc7", 16, 4, Codec::Bc7, [0; 4], Some(98), 145),
            Self::Astc4x4 => ("astc", 16, 4, Codec::Astc, [0; 4], None, 157),
            Self::EacR11 => ("eac-r11", 8, 1, Codec::Eac, [0; 4], None, 153),
            Self::EacRg11 => ("eac", 16, 2, Codec::Eac, [0; 4], None, 155),
            Self::Uastc => ("uastc", 16, 4, Codec::Uastc, [0; 4], None, 0),
        };
        FormatRow { name, block_bytes, channel_count, codec, endpoint_bits, dxgi_format, vk_format }
    }

    /// The lowercase name, such as `bc5`.
    pub const fn name(self) -> &'static str {
        self.get_row().name
    }

    /// The size of one block, in bytes.
    pub const fn block_bytes(self) -> usize {
        self.get_row().block_bytes
    }

    /// The number of stored channels, counted from red. It is 3 for BC1, whose 1-bit alpha is always written opaque.
    pub const fn channel_count(self) -> usize {
        self.get_row().channel_count
    }

    /// The `DXGI_FORMAT` value, as used by Direct3D and by the DX10 header of a DDS file. `None`: Direct3D lacks the format.
    pub const fn dxgi_format(self) -> Option<u32> {
        self.get_row().dxgi_format
    }

    /// The `VkFormat` value, as used by Vulkan and by KTX2. UASTC has 0, which is `VK_FORMAT_UNDEFINED`.
    pub const fn vk_format(self) -> u32 {
        self.get_row().vk_format
    }

    /// The codec family, which selects the encoder stage.
    pub(crate) const fn codec(self) -> Codec {
        self.get_row().codec
    }

    /// The bits per endpoint of red, green, blue and alpha. 0: the channel has no endpoints of a fixed width.
    pub(crate) const fn endpoint_bits(self) -> [u32; 4] {
        self.get_row().endpoint_bits
    }
}
