//! The value names, aliases and labels of the enumerated options.

use crate::settings::{Alpha, Backend, Channel, Compression, Kernel, Kind, Map, Preset, Shape, Style, TileOrigin};
use crate::simd::Vectors;
use crate::types::{BlockFormat, Container, Depth, Edge, Green, Quality, SampleType};

/// The names of one value of an enumerated option.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct ValueName {
    /// The canonical name, in lowercase. Parsing ignores case.
    pub name: &'static str,
    /// Other names that parse to the same value.
    pub aliases: &'static [&'static str],
    /// The text for a menu.
    pub label: &'static str,
}

impl ValueName {
    pub(super) const fn new(name: &'static str, label: &'static str) -> Self {
        Self { name, aliases: &[], label }
    }

    const fn with_aliases(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    pub(super) fn matches(&self, text: &str) -> bool {
        self.aliases.iter().chain([&self.name]).any(|name| name.eq_ignore_ascii_case(text.trim()))
    }
}

/// The type of an enumerated option.
pub trait OptionEnum: Copy + PartialEq + 'static {
    /// Each value that the option accepts, with its names.
    const CHOICES: &'static [(Self, ValueName)];

    /// The names of this value, or `None` if the option does not accept it, as with [`Map::Preview`].
    fn get_value_name(self) -> Option<ValueName> {
        Self::CHOICES.iter().find(|(value, _)| *value == self).map(|(_, name)| *name)
    }
}

impl OptionEnum for Alpha {
    const CHOICES: &[(Self, ValueName)] =
        &[(Self::Mask, ValueName::new("mask", "Mask")), (Self::Ignore, ValueName::new("ignore", "Ignore"))];
}

impl OptionEnum for Backend {
    const CHOICES: &[(Self, ValueName)] = &[
        (Self::Auto, ValueName::new("auto", "Auto")),
        (Self::Cpu, ValueName::new("cpu", "CPU")),
        (Self::Gpu, ValueName::new("gpu", "GPU")),
    ];
}

impl OptionEnum for Channel {
    const CHOICES: &[(Self, ValueName)] = &[
        (Self::Luma, ValueName::new("luma", "Luma")),
        (Self::Red, ValueName::new("r", "Red").with_aliases(&["red"])),
        (Self::Green, ValueName::new("g", "Green").with_aliases(&["green"])),
        (Self::Blue, ValueName::new("b", "Blue").with_aliases(&["blue"])),
        (Self::Alpha, ValueName::new("a", "Alpha").with_aliases(&["alpha"])),
        (Self::Terrarium, ValueName::new("terrarium", "Terrarium")),
        (Self::TerrainRgb, ValueName::new("terrain-rgb", "Terrain-RGB")),
    ];
}

impl OptionEnum for Compression {
    const CHOICES: &[(Self, ValueName)] = &[
        (Self::None, ValueName::new("none", "None")),
        (Self::Blocks(BlockFormat::Bc1), ValueName::new("bc1", "BC1").with_aliases(&["dxt1"])),
        (Self::Blocks(BlockFormat::Bc2), ValueName::new("bc2", "BC2").with_aliases(&["dxt3"])),
        (Self::Blocks(BlockFormat::Bc3), ValueName::new("bc3", "BC3").with_aliases(&["dxt5"])),
        (Self::Blocks(BlockFormat::Bc5), ValueName::new("bc5", "BC5").with_aliases(&["ati2"])),
        (Self::Blocks(BlockFormat::Bc7), ValueName::new("bc7", "BC7")),
        (Self::Blocks(BlockFormat::Astc4x4), ValueName::new("astc", "ASTC 4×4")),
        (Self::Blocks(BlockFormat::EacRg11), ValueName::new("eac", "EAC")),
        (Self::Blocks(BlockFormat::Uastc), ValueName::new("uastc", "UASTC")),
    ];
}

impl OptionEnum for Container {
    const CHOICES: &[(Self, ValueName)] = &[
        (Self::Png, ValueName::new(Self::Png.extension(), "PNG")),
        (Self::Tga, ValueName::new(Self::Tga.extension(), "TGA")),
        (Self::Tiff, ValueName::new(Self::Tiff.extension(), "TIFF")),
        (Self::Exr, ValueName::new(Self::Exr.extension(), "EXR")),
        (Self::Dds, ValueName::new(Self::Dds.extension(), "DDS")),
        (Self::Ktx2, ValueName::new(Self::Ktx2.extension(), "KTX2")),
        (Self::Astc, ValueName::new(Self::Astc.extension(), "ASTC")),
    ];
}

impl OptionEnum for Depth {
    const CHOICES: &[(Self, ValueName)] =
        &[(Self::Eight, ValueName::new("8", "8")), (Self::Sixteen, ValueName::new("16", "16"))];
}

impl OptionEnum for Edge {
    const CHOICES: &[(Self, ValueName)] = &[
        (Self::Wrap, ValueName::new("wrap", "Wrap")),
        (Self::Clamp, ValueName::new("clamp", "Clamp")),
        (Self::Mirror, ValueName::new("mirror", "Mirror")),
        (Self::Extend, ValueName::new("extend", "Extend")),
    ];
}

