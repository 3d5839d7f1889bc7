//! Rejects most color images from a small sample, because the full sample costs more than a small image's whole job.
//!
//! The prefilter never accepts a normal map. Each margin is several times the sampling error.

use super::channels::classify_channel;
use super::decoder::NormalDecoder;
use super::distribution::NormalDistribution;
use super::sample::{COMPRESSION_TOLERANCE, TexelSample, compute_chroma};
use crate::types::{Component, ImageView};

const SAMPLE_COUNT: u32 = 96;
/// The minimum number of foreground texels for a rejection.
const MIN_SAMPLE_COUNT: usize = 32;

/// Whether `image` has color, and is far from a normal map under every candidate encoding.
pub(super) fn is_obvious_color_image(image: ImageView) -> bool {
    // Float and `i16` samples may be signed.
    if image.layout().sample.max_code().is_none() {
        return false;
    }
    let sample = TexelSample::with_max_count(image, SAMPLE_COUNT);
    if sample.compute_fraction(|texel| texel[3] > 0.0 && compute_chroma(texel) > COMPRESSION_TOLERANCE) < 0.1 {
        return false;
    }
    let normals = NormalDistribution::new(&sample, NormalDecoder::RGB);
    normals.points.len() >= MIN_SAMPLE_COUNT && excludes_rgb(&normals) && excludes_rg(&normals) && excludes_ag(&normals)
}

/// Lengths are far from 1, and blue does not dominate, which it does even in a distorted or painted normal map.
fn excludes_rgb(normals: &NormalDistribution) -> bool {
    let [x, y, z] = normals.mean;
    let may_be_darkened = z + 1.0 > 1.6 * (x.max(y) + 1.0);
    normals.near_unit_fraction < 0.3 && z < x.max(y).max(-0.1) + 0.1 && !may_be_darkened
}

/// With other data in blue, x and y must have a mean near 0, and the channels must not all follow the brightness.
fn excludes_rg(normals: &NormalDistribution) -> bool {
    let [_, mean_green, mean_blue] = normals.mean.map(|mean| mean / 2.0 + 0.5);
    let is_shaded =
        normals.correlation > 0.8 && matches_most(normals, |[_, g, b, _]| (g > mean_green) == (b > mean_blue));
    classify_channel(normals, 2) == Component::Height
        && (is_shaded || normals.compute_bias() > 0.1 + normals.compute_spread() / 2.0)
}

/// An alpha channel that holds x is rarely near 1.
fn excludes_ag(normals: &NormalDistribution) -> bool {
    matches_most(normals, |[.., alpha]| alpha > 1.0 - COMPRESSION_TOLERANCE)
}

/// Whether at least three quarters of the texels satisfy `predicate`.
fn matches_most(normals: &NormalDistribution, predicate: impl Fn([f32; 4]) -> bool) -> bool {
    normals.points.iter().filter(|point| predicate(point.texel)).count() * 4 >= normals.points.len() * 3
}
