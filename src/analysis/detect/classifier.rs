//! The thresholds for accepting a distribution as normals, and for reporting a fault.
//!
//! Normals have three features: unit length, a mean near (0, 0, 1), and a gradient field without curl. Real maps often
//! lack one, and other images can have one by chance. So acceptance takes two, or one with a very tight tolerance.

use super::curl::{AxisOrder, CurlStatistics};
use super::decoder::{Transfer, compute_length_error};
use super::distribution::NormalDistribution;
use super::sample::TexelSample;
use super::transfer::measure_gain;

/// The channels of a photo all follow its brightness. A surface's two slopes correlate only on diagonal ridges.
const SHADING_CORRELATION: f32 = 0.8;

/// The largest bias that a low curl can outweigh: the sine of about 37°.
const MAX_BIAS: f32 = 0.6;

/// A bias of three 8-bit codes. Two channels of a photo rarely both have a mean this close to 1/2.
const MAX_CENTERED_BIAS: f32 = 0.025;

/// A spread of about one 8-bit code. Below it, the image is constant.
const MIN_SPREAD: f32 = 0.01;

/// The content of the channels other than x and y, from the strongest evidence for a normal map to the weakest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum ExtraChannels {
    /// 0, 1 or z, which is rare in other images.
    Unused,
    /// Copies of y, as in any greyscale image.
    Duplicated,
    /// Other data, as in any color image.
    Data,
}

/// Returns the curl statistics if `normals`, decoded with a stored z, are tangent-space normals.
pub(super) fn classify_with_z(sample: &TexelSample, normals: &NormalDistribution) -> Option<CurlStatistics> {
    let (mean_z, length_error) = (normals.mean[2], normals.mean_length_error);
    if !has_enough_texels(normals) || normals.backfacing_fraction > 0.1 || mean_z < 0.25 {
        return None;
    }
    let (bias, spread) = (normals.compute_bias(), normals.compute_spread());
    let is_shaded = normals.correlation.abs() > SHADING_CORRELATION;
    if matches!(normals.decoder.transfer, Transfer::InverseSrgb | Transfer::Darkened) {
        // Many blue images have a flat mean under these functions, but vary mainly in brightness.
        let [mean_gain, gain_std_dev] = measure_gain(normals);
        let is_evenly_scaled = match normals.decoder.transfer {
            Transfer::Darkened => gain_std_dev < mean_gain * (spread / 2.0).min(0.12),
            _ => length_error < spread / 8.0,
        };
        let is_plausible = spread > 2.0 * MIN_SPREAD && mean_z > 0.5;
        let curl = is_plausible.then(|| CurlStatistics::new(sample, normals))?;
        let has_low_curl = curl.find_min_ratio(AxisOrder::AsDecoded).is_some_and(|ratio| ratio < 0.12);
        return (is_evenly_scaled && !is_shaded || has_low_curl && is_integrable(normals, &curl)).then_some(curl);
    }
    // About 1% of colors are unit vectors, so unit length counts only with a tilt up to 45°, or a spread in both axes.
    let spans_sphere = normals.std_dev[0].min(normals.std_dev[1]) > 0.1 && !is_shaded;
    let is_exactly_unit = normals.unit_fraction >= 0.9 && (bias < 0.72 || spans_sphere);
    // Filtering and compression cause a length error in proportion to the spread.
    let is_near_unit = normals.near_unit_fraction >= 0.8 && length_error < 0.02 + spread / 4.0;
    // Scaled, painted or blended maps are far from unit length, but have a positive z and uncorrelated x and y.
    let is_front_facing = mean_z > 0.4 && length_error < 0.4 && spread > 2.0 * MIN_SPREAD && !is_shaded;
    // Maps from an emboss filter have correlated x and y. Only a very small bias separates them from a blue photo.
    let is_embossed = bias < MAX_CENTERED_BIAS && mean_z > 0.75 && length_error < 0.2 && spread > MIN_SPREAD;
    if is_exactly_unit || is_embossed || bias < 0.06 + spread / 6.0 && (is_near_unit || is_front_facing) {
        return Some(CurlStatistics::new(sample, normals));
    }
    let is_plausible = bias < MAX_BIAS && spread > MIN_SPREAD && (normals.near_unit_fraction >= 0.5 || is_front_facing);
    is_plausible.then(|| CurlStatistics::new(sample, normals)).filter(|curl| is_integrable(normals, curl))
}

/// Returns the curl statistics if `normals`, decoded with a reconstructed z, are tangent-space normals. Unit length
/// then means only that (x, y) lies in the unit disk.
pub(super) fn classify_without_z(
    sample: &TexelSample,
    normals: &NormalDistribution,
    classify_extra_channels: impl FnOnce() -> ExtraChannels,
) -> Option<CurlStatistics> {
    let (bias, spread, correlation) = (normals.compute_bias(), normals.compute_spread(), normals.correlation.abs());
    if !has_enough_texels(normals) || normals.near_unit_fraction < 0.95 || bias > MAX_BIAS {
        return None;
    }
    let extra_channels = classify_extra_channels();
    let (is_unused, has_data) = (extra_channels == ExtraChannels::Unused, extra_channels == ExtraChannels::Data);
    // Quantization to 5 bits biases a flat normal by up to 0.04.
    let has_low_bias = bias < 0.04 + spread / 8.0;
    if spread < MIN_SPREAD {
        return (has_low_bias && !has_data && normals.foreground_fraction > 0.9).then(CurlStatistics::default);
    }
    if !has_low_bias && has_data {
        return None;
    }
    let curl = CurlStatistics::new(sample, normals);
    let curl_ratio = curl.find_min_ratio(curl.detect_axis_order()).unwrap_or(1.0);
    // Axis-aligned ridges have no mixed derivatives to compare, and no curl either.
    let has_ridges = curl_ratio < 0.1 && (correlation < SHADING_CORRELATION || is_unused);
    // UV seams and aliasing add curl to some maps. Unlike noise or flow maps, those are mostly flat.
    let is_aliased = is_unused && correlation < SHADING_CORRELATION && (curl_ratio < 0.4 || is_mostly_flat(normals));
    let is_centered = !has_data && bias < MAX_CENTERED_BIAS && curl_ratio < 0.25 * (1.0 - correlation);
    (is_integrable(normals, &curl) || is_centered || has_low_bias && (has_ridges || is_aliased)).then_some(curl)
}

