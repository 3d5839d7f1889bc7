//! The image formats of glTF, and the texture properties that refer to each.

/// The format of an image, by its signature.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ImageFormat {
    Png,
    Jpeg,
    Webp,
    Avif,
    /// KTX2 with UASTC blocks.
    Uastc,
    /// KTX2 with ETC1S blocks.
    Etc1s,
    /// KTX2 with a Vulkan format.
    Ktx2,
    Dds,
}

/// The property of a texture that holds an image index.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum SourceKind {
    Core,
    Webp,
    Avif,
    Basis,
    Astc,
    Dds,
}

impl ImageFormat {
    pub fn detect(bytes: &[u8]) -> Option<Self> {
        const VK_FORMAT_OFFSET: usize = 12;
        const SUPERCOMPRESSION_OFFSET: usize = 44;
        const BASIS_LZ: &[u8] = &[1, 0, 0, 0];
        let has_bytes =
            |offset: usize, expected: &[u8]| bytes.get(offset..).is_some_and(|rest: &[u8]| rest.starts_with(expected));
        let is_ktx2 = has_bytes(0, b"\xabKTX 20");
        let signatures = [
            (Self::Png, has_bytes(0, b"\x89PNG")),
            (Self::Jpeg, has_bytes(0, b"\xff\xd8\xff")),
            (Self::Webp, has_bytes(0, b"RIFF") && has_bytes(8, b"WEBP")),
            (Self::Avif, has_bytes(4, b"ftypavi")),
            (Self::Etc1s, is_ktx2 && has_bytes(SUPERCOMPRESSION_OFFSET, BASIS_LZ)),
            (Self::Uastc, is_ktx2 && has_bytes(VK_FORMAT_OFFSET, &[0; 4])),
            (Self::Ktx2, is_ktx2),
            (Self::Dds, has_bytes(0, b"DDS ")),
        ];
        signatures.into_iter().find_map(|(format, is_match)| is_match.then_some(format))
    }

    pub fn get_media_type(self) -> &'static str {
        match self {
            Self::Png => "image/png",
            Self::Jpeg => "image/jpeg",
            Self::Webp => "image/webp",
            Self::Avif => "image/avif",
            Self::Uastc | Self::Etc1s | Self::Ktx2 => "image/ktx2",
            Self::Dds => "image/vnd-ms.dds",
        }
    }

    /// The only property that may refer to an image of this format.
    pub fn get_source_kind(self) -> SourceKind {
        match self {
            Self::Png | Self::Jpeg => SourceKind::Core,
            Self::Webp => SourceKind::Webp,
            Self::Avif => SourceKind::Avif,
            Self::Uastc | Self::Etc1s => SourceKind::Basis,
            Self::Ktx2 => SourceKind::Astc,
            Self::Dds => SourceKind::Dds,
        }
    }
}

impl SourceKind {
    /// In order of preference as the input of a conversion.
    pub const ALL: [Self; 6] = [Self::Core, Self::Webp, Self::Avif, Self::Basis, Self::Astc, Self::Dds];

    /// The texture extension whose `source` it is.
    pub fn get_extension(self) -> Option<&'static str> {
        match self {
            Self::Core => None,
            Self::Webp => Some("EXT_texture_webp"),
            Self::Avif => Some("EXT_texture_avif"),
            Self::Basis => Some("KHR_texture_basisu"),
            Self::Astc => Some("EXT_texture_astc"),
            Self::Dds => Some("MSFT_texture_dds"),
        }
    }

    /// The JSON pointer, relative to the texture.
    pub fn get_pointer(self) -> String {
        self.get_extension().map_or("/source".to_owned(), |extension| format!("/extensions/{extension}/source"))
    }
}
