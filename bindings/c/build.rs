//! Puts the ABI version in the name by which programs load the shared library.

#[path = "src/abi_version.rs"]
mod abi_version;

use abi_version::NORMALSMITH_ABI_VERSION as VERSION;

fn main() {
    println!("cargo::rerun-if-changed=src/abi_version.rs");
    let get_target_value = |name| std::env::var(format!("CARGO_CFG_TARGET_{name}")).unwrap_or_default();
    if get_target_value("VENDOR") == "apple" {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-install_name,@rpath/libnormalsmith_c.{VERSION}.dylib");
    } else if get_target_value("FAMILY") == "unix" {
        // `nodelete`: the worker threads outlive a `dlclose`, so their code must stay mapped.
        println!("cargo::rustc-link-arg-cdylib=-Wl,-soname,libnormalsmith_c.so.{VERSION},-z,nodelete");
        // The AVIF decoder defines dav1d's C functions, which would replace those of the host's own libdav1d.
        println!("cargo::rustc-link-arg-cdylib=-Wl,--exclude-libs,ALL");
    }
}
