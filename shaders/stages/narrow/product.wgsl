// The rounded product of a 16-bit value and a Q15 fraction.

fn multiply_q15(value: i32, fraction: i32) -> i32 {
    return (value * fraction + 0x4000) >> 15;
}
