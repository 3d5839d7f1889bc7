//! Directory scans, file lists and the scheduler.

use std::fs::File;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::mpsc::channel;
use std::time::Duration;

use normalsmith::batch::for_each_file;
use normalsmith::{Channels, Size};

use super::{CliFixture, ProcessOutput};

#[test]
fn batch_mirrors_tree_and_continues_after_invalid_file() {
    let fixture = CliFixture::with_ramps("art/a.PNG art/deep/b.v2.png art/.cache/c.png art/._a.png");
    fixture.write_file("art/bad.png", "not an image");
    fixture.write_file("art/notes.txt", "not an input");
    let output = fixture.run_with_status(1, "art -r -o out/ --json");
    let error_flags: Vec<_> = output.parse_json_lines().iter().map(|object| object["error"].is_string()).collect();
    assert_eq!(error_flags, [false, true, false]);
    output.assert_stderr_contains("bad.png").assert_stderr_contains("wrote 2 files").assert_stderr_contains("1 failed");
    assert_eq!(fixture.list_files("out"), "a_normal.png deep/b.v2_normal.png");

    fixture.run_with_status(1, "art -o shallow/");
    assert_eq!(fixture.list_files("shallow"), "a_normal.png");
    fixture.run("art/deep/b.v2.png -o listed/ --base ./art");
    assert_eq!(fixture.list_files("listed"), "deep/b.v2_normal.png");
    fixture.run_with_status(2, "art/a.PNG -o listed/ --base art/deep").assert_stderr_contains("is not below");
}

#[test]
fn scan_filters_by_glob_and_map_name() {
    let fixture =
        CliFixture::with_ramps("m/wall_height.png m/wall_albedo.png m/Wall_AO.png m/old/roof.png m/new/roof.png");
    for (options, outputs) in [
        ("--exclude *ALBEDO*", "wall_height"),
        ("-r --exclude old --exclude wall*", "new/roof"),
        ("-r --include *_height.* --include old/*", "old/roof wall_height"),
    ] {
        let listed = fixture.run(&format!("m {options} --dry-run -o out/ --name {{stem}}")).stdout.replace('\\', "/");
        assert_eq!(listed, outputs.split(' ').map(|stem| format!("out/{stem}.png\n")).collect::<String>());
    }
    assert!(!fixture.resolve_path("out").exists());
    fixture.run("m -o out/").assert_stderr_contains("1 skipped as another map");
    fixture.run("m/Wall_AO.png -o out/");
    assert_eq!(fixture.list_files("out"), "Wall_AO_normal.png wall_albedo_normal.png wall_height_normal.png");
}

#[test]
fn scan_fails_for_directory_without_images() {
    CliFixture::with_ramps("art/deep/a.png")
        .run_with_status(1, "art")
        .assert_stderr_contains("art: no images")
        .assert_stderr_contains("-r");
}

#[test]
fn empty_scan_names_its_cause() {
    let fixture = CliFixture::with_ramps("maps/a_ao.png photos/a.HEIC photos/b.xcf art/a.png nested/out/a.png");
    fixture.write_file("text/notes.txt", "");
    for (arguments, expected) in [
        ("maps", "1 skipped as another map"),
        ("photos", "2 skipped in an unreadable format (.heic, .xcf)"),
        ("inspect photos", "2 skipped in an unreadable format"),
        ("art --include *.tga", "1 rejected by --include or --exclude"),
        ("nested -r -o nested/out", "is the output directory"),
        ("text", "no visible file has the extension of an image"),
    ] {
        fixture.run_with_status(1, arguments).assert_stderr_contains("no images").assert_stderr_contains(expected);
    }
    for options in ["", "--dry-run"] {
        fixture.run(&format!("art photos {options}")).assert_stderr_contains("unreadable format (.heic, .xcf)");
    }
}

