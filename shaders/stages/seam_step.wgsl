// Half of the height difference across the wrap seam of one axis, or 0 next to a hole.

struct SeamStep {
    direction: vec2i,
}

fn seam_step(coord: vec2i, stage: SeamStep) -> vec4i {
    let first = input0(coord).x;
    let last = input0(coord - stage.direction).x;
    return vec4i(select((first - last) >> 1, 0, min(first, last) == HOLE));
}
