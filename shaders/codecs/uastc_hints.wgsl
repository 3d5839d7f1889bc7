// The fields of a UASTC block from which a transcoder builds ETC1 and ETC2 alpha blocks without a search.

const HINTS_LUMA_WEIGHTS = vec3i(54, 183, 19);
const HINTS_CONSTANT_ALPHA = 0x10u;

struct HintSearch {
    weights: vec3i,
    biases: u32,
    alpha_tables: array<vec4u, 4>,
    alpha_table_count: u32,
}

// Red, green and blue of each half block.
struct HalfColours {
    first: vec3i,
    second: vec3i,
}

struct BiasedBases {
    bases: HalfColours,
    bias: i32,
}

// The small and the large magnitude of an ETC1 modifier table.
fn hints_get_modifiers(table: i32) -> vec2i {
    let words = select(vec2u(0x0d090502, 0x2a1d1108), vec2u(0x2f211812, 0xb76a503c), table >= 4);
    return vec2i((words >> vec2u(8 * u32(table % 4))) & vec2u(255));
}

// The rounded mean of red, green and blue, with `weights` in 1/256.
fn hints_mix_texels(decoded: BlockCodes, weights: vec3i) -> Texels {
    let factors = vec3u(weights);
    var mixed = Texels();
    for (var shift = 0u; shift <= 8; shift += 8) {
        let sum = ((decoded[0] >> vec4u(shift)) & vec4u(EVEN_BYTES)) * factors.r
            + ((decoded[1] >> vec4u(shift)) & vec4u(EVEN_BYTES)) * factors.g
            + ((decoded[2] >> vec4u(shift)) & vec4u(EVEN_BYTES)) * factors.b;
        mixed |= ((sum + 0x800080) & vec4u(~EVEN_BYTES)) >> vec4u(8 - shift);
    }
    return mixed;
}

// Rounds the sum of eight codes to a base colour from 0 to `max_value`.
fn hints_quantise_sum(sum: vec3i, max_value: i32) -> vec3i {
    return (sum * max_value + 1020) / 2040;
}

// The base colour that the transcoder derives from `value` and the digits of a bias.
fn hints_apply_bias(value: vec3i, digits: vec3i, max_value: i32, has_bias: bool) -> vec3i {
    let biased = select(value, clamp(value, vec3i(1), vec3i(max_value - 1)) + digits - 1, has_bias);
    return select(biased * 17, (biased * 33) >> vec3u(2), max_value == 31);
}

fn hints_compute_base_cost(weights: vec3i, base: vec3i, sum: vec3i) -> i32 {
    let error = 8 * base - sum;
    let shared_error = dot(error, weights) >> 5;
    return dot(error * error, weights) - 3 * shared_error * shared_error;
}

// The bias that puts the base colours nearest to the means, and those colours.
fn hints_select_bases(weights: vec3i, biases: u32, sums: HalfColours, max_value: i32, has_bias: bool) -> BiasedBases {
    let values = HalfColours(hints_quantise_sum(sums.first, max_value), hints_quantise_sum(sums.second, max_value));
    var best = BiasedBases();
    var min_cost = MAX_COST;
    for (var remaining = biases; remaining != 0; remaining &= remaining - 1) {
        let bias = i32(countTrailingZeros(remaining));
        let digits = bias / vec3i(1, 3, 9) % 3;
        let first = hints_apply_bias(values.first, digits, max_value, has_bias);
        let second = hints_apply_bias(values.second, digits, max_value, has_bias);
        let cost = hints_compute_base_cost(weights, first, sums.first) + hints_compute_base_cost(weights, second, sums.second);
        if cost < min_cost {
            min_cost = cost;
            best = BiasedBases(HalfColours(first, second), select(0, bias, has_bias));
        }
    }
    return best;
}

// The eight texels of a half block: left or right, or with `flip` 1 top or bottom.
fn hints_gather_half(texels: Texels, flip: i32, is_second: bool) -> vec2u {
    let columns = (texels >> vec4u(select(0u, 16u, is_second))) & vec4u(0xffff);
    return select(columns.xy | (columns.zw << vec2u(16)), select(texels.xy, texels.zw, is_second), flip == 1);
}

fn hints_unpack_bytes(word: u32) -> vec4i {
    return vec4i((vec4u(word) >> vec4u(0, 8, 16, 24)) & vec4u(255));
}

// The error that four texels' modifiers add. The residuals are relative to the base colour.
fn hints_compute_modifier_cost(modifiers: vec2i, lumas: vec4i, means: vec4i) -> i32 {
    let magnitudes = select(vec4i(modifiers.x), vec4i(modifiers.y), abs(lumas) > vec4i((modifiers.x + modifiers.y) / 2));
    return dot(magnitudes, magnitudes - 2 * select(means, -means, lumas < vec4i()));
}

