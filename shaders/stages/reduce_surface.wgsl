// One level of the max-height pyramid of ambient occlusion: the mean and the peak of 2 × 2 texels.

struct ReduceSurface {
    margin: i32,
    peak_channel: u32,
}

fn reduce_mean(taps: vec4i) -> i32 {
    let highest = max(max(taps.x, taps.y), max(taps.z, taps.w));
    let inner = select(taps.yz, vec2i(highest), taps.yz == vec2i(HOLE));
    return inner.x + ((inner.y - inner.x) >> 1);
}

fn reduce_peak(taps: vec4i) -> i32 {
    let peaks = max(taps, vec4i(-1 << 28));
    let slopes = peaks.yzw - peaks.xyz;
    let ascent = min(min(slopes.x, slopes.y), slopes.z);
    let descent = -max(max(slopes.x, slopes.y), slopes.z);
    return max(peaks.y, peaks.z) - (max(max(ascent, descent), 0) >> 1);
}

fn reduce_surface(coord: vec2i, stage: ReduceSurface) -> vec4i {
    var means = vec4i();
    var peaks = vec4i();
    for (var column = 0; column < 4; column++) {
        let top = 2 * coord - stage.margin + vec2i(column - 1, -1);
        let a = input0(top);
        let b = input0(top + vec2i(0, 1));
        let c = input0(top + vec2i(0, 2));
        let d = input0(top + vec2i(0, 3));
        let heights = vec4i(a.x, b.x, c.x, d.x);
        means = vec4i(means.yzw, reduce_mean(heights));
        peaks = vec4i(peaks.yzw, reduce_peak(select(heights, vec4i(a.y, b.y, c.y, d.y), stage.peak_channel != 0)));
    }
    return vec4i(reduce_mean(means), reduce_peak(peaks), 0, 0);
}
