//! `bench`, `doctor` and `completions`.

use super::{CliFixture, ProcessOutput};
use crate::support::list_adapters;

#[test]
fn bench_reports_timings_and_writes_nothing() {
    let fixture = CliFixture::with_ramps("in.png");
    let report = fixture.run_json("bench in.png --seconds 0 --blur 2 --ext dds");
    assert_eq!(
        (&report["backend"], &report["megapixels"], &report["runs"]),
        (&"cpu".into(), &0.000512.into(), &3.into())
    );
    let [min, median] = ["min_ms", "median_ms"].map(|key| report[key].as_f64().unwrap());
    assert!(0.0 < min && min <= median);
    assert_eq!(fixture.list_files(""), "in.png");
    fixture.run_with_status(1, "bench missing.png").assert_stderr_contains("missing.png");
    assert_eq!(fixture.run_json("bench in.png --seconds 0 --size 50%")["runs"], 3);
    fixture.run_with_status(2, "bench in.png --size 8,16").assert_stderr_contains("bench");
}

#[test]
fn missing_adapter_fails_only_when_gpu_is_required() {
    let fixture = CliFixture::with_ramps("in.png");
    let run = |arguments, status| {
        ProcessOutput::with_expected_status(
            fixture.build_command(arguments).env("WGPU_BACKEND", "noop").output().unwrap(),
            status,
        )
    };
    let reports = run("doctor --json", 0).assert_stderr_contains("no GPU adapter").parse_json_lines();
    assert_eq!((reports.len(), &reports[0]["identical"]), (1, &true.into()));
    assert_eq!(run("in.png --json", 0).parse_json_lines()[0]["backend"], "cpu");
    run("in.png -o gpu.png --backend gpu", 1).assert_stderr_contains("no GPU adapter");
    run("in.png -o gpu.png --adapter radeon", 1).assert_stderr_contains("no GPU adapter");
    run("in.png -o cpu.png --adapter radeon --backend auto", 0);
}

#[test]
fn gpu_run_prints_no_driver_message() {
    let fixture = CliFixture::with_ramps("in.png");
    for adapter in list_adapters() {
        let mut command = fixture.build_command("in.png -o out.png -q --backend gpu --adapter");
        let output = command.arg(adapter).env_remove("XDG_RUNTIME_DIR").env("WAYLAND_DISPLAY", "wayland-0").output();
        assert_eq!(ProcessOutput::with_expected_status(output.unwrap(), 0).stderr, "", "{adapter}");
    }
}

#[test]
fn completions_include_options_and_values() {
    let script = CliFixture::new().run("completions fish").stdout;
    assert!(["skip-existing", "unity-runtime", "doctor"].iter().all(|word| script.contains(word)));
}

#[test]
fn non_global_option_before_command_is_rejected() {
    let fixture = CliFixture::with_ramps("a.png");
    assert_eq!(fixture.run("-q --json inspect a.png").parse_json_lines()[0]["kind"], "height");
    fixture
        .run_with_status(2, "--threads 1 inspect a.png")
        .assert_stderr_contains("must come after the command 'inspect'");
    fixture.run_with_status(2, "--invert preview a.png -o b.png").assert_stderr_contains("--invert");
    assert_eq!(fixture.list_files(""), "a.png");
}
