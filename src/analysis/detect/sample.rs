//! A low-discrepancy sample of an image's texels.

use crate::types::{Channels, ImageView, Orientation, SampleType};

/// Estimates any fraction of an image to about 2%.
const SAMPLE_COUNT: u32 = 1024;

/// The error that block compression or JPEG adds to a constant or duplicated channel: slightly over one 5-bit step.
pub(super) const COMPRESSION_TOLERANCE: f32 = 10.0 / 255.0;

/// A texel and its coordinates.
#[derive(Debug, Clone, Copy)]
pub(super) struct SamplePoint {
    pub coord: [u32; 2],
    pub texel: [f32; 4],
}

/// Whether texels with alpha 0 count. Their color is often undefined, but alpha may also be data.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum TransparentTexels {
    Included,
    /// They still count if every texel is transparent.
    Ignored,
}

/// The texels that detection classifies an image by.
pub(super) struct TexelSample<'a> {
    pub image: ImageView<'a>,
    /// Excludes texels with a NaN or infinite channel.
    pub points: Vec<SamplePoint>,
    pub has_non_finite_texels: bool,
    /// The transform that the texels have undergone, but not their vectors.
    pub orientation: Orientation,
}

impl<'a> TexelSample<'a> {
    pub fn new(image: ImageView<'a>) -> Self {
        Self::with_max_count(image, SAMPLE_COUNT)
    }

    /// Samples `max_count` texels, or every texel of a smaller image.
    pub fn with_max_count(image: ImageView<'a>, max_count: u32) -> Self {
        let size = image.size();
        let is_exhaustive = size.area() <= max_count.into();
        let compute_coord = |index: u32| {
            if is_exhaustive {
                return [index % size.width, index / size.width];
            }
            // The R2 sequence: steps of 1/ρ and 1/ρ² of each side, for the plastic number ρ. It aliases with no
            // pattern.
            let scale_step =
                |step: u32, side: u32| ((u64::from(index.wrapping_mul(step)) * u64::from(side)) >> 32) as u32;
            [scale_step(0xc13f_a9a9, size.width), scale_step(0x91e1_0da5, size.height)]
        };
        let mut points: Vec<_> = (0..size.area().min(max_count.into()) as u32)
            .map(compute_coord)
            .map(|coord| SamplePoint { coord, texel: read_texel(&image, coord) })
            .collect();
        let sampled_count = points.len();
        points.retain(|point| point.texel.iter().all(|value| value.is_finite()));
        Self { image, has_non_finite_texels: points.len() < sampled_count, points, orientation: Orientation::default() }
    }

    /// Returns the fraction of the texels that satisfy `predicate`.
    pub fn compute_fraction(&self, predicate: impl Fn([f32; 4]) -> bool) -> f32 {
        self.points.iter().filter(|point| predicate(point.texel)).count() as f32 / self.points.len().max(1) as f32
    }

    /// Whether red, green and blue are equal, within the error of lossy compression.
    pub fn is_grey(&self, transparent_texels: TransparentTexels) -> bool {
        let skips_transparent =
            transparent_texels == TransparentTexels::Ignored && self.points.iter().any(|point| point.texel[3] > 0.0);
        let (mut total_count, mut tinted_count, mut colored_count) = (0, 0, 0);
        for point in self.points.iter().filter(|point| !skips_transparent || point.texel[3] > 0.0) {
            let chroma = compute_chroma(point.texel);
            total_count += 1;
            tinted_count += u32::from(chroma > COMPRESSION_TOLERANCE / 2.0);
            colored_count += u32::from(chroma > COMPRESSION_TOLERANCE);
        }
        colored_count * 200 <= total_count
            && tinted_count * 4 <= total_count
            && self.image.layout().channels != Channels::Rg
    }

    /// Whether any texel has alpha below 1.
    pub fn has_alpha_data(&self) -> bool {
        self.image.layout().channels.has_alpha() && self.points.iter().any(|point| point.texel[3] < 1.0)
    }

    pub fn sample_type(&self) -> SampleType {
        self.image.layout().sample
    }
}

/// Returns the larger distance of red and blue from green, relative to green if that exceeds 1.
#[inline]
pub(super) fn compute_chroma([r, g, b, _]: [f32; 4]) -> f32 {
    (r - g).abs().max((b - g).abs()) / g.abs().max(1.0)
}

/// [`ImageView::texel`], with `i16` samples scaled to −1..=1.
#[inline(always)]
pub(super) fn read_texel(image: &ImageView, [x, y]: [u32; 2]) -> [f32; 4] {
    let texel = image.texel(x, y);
    match image.layout().sample {
        SampleType::I16 => texel.map(|value| value / f32::from(i16::MAX)),
        _ => texel,
    }
}
