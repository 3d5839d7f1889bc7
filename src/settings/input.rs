//! The kind and encoding of an input, as the user or its file specifies them.

use crate::settings::{Faults, NamedContent};
use crate::types::{Component, Green, Orientation, Result, SettingError, Swizzle};

/// How an input is interpreted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A height map or a photo, from which normals are generated.
    Height,
    /// A tangent-space normal map, which is converted.
    Normal,
}

/// The encoding that a file's metadata or name indicates. It applies unless the texels contradict it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct EncodingHints {
    /// The swizzle in the metadata that this crate writes, which also marks the file as a normal map.
    pub metadata_swizzle: Option<Swizzle>,
    /// The green in that metadata.
    pub metadata_green: Option<Green>,
    /// Whether a grey normal map with alpha is `xxxy` and not `yyyx` unless its texels show otherwise, as is the
    /// convention in ASTC and Basis Universal.
    pub prefers_rrrg: bool,
    /// The green in the file's name: see [`green_from_name`](crate::settings::green_from_name).
    pub file_name_green: Option<Green>,
    /// The content that the file's name declares.
    pub file_name_content: Option<NamedContent>,
    /// The orientation that the decoder applied to the texels. A normal map's vectors are turned with them.
    pub orientation: Orientation,
}

/// The kind and encoding of an input. A field that is `None` is resolved from the texels and the [`EncodingHints`].
///
/// ```
/// use normalsmith::{Green, Input, Settings, Swizzle};
///
/// let input = Input { swizzle: Some(Swizzle::DXT5NM), green: Some(Green::Down), ..Input::default() };
/// let settings = Settings { input, ..Settings::default() };
/// assert!(settings.check().is_ok());
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Input {
    /// A height map or a normal map. Without analysis it is a normal map only if a swizzle is specified.
    pub kind: Option<Kind>,
    /// A normal map's channel layout. Without analysis: `xyz`, or `xy` for two channels.
    pub swizzle: Option<Swizzle>,
    /// A normal map's y-axis convention: up (OpenGL) or down (DirectX).
    pub green: Option<Green>,
    /// The encoding faults to repair. Without analysis: none.
    pub faults: Option<Faults>,
    /// Whether float samples store n instead of n / 2 + 1/2. Without analysis: false. `i16` samples always store n.
    pub signed: Option<bool>,
    /// The green to assume when detection is inconclusive, or `None` to fail. Default: up.
    pub unknown_green: Option<Green>,
    /// What the file's metadata and name indicate.
    pub hints: EncodingHints,
}

impl Default for Input {
    fn default() -> Self {
        Self {
            kind: None,
            swizzle: None,
            green: None,
            faults: None,
            signed: None,
            unknown_green: Some(Green::Up),
            hints: EncodingHints::default(),
        }
    }
}

impl Input {
    pub(crate) fn validate_swizzle(&self) -> Result<()> {
        match self.swizzle {
            Some(swizzle) if !swizzle.contains(Component::X) || !swizzle.contains(Component::Y) => {
                Err(SettingError::IncompleteInputSwizzle { swizzle }.into())
            }
            _ => Ok(()),
        }
    }
}

impl From<Kind> for Input {
    fn from(kind: Kind) -> Self {
        Self { kind: Some(kind), ..Self::default() }
    }
}
