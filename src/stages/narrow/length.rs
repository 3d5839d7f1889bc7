//! The factor that scales a 16-bit vector to [`UNIT_LENGTH`]. The WGSL implementation is
//! `shaders/stages/narrow/length.wgsl`.

use super::UNIT_LENGTH;
use crate::stages::prelude::*;

/// [`UNIT_LENGTH`] / √`squared_length` in Q16, for `squared_length` between 2^18 and 2^31.
///
/// The square, its root and the quotient are each rounded to 24 significant bits, and the result is truncated.
#[inline(always)]
pub(super) fn compute_scale<S: Simd>(squared_length: Lanes<S>) -> Lanes<S> {
    to_integers(Floats::splat(squared_length.token(), (UNIT_LENGTH << 16) as f32) / to_floats(squared_length).sqrt())
}
