// Sets a height to HOLE where the coverage mask is 0.

struct ApplyCoverage {
    hole_coverage: i32,
}

fn apply_coverage(level: vec4i, coverage: vec4i, stage: ApplyCoverage) -> vec4i {
    return vec4i(select(level.x, HOLE, coverage.x == stage.hole_coverage));
}
