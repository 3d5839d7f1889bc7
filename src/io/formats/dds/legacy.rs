//! Repairs the DDS headers that old tools and games wrote, and rewrites their aliases to standard formats.

use std::io::{self, Read};

use dds::Format;
use dds::header::{FourCC, PixelFormatFlags as Flags, RawHeader, RawPixelFormat};

const HEADER_BYTES: usize = 124;
const PIXEL_FORMAT_BYTES: u32 = 32;
/// The offsets of the pixel format's flags and FourCC in the header.
const FLAGS_OFFSET: usize = 76;
const FOUR_CC_OFFSET: usize = 80;
/// DirectDraw's `DDPF_ALPHAPREMULT`.
const PREMULTIPLIED_FLAG: u32 = 0x8000;
const RESOURCE_DIMENSION_2D: u32 = 3;
const ALPHA_MODE_PREMULTIPLIED: u32 = 2;
const ALPHA_MODE_OPAQUE: u32 = 3;
const ALPHA_MODE_CUSTOM: u32 = 4;

/// What a header declares about its fourth channel.
#[derive(Clone, Copy, PartialEq)]
pub enum AlphaMeaning {
    Straight,
    Premultiplied,
    Data,
}

/// Reads the header that follows the signature, and repairs it.
pub fn read_repaired_header(input: &mut impl Read) -> io::Result<(RawHeader, AlphaMeaning)> {
    let mut bytes = [0; HEADER_BYTES];
    input.read_exact(&mut bytes)?;
    // Without its flag, the DX10 extension would not be read.
    if bytes[FOUR_CC_OFFSET..].starts_with(b"DX10") {
        bytes[FLAGS_OFFSET] |= Flags::FOURCC.bits() as u8;
    }
    let mut header = RawHeader::read(&mut bytes.chain(input))?;
    // Neither size varies, so a wrong one is a slip of the writer.
    (header.size, header.pixel_format.size) = (HEADER_BYTES as u32, PIXEL_FORMAT_BYTES);
    let format = &mut header.pixel_format;
    let is_flagged_premultiplied = format.flags.bits() & PREMULTIPLIED_FLAG != 0;
    // Among others, this removes NVIDIA's flags for normal maps and sRGB.
    format.flags = Flags::from_bits_truncate(format.flags.bits());

    let meaning = if let Some(extension) = &mut header.dx10 {
        extension.dxgi_format = resolve_dxgi_alias(extension.dxgi_format);
        extension.resource_dimension = RESOURCE_DIMENSION_2D;
        extension.array_size = extension.array_size.max(1);
        match extension.misc_flags2 & 0b111 {
            ALPHA_MODE_PREMULTIPLIED => AlphaMeaning::Premultiplied,
            ALPHA_MODE_OPAQUE | ALPHA_MODE_CUSTOM => AlphaMeaning::Data,
            _ => AlphaMeaning::Straight,
        }
    } else {
        repair_four_cc(format).unwrap_or_else(|| repair_masks(format))
    };
    Ok((header, if is_flagged_premultiplied { AlphaMeaning::Premultiplied } else { meaning }))
}

/// The normalized or float format with the same bits as an integer, typeless or depth `DXGI_FORMAT`.
fn resolve_dxgi_alias(format: u32) -> u32 {
    match format {
        // The UINT forms of R16G16B16A16, R10G10B10A2, R16G16, R8G8, R16, R8 and R8G8B8A8.
        12 | 25 | 36 | 50 | 57 | 62 => format - 1,
        30 => format - 2,
        // D32_FLOAT, R8G8_TYPELESS and D16_UNORM.
        40 | 48 | 55 => format + 1,
        _ => format,
    }
}

