// Up to three mip levels. Each invocation computes a texel of the first, and the others follow in workgroup memory.

const LEVEL1_SIZE = WORKGROUP / 2;
const LEVEL2_SIZE = WORKGROUP / 4;
const LEVEL1_START = WORKGROUP.x * WORKGROUP.y;

var<workgroup> means: array<vec4i, LEVEL1_START + LEVEL1_SIZE.x * LEVEL1_SIZE.y>;

// The four texels over `offset`, in the level of `width` texels that starts at `means[start]`.
fn load_quad(start: i32, width: i32, offset: vec2i) -> array<vec4i, 4> {
    let index = start + 2 * (offset.y * width + offset.x);
    return array(means[index], means[index + 1], means[index + width], means[index + width + 1]);
}

@compute @workgroup_size(WORKGROUP.x, WORKGROUP.y)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let origin = parameters.written.first + vec2i(group.xy) * WORKGROUP;
    let index = local.y * u32(WORKGROUP.x) + local.x;
    means[index] = compute_level0(origin + vec2i(local.xy));
    workgroupBarrier();
    if index < u32(LEVEL1_SIZE.x * LEVEL1_SIZE.y) {
        let offset = vec2i(vec2u(index % u32(LEVEL1_SIZE.x), index / u32(LEVEL1_SIZE.x)));
        let quad = load_quad(0, WORKGROUP.x, offset);
        means[u32(LEVEL1_START) + index] = compute_level1((origin >> vec2u(1)) + offset, quad);
    }
    workgroupBarrier();
    if index < u32(LEVEL2_SIZE.x * LEVEL2_SIZE.y) {
        let offset = vec2i(vec2u(index % u32(LEVEL2_SIZE.x), index / u32(LEVEL2_SIZE.x)));
        compute_level2((origin >> vec2u(2)) + offset, load_quad(LEVEL1_START, LEVEL1_SIZE.x, offset));
    }
}
