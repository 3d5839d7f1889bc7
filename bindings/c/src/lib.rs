//! The C interface, over `normalsmith::batch::MemoryJob`. The doc comments of exported items become those of
//! `include/normalsmith.h`.

mod abi_version;
mod error;
mod files;
mod format;
mod input;
mod job;
mod options;
mod pointers;
mod result;
mod rows;
mod surface;

use std::ffi::c_char;

/// Returns the NORMALSMITH_ABI_VERSION of the loaded library.
#[unsafe(no_mangle)]
pub extern "C" fn normalsmith_get_abi_version() -> u32 {
    abi_version::NORMALSMITH_ABI_VERSION
}

/// Returns the release's version, such as "0.2.0", as a static string.
#[unsafe(no_mangle)]
pub extern "C" fn normalsmith_get_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
