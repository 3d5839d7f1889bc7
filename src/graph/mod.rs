//! Graphs of planes and stages, the passes that compute them, and the driver that partitions them into tiles.

mod driver;
#[cfg(gpu)]
mod fusion;
pub(crate) mod partition;
mod pixels;
mod planes;
mod program;
mod source;

pub(crate) use driver::{Driver, Executor};
#[cfg(gpu)]
pub(crate) use fusion::{BLUR_RADII, Kernel, Template};
pub(crate) use pixels::{InputPlane, Pixels, Sink};
pub(crate) use planes::{Graph, Origin, Plane, PlaneId};
pub(crate) use program::{Operand, Pass, Program, RequiredRegions};
pub(crate) use source::{ImageSource, Source};
