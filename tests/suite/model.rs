//! A float64 reference model that shares no code or constants with the library.

use normalsmith::{Edge, Image, Kernel};

/// A scalar field in row-major order. NaN marks a hole.
#[derive(Clone)]
pub struct Field {
    pub width: i64,
    pub height: i64,
    pub edge: [Edge; 2],
    pub values: Vec<f64>,
}

/// Samples a line of `side` values at `index`, applying `edge` outside it.
fn sample_line(edge: Edge, index: i64, side: i64, line: &dyn Fn(i64) -> f64) -> f64 {
    let sample_clamped = |index: i64| line(index.clamp(0, side - 1));
    match edge {
        _ if (0..side).contains(&index) => line(index),
        Edge::Wrap => line(index.rem_euclid(side)),
        Edge::Clamp => sample_clamped(index),
        Edge::Mirror if index < 0 => sample_line(edge, -1 - index, side, line),
        Edge::Mirror => sample_line(edge, 2 * side - 1 - index, side, line),
        Edge::Extend if index < 0 => 2.0 * line(0) - sample_clamped(-index),
        Edge::Extend => 2.0 * line(side - 1) - sample_clamped(2 * (side - 1) - index),
    }
}

impl Field {
    /// The luma of an image.
    pub fn from_image(image: &Image, edge: [Edge; 2]) -> Self {
        let (view, size) = (image.view(), image.size());
        let max_code = view.layout().sample.max_code().map(f64::from);
        let dequantise =
            |value: f32| max_code.map_or(value.into(), |max_code| (f64::from(value) * max_code).round() / max_code);
        let empty = Self { width: size.width.into(), height: size.height.into(), edge, values: Vec::new() };
        empty.map_coords(|x, y| {
            let [red, green, blue, _] = view.texel(x as u32, y as u32).map(dequantise);
            if red == green && green == blue { red } else { 0.2126 * red + 0.7152 * green + 0.0722 * blue }
        })
    }

    /// A field with the same size and edge modes, and the values `value(x, y)`.
    pub fn map_coords(&self, value: impl Fn(i64, i64) -> f64) -> Self {
        Self { values: self.iter_coords().map(|(x, y)| value(x, y)).collect(), ..*self }
    }

    pub fn iter_coords(&self) -> impl Iterator<Item = (i64, i64)> + use<> {
        let width = self.width;
        (0..self.height).flat_map(move |y| (0..width).map(move |x| (x, y)))
    }

    pub fn sample(&self, x: i64, y: i64) -> f64 {
        let sample_row = |y| sample_line(self.edge[0], x, self.width, &|x| self.values[(y * self.width + x) as usize]);
        sample_line(self.edge[1], y, self.height, &sample_row)
    }

    /// An ideal Gaussian blur, in which holes have no weight.
    pub fn blur(&self, sigma: f64) -> Self {
        if sigma == 0.0 {
            return self.clone();
        }
        let radius = (6.0 * sigma).ceil() as i64;
        let weights: Vec<_> = (-radius..=radius).map(|tap| (-0.5 * (tap as f64 / sigma).powi(2)).exp()).collect();
        let sum_taps = |tap: &dyn Fn(usize) -> [f64; 2]| {
            (0..weights.len()).fold([0.0; 2], |sum, index| {
                let [value, mask] = tap(index);
                [sum[0] + weights[index] * value, sum[1] + weights[index] * mask]
            })
        };
        let blur_row = |y: i64| {
            let row: Vec<_> = (-radius..self.width + radius).map(|x| self.sample(x, y)).collect();
            let premultiply = |x: usize| if row[x].is_nan() { [0.0; 2] } else { [row[x], 1.0] };
            (0..self.width as usize).map(|x| sum_taps(&|tap| premultiply(x + tap))).collect::<Vec<_>>()
        };
        let rows: Vec<_> = (-radius..self.height + radius).map(blur_row).collect();
        self.map_coords(|x, y| {
            let [value, mask] = sum_taps(&|tap| rows[y as usize + tap][x as usize]);
            if self.sample(x, y).is_nan() { f64::NAN } else { value / mask }
        })
    }

    /// Unit normals, green up.
    pub fn compute_normals(&self, kernel: Kernel, strength: f64) -> Vec<[f64; 3]> {
        let weights = match kernel {
            Kernel::Scharr => [3.0, 10.0, 3.0],
            Kernel::Sobel => [1.0, 2.0, 1.0],
            Kernel::Prewitt => [1.0; 3],
            Kernel::Central => [0.0, 1.0, 0.0],
        };
        let compute_normal = |(x, y)| {
            let centre = self.sample(x, y);
            let sample_tap = |dx, dy| Some(self.sample(x + dx, y + dy)).filter(|tap| !tap.is_nan()).unwrap_or(centre);
            let compute_slope = |step: &dyn Fn(i64) -> f64| {
                (-1..=1).zip(weights).map(|(line, weight)| weight * step(line) / 2.0).sum::<f64>()
                    / weights.iter().sum::<f64>()
            };
            let (x_slope, y_slope) = (
                compute_slope(&|dy| sample_tap(1, dy) - sample_tap(-1, dy)),
                compute_slope(&|dx| sample_tap(dx, 1) - sample_tap(dx, -1)),
            );
            if centre.is_nan() { [0.0, 0.0, 1.0] } else { normalise([-x_slope * strength, y_slope * strength, 1.0]) }
        };
        self.iter_coords().map(compute_normal).collect()
    }
}

pub fn normalise(vector: [f64; 3]) -> [f64; 3] {
    let length = vector.iter().map(|component| component * component).sum::<f64>().sqrt();
    vector.map(|component| component / length)
}

/// Encodes normals as codes. The 1e-9 bias rounds a slope that is 0 up to float64 error to the upper side of its tie.
pub fn encode_normals(normals: &[[f64; 3]], max_code: f64) -> Vec<u16> {
    normals.as_flattened().iter().map(|n| ((n / 2.0 + 0.5) * max_code + 0.5 + 1e-9).floor() as u16).collect()
}

/// Downsamples `vectors` from size `source_size` to size `target_size` with an area-weighted box filter.
pub fn downsample(vectors: &[[f64; 3]], source_size: [usize; 2], target_size: [usize; 2]) -> Vec<[f64; 3]> {
    let compute_overlap = |axis: usize, fine: usize, coarse: usize| {
        let scale = source_size[axis] as f64 / target_size[axis] as f64;
        let (start, end) = (coarse as f64 * scale, (coarse + 1) as f64 * scale);
        (end.min(fine as f64 + 1.0) - start.max(fine as f64)).max(0.0) / scale
    };
    let compute_mean = |coarse: usize| {
        let compute_weight = |fine: usize| {
            compute_overlap(0, fine % source_size[0], coarse % target_size[0])
                * compute_overlap(1, fine / source_size[0], coarse / target_size[0])
        };
        [0, 1, 2].map(|axis| vectors.iter().enumerate().map(|(fine, vector)| compute_weight(fine) * vector[axis]).sum())
    };
    (0..target_size[0] * target_size[1]).map(compute_mean).collect()
}
