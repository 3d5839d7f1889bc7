// Fits two endpoints and an index per texel to a part of a block. Vectors hold the four channels, and the weight of a
// channel that the line does not include is 0.

const LINE_AXIS_SCALE = 31;
const LINE_DEGENERATE_POSITION = 85u;
const LINE_EXACT_CHANNEL_WEIGHT = 255;
const LINE_INEXACT_PENALTY = 1 << 26;

struct LineFormat {
    quantiser: Quantiser,
    channels: u32,
    index_bits: u32,
    parities: u32,
    has_astc_weights: u32,
}

struct Endpoints {
    first: vec4i,
    last: vec4i,
}

struct EndpointFit {
    endpoints: Endpoints,
    cost: i32,
}

// Sums over a subset.
struct SubsetMoments {
    // 255 for each texel of the subset.
    mask: Texels,
    sum_v: vec4i,
    sum_vv: vec4i,
    count: i32,
}

struct Line {
    endpoints: Endpoints,
    // 0 outside the subset.
    indices: Texels,
    // The input, with the line's channels and texels decoded.
    decoded: BlockCodes,
    error: i32,
}

fn expand_channel_bits(channels: u32) -> vec4<bool> {
    return (vec4u(channels) & vec4u(1, 2, 4, 8)) != vec4u();
}

fn line_assign_indices(format: LineFormat, positions: Texels, seed_index: u32) -> Texels {
    let seed = search_get_seed(format.index_bits - 2, seed_index);
    return texels_scale(positions, seed & 0xff, seed & 0xff00, 12);
}

// The interpolation weight of each index, 0 to 64.
fn line_expand_indices(format: LineFormat, indices: Texels) -> Texels {
    let is_astc = format.has_astc_weights;
    let gains = select(vec3u(5461, 2340, 1092), vec3u(5376, 2304, 1088), is_astc != 0);
    let weights = texels_scale(indices, gains[format.index_bits - 2], 128 * (1 - is_astc), 8);
    return weights + ((weights >> vec4u(5)) & vec4u(is_astc * EACH_BYTE));
}

fn line_scale_axis(axis: vec4i) -> vec4i {
    let max_component = find_max_component(abs(axis));
    let shift = select(0u, 7u, max_component >= 1 << 18);
    return (axis >> vec4u(shift)) * LINE_AXIS_SCALE / max(max_component >> shift, 1);
}

fn line_project_column(codes: BlockCodes, axis: vec4i, column: u32) -> vec4i {
    return texels_get_column(codes[0], column) * axis.x + texels_get_column(codes[1], column) * axis.y
        + texels_get_column(codes[2], column) * axis.z + texels_get_column(codes[3], column) * axis.w;
}

fn line_project_texels(codes: BlockCodes, axis: vec4i) -> array<vec4i, 4> {
    return array(
        line_project_column(codes, axis, 0),
        line_project_column(codes, axis, 1),
        line_project_column(codes, axis, 2),
        line_project_column(codes, axis, 3),
    );
}

// Clamps to `bounds`, and maps those to 0 and 255.
fn line_normalise_projections(columns: array<vec4i, 4>, bounds: vec2i) -> Texels {
    let low = vec4i(bounds.x);
    let high = vec4i(bounds.y);
    let gain = 0xffffff / max(bounds.y - bounds.x, 1);
    let positions = texels_from_column(((clamp(columns[0], low, high) - low) * gain) >> vec4u(16), 0)
        | texels_from_column(((clamp(columns[1], low, high) - low) * gain) >> vec4u(16), 1)
        | texels_from_column(((clamp(columns[2], low, high) - low) * gain) >> vec4u(16), 2)
        | texels_from_column(((clamp(columns[3], low, high) - low) * gain) >> vec4u(16), 3);
    return select(positions, Texels(LINE_DEGENERATE_POSITION * EACH_BYTE), bounds.x == bounds.y);
}

// `columns`, with `fill` outside `mask`.
fn line_mask_columns(columns: array<vec4i, 4>, mask: Texels, fill: i32) -> array<vec4i, 4> {
    return array(
        select(columns[0], vec4i(fill), texels_get_column(mask, 0) == vec4i()),
        select(columns[1], vec4i(fill), texels_get_column(mask, 1) == vec4i()),
        select(columns[2], vec4i(fill), texels_get_column(mask, 2) == vec4i()),
        select(columns[3], vec4i(fill), texels_get_column(mask, 3) == vec4i()),
    );
}

