// The last step of a normalised convolution: blurred values (input 0) divided by the blurred mask (input 1). Holes of
// the original (input 2) are preserved.

struct DivideByMask {
    margin: vec2i,
}

fn divide_by_mask(coord: vec2i, stage: DivideByMask) -> vec4i {
    let original = input2(coord).x;
    let mask = input1(coord + stage.margin).x;
    let divisor = max(mask, 1);
    let mean = divide_rounded(clamp(input0(coord + stage.margin).x, -4 * divisor, 5 * divisor), divisor, 24u);
    let is_rounding_noise = multiply_fraction(abs(mean - original), mask << 5) <= 4;
    return vec4i(select(mean, original, is_rounding_noise || original == HOLE));
}
