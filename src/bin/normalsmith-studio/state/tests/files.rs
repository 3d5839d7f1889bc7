//! Opening, reloading, saving, exporting and closing never lose data without a confirmation.

use std::fs;

use normalsmith::config::NumberOrPath;
use normalsmith::io::Container;
use normalsmith::{Map, Preset};

use super::{StudioFixture, get_sample_path};
use crate::state::{ConfirmationChoice, DestructiveAction, LayerKind};

#[test]
fn open_reports_invalid_file_and_keeps_edits() {
    let mut fixture = StudioFixture::with_sample("hills.png");
    fixture.paint_test_stroke();
    let painted = fixture.clone_layer(LayerKind::Height);
    let cases: [(&str, &[u8], &str); 3] = [
        ("notes.png", b"plain text that is not an image", "unknown format"),
        ("truncated.png", &fs::read(get_sample_path("wall.png")).unwrap()[..900], "is truncated"),
        ("huge.pgm", &[b"P5 8193 2 255\n".as_slice(), &[0; 16386]].concat(), "limit of 8192 pixels per side"),
    ];
    for (name, bytes, expected_text) in cases {
        fixture.write_and_open(name, bytes);
        assert!(
            fixture.expect_error_message().contains(name) && fixture.expect_error_message().contains(expected_text),
            "{}",
            fixture.expect_error_message()
        );
        assert!(fixture.studio.unconfirmed_action().is_none() && fixture.clone_layer(LayerKind::Height) == painted);
    }
}

#[test]
fn document_reloads_when_file_changes() {
    let (mut fixture, photo) =
        (StudioFixture::with_sample("hills.png"), StudioFixture::with_sample("photo.png").clone_image());
    fs::write(fixture.join_path("hills.png"), "partial").unwrap();
    fixture.wait_until(|studio| studio.message.is_some());
    fs::copy(get_sample_path("photo.png"), fixture.join_path("new")).unwrap();
    fs::rename(fixture.join_path("new"), fixture.join_path("hills.png")).unwrap();
    fixture.wait_until(|studio| *studio.document.image == photo);
    assert_eq!(fixture.studio.message, None);
}

#[test]
fn reload_keeps_strokes_or_requires_confirmation() {
    let mut fixture = StudioFixture::with_sample("hills.png");
    fixture.paint_test_stroke();
    let painted = fixture.clone_layer(LayerKind::Height);
    let (size, image_id) = (fixture.clone_image().size(), fixture.studio.document.image_id);
    let header = format!("P5 {} {} 255\n", size.width, size.height);
    fixture.write_and_open("hills.png", [header.into_bytes(), vec![9; size.area() as usize]].concat());
    assert!(fixture.studio.document.image_id != image_id && fixture.clone_layer(LayerKind::Height) == painted);

    // The layer does not fit another size.
    fs::copy(get_sample_path("wall.png"), fixture.join_path("hills.png")).unwrap();
    fixture.wait_until(|studio| studio.unconfirmed_action().is_some());
    fixture.studio.resolve_confirmation(ConfirmationChoice::Cancel);
    assert!(fixture.clone_layer(LayerKind::Height) == painted);
}

#[test]
fn open_requires_confirmation_with_unsaved_edits() {
    for (choice, expected_name, should_save) in [
        (ConfirmationChoice::Cancel, "hills.png", false),
        (ConfirmationChoice::Discard, "b.png", false),
        (ConfirmationChoice::Preserve, "b.png", true),
    ] {
        let mut fixture = StudioFixture::with_sample("hills.png");
        fixture.paint_test_stroke();
        fixture.write_and_open("b.png", fs::read(get_sample_path("photo.png")).unwrap());
        assert!(matches!(fixture.studio.unconfirmed_action(), Some(DestructiveAction::Open(_))));
        fixture.studio.resolve_confirmation(choice);
        fixture.wait_until_idle();
        assert_eq!(
            (&*fixture.studio.document.file_name(), fixture.join_path("hills_layer.png").exists()),
            (expected_name, should_save)
        );
    }
}

#[test]
fn close_waits_for_successful_save() {
    let mut fixture = StudioFixture::with_sample("hills.png");
    fixture.paint_test_stroke();
    let painted = fixture.clone_layer(LayerKind::Height);
    for (output_directory, should_close) in [(Some(fixture.join_path("hills.png/below")), false), (None, true)] {
        fixture.studio.job_state.set_output_directory(output_directory);
        fixture.studio.close();
        assert!(!fixture.studio.should_close());
        fixture.studio.resolve_confirmation(ConfirmationChoice::Preserve);
        fixture.wait_until_idle();
        assert_eq!(fixture.studio.should_close(), should_close);
    }
    assert!(
        normalsmith::io::read(fixture.join_path("hills_layer.png"), &Default::default()).unwrap().image
            == painted.unwrap()
    );
}

