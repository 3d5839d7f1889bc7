//! The library's modules form layers without cycles. The programs see only the public API.

use std::fs;
use std::path::{Path, PathBuf};

/// The top-level modules, lowest layer first. Modules in one layer do not import each other.
const LAYERS: &[&[&str]] = &[
    &["types", "simd"],
    &["settings"],
    &["stages", "io"],
    &["graph"],
    &["cpu", "gpu", "planner"],
    &["analysis"],
    &["engine", "generator"],
    &["batch"],
    &["cli"],
];

/// The modules that `cli` may name. Like a separate crate, it imports every other item from the crate root.
const PUBLIC_MODULES: &[&str] = &["io", "engine", "batch"];

fn find_layer(module: &str) -> Option<usize> {
    LAYERS.iter().position(|modules| modules.contains(&module))
}

fn list_rust_files(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| list_rust_files(&entry.unwrap().path())).collect(),
        Err(_) => {
            path.extension().filter(|&extension| extension == "rs").map(|_| path.to_owned()).into_iter().collect()
        }
    }
}

/// Each line of `source` in `module` that names a module of the same or a higher layer, or an item of the crate root.
/// Comments may link to anything, and unit tests, which end a file, may import anything.
fn list_violations<'a>(module: &str, source: &'a str) -> Vec<&'a str> {
    let layer = find_layer(module).unwrap_or_else(|| panic!("module `{module}` is missing from LAYERS"));
    let is_allowed = |prefix: &str, path: &str| {
        let imported = path.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
        match (module, prefix) {
            ("cli", "crate::") => imported == module,
            ("cli", _) => find_layer(imported).is_none() || PUBLIC_MODULES.contains(&imported),
            (_, "crate::") => imported == module || find_layer(imported).is_some_and(|other| other < layer),
            _ => false,
        }
    };
    let lines = source.lines().take_while(|line| *line != "mod tests {" && *line != "#![cfg(test)]");
    let code = lines.filter(|line| !line.trim_start().starts_with("//"));
    let has_violation = |line: &&str| {
        let mut paths = line
            .match_indices("crate::")
            .chain(line.match_indices("normalsmith::"))
            .filter(|&(index, _)| !line[..index].ends_with('_'));
        paths.any(|(index, prefix)| !is_allowed(prefix, &line[index + prefix.len()..]))
    };
    code.filter(has_violation).collect()
}

#[test]
fn modules_import_only_from_lower_layers() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut violations, mut file_count) = (Vec::new(), 0);
    for path in list_rust_files(&root) {
        let module = Path::new(path.strip_prefix(&root).unwrap().iter().next().unwrap()).file_stem().unwrap();
        if module != "lib" && module != "bin" {
            let source = fs::read_to_string(&path).unwrap();
            let lines = list_violations(module.to_str().unwrap(), &source);
            violations.extend(lines.iter().map(|line| format!("{}: {}", path.display(), line.trim())));
            file_count += 1;
        }
    }
    assert!(file_count > LAYERS.len(), "found only {file_count} source files");
    assert!(violations.is_empty(), "imports that break the layers:\n{}", violations.join("\n"));
}

#[test]
fn layer_check_rejects_upward_sibling_and_root_imports() {
    for import in ["use crate::engine::Job;", "use crate::cpu::Cpu;", "use crate::Size;", "use crate::{Size, Rect};"] {
        assert_eq!(list_violations("gpu", import), [import]);
    }
    assert!(list_violations("gpu", "use crate::graph::Pass;\nuse crate::gpu::Gpu;\n/// [crate::engine]").is_empty());
}

#[test]
fn layer_check_restricts_cli_to_public_paths() {
    for import in ["use crate::batch::Job;", "use normalsmith::settings::MapRequest;"] {
        assert_eq!(list_violations("cli", import), [import]);
    }
    assert!(list_violations("cli", "use crate::cli::setup;\nuse normalsmith::{Size, io};").is_empty());
}