/// Returns `None` if masks describe the format, which includes the `D3DFORMAT` numbers that are rewritten to masks.
fn repair_four_cc(format: &mut RawPixelFormat) -> Option<AlphaMeaning> {
    let has_masks =
        format.rgb_bit_count != 0 && format.flags.difference(Flags::ALPHAPIXELS | Flags::FOURCC) != Flags::empty();
    if format.four_cc == FourCC::NONE || has_masks && !format.flags.contains(Flags::FOURCC) {
        format.flags.remove(Flags::FOURCC);
        format.four_cc = FourCC::NONE;
        return None;
    }
    if let Some((flags, rgb_bit_count, masks)) = get_d3d_format_masks(format.four_cc.0) {
        (format.flags, format.rgb_bit_count) = (flags, rgb_bit_count);
        [format.r_bit_mask, format.g_bit_mask, format.b_bit_mask, format.a_bit_mask] = masks;
        return None;
    }
    format.flags = Flags::FOURCC;
    // AMD's tools name a swizzle of DXT5 in the FourCC or in the bit count.
    let is_swizzle =
        |code: u32| matches!(&code.to_le_bytes(), b"xGBR" | b"RxBG" | b"RBxG" | b"xRBG" | b"RGxB" | b"xGxR" | b"A2D5");
    let (four_cc, meaning) = match &format.four_cc.0.to_le_bytes() {
        b"DXT2" => (FourCC::DXT3, AlphaMeaning::Premultiplied),
        b"DXT4" => (FourCC::DXT5, AlphaMeaning::Premultiplied),
        b"DXT5" if is_swizzle(format.rgb_bit_count) => (FourCC::DXT5, AlphaMeaning::Data),
        _ if is_swizzle(format.four_cc.0) => (FourCC::DXT5, AlphaMeaning::Data),
        b"A2XY" => (FourCC::BC5U, AlphaMeaning::Straight),
        b"AT1N" => (FourCC::ATI1, AlphaMeaning::Straight),
        b"AT2N" => (FourCC::ATI2, AlphaMeaning::Straight),
        // D3DFMT_Q16W16V16U16.
        [110, 0, 0, 0] => (format.four_cc, AlphaMeaning::Data),
        _ => (format.four_cc, AlphaMeaning::Straight),
    };
    format.four_cc = four_cc;
    Some(meaning)
}

/// The formats that predate the DX10 header under a FourCC of their own.
pub fn get_unofficial_format(four_cc: FourCC) -> Option<Format> {
    match &four_cc.0.to_le_bytes() {
        b"BC6H" => Some(Format::BC6H_UF16),
        b"BC7L" | b"BC7\0" => Some(Format::BC7_UNORM),
        _ => None,
    }
}

/// The flags, bit count and masks of a `D3DFORMAT`.
fn get_d3d_format_masks(format: u32) -> Option<(Flags, u32, [u32; 4])> {
    const BUMP_ALPHA: Flags = Flags::BUMP_DUDV.union(Flags::ALPHAPIXELS);
    Some(match format {
        20 => (Flags::RGB, 24, [0xff_0000, 0xff00, 0xff, 0]),
        21 => (Flags::RGBA, 32, [0xff_0000, 0xff00, 0xff, 0xff00_0000]),
        22 => (Flags::RGB, 32, [0xff_0000, 0xff00, 0xff, 0]),
        23 => (Flags::RGB, 16, [0xf800, 0x7e0, 0x1f, 0]),
        24 => (Flags::RGB, 16, [0x7c00, 0x3e0, 0x1f, 0]),
        25 => (Flags::RGBA, 16, [0x7c00, 0x3e0, 0x1f, 0x8000]),
        26 => (Flags::RGBA, 16, [0xf00, 0xf0, 0xf, 0xf000]),
        27 => (Flags::RGB, 8, [0xe0, 0x1c, 0x3, 0]),
        28 => (Flags::ALPHA, 8, [0, 0, 0, 0xff]),
        29 => (Flags::RGBA, 16, [0xe0, 0x1c, 0x3, 0xff00]),
        30 => (Flags::RGB, 16, [0xf00, 0xf0, 0xf, 0]),
        31 => (Flags::RGBA, 32, [0x3ff, 0xf_fc00, 0x3ff0_0000, 0xc000_0000]),
        32 => (Flags::RGBA, 32, [0xff, 0xff00, 0xff_0000, 0xff00_0000]),
        33 => (Flags::RGB, 32, [0xff, 0xff00, 0xff_0000, 0]),
        34 => (Flags::RGB, 32, [0xffff, 0xffff_0000, 0, 0]),
        35 => (Flags::RGBA, 32, [0x3ff0_0000, 0xf_fc00, 0x3ff, 0xc000_0000]),
        50 => (Flags::LUMINANCE, 8, [0xff, 0, 0, 0]),
        51 => (Flags::LUMINANCE_ALPHA, 16, [0xff, 0, 0, 0xff00]),
        52 => (Flags::LUMINANCE_ALPHA, 8, [0xf, 0, 0, 0xf0]),
        // V8U8, and CxV8U8, whose z is implied.
        60 | 117 => (Flags::BUMP_DUDV, 16, [0xff, 0xff00, 0, 0]),
        61 => (Flags::BUMP_LUMINANCE, 16, [0x1f, 0x3e0, 0xfc00, 0]),
        62 => (Flags::BUMP_LUMINANCE, 32, [0xff, 0xff00, 0xff_0000, 0]),
        63 => (Flags::BUMP_DUDV, 32, [0xff, 0xff00, 0xff_0000, 0xff00_0000]),
        64 => (Flags::BUMP_DUDV, 32, [0xffff, 0xffff_0000, 0, 0]),
        67 => (BUMP_ALPHA, 32, [0x3ff, 0xf_fc00, 0x3ff0_0000, 0xc000_0000]),
        // D16_LOCKABLE, D16 and L16.
        70 | 80 | 81 => (Flags::LUMINANCE, 16, [0xffff, 0, 0, 0]),
        _ => return None,
    })
}

