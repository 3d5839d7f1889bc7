//! Measures the size of a picture's features, and selects the style that suits it.

use super::scan::{Block, Scanner};
use crate::settings::{Channel, Resolved, Settings, Shape, Shaping, Style};
use crate::simd::{InstructionSet, Vectors, vectorised};
use crate::types::{HOLE, ImageView, Rect, Result, Size, X, Y};

/// The radius of a round sprite, in units of the sprite style.
const SPRITE_RADIUS_UNITS: f64 = 64.0;
/// The radius that thinner shapes are given, in pixels, so that their bevel still spans several texels.
const MIN_SPRITE_RADIUS: f64 = 6.0;
/// Enlarged pixel art has at least this many drawn pixels along its longer side.
const MIN_DRAWN_PIXEL_COUNT: u32 = 8;
/// A picture whose sides are at most this long is pixel art, whatever its colors.
const MAX_ICON_SIDE: u32 = 32;
/// The number of texels per axis whose colors are sampled.
const SAMPLE_SIDE: u32 = 31;
/// Pixel art has at most this many colors among the sampled texels.
const MAX_PALETTE_SIZE: usize = 64;
/// Distinct colors differ by at least this fraction of white in some channel.
const MIN_PALETTE_STEP: f32 = 0.01;
/// In pixel art at its native size, the height changes at least once per this many texels.
const MAX_TEXELS_PER_CHANGE: u64 = 4;
/// The side of the central region in which those changes are counted.
const CHANGE_REGION_SIDE: u32 = 128;
/// A texel has a color if its channels differ by more than this fraction of white.
const MIN_CHROMA: f32 = 0.02;

/// Statistics of the pairs of adjacent texels.
#[derive(Clone, Copy, Default)]
struct Transitions {
    /// The number of texels that are not holes.
    covered_count: u64,
    /// The number of pairs with unequal heights.
    change_count: u64,
    /// The number of pairs with exactly one hole.
    outline_count: u64,
    /// The greatest common divisor of the coordinates at which the height changes, or 0.
    grid_size: u32,
}

fn compute_gcd(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { compute_gcd(b, a % b) }
}

impl Transitions {
    fn measure(scanner: Scanner, rect: Rect) -> Result<Self> {
        let measure_block = |block: &Block| {
            let [mut samples, mut current, mut previous] = [4, 1, 1].map(|count| block.create_row_buffer(count));
            let (mut sums, columns, rows) = (Self::default(), block.spans[X], block.spans[Y]);
            for y in block.padded_spans[Y].range() {
                block.read_heights(y, &mut samples, &mut current);
                let heights = &current.channel(0)[..block.padded_spans[X].len()];
                if y < rows.end {
                    sums.covered_count +=
                        heights[..columns.len()].iter().filter(|&&level| level != HOLE).count() as u64;
                    sums.add_pairs(block, [heights, &heights[1..]], |index| columns.start + 1 + index as i32);
                }
                if y > rows.start {
                    sums.add_pairs(block, [previous.channel(0), &heights[..columns.len()]], |_| y);
                }
                std::mem::swap(&mut current, &mut previous);
            }
            sums
        };
        let mut total = Self::default();
        scanner.scan_blocks(rect, measure_block, |sums| {
            total.covered_count += sums.covered_count;
            total.change_count += sums.change_count;
            total.outline_count += sums.outline_count;
            total.grid_size = compute_gcd(total.grid_size, sums.grid_size);
        })?;
        Ok(total)
    }

    /// Adds the pairs of texels at each index of two lines. `get_coord` gives the second texel's coordinate along the
    /// axis of the pair.
    fn add_pairs(&mut self, block: &Block, [firsts, seconds]: [&[i32]; 2], get_coord: impl Fn(usize) -> i32) {
        let pairs = firsts.iter().zip(seconds);
        let (change_count, outline_count) = vectorised!(block.instructions, _simd => {
            let (mut change_count, mut outline_count) = (0u32, 0u32);
            for (&first, &second) in pairs.clone() {
                change_count += u32::from(first != second);
                outline_count += u32::from((first == HOLE) != (second == HOLE));
            }
            (change_count, outline_count)
        });
        self.change_count += u64::from(change_count);
        self.outline_count += u64::from(outline_count);
        let mut changes = pairs.enumerate().filter(|(_, (first, second))| first != second);
        while self.grid_size != 1
            && let Some((index, _)) = changes.next()
        {
            self.grid_size = compute_gcd(get_coord(index) as u32, self.grid_size);
        }
    }

