//! Every backend gives the same bytes.

mod fusion;
mod parity;
