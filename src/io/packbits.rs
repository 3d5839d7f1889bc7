//! PackBits, the run-length coding of TIFF and PSD.

use std::io::{self, Read};

/// Fills `output` from `input`. A run that extends past `output` is cut off.
pub fn unpack_bits(input: &mut impl Read, mut output: &mut [u8]) -> io::Result<()> {
    let mut byte = [0];
    while !output.is_empty() {
        input.read_exact(&mut byte)?;
        let header = byte[0].cast_signed();
        if header == i8::MIN {
            continue;
        }
        let (run, remainder) = output.split_at_mut(output.len().min(usize::from(header.unsigned_abs()) + 1));
        if header >= 0 {
            input.read_exact(run)?;
        } else {
            input.read_exact(&mut byte)?;
            run.fill(byte[0]);
        }
        output = remainder;
    }
    Ok(())
}
