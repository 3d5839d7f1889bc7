//! The session is restored, and a damaged file loses nothing else.

use std::fs;

use super::workspace::WorkspaceFixture;

const SESSION_FILE: &str = "state/studio-v1.json";

#[test]
fn session_restores_tabs_options_and_painting() {
    let mut fixture = WorkspaceFixture::with_images(&["a.pgm", "b.pgm", "c.pgm"]);
    fixture.set_options("style=sprite blur=0 maps=normal,orm");
    fixture.workspace.activate(1);
    fixture.set_options("strength=1%");
    fixture.paint_stroke();
    fixture.workspace.active_mut().save();
    fixture.wait_until_idle();
    let describe_tabs = |fixture: &WorkspaceFixture| {
        Vec::from_iter(fixture.workspace.studios().iter().map(|studio| studio.format_command_line().unwrap()))
    };
    let expected = describe_tabs(&fixture);
    assert!(expected[1].contains("b_layer.png"));
    fixture.quit();
    fs::remove_file(fixture.join_path("c.pgm")).unwrap();
    fixture.restore_session();
    assert_eq!((&describe_tabs(&fixture)[..], fixture.workspace.active_index()), (&expected[..2], 1));
    assert!(fixture.get_message_text().contains("c.pgm"));
}

#[test]
fn recent_image_reopens_with_its_options() {
    let mut fixture = WorkspaceFixture::with_images(&["a.pgm", "b.pgm"]);
    fixture.set_options("blur=3");
    fixture.workspace.close(0);
    fixture.wait_until_idle();
    fixture.quit();
    fixture.restore_session();
    assert_eq!(Vec::from_iter(fixture.workspace.iter_recent_paths()), [fixture.join_path("a.pgm")]);
    fixture.open(&["a.pgm"]);
    assert_eq!(fixture.config().to_arguments(), ["--blur", "3"]);
}

#[test]
fn damaged_session_is_copied_and_keeps_its_valid_entries() {
    let mut fixture = WorkspaceFixture::with_images(&["a.pgm", "b.pgm"]);
    fixture.set_options("blur=3");
    fixture.workspace.activate(1);
    fixture.set_options("invert=true");
    fixture.quit();
    let text = String::from_utf8(fixture.read_file(SESSION_FILE)).unwrap();
    let cases = [
        (text.replace("\"invert\"", "\"unknown\"").into_bytes(), true),
        (text.replace("\"version\": 1", "\"version\": 2").into_bytes(), false),
        (text.as_bytes()[..text.len() / 2].to_vec(), false),
        (vec![0xff; 9], false),
        (Vec::new(), false),
    ];
    for (bytes, has_valid_entries) in cases {
        fixture.write_file(SESSION_FILE, &bytes);
        fixture.restore_session();
        assert!(fixture.get_message_text().contains("damaged"));
        assert_eq!(fixture.list_configs()[0].blur == 3.0.into(), has_valid_entries);
        fixture.quit();
        assert_eq!(fixture.read_file("state/studio-v1.json.damaged"), bytes);
    }
}

#[test]
fn unreadable_session_does_not_prevent_the_start() {
    let mut fixture = WorkspaceFixture::with_images(&[]);
    fixture.quit();
    fs::create_dir_all(fixture.join_path(SESSION_FILE)).unwrap();
    fixture.restore_session();
    assert!(fixture.get_message_text().contains("not stored"));
    fixture.quit();
}

#[test]
fn session_keeps_the_options_of_another_window() {
    let mut fixture = WorkspaceFixture::with_images(&["a.pgm", "b.pgm"]);
    fixture.quit();
    fixture.restore_session();
    let mut other_window = WorkspaceFixture::with_images(&[]);
    std::mem::swap(&mut fixture.workspace, &mut other_window.workspace);
    fixture.restore_session();
    fixture.set_options("blur=3");
    fixture.quit();
    other_window.workspace.activate(1);
    other_window.set_options("invert=true");
    other_window.quit();
    fixture.restore_session();
    assert_eq!(
        Vec::from_iter(fixture.list_configs().iter().flat_map(|config| config.to_arguments())),
        ["--blur", "3", "--invert"]
    );
}
