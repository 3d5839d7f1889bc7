// Corrects a unit normal for the ground shape of its texel. The result is unnormalised.

struct GroundNormal {
    shape_bias: i32,
}

fn ground_normal(normal: vec4i, encoded_shape: vec4i, stage: GroundNormal) -> vec4i {
    let shape = decode_texel_shape(encoded_shape, stage.shape_bias);
    let vector = normal.xyz << vec3u(9);
    let sheared = multiply_fraction(shape.z, abs(vector.x));
    return vec4i(
        multiply_fraction(vector.x, shape.y),
        multiply_fraction(vector.y, shape.x) + select(sheared, -sheared, vector.x < 0),
        multiply_fraction(multiply_fraction(vector.z, shape.x), shape.y),
        0,
    );
}
