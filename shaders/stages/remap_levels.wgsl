// Maps an interval of heights linearly to another, and clamps those outside it. Holes are preserved.

struct RemapLevels {
    input_start: i32,
    input_length: i32,
    output_start: i32,
    output_scale: i32,
}

fn remap_levels(height: vec4i, stage: RemapLevels) -> vec4i {
    let offset = min(max(height.x, stage.input_start) - stage.input_start, stage.input_length);
    let position = divide_rounded(offset, stage.input_length, 24u);
    return vec4i(select(multiply_fraction(position, stage.output_scale) + stage.output_start, HOLE, height.x == HOLE));
}
