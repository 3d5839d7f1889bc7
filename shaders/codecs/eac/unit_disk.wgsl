// Keeps x² + y² ≤ 1 in every decoded texel of an RG11 block, for engines that rebuild z with an unclamped square root.

// The squared radius of the disk, in half codes.
const EAC_SQUARED_RADIUS = 255 * 255;
// The shrink that moves every code to 128.
const EAC_MAX_SHRINK = 128;
// The error of a texel outside the disk.
const EAC_OUTSIDE_ERROR = 65535;

// The two channels of an RG11 block.
struct EacEncoding {
    palettes: vec2u,
    x_ranks: Texels,
    y_ranks: Texels,
}

struct EacRepair {
    encoding: EacEncoding,
    // `MAX_COST` if a texel has no candidate inside the disk.
    error: i32,
    // Whether any texel was outside.
    was_repaired: bool,
}

// One channel of a column of texels, with one choice of ranks.
struct EacChoice {
    ranks: vec4i,
    // Relative to the centre, in half codes.
    positions: vec4i,
    residuals: vec4i,
}

// Whether every point within `margin` codes of the box with these bounds is inside the disk.
fn eac_is_box_inside(x_bounds: vec2i, y_bounds: vec2i, margin: i32) -> bool {
    let low = vec2i(x_bounds.x, y_bounds.x);
    let high = vec2i(x_bounds.y, y_bounds.y);
    let max_distance = max(255 - 2 * low, 2 * high - 255) + 2 * margin;
    return dot(max_distance, max_distance) <= EAC_SQUARED_RADIUS;
}

// Moves each code towards the centre by `shrink` / `EAC_MAX_SHRINK` of its distance.
fn eac_shrink_codes(codes: Texels, shrink: i32) -> Texels {
    var shrunk = Texels();
    for (var column = 0u; column < 4; column++) {
        let values = texels_get_column(codes, column);
        shrunk |= texels_from_column(values - (((2 * values - 255) * shrink + 127) >> vec4u(8)), column);
    }
    return shrunk;
}

fn eac_create_choice(palette: EacPalette, ranks: vec4i, codes: vec4i) -> EacChoice {
    let decoded = eac_decode_entries(palette, ranks) >> vec4u(3);
    return EacChoice(ranks, 2 * decoded - 255, decoded - codes);
}

// The neighbouring ranks in the direction of the centre.
fn eac_step_inward(choice: EacChoice) -> vec4i {
    return clamp(choice.ranks - sign(choice.positions), vec4i(0), vec4i(7));
}

// The squared error in codes, which saturates below `EAC_OUTSIDE_ERROR`, or that constant.
fn eac_compute_texel_errors(x: EacChoice, y: EacChoice) -> vec4i {
    let is_outside = x.positions * x.positions + y.positions * y.positions > vec4i(EAC_SQUARED_RADIUS);
    let errors = min(x.residuals * x.residuals + y.residuals * y.residuals, vec4i(EAC_OUTSIDE_ERROR - 1));
    return select(errors, vec4i(EAC_OUTSIDE_ERROR), is_outside);
}

// Replaces the ranks of each texel outside the disk by the best of three candidates.
fn eac_repair_ranks(encoding: EacEncoding, x_codes: Texels, y_codes: Texels) -> EacRepair {
    var repair = EacRepair(EacEncoding(encoding.palettes, Texels(), Texels()), 0, false);
    var is_unsolved = false;
    for (var column = 0u; column < 4; column++) {
        let x_column = texels_get_column(x_codes, column);
        let y_column = texels_get_column(y_codes, column);
        let x = eac_create_choice(encoding.palettes.x, texels_get_column(encoding.x_ranks, column), x_column);
        let y = eac_create_choice(encoding.palettes.y, texels_get_column(encoding.y_ranks, column), y_column);
        var min_errors = eac_compute_texel_errors(x, y);
        var x_ranks = x.ranks;
        var y_ranks = y.ranks;
        let is_outside = min_errors == vec4i(EAC_OUTSIDE_ERROR);
        if any(is_outside) {
            repair.was_repaired = true;
            let inner_x = eac_create_choice(encoding.palettes.x, eac_step_inward(x), x_column);
            let inner_y = eac_create_choice(encoding.palettes.y, eac_step_inward(y), y_column);
            let x_errors = eac_compute_texel_errors(inner_x, y);
            let y_errors = eac_compute_texel_errors(x, inner_y);
            let both_errors = eac_compute_texel_errors(inner_x, inner_y);
            // A tie selects the earlier candidate.
            let moves_both = both_errors < min(x_errors, y_errors);
            x_ranks = select(x_ranks, inner_x.ranks, is_outside & (moves_both | (x_errors <= y_errors)));
            y_ranks = select(y_ranks, inner_y.ranks, is_outside & (moves_both | (y_errors < x_errors)));
            min_errors = select(min_errors, min(min(x_errors, y_errors), both_errors), is_outside);
            is_unsolved |= any(min_errors == vec4i(EAC_OUTSIDE_ERROR));
        }
        repair.encoding.x_ranks |= texels_from_column(x_ranks, column);
        repair.encoding.y_ranks |= texels_from_column(y_ranks, column);
        repair.error += dot(min_errors, vec4i(1));
    }
    repair.error = select(repair.error, MAX_COST, is_unsolved);
    return repair;
}
