// Converts unpacked components to a normal with green up: undoes a transfer function, remaps or reconstructs z, and
// turns the vector with its texel.

struct Repair {
    transfer: i32,
    z_encoding: i32,
    signs: vec2i,
    is_transposed: i32,
}

const TRANSFER_SRGB = 1;
const TRANSFER_INVERSE_SRGB = 2;
const TRANSFER_DARKENED = 3;

const Z_FULL_RANGE = 1;
const Z_MISSING = 2;

const SRGB_THRESHOLD = 43432857;
const SRGB_SLOPE = 83106952;
const SRGB_COEFFICIENTS =
    array(-16538828, 83694021, -185551608, 243017422, -225842157, 229279983, 130705434, 9440763, 230362);
const LINEAR_THRESHOLD = 3361671;
const LINEAR_SLOPE = 867046523;
const LINEAR_COEFFICIENTS = array(16571677, -78986499, 166699031, -221534418, 363615327, 38106631, -16036069);

fn to_component(value: i32) -> i32 {
    return min(((value + 64) >> 7) - UNIT, UNIT);
}

fn decode_srgb(component: i32) -> i32 {
    let value = (component + UNIT) << 9;
    var power = SRGB_COEFFICIENTS[0];
    for (var index = 1; index < 9; index++) {
        power = multiply_fraction(power, value) + SRGB_COEFFICIENTS[index];
    }
    return to_component(select(multiply_fraction(value >> 2, SRGB_SLOPE), power, value > SRGB_THRESHOLD));
}

fn encode_srgb(component: i32) -> i32 {
    let value = (component + UNIT) << 9;
    let root = compute_sqrt(compute_sqrt(value, 10u) << 10, 10u) << 10;
    var power = LINEAR_COEFFICIENTS[0];
    for (var index = 1; index < 7; index++) {
        power = multiply_fraction(power, root) + LINEAR_COEFFICIENTS[index];
    }
    let linear_segment = multiply_fraction(min(value, LINEAR_THRESHOLD) << 2, LINEAR_SLOPE);
    return to_component(select(linear_segment, power, value > LINEAR_THRESHOLD));
}

fn remove_gain(vector: vec3i) -> vec3i {
    let values = (vector + UNIT) << vec3u(9);
    let factors = (values.gbr >> vec3u(1)) - (values >> vec3u(2));
    let discriminant = multiply_fraction(factors.r, values.r) + multiply_fraction(factors.g, values.g)
        + multiply_fraction(factors.b, values.b);
    let gain = ((vector.x + vector.y + vector.z + 3 * UNIT) >> 1) - (compute_sqrt(max(discriminant, 0), 10u) << 1);
    return clamp(vector + UNIT - gain, vec3i(-UNIT), vec3i(UNIT));
}

fn reconstruct_z(xy: vec2i) -> i32 {
    let wrapped = -wrapping_dot(vec3i(xy, 0), vec3i(xy, 0));
    let square_estimate = f32(UNIT) * f32(UNIT) - dot(vec2f(xy), vec2f(xy));
    let square = select(square_estimate, f32(wrapped), abs(square_estimate) < f32(1 << 30));
    return select(0, correct_sqrt(square, wrapped), square > 0.0);
}

fn repair(components: vec4i, stage: Repair) -> vec4i {
    var vector = components.xyz;
    if stage.transfer == TRANSFER_SRGB {
        vector = vec3i(decode_srgb(vector.x), decode_srgb(vector.y), decode_srgb(vector.z));
    } else if stage.transfer == TRANSFER_INVERSE_SRGB {
        vector = vec3i(encode_srgb(vector.x), encode_srgb(vector.y), encode_srgb(vector.z));
    } else if stage.transfer == TRANSFER_DARKENED {
        vector = remove_gain(vector);
    }
    if stage.z_encoding == Z_FULL_RANGE {
        vector.z = (vector.z + UNIT + 1) >> 1;
    } else if stage.z_encoding == Z_MISSING {
        vector.z = reconstruct_z(vector.xy);
    }
    return vec4i(select(vector.xy, vector.yx, stage.is_transposed != 0) * stage.signs, vector.z, 0);
}
