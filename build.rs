//! Sets `cfg(gpu)` when any version of wgpu is chosen, and `cfg(wgpu = "N")` to the one that is used.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(gpu)");
    println!(r#"cargo::rustc-check-cfg=cfg(wgpu, values("29", "30", "31"))"#);
    // 30 comes last, as it is the default and may be on without anyone having asked for it.
    let chosen = |version: &&str| std::env::var_os(format!("CARGO_FEATURE_WGPU_{version}")).is_some();
    if let Some(version) = ["31", "29", "30"].into_iter().find(chosen) {
        println!("cargo::rustc-cfg=gpu");
        println!(r#"cargo::rustc-cfg=wgpu="{version}""#);
    }
}
