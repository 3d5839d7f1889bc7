//! The analysis of an atlas: what its cells have in common, the edges of each, and the content of its gutters.

use rayon::prelude::*;

use super::seams::CellRow;
use crate::cpu::Cpu;
use crate::graph::{Driver, InputPlane};
use crate::planner::{GutterTexels, Plan, plan_alpha};
use crate::settings::{Alpha, AnalysisKey, CellEdges, CellGrid, Channel, Resolved, Settings};
use crate::simd::{InstructionSet, Vectors};
use crate::stages::fixed::UNIT;
use crate::types::{ChannelType, Edge, ImageView, Result, Size, Span, Swizzle, Texel, X, Y};

impl Resolved {
    /// Detects which cells of `grid` tile, along each axis that `key` leaves automatic.
    pub(crate) fn detect_cell_edges(
        &self,
        image: ImageView,
        grid: CellGrid,
        key: &AnalysisKey,
        instructions: InstructionSet,
    ) -> Result<CellEdges> {
        let detect_row = |index| {
            let first = Span::to_rect([grid.get_span(X, 0), grid.get_span(Y, index)]);
            let pitch = grid.cell_size.width.saturating_add(grid.spacing);
            self.detect_wrapping(&image, CellRow { first, count: grid.counts[X], pitch }, key, instructions)
        };
        let wraps: Result<Vec<_>> = (0..grid.counts[Y]).into_par_iter().map(detect_row).collect();
        Ok(CellEdges::new(grid.counts.into(), wraps?.concat()))
    }

    /// As [`Plan::new_atlas_plan`], with the content of the gutters.
    pub(crate) fn plan_atlas(
        &self,
        settings: &Settings,
        grid: CellGrid,
        edges: Option<&CellEdges>,
    ) -> Result<Option<Plan>> {
        Plan::new_atlas_plan(settings, self, (grid, edges), |plan| compute_gutter_texels(settings, self, plan))
    }
}

/// Calls `resolve` with the cells of `image` joined without their gutters, which must not affect the analysis. Only
/// their transparency counts, because the output keeps it.
pub(crate) fn resolve_packed_cells(
    image: ImageView,
    grid: CellGrid,
    settings: &Settings,
    resolve: impl FnOnce(ImageView) -> Result<Resolved>,
) -> Result<Resolved> {
    if !grid.has_gutters() {
        return resolve(image);
    }
    let (size, texel_bytes) = (grid.compute_packed_size(), image.layout().texel_bytes());
    let mut bytes = Vec::with_capacity(size.area() as usize * texel_bytes);
    for y in grid.iter_spans(Y).flat_map(|(_, rows)| rows.range()) {
        for (_, columns) in grid.iter_spans(X) {
            bytes
                .extend(&image.row(y as u32)[columns.start as usize * texel_bytes..columns.end as usize * texel_bytes]);
        }
    }
    let mut resolved = resolve(ImageView::from_packed_bytes(size, image.layout(), &bytes)?)?;
    let may_add_alpha = AnalysisKey::new(settings).detects_swizzle
        && resolved.swizzle == Swizzle::XYZ
        && resolved.find_alpha_channel() == Some(Channel::Alpha);
    if may_add_alpha && !is_opaque(image) {
        resolved.swizzle = Swizzle::XYZA;
    }
    Ok(resolved)
}

/// `image` must have an alpha channel.
fn is_opaque(image: ImageView) -> bool {
    let layout = image.layout();
    let opaque_sample = &layout.sample.opaque_bits().to_le_bytes()[..layout.sample.bytes()];
    let mut texels = (0..image.size().height).flat_map(|y| image.row(y).chunks_exact(layout.texel_bytes()));
    texels.all(|texel| texel.ends_with(opaque_sample))
}

/// The values of the split planes of `storage_plan` in the gutters, which are a flat, black surface.
pub(crate) fn compute_gutter_texels(
    settings: &Settings,
    resolved: &Resolved,
    storage_plan: &Plan,
) -> Result<GutterTexels> {
    // A single texel has no slope, so its planes hold each map's neutral value.
    let (size, zero_bytes) = (Size::new(1, 1), vec![0; resolved.layout.texel_bytes()]);
    let source = ImageView::from_packed_bytes(size, resolved.layout, &zero_bytes)?;
    let (mut texel_settings, mut texel_resolved) =
        (settings.crop_height_layer(size.into())?, Resolved { size, edge: [Edge::Clamp; 2], ..*resolved });
    if !resolved.has_holes && resolved.input.encoding().is_none() {
        // The stages then do not handle holes, so the texel must not be one.
        (texel_settings.no_data, texel_resolved.alpha) = (None, Alpha::Ignore);
    }
    let Plan { program, split_planes, .. } = Plan::new(&texel_settings, &texel_resolved)?.to_surface_plan(storage_plan);
    let mut planes: Vec<_> = split_planes.iter().map(|&plane| program.allocate_plane(plane)).collect();
    let sinks = planes.iter_mut().map(|(plane, pixels)| pixels.create_plane_sink(*plane)).collect();
    Driver::new(&program, &Cpu::new(Vectors::Baseline, None), &source).fill_sinks(sinks)?;

    let alpha = plan_alpha(settings, resolved);
    let to_texel = |(plane, pixels): InputPlane| {
        let (texel, mut values) = (program.get_descriptor(plane).texel, [0; 4]);
        match texel.channel_type {
            // A detail map, or a normal map's decoding, may have tilted the vectors.
            _ if texel == Texel::words(3) => values[2] = UNIT,
            ChannelType::Word => bytemuck::bytes_of_mut(&mut values)[..texel.bytes()].copy_from_slice(&pixels.bytes),
            _ => {
                let samples = pixels.bytes.as_chunks().0.iter().map(|&bytes| i16::from_le_bytes(bytes));
                values.iter_mut().zip(samples).for_each(|(value, sample)| *value = sample.into());
            }
        }
        (program.graph[plane].label != alpha.graph[alpha.outputs[0]].label).then_some(values)
    };
    Ok(planes.into_iter().map(to_texel).collect())
}
