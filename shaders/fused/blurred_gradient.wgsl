// From the source to packed texels through a blur. Each invocation blurs one column in registers, then a run of one
// row in workgroup memory, and then computes a strip of the gradient. Both sides of the plane exceed RADIUS + 1.

// Odd, so that the invocations of a column of runs use different banks.
const LINE_STRIDE = WORKGROUP.x + 1;
const RUN_COUNT = WORKGROUP.x / BLURRED_HEIGHT;

// The last run of the last line reads up to RUN_COUNT values past it.
var<workgroup> lines: array<i32, BLURRED_HEIGHT * LINE_STRIDE + RUN_COUNT>;
// The texel of the first value in `lines`, once both blurs are done.
var<private> blurred_origin: vec2i;

// Leaves the vertical blur of column `x`, from row `top` down, in column `lane` of `lines`.
fn blur_column(lane: i32, x: i32, top: i32, is_border: bool) {
    let plane = parameters.inputs[0];
    let column = locate_in_texture(vec4i(x), 0, is_border).x;
    var rows: array<i32, SOURCE_HEIGHT>;
    if is_border || plane.origin.y > top - RADIUS {
        for (var index = 0; index < SOURCE_HEIGHT; index++) { // unroll
            rows[index] = locate_in_texture(vec4i(top - RADIUS + index), 1, true).x;
        }
    } else {
        for (var index = 0; index < SOURCE_HEIGHT; index++) { // unroll
            rows[index] = top - RADIUS - plane.origin.y + index;
        }
    }
    var heights: array<i32, SOURCE_HEIGHT>;
    for (var index = 0; index < SOURCE_HEIGHT; index++) { // unroll
        heights[index] = load_height(vec2i(column, rows[index]));
    }
    if is_border && plane.edge.y == EXTEND {
        let border_rows = locate_in_texture(vec4i(0, plane.size.y - 1, 0, 0), 1, false);
        let pivots = 2 * vec2i(load_height(vec2i(column, border_rows.x)), load_height(vec2i(column, border_rows.y)));
        for (var index = 0; index < SOURCE_HEIGHT; index++) { // unroll
            let y = top - RADIUS + index;
            let reflected = select(pivots.y, pivots.x, y < 0) - heights[index];
            heights[index] = select(reflected, heights[index], u32(y) < u32(plane.size.y));
        }
    }
    for (var line = 0; line < BLURRED_HEIGHT; line++) { // unroll
        var sum = WeightedSum();
        for (var tap = 0; tap < PAIR_COUNT; tap++) { // unroll
            sum = add_vertical_pair(sum, heights[line + RADIUS - tap] + heights[line + RADIUS + tap], tap);
        }
        lines[line * LINE_STRIDE + lane] = finish_vertical(sum);
    }
}

// Completes `extend` in column `lane` of `lines`, which holds the texels that column `x` reflects.
fn extend_lines(lane: i32, x: i32) {
    let pivot_lane = lane + clamp(x, 0, parameters.inputs[0].size.x - 1) - x;
    for (var line = 0; line < BLURRED_HEIGHT && pivot_lane != lane; line++) {
        lines[line * LINE_STRIDE + lane] = 2 * lines[line * LINE_STRIDE + pivot_lane] - lines[line * LINE_STRIDE + lane];
    }
}

// Replaces `lines` with their horizontal blur, which starts RADIUS texels further right.
fn blur_lines(lane: u32) {
    let run = i32(lane / BLURRED_HEIGHT);
    let is_active = run < RUN_COUNT;
    let start = select(0, i32(lane % BLURRED_HEIGHT) * LINE_STRIDE + run * RUN_LENGTH, is_active);
    var heights: array<i32, RUN_TAP_COUNT>;
    for (var index = 0; index < RUN_TAP_COUNT; index++) { // unroll
        heights[index] = lines[start + index];
    }
    workgroupBarrier();
    if is_active {
        for (var index = 0; index < RUN_LENGTH; index++) { // unroll
            var sum = WeightedSum();
            for (var tap = 0; tap < PAIR_COUNT; tap++) { // unroll
                sum = add_horizontal_pair(sum, heights[index + RADIUS - tap] + heights[index + RADIUS + tap], tap);
            }
            lines[start + index] = finish_horizontal(sum);
        }
    }
}

// Past a wrapped border, `lines` holds the right heights already.
fn locate_heights(coords: vec4i, axis: i32, is_border: bool) -> vec4i {
    let plane = parameters.inputs[0];
    var inside = coords;
    if is_border && plane.edge[axis] != WRAP {
        // A strip that overruns the plane folds back past the first line, and GL does not check indices.
        inside = max(fold_nearby(coords, plane.size[axis], plane.edge[axis]), vec4i(blurred_origin[axis]));
    }
    return inside - blurred_origin[axis];
}

fn load_heights(columns: vec4i, row: i32) -> vec4i {
    let indices = row * LINE_STRIDE + columns;
    return vec4i(lines[indices.x], lines[indices.y], lines[indices.z], lines[indices.w]);
}

@compute @workgroup_size(WORKGROUP.x)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let origin = parameters.written.first + vec2i(group.xy) * FOOTPRINT;
    let is_border = touches_border(origin, RADIUS + 1);
    let x = origin.x - (RADIUS + 1) + i32(lane);
    blurred_origin = origin - 1;
    blur_column(i32(lane), x, blurred_origin.y, is_border);
    workgroupBarrier();
    if is_border && parameters.inputs[0].edge.x == EXTEND {
        extend_lines(i32(lane), x);
    }
    workgroupBarrier();
    blur_lines(lane);
    workgroupBarrier();
    let offset = vec2i(vec2u(2 * lane % u32(WORKGROUP.x), 2 * lane / u32(WORKGROUP.x) * STRIP_HEIGHT));
    if offset.x < FOOTPRINT.x && all(origin + offset < parameters.written.end) {
        compute_strip(origin + offset, is_border);
    }
}
