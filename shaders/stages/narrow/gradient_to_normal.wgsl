// Converts a narrow gradient to a unit normal.

struct NarrowGradientToNormal {
    z: i32,
    z_fraction: i32,
    z_square: i32,
}

fn narrow_gradient_to_normal(differences: vec4i, stage: NarrowGradientToNormal) -> vec4i {
    let scale = compute_scale(differences.x * differences.x + differences.y * differences.y + stage.z_square);
    let normal = (vec3i(differences.xy, stage.z) * scale) >> vec3u(16);
    return vec4i(normal.xy, normal.z + multiply_q15((scale + 0x8000) >> 16, stage.z_fraction), 0);
}
