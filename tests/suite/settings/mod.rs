//! The option table, and the validation of settings.

mod config;
mod engines;
