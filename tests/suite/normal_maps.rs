//! Normal maps that several tests use as input.

use normalsmith::{Channels, Edge, Image, Kernel, Layout, SampleType, Size};

use crate::model::{Field, normalise};
use crate::support::{create_image, create_terrain};

pub const SIZE: Size = Size::new(96, 80);

pub fn compute_reference_normals() -> Vec<[f64; 3]> {
    Field::from_image(&create_terrain(SIZE.width, SIZE.height, SampleType::U16), [Edge::Extend; 2])
        .compute_normals(Kernel::Scharr, 12.0)
}

/// Creates an image of the reference normals, with `encode_texel` converting each normal to a texel.
pub fn create_encoded_image<const N: usize>(
    sample: SampleType,
    encode_texel: impl Fn([f64; 3], u32, u32) -> [f64; N],
) -> Image {
    let (normals, channels) = (compute_reference_normals(), [Channels::Rg, Channels::Rgb, Channels::Rgba][N - 2]);
    create_image(SIZE, Layout::new(channels, sample), |x, y, channel| {
        encode_texel(normals[(y * SIZE.width + x) as usize], x, y)[channel]
    })
}

pub fn remap_to_unorm(normal: [f64; 3]) -> [f64; 3] {
    normal.map(|component| component / 2.0 + 0.5)
}

pub fn create_valid_normal_map(sample: SampleType) -> Image {
    create_encoded_image(sample, |normal, _, _| remap_to_unorm(normal))
}

/// A normal map whose y-axis convention cannot be detected from its texels.
pub fn create_stripes() -> Image {
    create_encoded_image(SampleType::U8, |_, x, y| {
        remap_to_unorm(normalise([(f64::from(x) / 3.0).sin() / 2.0, (f64::from(y) / 4.0).sin() / 2.0, 1.0]))
    })
}

/// Normals in object space.
pub fn create_object_space_map() -> Image {
    create_encoded_image(SampleType::U8, |_, x, y| {
        let (longitude, latitude) = (f64::from(x) / 15.0, f64::from(y) / 25.0);
        remap_to_unorm([latitude.sin() * longitude.cos(), latitude.cos(), latitude.sin() * longitude.sin()])
    })
}
