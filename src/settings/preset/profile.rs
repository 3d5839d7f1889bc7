//! The engine table: for each preset, how the engine's shaders decode a map, and what its loaders reject.

use super::Preset;
use crate::settings::{Compression, Map, Packing};
use crate::types::BlockFormat::{Astc4x4, Bc2, Bc3, Bc4, Bc5, Bc7, Uastc};
use crate::types::Channels::{Grey, Rg};
use crate::types::Component::{One, X, Y, Z};
use crate::types::Container::{Astc, Dds, Exr, Ktx2, Png, Tga, Tiff};
use crate::types::Format::{Blocks, Plain};
use crate::types::SampleType::{F32, U8, U16};
use crate::types::{Component, Container, Format, Green, GreyComponent, LayerShape, Layout, Size};

/// A row of the engine table.
pub(super) struct Profile {
    pub name: &'static str,
    pub green: Green,
    /// The default compression of a DDS or KTX2 file.
    pub compression: Compression,
    /// The first entry that matches the format of a normal map decides how the engine decodes it.
    pub normal_decoders: &'static [NormalDecoder],
    /// The greyscale maps that the engine does not read as [`Packing::RED`].
    pub packings: &'static [(Map, Packing)],
    /// Each map that the engine's materials have no input for, with the map that they take instead.
    pub replacements: &'static [(Map, Map)],
    /// What the engine does not load correctly, and from which containers.
    pub unsupported: &'static [(&'static [Container], Content)],
    /// Whether it loads every layer of a texture array or a cube map.
    pub loads_layers: fn(Container, Format, LayerShape) -> bool,
}

/// The texture that a rule is tested against.
#[derive(Clone, Copy)]
pub(crate) struct StoredMap {
    pub map: Map,
    pub container: Container,
    pub format: Format,
    pub size: Size,
}

/// A class of textures.
pub(super) struct Content {
    /// Completes "cannot load ... from DDS". `None`: every texture.
    pub description: Option<&'static str>,
    pub matches: fn(StoredMap) -> bool,
}

/// How a shader decodes the normal maps of one class.
pub(super) struct NormalDecoder {
    pub content: Content,
    /// The alternatives for what it must sample in red, green, blue and alpha. `None`: it ignores the channel.
    pub layouts: &'static [[Option<Component>; 4]],
}

const fn describe_content(description: &'static str, matches: fn(StoredMap) -> bool) -> Content {
    Content { description: Some(description), matches }
}

const fn match_content(matches: fn(StoredMap) -> bool) -> Content {
    Content { description: None, matches }
}

const ANY: Content = match_content(|_| true);
const BLOCKS: Content = describe_content("compressed blocks", |texture| matches!(texture.format, Blocks(_)));
const BC7: Content = describe_content("BC7", |texture| texture.format == Blocks(Bc7));
const PARTIAL_BLOCKS: Content =
    describe_content("partial blocks (keep-size with a side that is not a multiple of 4)", |texture| {
        matches!(texture.format, Blocks(_)) && texture.size.sides().iter().any(|side| side % 4 != 0)
    });
const SIXTEEN_BITS: Content =
    describe_content("16-bit samples", |texture| matches!(texture.format, Plain(Layout { sample: U16, .. })));
const PLAIN_GREY: Content = describe_content("one uncompressed channel", |texture| {
    matches!(texture.format, Plain(Layout { channels: Grey, .. }))
});
const PLAIN_RG: Content = describe_content("two uncompressed channels", |texture| {
    matches!(texture.format, Plain(Layout { channels: Rg, .. }))
});
const TEXTURES: &[Container] = &[Dds, Ktx2, Astc];

const RGB: NormalDecoder = NormalDecoder { content: ANY, layouts: &[[Some(X), Some(Y), Some(Z), None]] };
const RG: NormalDecoder = NormalDecoder { content: ANY, layouts: &[[Some(X), Some(Y), None, None]] };
/// z is reconstructed only for a GPU format of two channels. An image file has a blue channel, of 0.
const TWO_CHANNELS: NormalDecoder = NormalDecoder {
    content: match_content(|texture| texture.container.is_gpu_texture() && texture.format.channel_count() == 2),
    ..RG
};
const RG_OR_RGB: &[NormalDecoder] = &[TWO_CHANNELS, RGB];

