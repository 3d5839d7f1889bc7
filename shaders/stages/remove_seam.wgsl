// Removes the height difference across the wrap seam of one axis. Input 0 is the heights, and inputs 1 to 4 are the
// step across the seam, increasingly blurred. Holes are preserved.

struct RemoveSeam {
    radii: vec4i,
    reciprocals: vec4i,
    axis: i32,
    side: i32,
}

fn remove_seam(coord: vec2i, stage: RemoveSeam) -> vec4i {
    let seam_coord = select(vec2i(coord.x, 0), vec2i(0, coord.y), stage.axis == 0);
    let steps = vec4i(input1(seam_coord).x, input2(seam_coord).x, input3(seam_coord).x, input4(seam_coord).x);
    let bands = steps - vec4i(steps.yzw, 0);
    let axis_coord = select(coord.y, coord.x, stage.axis == 0);
    let mirrored_coord = stage.side - 1 - axis_coord;
    let ramps = max(stage.radii - (2 * min(axis_coord, mirrored_coord) + 1), vec4i()) * stage.reciprocals;
    var correction = 0;
    for (var band = 0; band < 4; band++) {
        correction += multiply_fraction(bands[band], multiply_fraction(ramps[band], ramps[band]));
    }
    let height = input0(coord).x;
    let level = height + select(correction, -correction, axis_coord < mirrored_coord);
    return vec4i(select(clamp(level, 0, FULL_SCALE), HOLE, height == HOLE));
}
