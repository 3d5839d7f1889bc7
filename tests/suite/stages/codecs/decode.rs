//! A reference decoder: the unrounded decode that the formats define. The benchmark in `benches/encoders` uses it too.

use normalsmith::{BlockFormat, Size};

/// One channel of a block, in row-major order, as codes.
type Texels = [f32; 16];

/// Decodes the red, green, blue and alpha of each texel, as fractional 8-bit codes.
pub fn decode_unrounded(format: BlockFormat, size: Size, bytes: &[u8]) -> Vec<[f32; 4]> {
    let blocks: Vec<_> = bytes.chunks(format.block_bytes()).map(|bytes| decode_block(format, bytes)).collect();
    let (width, height) = (size.width as usize, size.height as usize);
    let get_texel =
        |x: usize, y: usize| blocks[y / 4 * width.div_ceil(4) + x / 4].map(|values| values[y % 4 * 4 + x % 4]);
    (0..width * height).map(|index| get_texel(index % width, index / width)).collect()
}

/// The eight values of a BC4 block with the endpoints `first` and `second`.
pub fn build_bc4_palette(first: u8, second: u8) -> [f32; 8] {
    let interpolate =
        |step: f32, step_count: f32| (f32::from(first) * (step_count - step) + f32::from(second) * step) / step_count;
    if first > second {
        return [0.0, 7.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0].map(|step| interpolate(step, 7.0));
    }
    let [a, b, c, d, e, f] = [0.0, 5.0, 1.0, 2.0, 3.0, 4.0].map(|step| interpolate(step, 5.0));
    [a, b, c, d, e, f, 0.0, 255.0]
}

/// The eight values of an EAC block that starts with these two bytes.
pub fn build_eac_palette(base: u8, multiplier_and_table: u8) -> [f32; 8] {
    #[rustfmt::skip]
    const MODIFIERS: [[i32; 8]; 16] = [
        [-3, -6, -9, -15, 2, 5, 8, 14], [-3, -7, -10, -13, 2, 6, 9, 12], [-2, -5, -8, -13, 1, 4, 7, 12],
        [-2, -4, -6, -13, 1, 3, 5, 12], [-3, -6, -8, -12, 2, 5, 7, 11], [-3, -7, -9, -11, 2, 6, 8, 10],
        [-4, -7, -8, -11, 3, 6, 7, 10], [-3, -5, -8, -11, 2, 4, 7, 10], [-2, -6, -8, -10, 1, 5, 7, 9],
        [-2, -5, -8, -10, 1, 4, 7, 9], [-2, -4, -8, -10, 1, 3, 7, 9], [-2, -5, -7, -10, 1, 4, 6, 9],
        [-3, -4, -7, -10, 2, 3, 6, 9], [-1, -2, -3, -10, 0, 1, 2, 9], [-4, -6, -8, -9, 3, 5, 7, 8],
        [-3, -5, -7, -9, 2, 4, 6, 8],
    ];
    let step = (8 * i32::from(multiplier_and_table >> 4)).max(1);
    MODIFIERS[usize::from(multiplier_and_table & 15)]
        .map(|modifier| (8 * i32::from(base) + 4 + modifier * step).clamp(0, 2047) as f32 * 255.0 / 2047.0)
}

fn decode_block(format: BlockFormat, bytes: &[u8]) -> [Texels; 4] {
    let read_subblock = |index: usize| u64::from_le_bytes(bytes[8 * index..][..8].try_into().expect("eight bytes"));
    let decode_with_alpha = |alpha| {
        [
            decode_colour(read_subblock(1), 0),
            decode_colour(read_subblock(1), 1),
            decode_colour(read_subblock(1), 2),
            alpha,
        ]
    };
    match format {
        BlockFormat::Bc1 => [
            decode_colour(read_subblock(0), 0),
            decode_colour(read_subblock(0), 1),
            decode_colour(read_subblock(0), 2),
            [255.0; 16],
        ],
        BlockFormat::Bc2 => {
            decode_with_alpha(std::array::from_fn(|texel| ((read_subblock(0) >> (4 * texel)) & 15) as f32 * 17.0))
        }
        BlockFormat::Bc3 => decode_with_alpha(decode_bc4(read_subblock(0))),
        BlockFormat::Bc4 => [decode_bc4(read_subblock(0)), [0.0; 16], [0.0; 16], [255.0; 16]],
        BlockFormat::Bc5 => [decode_bc4(read_subblock(0)), decode_bc4(read_subblock(1)), [0.0; 16], [255.0; 16]],
        BlockFormat::EacR11 => [decode_eac(read_subblock(0)), [0.0; 16], [0.0; 16], [255.0; 16]],
        BlockFormat::EacRg11 => [decode_eac(read_subblock(0)), decode_eac(read_subblock(1)), [0.0; 16], [255.0; 16]],
        _ => panic!("no reference decoder for {format:?}"),
    }
}

fn decode_bc4(bits: u64) -> Texels {
    let values = build_bc4_palette(bits as u8, (bits >> 8) as u8);
    std::array::from_fn(|texel| values[(bits >> (16 + 3 * texel)) as usize & 7])
}

/// The indices are big-endian, and in column-major order.
fn decode_eac(bits: u64) -> Texels {
    let values = build_eac_palette(bits as u8, (bits >> 8) as u8);
    std::array::from_fn(|texel| values[(bits.swap_bytes() >> (45 - 3 * (texel % 4 * 4 + texel / 4))) as usize & 7])
}

/// Decodes one channel in four-colour mode, which suffices for an opaque BC1 block.
fn decode_colour(bits: u64, channel: usize) -> Texels {
    let (shift, bit_count) = [(11, 5), (5, 6), (0, 5)][channel];
    let endpoints = [bits >> shift, bits >> (16 + shift)].map(|endpoint| endpoint & ((1 << bit_count) - 1));
    let [a, b] = endpoints.map(|endpoint| ((endpoint << (8 - bit_count)) | (endpoint >> (2 * bit_count - 8))) as f32);
    let values = [a, b, (2.0 * a + b) / 3.0, (a + 2.0 * b) / 3.0];
    std::array::from_fn(|texel| values[(bits >> (32 + 2 * texel)) as usize & 3])
}