const VALUE: Option<GreyComponent> = Some(GreyComponent::Value);
const BLACK: Option<GreyComponent> = Some(GreyComponent::Zero);
const WHITE: Option<GreyComponent> = Some(GreyComponent::One);
const GREEN: Packing = Packing([None, VALUE, None, None]);
const BLUE: Packing = Packing([None, None, VALUE, None]);
/// Occlusion, roughness and metallic. White leaves the material's own factor unchanged.
const GLTF_PACKINGS: &[(Map, Packing)] =
    &[(Map::Roughness, Packing([WHITE, VALUE, WHITE, None])), (Map::Metallic, Packing([WHITE, WHITE, VALUE, None]))];
/// As [`GLTF_PACKINGS`], where each map has a texture input of its own.
const SEPARATE_ORM_PACKINGS: &[(Map, Packing)] = &[(Map::Roughness, GREEN), (Map::Metallic, BLUE)];
const ORM_REPLACEMENTS: &[(Map, Map)] = &[(Map::Mask, Map::Orm), (Map::Smoothness, Map::Roughness)];
const UNITY_REPLACEMENTS: &[(Map, Map)] = &[(Map::Orm, Map::Mask)];
const UNITY_PACKINGS: &[(Map, Packing)] = &[
    // Metallic, occlusion, detail mask and smoothness. Red replaces the material's metallic value.
    (Map::Roughness, Packing([BLACK, WHITE, BLACK, Some(GreyComponent::Inverse)])),
    (Map::Smoothness, Packing([BLACK, WHITE, BLACK, VALUE])),
    (Map::Metallic, Packing([VALUE, WHITE, BLACK, WHITE])),
    (Map::Occlusion, GREEN),
    (Map::Height, GREEN),
];

const DEFAULTS: Profile = Profile {
    name: "",
    green: Green::Up,
    compression: Compression::Auto,
    normal_decoders: &[RGB],
    packings: &[],
    replacements: &[],
    unsupported: &[],
    loads_layers: |_, _, _| true,
};

const GLTF: Profile = Profile {
    name: "gltf",
    compression: Compression::Blocks(Uastc),
    packings: GLTF_PACKINGS,
    replacements: ORM_REPLACEMENTS,
    unsupported: &[
        (&[Tga, Tiff, Exr, Dds, Astc], ANY),
        // The rules of `KHR_texture_basisu`.
        (&[Ktx2], describe_content("any format but UASTC", |texture| texture.format != Blocks(Uastc))),
        (&[Ktx2], PARTIAL_BLOCKS),
    ],
    loads_layers: |_, _, _| false,
    ..DEFAULTS
};

const BLENDER: Profile = Profile {
    name: "blender",
    normal_decoders: RG_OR_RGB,
    // It opens 16-bit grey DDS, but reduces it to 8 bits.
    unsupported: &[(&[Ktx2, Astc], ANY), (&[Dds], SIXTEEN_BITS), (&[Dds], PLAIN_RG)],
    loads_layers: |_, _, _| false,
    ..DEFAULTS
};

const GODOT: Profile = Profile {
    name: "godot",
    normal_decoders: &[RG],
    replacements: ORM_REPLACEMENTS,
    unsupported: &[
        (&[Tiff, Astc], ANY),
        (TEXTURES, PARTIAL_BLOCKS),
        // It loads RG8 as luminance and alpha, and RGBA8 only as sRGB or integers.
        (
            &[Ktx2],
            describe_content(
                "several uncompressed 8-bit channels",
                |texture| matches!(texture.format, Plain(Layout { channels, sample: U8 }) if channels != Grey),
            ),
        ),
    ],
    ..DEFAULTS
};

const BEVY: Profile = Profile {
    name: "bevy",
    normal_decoders: &[
        TWO_CHANNELS,
        NormalDecoder { content: match_content(|texture| texture.format == Blocks(Astc4x4)), ..RG },
        RGB,
    ],
    packings: GLTF_PACKINGS,
    replacements: ORM_REPLACEMENTS,
    unsupported: &[
        (&[Astc], ANY),
        (TEXTURES, PARTIAL_BLOCKS),
        // It loads these as one-dimensional textures, which no material binds.
        (
            TEXTURES,
            describe_content("an uncompressed texture with a side of 1", |texture| {
                matches!(texture.format, Plain(_)) && texture.size.sides().contains(&1)
            }),
        ),
        // It loads L8 as an integer format, which no material binds.
        (&[Dds], describe_content("8-bit luminance", |texture| texture.format == Plain(Layout::new(Grey, U8)))),
        // The `image` crate decodes floats only as RGB.
        (&[Exr], PLAIN_GREY),
        (&[Tiff], describe_content("one float channel", |texture| texture.format == Plain(Layout::new(Grey, F32)))),
    ],
    ..DEFAULTS
};

