//! Classifies the channels beside x and y, and builds the swizzle that describes them.

use super::curl::AxisOrder;
use super::decoder::{NormalDecoder, Transfer, compute_length_error};
use super::distribution::NormalDistribution;
use super::sample::{COMPRESSION_TOLERANCE, SamplePoint, TexelSample};
use crate::types::{Component, Swizzle};

pub(super) fn build_rgb_swizzle(sample: &TexelSample) -> Swizzle {
    if sample.has_alpha_data() { Swizzle::XYZA } else { Swizzle::XYZ }
}

pub(super) fn build_xy_swizzle(sample: &TexelSample, normals: &NormalDistribution, order: AxisOrder) -> Swizzle {
    let apply_order = |component| match (component, order) {
        (Component::X, AxisOrder::Swapped) => Component::Y,
        (Component::Y, AxisOrder::Swapped) => Component::X,
        _ => component,
    };
    let [x, y, blue] = [Component::X, Component::Y, classify_channel(normals, 2)].map(apply_order);
    if normals.decoder.x == 3 {
        Swizzle::from_components([apply_order(classify_channel(normals, 0)), y, blue, x])
    } else if sample.has_alpha_data() {
        Swizzle::from_components([x, y, blue, Component::Alpha])
    } else if matches!(blue, Component::Zero | Component::One) {
        Swizzle::from_components([x, y])
    } else {
        Swizzle::from_components([x, y, blue])
    }
}

/// Classifies a `channel` other than x and y as 0, 1, a copy of y, z, or other data ([`Component::Height`]).
pub(super) fn classify_channel(normals: &NormalDistribution, channel: usize) -> Component {
    let decoder = normals.decoder;
    let compute_mean_error = |predict: &dyn Fn([f32; 4]) -> f32| {
        let errors = normals.points.iter().map(|&SamplePoint { texel, .. }| (texel[channel] - predict(texel)).abs());
        errors.sum::<f32>() / normals.points.len().max(1) as f32
    };
    let predict_z = |texel| match NormalDecoder::decode_normal(NormalDecoder { z: None, ..decoder }, texel) {
        [.., z] if decoder.transfer == Transfer::Signed => z,
        [.., z] => z / 2.0 + 0.5,
    };
    let errors = [
        (Component::Zero, compute_mean_error(&|_| 0.0)),
        (Component::One, compute_mean_error(&|_| 1.0)),
        (Component::Y, compute_mean_error(&|texel| texel[decoder.y])),
        (Component::Z, if channel == 2 { compute_mean_error(&predict_z) } else { 1.0 }),
    ];
    let best = errors.into_iter().min_by(|a, b| a.1.total_cmp(&b.1));
    best.filter(|&(_, error)| error < COMPRESSION_TOLERANCE / 2.0).map_or(Component::Height, |(component, _)| component)
}

/// Whether blue is 1 even where the tilt would lower a real z by more than any compression error.
pub(super) fn has_saturated_blue(normals: &NormalDistribution) -> bool {
    let (mut tilted_count, mut saturated_count) = (0, 0);
    for [.., z] in normals.iter_normals().filter(|[x, y, _]| x * x + y * y > 0.1) {
        tilted_count += 1;
        saturated_count += usize::from(z > 0.99);
    }
    tilted_count >= 16 && saturated_count * 100 >= tilted_count * 98 && classify_channel(normals, 2) == Component::One
}

/// Whether blue holds data such as occlusion, although it is mostly high enough to pass for z.
///
/// Filtering also leaves z below √(1 − x² − y²), but by less than the spread, and z still falls as the tilt rises.
pub(super) fn has_data_in_blue(normals: &NormalDistribution) -> bool {
    let xy_decoder = NormalDecoder { z: None, ..normals.decoder };
    let (mut count, mut sums) = (0.0, [0.0f64; 7]);
    for point in &normals.points {
        let ([x, y, stored], [.., expected]) =
            [normals.decoder, xy_decoder].map(|decoder| decoder.decode_normal(point.texel)).into();
        // Middle grey is padding.
        if expected > 0.0 && x.abs().max(y.abs()).max(stored.abs()) > 0.02 {
            let deficit = (expected - stored).max(0.0);
            let terms =
                [stored, expected, stored * stored, expected * expected, stored * expected, deficit, deficit * deficit];
            sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += f64::from(term));
            count += 1.0;
        }
    }
    let [stored, expected, stored_square, expected_square, product, deficit, deficit_square] =
        sums.map(|sum| sum / f64::max(count, 1.0));
    let variance_product = (stored_square - stored * stored) * (expected_square - expected * expected);
    let correlation = (product - stored * expected) / variance_product.max(1e-18).sqrt();
    let is_large = deficit_square.sqrt() > 0.03 + 0.6 * f64::from(normals.compute_spread());
    let min_std_dev = if correlation < 0.1 { 0.05 } else { 0.11 };
    let is_varied = deficit_square - deficit * deficit > min_std_dev * min_std_dev;
    (is_varied || deficit > 0.2) && (is_large || correlation < 0.4) && !has_constant_length(normals)
}

/// Whether the vectors were scaled as a whole, which shortens them without any other data.
fn has_constant_length(normals: &NormalDistribution) -> bool {
    let errors = normals.iter_normals().map(|normal| (compute_length_error(normal) - normals.mean_length_error).abs());
    normals.std_dev[2] > 0.01 && errors.sum::<f32>() < 0.01 * normals.points.len() as f32
}

/// Whether the channels that `swizzle` declares constant, or copies of y, are so.
pub(super) fn has_declared_fillers(normals: &NormalDistribution, swizzle: Swizzle, channel_count: usize) -> bool {
    let decoder = normals.decoder;
    (0..channel_count.min(3)).filter(|&channel| channel != decoder.x && channel != decoder.y).all(|channel| {
        let declared = swizzle.components().get(channel).copied().unwrap_or(Component::Zero);
        let compute_error = |texel: [f32; 4]| match declared {
            Component::Zero => texel[channel],
            Component::One => 1.0 - texel[channel],
            Component::X => texel[channel] - texel[decoder.x],
            Component::Y => texel[channel] - texel[decoder.y],
            _ => 0.0,
        };
        let error_sum: f32 = normals.points.iter().map(|point| compute_error(point.texel).abs()).sum();
        error_sum <= COMPRESSION_TOLERANCE * normals.points.len() as f32
    })
}
