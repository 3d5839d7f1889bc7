//! The eight rotations and reflections of an image.

/// A rotation or reflection of an image's texels, such as an EXIF orientation. The default leaves them unchanged.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[cfg_attr(target_arch = "wasm32", derive(serde::Serialize, serde::Deserialize))]
pub struct Orientation {
    /// Whether rows and columns are exchanged first.
    pub is_transposed: bool,
    /// Whether the image is then reversed along x, and along y.
    pub flips: [bool; 2],
}
