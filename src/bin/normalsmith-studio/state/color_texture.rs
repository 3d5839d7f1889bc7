//! Converts the input, or an albedo, to a mipmapped sRGB texture for the viewport.

use std::sync::LazyLock;

use normalsmith::wgpu::util::{DeviceExt, TextureDataOrder};
use normalsmith::{Albedo, Alpha, Channel, Channels, ColorRange, Image, Resolved, SampleType, Settings, Size, wgpu};

/// The difference between two channels, in 8-bit codes, from which a texel is not grey.
const MIN_CHROMA: u8 = 8;
/// Enough that the darkest codes survive a round trip.
const LINEAR_STEP_COUNT: usize = 1 << 14;

static LINEAR_VALUES: LazyLock<[f32; 256]> = LazyLock::new(|| {
    let decode = |value: f32| if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) };
    std::array::from_fn(|code| decode(code as f32 / 255.0))
});

/// The nearest code of each step of linear light.
static SRGB_CODES: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let thresholds: Vec<_> = LINEAR_VALUES.windows(2).map(|pair| pair[0].midpoint(pair[1])).collect();
    let encode =
        |step| thresholds.partition_point(|&threshold| threshold < step as f32 / LINEAR_STEP_COUNT as f32) as u8;
    (0..=LINEAR_STEP_COUNT).map(encode).collect()
});

fn encode_srgb(linear: f32) -> u8 {
    SRGB_CODES[((linear * LINEAR_STEP_COUNT as f32 + 0.5) as usize).min(LINEAR_STEP_COUNT)]
}

/// How the samples of an image become colors.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct ColorEncoding {
    is_alpha_coverage: bool,
    /// The color that is transparent.
    color_key: Option<ColorRange>,
    /// The float or signed samples that are black and white.
    range: Option<[f64; 2]>,
    /// Whether the channels hold normals or an elevation.
    is_data: bool,
}

impl ColorEncoding {
    pub fn for_input(settings: &Settings, resolved: &Resolved) -> Self {
        let is_elevation = matches!(settings.channel, Channel::Terrarium | Channel::TerrainRgb);
        Self {
            is_alpha_coverage: resolved.alpha == Alpha::Mask && settings.channel != Channel::Alpha,
            color_key: resolved.color_key,
            range: resolved.range.filter(|_| resolved.layout.sample.max_code().is_none()),
            is_data: is_elevation || resolved.input.encoding().is_some(),
        }
    }

    pub fn for_albedo(albedo: &Albedo) -> Self {
        Self { is_alpha_coverage: albedo.has_coverage(), ..Self::default() }
    }

    /// The sRGB codes of the first level, premultiplied in linear light.
    fn convert_image(self, image: &Image) -> Vec<[u8; 4]> {
        let (view, size, layout) = (image.view(), image.size(), image.layout());
        // Float colors are linear light, unlike float heights and normals.
        let is_linear = layout.sample == SampleType::F32 && layout.channels.count() >= 3 && !self.is_data;
        let [low, high] = self.range.unwrap_or([0.0, 1.0]).map(|bound| bound as f32);
        let (quantize, scale) = (|value: f32| (value * 255.0 + 0.5) as u8, 1.0 / (high - low).max(f32::MIN_POSITIVE));
        let convert_texel = |x, y| {
            let [red, green, blue, alpha] = view.texel(x, y);
            let to_code = |value| if is_linear { encode_srgb(value) } else { quantize((value - low) * scale) };
            let mut codes = [to_code(red), to_code(green), to_code(blue), u8::MAX];
            let is_key = |key: ColorRange| {
                key.color
                    .iter()
                    .zip(codes)
                    .all(|(expected, code)| expected.abs_diff(code) <= key.tolerance.unwrap_or(0))
            };
            if self.color_key.is_some_and(is_key) {
                return [0; 4];
            }
            if self.is_alpha_coverage && alpha < 1.0 {
                codes = codes.map(|code| encode_srgb(LINEAR_VALUES[usize::from(code)] * alpha));
                codes[3] = quantize(alpha);
            }
            codes
        };
        (0..size.height).flat_map(|y| (0..size.width).map(move |x| (x, y))).map(|(x, y)| convert_texel(x, y)).collect()
    }
}

/// The next mip level of `texels`: the mean of 2×2, in linear light.
fn downsample_level(texels: &[[u8; 4]], size: Size) -> Vec<[u8; 4]> {
    let (half_size, linear_values) = (size.get_mip_size(1), &*LINEAR_VALUES);
    let compute_mean = |index: u32| {
        let [x, y] = [index % half_size.width, index / half_size.width];
        let quad = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(dx, dy)| {
            texels[((2 * y + dy).min(size.height - 1) * size.width + (2 * x + dx).min(size.width - 1)) as usize]
        });
        let mean_color = |channel: usize| {
            encode_srgb(quad.iter().map(|texel| linear_values[usize::from(texel[channel])]).sum::<f32>() / 4.0)
        };
        let alpha_sum: u32 = quad.iter().map(|texel| u32::from(texel[3])).sum();
        [mean_color(0), mean_color(1), mean_color(2), ((alpha_sum + 2) / 4) as u8]
    };
    (0..half_size.area() as u32).map(compute_mean).collect()
}

#[derive(Debug, Clone, PartialEq)]
pub struct ColorTexture {
    /// sRGB, premultiplied by its alpha so that transparent texels do not bleed.
    pub texture: wgpu::Texture,
    /// Whether it is a color picture, and not heights or normals.
    pub has_color: bool,
    /// Whether any texel is transparent.
    pub has_coverage: bool,
}

impl ColorTexture {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, image: &Image, encoding: ColorEncoding) -> Self {
        let (size, mut texels) = (image.size(), encoding.convert_image(image));
        let is_rgb = matches!(image.layout().channels, Channels::Rgb | Channels::Rgba);
        let is_colored = |&[r, g, b, _]: &[u8; 4]| r.max(g).max(b) - r.min(g).min(b) >= MIN_CHROMA;
        let has_color = is_rgb && !encoding.is_data && texels.iter().any(is_colored);
        let has_coverage = texels.iter().any(|texel| texel[3] < u8::MAX);
        for level in 1..size.mip_count() {
            let previous_size = size.get_mip_size(level - 1);
            texels.extend(downsample_level(&texels[texels.len() - previous_size.area() as usize..], previous_size));
        }
        let texture = upload_levels(
            (device, queue),
            size,
            size.mip_count(),
            wgpu::TextureFormat::Rgba8UnormSrgb,
            texels.as_flattened(),
        );
        Self { texture, has_color, has_coverage }
    }
}

/// Creates a texture from the concatenated bytes of its mip levels.
pub fn upload_levels(
    (device, queue): (&wgpu::Device, &wgpu::Queue),
    size: Size,
    mip_level_count: u32,
    format: wgpu::TextureFormat,
    bytes: &[u8],
) -> wgpu::Texture {
    let descriptor = wgpu::TextureDescriptor {
        label: Some("preview"),
        size: wgpu::Extent3d { width: size.width, height: size.height, depth_or_array_layers: 1 },
        mip_level_count,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    };
    device.create_texture_with_data(queue, &descriptor, TextureDataOrder::LayerMajor, bytes)
}
