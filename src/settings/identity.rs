//! The classification of an input: a height source, or a normal map and its encoding.

use std::fmt;

use crate::types::{Green, Orientation, Swizzle};

/// The class of an image's content.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Content {
    /// A greyscale image. Its channels may differ slightly, or in a few texels.
    Height,
    /// A color image that is not a normal map.
    Color,
    /// A tangent-space normal map.
    Normal(Encoding),
    /// Unit vectors that do not face +z: normals in object or world space. Conversion to tangent space needs their
    /// mesh.
    ObjectSpace,
}

impl Content {
    /// The name in messages.
    pub const fn name(&self) -> &'static str {
        match self {
            Self::Height => "greyscale image",
            Self::Color => "color image",
            Self::Normal(_) => "normal map",
            Self::ObjectSpace => "object-space normal map",
        }
    }
}

/// The encoding of a normal map.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Encoding {
    /// The channel layout, with grey counted as red, green and blue. `h` marks a color channel with other data, and `a`
    /// an alpha channel with other data in the sampled texels.
    pub swizzle: Swizzle,
    /// The y-axis convention, OpenGL or DirectX. `None` if the texels are ambiguous.
    pub green: Option<Green>,
    /// The detected or declared faults.
    pub faults: Faults,
    /// Whether samples store n, instead of n / 2 + 1/2: floats from −1 to 1, or `i16` from −32767 to 32767.
    pub signed: bool,
}

/// Common encoding errors in normal maps.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Faults {
    /// The codes are sRGB-encoded, so a flat normal is 188, 188, 255.
    pub gamma: bool,
    /// The codes were decoded as if they were sRGB, so a flat normal is 55, 55, 255.
    pub inverse_gamma: bool,
    /// All three codes were multiplied by a gain below 1, which may vary between texels, as baked occlusion does.
    pub darkened: bool,
    /// z is stored as 0 to 1 rather than −1 to 1.
    pub full_range_z: bool,
    /// After the other faults are repaired, the mean length error still exceeds 3%.
    pub not_unit: bool,
}

impl Faults {
    /// No faults.
    pub const NONE: Self =
        Self { gamma: false, inverse_gamma: false, darkened: false, full_range_z: false, not_unit: false };

    /// Each single fault, with its name.
    pub const NAMED: [(&str, Self); 5] = [
        ("gamma", Self { gamma: true, ..Self::NONE }),
        ("inverse-gamma", Self { inverse_gamma: true, ..Self::NONE }),
        ("darkened", Self { darkened: true, ..Self::NONE }),
        ("full-range-z", Self { full_range_z: true, ..Self::NONE }),
        ("not-unit", Self { not_unit: true, ..Self::NONE }),
    ];

    /// Returns the faults that are in `self` or `other`.
    pub const fn union(self, other: Self) -> Self {
        Self {
            gamma: self.gamma || other.gamma,
            inverse_gamma: self.inverse_gamma || other.inverse_gamma,
            darkened: self.darkened || other.darkened,
            full_range_z: self.full_range_z || other.full_range_z,
            not_unit: self.not_unit || other.not_unit,
        }
    }

    /// Iterates over the names of the faults that are set.
    pub fn iter_names(self) -> impl Iterator<Item = &'static str> {
        Self::NAMED.into_iter().filter(move |&(_, fault)| self.union(fault) == self).map(|(name, _)| name)
    }
}

/// The source of a normal map's y-axis convention, in order of precedence.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum GreenSource {
    /// [`Input::green`](super::Input::green).
    Flag,
    /// Detection from the texels.
    Pixels,
    /// The metadata that this crate writes to its files.
    Metadata,
    /// The file name.
    Name,
    /// The fallback, [`Input::unknown_green`](super::Input::unknown_green).
    Assumed,
}

impl GreenSource {
    /// The name in reports.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Flag => "flag",
            Self::Metadata => "metadata",
            Self::Name => "name",
            Self::Pixels => "pixels",
            Self::Assumed => "assumed",
        }
    }
}

/// The classification of an input, after explicit options, file hints and detection are combined.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Identity {
    /// The content. A normal map's `green` is never `None` here. An input that is declared as a height map is
    /// [`Content::Height`].
    pub content: Content,
    /// For a normal map, the source of its y-axis convention.
    pub green_source: Option<GreenSource>,
    /// Whether the texels contradict the explicit y-axis convention, or without one the metadata or the file name.
    pub green_disputed: bool,
    /// Whether the file name declares a normal map, but the texels hold none. A job rejects such an input.
    pub name_disputed: bool,
    /// Whether a normal map's `h` channel is known to hold heights.
    pub(crate) stores_heights: bool,
    /// The transform that a normal map's texels have undergone, but not its vectors.
    pub(crate) orientation: Orientation,
}

impl Identity {
    pub(crate) fn from_content(content: Content) -> Self {
        let orientation = Orientation::default();
        Self {
            content,
            green_source: None,
            green_disputed: false,
            name_disputed: false,
            stores_heights: false,
            orientation,
        }
    }

    /// The encoding, if the input is a normal map.
    pub const fn encoding(&self) -> Option<Encoding> {
        if let Content::Normal(encoding) = self.content { Some(encoding) } else { None }
    }

    /// A normal map's y-axis convention, unless its source is [`GreenSource::Assumed`].
    pub fn known_green(&self) -> Option<Green> {
        self.encoding()?.green.filter(|_| self.green_source != Some(GreenSource::Assumed))
    }
}

impl fmt::Display for Identity {
    /// Writes a summary such as `normal map, xyz, gamma fault, green down (by its name)`.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.content.name())?;
        let Some(Encoding { swizzle, faults, signed, .. }) = self.encoding() else { return Ok(()) };
        write!(f, ", {}{swizzle}", if signed { "signed " } else { "" })?;
        if let Some((name, _)) = Swizzle::NAMED.iter().find(|named| named.1 == swizzle) {
            write!(f, " ({name})")?;
        }
        faults.iter_names().try_for_each(|fault| write!(f, ", {fault} fault"))?;
        let conflict = match self.green_source {
            _ if !self.green_disputed => "",
            Some(GreenSource::Pixels) => ", which contradict its metadata or name",
            _ => ", contradicted by its pixels",
        };
        match self.known_green().map(Green::name).zip(self.green_source) {
            Some((green, GreenSource::Flag)) => write!(f, ", green {green} (set explicitly{conflict})"),
            Some((green, source)) => write!(f, ", green {green} (by its {}{conflict})", source.name()),
            None => f.write_str(", green unknown"),
        }
    }
}
