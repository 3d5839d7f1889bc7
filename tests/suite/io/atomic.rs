//! Atomic file output.

use std::fs;
use std::io::{Error, Write};
use std::path::Path;

use normalsmith::Hint;
use normalsmith::io::{FileError, FileErrorKind, write_atomically};

fn write_text(path: &Path, replace: bool, text: &str) -> Result<(), FileError> {
    write_atomically(path, replace, |file| file.write_all(text.as_bytes()))
}

fn count_entries(directory: &Path) -> usize {
    fs::read_dir(directory).unwrap().count()
}

#[test]
fn write_replaces_file_only_on_request() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("map.png");
    write_text(&path, false, "first").unwrap();
    let error = write_text(&path, false, "second").unwrap_err();
    assert!(error.to_string().contains("map.png"), "{error}");
    assert_eq!(error.list_hints(), [Hint::new("overwrite"), Hint::new("skip-existing")]);
    assert_eq!(fs::read(&path).unwrap(), b"first");
    write_text(&path, true, "third").unwrap();
    assert_eq!((fs::read(&path).unwrap(), count_entries(directory.path())), (b"third".to_vec(), 1));
}

#[test]
fn write_preserves_concurrently_created_file() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("map.png");
    let error = write_atomically(&path, false, |_| fs::write(&path, "concurrent")).unwrap_err();
    assert!(matches!(error.kind, FileErrorKind::Exists));
    assert_eq!((fs::read(&path).unwrap(), count_entries(directory.path())), (b"concurrent".to_vec(), 1));
}

#[test]
fn failed_write_preserves_target_and_leaves_no_temporary() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("map.png");
    fs::write(&path, "earlier").unwrap();
    let result = write_atomically(&path, true, |file| file.write_all(b"half").and(Err(Error::other("disk full"))));
    assert!(result.unwrap_err().to_string().contains("disk full"));
    assert_eq!((fs::read(&path).unwrap(), count_entries(directory.path())), (b"earlier".to_vec(), 1));
    assert!(matches!(write_text(directory.path(), true, "").unwrap_err().kind, FileErrorKind::Write(_)));
    assert!(matches!(
        write_text(&directory.path().join("no/map.png"), true, "").unwrap_err().kind,
        FileErrorKind::Write(_)
    ));
}

#[cfg(unix)]
#[test]
fn write_uses_default_or_existing_permissions() {
    use std::os::unix::fs::PermissionsExt;
    let directory = tempfile::tempdir().unwrap();
    let [reference, path] = ["reference", "map.png"].map(|name| directory.path().join(name));
    let get_mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    fs::write(&reference, "").unwrap();
    write_text(&path, false, "new").unwrap();
    assert_eq!(get_mode(&path), get_mode(&reference));
    fs::set_permissions(&path, fs::Permissions::from_mode(0o604)).unwrap();
    write_text(&path, true, "newer").unwrap();
    assert_eq!(get_mode(&path), 0o604);
}

#[cfg(unix)]
#[test]
fn write_follows_symbolic_link() {
    let directory = tempfile::tempdir().unwrap();
    let link = directory.path().join("link.png");
    fs::create_dir(directory.path().join("store")).unwrap();
    std::os::unix::fs::symlink("store/map.png", &link).unwrap();
    for text in ["created", "replaced"] {
        write_text(&link, true, text).unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read_to_string(directory.path().join("store/map.png")).unwrap(), text);
    }
}
