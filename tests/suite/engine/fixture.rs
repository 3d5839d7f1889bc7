//! The caller's side of an engine job: a device, its textures, and assertions on their contents.

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use normalsmith::engine::{Binding, Job, Pipelines, Work};
use normalsmith::wgpu::{self, Features, TextureFormat, TextureUsages};
use normalsmith::{
    Animation, Blend, Channels, Format, Image, Kind, Layout, Map, Options, Resolved, RoughnessBase, SampleType,
    Settings, Size, Texture,
};

use crate::support::{create_cpu_generator, create_image, generate_on_cpu, list_adapters, sample_hills};

pub struct GpuFixture {
    pub name: String,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub pipelines: Pipelines,
}

/// A job, and the textures that it is bound to.
pub struct BoundJob {
    pub job: Job,
    pub source: wgpu::Texture,
    pub targets: Vec<(Map, wgpu::Texture)>,
}

/// A new device on each adapter, with those of `features` that it has.
pub fn create_fixtures(features: Features, limits: &wgpu::Limits) -> Vec<GpuFixture> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all())).into_iter();
    let named =
        adapters.map(|adapter| (format!("{} on {}", adapter.get_info().name, adapter.get_info().backend), adapter));
    let create_fixture = |(name, adapter): (String, wgpu::Adapter)| {
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & features,
            required_limits: limits.clone().or_worse_values_from(&adapter.limits()),
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
        GpuFixture { name, pipelines: Pipelines::new(&device, &queue), device, queue }
    };
    named.filter(|(name, _)| list_adapters().contains(name)).map(create_fixture).collect()
}

/// Runs `test` on a shared device of each adapter. Each device is locked, because GL has one context.
pub fn for_each_device(mut test: impl FnMut(&GpuFixture)) {
    static FIXTURES: LazyLock<Vec<Mutex<GpuFixture>>> = LazyLock::new(|| {
        let features = Features::TEXTURE_COMPRESSION_BC
            | Features::TEXTURE_COMPRESSION_ETC2
            | Features::TEXTURE_COMPRESSION_ASTC
            | Features::TEXTURE_FORMAT_16BIT_NORM;
        create_fixtures(features, &wgpu::Limits::default()).into_iter().map(Mutex::new).collect()
    });
    FIXTURES.iter().for_each(|fixture| test(&fixture.lock().unwrap_or_else(PoisonError::into_inner)));
}

/// The settings with every map, and the preview.
pub fn with_every_map(settings: Settings) -> Settings {
    Settings { maps: [Map::ALL, &[Map::Orm, Map::Mask, Map::Preview]].concat(), ..settings }
}

/// The settings with animated normals, an albedo, a detail map and a base for the roughness.
pub fn with_images(mut settings: Settings) -> Settings {
    let create_colour_image = |width, height| {
        let layout = Layout::new(Channels::Rgb, SampleType::U8);
        Arc::new(create_image(Size::new(width, height), layout, |x, y, channel| sample_hills(x, y, channel as u64)))
    };
    settings.animation = Some(Animation { map: create_colour_image(9, 7), time: 0.4 });
    settings.lighting.albedo = Some(normalsmith::Albedo::new(create_colour_image(50, 30), None).unwrap());
    settings.roughness.base = RoughnessBase::Texture(create_colour_image(6, 6));
    settings.shaping.blend = Some(Blend::new(create_colour_image(12, 10), Kind::Height.into()).unwrap());
    settings
}

pub fn resolve_on_cpu(image: &Image, settings: &Settings) -> Resolved {
    create_cpu_generator(Options::default()).resolve(image, settings).unwrap()
}

