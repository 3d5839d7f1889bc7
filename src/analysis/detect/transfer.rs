//! Detects the transfer function from a normal's components to the stored values.

use super::classifier;
use super::decoder::{NormalDecoder, Transfer, compute_gain};
use super::distribution::NormalDistribution;
use super::sample::TexelSample;
use crate::types::SampleType;

/// A mean gain above this moves a flat normal by under 3°, which filtering can explain.
const MAX_DARKENED_GAIN: f32 = 0.96;

/// Returns [`Transfer::Signed`] if many samples are negative or the raw samples are unit vectors, else
/// [`Transfer::Unorm`].
pub(super) fn detect_base_transfer(sample: &TexelSample) -> Transfer {
    let is_signed = match sample.sample_type() {
        SampleType::U8 | SampleType::U16 => false,
        SampleType::I16 => true,
        SampleType::F32 => {
            // Resampling also causes negative ringing next to black padding, but the rest of such a map is near 1/2.
            let negative_fraction = sample.compute_fraction(|[r, g, ..]| r.min(g) < 0.0);
            let positive_fraction = sample.compute_fraction(|[r, g, ..]| r.min(g) > 0.25);
            let unit_fraction =
                sample.compute_fraction(|[r, g, b, _]| b > 0.0 && (r * r + g * g + b * b - 1.0).abs() < 2e-3);
            negative_fraction > positive_fraction || unit_fraction > 0.9
        }
    };
    if is_signed { Transfer::Signed } else { Transfer::Unorm }
}

/// Decodes the sample with `decoder`, or with the transfer function of a fault that fits better.
pub(super) fn decode_repaired(sample: &TexelSample, decoder: NormalDecoder) -> NormalDistribution {
    let stored = NormalDistribution::new(sample, decoder);
    let is_sound = stored.unit_fraction >= 0.9 && stored.foreground_fraction >= 0.9;
    if decoder.transfer != Transfer::Unorm || decoder.z.is_none() {
        return stored;
    }
    let decode = |transfer| NormalDistribution::new(sample, decoder.with_transfer(transfer));
    // The sRGB curve moves a flat normal to x = y = 0.47.
    if stored.mean[0].min(stored.mean[1]) > 0.2
        && let linearized = decode(Transfer::Srgb)
        && classifier::is_srgb_encoded(&stored, &linearized)
    {
        return linearized;
    }
    // A dark flat color may have been removed from `stored` as background, so these are tested on their own texels.
    if !is_sound && stored.mean[0].max(stored.mean[1]) < 0.1 {
        let darkened = decode(Transfer::Darkened);
        let [mean_gain, _] = measure_gain(&darkened);
        if mean_gain < MAX_DARKENED_GAIN && is_recentered(&darkened) {
            return darkened;
        }
        let encoded = decode(Transfer::InverseSrgb);
        if encoded.near_unit_fraction >= 0.8 && is_recentered(&encoded) {
            return encoded;
        }
    }
    if classifier::is_full_range_z(&stored) { decode(Transfer::FullRangeZ) } else { stored }
}

/// The mean and the standard deviation of [`compute_gain`].
pub(super) fn measure_gain(normals: &NormalDistribution) -> [f32; 2] {
    let gains = normals.points.iter().map(|point| f64::from(compute_gain(point.texel)));
    let (sum, square_sum) = gains.fold((0.0, 0.0), |(sum, square_sum), gain| (sum + gain, square_sum + gain * gain));
    let [mean, mean_square] = [sum, square_sum].map(|sum| sum / normals.points.len().max(1) as f64);
    [mean as f32, (mean_square - mean * mean).max(0.0).sqrt() as f32]
}

/// Whether the transfer function of `repaired` removes most of the bias of its texels, and leaves little.
fn is_recentered(repaired: &NormalDistribution) -> bool {
    let decoder = repaired.decoder.with_transfer(Transfer::Unorm);
    let [x, y] = repaired.points.iter().fold([0.0; 2], |[x_sum, y_sum], point| {
        let [x, y, _] = decoder.decode_normal(point.texel);
        [x_sum + x, y_sum + y]
    });
    let stored_bias = (x * x + y * y).sqrt() / repaired.points.len().max(1) as f32;
    repaired.compute_bias() < (stored_bias / 3.0).min(0.08 + repaired.compute_spread() / 6.0)
}
