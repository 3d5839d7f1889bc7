// Tilt statistics of a patch of unit normals (input 0), excluding the holes of input 1.

struct Tilt {
    size: vec2i,
    spacing: i32,
    patch_height: i32,
}

fn tilt(coord: vec2i, stage: Tilt) -> vec4i {
    let top = min(stage.spacing * coord.y + (stage.spacing - stage.patch_height) / 2, stage.size.y - 1);
    let first = vec2i(16 * coord.x, top);
    let end = min(first + vec2i(16, stage.patch_height), stage.size);
    var sums = vec3i();
    var min_cosine = UNIT;
    for (var y = first.y; y < end.y; y++) {
        for (var x = first.x; x < end.x; x++) {
            let normal = input0(vec2i(x, y));
            if input1(vec2i(x, y)).x != HOLE {
                sums += vec3i(1, normal.z, compute_length(vec3i(normal.xy, 0)));
                min_cosine = min(min_cosine, normal.z);
            }
        }
    }
    return vec4i(sums, min_cosine);
}