/// Whether `normals`, decoded with a stored z, can be a normal map that other evidence makes likely.
pub(super) fn is_plausible_with_z(normals: &NormalDistribution) -> bool {
    let (bias, spread) = (normals.compute_bias(), normals.compute_spread());
    let is_centered = bias < 0.1 + spread / 3.0 && normals.mean_length_error < 0.4;
    let is_near_unit = bias < MAX_BIAS && normals.near_unit_fraction >= 0.8;
    normals.backfacing_fraction <= 0.1 && normals.mean[2] > 0.4 && (is_centered || is_near_unit)
}

/// As [`is_plausible_with_z`], for a reconstructed z.
pub(super) fn is_plausible_without_z(normals: &NormalDistribution) -> bool {
    let (bias, spread) = (normals.compute_bias(), normals.compute_spread());
    has_enough_texels(normals)
        && normals.near_unit_fraction >= 0.95
        && bias < 0.06 + spread / 4.0
        && spread < 0.7
        && normals.correlation.abs() < SHADING_CORRELATION
}

/// Whether `normals` cover an area of the unit sphere. The colors of other images only cross it, or touch it at a point.
pub(super) fn is_object_space(normals: &NormalDistribution) -> bool {
    matches!(normals.decoder.transfer, Transfer::Unorm | Transfer::Signed)
        && has_enough_texels(normals)
        && normals.near_unit_fraction >= 0.85
        && normals.minor_std_dev > 0.02
        && normals.mean_length_error < (normals.minor_std_dev / 6.0).min(0.05)
}

/// Whether the map is sRGB-encoded: linearizing it removes most of the bias, and reduces a large length error.
pub(super) fn is_srgb_encoded(stored: &NormalDistribution, linearized: &NormalDistribution) -> bool {
    linearized.compute_bias() < stored.compute_bias() / 3.0
        && stored.mean_length_error > 0.05
        && linearized.mean_length_error < stored.mean_length_error * 0.75
}

/// Whether z is stored as 0..=1. That shortens the decoded vectors, as filtering does, but by an exact function of
/// their tilt.
pub(super) fn is_full_range_z(normals: &NormalDistribution) -> bool {
    let decoders = [normals.decoder, normals.decoder.with_transfer(Transfer::FullRangeZ)];
    // The length errors under both decoders, for the texels that can distinguish them.
    let mut errors: Vec<_> = (normals.points.iter())
        .map(|point| decoders.map(|decoder| compute_length_error(decoder.decode_normal(point.texel))))
        .filter(|[stored, repaired]| stored.max(*repaired) > 0.02)
        .collect();
    let is_mostly_repaired = |errors: &[[f32; 2]]| {
        // An edge averaged with an equal flat area also fits roughly, so a small sample must fit to one code.
        let get_tolerance = |stored: f32| if errors.len() < 100 { 0.005 } else { stored / 4.0 };
        let repaired_count = errors.iter().filter(|&&[stored, repaired]| repaired < get_tolerance(stored)).count();
        repaired_count >= 8 && repaired_count * 4 >= errors.len() * 3
    };
    // The few colors of a sprite can fit by chance, so the test must also pass without duplicates.
    is_mostly_repaired(&errors) && normals.compute_bias() < normals.compute_spread() && {
        errors.sort_unstable_by_key(|pair| pair.map(f32::to_bits));
        errors.dedup();
        is_mostly_repaired(&errors)
    }
}

/// Whether the mixed derivatives agree by more than the correlation of x and y explains.
fn is_integrable(normals: &NormalDistribution, curl: &CurlStatistics) -> bool {
    // Independent channels have a curl ratio of 1/2. Correlated ones with a diagonal pattern reach (1 − correlation) /
    // 2.
    let max_ratio = 0.3 * (1.0 - normals.correlation.abs());
    let order = curl.detect_axis_order();
    curl.find_min_ratio(order).is_some_and(|ratio| ratio < max_ratio) && curl.detect_green(order).is_some()
}

/// Whether half of the texels have |(x, y)| below half of the spread. In Gaussian noise, 22% do.
fn is_mostly_flat(normals: &NormalDistribution) -> bool {
    let spread = normals.compute_spread();
    let max_length_squared = spread * spread / 4.0;
    normals.iter_normals().filter(|[x, y, _]| x * x + y * y < max_length_squared).count() * 2 >= normals.points.len()
}

/// A small foreground is insufficient, unless the image itself is small.
fn has_enough_texels(normals: &NormalDistribution) -> bool {
    normals.points.len() >= 24 || normals.foreground_fraction >= 0.5
}