impl GpuFixture {
    pub fn create_texture(
        &self,
        size: Size,
        levels: u32,
        format: TextureFormat,
        usage: TextureUsages,
    ) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: size.width, height: size.height, depth_or_array_layers: 1 },
            mip_level_count: levels,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
            #[cfg(wgpu = "31")]
            texture_binding_view_dimension: None,
        })
    }

    /// Binds an image, resolved as the CLI would, to new targets for `settings`.
    pub fn bind_job(&self, image: &Image, settings: &Settings, largest_blur: Option<f64>) -> BoundJob {
        let source = self.pipelines.create_source(image).unwrap();
        let mut binding = Binding::new(&source).resolved(&resolve_on_cpu(image, settings));
        binding = largest_blur.into_iter().fold(binding, Binding::largest_blur);
        let create_target = |&map| (map, self.pipelines.create_target(&binding, map, settings).unwrap());
        let targets: Vec<_> = settings.maps.iter().map(create_target).collect();
        for (map, texture) in &targets {
            binding = binding.target(*map, texture);
        }
        BoundJob { job: self.pipelines.bind(&binding, settings).unwrap(), source, targets }
    }

    pub fn submit<T>(&self, record: impl FnOnce(&mut wgpu::CommandEncoder) -> T) -> T {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let result = record(&mut encoder);
        self.queue.submit([encoder.finish()]);
        result
    }

    pub fn run_job(&self, job: &mut Job) -> Work {
        self.submit(|encoder| job.record(encoder))
    }

    pub fn wait(&self) {
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    }

    /// The bytes of one level, without padding.
    pub fn read_level(&self, texture: &wgpu::Texture, level: u32) -> Vec<u8> {
        let (format, block) = (texture.format(), texture.format().block_dimensions().0);
        let size = texture.size().mip_level_size(level, wgpu::TextureDimension::D2).physical_size(format);
        let row_bytes = size.width / block * format.block_copy_size(None).unwrap();
        let stride = row_bytes.next_multiple_of(256);
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: (size.height / block * stride).into(),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let source = wgpu::TexelCopyTextureInfo { mip_level: level, ..texture.as_image_copy() };
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
        self.submit(|encoder| {
            encoder.copy_texture_to_buffer(source, wgpu::TexelCopyBufferInfo { buffer: &buffer, layout }, size)
        });
        buffer.map_async(wgpu::MapMode::Read, .., Result::unwrap);
        self.wait();
        let mapped = buffer.get_mapped_range(..);
        #[cfg(not(wgpu = "29"))]
        let mapped = mapped.unwrap();
        mapped.chunks(stride as usize).flat_map(|padded| &padded[..row_bytes as usize]).copied().collect()
    }

    /// Checks every level of a target against a map from the CPU.
    #[track_caller]
    pub fn assert_texture_eq(&self, target: &wgpu::Texture, expected: &Texture, context: &str) {
        let (name, format) = (&self.name, target.format());
        for level in 0..target.mip_level_count() {
            let (actual, expected) =
                (self.read_level(target, level), convert_to_format(expected, level as usize, format));
            assert_eq!(actual.len(), expected.len(), "level {level} of {format:?} on {name}: {context}");
            if let Some(index) = (0..actual.len()).find(|&index| actual[index] != expected[index]) {
                let (actual, expected) = (actual[index], expected[index]);
                panic!(
                    "byte {index} of level {level} of {format:?} is {actual}, expected {expected}, on {name}: {context}"
                );
            }
        }
    }

    /// Checks the target of each map that the settings name against a full run on the CPU.
    #[track_caller]
    pub fn assert_targets_match_cpu(&self, bound: &BoundJob, image: &Image, settings: &Settings) {
        for (map, expected) in &generate_on_cpu(image, settings).textures {
            let target = &bound.targets.iter().find(|(other, _)| other == map).unwrap().1;
            self.assert_texture_eq(
                target,
                expected,
                &format!("{map} of {} {:?}, {settings:?}", image.size(), image.layout()),
            );
        }
    }
}

/// A level of a map as a texture in `format` should hold it.
fn convert_to_format(map: &Texture, level: usize, format: TextureFormat) -> Vec<u8> {
    let bytes = &map.levels[level].bytes;
    let Format::Plain(layout) = map.format else { return bytes.clone() };
    let sample_bytes = layout.sample.bytes();
    let opaque = if sample_bytes == 4 { 1f32.to_le_bytes() } else { [255; 4] };
    let expand_texel = |texel: &[u8]| {
        let get_channel = |index: usize| match (texel.get(index * sample_bytes..(index + 1) * sample_bytes), index) {
            (Some(code), _) => code.to_vec(),
            (None, 3) => opaque[..sample_bytes].to_vec(),
            (None, _) if texel.len() == sample_bytes => texel.to_vec(),
            (None, _) => vec![0; sample_bytes],
        };
        let order = if format.remove_srgb_suffix() == TextureFormat::Bgra8Unorm { [2, 1, 0, 3] } else { [0, 1, 2, 3] };
        order.into_iter().take(format.components().into()).flat_map(get_channel).collect::<Vec<_>>()
    };
    bytes.chunks(layout.texel_bytes()).flat_map(expand_texel).collect()
}
