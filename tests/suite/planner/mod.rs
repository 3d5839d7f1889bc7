//! Tests of maps, shaping and conversions against the float64 model.

mod convert;
mod curvature;
mod game_maps;
mod integrate;
mod learned;
mod material;
mod occlusion;
mod packed;
mod scene;
mod shaping;
mod terrain;
