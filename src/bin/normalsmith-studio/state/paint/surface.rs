//! The heights that the Smooth and Flatten brushes blend toward.

use anyhow::Result;
use normalsmith::{Backend, Channels, Depth, Edge, Generator, Image, Kind, Map, Options, Settings, Storage};

use super::{Brush, BrushMode};

/// The sigma of [`BrushMode::Smooth`], in radii.
const SMOOTH_SIGMA: f32 = 0.25;

/// The surface at the start of a stroke, and the target of each texel, as codes of a 16-bit height map.
pub struct HeightTarget {
    surface: Vec<u16>,
    /// A single code applies to every texel.
    target: Vec<u16>,
    width: usize,
    pixels_per_code: f32,
}

impl HeightTarget {
    /// Generates the heights of `image` on the CPU. `None` if the brush does not depend on them.
    pub fn new(
        brush: Brush,
        image: &Image,
        settings: Settings,
        coord: [f32; 2],
        wrap_axes: [bool; 2],
    ) -> Result<Option<Self>> {
        if !matches!(brush.mode, BrushMode::Smooth | BrushMode::Flatten) {
            return Ok(None);
        }
        let (maps, storage) = (vec![Map::Height], Storage { depth: Some(Depth::Sixteen), ..Storage::default() });
        let settings = Settings { maps: maps.clone(), storage, ..settings };
        let generator = Generator::new(&Options { backend: Backend::Cpu, ..Options::default() })?;
        let output = generator.generate(image, &settings)?;
        let [low, high] =
            output.resolved.compute_shaped_range(&settings).or(output.resolved.range).unwrap_or([0.0, 1.0]);
        let relief_pixels = output.relief_pixels.unwrap_or((high - low) * output.resolved.strength[0]);
        let (size, surface) = (image.size(), bytemuck::pod_collect_to_vec::<u8, u16>(output.textures[0].1.bytes()));

        let target = if brush.mode == BrushMode::Flatten {
            let [x, y] = [(0, size.width), (1, size.height)].map(|(axis, extent)| {
                let (coord, extent) = (coord[axis].floor() as i32, extent as i32);
                (if wrap_axes[axis] { coord.rem_euclid(extent) } else { coord.clamp(0, extent - 1) }) as usize
            });
            vec![surface[y * size.width as usize + x]]
        } else {
            let blur = f64::from((SMOOTH_SIGMA * brush.radius).max(1.0)).into();
            let edge = wrap_axes.map(|is_wrapping| Some(if is_wrapping { Edge::Wrap } else { Edge::Extend }));
            let blur_settings =
                Settings { maps, storage, blur, edge, input: Kind::Height.into(), ..Settings::default() };
            let blurred = generator.generate(&Image::new(size, Channels::Grey, surface.clone())?, &blur_settings)?;
            bytemuck::pod_collect_to_vec(blurred.textures[0].1.bytes())
        };
        let pixels_per_code = relief_pixels as f32 / f32::from(u16::MAX);
        Ok(Some(Self { surface, target, width: size.width as usize, pixels_per_code }))
    }

    /// The distance from the surface up to the target, in pixels.
    pub fn get_offset(&self, x: u32, y: u32) -> f32 {
        let index = y as usize * self.width + x as usize;
        (f32::from(self.target[index % self.target.len()]) - f32::from(self.surface[index])) * self.pixels_per_code
    }
}