// The flip bit, the differential bit, the two table indices and, if `has_bias`, the bias.
fn hints_search_etc1(weights: vec3i, biases: u32, decoded: BlockCodes, has_bias: bool) -> u32 {
    let lumas = hints_mix_texels(decoded, HINTS_LUMA_WEIGHTS);
    let means = hints_mix_texels(decoded, weights);
    let totals = codes_dot(decoded, Texels(EACH_BYTE)).rgb;
    var best_hints = 0;
    var min_cost = MAX_COST;
    for (var flip = 0; flip < 2; flip++) {
        let first_sum = codes_dot(decoded, select(Texels(0x0101), Texels(EACH_BYTE, EACH_BYTE, 0, 0), flip == 1)).rgb;
        let sums = HalfColours(first_sum, totals - first_sum);
        let difference = hints_quantise_sum(sums.second, 31) - hints_quantise_sum(sums.first, 31);
        let is_differential = all((difference >= vec3i(-4)) & (difference <= vec3i(3)));
        let selected = hints_select_bases(weights, biases, sums, select(15, 31, is_differential), has_bias);

        var hints = (selected.bias << 8) | (i32(is_differential) << 1) | flip;
        var cost = 0;
        for (var half_index = 0u; half_index < 2; half_index++) {
            let is_second = half_index == 1;
            let base = select(selected.bases.first, selected.bases.second, is_second);
            let base_luma = (dot(base, HINTS_LUMA_WEIGHTS) + 128) >> 8;
            let base_mean = (dot(base, weights) + 128) >> 8;
            let half_lumas = hints_gather_half(lumas, flip, is_second);
            let half_means = hints_gather_half(means, flip, is_second);
            var min_key = MAX_COST;
            for (var table = 0; table < 8; table++) {
                let modifiers = hints_get_modifiers(table);
                let table_cost = hints_compute_modifier_cost(modifiers, hints_unpack_bytes(half_lumas.x) - base_luma, hints_unpack_bytes(half_means.x) - base_mean)
                    + hints_compute_modifier_cost(modifiers, hints_unpack_bytes(half_lumas.y) - base_luma, hints_unpack_bytes(half_means.y) - base_mean);
                min_key = min(min_key, 8 * table_cost + table);
            }
            hints |= (min_key & 7) << (2 + 3 * half_index);
            cost += dot(base * (8 * base - 2 * select(sums.first, sums.second, is_second)), weights) + 256 * (min_key >> 3);
        }
        best_hints = select(best_hints, hints, cost < min_cost);
        min_cost = min(min_cost, cost);
    }
    return u32(best_hints);
}

// The ETC1 block of a solid colour: the differential bit, the table index, the selector and a 5-bit base colour.
fn hints_search_solid_etc1(weights: vec3i, colour: vec3i) -> u32 {
    var best_hints = 0;
    var min_cost = MAX_COST;
    for (var index = 0; index < 16; index++) {
        let modifiers = hints_get_modifiers(index / 4);
        let modifier = vec4i(-modifiers.yx, modifiers)[index % 4];
        let base = select(clamp(colour - modifier, vec3i(), vec3i(255)), colour, (colour == vec3i()) | (colour == vec3i(255)));
        let value = hints_quantise_sum(8 * base, 31);
        let error = clamp(((value * 33) >> vec3u(2)) + modifier, vec3i(), vec3i(255)) - colour;
        let cost = dot(error * error, weights);
        let hints = 1 + 2 * (index / 4) + 16 * (index % 4) + dot(value, vec3i(1) << vec3u(6, 11, 16));
        best_hints = select(best_hints, hints, cost < min_cost);
        min_cost = min(min_cost, cost);
    }
    return u32(best_hints);
}

// The EAC table index and multiplier for ETC2's alpha, with four bits each.
fn hints_search_alpha(table_count: u32, alpha: Texels) -> u32 {
    let bounds = texels_compute_bounds(alpha);
    let range = bounds.y - bounds.x;
    var min_key = MAX_COST;
    for (var index = 0u; index < table_count; index++) {
        let table = hints_get_alpha_table(index);
        let distances = 2 * vec4i((vec4u(table) >> vec4u(0, 4, 8, 12)) & vec4u(15)) + 1;
        let span = distances.w;
        let multiplier = clamp((2 * range + span) / (2 * span), 1, 15);
        let centre = 2 * (bounds.x + (range * (span + 1) + span) / (2 * span)) - multiplier;
        let steps = distances * multiplier;
        var cost = 0;
        for (var column = 0u; column < 4; column++) {
            let offset = abs(2 * texels_get_column(alpha, column) - centre);
            let error = min(min(abs(offset - steps.x), abs(offset - steps.y)), min(abs(offset - steps.z), abs(offset - steps.w)));
            cost += dot(error, error);
        }
        min_key = min(min_key, (cost << 8) | (multiplier << 4) | i32(table >> 16));
    }
    return select(u32(min_key & 255), HINTS_CONSTANT_ALPHA, range == 0);
}
