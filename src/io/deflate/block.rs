//! One deflate block (RFC 1951) of literals and runs of zeros, with a dynamic Huffman code.

use fearless_simd::{Level, dispatch};

use super::huffman::{HuffmanCode, MAX_CODE_BITS};
use super::pair_table::{LENGTH_BITS, PairTable, build_pair_table};

/// 256 literals, the end-of-block symbol, and 29 length symbols.
const SYMBOL_COUNT: usize = 286;
const END_OF_BLOCK: usize = 256;
const MIN_MATCH_LENGTH: usize = 3;
const MAX_MATCH_LENGTH: usize = 258;
/// The limit of [`BitWriter::write_bits`].
const MAX_WRITE_BITS: u8 = 56;
/// A shorter block does not repay the page faults of a [`PairTable`].
const MIN_PAIR_TABLE_BYTES: usize = 1 << 17;
/// With a longer mean code, eight literals often exceed one write, and that branch is unpredictable.
const MAX_PAIR_TABLE_MEAN_BITS: u64 = 6;

pub const SAMPLE_BYTES: usize = 1024;
/// A prime, so that samples do not align with rows.
pub const SAMPLE_STRIDE: usize = 12_007;

/// The frequency of each symbol.
pub struct Histogram([u64; SYMBOL_COUNT]);

impl Histogram {
    pub fn from_data(data: &[u8]) -> Self {
        let mut histogram = Self([0; SYMBOL_COUNT]);
        // A Huffman code needs at least two symbols.
        (histogram.0[0], histogram.0[END_OF_BLOCK]) = (1, 1);
        tokenize(data, &mut histogram);
        histogram
    }

    /// An estimate in which every symbol has a nonzero count. Short `data` is counted exactly.
    pub fn from_sample(data: &[u8]) -> Self {
        if data.len() < 4 * SAMPLE_STRIDE {
            return Self::from_data(data);
        }
        let mut histogram = Self([1; SYMBOL_COUNT]);
        data.chunks(SAMPLE_STRIDE).for_each(|chunk| tokenize(&chunk[..chunk.len().min(SAMPLE_BYTES)], &mut histogram));
        histogram
    }
}

/// The length of the buffer that [`write_block`] needs for `data_bytes` of input.
pub fn compute_output_bound(data_bytes: usize) -> usize {
    data_bytes * MAX_CODE_BITS as usize / 8 + 512
}

/// Writes a block, then an empty stored block for byte alignment. Returns the number of bytes written to `output`.
pub fn write_block(data: &[u8], histogram: &Histogram, table_storage: &mut Vec<u32>, output: &mut [u8]) -> usize {
    let code = HuffmanCode::new(&histogram.0);
    let bit_count: u64 = histogram.0.iter().zip(code.lengths).map(|(count, length)| count * u64::from(length)).sum();
    let has_short_codes = bit_count <= MAX_PAIR_TABLE_MEAN_BITS * histogram.0.iter().sum::<u64>();
    // Dispatched for the three-operand shifts of BMI2, which the AVX2 level enables.
    dispatch!(Level::new(), _simd => {
        let pairs = match has_short_codes && data.len() >= MIN_PAIR_TABLE_BYTES {
            true => Some(build_pair_table(&code, table_storage)),
            false => None,
        };
        let mut writer = BitWriter { code: &code, pairs, output, length: 0, pending: 0, pending_bit_count: 0 };
        writer.write_header();
        tokenize(data, &mut writer);
        writer.write_symbol(END_OF_BLOCK);
        writer.write_bits(0, 3);
        writer.write_bits(0, (8 - writer.pending_bit_count) % 8);
        writer.write_bits(0xffff_0000, 32);
        writer.length
    })
}

/// Receives the tokens from [`tokenize`].
trait TokenSink {
    fn push_literals(&mut self, bytes: &[u8]);
    /// A match at distance 1, with a `length` of 3 to 258.
    fn push_match(&mut self, length: usize);
}

