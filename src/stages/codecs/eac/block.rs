//! Encodes one R11 or RG11 block per vector lane.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::palette::Palette;
use super::search::{MAX_NARROW_RANGE, fit_palette};
use super::seeds::Seed;
use super::unit_disk::{Encoding, constrain_encoding, is_box_inside};
use crate::stages::codecs::texels::Texels;

/// What to encode, and the search limits.
pub(super) struct EncodeOptions<'a> {
    /// 1 for R11, 2 for RG11.
    pub channel_count: usize,
    pub seeds: &'a [Seed],
    /// Whether the two channels are x and y, and must stay in the unit disk.
    pub constrains_to_disk: bool,
    /// The smallest increase of the constraint's shrink, in 1/128.
    pub shrink_step: i32,
    /// The shrink at which the constraint stops for a block that has a solution.
    pub shrink_limit: i32,
}

/// Returns the two words of each channel's subblock. Only the lanes that `is_active` selects are defined.
#[simd]
pub(super) fn encode_blocks<S: Simd>(
    simd: S,
    codes: &[Texels<S>; 2],
    options: &EncodeOptions,
    is_active: S::mask32s,
) -> [[S::i32s; 2]; 2] {
    // Fine steps move a texel by a fraction of a code, which the constraint does not measure. So they are limited to
    // blocks that it leaves unchanged.
    let allows_fine_steps = if options.constrains_to_disk {
        let [x, y] = [codes[0].compute_bounds(), codes[1].compute_bounds()];
        (x.1 - x.0).max(y.1 - y.0).simd_le(MAX_NARROW_RANGE) & is_box_inside::<S>([x, y], 1)
    } else {
        S::mask32s::splat(simd, true)
    };
    let zero = S::i32s::splat(simd, 0);
    let mut encoding = Encoding { palettes: [Palette(zero); 2], ranks: [Texels::splat(simd, 0); 2] };
    for (channel, codes) in codes[..options.channel_count].iter().enumerate() {
        encoding.palettes[channel] = fit_palette(simd, codes, options.seeds, allows_fine_steps);
        encoding.ranks[channel] = encoding.palettes[channel].find_nearest_ranks(codes);
    }
    if options.constrains_to_disk {
        let bounds = [encoding.palettes[0].compute_code_bounds(), encoding.palettes[1].compute_code_bounds()];
        let may_exceed = is_active & !is_box_inside::<S>(bounds, 0);
        if may_exceed.any_true() {
            constrain_encoding(simd, codes, options, may_exceed, &mut encoding);
        }
    }
    let mut words = [[zero; 2]; 2];
    for (channel, words) in words[..options.channel_count].iter_mut().enumerate() {
        *words = encoding.palettes[channel].pack_block(&encoding.ranks[channel]);
    }
    words
}
