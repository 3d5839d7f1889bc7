//! The result of a job.

use crate::settings::{Map, Resolved};
use crate::stages::fixed::UNIT;
use crate::types::Texture;

/// The maps of one job, and how they were generated.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Maps {
    /// One texture for each of [`Settings::maps`](crate::Settings::maps), in that order.
    pub textures: Vec<(Map, Texture)>,
    /// The result of image analysis.
    pub resolved: Resolved,
    /// The tilt of the normals, if [`Settings::statistics`](crate::Settings::statistics) is enabled.
    pub tilt: Option<Tilt>,
    /// For heights from a normal map or the learned shape, the height of white above black in pixels: the strength that gives
    /// the normals back. `None` for an atlas, whose cells each span black to white.
    pub relief_pixels: Option<f64>,
    /// The name of the GPU adapter that ran the job, or `None` for the CPU.
    pub adapter: Option<String>,
}

impl Maps {
    /// Returns the texture of `map`, if it was requested.
    pub fn get(&self, map: Map) -> Option<&Texture> {
        self.textures.iter().find_map(|(key, texture)| (*key == map).then_some(texture))
    }

    /// Returns the normal map. Panics if it was not requested; the default settings request it.
    pub fn normal(&self) -> &Texture {
        self.get(Map::Normal).expect("`Settings::maps` does not contain `Map::Normal`")
    }
}

/// Statistics of the angle between the unquantized normals and +z. Holes and a normal map's padding are excluded.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Tilt {
    /// The mean of z: 1 for a flat map.
    pub mean_z: f64,
    /// The circular mean of the angles.
    pub mean_degrees: f64,
    /// The largest angle.
    pub max_degrees: f64,
}

/// The reduction of the `tilt` stage's patches. Sines and cosines are fixed-point, in units of 1 / [`UNIT`].
#[derive(Debug, Clone, Copy)]
pub(super) struct TiltSums {
    texel_count: i64,
    cosine_sum: i64,
    sine_sum: i64,
    min_cosine: i32,
}

impl TiltSums {
    const EMPTY: Self = Self { texel_count: 0, cosine_sum: 0, sine_sum: 0, min_cosine: UNIT };

    /// Reduces the stage's output plane, which has four `i32` per patch.
    pub fn from_patches(bytes: &[u8]) -> Self {
        let decode_patch = |patch: &[u8; 16]| {
            let [texel_count, cosine_sum, sine_sum, min_cosine]: [i32; 4] = bytemuck::cast(*patch);
            Self {
                texel_count: texel_count.into(),
                cosine_sum: cosine_sum.into(),
                sine_sum: sine_sum.into(),
                min_cosine,
            }
        };
        bytes.as_chunks().0.iter().map(decode_patch).fold(Self::EMPTY, Self::merge)
    }

    pub fn merge(self, other: Self) -> Self {
        Self {
            texel_count: self.texel_count + other.texel_count,
            cosine_sum: self.cosine_sum + other.cosine_sum,
            sine_sum: self.sine_sum + other.sine_sum,
            min_cosine: self.min_cosine.min(other.min_cosine),
        }
    }
}

impl From<TiltSums> for Tilt {
    fn from(sums: TiltSums) -> Self {
        let unit = f64::from(UNIT);
        Self {
            mean_z: if sums.texel_count == 0 { 1.0 } else { sums.cosine_sum as f64 / sums.texel_count as f64 / unit },
            mean_degrees: libm::atan2(sums.sine_sum as f64, sums.cosine_sum as f64).to_degrees(),
            max_degrees: libm::acos(f64::from(sums.min_cosine) / unit).to_degrees(),
        }
    }
}
