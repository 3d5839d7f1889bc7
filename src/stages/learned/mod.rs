//! The stages of the learned shape: a quantised convolutional network, and the steps before and after it.
//!
//! An *activation* is an integer in 0..=[`MAX_ACTIVATION`]. A word holds four, so a texel holds a *group* of up to 16
//! channels. A plane with several groups interleaves them by row: row `y × group_count + group`.

pub(crate) mod add_detail;
mod byte_dot;
pub(crate) mod convolve;
pub(crate) mod detail_terms;
pub(crate) mod enlarge;
pub(crate) mod features;
pub(crate) mod magnitude;
pub(crate) mod merge_levels;
pub(crate) mod read_prediction;

use super::prelude::*;
use crate::types::{Edge, PlaneDescriptor};

/// With weights in ±127, the sum of two products fits 16 bits.
const MAX_ACTIVATION: i32 = 127;
/// The channels in one texel.
pub(crate) const GROUP_CHANNEL_COUNT: u32 = 16;
/// Added to the local contrast before colours are divided by it, in the half levels of a centred plane: 1/128 of white.
const CONTRAST_FLOOR: i32 = FULL_SCALE / 256;

/// The first and the last row of texels that a stage may read from a plane with `group_count` interleaved groups. The
/// plane's own edge mode cannot clamp them.
fn compute_row_bounds(input: PlaneDescriptor, group_count: u32) -> [i32; 2] {
    if input.edge[Y] == Edge::Wrap { [i32::MIN, i32::MAX] } else { [0, input.side(Y) / group_count as i32 - 1] }
}

/// The interleaved rows of every group of the texel rows `first..=last`, clamped to `bounds`.
#[inline(always)]
fn map_group_rows([first, last]: [i32; 2], [min, max]: [i32; 2], group_count: i32) -> Span {
    Span::new(first.clamp(min, max) * group_count, (last.clamp(min, max) + 1) * group_count)
}
