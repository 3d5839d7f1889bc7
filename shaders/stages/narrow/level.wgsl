// Converts a 32-bit height without holes to the narrow gradient's range.

struct NarrowLevel {
    factor: i32,
}

fn narrow_level(level: vec4i, stage: NarrowLevel) -> vec4i {
    return vec4i((((level.x + 0x80) >> 8) * stage.factor + 0x8000) >> 16);
}
