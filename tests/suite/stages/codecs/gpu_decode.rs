//! Compares the reference decode with that of a GPU's texture unit.

use normalsmith::wgpu::util::{DeviceExt, TextureDataOrder};
use normalsmith::wgpu::{self, BufferUsages, TextureFormat};
use normalsmith::{BlockFormat, Quality, Size, Texture};

use super::{create_random_blocks, decode_level, encode_on_cpu};

/// Wide enough that no row of blocks needs padding, which Mesa's GL mishandles.
const SIZE: Size = Size::new(128, 32);
const SHADER: &str = "
@group(0) @binding(0) var blocks: texture_2d<f32>;
@group(0) @binding(1) var<storage, read_write> codes: array<vec4f>;

@compute @workgroup_size(1)
fn main(@builtin(global_invocation_id) coord: vec3u) {
    codes[coord.y * textureDimensions(blocks).x + coord.x] = 255 * textureLoad(blocks, coord.xy, 0);
}";

/// Decodes level 0 to RGBA, as fractional 8-bit codes.
type Decoder = fn(&Texture) -> Vec<[f32; 4]>;

/// The largest difference in codes, on a software adapter and on hardware.
type Tolerances = [f32; 2];
/// Decoders approximate the interpolation weights of BC1 to BC5: Mesa to 8 bits, and hardware by up to 3%.
const APPROXIMATE: Tolerances = [3.0, 9.0];
/// The format defines every value, but an adapter may round it to 8 bits.
const EXACT: Tolerances = [0.51; 2];
/// The format defines 16 bits, and an adapter may keep only the high 8.
#[cfg(feature = "io")]
const TRUNCATED: Tolerances = [1.0; 2];
#[cfg(feature = "io")]
const ASTC: TextureFormat = TextureFormat::Astc { block: wgpu::AstcBlock::B4x4, channel: wgpu::AstcChannel::Unorm };

/// Each format, with the swizzles to encode. An empty swizzle means a grey map.
const CASES: &[(BlockFormat, TextureFormat, &[&str], Decoder, Tolerances)] = &[
    (BlockFormat::Bc1, TextureFormat::Bc1RgbaUnorm, &["xyz", "xy"], decode_with_reference, APPROXIMATE),
    (BlockFormat::Bc2, TextureFormat::Bc2RgbaUnorm, &["1y0x", "xyzh"], decode_with_reference, APPROXIMATE),
    (BlockFormat::Bc3, TextureFormat::Bc3RgbaUnorm, BC3_SWIZZLES, decode_with_reference, APPROXIMATE),
    (BlockFormat::Bc4, TextureFormat::Bc4RUnorm, &[""], decode_with_reference, APPROXIMATE),
    (BlockFormat::Bc5, TextureFormat::Bc5RgUnorm, &["xyz", "yx"], decode_with_reference, APPROXIMATE),
    #[cfg(feature = "io")]
    (BlockFormat::Bc7, TextureFormat::Bc7RgbaUnorm, &["xyz", "xyzh", "rrrg"], super::bc7_uastc::decode_bc7, EXACT),
    #[cfg(feature = "io")]
    (BlockFormat::Astc4x4, ASTC, &["", "xyz", "rrrg", "xy", "zhaa"], super::astc::decode_half_floats, TRUNCATED),
    (BlockFormat::EacR11, TextureFormat::EacR11Unorm, &[""], decode_with_reference, EXACT),
    (BlockFormat::EacRg11, TextureFormat::EacRg11Unorm, &["xy", "zh"], decode_with_reference, EXACT),
];
const BC3_SWIZZLES: &[&str] = &["dxt5nm", "gggr", "xgxr", "ogxr", "xgbr", "hy0x", "xyzh"];

fn decode_with_reference(texture: &Texture) -> Vec<[f32; 4]> {
    decode_level(texture, 0)
}

fn upload_blocks(device: &wgpu::Device, queue: &wgpu::Queue, format: TextureFormat, bytes: &[u8]) -> wgpu::Texture {
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: SIZE.width, height: SIZE.height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
        #[cfg(wgpu = "31")]
        texture_binding_view_dimension: None,
    };
    device.create_texture_with_data(queue, &descriptor, TextureDataOrder::LayerMajor, bytes)
}

fn load_texels(device: &wgpu::Device, queue: &wgpu::Queue, texture: &wgpu::Texture) -> Vec<[f32; 4]> {
    let source = wgpu::ShaderSource::Wgsl(SHADER.into());
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let size = 16 * SIZE.area();
    let [codes, readback] =
        [BufferUsages::STORAGE | BufferUsages::COPY_SRC, BufferUsages::MAP_READ | BufferUsages::COPY_DST].map(
            |usage| {
                device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
            },
        );
    let view = texture.create_view(&Default::default());
    let entries = &[(0, wgpu::BindingResource::TextureView(&view)), (1, codes.as_entire_binding())]
        .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
    let layout = &pipeline.get_bind_group_layout(0);

    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_compute_pass(&Default::default());
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(0, &device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries }), &[]);
    pass.dispatch_workgroups(SIZE.width, SIZE.height, 1);
    drop(pass);
    encoder.copy_buffer_to_buffer(&codes, 0, &readback, 0, size);
    queue.submit([encoder.finish()]);
    readback.map_async(wgpu::MapMode::Read, .., Result::unwrap);
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    bytemuck::pod_collect_to_vec(&readback.get_mapped_range(..).unwrap())
}

#[test]
fn gpu_decode_matches_reference_decode() {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let mut untested_formats: Vec<_> = CASES.iter().map(|case| case.0).collect();
    let features = CASES.iter().fold(wgpu::Features::empty(), |features, case| features | case.1.required_features());
    for adapter in pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all())) {
        let (info, required_features) = (adapter.get_info(), adapter.features() & features);
        let descriptor = wgpu::DeviceDescriptor { required_features, ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
        for &(format, texture_format, swizzle_names, decode, tolerances) in CASES {
            if !required_features.contains(texture_format.required_features()) {
                continue;
            }
            untested_formats.retain(|&untested| untested != format);
            for swizzle_name in swizzle_names {
                let texture = encode_on_cpu(&create_random_blocks(SIZE, 3), format, Quality::Normal, swizzle_name);
                let uploaded = upload_blocks(&device, &queue, texture_format, texture.bytes());
                let sampled = load_texels(&device, &queue, &uploaded);
                let pairs = decode(&texture).into_flattened().into_iter().zip(sampled.into_flattened());
                let max_difference = pairs.map(|(expected, actual)| (expected - actual).abs()).fold(0.0, f32::max);
                assert!(
                    max_difference <= tolerances[usize::from(info.device_type != wgpu::DeviceType::Cpu)],
                    "{format:?} {swizzle_name} differs by {max_difference} on {} ({})",
                    info.name,
                    info.backend
                );
            }
        }
    }
    let is_gpu_required = std::env::var_os("NORMALSMITH_REQUIRE_GPU").is_some();
    assert!(untested_formats.is_empty() || !is_gpu_required, "no adapter samples {untested_formats:?}");
}
