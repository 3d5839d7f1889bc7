// Keeps x² + y² ≤ 1 in every decoded texel, for engines that rebuild z with an unclamped square root.

// The disk radius in position units: 1/210 of a code, measured from 127.5. Palettes of 3, 5, 7 and 15 steps all
// decode to integer positions.
const DISK_RADIUS = 255 * 105;
// Decoders expand a 5- or 6-bit endpoint by bit replication or by division, which differ by at most 5/7 of a code.
const DISK_COLOUR_MARGIN = 150;
// The shrink that moves every endpoint to the centre.
const DISK_MAX_SHRINK = 128;

// The palettes of x and y. Vectors in this file hold the values of the x and y channels, in that order.
struct DiskPalettes {
    x: Palette,
    y: Palette,
}

// Both palettes in the position units of `DISK_RADIUS`.
struct DiskScaledPalettes {
    origin: vec2i,
    stride: vec2i,
    margin: vec2i,
}

struct DiskRepair {
    palettes: DiskPalettes,
    // `MAX_COST` if a texel has no candidate inside the disk.
    error: i32,
    // Whether any texel was outside.
    was_repaired: bool,
}

fn disk_is_colour(bits: vec2u) -> vec2<bool> {
    return (bits == vec2u(5)) | (bits == vec2u(6));
}

// A conservative test: whether a corner of the endpoints' bounding box is outside the disk.
fn disk_may_exceed(palettes: DiskPalettes, bits: vec2u) -> bool {
    let first = 2 * vec2i(palettes.x.first, palettes.y.first) - 255;
    let last = 2 * vec2i(palettes.x.last, palettes.y.last) - 255;
    let max_distance = max(abs(first), abs(last)) + 2 * vec2i(disk_is_colour(bits));
    return dot(max_distance, max_distance) > 255 * 255;
}

// Constrains a block to the disk. The search ends when it has a solution and the shrink has reached `shrink_limit`,
// or when no index needs repair.
fn disk_constrain_palettes(
    fitted: DiskPalettes,
    x_codes: Texels,
    y_codes: Texels,
    bits: vec2u,
    shrink_limit: i32,
) -> DiskPalettes {
    var best = fitted;
    var min_error = MAX_COST;
    var shrink = 0;
    loop {
        let candidate = DiskPalettes(
            disk_shrink_endpoints(fitted.x, bits.x, shrink),
            disk_shrink_endpoints(fitted.y, bits.y, shrink),
        );
        let result = disk_repair_indices(candidate, x_codes, y_codes, bits);
        if result.error < min_error {
            min_error = result.error;
            best = result.palettes;
        }
        let is_active = result.was_repaired && (min_error == MAX_COST || shrink < shrink_limit);
        if shrink == DISK_MAX_SHRINK || !is_active {
            break;
        }
        shrink = min(shrink + max(shrink / 2, 1), DISK_MAX_SHRINK);
    }
    return best;
}

// Moves both endpoints towards the centre by `shrink` / `DISK_MAX_SHRINK` of their distance.
fn disk_shrink_endpoints(palette: Palette, bits: u32, shrink: i32) -> Palette {
    var endpoints = vec2i(palette.first, palette.last);
    if bits != 0 {
        endpoints -= ((2 * endpoints - 255) * shrink + 128) >> vec2u(8);
        if bits != 8 {
            endpoints.x = endpoint_expand(endpoint_quantise(4 * endpoints.x, bits), bits);
            endpoints.y = endpoint_expand(endpoint_quantise(4 * endpoints.y, bits), bits);
        }
    }
    return Palette(palette.indices, endpoints.x, endpoints.y, palette.step_count);
}

// The error of a texel with these indices, or `MAX_COST` if it is outside the disk.
fn disk_compute_texel_error(scaled: DiskScaledPalettes, indices: vec2i, codes: vec2i) -> i32 {
    let position = scaled.origin + scaled.stride * indices;
    let max_distance = abs(position) + scaled.margin;
    let residual = abs(position + DISK_RADIUS - codes * 210) >> vec2u(4);
    return select(dot(residual, residual), MAX_COST, dot(max_distance, max_distance) > DISK_RADIUS * DISK_RADIUS);
}

// Replaces the indices of each texel outside the disk by the best of three candidates.
fn disk_repair_indices(palettes: DiskPalettes, x_codes: Texels, y_codes: Texels, bits: vec2u) -> DiskRepair {
    let first = vec2i(palettes.x.first, palettes.y.first);
    let step_count = vec2i(palettes.x.step_count, palettes.y.step_count);
    let stride = (vec2i(palettes.x.last, palettes.y.last) - first) * (210 / step_count);
    let margin = DISK_COLOUR_MARGIN * vec2i(disk_is_colour(bits));
    let scaled = DiskScaledPalettes(first * 210 - DISK_RADIUS, stride, margin);
    let shares_indices = all(disk_is_colour(bits));
    var result = DiskRepair(palettes, 0, false);
    for (var texel = 0u; texel < 16; texel++) {
        let codes = vec2i(texels_get(x_codes, texel), texels_get(y_codes, texel));
        let indices = vec2i(texels_get(palettes.x.indices, texel), texels_get(palettes.y.indices, texel));
        var min_error = disk_compute_texel_error(scaled, indices, codes);
        if min_error == MAX_COST {
            result.was_repaired = true;
            let ascends_outward = ((scaled.origin + stride * indices) ^ stride) >= vec2i(0);
            let inward = clamp(select(indices + 1, indices - 1, ascends_outward), vec2i(0), step_count);
            var best = indices;
            for (var change_mask = 1; change_mask < 4; change_mask++) {
                let independent = select(indices, inward, vec2((change_mask & 1) != 0, (change_mask & 2) != 0));
                let candidate = select(independent, vec2i(indices.x ^ change_mask), shares_indices);
                let error = disk_compute_texel_error(scaled, candidate, codes);
                best = select(best, candidate, error < min_error);
                min_error = min(min_error, error);
            }
            result.palettes.x.indices ^= texels_from_value(best.x ^ indices.x, texel);
            result.palettes.y.indices ^= texels_from_value(best.y ^ indices.y, texel);
        }
        result.error += min(min_error, MAX_COST - result.error);
    }
    return result;
}

// Moves the texels that `mask` selects towards the centre, by `shrink` / `DISK_MAX_SHRINK` of their distance.
fn disk_shrink_texels(codes: Texels, mask: Texels, shrink: i32) -> Texels {
    var moved = Texels();
    for (var column = 0u; column < 4; column++) {
        let values = texels_get_column(codes, column);
        moved |= texels_from_column(values - (((2 * values - 255) * shrink + 127) >> vec4u(8)), column);
    }
    return (moved & mask) | (codes & ~mask);
}