/// Emits matches for the zero runs that cover an aligned 8-byte word. Shorter runs cost about the same as literals.
#[inline(always)]
fn tokenize(data: &[u8], sink: &mut impl TokenSink) {
    let words = data.as_chunks::<8>().0;
    let load_word = |index: usize| words.get(index).map_or(u64::MAX, |&word| u64::from_le_bytes(word));
    let (mut position, mut next_word) = (0, 0);
    while let Some(skipped) = find_zero_word(&words[next_word..]) {
        let first = next_word + skipped;
        next_word = first + words[first..].iter().take_while(|word| **word == [0; 8]).count();
        let start = 8 * first - load_word(first.wrapping_sub(1)).leading_zeros() as usize / 8;
        let end = 8 * next_word + load_word(next_word).trailing_zeros() as usize / 8;

        sink.push_literals(&data[position..=start]);
        position = start + 1;
        while end - position >= MIN_MATCH_LENGTH {
            let length = (end - position).min(MAX_MATCH_LENGTH);
            sink.push_match(length);
            position += length;
        }
    }
    sink.push_literals(&data[position..]);
}

#[inline(always)]
fn find_zero_word(words: &[[u8; 8]]) -> Option<usize> {
    let is_zero = |word: &[u8; 8]| u64::from_ne_bytes(*word) == 0;
    // Without an early exit, the test of a group is vectorised.
    let is_nonzero = |group: &&[[u8; 8]; 16]| !group.iter().fold(false, |has_zero, word| has_zero | is_zero(word));
    let start = 16 * words.as_chunks().0.iter().take_while(is_nonzero).count();
    words[start..].iter().position(is_zero).map(|index| start + index)
}

/// The symbol for a match's length, and how many extra bits follow it.
#[inline(always)]
fn get_length_symbol(length: usize) -> (usize, u32) {
    if length == MAX_MATCH_LENGTH {
        return (SYMBOL_COUNT - 1, 0);
    }
    let excess = length - MIN_MATCH_LENGTH;
    let extra_bits = (excess | 4).ilog2() - 2;
    (END_OF_BLOCK + 1 + 4 * extra_bits as usize + (excess >> extra_bits), extra_bits)
}

impl TokenSink for Histogram {
    #[inline(always)]
    fn push_literals(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.0[usize::from(byte)] += 1);
    }

    #[inline(always)]
    fn push_match(&mut self, length: usize) {
        self.0[get_length_symbol(length).0] += 1;
    }
}

struct BitWriter<'a> {
    code: &'a HuffmanCode<SYMBOL_COUNT>,
    pairs: Option<&'a PairTable>,
    output: &'a mut [u8],
    /// The number of complete bytes in `output`.
    length: usize,
    /// The bits that do not yet fill a byte.
    pending: u64,
    pending_bit_count: u64,
}

