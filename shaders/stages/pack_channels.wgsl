// Packs greyscale codes and constants into the channels of a texel. The first input only provides the size.

struct PackChannels {
    offsets: vec4i,
    factors: vec4i,
    channel_count: i32,
}

fn pack_channels(placeholder: vec4i, red: vec4i, green: vec4i, blue: vec4i, alpha: vec4i, stage: PackChannels) -> vec4i {
    return vec4i(red.x, green.x, blue.x, alpha.x) * stage.factors + stage.offsets;
}
