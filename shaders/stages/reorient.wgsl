// Reoriented normal mapping: rotates a detail normal by the rotation from (0, 0, 1) to the base normal.

struct Reorient {
    has_holes: i32,
}

fn multiply_fractions(a: vec3i, b: vec3i) -> vec3i {
    return vec3i(multiply_fraction(a.x, b.x), multiply_fraction(a.y, b.y), multiply_fraction(a.z, b.z));
}

fn reorient(base: vec4i, detail: vec4i, height: vec4i, stage: Reorient) -> vec4i {
    let t = (base.xyz + vec3i(0, 0, UNIT)) << vec3u(8);
    let u = (detail.xyz * vec3i(-1, -1, 1)) << vec3u(8);
    let t_dot_u = dot(multiply_fractions(t, u), vec3i(4));
    let rotated = multiply_fractions(t, vec3i(t_dot_u)) - multiply_fractions(u, t.zzz);
    return vec4i(select(rotated, vec3i(), stage.has_holes != 0 && height.x == HOLE), 0);
}
