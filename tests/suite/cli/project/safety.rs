//! A build loses no file, and counts no stale output as fresh.

use std::process::Stdio;

use super::{
    MANIFEST, PROJECT, SOURCES, create_custom_project, create_project, list_inputs, list_outputs, list_rebuilt,
    remove_file, write_heights,
};
use crate::cli::{CliFixture, ProcessOutput};

const HERO_NORMAL: &str = "out/art/sprites/hero_normal.png";

fn list_wall_names(count: usize) -> Vec<String> {
    (0..count).map(|index| format!("art/walls/{index}.png")).collect()
}

/// Asserts that the outputs are those of a build into an empty directory.
#[track_caller]
fn assert_equals_clean_build(fixture: &CliFixture) {
    let _ = std::fs::remove_dir_all(fixture.resolve_path("clean"));
    fixture.run("build -o clean");
    for name in list_outputs(fixture).split(' ').chain(["normalsmith-manifest.jsonl"]) {
        assert_eq!(fixture.read_file(format!("out/{name}")), fixture.read_file(format!("clean/{name}")), "{name}");
    }
}

#[test]
fn edited_output_is_replaced_or_pruned_only_with_overwrite() {
    let fixture = create_project();
    fixture.run("build");
    let cavity = fixture.read_file("out/art/sprites/hero_cavity.png");
    fixture.write_file(HERO_NORMAL, "edited");
    fixture.run_with_status(1, "build --check");
    write_heights(&fixture, SOURCES[0], 9);
    fixture
        .run_with_status(1, "build")
        .assert_stderr_contains("hero_normal.png: this file was edited")
        .assert_stderr_contains("--overwrite");
    assert_eq!(
        (fixture.read_file(HERO_NORMAL), fixture.read_file("out/art/sprites/hero_cavity.png")),
        (b"edited".to_vec(), cavity)
    );
    fixture.run("build --overwrite");
    assert_equals_clean_build(&fixture);

    fixture.write_file(HERO_NORMAL, "edited");
    fixture.write_file("out/notes.txt", "");
    [SOURCES[0], SOURCES[2]].iter().for_each(|name| remove_file(&fixture, name));
    fixture.run("build").assert_stderr_contains("3 orphaned");
    fixture.run_with_status(1, "build --prune");
    assert_eq!(list_outputs(&fixture), "art/sprites/hero_normal.png art/walls/brick_normal.dds notes.txt");
    assert!(!fixture.resolve_path("out/art/walls/old").exists());
    fixture.run("build --prune --overwrite");
    assert_eq!(list_outputs(&fixture), "art/walls/brick_normal.dds notes.txt");
}

#[test]
fn prune_removes_outputs_of_earlier_options_but_not_of_a_failed_input() {
    let fixture = create_project();
    fixture.run("build");
    fixture.write_file("normalsmith.toml", PROJECT.replace("dds", "tga"));
    fixture.write_file(SOURCES[1], "truncated");
    assert_eq!(list_inputs(&fixture.run_with_status(1, "build --prune --json"), "failed"), "brick.png");
    assert!(list_outputs(&fixture).ends_with("art/walls/brick_normal.dds art/walls/old/stone_normal.tga"));
    write_heights(&fixture, SOURCES[1], 9);
    fixture.run("build --prune");
    assert_equals_clean_build(&fixture);
}

#[test]
fn lost_manifest_adopts_equal_outputs_and_keeps_the_others() {
    for manifest in [None, Some(&b"\xff\x00{\"version\":1,\"inp"[..]), Some(b"")] {
        let fixture = create_project();
        fixture.run("build");
        let stale_output = fixture.read_file(HERO_NORMAL);
        manifest.map_or_else(|| remove_file(&fixture, MANIFEST), |bytes| fixture.write_file(MANIFEST, bytes));
        write_heights(&fixture, SOURCES[0], 9);
        fixture.run_with_status(1, "build --check");
        for built_names in ["brick.png stone.png", ""] {
            let output = fixture.run_with_status(1, "build --prune --json");
            assert_eq!([list_inputs(&output, "built"), list_inputs(&output, "failed")], [built_names, "hero.png"]);
        }
        assert_eq!(fixture.read_file(HERO_NORMAL), stale_output);
    }
}

#[test]
fn version_1_manifest_is_read_and_a_later_one_is_refused() {
    let fixture = create_project();
    // The XXH3 hash of no bytes.
    let hash = "99aa06d3014798d86001c324468d497f";
    let record = format!(
        r#"{{"version":1,"input":"gone.png","from":{{"program":"0.1.0","settings":"{hash}","inputs":{{"gone.png":"{hash}"}}}},"outputs":{{"old.png":"{hash}","../outside":"{hash}"}}}}"#
    );
    ["out/old.png", "outside"].iter().for_each(|name| fixture.write_file(name, ""));
    fixture.write_file(MANIFEST, record.replace(":1,", ":2,"));
    fixture.run_with_status(1, "build --prune").assert_stderr_contains("format version 2");
    assert_eq!(list_outputs(&fixture), "old.png");
    fixture.write_file(MANIFEST, record);
    fixture.run("build --prune");
    assert_eq!(["out/old.png", "outside"].map(|name| fixture.resolve_path(name).exists()), [false, true]);
}

