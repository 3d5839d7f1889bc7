// One texel for each invocation.

@compute @workgroup_size(WORKGROUP.x, WORKGROUP.y)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
    workgroup_origin = parameters.written.first + vec2i(group.xy) * WORKGROUP;
    local_index = i32(local.y) * WORKGROUP.x + i32(local.x);
    compute_level0(workgroup_origin + vec2i(local.xy));
}
