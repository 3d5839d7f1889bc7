//! The Huffman codes of every pair of literals, which halve the lookups and shifts of a long block.

use super::huffman::HuffmanCode;

/// An entry's low byte is its length in bits, and the rest is the two codes, LSB first.
pub const LENGTH_BITS: u32 = 8;
/// The length in an entry whose codes do not fit. It exceeds one write, and the sum of four fits [`LENGTH_BITS`].
const OVERFLOW_LENGTH: u32 = 63;

/// Indexed by two bytes in little-endian order.
pub type PairTable = [u32; 1 << 16];

/// Fills `storage` with the table of `code`, whose first 256 symbols are the literals.
#[inline(always)]
pub fn build_pair_table<'a, const N: usize>(code: &HuffmanCode<N>, storage: &'a mut Vec<u32>) -> &'a PairTable {
    storage.resize(1 << 16, 0);
    let lengths: [u32; 256] = std::array::from_fn(|symbol| code.lengths[symbol].into());
    let bits: [u32; 256] = std::array::from_fn(|symbol| u32::from(code.bits[symbol]) << LENGTH_BITS);
    // A product instead of a shift, because 128-bit instruction sets cannot shift each lane by its own amount.
    let scales = lengths.map(|length| 1u32 << length);
    for (second, row) in storage.as_chunks_mut::<256>().0.iter_mut().take(256).enumerate() {
        for (first, entry) in row.iter_mut().enumerate() {
            let length = lengths[first] + lengths[second];
            let pair = bits[first] | bits[second].wrapping_mul(scales[first]) | length;
            *entry = if length + LENGTH_BITS <= u32::BITS { pair } else { OVERFLOW_LENGTH };
        }
    }
    storage.first_chunk().expect("the storage has the table's length")
}
