//! How heights are read from an image, and how their gradient is computed.

/// The channel that stores the height.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Channel {
    /// 0.2126 R + 0.7152 G + 0.0722 B of the stored values.
    #[default]
    Luma,
    /// Red, or the value of a greyscale image.
    Red,
    /// Green, or the value of a greyscale image.
    Green,
    /// Blue, or the value of a greyscale image.
    Blue,
    /// Alpha, which then marks no holes.
    Alpha,
    /// Terrarium tiles: 256 R + G + B / 256 − 32768 metres, from 8-bit codes.
    Terrarium,
    /// Mapbox Terrain-RGB tiles: (65536 R + 256 G + B) / 10 − 10000 metres, from 8-bit codes.
    TerrainRgb,
}

impl Channel {
    /// The encoding, if red, green and blue are the bytes of one elevation.
    pub(crate) fn get_elevation_encoding(self) -> Option<ElevationEncoding> {
        match self {
            Self::Terrarium => Some(ElevationEncoding { min_metres: -32768.0, codes_per_metre: 256.0 }),
            Self::TerrainRgb => Some(ElevationEncoding { min_metres: -10000.0, codes_per_metre: 10.0 }),
            _ => None,
        }
    }
}

/// The mapping between metres and the 24-bit code 65536 R + 256 G + B.
#[derive(Debug, Clone, Copy)]
pub(crate) struct ElevationEncoding {
    /// The elevation of code 0.
    pub min_metres: f64,
    pub codes_per_metre: f64,
}

impl ElevationEncoding {
    /// The code that is nearest to `metres`.
    pub fn to_code(self, metres: f32) -> f32 {
        libm::round((f64::from(metres) - self.min_metres) * self.codes_per_metre) as f32
    }

    pub fn to_metres(self, code: i32) -> f32 {
        (f64::from(code) / self.codes_per_metre + self.min_metres) as f32
    }
}

/// The gradient kernel: the weights of the three central differences across a texel.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Kernel {
    /// 3, 10, 3: the most isotropic.
    #[default]
    Scharr,
    /// 1, 2, 1.
    Sobel,
    /// 1, 1, 1.
    Prewitt,
    /// 0, 1, 0.
    Central,
}

/// The meaning of an input's alpha channel. The swizzle can copy alpha to the output in both cases.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Alpha {
    /// Coverage: texels with alpha 0 are holes.
    Mask,
    /// Unrelated data, such as gloss.
    Ignore,
}
