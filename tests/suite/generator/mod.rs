//! Atlases, tile sets and comparisons.

pub mod atlas;
mod compare;
mod gutters;
mod sizes;
mod tileset;
