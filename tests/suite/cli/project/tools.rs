//! Builds under other programs, and `--watch`.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use super::{PROJECT, SOURCES, create_custom_project, create_project, list_outputs, remove_file, write_heights};
use crate::cli::{CliFixture, ProcessOutput};

const PAGE: &str = include_str!("../../../../docs/projects.md");
/// Longer than a tick of the file system's clock.
const TIMESTAMP_TICK: Duration = Duration::from_millis(20);

/// Whether `tool` runs. With `NORMALSMITH_REQUIRE_TOOLS` it must.
fn has_tool(tool: &str) -> bool {
    let is_installed = Command::new(tool).arg("--version").output().is_ok();
    assert!(is_installed || std::env::var_os("NORMALSMITH_REQUIRE_TOOLS").is_none(), "{tool} is not installed");
    is_installed
}

/// The code block of the page that starts with `prefix`, where the first line is its language.
fn find_recipe(prefix: &str) -> &'static str {
    PAGE.split("```").find(|block| block.starts_with(prefix)).unwrap().split_once('\n').unwrap().1
}

fn run_script(fixture: &CliFixture, status: i32, script: &str) -> ProcessOutput {
    let directory = Path::new(env!("CARGO_BIN_EXE_normalsmith")).parent().unwrap();
    let mut command = Command::new("sh");
    command
        .env("PATH", format!("{}:{}", directory.display(), std::env::var("PATH").unwrap()))
        .env("HOME", fixture.resolve_path(""));
    ProcessOutput::with_expected_status(
        command.args(["-ec", script]).current_dir(fixture.resolve_path("")).output().unwrap(),
        status,
    )
}

#[test]
fn gnu_parallel_recipe_builds_everything() {
    if has_tool("parallel") {
        let fixture = create_custom_project(
            PROJECT,
            &Vec::from_iter((0..9).map(|index| format!("art/walls/{index}.png"))).join(" "),
        );
        run_script(&fixture, 0, find_recipe("sh\nparallel")).assert_stderr_contains("9 unchanged");
        assert_eq!(fixture.list_files("out").split(' ').count(), 11);
    }
}

#[test]
fn make_and_ninja_rebuild_only_after_a_change() {
    for (tool, file_name, failure_status) in
        [("make", "Makefile", 2), ("ninja", "build.ninja", 1)].into_iter().filter(|row| has_tool(row.0))
    {
        let fixture = create_project();
        write_heights(&fixture, "art/walls/a b#$c (1).png", 4);
        fixture.write_file(file_name, find_recipe(tool));
        let runs_build = || {
            std::thread::sleep(TIMESTAMP_TICK);
            let has_run = run_script(&fixture, 0, tool).stdout.contains("normalsmith build");
            std::thread::sleep(TIMESTAMP_TICK);
            has_run
        };
        let assert_builds = |change: &str| {
            assert!(runs_build(), "{tool}: {change}");
            fixture.run("build --check");
            // Ninja runs once more if a prerequisite is newer than the start of the command.
            assert!(!runs_build() || tool == "ninja" && !runs_build(), "{tool}: {change}");
        };
        assert_builds("first run");
        write_heights(&fixture, "art/walls/a b#$c (1).png", 9);
        assert_builds("edited input");
        write_heights(&fixture, "art/walls/old/new.png", 9);
        assert_builds("new input");
        remove_file(&fixture, "out/art/walls/brick_normal.dds");
        assert_builds("deleted output");
        remove_file(&fixture, SOURCES[0]);
        assert_builds("deleted input");
        fixture.write_file(SOURCES[1], "truncated");
        (0..2).for_each(|_| drop(run_script(&fixture, failure_status, tool)));
        write_heights(&fixture, SOURCES[1], 9);
        write_heights(&fixture, "art/walls/x;touch injected;%=.png", 9);
        assert!(runs_build() && runs_build() && !fixture.resolve_path("injected").exists(), "{tool}");
    }
}

#[test]
fn watch_rebuilds_after_each_change() {
    struct KillOnDrop(std::process::Child);
    impl Drop for KillOnDrop {
        fn drop(&mut self) {
            _ = self.0.kill().and_then(|()| self.0.wait());
        }
    }
    let fixture = create_project();
    let mut child = KillOnDrop(fixture.build_command("build --watch --prune").stderr(Stdio::piped()).spawn().unwrap());
    let ((sender, receiver), stderr) = (mpsc::channel(), BufReader::new(child.0.stderr.take().unwrap()));
    std::thread::spawn(move || stderr.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
    let wait_until_printed = |text: &str| {
        for expected in [text, "watching"] {
            while !receiver.recv_timeout(Duration::from_secs(60)).expect(expected).contains(expected) {}
        }
    };
    wait_until_printed("3 built");
    write_heights(&fixture, "art/walls/new/deep/a.png", 9);
    wait_until_printed("1 built, 3 unchanged");
    write_heights(&fixture, "art/walls/new/deep/a.png", 8);
    wait_until_printed("1 built, 3 unchanged");
    fixture.write_file("normalsmith.toml", PROJECT.replace("blur", "blurr"));
    wait_until_printed("unknown key");
    fixture.write_file("normalsmith.toml", PROJECT.replace("art/walls", "none"));
    wait_until_printed("3 pruned");
    assert_eq!(list_outputs(&fixture), "art/sprites/hero_cavity.png art/sprites/hero_normal.png");
    fixture.write_file("build.log", "");
    assert_eq!(receiver.recv_timeout(Duration::from_millis(400)).ok(), None);
}
