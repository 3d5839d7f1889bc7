//! The patterns of 2 and 3 partitions in a 4×4 block, which the format defines by a hash of a 10-bit partition index.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::sync::LazyLock;

/// The number of patterns with 2 and with 3 partitions. Those with longer boundaries are rarely the best.
pub(super) const PATTERN_COUNTS: [usize; 2] = [256, 128];
pub(super) const PATTERN_COUNT: usize = PATTERN_COUNTS[0] + PATTERN_COUNTS[1];

/// The *masks* have one bit per texel: those of partition 1 in the low half, and those of partition 2 in the high half.
/// They are followed by the *header*, bits 11 to 22 of the block: the partition count minus 1, and the partition index.
pub(super) type Pattern = [i32; 2];

/// The patterns with 2 partitions, and then those with 3.
pub(super) static PATTERNS: LazyLock<[Pattern; PATTERN_COUNT]> = LazyLock::new(|| {
    let patterns: Vec<_> = (2..)
        .zip(PATTERN_COUNTS)
        .flat_map(|(partition_count, pattern_count)| list_patterns(partition_count).take(pattern_count))
        .collect();
    patterns.try_into().expect("the format has at least PATTERN_COUNTS patterns")
});

fn hash_seed(mut seed: u32) -> u32 {
    seed = (seed ^ seed >> 15).wrapping_mul(0xeede_0891);
    seed = (seed ^ seed >> 5).wrapping_mul(0x1_0001);
    seed ^= seed >> 7;
    seed ^= seed >> 3;
    seed ^= seed << 6;
    seed ^ seed >> 17
}

/// The partition of each texel: that with the highest of `partition_count` sawtooth functions.
fn assign_partitions(partition_count: u32, partition_index: u32) -> [u32; 16] {
    let hash = hash_seed(partition_index + 1024 * (partition_count - 1));
    let mut shifts = [3 + partition_count, 5 - (partition_index >> 1 & 1)];
    shifts.rotate_left(partition_index as usize & 1);
    std::array::from_fn(|texel| {
        // Coordinates are doubled in a block of fewer than 31 texels.
        let coord = [texel as u32 % 4 * 2, texel as u32 / 4 * 2];
        let evaluate_sawtooth = |partition: u32| {
            let [x, y] = [0, 1]
                .map(|axis| ((hash >> (8 * partition + 4 * axis as u32) & 15).pow(2) >> shifts[axis]) * coord[axis]);
            (x + y + (hash >> (14 - 4 * partition))) & 63
        };
        (0..partition_count).min_by_key(|&partition| Reverse(evaluate_sawtooth(partition))).unwrap_or(0)
    })
}

/// In ascending order of boundary length, without those that have an empty partition or only renumber another.
fn list_patterns(partition_count: u32) -> impl Iterator<Item = Pattern> {
    let (mut patterns, mut known_masks) = (Vec::new(), HashSet::new());
    for partition_index in 0..1024 {
        let partitions = assign_partitions(partition_count, partition_index);
        let mut masks = [0; 3];
        for (texel, partition) in partitions.into_iter().enumerate() {
            masks[partition as usize] |= 1 << texel;
        }
        let pattern = [masks[1] | masks[2] << 16, (partition_index << 2 | (partition_count - 1)) as i32];
        masks.sort_unstable();
        if masks[3 - partition_count as usize] != 0 && known_masks.insert(masks) {
            let horizontal = (0..16).filter(|texel| texel % 4 < 3 && partitions[*texel] != partitions[texel + 1]);
            let vertical = (0..12).filter(|texel| partitions[*texel] != partitions[texel + 4]);
            patterns.push((horizontal.count() + vertical.count(), pattern));
        }
    }
    patterns.sort_by_key(|&(boundary_length, _)| boundary_length);
    patterns.into_iter().map(|(_, pattern)| pattern)
}
