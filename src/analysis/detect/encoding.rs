//! Tests each candidate encoding on a sample, and builds the [`Encoding`] of the one that fits.

use super::channels::{self, build_rgb_swizzle, build_xy_swizzle, classify_channel};
use super::classifier::{self, ExtraChannels};
use super::curl::{AxisOrder, CurlStatistics};
use super::decoder::{NormalDecoder, Transfer};
use super::distribution::NormalDistribution;
use super::sample::{TexelSample, TransparentTexels};
use super::transfer::{decode_repaired, detect_base_transfer};
use crate::settings::{Encoding, Faults};
use crate::types::{Channels, Component, Swizzle};

/// Returns the encoding, or `None` if the sample is not from a tangent-space normal map.
pub(super) fn find_encoding(sample: &TexelSample) -> Option<Encoding> {
    let transfer = detect_base_transfer(sample);
    if has_three_colors(sample) {
        let normals = decode_repaired(sample, NormalDecoder::RGB.with_transfer(transfer));
        if let Some(curl) = classifier::classify_with_z(sample, &normals) {
            return Some(build_rgb_encoding(sample, &normals, &curl));
        }
        if let Some(encoding) = match_bgr_encoding(sample, &normals) {
            return Some(encoding);
        }
        // x and y of object-space normals can pass for a map with other data in blue.
        let spans_sphere =
            normals.backfacing_fraction > 0.1 && normals.std_dev[2] > 0.1 && normals.compute_spread() > 0.45;
        if spans_sphere && classifier::is_object_space(&normals) {
            return None;
        }
    }
    // Height in red with x in alpha can also match x in red with data in alpha. The smaller curl ratio decides.
    let matches = list_xy_decoders(sample, transfer).filter_map(|decoder| match_xy_encoding(sample, decoder));
    matches.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(encoding, _)| encoding)
}

/// Returns an encoding that fits a sample which [`find_encoding`] rejects, if the image is expected to be a normal map.
pub(super) fn find_expected_encoding(sample: &TexelSample) -> Option<Encoding> {
    let transfer = detect_base_transfer(sample);
    if has_three_colors(sample) {
        let normals = decode_repaired(sample, NormalDecoder::RGB.with_transfer(transfer));
        if classifier::is_plausible_with_z(&normals) {
            return Some(build_rgb_encoding(sample, &normals, &CurlStatistics::new(sample, &normals)));
        }
        if classifier::is_object_space(&normals) {
            return None;
        }
    }
    let mut candidates = list_xy_decoders(sample, transfer).map(|decoder| NormalDistribution::new(sample, decoder));
    let normals = candidates.find(classifier::is_plausible_without_z)?;
    Some(build_xy_encoding(sample, &normals, &CurlStatistics::new(sample, &normals)))
}

/// Returns the most likely swizzle of a declared normal map that [`find_encoding`] rejects.
pub(super) fn guess_swizzle(sample: &TexelSample) -> Swizzle {
    let transfer = detect_base_transfer(sample);
    let x_in_red = NormalDistribution::new(sample, NormalDecoder::RG.with_transfer(transfer));
    if sample.has_alpha_data()
        && NormalDistribution::new(sample, NormalDecoder::RGB.with_transfer(transfer)).near_unit_fraction < 0.5
    {
        let x_in_alpha = NormalDistribution::new(sample, NormalDecoder::AG);
        let swizzle = build_xy_swizzle(sample, &x_in_alpha, AxisOrder::AsDecoded);
        let is_red_unused = swizzle.components()[0] != Component::Height;
        if is_red_unused && x_in_alpha.foreground_fraction > 0.0 {
            return swizzle;
        }
    }
    match classify_channel(&x_in_red, 2) {
        Component::Zero => build_xy_swizzle(sample, &x_in_red, AxisOrder::AsDecoded),
        _ => build_rgb_swizzle(sample),
    }
}

/// Detects the green, the faults and the signedness for a known `swizzle`.
pub(super) fn complete_encoding(sample: &TexelSample, swizzle: Swizzle) -> Encoding {
    let transfer = detect_base_transfer(sample);
    let Some(decoder) = NormalDecoder::from_swizzle(swizzle, transfer) else {
        return Encoding { swizzle, green: None, faults: Faults::default(), signed: transfer == Transfer::Signed };
    };
    let normals = decode_repaired(sample, decoder);
    build_encoding(swizzle, &normals, &CurlStatistics::new(sample, &normals), AxisOrder::AsDecoded)
}

/// As [`complete_encoding`], but `None` if the texels contradict `swizzle`.
pub(super) fn verify_swizzle(sample: &TexelSample, swizzle: Swizzle) -> Option<Encoding> {
    let decoder = NormalDecoder::from_swizzle(swizzle, detect_base_transfer(sample))?;
    let normals = decode_repaired(sample, decoder);
    let color_count = if sample.image.layout().channels == Channels::Rg { 2 } else { 3 };
    let needs_color = decoder.x != 3 && decoder.y != 3;
    let is_consistent = normals.near_unit_fraction >= 0.8
        && normals.backfacing_fraction <= 0.1
        && channels::has_declared_fillers(&normals, swizzle, color_count)
        && !(needs_color && sample.is_grey(TransparentTexels::Included))
        && !(decoder.z == Some(2) && channels::has_data_in_blue(&normals));
    let curl = is_consistent.then(|| CurlStatistics::new(sample, &normals))?;
    let is_swapped = decoder.z.is_none() && curl.detect_axis_order() == AxisOrder::Swapped;
    (!is_swapped).then(|| build_encoding(swizzle, &normals, &curl, AxisOrder::AsDecoded))
}

