//! The caller's source texture.

use wgpu::TextureUsages;

use super::{Binding, Pipelines, formats};
use crate::gpu::surface::{ChannelMapping, Surface, TexelFormat, get_texture_size};
use crate::gpu::transfer::upload_rect;
use crate::gpu::version::describe_texture;
use crate::planner::Plan;
use crate::settings::{AnalysisKey, CellGrid, Resolved, Settings};
use crate::types::{Channels, Format, ImageView, Layout, Rect, Result, Size, TextureError, TextureRole};

/// The layout that a shader loads from `source`.
fn validate_source(source: &wgpu::Texture) -> Result<Layout, TextureError> {
    formats::validate_single_layer_2d(source, TextureRole::Source)?;
    if !source.usage().contains(TextureUsages::TEXTURE_BINDING) {
        return Err(TextureError::MissingUsage { role: TextureRole::Source, usage: "TEXTURE_BINDING" });
    }
    let layout = formats::get_loaded_layout(source.format());
    layout.ok_or_else(|| TextureError::UnsupportedSourceFormat { format: format!("{:?}", source.format()) })
}

/// Resolves the automatic settings from `analysis` of the source's pixels, or from their fallbacks without one.
fn resolve_source(source: &wgpu::Texture, analysis: Option<&Resolved>, settings: &Settings) -> Result<Resolved> {
    let (size, layout) = (get_texture_size(source), validate_source(source)?);
    let format_name = || format!("{:?}", source.format());
    let Some(analysis) = analysis else {
        let fallback = Resolved::resolve_without_pixels(size, layout, settings)?;
        if layout.sample.max_code().is_none() && settings.range.is_none() && fallback.input.encoding().is_none() {
            return Err(TextureError::MissingRange { format: format_name() }.into());
        }
        return Ok(fallback);
    };
    let (resolved_size, resolved_layout) = (analysis.size, analysis.layout);
    let has_channels = resolved_layout.channels.count() <= layout.channels.count();
    let has_size = resolved_size == size || Some(resolved_size) == settings.cells;
    if !has_size || resolved_layout.sample != layout.sample || !has_channels {
        return Err(
            TextureError::ResolvedMismatch { size, format: format_name(), resolved_size, resolved_layout }.into()
        );
    }
    Ok(Resolved { size, ..analysis.apply_settings(settings)? })
}

/// Resolves `settings` for the source of `binding`, and plans their maps.
pub(super) fn plan_maps(binding: &Binding, settings: &Settings) -> Result<(Plan, Resolved)> {
    let resolved = resolve_source(&binding.source, binding.resolved.as_ref(), settings)?;
    let Some(grid) = CellGrid::new(resolved.size, settings)? else {
        return Ok((Plan::new(settings, &resolved)?, resolved));
    };
    if binding.resolved.is_some() && settings.cell_edges.is_none() && AnalysisKey::new(settings).edge.contains(&None) {
        return Err(TextureError::MissingCellEdges.into());
    }
    let plan = resolved.plan_atlas(settings, grid, settings.cell_edges.as_ref())?;
    Ok((plan.ok_or(TextureError::CellsUnsupported)?, resolved))
}

/// The channel mapping of a source `texture` that holds an image with `layout`.
pub(super) fn get_source_format(texture: wgpu::TextureFormat, layout: Layout) -> TexelFormat {
    let is_grey_alpha = layout.channels == Channels::GreyAlpha && texture.components() == 4;
    TexelFormat { texture, mapping: if is_grey_alpha { ChannelMapping::GreyAlpha } else { ChannelMapping::Identity } }
}

impl Pipelines {
    /// Creates a source texture that holds an image's samples unchanged. It can be sampled, and copied to and from.
    pub fn create_source<'a>(&self, image: impl Into<ImageView<'a>>) -> Result<wgpu::Texture> {
        let image = image.into();
        self.validate_size(image.size(), || TextureRole::Source)?;
        let format = formats::select_texture_format(Format::Plain(image.layout()), self.device.features());
        let usage = Surface::UPLOAD_USAGE | TextureUsages::COPY_SRC;
        let texture = self.device.create_texture(&describe_texture("source", image.size(), 1, format, usage));
        self.write_source(&texture, image, image.size().into())?;
        Ok(texture)
    }

    /// Uploads `rect` of an edited image to the texture that [`Self::create_source`] created from it.
    /// Then call [`Job::invalidate`](super::Job::invalidate) on each job that reads the texture.
    pub fn write_source<'a>(&self, source: &wgpu::Texture, image: impl Into<ImageView<'a>>, rect: Rect) -> Result<()> {
        let image = image.into();
        let (part, layout) = (image.crop(rect)?, image.layout());
        let format = formats::select_texture_format(Format::Plain(layout), self.device.features());
        let is_compatible = (source.format(), get_texture_size(source)) == (format, image.size());
        if !is_compatible || !source.usage().contains(TextureUsages::COPY_DST) {
            return Err(TextureError::UploadMismatch { size: image.size(), format: format!("{format:?}") }.into());
        }
        let origin = wgpu::Origin3d { x: rect.x, y: rect.y, z: 0 };
        let destination = wgpu::TexelCopyTextureInfo { origin, ..source.as_image_copy() };
        if matches!(layout.channels, Channels::GreyAlpha | Channels::Rgb) {
            let (rgba, bytes) = (Layout { channels: Channels::Rgba, ..layout }, expand_to_rgba(part));
            upload_rect(
                &self.queue,
                &ImageView::from_packed_bytes(rect.size, rgba, &bytes)?.into(),
                rect.size.into(),
                destination,
            );
        } else {
            upload_rect(&self.queue, &part.into(), rect.size.into(), destination);
        }
        Ok(())
    }

    /// Fails if `size` exceeds the device's texture limit.
    pub(super) fn validate_size(&self, size: Size, get_role: impl FnOnce() -> TextureRole) -> Result<(), TextureError> {
        let limit = self.limits.max_texture_dimension_2d;
        if size.width.max(size.height) > limit {
            return Err(TextureError::TooLarge { role: get_role(), size, limit });
        }
        Ok(())
    }
}

/// Expands a grey-alpha or RGB image to RGBA.
fn expand_to_rgba(image: ImageView) -> Vec<u8> {
    let (layout, sample_bytes) = (image.layout(), image.layout().sample.bytes());
    let opaque = &layout.sample.opaque_bits().to_le_bytes()[..sample_bytes];
    let mut rgba = Vec::with_capacity(image.size().area() as usize * 4 * sample_bytes);
    for texel in (0..image.size().height).flat_map(|y| image.row(y).chunks_exact(layout.texel_bytes())) {
        let parts = if layout.channels.has_alpha() {
            [&texel[..sample_bytes], &texel[..sample_bytes], texel]
        } else {
            [texel, opaque, &[]]
        };
        parts.into_iter().for_each(|part| rgba.extend_from_slice(part));
    }
    rgba
}
