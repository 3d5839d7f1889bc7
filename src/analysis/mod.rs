//! Image analysis: an image and an [`AnalysisKey`](crate::settings::AnalysisKey) give a
//! [`Resolved`](crate::settings::Resolved).
//!
//! `analyze` reads pixels and sees only the key. `resolve` applies the other settings and reads no pixels.

mod albedo;
mod analyze;
mod atlas;
mod blend;
mod colors;
mod coverage;
mod detect;
mod identify;
mod range;
mod relief;
mod resolve;
mod scan;
mod seams;
mod shaping;
mod statistics;
mod style;

pub(crate) use atlas::{compute_gutter_texels, resolve_packed_cells};
pub use detect::{detect, detect_encoding};
