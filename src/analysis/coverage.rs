//! Decides whether an alpha channel is coverage, which outlines a shape, or other data such as gloss.

use super::scan::{Block, Scanner};
use super::statistics::AlphaCounts;
use crate::types::{Result, SampleType, X, Y};

/// The outline is measured on about this many evenly spaced rows.
const SAMPLED_ROW_COUNT: u32 = 128;

/// Horizontally adjacent texels, and the differences of their colors.
#[derive(Debug, Clone, Copy, Default)]
struct PairSums {
    count: u64,
    equal_count: u64,
    difference_sum: f64,
}

impl PairSums {
    fn compute_mean_difference(&self) -> f64 {
        self.difference_sum / self.count.max(1) as f64
    }
}

/// The geometry of the texels with alpha 0, and their colors.
#[derive(Debug, Clone, Copy, Default)]
struct OutlineSums {
    /// Indexed by the number of transparent texels in the pair.
    pairs: [PairSums; 3],
    /// The texels on the image's border, and the transparent ones among them.
    border_counts: [u64; 2],
}

/// Whether the alpha of the image that `counts` describes is coverage.
pub(super) fn is_coverage(scanner: Scanner, counts: AlphaCounts) -> Result<bool> {
    let AlphaCounts { opaque, nearly_opaque, transparent, total } = counts;
    if transparent == 0 || transparent == total {
        return Ok(2 * opaque > total);
    }
    let is_mostly_binary = nearly_opaque > 0 && 2 * (nearly_opaque + transparent) > total;
    // Sparse highlights in a gloss map are also mostly 0, but few of them are opaque.
    if is_mostly_binary && 8 * nearly_opaque >= total - transparent {
        return Ok(true);
    }
    let OutlineSums { pairs: [visible, outline, hidden], border_counts: [border_count, clear_count] } =
        measure_outline(scanner)?;
    // Editors store one color under alpha 0, or leave colors that are unrelated to the visible ones.
    let is_erased = 10 * hidden.equal_count >= 9 * hidden.count && hidden.count > 0;
    let has_cliff = outline.compute_mean_difference() > 2.0 * visible.compute_mean_difference();
    let is_isolated = 20 * clear_count >= 19 * border_count;
    let is_compact = visible.count >= 2 * outline.count;
    let is_cut_out = is_erased && has_cliff && (nearly_opaque > 0 || 2 * clear_count >= border_count);
    Ok(is_cut_out || is_isolated && (is_compact || is_erased) || is_mostly_binary && (is_erased || has_cliff))
}

fn measure_outline(scanner: Scanner) -> Result<OutlineSums> {
    let (size, layout) = (scanner.image.size(), scanner.image.layout());
    let [last_x, last_y] = size.sides().map(|side| side as i32 - 1);
    // An odd spacing avoids aliasing with the cells of an atlas.
    let spacing = ((size.height / SAMPLED_ROW_COUNT) | 1) as i32;
    let alpha_index = layout.channels.count() - 1;
    let to_value = |sample: i32| match layout.sample {
        SampleType::F32 => Some(f64::from(f32::from_bits(sample as u32))).filter(|value| value.is_finite()),
        _ => Some(f64::from(sample)),
    };
    let measure_block = |block: &Block| {
        let (mut samples, mut sums) = (block.create_row_buffer(4), OutlineSums::default());
        for y in block.spans[Y].range().filter(|&y| y % spacing == 0 || y == last_y) {
            block.read_samples(y, &mut samples);
            let is_transparent = |index: usize| samples.channel(alpha_index)[index] << 1 == 0;
            for (index, x) in block.spans[X].range().enumerate() {
                // A sampled row stands for `spacing` texels of the left and right borders.
                let border_weight = if y == 0 || y == last_y { 1 } else { spacing * i32::from(x == 0 || x == last_x) };
                sums.border_counts[0] += border_weight as u64;
                sums.border_counts[1] += border_weight as u64 * u64::from(is_transparent(index));
                if x < last_x {
                    let compute_difference = |channel| {
                        let values = samples.channel(channel);
                        Some((to_value(values[index])? - to_value(values[index + 1])?).abs())
                    };
                    let difference: f64 = (0..alpha_index).filter_map(compute_difference).sum();
                    let pair =
                        &mut sums.pairs[usize::from(is_transparent(index)) + usize::from(is_transparent(index + 1))];
                    pair.count += 1;
                    pair.equal_count += u64::from(difference == 0.0);
                    pair.difference_sum += difference;
                }
            }
        }
        sums
    };
    let mut totals = OutlineSums::default();
    scanner.scan_blocks(size.into(), measure_block, |sums| {
        for (total, pair) in totals.pairs.iter_mut().zip(sums.pairs) {
            total.count += pair.count;
            total.equal_count += pair.equal_count;
            total.difference_sum += pair.difference_sum;
        }
        totals.border_counts = [0, 1].map(|index| totals.border_counts[index] + sums.border_counts[index]);
    })?;
    Ok(totals)
}
