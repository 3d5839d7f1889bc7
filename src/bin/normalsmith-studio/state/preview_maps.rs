//! Keeps the maps of one set of settings on the window's device.

use std::time::Duration;

use anyhow::{Result, bail};
use normalsmith::engine::{Binding, Job, Pipelines, Work};
use normalsmith::wgpu::{self, TextureFormat};
use normalsmith::{Generator, Image, Map, Resolved, SampleType, Settings, Swizzle, Texture, io};

use super::color_texture::upload_levels;
use crate::platform::Instant;

/// The optional device features that let it sample compressed maps, which otherwise are decoded on the CPU.
pub const COMPRESSION_FEATURES: wgpu::Features = wgpu::Features::TEXTURE_COMPRESSION_BC
    .union(wgpu::Features::TEXTURE_COMPRESSION_ETC2)
    .union(wgpu::Features::TEXTURE_COMPRESSION_ASTC);

/// The texels up to which an engine job generates several maps. Its planes are not tiled, so a larger one could take
/// gigabytes of device memory, where a `Generator` takes a bounded amount.
const MAX_MATERIAL_JOB_AREA: u64 = 4096 * 4096;

#[derive(Debug, Clone, PartialEq)]
pub struct MapTexture {
    pub map: Map,
    /// 16-bit codes are `R16Uint`. A block format that the device cannot sample is decoded to 8-bit codes.
    pub texture: wgpu::Texture,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RenderCost {
    Gpu(Work),
    /// The time of a `Generator`, for maps that an engine job cannot produce.
    Generator(Duration),
}

impl RenderCost {
    pub fn combine(self, other: Self) -> Self {
        match (self, other) {
            (Self::Gpu(mut sum), Self::Gpu(work)) => {
                sum += work;
                Self::Gpu(sum)
            }
            (Self::Generator(first), Self::Generator(second)) => Self::Generator(first + second),
            (generator @ Self::Generator(_), _) | (_, generator) => generator,
        }
    }
}

/// The device, and the input that the maps are generated from.
pub struct MapContext<'a> {
    pub device: &'a wgpu::Device,
    pub queue: &'a wgpu::Queue,
    pub pipelines: &'a Pipelines,
    pub generator: &'a Generator,
    pub image: &'a Image,
    /// `image` on the device. `None` if the device cannot run engine jobs.
    pub source: Option<&'a wgpu::Texture>,
}

/// It holds only the requested maps, so that hidden ones use no GPU memory.
#[derive(Default)]
pub struct MapSet {
    /// In the order of `Settings::maps`.
    pub textures: Vec<MapTexture>,
    /// The channel layout of the normal map.
    pub swizzle: Option<Swizzle>,
    job: Option<Job>,
    /// The settings of `textures`. `None` while they are incomplete.
    settings: Option<Settings>,
}

impl MapSet {
    /// Records the work that brings the textures up to date. `resolved` is the analysis for `settings`.
    pub fn update(
        &mut self,
        context: &MapContext,
        settings: &Settings,
        resolved: &Resolved,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<RenderCost> {
        if self.settings.as_ref() == Some(settings) {
            return Ok(RenderCost::Gpu(Work::default()));
        }
        self.settings = None;
        let fits_device = settings.maps.len() == 1 || context.image.size().area() <= MAX_MATERIAL_JOB_AREA;
        let binding = context.source.filter(|_| fits_device).map(|source| Binding::new(source).resolved(resolved));
        // This fails for some atlases, and for a format that the device lacks. The generator reports any other cause again.
        let targets = binding.and_then(|binding| Some((describe_targets(context, &binding, settings).ok()?, binding)));
        let cost = match targets {
            Some((descriptors, binding)) => {
                let job = self.bind_job(context, binding, &descriptors, settings)?;
                job.update_resolved(settings, resolved)?;
                let (swizzle, work) = (job.resolved().swizzle, job.record(encoder));
                self.swizzle = Some(swizzle);
                RenderCost::Gpu(work)
            }
            None => self.generate_maps(context, settings)?,
        };
        self.settings = Some(settings.clone());
        Ok(cost)
    }

    /// Returns the current job if its targets match `descriptors`, and else a new one.
    fn bind_job(
        &mut self,
        context: &MapContext,
        mut binding: Binding,
        descriptors: &[(Map, wgpu::TextureDescriptor)],
        settings: &Settings,
    ) -> Result<&mut Job> {
        let actual = self
            .textures
            .iter()
            .map(|MapTexture { map, texture }| (*map, texture.size(), texture.mip_level_count(), texture.format()));
        let expected =
            descriptors.iter().map(|(map, target)| (*map, target.size, target.mip_level_count, target.format));
        if let Some(job) = self.job.take().filter(|_| actual.eq(expected)) {
            return Ok(self.job.insert(job));
        }
        self.textures.clear();
        for (map, descriptor) in descriptors {
            let texture = context.device.create_texture(descriptor);
            binding = binding.target(*map, &texture);
            self.textures.push(MapTexture { map: *map, texture });
        }
        Ok(self.job.insert(context.pipelines.bind(&binding, settings)?))
    }

    fn generate_maps(&mut self, context: &MapContext, settings: &Settings) -> Result<RenderCost> {
        self.job = None;
        let start = Instant::now();
        let maps = context.generator.generate(context.image, settings)?;
        let upload_map = |(map, texture)| Ok(MapTexture { map, texture: upload_decoded(context, texture)? });
        self.textures = maps.textures.into_iter().map(upload_map).collect::<Result<_>>()?;
        self.swizzle = Some(maps.resolved.swizzle);
        Ok(RenderCost::Generator(start.elapsed()))
    }
}

fn describe_targets(
    context: &MapContext,
    binding: &Binding,
    settings: &Settings,
) -> Result<Vec<(Map, wgpu::TextureDescriptor<'static>)>> {
    let describe_target = |&map: &Map| {
        let mut descriptor = context.pipelines.target_descriptor(binding, map, settings)?;
        if descriptor.format == TextureFormat::R16Unorm {
            descriptor.format = TextureFormat::R16Uint;
        }
        Ok((map, descriptor))
    };
    settings.maps.iter().map(describe_target).collect()
}

/// Uploads every level, with its blocks decoded, and RGB expanded to RGBA.
fn upload_decoded(context: &MapContext, texture: Texture) -> Result<wgpu::Texture> {
    let (size, format, level_count) = (texture.size(), texture.format, texture.levels.len() as u32);
    let limit = context.device.limits().max_texture_dimension_2d;
    if size.width.max(size.height) > limit {
        bail!("the map size {size} exceeds the GPU's limit of {limit} pixels per side. Exporting still works.");
    }
    let (mut bytes, mut texture_format) = (Vec::new(), TextureFormat::Rgba8Unorm);
    for level in texture.levels {
        let image = io::decode_blocks(&Texture { format, levels: vec![level] })?;
        let (layout, view) = (image.layout(), image.view());
        texture_format = match layout.channels.count() {
            1 if layout.sample == SampleType::U16 => TextureFormat::R16Uint,
            1 => TextureFormat::R8Unorm,
            2 => TextureFormat::Rg8Unorm,
            _ => TextureFormat::Rgba8Unorm,
        };
        for row in (0..image.size().height).map(|y| view.row(y)) {
            match layout.channels.count() {
                3 => bytes.extend(row.as_chunks().0.iter().flat_map(|&[r, g, b]| [r, g, b, u8::MAX])),
                _ => bytes.extend_from_slice(row),
            }
        }
    }
    Ok(upload_levels((context.device, context.queue), size, level_count, texture_format, &bytes))
}