impl OptionEnum for Green {
    const CHOICES: &[(Self, ValueName)] = &[
        (Self::Up, ValueName::new(Self::Up.name(), "Up (OpenGL)").with_aliases(&["gl", "opengl"])),
        (Self::Down, ValueName::new(Self::Down.name(), "Down (DirectX)").with_aliases(&["dx", "directx"])),
    ];
}

impl OptionEnum for Kernel {
    const CHOICES: &[(Self, ValueName)] = &[
        (Self::Scharr, ValueName::new("scharr", "Scharr")),
        (Self::Sobel, ValueName::new("sobel", "Sobel")),
        (Self::Prewitt, ValueName::new("prewitt", "Prewitt")),
        (Self::Central, ValueName::new("central", "Central difference")),
    ];
}

impl OptionEnum for Kind {
    const CHOICES: &[(Self, ValueName)] = &[
        (Self::Height, ValueName::new("height", "Height map or photo")),
        (Self::Normal, ValueName::new("normal", "Normal map")),
    ];
}

impl OptionEnum for Map {
    const CHOICES: &[(Self, ValueName)] = &[
        (Self::Normal, ValueName::new(Self::Normal.name(), "Normal")),
        (Self::Height, ValueName::new(Self::Height.name(), "Height")),
        (Self::Cavity, ValueName::new(Self::Cavity.name(), "Cavity")),
        (Self::Roughness, ValueName::new(Self::Roughness.name(), "Roughness")),
        (Self::Occlusion, ValueName::new(Self::Occlusion.name(), "Ambient occlusion")),
        (Self::Curvature, ValueName::new(Self::Curvature.name(), "Curvature")),
        (Self::Smoothness, ValueName::new(Self::Smoothness.name(), "Smoothness")),
        (Self::Metallic, ValueName::new(Self::Metallic.name(), "Metallic")),
        (Self::Orm, ValueName::new(Self::Orm.name(), "ORM")),
        (Self::Mask, ValueName::new(Self::Mask.name(), "Unity mask")),
        (Self::Packed, ValueName::new(Self::Packed.name(), "Packed")),
    ];
}

impl OptionEnum for Preset {
    const CHOICES: &[(Self, ValueName)] = &[
        (Self::Bevy, ValueName::new(Self::Bevy.name(), "Bevy")),
        (Self::Blender, ValueName::new(Self::Blender.name(), "Blender")),
        (Self::Gltf, ValueName::new(Self::Gltf.name(), "glTF")),
        (Self::Godot, ValueName::new(Self::Godot.name(), "Godot")),
        (Self::Source, ValueName::new(Self::Source.name(), "Source")),
        (Self::ThreeJs, ValueName::new(Self::ThreeJs.name(), "three.js")),
        (Self::Torque, ValueName::new(Self::Torque.name(), "Torque3D")),
        (Self::Unity, ValueName::new(Self::Unity.name(), "Unity")),
        (Self::UnityRuntime, ValueName::new(Self::UnityRuntime.name(), "Unity, loaded at run time")),
        (Self::Unreal, ValueName::new(Self::Unreal.name(), "Unreal")),
    ];
}

impl OptionEnum for Quality {
    const CHOICES: &[(Self, ValueName)] = &[
        (Self::Fast, ValueName::new("fast", "Fast")),
        (Self::Normal, ValueName::new("normal", "Normal")),
        (Self::Best, ValueName::new("best", "Best")),
    ];
}

impl OptionEnum for Shape {
    const CHOICES: &[(Self, ValueName)] =
        &[(Self::Luma, ValueName::new("luma", "Luma")), (Self::Learned, ValueName::new("learned", "Learned"))];
}

impl OptionEnum for Style {
    const CHOICES: &[(Self, ValueName)] = &[
        (Self::Photo, ValueName::new(Self::Photo.name(), "Photo")),
        (Self::Sprite, ValueName::new(Self::Sprite.name(), "Sprite")),
        (Self::PixelArt, ValueName::new(Self::PixelArt.name(), "Pixel art")),
    ];
}

impl OptionEnum for TileOrigin {
    const CHOICES: &[(Self, ValueName)] =
        &[(Self::Top, ValueName::new("top", "Top")), (Self::Bottom, ValueName::new("bottom", "Bottom"))];
}

impl OptionEnum for SampleType {
    const CHOICES: &[(Self, ValueName)] = &[
        (Self::U8, ValueName::new("u8", "8-bit")),
        (Self::U16, ValueName::new("u16", "16-bit")),
        (Self::I16, ValueName::new("i16", "16-bit signed")),
        (Self::F32, ValueName::new("f32", "32-bit float")),
    ];
}

impl OptionEnum for Vectors {
    const CHOICES: &[(Self, ValueName)] = &[
        (Self::Baseline, ValueName::new("baseline", "Baseline")),
        (Self::Avx2, ValueName::new("avx2", "AVX2")),
        (Self::Widest, ValueName::new("widest", "Widest")),
    ];
}
