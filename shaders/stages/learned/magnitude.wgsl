// The absolute value of a signed level. Holes are preserved.

struct Magnitude {
    padding: vec4i,
}

fn magnitude(level: vec4i, stage: Magnitude) -> vec4i {
    return vec4i(select(abs(level.x), HOLE, level.x == HOLE));
}
