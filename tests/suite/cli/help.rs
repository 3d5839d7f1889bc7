//! `-h` and `--help`.

use normalsmith::JobConfig;
use normalsmith::config::OptionGroup;

use super::CliFixture;

#[test]
fn short_help_fits_one_screen() {
    let fixture = CliFixture::new();
    for command in ["", "build", "init", "inspect", "compare", "preview", "animate", "gltf", "bench"] {
        let help = fixture.run(&format!("{command} -h")).stdout;
        assert!(help.lines().count() <= 40 && help.lines().all(|line| line.chars().count() <= 100), "{help}");
    }
}

#[test]
fn long_help_lists_every_option() {
    let fixture = CliFixture::new();
    for (command, is_lighting) in [("--help", false), ("preview --help", true)] {
        let help = fixture.run(command).stdout;
        let descriptors = JobConfig::list_descriptors().iter();
        for descriptor in descriptors.filter(|descriptor| (descriptor.group == OptionGroup::Lighting) == is_lighting) {
            assert!(help.contains(&format!("--{}", descriptor.key)), "{descriptor:?}");
        }
    }
}
