//! Images on stdin and stdout.

use std::io::Write;
use std::process::{Output, Stdio};

use normalsmith::io::Container;

use super::{CliFixture, ProcessOutput};

/// Runs the program with `input` on a pipe to its stdin.
fn run_with_stdin(fixture: &CliFixture, arguments: &str, input: &[u8]) -> Output {
    let mut command = fixture.build_command(arguments);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // The program may exit before it reads.
    _ = child.stdin.take().unwrap().write_all(input);
    child.wait_with_output().unwrap()
}

#[test]
fn pipes_carry_same_bytes_as_files() {
    let fixture = CliFixture::with_ramps("wall.png");
    for extension in Container::ALL.map(Container::extension) {
        fixture.run(&format!("wall.png --ext {extension}"));
        let output = run_with_stdin(&fixture, &format!("- -o - --ext {extension}"), &fixture.read_file("wall.png"));
        assert!(output.status.success() && output.stdout == fixture.read_file(format!("wall_normal.{extension}")));
    }
    assert!(!fixture.resolve_path("-").exists());
}

#[test]
fn every_command_reads_stdin() {
    let fixture = CliFixture::with_ramps("wall.png");
    for arguments in [
        "-",
        "- wall.png -o out/",
        "inspect -",
        "compare - wall.png",
        "compare - --formats",
        "preview - --albedo - -o lit.png",
        "animate - --map wall.png -o frame.png",
        "bench - --seconds 0",
    ] {
        ProcessOutput::with_expected_status(run_with_stdin(&fixture, arguments, &fixture.read_file("wall.png")), 0);
    }
    assert_eq!(fixture.read_file("stdin_normal.png"), fixture.read_file("out/wall_normal.png"));
}

#[test]
fn stdin_accepts_raw_samples_and_rejects_other_data() {
    let fixture = CliFixture::new();
    let run = |arguments, input: &[u8], status| {
        ProcessOutput::with_expected_status(run_with_stdin(&fixture, arguments, input), status)
    };
    assert_eq!(run("inspect - --raw-size 8x4 --json", &[7; 64], 0).parse_json_lines()[0]["bits"], 16);
    run("-", b"", 1).assert_stderr_contains("empty");
    run("-", &[b'?'; 1 << 20], 1).assert_stderr_contains("unknown format");
    run("- --files-from -", b"", 2).assert_stderr_contains("both");
    assert_eq!(fixture.list_files(""), "");
}

#[test]
fn stdout_carries_only_image() {
    let fixture = CliFixture::with_ramps("wall.png");
    fixture.run_with_status(2, "wall.png -o - --json").assert_stderr_contains("--json");
    for command in [
        "preview wall.png -o -",
        "compare wall.png wall.png --heatmap -",
        "animate wall.png --map wall.png --frames 2 --lit -o -",
    ] {
        let stdout = run_with_stdin(&fixture, command, b"").stdout;
        assert!(stdout.starts_with(b"\x89PNG") && stdout.ends_with(b"IEND\xaeB`\x82"), "{command}");
    }
}

#[cfg(unix)]
#[test]
fn descriptor_paths_and_fifos_are_streams() {
    let fixture = CliFixture::with_ramps("wall.png");
    fixture.run("wall.png --ext tif");
    let (original, expected) = (fixture.read_file("wall.png"), fixture.read_file("wall_normal.tif"));
    let run_shell = |script: &str| {
        let mut shell = std::process::Command::new("sh");
        shell.current_dir(fixture.resolve_path("")).args(["-c", script, env!("CARGO_BIN_EXE_normalsmith")]);
        shell.output().unwrap().status.success()
    };
    for script in [
        r#""$0" wall.png --ext tif -o /dev/stdout > out"#,
        r#""$0" wall.png --ext tif -o /dev/stdout --skip-existing | cat > out"#,
        r#""$0" wall.png --ext tif -o /dev/fd/3 3> out"#,
        r#"cat wall.png | "$0" /dev/stdin --ext tif && mv stdin_normal.tif out"#,
        r#"cat wall.png | "$0" /dev/fd/5 wall.png --ext tif 5<&0 && mv 5_normal.tif out"#,
        r#"mkfifo fifo.png; cat wall.png > fifo.png & "$0" fifo.png wall.png --ext tif && mv fifo_normal.tif out"#,
    ] {
        fixture.write_file("out", "");
        assert!(run_shell(script) && fixture.read_file("out") == expected, "{script}");
    }
    assert!(run_shell(r#"{ printf header; "$0" wall.png --ext tif -o /dev/stdout; } > out"#));
    assert_eq!(fixture.read_file("out"), [&b"header"[..], &expected].concat());
    assert!(!run_shell(r#""$0" - -o wall.png < wall.png"#));
    assert_eq!(fixture.read_file("wall.png"), original);
}
