//! Normal map stages in 16-bit lanes, which halve the CPU's loads and arithmetic, and the size of the GPU's vector
//! planes.
//!
//! The planner selects these stages when their rounding error is far below an 8-bit code: see `planner/narrow.rs`.

pub(crate) mod blur;
pub(crate) mod component;
pub(crate) mod encode;
pub(crate) mod gradient;
pub(crate) mod gradient_to_normal;
pub(crate) mod height;
mod lanes;
mod length;
pub(crate) mod level;
pub(crate) mod normalise;
pub(crate) mod toksvig;
pub(crate) mod vector;

pub(crate) use lanes::{NARROW_LANES, NarrowLanes};

/// The range of heights that the gradient reads. Under `extend`, a difference across a corner is four times this.
const HEIGHT_RANGE: i32 = 255 << 5;
/// The length of a unit vector: 127.5 codes, with 8 fraction bits.
const UNIT_LENGTH: i32 = 255 << 7;