#[test]
fn corrupt_hash_cache_is_ignored() {
    let fixture = create_project();
    fixture.run("build");
    std::thread::sleep(std::time::Duration::from_millis(30));
    fixture.run("build");
    let mut cache = fixture.read_file(".normalsmith/hashes");
    cache.iter_mut().skip(32).step_by(32).for_each(|byte| *byte ^= 1);
    fixture.write_file(".normalsmith/hashes", cache);
    assert_eq!(list_rebuilt(&fixture), "");
}

#[test]
fn killed_build_resumes_even_if_its_inputs_change() {
    let names = list_wall_names(24);
    let fixture = create_custom_project(PROJECT, &names.join(" "));
    for (round, line_count) in (0..).zip([1, 5, 2, 9]) {
        let mut child =
            fixture.build_command("build --json").stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let stdout = std::io::BufReader::new(child.stdout.as_mut().unwrap());
        assert_eq!(std::io::BufRead::lines(stdout).take(line_count).count(), line_count);
        child.kill().and_then(|()| child.wait()).unwrap();
        (0..).zip(&names).for_each(|(index, name)| write_heights(&fixture, name, 30 + round + index));
        assert_eq!(list_inputs(&fixture.run_with_status(1, "build --check --json"), "unchanged"), "");
    }
    fixture.run("build");
    assert_equals_clean_build(&fixture);
}

#[test]
fn concurrent_builds_generate_each_output_once() {
    let fixture = create_custom_project(PROJECT, &list_wall_names(12).join(" "));
    let spawn_build = |()| {
        fixture.build_command("build --prune --json").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    let outputs =
        [(); 3].map(spawn_build).map(|child| ProcessOutput::with_expected_status(child.wait_with_output().unwrap(), 0));
    assert_eq!(outputs.iter().map(|output| list_inputs(output, "built").split_whitespace().count()).sum::<usize>(), 12);
    assert_equals_clean_build(&fixture);
}

/// A limit on the file size fails writes as a full disk does: at first those of outputs, then those of the manifest.
#[cfg(unix)]
#[test]
fn failed_writes_leave_a_resumable_build() {
    let names = list_wall_names(8);
    let fixture = create_custom_project(PROJECT, &names.join(" "));
    for (seed, block_count) in [(20, 0), (30, 1), (40, 4)] {
        let script = format!("trap '' XFSZ; ulimit -f {block_count}; exec \"$0\" build");
        let mut command = std::process::Command::new("sh");
        command.args(["-c", &script, env!("CARGO_BIN_EXE_normalsmith")]).current_dir(fixture.resolve_path(""));
        ProcessOutput::with_expected_status(command.output().unwrap(), 1).assert_stderr_contains("File too large");
        fixture.run_with_status(1, "build --check");
        (0..).zip(&names).for_each(|(index, name)| write_heights(&fixture, name, seed + index));
    }
    fixture.run("build");
    assert_equals_clean_build(&fixture);
}

#[cfg(unix)]
#[test]
fn overwrite_never_replaces_an_input_behind_a_link() {
    let fixture = create_project();
    let source = fixture.read_file(SOURCES[1]);
    std::fs::create_dir_all(fixture.resolve_path("out/art/sprites")).unwrap();
    std::os::unix::fs::symlink(fixture.resolve_path(SOURCES[1]), fixture.resolve_path(HERO_NORMAL)).unwrap();
    fixture.run_with_status(1, "build --overwrite").assert_stderr_contains("also an input");
    assert_eq!(fixture.read_file(SOURCES[1]), source);
}

#[cfg(unix)]
#[test]
fn prune_keeps_outputs_whose_sources_are_behind_a_dangling_link() {
    let fixture = create_custom_project("[[rule]]\ninclude = 'art'", "share/a.png");
    std::os::unix::fs::symlink("share", fixture.resolve_path("art")).unwrap();
    fixture.run("build");
    std::fs::rename(fixture.resolve_path("share"), fixture.resolve_path("unmounted")).unwrap();
    fixture.run_with_status(1, "build --prune");
    assert_eq!(list_outputs(&fixture), "art/a_normal.png");
}

#[cfg(target_os = "linux")]
#[test]
fn names_that_are_not_unicode_stay_distinct() {
    let fixture = create_custom_project("[[rule]]\ninclude = 'art'", "a.png");
    let names = [b"art/\xe8.png", b"art/\xe9.png"]
        .map(|name| <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(name));
    names.iter().for_each(|name| fixture.write_file(name, fixture.read_file("a.png")));
    fixture.run("build");
    std::fs::remove_file(fixture.resolve_path(names[0])).unwrap();
    fixture.run("build --prune").assert_stderr_contains("1 unchanged, 1 pruned");
}
