// The height gradient, as weighted differences: right minus left, and below minus above.

struct Gradient {
    side_weight: i32,
    centre_weight: i32,
    has_holes: i32,
}

fn replace_holes(heights: vec3i, centre: i32) -> vec3i {
    return select(heights, vec3i(centre), (heights == vec3i(HOLE)) | vec3(centre == HOLE));
}

fn gradient_from_taps(loaded_taps: Taps, stage: Gradient) -> vec4i {
    var taps = loaded_taps;
    if stage.has_holes != 0 {
        let centre = taps.level.y;
        taps = Taps(
            replace_holes(taps.above, centre),
            replace_holes(taps.level, centre),
            replace_holes(taps.below, centre),
        );
    }
    let diagonal = taps.below.z - taps.above.x;
    let antidiagonal = taps.above.z - taps.below.x;
    let differences = vec2i(diagonal + antidiagonal, diagonal - antidiagonal) * stage.side_weight
        + vec2i(taps.level.z - taps.level.x, taps.below.y - taps.above.y) * stage.centre_weight;
    return vec4i(differences, 0, 0);
}

fn gradient(coord: vec2i, stage: Gradient) -> vec4i {
    return gradient_from_taps(load_taps(coord), stage);
}
