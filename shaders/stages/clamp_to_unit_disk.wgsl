// Clamps the codes of x and y so that x² + y² ≤ 1.

struct ClampToUnitDisk {
    max_code: i32,
}

fn compute_floor_sqrt(square: u32) -> u32 {
    let estimate = clamp(u32(sqrt(f32(square))), 1u, 65534u);
    return estimate + u32((estimate + 1) * (estimate + 1) <= square) - u32(estimate * estimate > square);
}

fn project_onto_disk(magnitudes: vec2u, radius: u32) -> vec2u {
    let smaller = min(magnitudes.x, magnitudes.y);
    let norm = 2 * compute_floor_sqrt(((magnitudes.x * magnitudes.x) >> 2) + ((magnitudes.y * magnitudes.y) >> 2));
    let scaled_smaller = smaller - ((smaller * (max(norm, radius) - radius) / norm) & ~1u);
    let larger = (compute_floor_sqrt(radius * radius - scaled_smaller * scaled_smaller) - 1) | 1;
    return select(vec2u(larger, scaled_smaller), vec2u(scaled_smaller, larger), magnitudes.x < magnitudes.y);
}

fn clamp_to_unit_disk(codes: vec4i, stage: ClampToUnitDisk) -> vec4i {
    let doubled = 2 * codes.xy - stage.max_code;
    let magnitudes = vec2u(abs(doubled));
    let radius = u32(stage.max_code);
    if magnitudes.x * magnitudes.x <= radius * radius - magnitudes.y * magnitudes.y {
        return codes;
    }
    return vec4i((sign(doubled) * vec2i(project_onto_disk(magnitudes, radius)) + stage.max_code) >> vec2u(1), codes.zw);
}
