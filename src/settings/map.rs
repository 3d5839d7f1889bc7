//! The maps that a job generates.

use std::fmt;

/// A map that a job can generate.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Map {
    /// Tangent-space normals.
    Normal,
    /// The height that the normals were generated from, for displacement. Holes (nodata) are 0.
    Height,
    /// Darkens crevices: see [`Cavity`](super::Cavity).
    Cavity,
    /// Perceptual roughness: see [`Roughness`](super::Roughness).
    Roughness,
    /// Ambient occlusion: see [`Occlusion`](super::Occlusion).
    Occlusion,
    /// A render of the surface under [`Lighting`](super::Lighting). It is always one level of uncompressed RGB.
    Preview,
    /// Bright where the surface is convex: see [`Curvature`](super::Curvature).
    Curvature,
    /// 1 − [`Self::Roughness`].
    Smoothness,
    /// A constant or a texture: see [`Metallic`](super::Metallic).
    Metallic,
    /// Ambient occlusion, roughness and metallic in red, green and blue, as in glTF.
    Orm,
    /// Unity's mask map: metallic, ambient occlusion, 0 and smoothness in red, green, blue and alpha.
    Mask,
    /// The channels of [`Settings::pack`](super::Settings::pack).
    Packed,
}

impl Map {
    /// Every single map: the normal map and the greyscale ones. It excludes [`Self::PACKED`] and [`Self::Preview`].
    pub const ALL: &[Self] = &[
        Self::Normal,
        Self::Height,
        Self::Cavity,
        Self::Roughness,
        Self::Occlusion,
        Self::Curvature,
        Self::Smoothness,
        Self::Metallic,
    ];

    /// The maps that store a greyscale map in each channel.
    pub const PACKED: &[Self] = &[Self::Orm, Self::Mask, Self::Packed];

    /// The name in the option `maps` and in file names.
    pub const fn name(self) -> &'static str {
        self.get_names()[0]
    }

    /// The suffix in Unreal Engine's asset names, such as the `N` of `T_Rock_N`. It replaces `{suffix}` in the option
    /// `name`.
    pub const fn suffix(self) -> &'static str {
        self.get_names()[1]
    }

    /// Whether it has one value per texel, and so can be a channel of a packed map.
    pub fn is_grey(self) -> bool {
        self != Self::Normal && Self::ALL.contains(&self)
    }

    const fn get_names(self) -> [&'static str; 2] {
        match self {
            Self::Normal => ["normal", "N"],
            Self::Height => ["height", "H"],
            Self::Cavity => ["cavity", "Cavity"],
            Self::Roughness => ["roughness", "R"],
            Self::Occlusion => ["ao", "AO"],
            Self::Preview => ["preview", "Preview"],
            Self::Curvature => ["curvature", "Curvature"],
            Self::Smoothness => ["smoothness", "Smoothness"],
            Self::Metallic => ["metallic", "M"],
            Self::Orm => ["orm", "ORM"],
            Self::Mask => ["mask", "Mask"],
            Self::Packed => ["packed", "Packed"],
        }
    }
}

impl fmt::Display for Map {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}
