// Keeps x² + y² ≤ 1 in every texel, whether a decoder returns half floats or 8-bit codes.

const ASTC_RADIUS = 255 * 32;
const ASTC_HALF_FLOAT_MARGIN = 5;

// A conservative test: whether the endpoints' bounding box comes within half a code of the outside of the disk.
fn astc_may_exceed(first: vec4i, last: vec4i) -> bool {
    let channels = parameters.compress_astc.encoder.disk_channels;
    let max_distances = max(abs(2 * first - 255), abs(2 * last - 255)) + 1;
    let corner = vec2i(astc_select(max_distances, channels.x), astc_select(max_distances, channels.y));
    return dot(corner, corner) > 255 * 255;
}

// The texel weights of `channel`.
fn astc_infill_channel(encoding: AstcEncoding, channel: i32) -> Texels {
    let grid = select(encoding.first_grid, encoding.second_grid, channel == encoding.second_channel);
    return astc_infill_grid(astc_get_mode(encoding.mode_index), grid);
}

// An upper bound on the distance of four texels from the centre along `channel`, in either decode precision.
fn astc_bound_distances(endpoints: AstcEndpoints, channel: i32, weights: vec4i) -> vec4i {
    let first = astc_select(endpoints.first, channel);
    let values = 64 * first + weights * (astc_select(endpoints.last, channel) - first);
    let codes = (values + ((values + 32) >> vec4u(8))) & vec4i(~63);
    return max(abs(values - ASTC_RADIUS) + ASTC_HALF_FLOAT_MARGIN, abs(codes - ASTC_RADIUS));
}

// Returns 255 for each texel that is outside the disk, and 0 for the others.
fn astc_find_outside_texels(encoding: AstcEncoding) -> Texels {
    let channels = parameters.compress_astc.encoder.disk_channels;
    let x_weights = astc_infill_channel(encoding, channels.x);
    let y_weights = astc_infill_channel(encoding, channels.y);
    var is_outside = Texels();
    for (var column = 0u; column < 4; column++) {
        let x = astc_bound_distances(encoding.endpoints, channels.x, texels_get_column(x_weights, column));
        let y = astc_bound_distances(encoding.endpoints, channels.y, texels_get_column(y_weights, column));
        is_outside |= texels_from_column(255 * vec4i(x * x + y * y > vec4i(ASTC_RADIUS * ASTC_RADIUS)), column);
    }
    return is_outside;
}

// Moves x and y of the texels outside the disk, or of all from half of `DISK_MAX_SHRINK`.
fn astc_shrink_codes(codes: BlockCodes, is_outside: Texels, shrink: i32) -> BlockCodes {
    let channels = parameters.compress_astc.encoder.disk_channels;
    let mask = select(is_outside, Texels(0xffffffff), shrink >= DISK_MAX_SHRINK / 2);
    let x = disk_shrink_texels(block_select_codes(codes, channels.x), mask, shrink);
    let y = disk_shrink_texels(block_select_codes(codes, channels.y), mask, shrink);
    return BlockCodes(
        select(select(codes[0], x, channels.x == 0), y, channels.y == 0),
        select(select(codes[1], x, channels.x == 1), y, channels.y == 1),
        select(select(codes[2], x, channels.x == 2), y, channels.y == 2),
        select(select(codes[3], x, channels.x == 3), y, channels.y == 3),
    );
}
