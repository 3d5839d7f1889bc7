// The distances between adjacent texels, which identify the blocks of a normal map that need a longer search.

const ASTC_MIN_POSTERISED_STEP = 4;

struct AstcDistribution {
    is_clustered: bool,
    is_posterised: bool,
}

fn astc_measure_distances(block_codes: BlockCodes) -> AstcDistribution {
    let codes = astc_select_partitioned_codes(block_codes);
    var sum = 0;
    var squared_sum = 0;
    var min_steps = vec4u(0xffffffff);
    for (var column = 0u; column < 4; column++) {
        let x = texels_get_column(codes[0], column);
        let y = texels_get_column(codes[1], column);
        let next_column = min(column + 1, 3);
        let horizontal = abs(x - texels_get_column(codes[0], next_column)) + abs(y - texels_get_column(codes[1], next_column));
        let vertical = abs(x - x.yzww) + abs(y - y.yzww);
        sum += astc_sum(horizontal + vertical);
        squared_sum += dot(horizontal, horizontal) + dot(vertical, vertical);
        // 0 wraps to the largest value.
        min_steps = min(min_steps, min(vec4u(horizontal) - 1, vec4u(vertical) - 1));
    }
    let max_uniformity = parameters.compress_astc.encoder.effort.max_uniformity;
    let is_posterised = max_uniformity > 0 && sum > 0 && all(min_steps >= vec4u(ASTC_MIN_POSTERISED_STEP - 1));
    return AstcDistribution(8 * sum * sum < 3 * max_uniformity * squared_sum, is_posterised);
}
