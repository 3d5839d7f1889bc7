//! Jobs on a caller's device, encoder and textures.

mod analysis_key;
mod atlas;
mod convert;
mod errors;
mod fixture;
mod formats;
mod frames;
mod packed;
mod sizes;
mod styles;
mod updates;
