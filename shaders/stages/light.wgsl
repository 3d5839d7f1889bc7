// Blinn-Phong shading, as RGB codes.

struct Light {
    light_direction: vec3i,
    shininess: u32,
    half_vector: vec3i,
    bits: u32,
    material: vec4i,
}

fn compute_specular_power(cosine: i32, shininess: u32) -> i32 {
    var power = cosine;
    for (var bit = firstLeadingBit(i32(shininess)) - 1; bit >= 0; bit--) {
        power = multiply_fraction(power, power);
        if ((shininess >> u32(bit)) & 1) == 1 {
            power = multiply_fraction(power, cosine);
        }
    }
    return power;
}

fn compute_clamped_cosine(normal: vec3i, direction: vec3i) -> i32 {
    let cosine = multiply_fraction(direction.x, normal.x << 9) + multiply_fraction(direction.y, normal.y << 9)
        + multiply_fraction(direction.z, normal.z << 9);
    return clamp(cosine, 0, 1 << 29) << 1;
}

fn shade_channel(level: i32, diffuse: i32, specular: i32, bits: u32) -> i32 {
    let albedo = level_to_fraction(level);
    let diffuse_colour = multiply_fraction(multiply_fraction(albedo, albedo), diffuse);
    let root = compute_sqrt(diffuse_colour + min(specular, (1 << 30) - diffuse_colour), 10u) << 8;
    return (root - (root >> bits) + (1 << (27 - bits))) >> (28 - bits);
}

fn light(normal: vec4i, red: vec4i, green: vec4i, blue: vec4i, alpha: vec4i, stage: Light) -> vec4i {
    let material = select(stage.material, vec4i(red.x, green.x, blue.x, alpha.x), stage.material < vec4i());
    let n_dot_l = compute_clamped_cosine(normal.xyz, stage.light_direction);
    let diffuse = n_dot_l - (n_dot_l >> 4) + (1 << 26);
    let gloss = multiply_fraction(level_to_fraction(material.w), n_dot_l);
    let n_dot_h = compute_clamped_cosine(normal.xyz, stage.half_vector);
    let specular = multiply_fraction(gloss, compute_specular_power(n_dot_h, stage.shininess));
    return vec4i(
        shade_channel(material.x, diffuse, specular, stage.bits),
        shade_channel(material.y, diffuse, specular, stage.bits),
        shade_channel(material.z, diffuse, specular, stage.bits),
        (1 << stage.bits) - 1,
    );
}
