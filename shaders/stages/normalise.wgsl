// Normalises a vector within ±2^30.

struct Normalise {
    scale_factors: vec3i,
    is_scaled: i32,
}

fn normalise(texel: vec4i, stage: Normalise) -> vec4i {
    var vector = texel.xyz;
    if stage.is_scaled != 0 {
        let magnitudes = align_vector(vec3i(
            multiply_fraction(abs(vector.x) << 9, stage.scale_factors.x),
            multiply_fraction(abs(vector.y) << 9, stage.scale_factors.y),
            multiply_fraction(abs(vector.z) << 9, stage.scale_factors.z),
        )) >> SPARE_BITS;
        vector = select(magnitudes, -magnitudes, vector < vec3i());
    }
    return vec4i(compute_unit_vector(align_vector(vector)), 0);
}
