// The encoder stage of EAC R11 and RG11: one or two independent channels, each in a 64-bit subblock.

struct CompressEac {
    block: BlockParameters,
    seed_count: u32,
    shrink_step: i32,
    padding: vec2u,
    seeds: array<vec4u, 32>,
}

fn eac_get_seed(index: u32) -> u32 {
    return parameters.compress_eac.seeds[index / 4][index % 4];
}

fn compress_eac(coord: vec2i, stage: CompressEac) -> vec4i {
    let codes = block_load_codes(coord, stage.block.sources);
    let constrains_to_disk = stage.block.disk_channels.x != BLOCK_NO_CHANNEL;
    let x_bounds = texels_compute_bounds(codes[0]);
    let y_bounds = texels_compute_bounds(codes[1]);
    let is_narrow = max(x_bounds.y - x_bounds.x, y_bounds.y - y_bounds.x) <= EAC_MAX_NARROW_RANGE;
    // Such a block is never retried, because it is inside the disk.
    let allows_fine_steps = !constrains_to_disk || (is_narrow && eac_is_box_inside(x_bounds, y_bounds, 1));

    var best = EacEncoding();
    var min_error = MAX_COST;
    var shrink = 0;
    // Both loops serve to keep one copy of the search in the pipeline.
    loop {
        var candidate = EacEncoding();
        for (var channel = 0u; channel < stage.block.channel_count; channel++) {
            let is_green = channel == 1;
            let channel_codes = select(codes[0], codes[1], is_green);
            let palette = eac_fit_palette(eac_shrink_codes(channel_codes, shrink), stage.seed_count, allows_fine_steps);
            let ranks = eac_find_nearest_ranks(palette, channel_codes);
            candidate.palettes = vec2u(select(palette, candidate.palettes.x, is_green), palette);
            candidate.x_ranks = select(ranks, candidate.x_ranks, is_green);
            candidate.y_ranks = ranks;
        }
        let x_limits = eac_compute_code_bounds(candidate.palettes.x);
        let y_limits = eac_compute_code_bounds(candidate.palettes.y);
        if shrink == 0 && (!constrains_to_disk || eac_is_box_inside(x_limits, y_limits, 0)) {
            best = candidate;
            break;
        }
        let repair = eac_repair_ranks(candidate, codes[0], codes[1]);
        if repair.error < min_error {
            best = repair.encoding;
            min_error = repair.error;
        }
        if !repair.was_repaired || (min_error != MAX_COST && shrink >= stage.block.shrink_limit) {
            break;
        }
        shrink = min(shrink + max(shrink / 2, stage.shrink_step), EAC_MAX_SHRINK);
    }
    let red = eac_pack_block(best.palettes.x, best.x_ranks);
    let green = select(vec2u(), eac_pack_block(best.palettes.y, best.y_ranks), stage.block.channel_count == 2);
    return bitcast<vec4i>(vec4u(red, green));
}
