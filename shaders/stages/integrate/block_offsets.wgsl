// The heights of each block's four texels, in row-major order, relative to their mean.

struct BlockOffsets {
    partial_blocks: vec2i,
}

fn block_offsets(coord: vec2i, stage: BlockOffsets) -> vec4i {
    let is_single = coord == stage.partial_blocks;
    let first = input0(2 * coord);
    let top = select(first.x, 0, is_single.x);
    let bottom = select(input0(2 * coord + vec2i(0, i32(!is_single.y))).x, 0, is_single.x);
    let left = select(first.y, 0, is_single.y);
    let right = select(input0(2 * coord + vec2i(i32(!is_single.x), 0)).y, 0, is_single.y);
    let curl = (top & ~1) + (right & ~1) - (bottom & ~1) - (left & ~1);
    let share = select(curl >> 2, 0, is_weak_rise(top | right | bottom | left));
    let across = (top & ~1) - select(share, curl, is_weak_rise(top));
    let down_right = (right & ~1) - select(share, curl, is_weak_rise(right & ~top));
    let down = (left & ~1) + select(share, curl, is_weak_rise(left & ~(top | right)));
    return vec4i(0, across, down, across + down_right) - ((across >> 1) + (down >> 2) + (down_right >> 2));
}
