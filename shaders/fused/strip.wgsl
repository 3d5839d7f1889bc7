// One invocation's part of a gradient: a strip of 2 × STRIP_HEIGHT texels and their mip, from four rows in registers.
// The entry point's file defines `locate_heights` and `load_heights`.

// The index that each coordinate addresses, if it is at most one side outside the plane.
fn fold_nearby(coords: vec4i, side: i32, edge: i32) -> vec4i {
    let border = clamp(coords, vec4i(), vec4i(side - 1));
    let excess = coords - border;
    let reflected = select(border - excess, border, edge == CLAMP) + select(vec4i(), sign(excess), edge == MIRROR);
    return clamp(select(reflected, coords - sign(excess) * side, edge == WRAP), vec4i(), vec4i(side - 1));
}

// Whether a workgroup at `origin`, which reads `margin` texels around its own, needs the edge rule.
fn touches_border(origin: vec2i, margin: i32) -> bool {
    return any((origin < vec2i(margin)) | (origin + FOOTPRINT + margin > parameters.inputs[0].size));
}

// Completes `extend` for the heights at four columns, of which only the first can be −1.
fn extend_row(heights: vec4i, columns: vec4i) -> vec4i {
    let plane = parameters.inputs[0];
    let is_outside = (columns == vec4i(-1)) | (columns == vec4i(plane.size.x));
    return select(heights, reflect_through(heights, heights.yyyz), is_outside & vec4(plane.edge.x == EXTEND));
}

// Completes `extend` for the heights of row `y`, whose neighbour inside the plane is `pivots`.
fn extend_column(heights: vec4i, pivots: vec4i, y: i32) -> vec4i {
    let plane = parameters.inputs[0];
    return select(heights, reflect_through(heights, pivots), plane.edge.y == EXTEND && (y == -1 || y == plane.size.y));
}

fn compute_strip(first: vec2i, is_border: bool) {
    let xs = first.x + vec4i(-1, 0, 1, 2);
    let columns = locate_heights(xs, 0, is_border);
    let first_rows = locate_heights(first.y + vec4i(-1, 0, 0, 0), 1, is_border);
    var above = load_heights(columns, first_rows.x);
    var upper = load_heights(columns, first_rows.y);
    if is_border {
        upper = extend_row(upper, xs);
        above = extend_column(extend_row(above, xs), upper, first.y - 1);
    }
    for (var quad_index = 0; quad_index < QUAD_COUNT; quad_index++) {
        let coord = first + vec2i(0, 2 * quad_index);
        let rows = locate_heights(coord.y + vec4i(1, 2, 2, 2), 1, is_border);
        var lower = load_heights(columns, rows.x);
        var below = load_heights(columns, rows.y);
        if is_border {
            lower = extend_column(extend_row(lower, xs), upper, coord.y + 1);
            below = extend_column(extend_row(below, xs), lower, coord.y + 2);
        }
        let quad = array(
            compute_level0(coord, Taps(above.xyz, upper.xyz, lower.xyz)),
            compute_level0(coord + vec2i(1, 0), Taps(above.yzw, upper.yzw, lower.yzw)),
            compute_level0(coord + vec2i(0, 1), Taps(upper.xyz, lower.xyz, below.xyz)),
            compute_level0(coord + vec2i(1, 1), Taps(upper.yzw, lower.yzw, below.yzw)),
        );
        compute_level1(coord >> vec2u(1), quad);
        above = lower;
        upper = below;
    }
}

// The texture coordinates of four columns (axis 0) or rows (axis 1) of the first input.
fn locate_in_texture(coords: vec4i, axis: i32, is_border: bool) -> vec4i {
    let plane = parameters.inputs[0];
    var inside = coords;
    if is_border {
        inside = fold_nearby(coords, plane.size[axis], plane.edge[axis]);
    }
    let offsets = inside - plane.origin[axis];
    return select(offsets, offsets + plane.size[axis], offsets < vec4i());
}
