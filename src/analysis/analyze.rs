//! Measures an image. Every function here takes an [`AnalysisKey`], never the full settings.

use super::detect::Padding;
use super::identify::validate_identity;
use super::range::measure_height_range;
use super::scan::Scanner;
use super::seams::CellRow;
use super::{coverage, seams, statistics};
use crate::graph::ImageSource;
use crate::settings::{
    Alpha, AnalysisKey, Channel, Content, Encoding, HeightSource, Identity, Resolved, get_normalized_extent,
};
use crate::simd::InstructionSet;
use crate::types::{
    Channels, Component, Edge, ImageView, InputError, Layout, Rect, Result, SampleType, Size, Swizzle, Window, X, Y,
};

/// The strength at which outliers are clamped for edge detection, which must depend on the key alone.
const SEAM_STRENGTH: f64 = 6.0;

impl Resolved {
    /// Builds the values that `key` implies without pixel access. [`Self::apply_settings`] sets the strength, the final
    /// extent and an explicit swizzle.
    pub(super) fn from_key(size: Size, layout: Layout, input: Identity, key: &AnalysisKey) -> Result<Self> {
        let is_float = layout.sample == SampleType::F32;
        let mut resolved = Self {
            size,
            layout,
            input,
            edge: key.edge.map(|edge| edge.unwrap_or(Edge::Extend)),
            alpha: key.alpha.unwrap_or(Alpha::Ignore),
            range: None,
            strength: [0.0; 2],
            swizzle: Swizzle::XYZ,
            surface_width: key.cells.unwrap_or(size).width,
            has_holes: is_float,
            has_padding: false,
            has_gaps: false,
            extent: get_normalized_extent(layout.sample),
            sample_bounds: None,
            has_outliers: false,
            max_fill_value: None,
            relief: None,
            color_key: None,
            lower_color: None,
            is_shape_learned: false,
            percentiles: None,
            has_seams: [true; 2],
            style_unit: None,
        };
        if input.encoding().is_some() {
            return Ok(resolved);
        }
        let height_source = resolved.select_height_source(key);
        resolved.range = key.range.filter(|_| height_source.has_height_units(layout.sample));
        resolved.has_holes |= height_source.no_data.is_some() || height_source.is_masked;
        height_source.validate_channel(layout.sample)?;
        for (option, range) in [("color-key", key.color_key), ("lower-color", key.lower_color)] {
            if range.is_some() && (height_source.has_height_units(layout.sample) || layout.channels == Channels::Rg) {
                return Err(InputError::ColorsRequired { option }.into());
            }
        }
        (resolved.color_key, resolved.lower_color) = (key.color_key, key.lower_color);
        resolved.has_holes |= key.color_key.is_some();
        Ok(resolved)
    }

    /// Detects the content, the alpha mode, the holes and the height range. [`Self::detect_edges`] is separate, because
    /// each cell of an atlas has its own edges.
    pub(super) fn analyze_image(
        image: &dyn ImageSource,
        key: &AnalysisKey,
        instructions: InstructionSet,
    ) -> Result<Self> {
        let (identity, padding) = identify_source(image, key)?;
        let mut resolved = Self::from_key(image.size(), image.layout(), identity, key)?;
        if identity.encoding().is_some() {
            resolved.alpha = key.alpha.unwrap_or(if padding.is_masked { Alpha::Mask } else { Alpha::Ignore });
            resolved.has_padding = padding.is_present || resolved.alpha == Alpha::Mask || image.has_gaps();
            resolved.analyze_normal_map_alpha(image, key, instructions)?;
            return Ok(resolved);
        }
        resolved.has_gaps = image.has_gaps();
        resolved.has_holes = key.no_data().is_some() || resolved.has_gaps;
        if resolved.layout.channels.has_alpha() {
            resolved.analyze_height_map_alpha(image, key, instructions)?;
        }
        resolved.analyze_color_key(image, key, instructions)?;
        if resolved.select_height_source(key).has_height_units(resolved.layout.sample) {
            let measured = measure_height_range(image, resolved.select_height_source(key), key.range, instructions)?;
            resolved.range = Some(measured.range);
            resolved.sample_bounds = Some(measured.sample_bounds);
            resolved.has_outliers = measured.has_outliers;
            resolved.has_holes = measured.has_holes;
            resolved.max_fill_value = measured.max_fill_value;
        }
        resolved.analyze_shaping(image, key, instructions)?;
        if key.measures_relief {
            resolved.relief = resolved.measure_relief(image, key, instructions)?;
        }
        Ok(resolved)
    }

    /// Returns the addressing modes of `rect`, treated as a separate image: [`Edge::Wrap`] along each axis that tiles
    /// seamlessly, unless `key` sets that axis.
    pub(crate) fn detect_edges(
        &self,
        image: &dyn ImageSource,
        rect: Rect,
        key: &AnalysisKey,
        instructions: InstructionSet,
    ) -> Result<[Edge; 2]> {
        let wraps = self.detect_wrapping(image, rect.into(), key, instructions)?[0];
        Ok([X, Y].map(|axis| if wraps[axis] == 0 { self.edge[axis] } else { Edge::Wrap }))
    }

