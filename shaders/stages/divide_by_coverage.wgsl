// The last step of resizing a plane with holes or alpha: resize(value × mask) / resize(mask).

struct DivideByCoverage {
    min_coverage: i32,
}

fn divide_by_coverage(value: vec4i, mask: vec4i, stage: DivideByCoverage) -> vec4i {
    let divisor = max(mask.x, stage.min_coverage);
    let mean = divide_rounded(clamp(value.x, -4 * divisor, 5 * divisor), divisor, 24);
    return vec4i(select(mean, HOLE, mask.x < stage.min_coverage));
}
