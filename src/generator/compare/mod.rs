//! Error metrics between two normal maps.

#[cfg(feature = "io")]
pub(crate) mod formats;
#[cfg(feature = "io")]
mod sheet;

use rayon::prelude::*;

use crate::generator::Generator;
use crate::settings::{Identity, Map, Resolved, Settings, Storage};
use crate::stages::find_padding::is_padding;
use crate::types::{
    Channels, Depth, Format, Green, ImageError, ImageView, Layout, Result, SampleType, Size, Swizzle, Texture,
};

/// The heat map's color stops, from zero error to the maximum. Their brightness increases monotonically.
const HEAT_MAP_COLORS: [[f32; 3]; 5] =
    [[0.0, 0.0, 0.0], [70.0, 10.0, 120.0], [200.0, 40.0, 70.0], [255.0, 160.0, 0.0], [255.0, 255.0, 230.0]];

/// The normals of an image in a canonical encoding, independent of its y-axis convention, swizzle and bit depth.
#[derive(Debug, Clone, PartialEq)]
pub struct Normals {
    /// 16-bit `xyz`, green up.
    texture: Texture,
    identity: Identity,
    /// Whether the source is a normal map with padding, which the comparison excludes.
    has_padding: bool,
}

/// The error between two normal maps.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// The mean angle between their normals.
    pub mean_degrees: f64,
    /// The largest angle.
    pub max_degrees: f64,
    /// The peak signal-to-noise ratio of x and y in decibels, or `None` if those are equal.
    pub psnr: Option<f64>,
}

impl Generator {
    /// Decodes a normal map, or generates the normals of a height map, for comparison. `settings.storage` is ignored.
    ///
    /// ```
    /// use normalsmith::{Channels, Generator, ImageView, Options, Settings, Size};
    ///
    /// let generator = Generator::new(&Options::default())?;
    /// let ramp = ImageView::new(Size::new(4, 1), Channels::Grey, &[0u8, 1, 2, 3])?;
    /// let flat = generator.normals(ramp, &Settings { strength: 0.0.into(), ..Settings::default() })?;
    /// let steep = generator.normals(ramp, &Settings { strength: 255.0.into(), ..Settings::default() })?;
    /// let comparison = flat.compare(&steep)?;
    /// assert!((comparison.mean_degrees - 45.0).abs() < 0.01);
    /// # Ok::<(), normalsmith::Error>(())
    /// ```
    pub fn normals<'a>(&self, image: impl Into<ImageView<'a>>, settings: &Settings) -> Result<Normals> {
        let storage = Storage { depth: Some(Depth::Sixteen), ..Storage::default() };
        let (texture, resolved) =
            self.generate_single_map(image.into(), Map::Normal, Swizzle::XYZ, storage, settings)?;
        Ok(Normals { texture, identity: resolved.input, has_padding: resolved.has_padding })
    }

    /// Generates one map with green up, and returns it with the image's analysis.
    fn generate_single_map(
        &self,
        image: ImageView,
        map: Map,
        swizzle: Swizzle,
        storage: Storage,
        settings: &Settings,
    ) -> Result<(Texture, Resolved)> {
        let settings = Settings {
            maps: vec![map],
            green: Green::Up,
            flip_x: false,
            swizzle: Some(swizzle),
            storage,
            ..settings.clone()
        };
        let mut maps = self.generate(image, &settings)?;
        Ok((maps.textures.remove(0).1, maps.resolved))
    }
}

impl Normals {
    /// The width and height.
    pub fn size(&self) -> Size {
        self.texture.size()
    }

    /// The classification of the source image.
    pub fn identity(&self) -> Identity {
        self.identity
    }

