// The search over modes, and the alternating fit of weights and endpoints.

struct AstcEncoding {
    mode_index: i32,
    second_channel: i32,
    first_grid: Texels,
    second_grid: Texels,
    endpoints: AstcEndpoints,
}

// Fits the grids of `previous`, and then its endpoints. The first pass starts from the lines of `analysis`, and any
// other from the current endpoints.
fn astc_fit_encoding(analysis: AstcAnalysis, codes: BlockCodes, is_first_pass: bool, previous: AstcEncoding) -> AstcEncoding {
    let mode = astc_get_mode(previous.mode_index);
    let is_dual_plane = previous.second_channel >= 0;
    let is_second = ASTC_CHANNELS == vec4i(previous.second_channel);
    let line = select(analysis.single_line.direction, analysis.dual_line.direction, is_dual_plane);
    let offset = previous.endpoints.last - previous.endpoints.first;
    let direction = select(offset, select(line, vec4i(1), is_second), is_first_pass) * analysis.error_weights;

    let seed_count = select(1, parameters.compress_astc.encoder.effort.seed_count, is_first_pass);
    var encoding = previous;
    var weights = BlockCodes();
    // A loop, so that the pipeline contains one copy of the fit.
    for (var plane = 0; plane <= i32(is_dual_plane); plane++) {
        let is_in_plane = is_second == vec4(plane == 1);
        let grid = astc_fit_grid(mode, codes, select(vec4i(), direction, is_in_plane), previous.endpoints, is_first_pass, seed_count);
        encoding.first_grid = select(encoding.first_grid, grid, plane == 0);
        encoding.second_grid = grid;
        let infilled = astc_infill_grid(mode, grid);
        weights = BlockCodes(
            select(weights[0], infilled, is_in_plane.r),
            select(weights[1], infilled, is_in_plane.g),
            select(weights[2], infilled, is_in_plane.b),
            select(weights[3], infilled, is_in_plane.a),
        );
    }
    let fitted = astc_fit_endpoints(analysis, mode, codes, weights);
    encoding.endpoints = fitted;
    if fitted.is_descending {
        encoding.endpoints = AstcEndpoints(fitted.last, fitted.first, -fitted.offset, fitted.last_levels, fitted.first_levels, false, false, fitted.error);
        encoding.first_grid = 64 * EACH_BYTE - encoding.first_grid;
        encoding.second_grid = 64 * EACH_BYTE - encoding.second_grid;
    }
    return encoding;
}

// One loop runs the trials of modes and then the unit disk constraint, so that the pipeline contains one copy of the fit.
fn astc_search_modes(analysis: AstcAnalysis, source_codes: BlockCodes, is_posterised: bool) -> AstcEncoding {
    let effort = parameters.compress_astc.encoder.effort;
    let trial_count = effort.trial_count + select(0, effort.posterised_trial_count, is_posterised);
    var codes = source_codes;
    var best = AstcEncoding();
    best.endpoints.error = ASTC_MAX_ERROR;
    var candidate = best;
    var is_trial = true;
    var rank = -1;
    var shrink = 0;
    for (var fit_index = 0u; shrink < DISK_MAX_SHRINK; fit_index++) {
        is_trial = is_trial && fit_index < trial_count * effort.pass_count;
        let is_new_mode = fit_index % effort.pass_count == 0;
        if is_trial && is_new_mode {
            rank = astc_find_next_rank(analysis, rank);
            let may_improve = is_posterised || (rank >> (ASTC_RANK_INDEX_BITS + 2)) < best.endpoints.error;
            is_trial = rank < ASTC_NO_RANK && may_improve && best.endpoints.error > effort.target_error;
            let index_in_class = select(0, rank & ((1 << ASTC_RANK_INDEX_BITS) - 1), is_trial);
            candidate.mode_index = astc_select(parameters.compress_astc.encoder.class_starts, analysis.block_class) + index_in_class;
            let is_dual_plane = astc_has_flag(astc_get_mode(candidate.mode_index), ASTC_DUAL_PLANE);
            candidate.second_channel = select(-1, analysis.second_channel, is_dual_plane);
        }
        if !is_trial {
            if !astc_may_exceed(best.endpoints.first, best.endpoints.last) {
                break;
            }
            let is_outside = astc_find_outside_texels(best);
            if all(is_outside == Texels()) {
                break;
            }
            shrink = min(shrink + max(shrink / 3, 1), DISK_MAX_SHRINK);
            codes = astc_shrink_codes(codes, is_outside, shrink);
            candidate = best;
        }
        candidate = astc_fit_encoding(analysis, codes, is_trial && is_new_mode, candidate);
        if !is_trial || candidate.endpoints.error < best.endpoints.error {
            best = candidate;
        }
    }
    return best;
}
