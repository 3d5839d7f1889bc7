// Extracts the slopes or the detail gain from the network's output, faded where the picture has no contrast.

struct ReadPrediction {
    reads_gain: i32,
    contrast_floor: i32,
    gain_bias: i32,
}

fn read_prediction(outputs: vec4i, magnitude: vec4i, stage: ReadPrediction) -> vec4i {
    if magnitude.x == HOLE {
        return vec4i(HOLE);
    }
    let contrast = max(magnitude.x, 0);
    let amplified = vec4i(outputs.xy, (outputs.z << 1) + stage.gain_bias, 0);
    let values = clamp(amplified >> vec4u(4), vec4i(-(4 << 16)), vec4i(4 << 16));
    let faded = (values * (clamp(contrast - (1 << 9), 0, 1 << 13) >> 5)) >> vec4u(8);
    if stage.reads_gain == 0 {
        return faded;
    }
    return vec4i(clamp(divide_rounded(faded.z, contrast + stage.contrast_floor, 23), -FULL_SCALE, FULL_SCALE));
}
