// Selects the palette of one channel of an EAC block.

// The table with the six consecutive modifiers from -3 to 2.
const EAC_CONSECUTIVE_TABLE = 0x9210d000u;
const EAC_TABLE_7 = 0xa7427000u;
const EAC_TABLE_11 = 0x9641b000u;
// The largest code range that `EAC_CONSECUTIVE_TABLE` encodes losslessly.
const EAC_MAX_NARROW_RANGE = 5;
// The largest code range that a multiplier of 0 covers.
const EAC_MAX_FINE_RANGE = 2;

// Returns the palette with the least error among the first `seed_count` results of `eac_get_seed`.
fn eac_fit_palette(codes: Texels, seed_count: u32, allows_fine_steps: bool) -> EacPalette {
    let bounds = texels_compute_bounds(codes);
    let range = bounds.y - bounds.x;
    if range <= EAC_MAX_NARROW_RANGE {
        return eac_fit_narrow_block(bounds.x, bounds.y, allows_fine_steps);
    }
    let values = array(
        eac_expand_codes(texels_get_column(codes, 0)),
        eac_expand_codes(texels_get_column(codes, 1)),
        eac_expand_codes(texels_get_column(codes, 2)),
        eac_expand_codes(texels_get_column(codes, 3)),
    );
    // The seeds are for blocks whose mean is below the middle of their range, and are mirrored for the others.
    let is_mirrored = texels_sum(codes) > 8 * (bounds.x + bounds.y);
    let signed_range = select(range, -range, is_mirrored);
    let middle = 32 * (bounds.x + bounds.y + 1) - i32(is_mirrored);
    let has_extremes = bounds.x == 0 || bounds.y == 255;
    var best = EacPalette();
    var min_error = MAX_COST;
    for (var index = 0u; index < seed_count; index++) {
        let seed = eac_get_seed(index);
        let gain = i32(seed & 63);
        let offset = i32((seed >> 6) & 63) - 32;
        let multiplier = clamp((range * gain + 256) >> 9, 1, 15);
        let base = clamp((middle + 32 * multiplier + signed_range * offset) >> 6, 0, 255);
        let centre = 8 * base + 4 - 4 * multiplier;
        let radii = 4 * multiplier * (2 * eac_get_modifiers(seed, vec4i(0, 1, 2, 3)) + 1);
        let sums = eac_sum_residuals(values[0], centre, radii, has_extremes)
            + eac_sum_residuals(values[1], centre, radii, has_extremes)
            + eac_sum_residuals(values[2], centre, radii, has_extremes)
            + eac_sum_residuals(values[3], centre, radii, has_extremes);
        // Adds the mean residual to the base codeword, whose unit is 8. The error follows from the two sums.
        let refined_base = clamp(base + ((sums.y + 64) >> 7), 0, 255);
        let shift = refined_base - base;
        let error = sums.x + 16 * shift * (64 * shift - sums.y);
        best = select(best, eac_create_palette(refined_base, multiplier, seed & EAC_TABLE_MASK), error < min_error);
        min_error = min(min_error, error);
    }
    return best;
}

// The palette of a block whose range is at most `EAC_MAX_NARROW_RANGE`.
fn eac_fit_narrow_block(low: i32, high: i32, allows_fine_steps: bool) -> EacPalette {
    let middle = (low + high + 1) >> 1;
    let bias = ((middle * 7 + 255) >> 8) - 4;
    let magnitude = max(bias, -1 - bias);
    if allows_fine_steps && (low == high || (high - low <= EAC_MAX_FINE_RANGE && magnitude > 0)) {
        let table_bits = select(select(EAC_TABLE_7, EAC_TABLE_11, magnitude == 1), EAC_CONSECUTIVE_TABLE, magnitude == 0);
        return eac_create_palette(middle, 0, table_bits);
    }
    return eac_create_palette(min(low + 3, 255), 1, EAC_CONSECUTIVE_TABLE);
}

// The sum of squares, and the sum, of each value minus its nearest entry. The entries are `centre` ± `radii`.
fn eac_sum_residuals(values: vec4i, centre: i32, radii: vec4i, has_extremes: bool) -> vec2i {
    var positions = values - centre;
    if has_extremes {
        // A decoder clamps, so an entry beyond a limit encodes that limit exactly.
        positions = select(positions, min(positions, -radii.wwww), values == vec4i(0));
        positions = select(positions, max(positions, radii.wwww), values == vec4i(EAC_MAX_VALUE));
    }
    // The complement of a negative position is its magnitude minus 1. The second complement cancels that 1.
    let signs = positions >> vec4u(31);
    let distances = positions ^ signs;
    let thresholds = (radii.xyz + radii.yzw) >> vec3u(1);
    let inner = select(radii.xxxx, radii.yyyy, distances > thresholds.xxxx);
    let outer = select(radii.zzzz, radii.wwww, distances > thresholds.zzzz);
    let residuals = (distances - select(inner, outer, distances > thresholds.yyyy)) ^ signs;
    return vec2i(dot(residuals, residuals), dot(residuals, vec4i(1)));
}
