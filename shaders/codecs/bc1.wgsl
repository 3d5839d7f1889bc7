// The colour block of BC1, BC2 and BC3: three palettes that share their indices. The stage defines `bc1_get_seed`.

// The bits per endpoint of red, green and blue.
const BC1_ENDPOINT_BITS = vec3u(5, 6, 5);
// The largest component of the principal axis.
const BC1_AXIS_SCALE = 42;

// One channel's endpoints, as 8-bit codes, and their cost.
struct Bc1Fit {
    first: i32,
    last: i32,
    cost: i32,
}

// The endpoints of red, green and blue.
struct Bc1Endpoints {
    first: vec3i,
    last: vec3i,
    cost: vec3i,
}

// Fits the palettes of red, green and blue. `weights` are 0 to 8.
fn bc1_fit_palettes(codes: BlockCodes, weights: vec3i, seed_count: u32) -> array<Palette, 3> {
    let normalised = bc1_normalise_projections(codes, bc1_compute_axis(codes, weights));
    let is_weighted = weights > vec3i(0);
    var best = Bc1Endpoints();
    var min_cost = MAX_COST;
    for (var seed_index = 0u; seed_index < seed_count; seed_index++) {
        let endpoints = bc1_fit_channels(codes, seed_assign_indices(normalised, bc1_get_seed(seed_index)), is_weighted);
        let costs = endpoints.cost * weights;
        let cost = costs.r + costs.g + costs.b;
        if cost < min_cost {
            min_cost = cost;
            best = endpoints;
        }
    }

    let indices = bc1_choose_indices(codes, weights, best);
    let unweighted = bc1_fit_channels(codes, indices, !is_weighted);
    let first = select(unweighted.first, best.first, is_weighted);
    let last = select(unweighted.last, best.last, is_weighted);
    return array(
        Palette(indices, first.r, last.r, 3),
        Palette(indices, first.g, last.g, 3),
        Palette(indices, first.b, last.b, 3),
    );
}

// 256 times the covariance of two channels, or 0 if `weight` is 0.
fn bc1_compute_covariance(a: Texels, b: Texels, weight: i32) -> i32 {
    return select(0, 16 * texels_dot(a, b) - texels_sum(a) * texels_sum(b), weight > 0);
}

// The block's weighted principal axis, by power iteration.
fn bc1_compute_axis(codes: BlockCodes, weights: vec3i) -> vec3i {
    let rr = bc1_compute_covariance(codes[0], codes[0], weights.r);
    let gg = bc1_compute_covariance(codes[1], codes[1], weights.g);
    let bb = bc1_compute_covariance(codes[2], codes[2], weights.b);
    let rg = bc1_compute_covariance(codes[0], codes[1], weights.r * weights.g);
    let rb = bc1_compute_covariance(codes[0], codes[2], weights.r * weights.b);
    let gb = bc1_compute_covariance(codes[1], codes[2], weights.g * weights.b);
    let divisor = (max(max(rr, gg), bb) >> 8) + 1;
    let red = vec3i(rr, rg, rb) / divisor * weights.r;
    let green = vec3i(rg, gg, gb) / divisor * weights.g;
    let blue = vec3i(rb, gb, bb) / divisor * weights.b;

    let is_green = green.g >= max(red.r, blue.b);
    var axis = select(select(vec3i(0, 0, 1), vec3i(1, 0, 0), red.r >= blue.b), vec3i(0, 1, 0), is_green);
    for (var iteration = 0; iteration < 3; iteration++) {
        let next = vec3i(dot(red, axis), dot(green, axis), dot(blue, axis));
        axis = next * BC1_AXIS_SCALE / max(max(abs(next.r), abs(next.g)), max(abs(next.b), 1));
    }
    return axis;
}

// Projects the texels of one column onto `axis`.
fn bc1_project_column(codes: BlockCodes, axis: vec3i, column: u32) -> vec4i {
    return texels_get_column(codes[0], column) * axis.r
        + texels_get_column(codes[1], column) * axis.g
        + texels_get_column(codes[2], column) * axis.b;
}