fn line_project_on_principal_axis(weights: vec4i, format: LineFormat, codes: BlockCodes, moments: SubsetMoments) -> Texels {
    // Of equal variances, the first has the largest key.
    let keys = 4 * (moments.count * moments.sum_vv - moments.sum_v * moments.sum_v) * weights + vec4i(3, 2, 1, 0);
    var positions = block_select_codes(codes, 3 - (find_max_component(select(keys, vec4i(), weights == vec4i())) & 3));
    for (var iteration = 0u; iteration < min(countOneBits(format.channels), 2); iteration++) {
        let masked = positions & moments.mask;
        let covariance = moments.count * codes_dot(codes, masked) - texels_sum(masked) * moments.sum_v;
        let columns = line_project_texels(codes, line_scale_axis(covariance * weights));
        let low = columns_compute_bounds(line_mask_columns(columns, moments.mask, MAX_COST)).x;
        let high = columns_compute_bounds(line_mask_columns(columns, moments.mask, -MAX_COST)).y;
        positions = line_normalise_projections(columns, vec2i(low, high));
    }
    return positions;
}

fn line_project_on_endpoints(weights: vec4i, codes: BlockCodes, endpoints: Endpoints) -> Texels {
    let first = endpoint_get_code(endpoints.first);
    let last = endpoint_get_code(endpoints.last);
    let axis = line_scale_axis((last - first) * weights);
    return line_normalise_projections(line_project_texels(codes, axis), vec2i(dot(first, axis), dot(last, axis)));
}

// The sums of the interpolation weights w, of w², and of w times each channel.
struct WeightMoments {
    sum_wv: vec4i,
    sum_w: i32,
    sum_ww: i32,
}

// The best last endpoint for a first one, and 16 times each channel's squared error.
struct LastEndpoint {
    last: vec4i,
    errors: vec4i,
}

fn line_fit_last(format: LineFormat, moments: SubsetMoments, sums: WeightMoments, first: vec4i, parity: i32) -> LastEndpoint {
    let base = endpoint_get_code(first);
    let correlation = sums.sum_wv - base * sums.sum_w;
    let ideal_last = 4 * base + 32 * correlation / max(sums.sum_ww >> 3, 1);
    let bracket = quantiser_bracket_value(format.quantiser, ideal_last, i32(format.parities != 0), parity);
    let midpoint = 2 * (endpoint_get_code(bracket.lower) + endpoint_get_code(bracket.upper));
    let last = select(bracket.lower, bracket.upper, ideal_last > midpoint);
    let delta = endpoint_get_code(last) - base;
    let base_error = base * (moments.count * base - 2 * moments.sum_v) + moments.sum_vv;
    let errors = vec4u(base_error) * 4096 + bitcast<vec4u>(delta) * bitcast<vec4u>(delta * sums.sum_ww - 128 * correlation);
    return LastEndpoint(last, vec4i(errors >> vec4u(8)));
}

// Fits endpoints to the interpolation weights `w`, and returns them if they cost less than `previous`.
fn line_improve_endpoints(
    previous: EndpointFit,
    weights: vec4i,
    format: LineFormat,
    codes: BlockCodes,
    moments: SubsetMoments,
    w: Texels,
) -> EndpointFit {
    let sums = WeightMoments(codes_dot(codes, w), texels_sum(w), texels_dot(w, w));
    let scaled_variance = max((moments.count * sums.sum_ww - sums.sum_w * sums.sum_w) >> 5, 1);
    let delta = 8 * (moments.count * sums.sum_wv - sums.sum_w * moments.sum_v) / scaled_variance;
    let ideal_first = (256 * moments.sum_v - clamp(delta, vec4i(-2040), vec4i(2040)) * sums.sum_w) / (64 * moments.count);
    var best = previous;
    for (var remaining = max(format.parities, 1); remaining != 0; remaining &= remaining - 1) {
        let parities = i32(countTrailingZeros(remaining));
        let firsts = quantiser_bracket_value(format.quantiser, ideal_first, i32(format.parities != 0), parities & 1);
        let lower = line_fit_last(format, moments, sums, firsts.lower, parities >> 1);
        let upper = line_fit_last(format, moments, sums, firsts.upper, parities >> 1);
        let is_upper = upper.errors < lower.errors;
        let cost = dot(min(lower.errors, upper.errors), weights);
        if cost < best.cost {
            let first = select(firsts.lower, firsts.upper, is_upper);
            best = EndpointFit(Endpoints(first, select(lower.last, upper.last, is_upper)), cost);
        }
    }
    return best;
}

