//! The CCITT codings of bilevel images. A "white" run is zeros, whatever the photometric interpretation.

use std::io::{self, BufRead};
use std::iter;

use fax::decoder::{DecodeStatus, Group4Decoder};
use fax::maps::{black, white};
use fax::{BitReader, ByteReader};

use super::compression::ChunkFormat;
use crate::io::FileErrorKind;

#[derive(Clone, Copy, PartialEq)]
pub enum FaxCoding {
    /// Run lengths, with each row starting at a byte boundary.
    ModifiedHuffman,
    /// Run lengths, with each row after an end-of-line code.
    Group3,
    Group4,
}

impl FaxCoding {
    pub fn decode_rows(self, input: impl BufRead, format: ChunkFormat, rows: &mut [u8]) -> Result<(), FileErrorKind> {
        let create_error = || FileErrorKind::corrupt("invalid or truncated fax data");
        let (width, rows) = (format.size.width, rows.chunks_exact_mut(format.row_bytes()));
        // The code tables look up to 2 bytes ahead.
        let bytes = input.bytes().chain(iter::repeat_with(|| Ok(0)).take(2));
        if self == Self::Group4 {
            let mut decoder = Group4Decoder::new(bytes, width)?;
            for row in rows {
                if !matches!(decoder.advance(), Ok(DecodeStatus::Incomplete)) {
                    return Err(create_error());
                }
                fill_row(decoder.transition(), width, row);
            }
        } else {
            let mut reader = ByteReader::new(bytes)?;
            for row in rows {
                fill_row(&self.read_transitions(&mut reader, width).ok_or_else(create_error)?, width, row);
            }
        }
        Ok(())
    }

    /// The columns at which the colour of the next row changes. The `fax` crate's Group 3 decoder requires an
    /// end-of-line code after the last row, which TIFF omits.
    fn read_transitions(self, reader: &mut impl BitReader<Error = io::Error>, width: u32) -> Option<Vec<u32>> {
        if self == Self::Group3 {
            // An end-of-line code is at least 11 zeros and a one.
            (reader.peek(11)? == 0).then_some(())?;
            while reader.peek(1)? == 0 {
                reader.consume(1).ok()?;
            }
            reader.consume(1).ok()?;
        } else {
            reader.consume(reader.bits_to_byte_boundary()).ok()?;
        }
        let (mut transitions, mut column, mut is_in_run) = (Vec::new(), 0u32, true);
        while column < width || is_in_run {
            let length = if transitions.len() % 2 == 0 { white::decode(reader) } else { black::decode(reader) }?;
            column = column.checked_add(length.into()).filter(|&column| column <= width)?;
            // A code of 64 or more is continued by another of the same colour.
            is_in_run = length >= 64;
            if !is_in_run {
                transitions.push(column);
            }
        }
        Some(transitions)
    }
}

fn fill_row(transitions: &[u32], width: u32, row: &mut [u8]) {
    row.fill(0);
    for run in transitions.chunks(2) {
        for x in run[0]..run.get(1).map_or(width, |&end| end.min(width)) {
            row[x as usize / 8] |= 0x80 >> (x % 8);
        }
    }
}