const THREE_JS: Profile = Profile {
    name: "threejs",
    normal_decoders: RG_OR_RGB,
    packings: SEPARATE_ORM_PACKINGS,
    replacements: ORM_REPLACEMENTS,
    unsupported: &[
        // `TIFFLoader` throws on some deflated files, and reduces every file to 8 bits.
        (&[Tiff, Astc], ANY),
        (TEXTURES, PARTIAL_BLOCKS),
        (&[Dds], describe_content("BC4 or BC5", |texture| matches!(texture.format, Blocks(Bc4 | Bc5)))),
        (&[Dds], BC7),
        // From KTX2 it loads RGBA16 only with EXT_texture_norm16, and renders black without it.
        (TEXTURES, SIXTEEN_BITS),
        (&[Dds], PLAIN_GREY),
        (&[Dds], PLAIN_RG),
        (&[Ktx2], describe_content("BC2", |texture| texture.format == Blocks(Bc2))),
    ],
    loads_layers: |container, format, shape| match (format, shape.array_length) {
        // Only its transcoder reads arrays.
        (Blocks(Uastc), Some(_)) => !shape.is_cube_map,
        (Blocks(_), None) => true,
        (Plain(_), None) => container == Dds,
        _ => false,
    },
    ..DEFAULTS
};

const UNITY: Profile = Profile {
    name: "unity",
    packings: UNITY_PACKINGS,
    replacements: UNITY_REPLACEMENTS,
    // Its DDS importer has no Texture Type, so it neither packs a normal map nor flips the rows.
    unsupported: &[(TEXTURES, ANY)],
    ..DEFAULTS
};

const UNITY_RUNTIME: Profile = Profile {
    name: "unity-runtime",
    // x is red × alpha.
    normal_decoders: &[NormalDecoder {
        content: ANY,
        layouts: &[[Some(One), Some(Y), None, Some(X)], [Some(X), Some(Y), None, Some(One)]],
    }],
    packings: UNITY_PACKINGS,
    replacements: UNITY_REPLACEMENTS,
    unsupported: &[(TEXTURES, PARTIAL_BLOCKS)],
    ..DEFAULTS
};

const UNREAL: Profile = Profile {
    name: "unreal",
    green: Green::Down,
    // It compresses textures on import.
    compression: Compression::None,
    normal_decoders: &[RG],
    unsupported: &[(&[Ktx2, Astc], ANY), (&[Dds], BLOCKS)],
    ..DEFAULTS
};

const TORQUE: Profile = Profile {
    name: "torque",
    normal_decoders: &[
        NormalDecoder {
            content: match_content(|texture| texture.format == Blocks(Bc3)),
            layouts: &[[None, Some(Y), None, Some(X)]],
        },
        NormalDecoder {
            content: match_content(|texture| texture.format == Blocks(Bc5)),
            layouts: &[[Some(Y), Some(X), None, None]],
        },
        RGB,
    ],
    packings: SEPARATE_ORM_PACKINGS,
    replacements: ORM_REPLACEMENTS,
    unsupported: &[
        (&[Tiff, Exr, Ktx2, Astc], ANY),
        (&[Dds], BC7),
        (&[Dds], PARTIAL_BLOCKS),
        (&[Dds], SIXTEEN_BITS),
        (&[Dds], PLAIN_RG),
        // It loads a grey image as alpha only. Only its terrain importer reads that as a value.
        (
            &[Png, Tga],
            describe_content("a grey material map", |texture| {
                texture.map != Map::Height && (PLAIN_GREY.matches)(texture)
            }),
        ),
    ],
    loads_layers: |_, _, shape| shape.array_length.is_none(),
    ..DEFAULTS
};

const SOURCE: Profile = Profile {
    name: "source",
    green: Green::Down,
    // Its tools compress textures when they compile them.
    compression: Compression::None,
    unsupported: &[(&[Ktx2, Astc], ANY), (&[Dds], BLOCKS)],
    loads_layers: |_, _, _| false,
    ..DEFAULTS
};

impl Preset {
    pub(super) const fn get_profile(self) -> &'static Profile {
        match self {
            Self::Gltf => &GLTF,
            Self::Blender => &BLENDER,
            Self::Godot => &GODOT,
            Self::Bevy => &BEVY,
            Self::ThreeJs => &THREE_JS,
            Self::Unity => &UNITY,
            Self::UnityRuntime => &UNITY_RUNTIME,
            Self::Unreal => &UNREAL,
            Self::Torque => &TORQUE,
            Self::Source => &SOURCE,
        }
    }
}
