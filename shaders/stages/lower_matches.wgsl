// Lowers the texels that match a color, with a soft edge. Holes are preserved.

struct LowerMatches {
    depth: i32,
    scale: i32,
    edge_gain: i32,
}

fn lower_matches(height: vec4i, color_match: vec4i, blurred: vec4i, stage: LowerMatches) -> vec4i {
    let weight = level_to_fraction(min(max(blurred.x * stage.edge_gain, color_match.x), FULL_SCALE));
    let raised = height.x + stage.depth;
    let lowered = raised - multiply_fraction(raised - (height.x >> 2), weight);
    return vec4i(select(multiply_fraction(lowered, stage.scale), HOLE, height.x == HOLE));
}
