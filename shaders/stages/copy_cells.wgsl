// Moves the cells of an atlas to another layout, and fills a margin around each one under its edge rule.

struct CellLayout {
    pitch: vec2i,
    offset: vec2i,
}

struct CopyCells {
    fill: vec4i,
    input_layout: CellLayout,
    output_layout: CellLayout,
    cell_size: vec2i,
    cell_counts: vec2i,
    start: vec2i,
    end: vec2i,
    edge: vec2i,
    may_wrap: vec2i,
    channel_count: i32,
    is_narrow: i32,
}

// A texel in `row` of the cell at `origin`, where `column` is a result of `map_coord`.
fn load_cell_texel(origin: vec2i, column: vec2i, row: i32) -> vec4i {
    let value = texel0(origin + vec2i(column.x, row));
    if column.y < 0 {
        return value;
    }
    return reflect_through(value, texel0(origin + vec2i(column.y, row)));
}

fn copy_cells(coord: vec2i, stage: CopyCells) -> vec4i {
    let position = coord - stage.output_layout.offset;
    let cell = min(max(position - stage.start, vec2i()) / stage.output_layout.pitch, stage.cell_counts - 1);
    let cell_coord = position - cell * stage.output_layout.pitch;
    if any((cell_coord < stage.start) | (cell_coord >= stage.end)) {
        return stage.fill;
    }
    let origin = stage.input_layout.offset + cell * stage.input_layout.pitch;
    if all(vec2u(cell_coord) < vec2u(stage.cell_size)) {
        return texel0(origin + cell_coord);
    }
    let edge = select(stage.edge, vec2i(WRAP), input1(cell).xy * stage.may_wrap != vec2i());
    let column = map_coord(cell_coord.x, stage.cell_size.x, edge.x);
    let row = map_coord(cell_coord.y, stage.cell_size.y, edge.y);
    let value = load_cell_texel(origin, column, row.x);
    if row.y < 0 {
        return value;
    }
    return reflect_through(value, load_cell_texel(origin, column, row.y));
}
