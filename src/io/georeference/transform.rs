//! The affine mapping from texels to model coordinates.

use super::{GeoTags, keys};
use crate::types::{X, Y};

/// Texel coordinates start at the top-left corner of the first texel.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Transform {
    /// The model coordinates of texel coordinate (0, 0).
    pub origin: [f64; 2],
    /// The model-space offsets of one column and of one row.
    pub steps: [[f64; 2]; 2],
}

impl Transform {
    /// Returns `None` if the tags define no invertible mapping.
    pub fn from_tags(tags: &GeoTags) -> Option<Self> {
        let raster_transform = match (&tags.pixel_scale[..], &tags.transformation[..]) {
            (&[x, y, ..], _) if x != 0.0 && y != 0.0 => {
                let [column, row, _, model_x, model_y, _] = tags.tiepoints.first_chunk().copied().unwrap_or([0.0; 6]);
                Self { origin: [model_x - column * x, model_y + row * y], steps: [[x, 0.0], [0.0, -y]] }
            }
            (_, &[xx, xy, _, x, yx, yy, _, y, ..]) => Self { origin: [x, y], steps: [[xx, yx], [xy, yy]] },
            _ => Self::fit_tiepoints(tags.tiepoints.as_chunks().0),
        };
        let origin = raster_transform.to_model([-get_raster_offset(tags); 2]);
        let is_valid =
            raster_transform.compute_determinant().is_normal() && origin.iter().all(|coord| coord.is_finite());
        is_valid.then_some(Self { origin, ..raster_transform })
    }

    /// The least-squares fit to ground control points. It is not finite if they are collinear.
    fn fit_tiepoints(tiepoints: &[[f64; 6]]) -> Self {
        let mean: [f64; 6] = std::array::from_fn(|index| {
            tiepoints.iter().map(|point| point[index]).sum::<f64>() / tiepoints.len() as f64
        });
        let covariance =
            |a: usize, b: usize| tiepoints.iter().map(|point| (point[a] - mean[a]) * (point[b] - mean[b])).sum::<f64>();
        let normal_matrix = Self { origin: [0.0; 2], steps: [X, Y].map(|a| [X, Y].map(|b| covariance(a, b))) };
        let [x_steps, y_steps] =
            [3, 4].map(|index| normal_matrix.to_texel([covariance(X, index), covariance(Y, index)]));
        let centred = Self { origin: [mean[3], mean[4]], steps: [X, Y].map(|axis| [x_steps[axis], y_steps[axis]]) };
        Self { origin: centred.to_model([-mean[X], -mean[Y]]), ..centred }
    }

    /// Replaces the mapping in `tags`: by a scale and a tiepoint for a north-up grid, else by a matrix.
    pub fn write_to_tags(&self, tags: &mut GeoTags) {
        let ([x, y], [[xx, yx], [xy, yy]]) = (self.to_model([get_raster_offset(tags); 2]), self.steps);
        (tags.pixel_scale, tags.tiepoints, tags.transformation) = if yx == 0.0 && xy == 0.0 && xx > 0.0 && yy < 0.0 {
            (vec![xx, -yy, 0.0], vec![0.0, 0.0, 0.0, x, y, 0.0], Vec::new())
        } else {
            (Vec::new(), Vec::new(), [[xx, xy, 0.0, x], [yx, yy, 0.0, y], [0.0; 4], [0.0, 0.0, 0.0, 1.0]].concat())
        };
    }

    pub fn to_model(self, [column, row]: [f64; 2]) -> [f64; 2] {
        [X, Y].map(|axis| self.origin[axis] + column * self.steps[X][axis] + row * self.steps[Y][axis])
    }

    pub fn to_texel(self, model: [f64; 2]) -> [f64; 2] {
        let ([x, y], [[xx, yx], [xy, yy]]) = ([X, Y].map(|axis| model[axis] - self.origin[axis]), self.steps);
        [x * yy - y * xy, y * xx - x * yx].map(|product| product / self.compute_determinant())
    }

    /// The mapping that applies `inner` first.
    pub fn compose(&self, inner: &Self) -> Self {
        let linear = Self { origin: [0.0; 2], ..*self };
        Self { origin: self.to_model(inner.origin), steps: inner.steps.map(|step| linear.to_model(step)) }
    }

    fn compute_determinant(&self) -> f64 {
        self.steps[X][X] * self.steps[Y][Y] - self.steps[X][Y] * self.steps[Y][X]
    }
}

/// The texel coordinate of raster coordinate 0.
fn get_raster_offset(tags: &GeoTags) -> f64 {
    if tags.find_short(keys::RASTER_TYPE) == Some(keys::PIXEL_IS_POINT) { 0.5 } else { 0.0 }
}
