// Adds to the activations of the first input those of the second, enlarged by 2 with bilinear interpolation.

struct MergeLevels {
    row_bounds: vec2i,
    group_count: i32,
}

// `texels` are the nearest one, the two next nearest and the diagonal one. `shift` selects the even or the odd bytes.
fn merge_interpolate_bytes(texels: array<vec4u, 4>, shift: vec4u) -> vec4u {
    let mask = vec4u(0x00ff00ff);
    let sides = ((texels[1] >> shift) & mask) + ((texels[2] >> shift) & mask);
    let sum = 9 * ((texels[0] >> shift) & mask) + 3 * sides + ((texels[3] >> shift) & mask);
    return (((sum + 0x00080008) >> vec4u(4)) & mask) << shift;
}

fn merge_load_coarse(x: i32, y: i32, group: i32, stage: MergeLevels) -> vec4u {
    return vec4u(input1(vec2i(x, clamp(y, stage.row_bounds.x, stage.row_bounds.y) * stage.group_count + group)));
}

fn merge_levels(coord: vec2i, stage: MergeLevels) -> vec4i {
    let fine_coord = vec2i(coord.x, coord.y / stage.group_count);
    let group = coord.y - fine_coord.y * stage.group_count;
    let near = fine_coord >> vec2u(1);
    let far = near + 2 * (fine_coord & vec2i(1)) - 1;
    let texels = array(
        merge_load_coarse(near.x, near.y, group, stage),
        merge_load_coarse(far.x, near.y, group, stage),
        merge_load_coarse(near.x, far.y, group, stage),
        merge_load_coarse(far.x, far.y, group, stage),
    );
    let enlarged = merge_interpolate_bytes(texels, vec4u(0)) | merge_interpolate_bytes(texels, vec4u(8));
    let sum = vec4u(input0(coord)) + enlarged;
    return vec4i((sum | (((sum >> vec4u(7)) & vec4u(0x01010101)) * 127)) & vec4u(0x7f7f7f7f));
}