/// Makes the masks and the bit count agree, and supplies missing masks.
fn repair_masks(format: &mut RawPixelFormat) -> AlphaMeaning {
    let RawPixelFormat { flags, rgb_bit_count: bits, r_bit_mask, g_bit_mask, b_bit_mask, a_bit_mask, .. } = *format;
    let has_alpha = flags.intersects(Flags::ALPHAPIXELS | Flags::ALPHA);
    let is_luminance = flags.contains(Flags::LUMINANCE);
    let has_colour_masks = r_bit_mask | g_bit_mask | b_bit_mask != 0;
    let is_alpha_outside = bits != 0 && a_bit_mask.checked_shr(bits).is_some_and(|excess| excess != 0);
    let masks = match (bits, a_bit_mask) {
        _ if flags.contains(Flags::PAL8) => [0; 4],
        // Pillow and GIMP write luminance masks that lie outside the texel.
        (8, 0xf0) if is_luminance => [0xf, 0, 0, 0xf0],
        (8 | 16, 0xff00) if is_luminance && (has_alpha || bits == 16) => [0xff, 0, 0, 0xff00],
        (16, _) if is_luminance && has_alpha && r_bit_mask != 0xffff => [0xff, 0, 0, 0xff00],
        (8, _) if is_luminance => [0xff, 0, 0, 0],
        (16, _) if is_luminance => [0xffff, 0, 0, 0],
        (8, _) if !has_colour_masks => [0, 0, 0, 0xff],
        (24, _) if !has_colour_masks => [0xff_0000, 0xff00, 0xff, 0],
        (32, _) if !has_colour_masks && flags.contains(Flags::RGB) => {
            [0xff_0000, 0xff00, 0xff, if has_alpha { 0xff00_0000 } else { 0 }]
        }
        _ if is_alpha_outside && bits > 8 => [r_bit_mask, g_bit_mask, b_bit_mask, 0],
        _ => [r_bit_mask, g_bit_mask, b_bit_mask, a_bit_mask],
    };
    [format.r_bit_mask, format.g_bit_mask, format.b_bit_mask, format.a_bit_mask] = masks;
    let used_bits = u32::BITS - masks.iter().fold(0u32, |all, mask| all | mask).leading_zeros();
    format.rgb_bit_count = bits.max(used_bits).min(u32::BITS + 1).next_multiple_of(8);
    if has_alpha { AlphaMeaning::Straight } else { AlphaMeaning::Data }
}