#[test]
fn save_overwrites_only_files_created_by_studio() {
    let mut fixture = StudioFixture::with_sample("hills.png");
    fs::write(fixture.join_path("hills_layer.png"), "existing content").unwrap();
    for _ in 0..2 {
        fixture.paint_test_stroke();
        fixture.studio.save();
        fixture.wait_until_idle();
        assert_eq!(
            fixture.studio.document.layers.get_path(LayerKind::Height),
            Some(fixture.join_path("hills_layer_2.png"))
        );
    }
    assert_eq!(fs::read(fixture.join_path("hills_layer.png")).unwrap(), b"existing content");
    assert!(fs::read(fixture.join_path("hills.png")).unwrap() == fs::read(get_sample_path("hills.png")).unwrap());
    fixture.studio.undo();
    assert!(fixture.studio.document.layers.is_unsaved());
}

#[test]
fn export_requires_confirmation_to_overwrite() {
    for (choice, should_overwrite, should_write_other_maps) in [
        (ConfirmationChoice::Cancel, false, false),
        (ConfirmationChoice::Preserve, false, true),
        (ConfirmationChoice::Discard, true, true),
    ] {
        let mut fixture = StudioFixture::with_sample("hills.png");
        let existing = fixture.join_path("hills_normal.png");
        fs::write(&existing, "existing content").unwrap();
        fixture.config().maps = vec![Map::Normal, Map::Height];
        fixture.export();
        let action = fixture.studio.unconfirmed_action();
        assert!(matches!(action, Some(DestructiveAction::Overwrite(files)) if *files == [existing.clone()]));
        fixture.studio.resolve_confirmation(choice);
        fixture.wait_until_idle();
        assert_eq!(fs::read(existing).unwrap().starts_with(b"\x89PNG"), should_overwrite);
        assert_eq!(fixture.join_path("hills_height.png").exists(), should_write_other_maps);
    }
}

#[test]
fn export_never_overwrites_input_files() {
    let mut fixture = StudioFixture::with_sample("hills.png");
    fs::copy(get_sample_path("photo.png"), fixture.join_path("base.png")).unwrap();
    fixture.config().roughness_base = NumberOrPath::Path(fixture.join_path("base.png"));
    fixture.config().overwrite = true;
    fixture.config().name = "base".to_owned();
    fixture.export();
    assert!(fixture.expect_error_message().contains("never overwritten"), "{}", fixture.expect_error_message());

    fixture.config().name = "{stem}".to_owned();
    fixture.export();
    assert!(fs::read(fixture.join_path("hills.png")).unwrap() == fs::read(get_sample_path("hills.png")).unwrap());
    assert!(fixture.join_path("hills_converted.png").exists());
}

#[test]
fn export_rejects_container_unsupported_by_preset() {
    let mut fixture = StudioFixture::with_sample("hills.png");
    (fixture.config().preset, fixture.config().ext) = (Some(Preset::Gltf), Container::Dds);
    fixture.export();
    assert!(
        fixture.expect_error_message().contains("gltf cannot load DDS")
            && fixture.studio.format_command_line().is_err()
    );

    (fixture.config().preset, fixture.config().ext) = (Some(Preset::Unreal), Container::Ktx2);
    assert!(fixture.studio.list_outputs().is_err());
    assert_eq!(fixture.studio.build_preview_settings(Map::Normal).green, normalsmith::Green::Down);
}

#[test]
fn export_preserves_artist_height_map() {
    let mut fixture = StudioFixture::with_sample("hills.png");
    fs::copy(get_sample_path("wall.png"), fixture.join_path("hills_height.png")).unwrap();
    fixture.config().maps = vec![Map::Normal, Map::Height];
    for choice in [ConfirmationChoice::Discard, ConfirmationChoice::Preserve] {
        fixture.export();
        fixture.studio.resolve_confirmation(choice);
        fixture.wait_until_idle();
    }
    assert!(fs::read(fixture.join_path("hills_height.png")).unwrap() == fs::read(get_sample_path("wall.png")).unwrap());
    assert!(fixture.join_path("hills_normal.png").exists());
}

#[test]
fn repeated_export_requires_confirmation_only_if_result_changed() {
    let mut fixture = StudioFixture::with_sample("hills.png");
    for (invert, is_changed) in [(false, false), (false, false), (true, true)] {
        fixture.config().invert = invert;
        fixture.export();
        assert_eq!(fixture.studio.unconfirmed_action().is_some(), is_changed);
    }
}
