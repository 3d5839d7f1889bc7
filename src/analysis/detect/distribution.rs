//! The statistics of the sampled texels under one [`NormalDecoder`].

use super::decoder::{NormalDecoder, compute_length_error};
use super::sample::{SamplePoint, TexelSample};

/// Quantizing all three components to 8 bits changes a length by at most √3 / 255.
const MAX_QUANTIZATION_ERROR: f32 = 0.007;

/// The length error that mild filtering and lossy compression can cause.
const MAX_FILTERING_ERROR: f32 = 0.1;

/// The foreground texels of a sample, and the statistics of their normals. Fractions are from 0 to 1.
#[derive(Debug)]
pub(super) struct NormalDistribution {
    pub decoder: NormalDecoder,
    pub points: Vec<SamplePoint>,
    /// The fraction of the sample that is in `points`.
    pub foreground_fraction: f32,
    pub mean: [f32; 3],
    /// The standard deviation of each component.
    pub std_dev: [f32; 3],
    /// Approximates the standard deviation along the second principal axis. It is 0 if the vectors lie on a line.
    pub minor_std_dev: f32,
    /// The correlation of x and y, from −1 to 1, or 0 if either is constant.
    pub correlation: f32,
    /// The mean distance of the lengths from 1.
    pub mean_length_error: f32,
    /// The fraction whose length is within [`MAX_QUANTIZATION_ERROR`] of 1.
    pub unit_fraction: f32,
    /// The fraction whose length is within [`MAX_FILTERING_ERROR`] of 1.
    pub near_unit_fraction: f32,
    /// The fraction whose z is below −[`MAX_FILTERING_ERROR`].
    pub backfacing_fraction: f32,
}

impl NormalDistribution {
    pub fn new(sample: &TexelSample, decoder: NormalDecoder) -> Self {
        let points = select_foreground(sample, decoder);
        let mut sums = [0.0f64; 13];
        for point in &points {
            let normal @ [x, y, z] = decoder.decode_normal(point.texel);
            let error = compute_length_error(normal);
            let [unit, near_unit, backfacing] =
                [error <= MAX_QUANTIZATION_ERROR, error <= MAX_FILTERING_ERROR, z < -MAX_FILTERING_ERROR]
                    .map(f32::from);
            let terms = [x, y, z, x * x, y * y, z * z, x * y, y * z, z * x, error, unit, near_unit, backfacing];
            for (sum, term) in sums.iter_mut().zip(terms) {
                *sum += f64::from(term);
            }
        }
        let [x, y, z, xx, yy, zz, xy, yz, zx, error, unit, near_unit, backfacing] =
            sums.map(|sum| sum / points.len().max(1) as f64);
        let variances @ [var_x, var_y, var_z] = [xx - x * x, yy - y * y, zz - z * z].map(|variance| variance.max(0.0));
        let std_dev = variances.map(f64::sqrt);
        // For eigenvalues a ≥ b ≥ 0 of the covariance, the sum of its principal minors over its trace is ab / (a + b).
        let covariance_squares: f64 = [xy - x * y, yz - y * z, zx - z * x].iter().map(|value| value * value).sum();
        let minor_sum = var_x * var_y + var_y * var_z + var_z * var_x - covariance_squares;
        let has_variance = std_dev[0].min(std_dev[1]) > 1e-3;
        Self {
            decoder,
            foreground_fraction: points.len() as f32 / sample.points.len().max(1) as f32,
            points,
            mean: [x as f32, y as f32, z as f32],
            std_dev: std_dev.map(|std_dev| std_dev as f32),
            minor_std_dev: (minor_sum.max(0.0) / (var_x + var_y + var_z).max(1e-12)).sqrt() as f32,
            correlation: if has_variance { ((xy - x * y) / (std_dev[0] * std_dev[1])) as f32 } else { 0.0 },
            mean_length_error: error as f32,
            unit_fraction: unit as f32,
            near_unit_fraction: near_unit as f32,
            backfacing_fraction: backfacing as f32,
        }
    }

    /// Returns the length of the mean of (x, y). It is near 0 for a surface without an overall slope.
    pub fn compute_bias(&self) -> f32 {
        (self.mean[0] * self.mean[0] + self.mean[1] * self.mean[1]).sqrt()
    }

    /// Returns the root mean square distance of (x, y) from its mean.
    pub fn compute_spread(&self) -> f32 {
        (self.std_dev[0] * self.std_dev[0] + self.std_dev[1] * self.std_dev[1]).sqrt()
    }

    /// Iterates over the decoded normals of `points`.
    pub fn iter_normals(&self) -> impl Iterator<Item = [f32; 3]> {
        self.points.iter().map(|point| self.decoder.decode_normal(point.texel))
    }
}

/// Removes padding, transparent texels, and one dominant background color that is not a valid normal.
fn select_foreground(sample: &TexelSample, decoder: NormalDecoder) -> Vec<SamplePoint> {
    let mut points = sample.points.clone();
    points.retain(|point| !decoder.is_padding(point.texel));
    let compute_error = |texel| {
        let normal = decoder.decode_normal(texel);
        compute_length_error(normal).max(-normal[2])
    };
    let is_invalid = |texel| compute_error(texel) > MAX_FILTERING_ERROR;
    // Alpha may be data that is mostly 0, so transparent texels are removed only if they are invalid or all equal.
    if decoder.x != 3 && points.iter().any(|point| point.texel[3] > 0.0) {
        let transparent = points.iter().map(|point| point.texel).filter(|texel| texel[3] <= 0.0);
        let is_constant = transparent.clone().zip(transparent.clone().skip(1)).all(|(a, b)| a == b);
        if is_constant || transparent.clone().filter(|&texel| is_invalid(texel)).count() * 10 > transparent.count() {
            points.retain(|point| point.texel[3] > 0.0);
        }
    }
    if let Some(background) = find_majority(points.iter().map(|point| point.texel).filter(|&texel| is_invalid(texel))) {
        let background_count = points.iter().filter(|point| point.texel == background).count();
        // An sRGB-encoded flat normal has a length error of 0.2, and is not background.
        if background_count * 10 > sample.points.len() && compute_error(background) > 0.25 {
            points.retain(|point| point.texel != background);
        }
    }
    points
}

/// Boyer-Moore majority vote: returns the value of more than half of `texels` if there is one, and otherwise any.
fn find_majority(texels: impl Iterator<Item = [f32; 4]>) -> Option<[f32; 4]> {
    let (mut candidate, mut count) = (None, 0);
    for texel in texels {
        if count == 0 {
            candidate = Some(texel);
        }
        count += if candidate == Some(texel) { 1 } else { -1 };
    }
    candidate
}
