//! The input normal maps.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use normalsmith::{Component, Size, Swizzle};

/// An RGB normal map, cropped to whole blocks.
pub struct Map {
    pub size: Size,
    pub texels: Vec<[u8; 3]>,
}

impl Map {
    pub fn read(path: &Path) -> Result<Self> {
        let image = image::open(path).with_context(|| path.display().to_string())?.into_rgb8();
        let size = Size::new(image.width() / 4 * 4, image.height() / 4 * 4);
        ensure!(size.area() > 0, "{} is smaller than a block", path.display());
        let load_texel = |index: u32| clamp_to_disk(image.get_pixel(index % size.width, index / size.width).0);
        Ok(Self { size, texels: (0..size.width * size.height).map(load_texel).collect() })
    }

    /// The interleaved codes in the layout of `swizzle`. The map has no height, so z substitutes for it.
    pub fn apply_swizzle(&self, swizzle: Swizzle) -> Vec<u8> {
        let get_code = |[x, y, z]: [u8; 3], component: &Component| match component {
            Component::X => x,
            Component::Y => y,
            Component::Z | Component::Height => z,
            Component::Zero => 0,
            _ => 255,
        };
        self.texels
            .iter()
            .flat_map(|&texel| swizzle.components().iter().map(move |component| get_code(texel, component)))
            .collect()
    }
}

pub fn is_outside_disk(x: f32, y: f32) -> bool {
    (x - 127.5).hypot(y - 127.5) > 127.5001
}

/// Clamps x and y as a job does before compression, so that the clamp does not count as encoder error.
fn clamp_to_disk(mut texel: [u8; 3]) -> [u8; 3] {
    while is_outside_disk(texel[0].into(), texel[1].into()) {
        let larger = usize::from(texel[1].abs_diff(128) > texel[0].abs_diff(128));
        texel[larger] = if texel[larger] < 128 { texel[larger] + 1 } else { texel[larger] - 1 };
    }
    texel
}