    /// Measures the error outside the padding of both maps, on rayon's current pool. Fails if the sizes differ.
    pub fn compare(&self, other: &Self) -> Result<Comparison> {
        let row_totals = self.zip_rows(other)?.map(|pairs| {
            pairs.flatten().fold(
                (0.0, 0f32, 0u128, 0u64),
                |(angle_sum, max_angle, squared_error_sum, count), [a, b]| {
                    let (angle, squared_error) =
                        (compute_angle_degrees([a, b]), (a[0] - b[0]).pow(2) + (a[1] - b[1]).pow(2));
                    (
                        angle_sum + f64::from(angle),
                        max_angle.max(angle),
                        squared_error_sum + squared_error as u128,
                        count + 1,
                    )
                },
            )
        });
        // Rows are summed in order, so that the result does not depend on the thread count.
        let (angle_sum, max_angle, squared_error_sum, texel_count) = row_totals
            .collect::<Vec<_>>()
            .into_iter()
            .fold((0.0, 0f32, 0, 0), |a, b| (a.0 + b.0, a.1.max(b.1), a.2 + b.2, a.3 + b.3));
        let (texel_count, peak) = (texel_count.max(1) as f64, 2.0 * f64::from(u16::MAX));
        Ok(Comparison {
            mean_degrees: angle_sum / texel_count,
            max_degrees: max_angle.into(),
            psnr: (squared_error_sum > 0)
                .then(|| 10.0 * libm::log10(peak * peak * 2.0 * texel_count / squared_error_sum as f64)),
        })
    }

    /// Draws the error as 8-bit RGB: black for none, through purple, red and orange, to white for `white_degrees`.
    /// The scale is a square root, so red is a quarter of that angle. Fails if the sizes differ.
    pub fn heat_map(&self, other: &Self, white_degrees: f64) -> Result<Texture> {
        let mut texture = Texture::new(Format::Plain(Layout::new(Channels::Rgb, SampleType::U8)), self.size(), 1);
        let rows = texture.levels[0].bytes.par_chunks_mut(3 * self.size().width as usize);
        rows.zip(self.zip_rows(other)?).for_each(|(row, pairs)| {
            for (texel, pair) in row.as_chunks_mut().0.iter_mut().zip(pairs) {
                *texel = compute_heat_color(
                    pair.map_or(0.0, compute_angle_degrees) / (white_degrees as f32).max(f32::MIN_POSITIVE),
                );
            }
        });
        Ok(texture)
    }

    /// Iterates over the rows of both maps, as pairs of vectors of length 65535. A pair with padding is `None`.
    fn zip_rows<'a>(
        &'a self,
        other: &'a Self,
    ) -> Result<impl IndexedParallelIterator<Item = impl Iterator<Item = Option<[[i64; 3]; 2]>>> + 'a> {
        let size = self.size();
        if size != other.size() {
            return Err(ImageError::ComparisonSizeMismatch { sizes: [size, other.size()] }.into());
        }
        let [a, b] = [self, other].map(|normals| normals.texture.bytes().as_chunks().0.par_chunks(size.width as usize));
        Ok(a.zip(b).map(move |(a, b)| {
            a.iter().zip(b).map(move |(a, b)| Some([self.decode_vector(a)?, other.decode_vector(b)?]))
        }))
    }

    /// `None` for padding, which has either kept its codes or become exactly flat.
    #[inline]
    fn decode_vector(&self, texel: &[u8; 6]) -> Option<[i64; 3]> {
        let vector = bytemuck::cast::<_, [u16; 3]>(*texel).map(|code| 2 * i64::from(code) - 65535);
        let is_excluded = self.has_padding
            && (vector == [1, 1, 65535] || is_padding(vector.map(|component| component as f32 / 65535.0)));
        (!is_excluded).then_some(vector)
    }
}

/// Uses the exact integer cross and dot products, so that very small angles keep their precision.
fn compute_angle_degrees([a, b]: [[i64; 3]; 2]) -> f32 {
    let cross = [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]].map(|n| n as f32);
    let sine = (cross[0] * cross[0] + cross[1] * cross[1] + cross[2] * cross[2]).sqrt();
    libm::atan2f(sine, (a[0] * b[0] + a[1] * b[1] + a[2] * b[2]) as f32).to_degrees()
}

/// `relative_error` is 0 for black and at least 1 for white.
fn compute_heat_color(relative_error: f32) -> [u8; 3] {
    let position = relative_error.min(1.0).sqrt() * (HEAT_MAP_COLORS.len() - 1) as f32;
    let stop = (position as usize).min(HEAT_MAP_COLORS.len() - 2);
    let [low, high] = [HEAT_MAP_COLORS[stop], HEAT_MAP_COLORS[stop + 1]];
    [0, 1, 2].map(|channel| (low[channel] + (high[channel] - low[channel]) * (position - stop as f32) + 0.5) as u8)
}