impl BitWriter<'_> {
    /// Appends up to [`MAX_WRITE_BITS`]. Storing a whole word each time needs no branch.
    #[inline(always)]
    fn write_bits(&mut self, bits: u64, bit_count: u64) {
        self.pending |= bits << self.pending_bit_count;
        self.pending_bit_count += bit_count;
        self.output[self.length..self.length + 8].copy_from_slice(&self.pending.to_le_bytes());
        self.length += self.pending_bit_count as usize / 8;
        self.pending >>= self.pending_bit_count & 56;
        self.pending_bit_count &= 7;
    }

    #[inline(always)]
    fn get_code(&self, symbol: usize) -> (u64, u64) {
        (self.code.bits[symbol].into(), self.code.lengths[symbol].into())
    }

    #[inline(always)]
    fn write_symbol(&mut self, symbol: usize) {
        let (bits, bit_count) = self.get_code(symbol);
        self.write_bits(bits, bit_count);
    }

    #[inline(always)]
    fn write_literals(&mut self, bytes: &[u8]) {
        let concatenate = |first: (u64, u64), second: (u64, u64)| (first.0 | second.0 << first.1, first.1 + second.1);
        let (quads, rest) = bytes.as_chunks::<4>();
        for &[a, b, c, d] in quads {
            let get_code = |byte: u8| self.get_code(byte.into());
            let (bits, bit_count) =
                concatenate(concatenate(get_code(a), get_code(b)), concatenate(get_code(c), get_code(d)));
            self.write_bits(bits, bit_count);
        }
        for &byte in rest {
            self.write_symbol(byte.into());
        }
    }

    /// Writes the words of eight literals up to the first whose codes exceed one write. Returns how many it wrote.
    #[inline(always)]
    fn write_short_words(&mut self, pairs: &PairTable, words: &[[u8; 8]]) -> usize {
        for (index, &word) in words.iter().enumerate() {
            // A shift uses only the low bits of its amount, so the entries are summed without masking their lengths.
            let (mut bits, mut entry_sum) = (0, 0u32);
            for pair in bytemuck::cast::<_, [u16; 4]>(word) {
                let entry = pairs[usize::from(u16::from_le(pair))];
                bits |= u64::from(entry >> LENGTH_BITS).wrapping_shl(entry_sum);
                entry_sum = entry_sum.wrapping_add(entry);
            }
            match entry_sum as u8 {
                bit_count @ ..=MAX_WRITE_BITS => self.write_bits(bits, bit_count.into()),
                _ => return index,
            }
        }
        words.len()
    }

    /// Writes the block header. The code lengths use a fixed 4-bit code for the lengths 0 to 14 and for "11 to 138
    /// zeros".
    #[inline(always)]
    fn write_header(&mut self) {
        const CODE_LENGTH_ORDER: [u8; 19] = [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15];
        const ZERO_RUN_CODE: u8 = 15;
        let reverse_nibble = |value: u8| u64::from(value.reverse_bits() >> 4);

        // BFINAL (no), BTYPE (dynamic), HLIT (all symbols), HDIST (2 codes) and HCLEN (19 code lengths).
        for (value, bits) in [(0, 1), (2, 2), (SYMBOL_COUNT - 257, 5), (2 - 1, 5), (CODE_LENGTH_ORDER.len() - 4, 4)] {
            self.write_bits(value as u64, bits);
        }
        for symbol in CODE_LENGTH_ORDER {
            self.write_bits(if symbol <= MAX_CODE_BITS || symbol == 18 { 4 } else { 0 }, 3);
        }
        let mut lengths = &self.code.lengths[..];
        while let Some(&length) = lengths.first() {
            let zeros = lengths.iter().take(138).take_while(|&&length| length == 0).count();
            if zeros >= 11 {
                self.write_bits(reverse_nibble(ZERO_RUN_CODE) | (zeros as u64 - 11) << 4, 4 + 7);
                lengths = &lengths[zeros..];
            } else {
                self.write_bits(reverse_nibble(length), 4);
                lengths = &lengths[1..];
            }
        }
        // Only distance 1 is used, but some decoders require a complete code.
        self.write_bits(reverse_nibble(1) | reverse_nibble(1) << 4, 8);
    }
}

impl TokenSink for BitWriter<'_> {
    #[inline(always)]
    fn push_literals(&mut self, bytes: &[u8]) {
        let Some(pairs) = self.pairs else { return self.write_literals(bytes) };
        let (mut words, rest) = bytes.as_chunks::<8>();
        // The rare long words are outside the loop of the short ones, whose variables then all fit in registers.
        while let Some((long_word, others)) = words[self.write_short_words(pairs, words)..].split_first() {
            self.write_literals(long_word);
            words = others;
        }
        self.write_literals(rest);
    }

    #[inline(always)]
    fn push_match(&mut self, length: usize) {
        let (symbol, extra_bits) = get_length_symbol(length);
        let (bits, bit_count) = self.get_code(symbol);
        let extra = (length - MIN_MATCH_LENGTH) as u64 & ((1 << extra_bits) - 1);
        // The last bit, 0, is the code of distance 1.
        self.write_bits(bits | extra << bit_count, bit_count + u64::from(extra_bits) + 1);
    }
}
