// The header of an EAC block, the eight values that it defines, and the block's bit layout.

// The base codeword in bits 0 to 7, the multiplier in bits 8 to 11, the table index in bits 12 to 15, and that table's
// upper four modifiers in the nibbles above them. An entry's rank is its position in ascending order of value.
alias EacPalette = u32;

const EAC_MAX_VALUE = 2047;
const EAC_TABLE_MASK = 0xfffff000u;

// `table_bits` holds the bits of `EAC_TABLE_MASK`.
fn eac_create_palette(base: i32, multiplier: i32, table_bits: u32) -> EacPalette {
    return u32(base | (multiplier << 8)) | table_bits;
}

fn eac_get_base(palette: EacPalette) -> i32 {
    return i32(palette & 255);
}

fn eac_get_multiplier(palette: EacPalette) -> i32 {
    return i32((palette >> 8) & 15);
}

// The upper modifiers with the given indices, 0 to 3.
fn eac_get_modifiers(palette: EacPalette, indices: vec4i) -> vec4i {
    return vec4i((vec4u(palette) >> vec4u(16 + 4 * indices)) & vec4u(15));
}

// The 11-bit value that represents each 8-bit code.
fn eac_expand_codes(codes: vec4i) -> vec4i {
    return (codes * 2055 + 255) >> vec4u(8);
}

// The 11-bit value of each of four ranks.
fn eac_decode_entries(palette: EacPalette, ranks: vec4i) -> vec4i {
    let is_upper = ranks >= vec4i(4);
    let modifiers = eac_get_modifiers(palette, select(3 - ranks, ranks - 4, is_upper));
    // A multiplier of 0 selects steps of one 11-bit unit.
    let stride = max(8 * eac_get_multiplier(palette), 1);
    let values = 8 * eac_get_base(palette) + 4 + stride * select(-1 - modifiers, modifiers, is_upper);
    return clamp(values, vec4i(0), vec4i(EAC_MAX_VALUE));
}

// Lower and upper bounds of the entries, as 8-bit codes.
fn eac_compute_code_bounds(palette: EacPalette) -> vec2i {
    let modifier = i32(palette >> 28);
    return eac_get_base(palette) + max(eac_get_multiplier(palette), 1) * vec2i(-1 - modifier, modifier);
}

// The rank of the nearest entry to each code.
fn eac_find_nearest_ranks(palette: EacPalette, codes: Texels) -> Texels {
    let lower = eac_decode_entries(palette, vec4i(0, 1, 2, 3));
    let upper = eac_decode_entries(palette, vec4i(4, 5, 6, 7));
    let lower_thresholds = (lower + vec4i(lower.yzw, upper.x)) >> vec4u(1);
    let upper_thresholds = (upper.xyz + upper.yzw) >> vec3u(1);
    var ranks = Texels();
    for (var column = 0u; column < 4; column++) {
        let values = eac_expand_codes(texels_get_column(codes, column));
        let counts = vec4i(values > lower_thresholds.xxxx) + vec4i(values > lower_thresholds.yyyy)
            + vec4i(values > lower_thresholds.zzzz) + vec4i(values > lower_thresholds.wwww)
            + vec4i(values > upper_thresholds.xxxx) + vec4i(values > upper_thresholds.yyyy)
            + vec4i(values > upper_thresholds.zzzz);
        ranks |= texels_from_column(counts, column);
    }
    return ranks;
}

// Packs the block's two words. The block is a big-endian integer, with its texels in column-major order.
fn eac_pack_block(palette: EacPalette, ranks: Texels) -> vec2u {
    // The indices 0 to 3 are in descending order of value.
    let indices = texels_remap(ranks, 0x76540123);
    var halves = vec2u();
    for (var column = 0u; column < 2; column++) {
        let weights = vec4i(512, 64, 8, 1);
        let left = dot(texels_get_column(indices, column), weights);
        let right = dot(texels_get_column(indices, column + 2), weights);
        halves = (halves << vec2u(12)) | vec2u(vec2i(left, right));
    }
    let header = ((palette & 255) << 8) | ((palette >> 4) & 0xf0) | ((palette >> 12) & 15);
    let words = vec2u((header << 16) | (halves.x >> 8), (halves.x << 24) | halves.y);
    let swapped = ((words & vec2u(EVEN_BYTES)) << vec2u(8)) | ((words >> vec2u(8)) & vec2u(EVEN_BYTES));
    return (swapped << vec2u(16)) | (swapped >> vec2u(16));
}
