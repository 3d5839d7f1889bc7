//! Resizes a full-size plane to the size of its map.

use super::heights::Heights;
use super::store::replace_extend_with_clamp;
use super::{Builder, OutputMap};
use crate::graph::PlaneId;
use crate::settings::{CellGrid, Map};
use crate::stages::divide_by_coverage::DivideByCoverage;
use crate::stages::normalise::Normalise;
use crate::stages::premultiply_alpha::PremultiplyAlpha;
use crate::stages::premultiply_mask::PremultiplyMask;
use crate::stages::quantise::Quantise;
use crate::stages::resample::Resample;
use crate::stages::resize::{MAX_RATIO, Resize};
use crate::types::{Depth, Format, Result, Size, Texel, X, Y};

/// The ratio of each pass that precedes the last one, where the whole ratio exceeds [`MAX_RATIO`].
const PREFILTER_RATIO: u32 = 8;

/// The mip level of `input_size` whose size is exactly `output_size`, without rounding.
pub(crate) fn find_exact_mip_level(input_size: Size, output_size: Size) -> Option<u32> {
    let level = (input_size.width / output_size.width).checked_ilog2()?;
    let is_exact = |axis: usize| u64::from(output_size.sides()[axis]) << level == u64::from(input_size.sides()[axis]);
    (is_exact(X) && is_exact(Y)).then_some(level)
}

impl Builder<'_> {
    /// Resizes a full-size plane without holes. Returns `plane` if it already has that size.
    pub(super) fn add_resize(&mut self, label: &str, plane: PlaneId, size: Size) -> PlaneId {
        let descriptor = replace_extend_with_clamp(self.get_descriptor(plane));
        if size == descriptor.size {
            return plane;
        }
        if self.settings.storage.size.is_none() {
            // Each side grows by at most three texels, to whole blocks.
            let stage = Resample::new(descriptor.size, size, descriptor.texel.channels);
            return self.graph.add_stage(&format!("{label} resample"), stage, &[plane], descriptor.with_size(size));
        }
        // The generator validates the grid of an atlas. The plan of one cell has none, and its maps are not computed.
        let grid = CellGrid::new(descriptor.size, self.settings).ok().flatten();
        match find_exact_mip_level(descriptor.size, size) {
            Some(level) if grid.is_none_or(|grid| grid.is_aligned(1 << level)) => {
                self.add_mips(&format!("{label} resize"), plane, level)[level as usize]
            }
            _ => self.add_filter_passes(label, plane, size, grid),
        }
    }

    /// Resizes full-size unit normals to the requested size, and renormalises them.
    pub(super) fn resize_normals(&mut self, label: &str, normals: PlaneId) -> PlaneId {
        let size = self.settings.storage.compute_requested_size(self.resolved.size);
        let weighted = self.exclude_padding(normals);
        let mean = self.add_resize(label, weighted, size);
        if mean == weighted {
            return normals;
        }
        self.graph.map_plane(&format!("{label} normalise"), Normalise::UNSCALED, &[mean], Texel::words(3))
    }

    /// As [`Self::add_resize`], for a colour channel whose texels are weighted by the full-size plane `alpha`, if any.
    pub(super) fn resize_color(&mut self, label: &str, plane: PlaneId, alpha: Option<PlaneId>, size: Size) -> PlaneId {
        let Some(alpha) = alpha.filter(|_| size != self.resolved.size) else {
            return self.add_resize(label, plane, size);
        };
        let (stage, texel) = (PremultiplyAlpha::DEFAULT, Texel::words(1));
        let premultiplied = self.graph.map_plane(&format!("{label} premultiply"), stage, &[plane, alpha], texel);
        let inputs = [self.add_resize(label, premultiplied, size), self.add_resize("color weight", alpha, size)];
        let mean = self.graph.map_plane(&format!("{label} divide"), DivideByCoverage::FOR_ALPHA, &inputs, texel);
        self.fill_holes(&format!("{label} filled"), mean)
    }

    /// Resizes the heights to the requested size. Holes have no weight, and a texel that they mostly cover is a hole.
    /// The full-size heights become a split plane.
    pub(super) fn resize_heights(&mut self, heights: Heights) -> PlaneId {
        let size = self.settings.storage.compute_requested_size(self.resolved.size);
        let plane = self.add_split_plane(heights.plane);
        if !heights.has_holes || size == self.resolved.size {
            return self.add_resize("heights", plane, size);
        }
        let descriptor = replace_extend_with_clamp(self.get_descriptor(plane));
        let stages = [
            ("heights values", PremultiplyMask::for_values([0; 2])),
            ("heights mask", PremultiplyMask::for_mask([0; 2])),
        ];
        let inputs = stages.map(|(label, stage)| {
            let premultiplied = self.graph.add_stage(label, stage, &[plane], descriptor);
            self.add_resize(label, premultiplied, size)
        });
        self.graph.map_plane("heights divide by coverage", DivideByCoverage::FOR_HOLES, &inputs, Texel::words(1))
    }

    /// Whether a plain height map is resized around nodata, whose code 0 would otherwise lower the heights beside it.
    /// Transparent texels are not nodata: a sprite's heights fade to 0 with its alpha.
    pub(super) fn is_resized_around_no_data(&self, heights: Heights) -> bool {
        let storage = &self.settings.storage;
        let has_no_data = heights.has_holes && !self.resolved.get_height_source(self.settings).is_masked;
        has_no_data && storage.size.is_some() && storage.is_plain_image()
    }

    /// The integer height map if [`Self::is_resized_around_no_data`].
    pub(super) fn build_no_data_height_map(&mut self, heights: Heights, format: Format) -> Result<OutputMap> {
        let (resized, depth) = (self.resize_heights(heights), Depth::from_format(format));
        let stage = Quantise::new(heights.range, depth);
        let codes = self.graph.map_plane("heights quantise", stage, &[resized], Texel::codes(1, depth));
        self.build_output(Map::Height, &[codes], format)
    }

    pub(super) fn add_filter_passes(
        &mut self,
        label: &str,
        mut plane: PlaneId,
        size: Size,
        mut grid: Option<CellGrid>,
    ) -> PlaneId {
        let (descriptor, mut step_index) = (self.get_descriptor(plane), 0);
        let mut sides = descriptor.size.sides();
        while sides != size.sides() {
            let step_sides = [X, Y].map(|axis| match size.sides()[axis] {
                side if sides[axis].div_ceil(side) > MAX_RATIO => sides[axis].div_ceil(PREFILTER_RATIO),
                side => side,
            });
            let is_large_step = [X, Y].iter().any(|&axis| sides[axis] / step_sides[axis] >= PREFILTER_RATIO);
            // The horizontal pass gathers its taps, so it runs on the plane with fewer rows.
            for axis in if step_sides[Y] < sides[Y] { [Y, X] } else { [X, Y] } {
                if step_sides[axis] != sides[axis] {
                    let stage = Resize::new(axis, sides[axis], step_sides[axis], descriptor.texel.channels, grid);
                    sides[axis] = step_sides[axis];
                    let label = format!("{label} resize {} {step_index}", ["x", "y"][axis]);
                    plane = self.graph.add_stage(&label, stage, &[plane], descriptor.with_size(sides.into()));
                }
            }
            // This limits a tile's input footprint, as for mip levels.
            if is_large_step && Size::from(sides).area() < descriptor.size.area() {
                self.graph.materialize_plane(plane);
            }
            // The borders of the cells are no longer on whole texels.
            (grid, step_index) = (None, step_index + 1);
        }
        self.graph.set_edge(plane, replace_extend_with_clamp(descriptor).edge);
        plane
    }
}
