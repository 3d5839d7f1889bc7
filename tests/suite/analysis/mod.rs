//! Image analysis: detection, edges, alpha and height ranges.

mod detect;
mod identify;
mod resolve;
