//! The channel layout and y-axis convention of a normal map.

use std::fmt;
use std::str::FromStr;

use crate::types::{Channels, Error, Result, SettingError};

/// The y-axis convention: the direction of a normal's +y in the image.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[cfg_attr(target_arch = "wasm32", derive(serde::Serialize, serde::Deserialize))]
pub enum Green {
    /// Towards the top: OpenGL, glTF, Blender, Godot, Bevy and Unity.
    #[default]
    Up,
    /// Towards the bottom: DirectX and Unreal.
    Down,
}

impl Green {
    /// `up` or `down`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Up => "up",
            Self::Down => "down",
        }
    }
}

/// The content of one channel.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(target_arch = "wasm32", derive(serde::Serialize, serde::Deserialize))]
pub enum Component {
    /// The normal's x: `x`.
    X,
    /// The normal's y: `y`.
    Y,
    /// The normal's z: `z`.
    Z,
    /// The height: `h`.
    Height,
    /// The source's alpha: `a`.
    Alpha,
    /// The lowest code: `0`.
    Zero,
    /// The highest code: `1`.
    One,
}

const LETTERS: [(char, Component); 7] = [
    ('x', Component::X),
    ('y', Component::Y),
    ('z', Component::Z),
    ('h', Component::Height),
    ('a', Component::Alpha),
    ('0', Component::Zero),
    ('1', Component::One),
];

/// The accepted text, for error messages.
const SYNTAX: &str = "two to four of x y z h a 0 1, or one of dxt5nm, gggr, xgxr, ogxr, xgbr, rrrg";

/// The contents of red, green, and optionally blue and alpha. Parses from letters (`"xyzh"`) or a name (`"dxt5nm"`).
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(target_arch = "wasm32", derive(serde::Serialize, serde::Deserialize))]
pub struct Swizzle {
    /// The entries from index `count` on are `Zero`.
    components: [Component; 4],
    count: usize,
}

impl Swizzle {
    /// The standard RGB normal map.
    pub const XYZ: Self = Self::from_components([Component::X, Component::Y, Component::Z]);
    /// RGB with the source's alpha.
    pub const XYZA: Self = Self::from_components([Component::X, Component::Y, Component::Z, Component::Alpha]);
    /// Two channels; the shader reconstructs z.
    pub const XY: Self = Self::from_components([Component::X, Component::Y]);
    /// Two channels, y first.
    pub const YX: Self = Self::from_components([Component::Y, Component::X]);
    /// `1y0x`, which Unity decodes on every platform.
    pub const DXT5NM: Self = Self::from_components([Component::One, Component::Y, Component::Zero, Component::X]);
    /// `yyyx`.
    pub const GGGR: Self = Self::from_components([Component::Y, Component::Y, Component::Y, Component::X]);
    /// `1y1x`.
    pub const XGXR: Self = Self::from_components([Component::One, Component::Y, Component::One, Component::X]);
    /// `0y1x`.
    pub const OGXR: Self = Self::from_components([Component::Zero, Component::Y, Component::One, Component::X]);
    /// `1yzx`.
    pub const XGBR: Self = Self::from_components([Component::One, Component::Y, Component::Z, Component::X]);
    /// `xxxy`, the two-channel form of ASTC and Basis Universal.
    pub const RRRG: Self = Self::from_components([Component::X, Component::X, Component::X, Component::Y]);

    /// The swizzles that have a name.
    pub const NAMED: [(&str, Self); 6] = [
        ("dxt5nm", Self::DXT5NM),
        ("gggr", Self::GGGR),
        ("xgxr", Self::XGXR),
        ("ogxr", Self::OGXR),
        ("xgbr", Self::XGBR),
        ("rrrg", Self::RRRG),
    ];

    /// Creates a swizzle from two to four components.
    pub const fn from_components<const N: usize>(initial: [Component; N]) -> Self {
        const { assert!(2 <= N && N <= 4) };
        let mut components = [Component::Zero; 4];
        components.split_at_mut(N).0.copy_from_slice(&initial);
        Self { components, count: N }
    }

    /// The two to four components, red first.
    pub fn components(&self) -> &[Component] {
        &self.components[..self.count]
    }

    /// The index of the first channel that holds `component`. Red is 0.
    pub fn position(&self, component: Component) -> Option<usize> {
        self.components().iter().position(|&stored| stored == component)
    }

    /// Whether any channel holds `component`.
    pub fn contains(&self, component: Component) -> bool {
        self.position(component).is_some()
    }

    /// Returns the swizzle with `replacement` in each channel that holds `component`, which must not be `Zero`.
    pub(crate) fn replace_component(self, component: Component, replacement: Component) -> Self {
        Self {
            components: self.components.map(|stored| if stored == component { replacement } else { stored }),
            ..self
        }
    }

    /// Returns the channel to read `component` from. Among duplicates it prefers green or alpha, which have the most
    /// precision under block compression.
    pub(crate) fn find_preferred_channel(&self, component: Component) -> Option<usize> {
        match component {
            _ if self.components[1] == component => Some(1),
            Component::Height => self.position(component),
            _ => self.components().iter().rposition(|&stored| stored == component),
        }
    }

    /// Returns the sample index of [`Self::find_preferred_channel`] in a texel with `channels`, or `None` if that
    /// channel is absent. Grey counts as red, green and blue.
    pub(crate) fn find_stored_channel(&self, component: Component, channels: Channels) -> Option<usize> {
        match (self.find_preferred_channel(component)?, channels) {
            (3, _) => channels.has_alpha().then(|| channels.count() - 1),
            (_, Channels::Grey | Channels::GreyAlpha) => Some(0),
            (color, _) => (color < channels.count()).then_some(color),
        }
    }

    /// Keeps at most the first `count` components. `count` must be at least 2.
    pub(crate) fn truncate(mut self, count: usize) -> Self {
        self.count = self.count.min(count);
        self.components[self.count..].fill(Component::Zero);
        self
    }
}

impl fmt::Display for Swizzle {
    /// Writes one letter per component.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let to_letter = |component: &Component| LETTERS.iter().find(|entry| entry.1 == *component).map(|entry| entry.0);
        f.pad(&self.components().iter().filter_map(to_letter).collect::<String>())
    }
}

impl FromStr for Swizzle {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let lowercase = text.trim().to_lowercase();
        if let Some((_, swizzle)) = Self::NAMED.iter().find(|(name, _)| *name == lowercase) {
            return Ok(*swizzle);
        }
        let parse_letter = |letter| LETTERS.iter().find(|entry| entry.0 == letter).map(|entry| entry.1);
        match lowercase.chars().map(parse_letter).collect::<Option<Vec<_>>>().as_deref() {
            Some(&[r, g]) => Ok(Self::from_components([r, g])),
            Some(&[r, g, b]) => Ok(Self::from_components([r, g, b])),
            Some(&[r, g, b, a]) => Ok(Self::from_components([r, g, b, a])),
            _ => Err(SettingError::InvalidSyntax { option: "swizzle", text: text.into(), expected: SYNTAX }.into()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parse_error_lists_every_letter_and_name() {
        let message = "q".parse::<Swizzle>().unwrap_err().to_string();
        assert!(message.contains(&LETTERS.map(|(letter, _)| letter.to_string()).join(" ")), "{message}");
        assert!(Swizzle::NAMED.iter().all(|(name, _)| message.contains(name)), "{message}");
    }
}
