// The encoder stage of ASTC 4×4.

struct CompressAstc {
    block: BlockParameters,
    encoder: AstcEncoder,
}

fn compress_astc(coord: vec2i, stage: CompressAstc) -> vec4i {
    let codes = block_load_codes(coord, stage.block.sources);
    let analysis = astc_analyse_block(codes);
    if analysis.is_void_extent {
        return bitcast<vec4i>(astc_pack_void_extent(codes));
    }
    let distribution = astc_measure_distances(codes);
    let encoding = astc_search_modes(analysis, codes, distribution.is_posterised);
    let error = encoding.endpoints.error;
    var fields = astc_list_fields(encoding, analysis.block_class);
    if distribution.is_clustered && analysis.block_class == astc_get_partitioned_class()
        && error > 2 * parameters.compress_astc.encoder.effort.target_error {
        fields = astc_search_partitions(analysis.error_weights, codes, error, fields);
    }
    return bitcast<vec4i>(astc_pack_block(fields));
}