    /// For each of `cells` and each axis, 1 if the cell tiles seamlessly and `key` does not set that axis, else 0.
    pub(super) fn detect_wrapping(
        &self,
        image: &dyn ImageSource,
        cells: CellRow,
        key: &AnalysisKey,
        instructions: InstructionSet,
    ) -> Result<Vec<[u8; 2]>> {
        let (sources, extent): (Vec<_>, _) = if self.input.encoding().is_some() {
            // A normal map's x and y are measured together. Its samples may be negative.
            let channels = [Component::X, Component::Y].into_iter().filter_map(|axis| self.find_channel(axis));
            let sources = channels.map(|channel| HeightSource::from_channel(self.layout.channels, channel));
            (sources.collect(), [-self.extent[1], self.extent[1]])
        } else {
            (vec![self.select_height_source(key)], Self { strength: [SEAM_STRENGTH; 2], ..*self }.compute_extent())
        };
        let stages: Vec<_> = sources.iter().map(|source| source.create_stage(self.layout.sample, extent)).collect();
        let scanners: Vec<_> = stages.iter().map(|stage| Scanner { image, stage: &**stage, instructions }).collect();
        let mut wraps = vec![[0; 2]; cells.count as usize];
        for axis in [X, Y].into_iter().filter(|&axis| key.edge[axis].is_none()) {
            let results = seams::detect_seamless(&scanners, cells, axis, false)?;
            wraps.iter_mut().zip(results).for_each(|(wraps, is_seamless)| wraps[axis] = is_seamless.into());
        }
        Ok(wraps)
    }

    /// Adds the fourth channel to the output swizzle if it holds a height, or if any texel is not opaque. This scans
    /// every texel, because the detection sample can miss them.
    fn analyze_normal_map_alpha(
        &mut self,
        image: &dyn ImageSource,
        key: &AnalysisKey,
        instructions: InstructionSet,
    ) -> Result<()> {
        let Some(channel) = self.find_alpha_channel().filter(|_| key.detects_swizzle) else { return Ok(()) };
        let stage = &*self.select_height_source(key).create_stage(self.layout.sample, self.extent);
        if self.find_channel(Component::Height) == Some(channel) {
            self.swizzle = Swizzle::from_components([Component::X, Component::Y, Component::Z, Component::Height]);
        } else if channel != Channel::Alpha
            || !statistics::count_alpha(Scanner { image, stage, instructions })?.is_opaque()
        {
            self.swizzle = Swizzle::XYZA;
            if let Content::Normal(Encoding { swizzle: swizzle @ Swizzle::XYZ, .. }) = &mut self.input.content {
                *swizzle = Swizzle::XYZA;
            }
        }
        Ok(())
    }

    /// Decides whether alpha is a mask, whether it creates holes, and whether the output keeps it.
    fn analyze_height_map_alpha(
        &mut self,
        image: &dyn ImageSource,
        key: &AnalysisKey,
        instructions: InstructionSet,
    ) -> Result<()> {
        if key.alpha == Some(Alpha::Ignore) && !key.detects_swizzle {
            return Ok(());
        }
        let stage = &*self.select_height_source(key).create_stage(self.layout.sample, self.extent);
        let scanner = Scanner { image, stage, instructions };
        let counts = statistics::count_alpha(scanner)?;
        if key.alpha.is_none() && coverage::is_coverage(scanner, counts)? {
            self.alpha = Alpha::Mask;
        }
        self.has_holes |= counts.transparent > 0 && self.select_height_source(key).is_masked;
        if key.detects_swizzle && !counts.is_opaque() {
            self.swizzle = Swizzle::XYZA;
        }
        Ok(())
    }
}

/// Classifies `image`, and measures a normal map's padding. Of an image that is not entirely in memory, it reads the
/// top-left fetch region.
fn identify_source(image: &dyn ImageSource, key: &AnalysisKey) -> Result<(Identity, Padding)> {
    let (input, full_size, layout) = (&key.input, image.size(), image.layout());
    if !input.may_be_normal_map(layout) {
        return Ok((input.assume_identity(layout)?, Padding::default()));
    }
    let fetch_size = image.preferred_fetch_size().unwrap_or(full_size);
    let size = Size::new(fetch_size.width.min(full_size.width), fetch_size.height.min(full_size.height));
    let pixels = image.fetch_pixels(Window::from_rect(size.into(), full_size))?;
    let view = ImageView::with_stride(size, layout, pixels.stride, pixels.get_bytes_from(0, 0))?;
    let identity = validate_identity(input.classify_image(view, key.flip_x)?)?;
    Ok((identity, identity.encoding().map(|encoding| Padding::measure(view, encoding)).unwrap_or_default()))
}
