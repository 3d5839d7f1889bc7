// Lays a rectangle of a plane out as rows of bytes, for a copy to a texture that no shader can store to.
// Each invocation writes one word. `Packing` matches its namesake in src/engine/pack.rs.

struct Packing {
    // 8, 16 or 32.
    channel_bits: u32,
    plane_channel_count: i32,
    target_channel_count: u32,
    is_bgra: i32,
    opaque_alpha: i32,
    offset_words: u32,
    stride_words: u32,
}

struct Parameters {
    written: Rect,
    @align(16) output: Plane,
    @align(16) inputs: array<Plane, 1>,
    @align(16) packing: Packing,
}

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(1) var<storage, read_write> output: array<u32>;

@compute @workgroup_size(WORKGROUP.x, WORKGROUP.y)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let packing = parameters.packing;
    let size = vec2u(parameters.written.end - parameters.written.first);
    let sample_count = size.x * packing.target_channel_count;
    let first = id.x * (32 / packing.channel_bits);
    if first >= sample_count || id.y >= size.y {
        return;
    }
    var word = 0u;
    var texel = vec4i();
    for (var index = first; index < min(first + 32 / packing.channel_bits, sample_count); index++) {
        let channel = index % packing.target_channel_count;
        if index == first || channel == 0 {
            let coord = parameters.written.first + vec2i(vec2u(index / packing.target_channel_count, id.y));
            texel = expand_to_rgba(texel0(coord), packing.plane_channel_count, packing.opaque_alpha);
            texel = select(texel, texel.zyxw, packing.is_bgra != 0);
        }
        word |= u32(texel[channel]) << ((index - first) * packing.channel_bits);
    }
    output[packing.offset_words + id.y * packing.stride_words + id.x] = word;
}
