// One de-terracing iteration on the current heights (input 0), limited to half a step from the original heights (input
// 1).

struct Deterrace {
    axis: i32,
    near_distance: i32,
    far_distance: i32,
    half_step: i32,
}

fn deterrace(coord: vec2i, stage: Deterrace) -> vec4i {
    let direction = vec2i(1 - stage.axis, stage.axis);
    let centre = input0(coord).x;
    let original = input1(coord).x;
    let a = input0(coord - direction * stage.near_distance).x;
    let b = input0(coord + direction * stage.near_distance).x;
    let c = input0(coord - direction * stage.far_distance).x;
    let d = input0(coord + direction * stage.far_distance).x;
    let curvature = c + d - 2 * centre;
    let residual = (4 * (a + b - 2 * centre) - curvature + 8) >> 4;
    let curvature_shift = u32(firstLeadingBit(stage.near_distance) + 1);
    let max_correction = max(stage.half_step - abs(residual) - (abs(curvature) >> curvature_shift), 0);
    let correction = clamp(residual, -max_correction, max_correction);
    let displacement = clamp(centre + correction - original, -stage.half_step, stage.half_step);
    return vec4i(select(original + displacement, centre, min(min(min(a, b), min(c, d)), centre) == HOLE));
}
