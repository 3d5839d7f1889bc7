// Converts a gradient to a unit normal with green up: normalise(−x slope, +y slope, 1).

struct GradientToNormal {
    scale_factors: vec2i,
    is_rescaled: i32,
    z: i32,
    max_shift: i32,
}

fn gradient_to_normal(differences: vec4i, stage: GradientToNormal) -> vec4i {
    let bits = abs(differences.x) | abs(differences.y);
    let shift = select(min(ALIGNED_BIT - firstLeadingBit(bits), stage.max_shift), stage.max_shift, bits == 0);
    let planar = vec2i(-differences.x, differences.y) << vec2u(u32(shift & 31));
    var vector = vec3i(planar, stage.z >> u32(min(stage.max_shift - shift, 31)));
    if stage.is_rescaled != 0 {
        let x = multiply_fraction(vector.x, stage.scale_factors.x);
        vector = align_vector(vec3i(x, multiply_fraction(vector.y, stage.scale_factors.y), vector.z));
    }
    return vec4i(compute_unit_vector(vector), 0);
}
