// How closely a texel matches a color, as a level. Holes never match.

struct MatchColor {
    color: vec3i,
    max_distance: i32,
    falloff: i32,
}

fn match_color(red: vec4i, green: vec4i, blue: vec4i, height: vec4i, stage: MatchColor) -> vec4i {
    let difference = (vec3i(red.x, green.x, blue.x) >> vec3u(8)) - stage.color;
    let sum = difference.x + difference.y + difference.z;
    let above = max(max(difference.x, difference.y), difference.z) * 6 - sum;
    let below = sum - min(min(difference.x, difference.y), difference.z) * 6;
    let margin = clamp(stage.max_distance - max(above, below), 0, stage.falloff);
    return vec4i(select(min(divide_rounded(margin, stage.falloff, 24u), FULL_SCALE), 0, height.x == HOLE));
}
