// The values that an endpoint can take. A quantised endpoint is level << 8 | code. Vectors hold the four channels.

struct Quantiser {
    level_count: i32,
    step: i32,
    bit_count: u32,
    radix: u32,
}

struct Bracket {
    lower: vec4i,
    upper: vec4i,
}

fn quantiser_expand_level(quantiser: Quantiser, level: vec4i) -> vec4i {
    return (level << vec4u(8)) | levels_decode(level, quantiser.level_count, quantiser.step);
}

// The two endpoints around `quarter_codes`. If `has_parity` is 1, the lowest bit of their levels is `parity`.
fn quantiser_bracket_value(quantiser: Quantiser, quarter_codes: vec4i, has_parity: i32, parity: i32) -> Bracket {
    let level = (clamp(quarter_codes, vec4i(), vec4i(1020)) * ((quantiser.level_count - 1) * 257)) >> vec4u(18);
    let lower = max(level - ((level - parity) & vec4i(has_parity)), vec4i(parity));
    let upper = min(lower + 1 + has_parity, vec4i(quantiser.level_count - 1 - has_parity + parity));
    return Bracket(quantiser_expand_level(quantiser, lower), quantiser_expand_level(quantiser, upper));
}

fn endpoint_get_code(endpoint: vec4i) -> vec4i {
    return endpoint & vec4i(255);
}
