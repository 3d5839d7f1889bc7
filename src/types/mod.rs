//! Plain data that every layer shares: geometry, images, textures and errors.

mod container;
mod depth;
mod edge;
mod error;
mod geometry;
mod grey_component;
mod image;
pub(crate) mod memory;
mod orientation;
mod plane;
mod span;
mod swizzle;
mod texture;

pub use container::Container;
pub use depth::Depth;
pub use edge::Edge;
pub(crate) use edge::{HOLE, reflect_height, reflect_narrow_height};
pub use error::{
    DeviceError, Error, FormatError, Hint, ImageError, InputError, Result, SettingError, TerrainError, TextureError,
    TextureRole,
};
pub(crate) use geometry::MAX_SIDE;
pub use geometry::{Rect, Size};
pub(crate) use grey_component::GreyComponent;
pub use image::{Channels, Image, ImageView, Layout, Sample, SampleType, Samples};
pub use orientation::Orientation;
pub(crate) use plane::{ChannelType, PlaneDescriptor, Texel};
pub(crate) use span::{Region, Span, Spans, Window, X, Y};
pub use swizzle::{Component, Green, Swizzle};
pub(crate) use texture::{AlphaBlock, Codec};
pub use texture::{BlockFormat, Format, LayerShape, LayeredTexture, Level, Quality, Texture};
