//! A Gaussian blur of any sigma at a constant cost per texel, using an image pyramid.

use super::Builder;
use super::heights::Heights;
use crate::graph::PlaneId;
use crate::stages::blur::{Blur, MAX_SIGMA};
use crate::stages::divide_by_mask::DivideByMask;
use crate::stages::downsample::Downsample;
use crate::stages::premultiply_mask::PremultiplyMask;
use crate::stages::upsample::Upsample;
use crate::types::{Edge, PlaneDescriptor, Texel, X, Y};

/// From this pyramid depth on, the coarsest plane is materialized: it is small, and its footprint in the source is too
/// large to recompute per tile.
const MIN_MATERIALIZED_DEPTH: u32 = 3;
/// The maximum texel count of a materialized plane: 128 MiB. Only a tile set exceeds it, and then each tile computes
/// its own region.
const MAX_MATERIALIZED_TEXELS: u64 = 1 << 25;

/// A Gaussian decomposed into `depth` downsampling steps, a small blur, and as many upsampling steps.
struct Pyramid {
    depth: u32,
    coarse_blurs: [Blur; 2],
}

impl Pyramid {
    /// `None` if `sigma` is too small to have an effect.
    fn new(sigma: f64) -> Option<Self> {
        let depth = if sigma <= MAX_SIGMA { 0 } else { ((sigma / 2.0) as u32).ilog2() };
        let factor = f64::from(1 << depth);
        // Downsampling and upsampling each add a variance of (factor² − 1) / 3.
        let residual_sigma = libm::sqrt(sigma * sigma - 2.0 * (factor * factor - 1.0) / 3.0);
        Some(Self { depth, coarse_blurs: Blur::for_both_axes(residual_sigma / factor)? })
    }

    /// The distance to the farthest texel with a nonzero weight.
    fn compute_radius(&self) -> i32 {
        let spline_radius = if self.depth == 0 { 0 } else { 4 };
        (self.coarse_blurs[X].radius() + spline_radius) << self.depth
    }
}

/// Lists 0, and the largest sigma up to `max_sigma` for each fused kernel and each pyramid depth. The plans for these
/// contain every kernel of any blur up to `max_sigma`, and every plane at its maximum size.
#[cfg(gpu)]
pub(crate) fn list_representative_sigmas(max_sigma: f64) -> Vec<f64> {
    let pyramid_sigmas = (2..).map(|power| f64::from(1 << power).next_down()).filter(|&sigma| sigma > MAX_SIGMA);
    let fused_sigmas = crate::graph::BLUR_RADII.map(Blur::compute_max_sigma);
    let smaller_sigmas =
        [0.0].into_iter().chain(fused_sigmas).chain(pyramid_sigmas).take_while(|&sigma| sigma < max_sigma);
    smaller_sigmas.chain([max_sigma]).collect()
}

fn add_margin(descriptor: PlaneDescriptor, margin: [i32; 2]) -> PlaneDescriptor {
    let size = [X, Y].map(|axis| (descriptor.side(axis) + 2 * margin[axis]) as u32).into();
    descriptor
        .with_size(size)
        .with_edge([X, Y].map(|axis| if margin[axis] > 0 { Edge::Clamp } else { descriptor.edge[axis] }))
}

impl Builder<'_> {
    /// Blurs a single-channel plane without holes. Returns `plane` if `sigma` is too small to have an effect.
    pub(super) fn add_blur(&mut self, label: &str, plane: PlaneId, sigma: f64) -> PlaneId {
        let Some(pyramid) = Pyramid::new(sigma) else { return plane };
        let fine = self.get_descriptor(plane);
        // Wrapping carries over to a coarse plane only if the side is divisible by the scale factor. Otherwise the edge
        // mode fills a margin.
        // A side of one texel is constant at every level.
        let is_periodic = |axis: usize| {
            fine.edge[axis] == Edge::Wrap && (fine.side(axis) == 1 || fine.side(axis) % (1 << pyramid.depth) == 0)
        };
        let margin = [X, Y].map(|axis| if is_periodic(axis) { 0 } else { pyramid.compute_radius() });
        let padded = add_margin(fine, margin);
        let get_level_descriptor = |level: u32| match level {
            0 => fine,
            _ => padded.with_size(padded.size.map(|side| side.div_ceil(1 << level))),
        };
        let get_margin = |level: u32| if level == 0 { margin } else { [0; 2] };
        let format_label = |step: &str, level: u32| match level {
            0 => format!("{label} {step}"),
            _ => format!("{label} {step} 1/{}", 1 << level),
        };

        let mut plane = plane;
        for level in 1..=pyramid.depth {
            let (stage, descriptor) = (Downsample::new(get_margin(level - 1)), get_level_descriptor(level));
            plane = self.graph.add_stage(&format_label("downsample", level), stage, &[plane], descriptor);
        }
        if pyramid.depth >= MIN_MATERIALIZED_DEPTH && self.get_descriptor(plane).size.area() <= MAX_MATERIALIZED_TEXELS
        {
            self.graph.materialize_plane(plane);
        }
        for (step, axis) in [("y", Y), ("x", X)] {
            let stage = pyramid.coarse_blurs[axis];
            plane = self.graph.map_plane(&format_label(step, pyramid.depth), stage, &[plane], Texel::words(1));
        }
        for level in (0..pyramid.depth).rev() {
            let (stage, descriptor) = (Upsample::new(get_margin(level)), get_level_descriptor(level));
            plane = self.graph.add_stage(&format_label("upsample", level), stage, &[plane], descriptor);
        }
        plane
    }

    /// Like [`Self::add_blur`], as a normalised convolution: holes have no weight, and are preserved. Planes with the
    /// same holes share one mask blur if they pass the same `mask_label`.
    pub(super) fn add_masked_blur(&mut self, label: &str, mask_label: &str, plane: PlaneId, sigma: f64) -> PlaneId {
        let Some(pyramid) = Pyramid::new(sigma) else { return plane };
        let descriptor = self.get_descriptor(plane);
        let margin = descriptor.edge.map(|edge| if edge == Edge::Extend { pyramid.compute_radius() } else { 0 });
        let stages = [
            (&*format!("{label} values"), PremultiplyMask::for_values(margin)),
            (mask_label, PremultiplyMask::for_mask(margin)),
        ];
        let [values, mask] = stages.map(|(label, stage)| {
            let premultiplied = self.graph.add_stage(label, stage, &[plane], add_margin(descriptor, margin));
            self.add_blur(label, premultiplied, sigma)
        });
        self.graph.add_stage(label, DivideByMask::new(margin), &[values, mask, plane], descriptor)
    }

    pub(super) fn add_height_blur(&mut self, label: &str, heights: Heights, sigma: f64) -> PlaneId {
        match heights.has_holes {
            true => self.add_masked_blur(label, &format!("{label} mask"), heights.plane, sigma),
            false => self.add_blur(label, heights.plane, sigma),
        }
    }
}
