//! Keeps x² + y² ≤ 1 in every texel, whether a decoder returns half floats or 8-bit codes.
//!
//! The code of each texel that decodes outside the disk moves towards the centre, and the block is fitted again, until
//! none is outside. The fit divides the correction between that texel's weights and the endpoints.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::super::texels::{Texels, dot_pairs, splat_halves};
use super::super::unit_disk::{MAX_SHRINK, shrink_texels};
use super::Encoder;
use super::analysis::Analysis;
use super::modes::LaneModes;
use super::search::{Encoding, assign_masked, fit_encoding};
use super::weights::infill_grid;

/// The centre and the radius of the disk, in 1/64 of a code.
const RADIUS: i32 = 255 * 32;
/// The truncation to a half float moves a value under the centre outwards by less than this, in 1/64 of a code.
const HALF_FLOAT_MARGIN: u16 = 5;

/// A conservative test: whether the endpoints' bounding box comes within half a code of the outside of the disk.
#[inline(always)]
pub(super) fn may_exceed<S: Simd>(encoder: &Encoder, endpoints: &[[S::i32s; 2]; 4]) -> S::mask32s {
    let mut squared_length = S::i32s::splat(endpoints[0][0].token(), 0);
    for channel in encoder.disk_channels {
        if channel >= 0 {
            let [first, last] = endpoints[channel as usize];
            let max_distance = ((first << 1) - 255).abs().max(((last << 1) - 255).abs()) + 1;
            squared_length += max_distance * max_distance;
        }
    }
    squared_length.simd_gt(255 * 255)
}

/// Returns 0xffff for each texel that is outside the disk in either decode precision, and 0 for the others.
#[inline(always)]
fn find_outside_texels<S: Simd>(simd: S, encoder: &Encoder, modes: &LaneModes<S>, encoding: &Encoding<S>) -> Texels<S> {
    let (centre, mut distances) = (S::i16s::splat(simd, RADIUS as i16), encoding.grids);
    for (distances, channel) in distances.iter_mut().zip(encoder.disk_channels) {
        let mut grid = encoding.grids[0];
        grid.assign_masked(encoding.second_channel.simd_eq(channel), &encoding.grids[1]);
        let [first, last] = encoding.endpoints.values[channel as usize];
        *distances = infill_grid(simd, modes, &grid);
        for pair in &mut distances.0 {
            let value = splat_halves::<S>(first << 6) + *pair * splat_halves::<S>((last - first) & 0xffff);
            // The high byte of the 16-bit interpolation. It is never nearer to the centre than the rounded value.
            let code = ((value + ((value + 32) >> 8)) >> 6) << 6;
            let distance = (value.cast_signed() - centre).abs().cast_unsigned() + HALF_FLOAT_MARGIN;
            *pair = distance.max((code.cast_signed() - centre).abs().cast_unsigned());
        }
    }
    let [mut is_outside, y_distances] = distances;
    for (pair, y) in is_outside.0.iter_mut().zip(y_distances.0) {
        let (x, y): (S::i32s, S::i32s) = (pair.bitcast(), y.bitcast());
        let (even, odd) = (((x & 0xffff) | (y << 16)).bitcast(), ((x >> 16) | (y & !0xffff)).bitcast());
        let is_even_outside = dot_pairs::<S>(even, even).simd_gt(RADIUS * RADIUS).to_vector();
        let is_odd_outside = dot_pairs::<S>(odd, odd).simd_gt(RADIUS * RADIUS).to_vector();
        *pair = ((is_even_outside & 0xffff) | (is_odd_outside << 16)).bitcast();
    }
    is_outside
}

/// Constrains the lanes that `is_active` selects. The shrink grows with each iteration. From half of [`MAX_SHRINK`] it
/// applies to every texel, so the last iteration fits a block whose x and y are constant at the centre.
#[simd]
pub(super) fn constrain_encoding<S: Simd>(
    simd: S,
    encoder: &Encoder,
    analysis: &Analysis<S>,
    modes: &LaneModes<S>,
    codes: &[Texels<S>; 4],
    mut is_active: S::mask32s,
    encoding: &mut Encoding<S>,
) {
    let (mut codes, mut candidate, mut shrink) = (*codes, *encoding, 0);
    while shrink < MAX_SHRINK {
        let is_outside = find_outside_texels(simd, encoder, modes, encoding);
        is_active &= is_outside.dot(&is_outside).simd_gt(0);
        if !is_active.any_true() {
            return;
        }
        shrink = (shrink + (shrink / 3).max(1)).min(MAX_SHRINK);
        let mask = if shrink >= MAX_SHRINK / 2 { Texels::splat(simd, 0xffff) } else { is_outside };
        for channel in encoder.disk_channels {
            shrink_texels(&mut codes[channel as usize], &mask, shrink);
        }
        fit_encoding(simd, encoder, analysis, modes, &codes, false, &mut candidate);
        assign_masked(simd, encoding, is_active, &candidate);
    }
}
