// Assigns the codes of its three inputs, a normal, a height and an alpha, to the channels of a texel.

struct Swizzle {
    components: vec4i,
    channel_count: i32,
    max_code: i32,
}

fn swizzle(normal: vec4i, level: vec4i, alpha: vec4i, stage: Swizzle) -> vec4i {
    var texel = vec4i();
    texel = select(texel, normal.xxxx, stage.components == vec4i(0));
    texel = select(texel, normal.yyyy, stage.components == vec4i(1));
    texel = select(texel, normal.zzzz, stage.components == vec4i(2));
    texel = select(texel, level.xxxx, stage.components == vec4i(3));
    texel = select(texel, alpha.xxxx, stage.components == vec4i(4));
    texel = select(texel, stage.max_code - level.xxxx, stage.components == vec4i(7));
    return select(texel, vec4i(stage.max_code), stage.components == vec4i(6));
}
