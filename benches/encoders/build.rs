//! intel_tex_2 needs the C++ runtime on Linux, but does not link it.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        println!("cargo::rustc-link-lib=stdc++");
    }
}