// Projects every texel onto `axis`, and normalises the results to 0 to 255.
fn bc1_normalise_projections(codes: BlockCodes, axis: vec3i) -> Texels {
    let columns = array(
        bc1_project_column(codes, axis, 0),
        bc1_project_column(codes, axis, 1),
        bc1_project_column(codes, axis, 2),
        bc1_project_column(codes, axis, 3),
    );
    let bounds = columns_compute_bounds(columns);
    let gain = 0xffffff / max(bounds.y - bounds.x, 1);
    return texels_from_column(((columns[0] - bounds.x) * gain) >> vec4u(16), 0)
        | texels_from_column(((columns[1] - bounds.x) * gain) >> vec4u(16), 1)
        | texels_from_column(((columns[2] - bounds.x) * gain) >> vec4u(16), 2)
        | texels_from_column(((columns[3] - bounds.x) * gain) >> vec4u(16), 3);
}

// Fits endpoints to `indices` in the channels that `mask` selects. The other channels get zeros.
fn bc1_fit_channels(codes: BlockCodes, indices: Texels, mask: vec3<bool>) -> Bc1Endpoints {
    var red = Bc1Fit();
    var green = Bc1Fit();
    var blue = Bc1Fit();
    if mask.r {
        red = bc1_fit_endpoints(moments_new(indices, codes[0]), BC1_ENDPOINT_BITS.r);
    }
    if mask.g {
        green = bc1_fit_endpoints(moments_new(indices, codes[1]), BC1_ENDPOINT_BITS.g);
    }
    if mask.b {
        blue = bc1_fit_endpoints(moments_new(indices, codes[2]), BC1_ENDPOINT_BITS.b);
    }
    return Bc1Endpoints(
        vec3i(red.first, green.first, blue.first),
        vec3i(red.last, green.last, blue.last),
        vec3i(red.cost, green.cost, blue.cost),
    );
}

// Tries the three values nearest the least-squares first endpoint, each with its optimal last endpoint.
fn bc1_fit_endpoints(moments: Moments, bits: u32) -> Bc1Fit {
    let variance = moments_compute_index_variance(moments);
    let numerator = 4 * max(moments.sum_v * moments.sum_kk - moments.sum_k * moments.sum_kv, 0);
    let nearest = endpoint_quantise(select(numerator / max(variance, 1), moments.sum_v >> 2, variance == 0), bits);
    let divisor = max(moments.sum_kk, 1);
    var best = Bc1Fit(0, 0, MAX_COST);
    for (var candidate = 0; candidate < 3; candidate++) {
        // 0, -1, 1: a tie goes to the earlier candidate.
        let offset = select(-candidate, 1, candidate == 2);
        let first = endpoint_expand(clamp(nearest + offset, 0, (1i << bits) - 1), bits);
        let quarter_codes = 4 * max(first * divisor + (moments.sum_kv - first * moments.sum_k) * 3, 0) / divisor;
        let last = endpoint_expand(endpoint_quantise(quarter_codes, bits), bits);
        let cost = moments_compute_cost(moments, first, last - first, 3);
        if cost < best.cost {
            best = Bc1Fit(first, last, cost);
        }
    }
    return best;
}

// The index of the nearest of the four colours to each texel, by weighted distance.
fn bc1_choose_indices(codes: BlockCodes, weights: vec3i, endpoints: Bc1Endpoints) -> Texels {
    let delta = endpoints.last - endpoints.first;
    let direction = delta * weights;
    let squared_length = vec4i(dot(direction, delta));
    var indices = Texels();
    for (var column = 0u; column < 4; column++) {
        let projection = 6 * (bc1_project_column(codes, direction, column) - dot(endpoints.first, direction));
        let index = vec4i(projection > squared_length) + vec4i(projection > 3 * squared_length)
            + vec4i(projection > 5 * squared_length);
        indices |= texels_from_column(index, column);
    }
    return indices;
}

// Packs the block's two words.
// The greater endpoint is stored first, because the other order makes BC1's fourth entry transparent.
fn bc1_pack_block(red: Palette, green: Palette, blue: Palette, indices: Texels) -> vec2u {
    let first = u32(((red.first >> 3) << 11) | ((green.first >> 2) << 5) | (blue.first >> 3));
    let last = u32(((red.last >> 3) << 11) | ((green.last >> 2) << 5) | (blue.last >> 3));
    let table = select(select(0x1320u, 0x0231u, first < last), 0u, first == last);
    let fields = texels_pack_fields(texels_remap(indices, table), 2);
    return vec2u(max(first, last) | (min(first, last) << 16), fields.x | (fields.y << 16));
}