/// Whether the texels are unit vectors in varied directions.
pub(super) fn is_object_space(sample: &TexelSample) -> bool {
    let decoder = NormalDecoder::RGB.with_transfer(detect_base_transfer(sample));
    classifier::is_object_space(&NormalDistribution::new(sample, decoder))
}

fn has_three_colors(sample: &TexelSample) -> bool {
    sample.image.layout().channels != Channels::Rg && !sample.is_grey(TransparentTexels::Included)
}

/// The decoders without z whose channels hold data.
fn list_xy_decoders(sample: &TexelSample, transfer: Transfer) -> impl Iterator<Item = NormalDecoder> {
    let x_in_red = (!sample.is_grey(TransparentTexels::Included)).then_some(NormalDecoder::RG.with_transfer(transfer));
    x_in_red.into_iter().chain((transfer == Transfer::Unorm && sample.has_alpha_data()).then_some(NormalDecoder::AG))
}

/// Returns `zyx` if red and blue are exchanged, as OpenCV and Direct3D 9 order them. `rgb` is the sample as `xyz`.
fn match_bgr_encoding(sample: &TexelSample, rgb: &NormalDistribution) -> Option<Encoding> {
    if rgb.mean[0] < 0.5 || rgb.near_unit_fraction < 0.8 {
        return None;
    }
    let normals = NormalDistribution::new(sample, NormalDecoder { x: 2, z: Some(0), ..rgb.decoder });
    let curl = classifier::classify_with_z(sample, &normals)?;
    let (z, y, x) = (Component::Z, Component::Y, Component::X);
    let swizzle =
        Swizzle::from_components([z, y, x, Component::Alpha]).truncate(3 + usize::from(sample.has_alpha_data()));
    let encoding = build_encoding(swizzle, &normals, &curl, AxisOrder::AsDecoded);
    (encoding.green.is_some() && normals.compute_bias() < 0.2).then_some(encoding)
}

/// Returns the encoding and its curl ratio, if the two channels of `decoder` hold x and y.
fn match_xy_encoding(sample: &TexelSample, decoder: NormalDecoder) -> Option<(Encoding, f32)> {
    let normals = NormalDistribution::new(sample, decoder);
    let classify_extra = |channel| match classify_channel(&normals, channel) {
        Component::Height => ExtraChannels::Data,
        Component::Y => ExtraChannels::Duplicated,
        _ => ExtraChannels::Unused,
    };
    let curl = classifier::classify_without_z(sample, &normals, || {
        if decoder.x == 3 { classify_extra(0).max(classify_extra(2)) } else { classify_extra(2) }
    })?;
    Some((build_xy_encoding(sample, &normals, &curl), curl.find_min_ratio(curl.detect_axis_order()).unwrap_or(1.0)))
}

/// The encoding of `normals`, which were decoded as `xyz`. Blue may turn out not to be z.
fn build_rgb_encoding(sample: &TexelSample, normals: &NormalDistribution, curl: &CurlStatistics) -> Encoding {
    let (transfer, order) = (normals.decoder.transfer, AxisOrder::AsDecoded);
    let has_other_blue = channels::has_saturated_blue(normals) || channels::has_data_in_blue(normals);
    if matches!(transfer, Transfer::Unorm | Transfer::Signed) && has_other_blue {
        let xy_normals = NormalDistribution::new(sample, NormalDecoder::RG.with_transfer(transfer));
        if xy_normals.near_unit_fraction >= 0.95 {
            let curl = CurlStatistics::new(sample, &xy_normals);
            return build_encoding(build_xy_swizzle(sample, &xy_normals, order), &xy_normals, &curl, order);
        }
    }
    build_encoding(build_rgb_swizzle(sample), normals, curl, order)
}

fn build_xy_encoding(sample: &TexelSample, normals: &NormalDistribution, curl: &CurlStatistics) -> Encoding {
    let order = curl.detect_axis_order();
    build_encoding(build_xy_swizzle(sample, normals, order), normals, curl, order)
}

fn build_encoding(swizzle: Swizzle, normals: &NormalDistribution, curl: &CurlStatistics, order: AxisOrder) -> Encoding {
    let transfer = normals.decoder.transfer;
    let faults = Faults {
        gamma: transfer == Transfer::Srgb,
        inverse_gamma: transfer == Transfer::InverseSrgb,
        darkened: transfer == Transfer::Darkened,
        full_range_z: transfer == Transfer::FullRangeZ,
        not_unit: normals.mean_length_error > 0.03,
    };
    // If the other axis order fits, as after a rotation in an image editor, green is undefined for this order.
    let green = curl.detect_green(order).filter(|_| curl.detect_axis_order() == order);
    Encoding { swizzle, green, faults, signed: transfer == Transfer::Signed }
}
