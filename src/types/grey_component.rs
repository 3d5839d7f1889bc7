//! The contents of a greyscale map's channels.

/// The content of one channel of a greyscale map.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum GreyComponent {
    /// The map's value.
    Value,
    /// 1 − the value, such as smoothness for roughness.
    Inverse,
    /// The lowest code.
    Zero,
    /// The highest code.
    One,
}
