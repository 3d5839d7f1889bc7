//! A contact sheet: the same crop of several images, magnified and labeled, in a grid.

use font8x8::legacy::{BASIC_LEGACY, LATIN_LEGACY};
use rayon::prelude::*;

use super::{Normals, compute_angle_degrees};
use crate::types::{Channels, Format, ImageView, Layout, Rect, Result, SampleType, Size, Texture};

/// The number of panels in a row.
const COLUMN_COUNT: u32 = 3;
/// The maximum side of the crop, in texels.
const MAX_CROP_SIDE: u32 = 128;
/// The maximum side of a panel. This and the following lengths are in sheet pixels.
const PANEL_SIDE: u32 = 3 * MAX_CROP_SIDE;
const PANEL_GAP: u32 = 8;
const LABEL_HEIGHT: u32 = 24;
/// The magnification of the 8×8 font.
const FONT_SCALE: u32 = 2;
const BACKGROUND_GREY: u8 = 24;

pub(super) struct ContactSheet {
    texture: Texture,
    crop_rect: Rect,
    zoom: u32,
    panel_count: u32,
}

impl ContactSheet {
    /// Creates an empty sheet for `max_panel_count` panels of the crop in which `original` and `compressed` differ most.
    pub fn new(original: &Normals, compressed: &Normals, max_panel_count: u32) -> Result<Self> {
        let crop_rect = find_max_error_rect(original, compressed)?;
        let zoom = PANEL_SIDE / crop_rect.size.width.max(crop_rect.size.height);
        let panel_size = Size::new(PANEL_SIDE, LABEL_HEIGHT + crop_rect.size.height * zoom);
        let size = Size::new(
            COLUMN_COUNT * (panel_size.width + PANEL_GAP) + PANEL_GAP,
            max_panel_count.div_ceil(COLUMN_COUNT) * (panel_size.height + PANEL_GAP) + PANEL_GAP,
        );
        let mut texture = Texture::new(Format::Plain(Layout::new(Channels::Rgb, SampleType::U8)), size, 1);
        texture.levels[0].bytes.fill(BACKGROUND_GREY);
        Ok(Self { texture, crop_rect, zoom, panel_count: 0 })
    }

    /// Draws the next panel. `image` must be 8-bit RGB, and `label` Latin-1.
    pub fn add_panel(&mut self, label: &str, image: ImageView) -> Result<()> {
        let (crop, zoom) = (image.crop(self.crop_rect)?, self.zoom);
        let left = PANEL_GAP + self.panel_count % COLUMN_COUNT * (PANEL_SIDE + PANEL_GAP);
        let top = PANEL_GAP + self.panel_count / COLUMN_COUNT * (LABEL_HEIGHT + crop.size().height * zoom + PANEL_GAP);
        for y in 0..crop.size().height {
            for (x, &texel) in (0..).zip(crop.row(y).as_chunks().0) {
                self.fill_square([left + x * zoom, top + LABEL_HEIGHT + y * zoom], zoom, texel);
            }
        }
        for (index, character) in (0..).zip(label.chars()) {
            let code = character as usize;
            let glyph = BASIC_LEGACY.get(code).unwrap_or_else(|| &LATIN_LEGACY[code - 0xa0]);
            for bit in (0..64).filter(|bit| (u64::from_le_bytes(*glyph) >> bit) & 1 == 1) {
                let origin = [left + (8 * index + bit % 8) * FONT_SCALE, top + (1 + bit / 8) * FONT_SCALE];
                self.fill_square(origin, FONT_SCALE, [255; 3]);
            }
        }
        self.panel_count += 1;
        Ok(())
    }

    pub fn into_texture(self) -> Texture {
        self.texture
    }

    fn fill_square(&mut self, [left, top]: [u32; 2], side: u32, color: [u8; 3]) {
        let width = self.texture.size().width;
        let texels = self.texture.levels[0].bytes.as_chunks_mut().0;
        (top..top + side).for_each(|y| texels[(y * width + left) as usize..][..side as usize].fill(color));
    }
}

/// Returns the cell of a [`MAX_CROP_SIDE`] grid with the largest total error, shifted to lie inside the image.
fn find_max_error_rect(original: &Normals, compressed: &Normals) -> Result<Rect> {
    let (image_size, cell_side) = (original.size(), MAX_CROP_SIDE as usize);
    let column_count = image_size.width.div_ceil(MAX_CROP_SIDE) as usize;
    // Integer thousandths of a degree, so that the order of summation does not matter.
    let row_sums = original.zip_rows(compressed)?.chunks(cell_side).map(|rows| {
        let mut sums = vec![0; column_count];
        let texels = rows.into_iter().flat_map(Iterator::enumerate);
        texels.for_each(|(x, pair)| sums[x / cell_side] += (1000.0 * pair.map_or(0.0, compute_angle_degrees)) as u64);
        sums
    });
    let sums = row_sums.collect::<Vec<_>>().concat();
    let max_index = (0..sums.len()).max_by_key(|&index| sums[index]).unwrap_or(0);
    let size = image_size.map(|side| side.min(MAX_CROP_SIDE));
    let [x, y] = [max_index % column_count, max_index / column_count].map(|index| index as u32 * MAX_CROP_SIDE);
    Ok(Rect { x: x.min(image_size.width - size.width), y: y.min(image_size.height - size.height), size })
}
