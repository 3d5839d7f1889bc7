//! The distances between adjacent texels, which identify the blocks of a normal map that need a longer search.

use fearless_simd::prelude::*;

use super::super::texels::Texels;
use super::Encoder;

/// The smallest nonzero distance in a posterised block.
const MIN_POSTERISED_STEP: i32 = 4;

pub(super) struct Distribution<S: Simd> {
    /// Whether the uniformity is under `max_uniformity`. It is the squared mean over the mean square of the 24
    /// distances, in Q6: at most 64, about 48 for noise, and 11 for one straight edge.
    pub is_clustered: S::mask32s,
    /// Whether x and y vary only in coarse steps, which a mode with a high estimated error may match exactly.
    pub is_posterised: S::mask32s,
}

/// A distance is the sum of the absolute differences in x and y.
#[inline(always)]
pub(super) fn measure_distances<S: Simd>(simd: S, encoder: &Encoder, codes: &[Texels<S>; 4]) -> Distribution<S> {
    if encoder.effort.max_uniformity == 0 {
        let none = S::mask32s::splat(simd, false);
        return Distribution { is_clustered: none, is_posterised: none };
    }
    // The distances to the next texel in the row and in the column, or 0 if there is none.
    let (mut horizontal, mut vertical) = (Texels::<S>::splat(simd, 0), Texels::<S>::splat(simd, 0));
    for &channel in &encoder.get_partitioned_layout().1[..2] {
        let codes = &codes[channel];
        for (pair_index, &pair) in codes.0.iter().enumerate() {
            let next_texel = (2 * pair_index + 2).min(pair_index / 2 * 4 + 3);
            let right: S::u16s = (codes.get(2 * pair_index + 1) | (codes.get(next_texel) << 16)).bitcast();
            let below = *codes.0.get(pair_index + 2).unwrap_or(&pair);
            horizontal.0[pair_index] += pair.max(right) - pair.min(right);
            vertical.0[pair_index] += pair.max(below) - pair.min(below);
        }
    }
    let (sum, squared_sum) = (horizontal.sum() + vertical.sum(), horizontal.dot(&horizontal) + vertical.dot(&vertical));
    // 0 wraps to the largest value.
    let mut steps = horizontal;
    for (step, distance) in steps.0.iter_mut().zip(vertical.0) {
        *step = (*step - 1).min(distance - 1);
    }
    Distribution {
        is_clustered: ((sum * sum) << 3).simd_lt(squared_sum * (3 * encoder.effort.max_uniformity)),
        is_posterised: sum.simd_gt(0) & steps.compute_bounds().0.simd_ge(MIN_POSTERISED_STEP - 1),
    }
}