#[test]
fn file_list_parses_every_encoding_and_separator() {
    let fixture = CliFixture::new();
    let names = ["a b.png", "mur é.png"];
    names.iter().for_each(|name| fixture.write_png(name, Size::new(4, 4), Channels::Grey, |_, _, _| 0));
    let encode_utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    let lists = [
        "a b.png\nmur é.png".into(),
        "\u{feff}a b.png\r\n\r\nmur é.png\r\n".into(),
        "a b.png\rmur é.png\r".into(),
        " \"a b.png\" \n\t\n'mur é.png'\t\n".into(),
        "a b.png\0mur é.png\0".into(),
        encode_utf16("\u{feff}a b.png\r\nmur é.png\r\n", u16::to_le_bytes),
        encode_utf16("\u{feff}a b.png\nmur é.png", u16::to_be_bytes),
    ];
    for list in lists {
        fixture.write_file("list", &list);
        let stdin = File::open(fixture.resolve_path("list")).unwrap();
        let output = ProcessOutput::with_expected_status(
            fixture.build_command("--files-from - --dry-run").stdin(stdin).output().unwrap(),
            0,
        );
        assert_eq!(output.stdout, "a b_normal.png\nmur é_normal.png\n", "{list:?}");
    }
    fixture.write_file("list", encode_utf16("a b.png\n", u16::to_le_bytes));
    fixture.run_with_status(1, "--files-from list").assert_stderr_contains("UTF-16");
    fixture.write_file("list", "");
    fixture.run_with_status(1, "--files-from list").assert_stderr_contains("list: the list is empty");
}

#[test]
fn batch_output_matches_single_runs() {
    let fixture = CliFixture::new();
    for index in 0..12 {
        fixture.write_png(format!("art/{index}.png"), Size::new(20 + 9 * index, 70), Channels::Grey, |x, y, _| {
            (x * y + index) as u8
        });
    }
    fixture.run("art -o batch/ --blur 1 --threads 4");
    for index in 0..12 {
        fixture.run(&format!("art/{index}.png -o single.png --blur 1 --threads 1"));
        assert_eq!(fixture.read_file("single.png"), fixture.read_file(format!("batch/{index}_normal.png")));
    }
}

fn create_pool(thread_count: usize) -> rayon::ThreadPool {
    rayon::ThreadPoolBuilder::new().num_threads(thread_count).build().unwrap()
}

#[test]
fn scheduler_respects_pixel_budget_and_reports_in_order() {
    const TEXTURE_PIXELS: u64 = 4096 * 4096;
    let sizes = [1, 3, 1, 1, 100, 2, 2, 1, 9, 1].map(|texture_count| texture_count * TEXTURE_PIXELS);
    for thread_count in [1, 4] {
        let (used_pixels, mut reported) = (AtomicU64::new(0), Vec::new());
        let process = |pixels| {
            let other_pixels = used_pixels.fetch_add(pixels, SeqCst);
            std::thread::sleep(Duration::from_millis(2));
            used_pixels.fetch_sub(pixels, SeqCst);
            assert!(other_pixels == 0 || other_pixels + pixels <= thread_count as u64 * TEXTURE_PIXELS);
            pixels
        };
        create_pool(thread_count)
            .install(|| for_each_file(sizes, |&pixels| pixels, process, |pixels| reported.push(pixels)));
        assert_eq!(reported, sizes);
    }
}

#[test]
fn scheduler_runs_small_files_concurrently() {
    let (sender, receiver) = channel();
    let process = |endpoint| match endpoint {
        Ok(receiver) => std::sync::mpsc::Receiver::recv_timeout(&receiver, Duration::from_secs(60)).is_ok(),
        Err(sender) => std::sync::mpsc::Sender::send(&sender, ()).is_ok(),
    };
    create_pool(2)
        .install(move || for_each_file([Ok(receiver), Err(sender)], |_| 1, process, |is_success| assert!(is_success)));
}

#[test]
fn scan_skips_working_file_beside_its_export() {
    let fixture = CliFixture::with_ramps("art/wall.png art/wall.psd art/rock.gif");
    fixture.run("art -o out/").assert_stderr_contains("is the same image");
    assert_eq!(fixture.list_files("out"), "rock_normal.png wall_normal.png");
}
