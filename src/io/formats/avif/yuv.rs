//! The conversion of AV1 planes to grey or RGB, as ITU-T H.273 defines it. Transfer and primaries are not applied.

use rayon::prelude::*;
use re_rav1d::dav1d::pixel::YUVRange;
use re_rav1d::dav1d::{Picture, PixelLayout, PlanarImageComponent};

use crate::io::FileErrorKind;
use crate::io::decode_buffer::DecodeBuffer;
use crate::types::SampleType;

/// The value of `MatrixCoefficients` for planes that are green, blue and red.
const MATRIX_IDENTITY: u16 = 0;

pub struct Frame {
    picture: Picture,
    /// H.273's `MatrixCoefficients`.
    matrix: u16,
    is_full_range: bool,
}

/// One plane, scaled to 0..=1 for luma and to -0.5..=0.5 for chroma.
struct PlaneReader<'a> {
    bytes: &'a [u8],
    stride: usize,
    is_16_bit: bool,
    zero_code: f32,
    scale: f32,
}

impl PlaneReader<'_> {
    #[inline]
    fn get(&self, x: usize, y: usize) -> f32 {
        let row = &self.bytes[y * self.stride..];
        let code = if self.is_16_bit { u16::from_ne_bytes([row[2 * x], row[2 * x + 1]]) } else { row[x].into() };
        (f32::from(code) - self.zero_code) * self.scale
    }
}

impl Frame {
    /// `coding` is the matrix and whether the range is full, if the container states them.
    pub fn new(picture: Picture, coding: Option<(u16, bool)>) -> Self {
        let (matrix, is_full_range) =
            coding.unwrap_or_else(|| (picture.matrix_coefficients() as u16, picture.color_range() == YUVRange::Full));
        Self { picture, matrix, is_full_range }
    }

    /// Writes the colour channels of `buffer`, in which the frame's top left is at `offset`.
    pub fn write_colours(&self, buffer: &mut DecodeBuffer, offset: [i64; 2]) -> Result<(), FileErrorKind> {
        let is_grey = self.picture.pixel_layout() == PixelLayout::I400;
        if is_grey != (buffer.layout.channels.count() < 3) {
            return Err(FileErrorKind::corrupt("AVIF tiles have different channels"));
        }
        if is_grey {
            self.write_luma(buffer, offset, 0);
            return Ok(());
        }
        let rows = get_matrix_rows(self.matrix)?;
        let components = [PlanarImageComponent::Y, PlanarImageComponent::U, PlanarImageComponent::V];
        let planes = components.map(|component| self.picture.plane(component));
        let [luma, blue, red] = [0, 1, 2].map(|index| self.create_reader(&planes[index], components[index]));
        let layout = self.picture.pixel_layout();
        let (width, height) = (self.picture.width() as usize, self.picture.height() as usize);
        self.write_channels(buffer, offset, 0, |x, y| {
            let (near_x, far_x) = locate_chroma(x, width, layout != PixelLayout::I444);
            let (near_y, far_y) = locate_chroma(y, height, layout == PixelLayout::I420);
            let interpolate = |near: f32, far: f32| near + 0.25 * (far - near);
            let [blue, red] = [&blue, &red].map(|plane| {
                let [near, far] = [near_y, far_y].map(|y| interpolate(plane.get(near_x, y), plane.get(far_x, y)));
                interpolate(near, far)
            });
            let luma = luma.get(x, y);
            rows.map(|row| row[0] * luma + row[1] * blue + row[2] * red)
        });
        Ok(())
    }

    /// Writes the luma plane to the last channel of `buffer`.
    pub fn write_alpha(&self, buffer: &mut DecodeBuffer, offset: [i64; 2]) {
        self.write_luma(buffer, offset, buffer.layout.channels.count() - 1);
    }

    fn write_luma(&self, buffer: &mut DecodeBuffer, offset: [i64; 2], channel: usize) {
        let plane = self.picture.plane(PlanarImageComponent::Y);
        let luma = self.create_reader(&plane, PlanarImageComponent::Y);
        self.write_channels(buffer, offset, channel, |x, y| [luma.get(x, y)]);
    }

