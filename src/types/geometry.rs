//! Sizes and rectangles, in texels. The origin is the top left corner, and y increases downward.

use std::fmt;
use std::str::FromStr;

use crate::types::{Error, Result, SettingError};

/// The maximum width or height. Coordinates are `i32`, which must hold a mirrored period (twice the side) plus margins.
pub(crate) const MAX_SIDE: u32 = 1 << 29;

/// A width and a height.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(target_arch = "wasm32", derive(serde::Serialize, serde::Deserialize))]
pub struct Size {
    /// The number of columns.
    pub width: u32,
    /// The number of rows.
    pub height: u32,
}

impl Size {
    /// Creates a size.
    pub const fn new(width: u32, height: u32) -> Self {
        Self { width, height }
    }

    /// The number of texels.
    pub const fn area(self) -> u64 {
        self.width as u64 * self.height as u64
    }

    /// The size of mipmap level `level`. Each level halves both sides, rounding down, to a minimum of 1.
    pub fn get_mip_size(self, level: u32) -> Self {
        self.map(|side| side.checked_shr(level).unwrap_or(0).max(1))
    }

    /// The number of levels in a full mipmap chain, down to 1×1.
    pub fn mip_count(self) -> u32 {
        self.width.max(self.height).max(1).ilog2() + 1
    }

    /// Applies `transform` to the width and the height.
    pub(crate) fn map(self, transform: impl Fn(u32) -> u32) -> Self {
        Self::new(transform(self.width), transform(self.height))
    }

    /// The component-wise maximum.
    #[cfg(gpu)]
    pub(crate) fn component_max(self, other: Self) -> Self {
        Self::new(self.width.max(other.width), self.height.max(other.height))
    }

    pub(crate) const fn sides(self) -> [u32; 2] {
        [self.width, self.height]
    }
}

impl From<[u32; 2]> for Size {
    fn from([width, height]: [u32; 2]) -> Self {
        Self { width, height }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

impl FromStr for Size {
    type Err = Error;

    /// Parses `WIDTHxHEIGHT`.
    fn from_str(text: &str) -> Result<Self> {
        let parse_side = |side: &str| side.trim().parse().ok().filter(|&side| side > 0);
        text.split_once(['x', 'X', '×'])
            .and_then(|(width, height)| Some(Self::new(parse_side(width)?, parse_side(height)?)))
            .ok_or_else(|| {
                SettingError::InvalidSyntax {
                    option: "size",
                    text: text.into(),
                    expected: "WIDTHxHEIGHT, such as 512x256",
                }
                .into()
            })
    }
}

/// A rectangle of texels.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Rect {
    /// The leftmost column.
    pub x: u32,
    /// The top row.
    pub y: u32,
    /// The width and height.
    pub size: Size,
}

impl Rect {
    /// Creates a rectangle whose top-left texel is (`x`, `y`).
    pub const fn new(x: u32, y: u32, width: u32, height: u32) -> Self {
        Self { x, y, size: Size::new(width, height) }
    }

    /// The bounding rectangle of both.
    #[cfg(gpu)]
    pub(crate) fn union(self, other: Self) -> Self {
        let (x, y) = (self.x.min(other.x), self.y.min(other.y));
        let right = (self.x + self.size.width).max(other.x + other.size.width);
        Self::new(x, y, right - x, (self.y + self.size.height).max(other.y + other.size.height) - y)
    }

    /// Whether the rectangle lies inside an image of size `bounds`.
    pub(crate) fn is_inside(self, bounds: Size) -> bool {
        let is_inside = |start: u32, length, side| start.checked_add(length).is_some_and(|end| end <= side);
        is_inside(self.x, self.size.width, bounds.width) && is_inside(self.y, self.size.height, bounds.height)
    }
}

impl From<Size> for Rect {
    fn from(size: Size) -> Self {
        Self { x: 0, y: 0, size }
    }
}
