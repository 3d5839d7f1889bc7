// The model that the formats share: evenly spaced values between two endpoints, and one index per texel.

// The initial cost of a search, and the error of an invalid candidate.
const MAX_COST: i32 = 0x7fffffff;

// One channel of an encoded block. A texel decodes to first + (last − first) × index / step_count.
struct Palette {
    indices: Texels,
    first: i32,
    last: i32,
    step_count: i32,
}

// Sums over a block of its indices k and codes v. They determine the least-squares endpoints, and the error of
// any endpoints.
struct Moments {
    sum_k: i32,
    sum_kk: i32,
    sum_v: i32,
    sum_kv: i32,
}

// The built-in `select`, for palettes.
fn palette_select(if_false: Palette, if_true: Palette, condition: bool) -> Palette {
    return Palette(
        select(if_false.indices, if_true.indices, condition),
        select(if_false.first, if_true.first, condition),
        select(if_false.last, if_true.last, condition),
        select(if_false.step_count, if_true.step_count, condition),
    );
}

fn seed_get_step_count(seed: u32) -> i32 {
    return i32(seed >> 16);
}

// The indices that `seed` assigns to texels that are normalised to 0 to 255.
fn seed_assign_indices(normalised: Texels, seed: u32) -> Texels {
    return texels_scale(normalised, seed & 0xff, seed & 0xff00, 13);
}

fn moments_new(indices: Texels, codes: Texels) -> Moments {
    return Moments(texels_sum(indices), texels_dot(indices, indices), texels_sum(codes), texels_dot(indices, codes));
}

// 256 times the variance of the indices.
fn moments_compute_index_variance(moments: Moments) -> i32 {
    return 16 * moments.sum_kk - moments.sum_k * moments.sum_k;
}

// 256 times the covariance of indices and codes.
fn moments_compute_covariance(moments: Moments) -> i32 {
    return 16 * moments.sum_kv - moments.sum_k * moments.sum_v;
}

// `step_count`² × (squared error − Σv²) for the endpoints `first` and `first + delta`.
fn moments_compute_cost(moments: Moments, first: i32, delta: i32, step_count: i32) -> i32 {
    let base = first * step_count;
    return base * (16 * base + 2 * (delta * moments.sum_k - moments.sum_v * step_count))
        + delta * (delta * moments.sum_kk - moments.sum_kv * 2 * step_count);
}

// Rounds a non-negative value, in quarters of an 8-bit code, to an endpoint of `bits` bits.
fn endpoint_quantise(quarter_codes: i32, bits: u32) -> i32 {
    return (min(quarter_codes, 1020) * (((1i << bits) - 1) * 257) + (1 << 17)) >> 18;
}

// Expands an endpoint of 4 to 8 bits to an 8-bit code by bit replication.
fn endpoint_expand(value: i32, bits: u32) -> i32 {
    return (value << (8 - bits)) | (value >> (2 * bits - 8));
}
