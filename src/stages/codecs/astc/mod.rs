//! ASTC 4×4 in the LDR profile: void-extent blocks, the modes of [`modes`], and those with [`partitions`].
//!
//! [`analysis`] estimates the error of every mode from a block's statistics, and [`search`] fits the modes with the
//! lowest estimates. Every lane has a mode of its own, so quantisation is arithmetic and uses no table. Errors are
//! weighted sums of squares, in 1/16 of a squared code.

mod analysis;
mod compress_astc;
mod distances;
mod endpoints;
mod modes;
mod pack;
mod partitions;
mod patterns;
mod search;
mod unit_disk;
mod weights;

use bytemuck::{Pod, Zeroable};

pub(crate) use self::compress_astc::CompressAstc;
use self::modes::{CLASS_ALPHA, CLASS_COLOUR, MODE_COUNT, Mode};
use self::patterns::{PATTERN_COUNT, PATTERNS, Pattern};
use self::weights::Seed;

/// The error weight of x and y. A block in which all channels of this weight are constant decodes them exactly.
const MAX_ERROR_WEIGHT: i32 = 8;

/// The limits of the search.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Effort {
    /// The number of modes to fit.
    trial_count: u32,
    /// The number of further modes to fit to a posterised block of a normal map.
    posterised_trial_count: u32,
    /// The number of seeds in the first fit of a mode.
    seed_count: u32,
    /// The number of fits of each mode. Each starts from the endpoints of the previous one.
    pass_count: u32,
    /// A block of a normal map is also fitted with partitions if its uniformity is under this. 0 selects no block,
    /// and 65 every block.
    max_uniformity: i32,
    /// A block of a normal map tries no further mode once it has at most this error, and no partitions at twice this.
    target_error: i32,
    padding: [u32; 2],
}

/// What red, green, blue and alpha hold.
struct ChannelRoles {
    /// 1 to [`MAX_ERROR_WEIGHT`].
    error_weights: [i32; 4],
    /// The channels of x and y, if they must stay in the unit disk.
    disk_channels: Option<[usize; 2]>,
    z_channel: Option<usize>,
    /// Whether red, green and blue are always equal. Then `disk_channels` must name red and alpha.
    is_grey: bool,
    /// Whether red and green hold x and y, in either order.
    has_xy_in_red_green: bool,
}

/// The parameters of the encoder.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Encoder {
    effort: Effort,
    error_weights: [i32; 4],
    /// The channels of x and y if they must stay in the unit disk, otherwise negative.
    disk_channels: [i32; 2],
    /// The channel of z, whose weight grows with the tilt, or negative.
    z_channel: i32,
    /// The class bits that every block has, even if it is grey or opaque.
    required_class: i32,
    /// The range of `modes` of each endpoint class.
    class_starts: [i32; 4],
    class_ends: [i32; 4],
    modes: [Mode; MODE_COUNT],
    seeds: [Seed; 16],
    patterns: [Pattern; PATTERN_COUNT],
}

impl Encoder {
    fn new(mut effort: Effort, channels: &ChannelRoles) -> Self {
        let (modes, [class_starts, class_ends]) = modes::build_table();
        // The unit disk constraint must be able to change each of its channels alone.
        let required_class = channels.disk_channels.map_or(0, |disk_channels| {
            i32::from(!channels.is_grey) * CLASS_COLOUR + i32::from(disk_channels.contains(&3)) * CLASS_ALPHA
        });
        if !(channels.is_grey || channels.has_xy_in_red_green) {
            (effort.max_uniformity, effort.target_error) = (0, 0);
        }
        Self {
            effort,
            error_weights: channels.error_weights,
            disk_channels: channels.disk_channels.map_or([-1; 2], |pair| pair.map(|channel| channel as i32)),
            z_channel: channels.z_channel.map_or(-1, |channel| channel as i32),
            required_class,
            class_starts,
            class_ends,
            modes,
            seeds: weights::SEEDS,
            patterns: *PATTERNS,
        }
    }

    /// The class of a block with partitions, and the channels that it stores. The first two hold x and y, in any order.
    #[inline(always)]
    fn get_partitioned_layout(&self) -> (i32, &'static [usize]) {
        if self.required_class == CLASS_ALPHA { (CLASS_ALPHA, &[0, 3]) } else { (CLASS_COLOUR, &[0, 1, 2]) }
    }

    /// The CPU time per block, in nanoseconds.
    fn estimate_cost_ns(&self) -> f64 {
        let Effort { trial_count, seed_count, pass_count, max_uniformity, .. } = self.effort;
        f64::from(110 + trial_count * (45 * pass_count + 8 * seed_count)) + f64::from(max_uniformity.pow(2) / 5)
    }
}