    /// The side of one drawn pixel of pixel art of this `size`, in texels.
    fn get_pixel_size(&self, size: Size) -> u32 {
        let max_pixel_size = size.width.max(size.height) / MIN_DRAWN_PIXEL_COUNT;
        if (1..=max_pixel_size).contains(&self.grid_size) { self.grid_size } else { 1 }
    }
}

/// The size of one unit of the style's lengths, in pixels. `None`: it follows from the image's width.
pub(super) fn measure_unit(scanner: Scanner, style: Style) -> Result<Option<f64>> {
    let size = scanner.image.size();
    Ok(match style {
        Style::Photo => None,
        Style::PixelArt => Some(Transitions::measure(scanner, size.into())?.get_pixel_size(size).into()),
        Style::Sprite => {
            let Transitions { covered_count, outline_count, .. } = Transitions::measure(scanner, size.into())?;
            // A disc of radius r covers πr² texels, and its outline has 8r pairs.
            let radius = 8.0 * covered_count as f64 / (std::f64::consts::PI * outline_count as f64);
            let max_radius = f64::from(size.width.min(size.height)) / 2.0;
            (outline_count > 0).then(|| radius.min(max_radius).max(MIN_SPRITE_RADIUS) / SPRITE_RADIUS_UNITS)
        }
    })
}

/// Whether there are few colors, and most are distinct. A photo with low contrast has few colors too, but similar ones.
fn is_drawn_palette(palette: &[[f32; 3]]) -> bool {
    let is_similar =
        |a: &[f32; 3], b: &[f32; 3]| a != b && a.iter().zip(b).all(|(a, b)| (a - b).abs() < MIN_PALETTE_STEP);
    let is_distinct = |color: &&[f32; 3]| !palette.iter().any(|other| is_similar(color, other));
    palette.len() <= MAX_PALETTE_SIZE && 2 * palette.iter().filter(is_distinct).count() > palette.len()
}

impl Style {
    /// The style that suits `image`, which was resolved with `settings`. It reads only a sample of the texels.
    ///
    /// `None` for a height map or a normal map, and if `settings` already have a style or shape the heights.
    pub fn suggest(image: ImageView, settings: &Settings, resolved: &Resolved) -> Option<Self> {
        let is_plain = settings.style.is_none()
            && Shaping { seamless: false, ..settings.shaping.clone() } == Shaping::default()
            && (settings.shape, settings.channel) == (Shape::Luma, Channel::Luma)
            && settings.terrain.is_none();
        if !is_plain || resolved.input.encoding().is_some() || image.layout().channels.count() < 3 {
            return None;
        }
        let size = image.size();
        let get_coord =
            |index: u32, side: u32| (u64::from(2 * index + 1) * u64::from(side) / u64::from(2 * SAMPLE_SIDE)) as u32;
        let texels = (0..SAMPLE_SIDE * SAMPLE_SIDE).map(|index| {
            image.texel(get_coord(index % SAMPLE_SIDE, size.width), get_coord(index / SAMPLE_SIDE, size.height))
        });
        let mut palette: Vec<_> = texels.filter(|texel| texel[3] > 0.0).map(|[r, g, b, _]| [r, g, b]).collect();
        if !palette.iter().any(|&[r, g, b]| r.max(g).max(b) - r.min(g).min(b) > MIN_CHROMA) {
            return None;
        }
        palette.sort_unstable_by_key(|color| color.map(f32::to_bits));
        palette.dedup();
        let has_drawn_pixels = || {
            let stage = &*resolved.get_height_source(settings).create_stage(image.layout().sample, resolved.extent);
            let scanner = Scanner { image: &image, stage, instructions: InstructionSet::detect(Vectors::Widest) };
            let region = size.map(|side| side.min(CHANGE_REGION_SIDE));
            let rect = Rect { x: (size.width - region.width) / 2, y: (size.height - region.height) / 2, size: region };
            Transitions::measure(scanner, rect).is_ok_and(|sums| {
                sums.get_pixel_size(size) > 1 || sums.change_count * MAX_TEXELS_PER_CHANGE > sums.covered_count
            })
        };
        let cell_size = settings.cells.unwrap_or(size);
        let is_icon = cell_size.width.max(cell_size.height) <= MAX_ICON_SIDE;
        Some(match is_icon || (is_drawn_palette(&palette) && has_drawn_pixels()) {
            true => Self::PixelArt,
            false if resolved.has_holes => Self::Sprite,
            false => Self::Photo,
        })
    }
}
