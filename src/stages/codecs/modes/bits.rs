//! Writes the fields of a 128-bit block, from the lowest bit up.

use super::Partition;

#[derive(Default)]
pub(in super::super) struct BitWriter {
    bits: u128,
    offset: u32,
}

impl BitWriter {
    /// Appends `value`, which must be under 2^`bit_count`.
    pub fn write(&mut self, value: impl Into<u128>, bit_count: u32) {
        self.bits |= value.into().wrapping_shl(self.offset);
        self.offset += bit_count;
    }

    /// Appends the low `index_bits` bits of each of 16 nibbles. The result's bits at `omitted_offsets` must be 0, and
    /// are left out. Those offsets are in increasing order, or equal to omit one bit.
    pub fn write_indices(&mut self, nibbles: u64, index_bits: u32, omitted_offsets: [u32; 2]) {
        let mut fields = nibbles;
        for (level, mask) in
            [0x0f0f_0f0f_0f0f_0f0f, 0x00ff_00ff_00ff_00ff, 0x0000_ffff_0000_ffff, 0xffff_ffff].into_iter().enumerate()
        {
            fields = (fields & mask) | ((fields & !mask) >> ((4 - index_bits) << level));
        }
        let [first, last] = omitted_offsets;
        let omit_bit = |fields: u64, offset: u32| (fields & ((1 << offset) - 1)) | ((fields >> offset >> 1) << offset);
        let fields = omit_bit(fields, last);
        let omitted_count = 1 + u32::from(first != last);
        self.write(if first == last { fields } else { omit_bit(fields, first) }, 16 * index_bits - omitted_count);
    }

    /// Appends the indices of one plane, without the highest bit of each anchor.
    pub fn write_plane(&mut self, nibbles: u64, index_bits: u32, partition: Partition) {
        self.write_indices(nibbles, index_bits, [index_bits - 1, index_bits * (partition.get_last_anchor() + 1) - 1]);
    }

    pub fn into_bits(self) -> u128 {
        debug_assert!(self.offset <= 128);
        self.bits
    }
}
