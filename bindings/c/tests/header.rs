//! The committed header is what cbindgen generates.

use std::path::Path;

#[test]
fn header_is_current() {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(directory.join("cbindgen.toml")).unwrap();
    let bindings =
        cbindgen::Builder::new().with_config(config).with_src(directory.join("src/lib.rs")).generate().unwrap();
    let (path, mut expected) = (directory.join("include/normalsmith.h"), Vec::new());
    bindings.write(&mut expected);
    if std::env::var_os("NORMALSMITH_UPDATE_HEADER").is_some() {
        std::fs::write(&path, &expected).unwrap();
    }
    let actual = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    assert!(actual.as_bytes() == expected, "{} is outdated; set NORMALSMITH_UPDATE_HEADER=1", path.display());
}
