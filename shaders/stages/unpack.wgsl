// Decodes x, y and z from their stored channels. A texel with a NaN or an infinity becomes black padding.

struct Unpack {
    channels: vec3i,
    is_float: i32,
    gain: i32,
    offset: i32,
    span_correction: i32,
}

const ONE_BITS = 0x3f800000;
const INFINITY_BITS = 0x7f800000;

fn unpack_integers(samples: vec3i, stage: Unpack) -> vec3i {
    let doubled = samples * stage.gain + stage.offset;
    return (doubled << vec3u(4)) + ((doubled * stage.span_correction + 2048) >> vec3u(12));
}

fn unpack_floats(bits: vec3i, stage: Unpack) -> vec3i {
    let magnitudes = bits & vec3i(0x7fffffff);
    let scaled_magnitudes = vec3i(bitcast<vec3f>(min(magnitudes, vec3i(ONE_BITS))) * f32(stage.gain));
    let vector = (select(scaled_magnitudes, -scaled_magnitudes, bits < vec3i()) + stage.offset + 2) >> vec3u(2);
    return select(vec3i(-UNIT), vector, all(magnitudes < vec3i(INFINITY_BITS)));
}

fn unpack(texel: vec4i, stage: Unpack) -> vec4i {
    let samples = vec3i(texel[stage.channels.x], texel[stage.channels.y], texel[stage.channels.z]);
    let vector = select(unpack_integers(samples, stage), unpack_floats(samples, stage), stage.is_float != 0);
    return vec4i(max(vector, vec3i(-UNIT)), 0);
}
