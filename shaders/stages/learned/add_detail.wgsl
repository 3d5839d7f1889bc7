// Computes a height from an offset, a gain and the luma, whose holes are preserved.

struct AddDetail {
    padding: vec4i,
}

fn multiply_luma(gain: i32, luma: i32) -> i32 {
    return multiply_fraction(gain, clamp(luma, 0, FULL_SCALE) << 6);
}

fn add_detail(terms: vec4i, luma: vec4i, stage: AddDetail) -> vec4i {
    return vec4i(select(clamp(terms.x + multiply_luma(terms.y, luma.x), 0, FULL_SCALE), HOLE, luma.x == HOLE));
}
