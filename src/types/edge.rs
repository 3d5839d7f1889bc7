//! Addressing modes outside an image. The WGSL implementation is `shaders/common/edge.wgsl`.

use std::fmt;

/// The sentinel for a texel without a height (nodata).
pub(crate) const HOLE: i32 = i32::MIN;

/// The addressing mode along one axis.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Edge {
    /// The image repeats: for textures that tile.
    Wrap = 0,
    /// The edge texel repeats.
    Clamp = 1,
    /// The image is reflected, like a mirrored-repeat sampler.
    Mirror = 2,
    /// Point reflection, h(−i) = 2h(0) − h(i), so that a ramp keeps its slope. Beyond one reflection, it clamps.
    Extend = 3,
}

/// The in-bounds texels that a coordinate maps to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct MappedCoord {
    pub index: i32,
    /// For [`Edge::Extend`], the border texel whose value the value at `index` is reflected through.
    pub pivot: Option<i32>,
}

impl Edge {
    /// Maps `coord` into an axis of `side` texels.
    #[inline]
    pub(crate) fn map_coord(self, coord: i32, side: i32) -> MappedCoord {
        let last = side - 1;
        let from_index = |index| MappedCoord { index, pivot: None };
        if (0..side).contains(&coord) {
            return from_index(coord);
        }
        let border = coord.clamp(0, last);
        match self {
            Self::Wrap => from_index(coord.rem_euclid(side)),
            Self::Clamp => from_index(border),
            Self::Mirror => {
                let phase = coord.rem_euclid(2 * side);
                from_index(phase.min(2 * side - 1 - phase))
            }
            Self::Extend => MappedCoord { index: (2 * border - coord).clamp(0, last), pivot: Some(border) },
        }
    }
}

/// Returns `2 * pivot - value`, or [`HOLE`] if either is a hole.
#[inline]
pub(crate) fn reflect_height(value: i32, pivot: i32) -> i32 {
    if value == HOLE || pivot == HOLE { HOLE } else { pivot.wrapping_mul(2).wrapping_sub(value) }
}

/// [`reflect`] for a 16-bit plane, which has no holes. A corner value may overflow, but its wrapping differences are
/// still exact.
#[inline]
pub(crate) fn reflect_narrow_height(value: i16, pivot: i16) -> i16 {
    pivot.wrapping_mul(2).wrapping_sub(value)
}

impl fmt::Display for Edge {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(["wrap", "clamp", "mirror", "extend"][*self as usize])
    }
}
