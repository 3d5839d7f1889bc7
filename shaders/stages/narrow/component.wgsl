// One component of a narrow unit normal at half its scale.

struct NarrowComponent {
    axis: i32,
}

fn narrow_component(normal: vec4i, stage: NarrowComponent) -> vec4i {
    return vec4i((normal[stage.axis] + 1) >> 1);
}
