//! Errors, as variants with typed fields. No message names a flag or a widget: each front end adds its own [`Hint`]s.

mod device;
mod format;
mod image;
mod input;
mod setting;
mod terrain;
mod texture;

pub use device::DeviceError;
pub use format::FormatError;
pub use image::ImageError;
pub use input::InputError;
pub use setting::SettingError;
pub use terrain::TerrainError;
pub use texture::{TextureError, TextureRole};

/// The result of a call into this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a job failed.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An option is out of range, or conflicts with another.
    #[error(transparent)]
    Setting(#[from] SettingError),
    /// The input does not suit the options.
    #[error(transparent)]
    Input(#[from] InputError),
    /// An image, a buffer or a tile set has invalid dimensions.
    #[error(transparent)]
    Image(#[from] ImageError),
    /// The ground scale of a terrain cannot be established.
    #[error(transparent)]
    Terrain(#[from] TerrainError),
    /// A file format cannot store the map.
    #[error(transparent)]
    Format(#[from] FormatError),
    /// A caller's GPU texture has the wrong format, size or usage.
    #[error(transparent)]
    Texture(#[from] TextureError),
    /// There is no suitable GPU, or it failed.
    #[error(transparent)]
    Device(#[from] DeviceError),
}

/// A change of one option that would avoid an error or a warning.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hint {
    /// The option's key, in kebab-case, such as `input-green`.
    pub option: &'static str,
    /// The value to give it. `None`: the option is a switch, or only the user knows the value.
    pub value: Option<String>,
}

impl Hint {
    /// Suggests an option without a value.
    pub fn new(option: &'static str) -> Self {
        Self { option, value: None }
    }

    /// Suggests a value for an option.
    pub fn with_value(option: &'static str, value: impl ToString) -> Self {
        Self { option, value: Some(value.to_string()) }
    }
}

impl Error {
    /// The key of the option that is at fault, if one is.
    pub fn get_option(&self) -> Option<&'static str> {
        match self {
            Self::Setting(error) => error.get_option(),
            Self::Input(error) => error.get_option(),
            Self::Image(error) => error.get_option(),
            Self::Format(error) => error.get_option(),
            Self::Texture(error) => error.get_option(),
            Self::Terrain(_) | Self::Device(_) => None,
        }
    }

    /// Alternative changes of options that would avoid it, the best first.
    pub fn list_hints(&self) -> Vec<Hint> {
        match self {
            Self::Setting(error) => error.list_hints(),
            Self::Input(error) => error.list_hints(),
            Self::Image(error) => error.list_hints(),
            Self::Terrain(error) => error.list_hints(),
            Self::Format(error) => error.list_hints(),
            Self::Device(error) => error.list_hints(),
            Self::Texture(_) => Vec::new(),
        }
    }
}
