// A rise is an even height difference. Its lowest bit marks it as weak.

// The rise `sum` / 2^bits, with ties to even.
fn pack_rise(sum: i32, bits: u32, is_weak: bool) -> i32 {
    return (((sum + ((sum >> (bits + 1)) & 1) + (1 << bits) - 1) >> (bits + 1)) << 1) | i32(is_weak);
}

fn is_weak_rise(rise: i32) -> bool {
    return (rise & 1) != 0;
}

// The drift along x and y, from the coarsest rises.
fn to_drift(coarsest_rises: vec4i) -> vec2i {
    return select(vec2i(), coarsest_rises.xy, (coarsest_rises.xy & vec2i(1)) == vec2i());
}
