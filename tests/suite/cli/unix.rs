//! Symbolic links, pipes, signals, and file names that are not Unicode.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::symlink;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

use normalsmith::{Channels, Size};

use super::{CliFixture, ProcessOutput};

#[test]
fn overwrite_and_collision_checks_follow_symlinks() {
    let fixture = CliFixture::with_ramps("a.png b.png");
    let original_bytes = fixture.read_file("a.png");
    symlink("a.png", fixture.resolve_path("a_normal.png")).unwrap();
    fixture.run_with_status(1, "a.png --overwrite").assert_stderr_contains("also an input");
    assert_eq!(fixture.read_file("a.png"), original_bytes);

    symlink("b_n.png", fixture.resolve_path("a_n.png")).unwrap();
    fixture.run_with_status(2, "a.png b.png --name {stem}_n --overwrite").assert_stderr_contains("would both write");
}

#[test]
fn scan_follows_symlinks_and_skips_cycles() {
    let fixture = CliFixture::with_ramps("art/a.png library/b.png");
    for (target, link) in
        [("../library", "art/shared"), (".", "art/cycle"), ("a.png", "art/alias.png"), ("missing", "art/x")]
    {
        symlink(target, fixture.resolve_path(link)).unwrap();
    }
    fixture.run("art -r -o out/");
    assert_eq!(fixture.list_files("out"), "a_normal.png alias_normal.png shared/b_normal.png");
    symlink("missing.png", fixture.resolve_path("art/dead.png")).unwrap();
    fixture
        .run_with_status(1, "art -r -o out/ --overwrite")
        .assert_stderr_contains("dead.png")
        .assert_stderr_contains("wrote 3 files");
}

/// macOS rejects such names.
#[cfg(target_os = "linux")]
#[test]
fn file_name_may_contain_invalid_unicode_and_control_characters() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    let fixture = CliFixture::new();
    fixture.write_png(OsStr::from_bytes(b"mur\xe9\x1b\".png"), Size::new(4, 4), Channels::Grey, |_, _, _| 0);
    fixture.write_file("list", b"mur\xe9\x1b\".png\n");
    let output = fixture.run("--files-from list --json");
    assert_eq!(output.parse_json_lines()[0]["outputs"][0], "mur\u{fffd}\u{1b}\"_normal.png");
    assert!(!output.stderr.contains('\x1b'));
    assert!(fixture.resolve_path(OsStr::from_bytes(b"mur\xe9\x1b\"_normal.png")).exists());
}

#[test]
fn job_continues_after_broken_pipe() {
    let fixture = CliFixture::with_ramps("art/a.png art/b.png");
    for arguments in ["art -o out/ --json", "art --dry-run", "completions bash"] {
        let create_broken_pipe = || std::io::pipe().unwrap().1;
        ProcessOutput::with_expected_status(
            fixture
                .build_command(arguments)
                .stdout(create_broken_pipe())
                .stderr(create_broken_pipe())
                .output()
                .unwrap(),
            0,
        );
    }
    assert_eq!(fixture.list_files("out"), "a_normal.png b_normal.png");
}

#[test]
fn interrupted_batch_leaves_complete_files_and_resumes() {
    let fixture = CliFixture::new();
    fixture.write_png("art/0.png", Size::new(200, 200), Channels::Grey, |x, y, _| (x * y) as u8);
    // The JSON reports of this many files exceed the pipe's buffer, so the run blocks until it is interrupted.
    let file_count = 400;
    (1..file_count).for_each(|index| symlink("0.png", fixture.resolve_path(format!("art/{index}.png"))).unwrap());

    let mut child = fixture.build_command("art -o out/ --json --quiet").stdout(Stdio::piped()).spawn().unwrap();
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success());
    assert_eq!(child.wait().unwrap().signal(), Some(2));

    fixture.run("art -o out/ --skip-existing");
    let (files, expected) = (fixture.list_files("out"), fixture.read_file("out/0_normal.png"));
    assert_eq!(files.split(' ').count(), file_count);
    assert!(files.split(' ').all(|name| fixture.read_file(format!("out/{name}")) == expected));
}
