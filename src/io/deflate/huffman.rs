//! Length-limited Huffman codes.

/// Four codes of this length and 7 pending bits fit in a `u64`.
pub const MAX_CODE_BITS: u8 = 14;

/// A code for each of `N` symbols.
pub struct HuffmanCode<const N: usize> {
    /// In bits; 0 for a symbol that has no code.
    pub lengths: [u8; N],
    /// LSB first, as deflate packs them.
    pub bits: [u16; N],
}

impl<const N: usize> HuffmanCode<N> {
    /// The canonical code for the symbol frequencies `counts`, of which at least two must be nonzero.
    pub fn new(counts: &[u64; N]) -> Self {
        let mut symbols: Vec<usize> = (0..N).filter(|&symbol| counts[symbol] > 0).collect();
        symbols.sort_unstable_by_key(|&symbol| (counts[symbol], symbol));
        // Raising the counts of the rarest symbols makes the tree shallower.
        let mut min_count = (counts.iter().sum::<u64>() >> MAX_CODE_BITS) + 1;
        let depths = loop {
            let depths = compute_leaf_depths(symbols.iter().map(|&symbol| counts[symbol].max(min_count)).collect());
            if depths.iter().all(|&depth| depth <= MAX_CODE_BITS) {
                break depths;
            }
            min_count *= 2;
        };

        let mut code = Self { lengths: [0; N], bits: [0; N] };
        symbols.iter().zip(depths).for_each(|(&symbol, depth)| code.lengths[symbol] = depth);
        symbols.sort_unstable_by_key(|&symbol| (code.lengths[symbol], symbol));
        // The next unused code, MSB first and left-aligned.
        let mut next_code = 0u16;
        for symbol in symbols {
            code.bits[symbol] = next_code.reverse_bits();
            next_code = next_code.wrapping_add(1 << (16 - code.lengths[symbol]));
        }
        code
    }
}

/// The depth of each leaf in the Huffman tree of ascending weights.
fn compute_leaf_depths(mut weights: Vec<u64>) -> Vec<u8> {
    let leaf_count = weights.len();
    let mut parents = vec![0; 2 * leaf_count - 1];
    // Merged nodes are created in ascending order too, so the lightest node is at the front of one of two queues.
    let (mut leaf, mut merged) = (0, leaf_count);
    for parent in leaf_count..parents.len() {
        let mut weight = 0;
        for _ in 0..2 {
            let is_leaf = leaf < leaf_count && (merged == parent || weights[leaf] <= weights[merged]);
            let front = if is_leaf { &mut leaf } else { &mut merged };
            weight += weights[*front];
            parents[*front] = parent;
            *front += 1;
        }
        weights.push(weight);
    }
    let mut depths = vec![0; parents.len()];
    for node in (0..parents.len() - 1).rev() {
        depths[node] = depths[parents[node]] + 1;
    }
    depths.truncate(leaf_count);
    depths
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn skewed_counts_yield_complete_code_within_length_limit() {
        let code = HuffmanCode::<40>::new(&std::array::from_fn(|symbol| 1 << symbol));
        assert_eq!(code.lengths[39], 1);
        assert!(code.lengths.iter().all(|length| (1..=MAX_CODE_BITS).contains(length)));
        assert_eq!(code.lengths.iter().map(|length| 1 << (MAX_CODE_BITS - length)).sum::<u32>(), 1 << MAX_CODE_BITS);
    }
}
