//! The stages of a multigrid solver for the least-squares heights of a normal map.
//!
//! A *rise* is the expected height difference from a texel to its right or lower neighbour, as an even fixed-point number.
//! Its lowest bit marks it as *weak*: it touches a hole, or crosses a border that does not wrap. A weak rise only
//! places regions that no other rise connects.
//!
//! Each level merges blocks of 2×2 texels. The heights inside a block are its mean plus offsets that follow from its own
//! rises, so rises without curl are integrated exactly, at any size. Relaxation then spreads the curl.
//!
//! The coarsest level is one texel, whose rises are the *drift*: the height that is gained once around each axis that
//! wraps. The solver lets the heights jump by the drift at the seam, and its last stage subtracts the matching ramp.

pub(crate) mod block_offsets;
pub(crate) mod prolong;
pub(crate) mod relax;
pub(crate) mod restrict;
pub(crate) mod rises;
pub(crate) mod slopes;
pub(crate) mod to_level;

use super::prelude::*;

/// The rise `sum` / 2^`BITS`. Ties round to even, because a bias would add up to a ramp across the image.
#[inline(always)]
fn pack_rise<S: Simd, const BITS: u32>(sum: Lanes<S>, is_weak: Mask<S>) -> Lanes<S> {
    let rise = ((sum + ((sum >> (BITS + 1)) & 1) + ((1 << BITS) - 1)) >> (BITS + 1)) << 1;
    is_weak.select(rise | 1, rise)
}

#[inline(always)]
fn is_weak<S: Simd>(rise: Lanes<S>) -> Mask<S> {
    (rise & 1).simd_ne(0)
}

/// The drift along x and y, from the coarsest rises. It is 0 along an axis that does not wrap.
#[inline(always)]
fn read_drift(rises: InputRows) -> [i32; 2] {
    [X, Y].map(|axis| rises.get_values(0, axis)[0]).map(|rise| if rise & 1 == 0 { rise } else { 0 })
}

/// The values of `line` in the left and in the right column of the blocks that start at block `x`.
#[inline(always)]
fn load_block_columns<S: Simd>(line: Line<S>, x: usize) -> [Lanes<S>; 2] {
    line.load(2 * x).deinterleave(line.load(2 * x + LANES)).into()
}