    fn create_reader<'a>(&self, bytes: &'a [u8], component: PlanarImageComponent) -> PlaneReader<'a> {
        let bits = self.picture.bits_per_component().map_or(8, |bits| bits.0);
        let is_chroma = component != PlanarImageComponent::Y && self.matrix != MATRIX_IDENTITY;
        let (zero_code, span): (u16, u16) = match (self.is_full_range, is_chroma) {
            (true, false) => (0, (1 << bits) - 1),
            (true, true) => (1 << (bits - 1), (1 << bits) - 1),
            (false, false) => (16 << (bits - 8), 219 << (bits - 8)),
            (false, true) => (1 << (bits - 1), 224 << (bits - 8)),
        };
        let stride = self.picture.stride(component) as usize;
        PlaneReader { bytes, stride, is_16_bit: bits > 8, zero_code: zero_code.into(), scale: 1.0 / f32::from(span) }
    }

    /// Quantizes `N` channels from `first_channel` on, for each texel of the frame that lies inside `buffer`.
    fn write_channels<const N: usize>(
        &self,
        buffer: &mut DecodeBuffer,
        [left, top]: [i64; 2],
        first_channel: usize,
        compute_texel: impl Fn(usize, usize) -> [f32; N] + Sync,
    ) {
        let (layout, row_bytes) = (buffer.layout, buffer.row_bytes());
        let (width, height) = (self.picture.width() as usize, self.picture.height() as usize);
        let rows = buffer.bytes_mut().par_chunks_exact_mut(row_bytes).skip(top.max(0) as usize);
        rows.zip((-top).max(0) as usize..height).for_each(|(row, y)| {
            let texels = row.chunks_exact_mut(layout.texel_bytes()).skip(left.max(0) as usize);
            for (texel, x) in texels.zip((-left).max(0) as usize..width) {
                // The casts saturate, and adding 0.5 rounds to nearest.
                for (channel, value) in (first_channel..).zip(compute_texel(x, y)) {
                    match layout.sample {
                        SampleType::U8 => texel[channel] = (value * 255.0 + 0.5) as u8,
                        _ => texel[2 * channel..][..2].copy_from_slice(&((value * 65535.0 + 0.5) as u16).to_ne_bytes()),
                    }
                }
            }
        });
    }
}

/// The nearest chroma sample to luma sample `index` of `count`, and the next nearest.
#[inline]
fn locate_chroma(index: usize, count: usize, is_subsampled: bool) -> (usize, usize) {
    match (is_subsampled, index / 2) {
        (false, _) => (index, index),
        (true, near) if index.is_multiple_of(2) => (near, near.saturating_sub(1)),
        (true, near) => (near, (near + 1).min((count - 1) / 2)),
    }
}

/// The weights of the three planes in red, green and blue.
fn get_matrix_rows(matrix: u16) -> Result<[[f32; 3]; 3], FileErrorKind> {
    let (red, blue): (f32, f32) = match matrix {
        MATRIX_IDENTITY => return Ok([[0.0, 0.0, 1.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]),
        // YCgCo.
        8 => return Ok([[1.0, -1.0, 1.0], [1.0, 1.0, 0.0], [1.0, -1.0, -1.0]]),
        // BT.709; BT.601, which is also the default; FCC; SMPTE 240M; BT.2020.
        1 => (0.2126, 0.0722),
        2 | 5 | 6 => (0.299, 0.114),
        4 => (0.30, 0.11),
        7 => (0.212, 0.087),
        9 => (0.2627, 0.0593),
        _ => return Err(FileErrorKind::unsupported(format!("AVIF matrix coefficients {matrix}"))),
    };
    let (green, red_gain, blue_gain) = (1.0 - red - blue, 2.0 * (1.0 - red), 2.0 * (1.0 - blue));
    Ok([[1.0, 0.0, red_gain], [1.0, -blue_gain * blue / green, -red_gain * red / green], [1.0, blue_gain, 0.0]])
}
