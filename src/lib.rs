//! Normal maps from height maps and photos, with identical bytes on every GPU and CPU.
//!
//! [`generate`] computes the maps of one image in memory from its [`Settings`], and a [`Generator`] reuses a device
//! across images. [`config`] sets options by name. With the corresponding Cargo features, `io` reads and writes image
//! files, `batch` processes directories, and `engine` updates textures on the caller's wgpu device.

#[cfg(target_endian = "big")]
compile_error!("texels are read and written as little-endian words");

#[cfg(feature = "cli")]
extern crate self as normalsmith;
#[cfg(wgpu = "29")]
pub extern crate wgpu29 as wgpu;
#[cfg(wgpu = "30")]
pub extern crate wgpu30 as wgpu;
#[cfg(wgpu = "31")]
pub extern crate wgpu31 as wgpu;

/// Includes the documentation pages, so that `cargo test` runs their code as doctests.
#[cfg(all(doctest, gpu, feature = "io"))]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/library.md")]
#[doc = include_str!("../docs/conversion.md")]
#[doc = include_str!("../docs/gltf.md")]
#[doc = include_str!("../docs/realtime.md")]
struct DocumentationTests;

mod analysis;
#[cfg(feature = "io")]
pub mod batch;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod cpu;
#[cfg(gpu)]
pub mod engine;
mod generator;
#[cfg(gpu)]
mod gpu;
mod graph;
#[cfg(feature = "io")]
pub mod io;
mod planner;
mod settings;
mod simd;
mod stages;
mod types;

pub use analysis::{detect, detect_encoding};
pub use generator::{
    Comparison, Difference, Generator, Inspection, LevelBuffer, MapBuffer, MapLayout, Maps, Normals, TileSet, Tilt,
    Timings, generate,
};
#[cfg(feature = "io")]
pub use generator::{FormatCost, FormatCosts};
#[cfg(all(gpu, target_arch = "wasm32"))]
pub use gpu::Suspender;
#[cfg(gpu)]
pub use gpu::{Adapter, adapters};
pub use settings::config::{self, JobConfig};
pub use settings::{
    Albedo, Alpha, AnalysisKey, Animation, Backend, Blend, Cavity, CellEdges, Channel, ChannelSource, ColorRange,
    Compression, Content, Curvature, Detail, Encoding, EncodingHints, Export, Faults, GreenSource, HeightLayer,
    Identity, Input, Kernel, Kind, Length, Levels, Lighting, Map, Metallic, NamedContent, Occlusion, Options,
    OutputSize, PackedChannel, Preset, Resolved, Roughness, RoughnessBase, Settings, Shape, Shaping, Statistics, Step,
    Storage, Strength, Style, Terrain, TexelShape, TileOrigin, green_from_name, replace_green_token,
};
pub use simd::Vectors;
pub use types::{
    BlockFormat, Channels, Component, Depth, DeviceError, Edge, Error, Format, FormatError, Green, Hint, Image,
    ImageError, ImageView, InputError, LayerShape, LayeredTexture, Layout, Level, Orientation, Quality, Rect, Result,
    Sample, SampleType, Samples, SettingError, Size, Swizzle, TerrainError, Texture, TextureError, TextureRole,
};