// `codes`, with the texels that `mask` selects interpolated between two codes by the weights `w`.
fn line_decode_channel(codes: Texels, mask: Texels, first: i32, last: i32, w: Texels) -> Texels {
    // Both halves of each sum are from 0 to 2^14, so the wrapping products need no sign handling.
    let base = (u32(first) * 64 + 32) * 0x10001;
    let even = (w & vec4u(EVEN_BYTES)) * bitcast<u32>(last - first) + base;
    let odd = ((w >> vec4u(8)) & vec4u(EVEN_BYTES)) * bitcast<u32>(last - first) + base;
    let values = ((even >> vec4u(6)) & vec4u(EVEN_BYTES)) | ((odd << vec4u(2)) & vec4u(~EVEN_BYTES));
    return (values & mask) | (codes & ~mask);
}

// `texel_bits` has one bit per texel of the subset, and `anchor_bit` that of the texel whose index must be in the lower
// half. `is_exact` selects the channels that must decode exactly.
fn line_fit(search: SearchOptions, format: LineFormat, codes: BlockCodes, is_exact: vec4<bool>, texel_bits: u32, anchor_bit: u32) -> Line {
    let has_channel = expand_channel_bits(format.channels);
    let weights = select(vec4i(), search.weights, has_channel);
    let must_be_exact = is_exact & has_channel;
    let mask = texels_expand_bits(texel_bits);
    let sum_v = codes_dot(codes, mask & vec4u(EACH_BYTE));
    let moments = SubsetMoments(mask, sum_v, codes_sum_squares(codes, mask), i32(countOneBits(texel_bits)));

    let positions = line_project_on_principal_axis(weights, format, codes, moments);
    let cost_weights = select(weights, vec4i(LINE_EXACT_CHANNEL_WEIGHT), must_be_exact);
    var fit = EndpointFit(Endpoints(), MAX_COST);
    for (var seed_index = 0u; seed_index < search.seed_count; seed_index++) {
        let seed_weights = line_expand_indices(format, line_assign_indices(format, positions, seed_index)) & mask;
        fit = line_improve_endpoints(fit, cost_weights, format, codes, moments, seed_weights);
    }
    let indices = line_assign_indices(format, line_project_on_endpoints(weights, codes, fit.endpoints), 0);
    let w = line_expand_indices(format, indices);

    let first = endpoint_get_code(fit.endpoints.first);
    let last = endpoint_get_code(fit.endpoints.last);
    let decoded = BlockCodes(
        line_decode_channel(codes[0], select(Texels(), mask, has_channel.x), first.x, last.x, w),
        line_decode_channel(codes[1], select(Texels(), mask, has_channel.y), first.y, last.y, w),
        line_decode_channel(codes[2], select(Texels(), mask, has_channel.z), first.z, last.z, w),
        line_decode_channel(codes[3], select(Texels(), mask, has_channel.w), first.w, last.w, w),
    );
    let products = vec4i(
        texels_dot(decoded[0] & mask, codes[0]),
        texels_dot(decoded[1] & mask, codes[1]),
        texels_dot(decoded[2] & mask, codes[2]),
        texels_dot(decoded[3] & mask, codes[3]),
    );
    let errors = codes_sum_squares(decoded, mask) - 2 * products + moments.sum_vv;
    let error = dot(errors, weights) + dot(vec4i(must_be_exact & (errors > vec4i())), vec4i(LINE_INEXACT_PENALTY));

    let max_index = (1u << format.index_bits) - 1;
    let is_reversed = any((indices & texels_expand_bits(anchor_bit) & vec4u((max_index + 1) / 2 * EACH_BYTE)) != vec4u());
    let endpoints = Endpoints(
        select(vec4i(), select(fit.endpoints.first, fit.endpoints.last, is_reversed), has_channel),
        select(vec4i(), select(fit.endpoints.last, fit.endpoints.first, is_reversed), has_channel),
    );
    return Line(endpoints, (indices ^ vec4u(select(0, max_index * EACH_BYTE, is_reversed))) & mask, decoded, error);
}
