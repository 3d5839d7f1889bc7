//! Tests of the stages' arithmetic against the float64 model.

mod accuracy;
mod codecs;
mod narrow;
