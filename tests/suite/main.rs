//! The integration tests, as one binary so that they link once.

mod analysis;
#[cfg(feature = "cli")]
mod cli;
#[cfg(gpu)]
mod engine;
mod generator;
mod golden;
mod gpu;
#[cfg(feature = "io")]
mod io;
mod layers;
mod model;
mod normal_maps;
mod planner;
mod settings;
mod stages;
mod support;
