//! `JobConfig`: deserialization, layering, descriptors and conversions.

use std::ffi::OsStr;

use normalsmith::config::{ConfigLayer, JobConfig, OptionDescriptor, ValueKind};
use normalsmith::{
    Backend, Compression, Edge, Export, Green, Length, Map, Options, SettingError, Settings, Step, Strength, Swizzle,
};
use serde_json::{Value, json};

#[track_caller]
fn parse_config(value: Value) -> JobConfig {
    serde_json::from_value(value).unwrap()
}

#[track_caller]
fn parse_layer(value: Value) -> ConfigLayer {
    serde_json::from_value(value).unwrap()
}

fn format_arguments(value: Value) -> String {
    parse_config(value).to_arguments().join(OsStr::new(" ")).into_string().unwrap()
}

/// Every accepted value among the option's value names and a set of generic samples.
fn list_sample_configs(descriptor: &OptionDescriptor) -> Vec<JobConfig> {
    let generic_samples = ["true", "3", "0.25", "-2", "1.5%", "2,3", "1,0.5,2", "8x4", "xyzh", "#ff00aa,8", "1-ao,0.5"];
    let samples = descriptor.choices.iter().map(|choice| choice.name).chain(generic_samples);
    samples.filter_map(|text| serde_json::from_value(json!({ descriptor.key: text })).ok()).collect()
}

#[test]
fn default_config_converts_to_library_defaults() {
    let config = parse_config(json!({}));
    assert_eq!(config, JobConfig::default());
    assert_eq!(config.to_settings().unwrap(), Export::default().apply(Settings::default()).unwrap());
    assert_eq!(config.to_base_settings(), Settings::default());
    assert_eq!(config.to_export(), Export::default());
    assert_eq!(config.to_options(), Options::default());
    assert_eq!(format_arguments(json!({})), "");
}

#[cfg(feature = "io")]
#[test]
fn default_config_converts_to_batch_defaults() {
    use normalsmith::batch::{Import, Outputs};

    assert_eq!(Import::from_config(&JobConfig::default()), Import::default());
    assert_eq!(Outputs::from_config(&JobConfig::default()).unwrap(), Outputs::default());
}

#[test]
fn deserialize_accepts_numbers_strings_and_arrays() {
    let parse_settings = |value| parse_config(value).to_settings().unwrap();
    assert_eq!(parse_settings(json!({ "strength": 12 })).strength, 12.0.into());
    assert_eq!(parse_settings(json!({ "strength": "1%" })).strength, Length::Percent(1.0).into());
    assert_eq!(
        parse_settings(json!({ "strength": [2.5, "1%"] })).strength,
        Strength::Axes([Length::Pixels(2.5), Length::Percent(1.0)])
    );
    assert_eq!(parse_settings(json!({ "maps": ["ao", "normal", "ao"] })).maps, [Map::Normal, Map::Occlusion]);
    assert_eq!(parse_settings(json!({ "edge": "wrap,clamp" })).edge, [Some(Edge::Wrap), Some(Edge::Clamp)]);
    assert_eq!(parse_settings(json!({ "green": "DirectX" })).green, Green::Down);
    assert_eq!(parse_settings(json!({ "no-data": -32768 })).no_data, Some(-32768.0));
    assert_eq!(parse_settings(json!({ "deterrace": true })).shaping.deterrace, Some(Step::OneCode));
    assert_eq!(parse_settings(json!({ "deterrace": 257 })).shaping.deterrace, Some(Step::Stored(257.0)));
}

#[test]
fn deserialize_rejects_invalid_entries() {
    for (value, expected) in [
        (json!({ "strenght": 1 }), "unknown option `strenght`"),
        (json!({ "bevel_blur": 1 }), "unknown option `bevel_blur`"),
        (json!({ "blur": 257 }), "invalid blur: expected between 0 and 256 pixels, got 257"),
        (json!({ "invert": 1 }), "invalid invert: expected true or false, got `1`"),
        (json!({ "bits": 12 }), "invalid bits: expected one of 8, 16, got `12`"),
        (json!({ "strength": [1, 2, 3] }), "invalid strength: expected 1 or 2 comma-separated values, got 3"),
        (json!({ "maps": [] }), "invalid maps"),
        (json!({ "blur": { "sigma": 1 } }), "expected a boolean, a number, a string or an array"),
        (json!({ "strength": 1, "span": 2 }), "cannot be used with"),
    ] {
        let message = serde_json::from_value::<JobConfig>(value).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn layer_overrides_only_specified_options() {
    let mut config = parse_config(json!({ "blur": 2, "invert": true, "bevel": 4, "kernel": "sobel" }));
    config.apply_layer(&parse_layer(json!({ "blur": 3, "invert": false, "bevel": null })));
    assert_eq!(config, parse_config(json!({ "blur": 3, "kernel": "sobel" })));
}

#[test]
fn layer_resets_conflicting_options() {
    let mut config = parse_config(json!({ "strength": 12, "skip-existing": true }));
    config.apply_layer(&parse_layer(json!({ "span": 100, "relief": 5, "overwrite": false })));
    assert_eq!(config, parse_config(json!({ "span": 100, "relief": 5, "skip-existing": true })));
    config.set_option("strength", "3").unwrap();
    assert_eq!(config, parse_config(json!({ "strength": 3, "skip-existing": true })));
}

#[test]
fn to_settings_applies_preset_and_container() {
    let settings = parse_config(json!({ "preset": "torque", "ext": "dds" })).to_settings().unwrap();
    assert_eq!(settings.swizzle, Some(Swizzle::DXT5NM));
    assert_eq!((settings.storage.mips, settings.storage.compression), (true, Compression::Auto));
}

#[test]
fn to_settings_rejects_invalid_fields() {
    let error = parse_config(json!({ "span": 10 })).to_settings().unwrap_err();
    assert_eq!(error, SettingError::MissingOption { option: "span", required: "relief" }.into());

    let mut config = JobConfig::default();
    config.blend_repeat = [0, 1];
    assert_eq!(config.to_settings().unwrap_err().get_option(), Some("blend-repeat"));
}

#[test]
fn adapter_makes_gpu_the_default_backend() {
    assert_eq!(parse_config(json!({ "adapter": "radeon" })).to_options().backend, Backend::Gpu);
    assert_eq!(parse_config(json!({ "adapter": "radeon", "backend": "auto" })).to_options().backend, Backend::Auto);
}

#[test]
fn to_arguments_formats_each_value_kind() {
    assert_eq!(format_arguments(json!({ "invert": true, "range": [-5, 5] })), "--invert --range=-5,5");
    assert_eq!(format_arguments(json!({ "deterrace": true })), "--deterrace");
    assert_eq!(format_arguments(json!({ "deterrace": 0.5 })), "--deterrace=0.5");
    assert_eq!(format_arguments(json!({ "edge": ["wrap", "wrap"], "green": "dx" })), "--edge wrap --green down");
}

#[test]
fn to_arguments_omits_inactive_options() {
    assert_eq!(format_arguments(json!({ "bevel-blur": 2, "ao-depth": 1, "shininess": 8 })), "");
    assert_eq!(
        format_arguments(json!({ "bevel": 4, "bevel-blur": 2, "maps": "ao", "ao-depth": 1 })),
        "--bevel 4 --bevel-blur 2 --maps ao --ao-depth 1"
    );
}

#[test]
fn every_option_round_trips_through_serde() {
    for descriptor in JobConfig::list_descriptors() {
        let configs = list_sample_configs(descriptor);
        assert!(configs.iter().any(|config| !descriptor.is_default(config)), "{descriptor:?}");
        for config in configs {
            assert_eq!(parse_config(serde_json::to_value(&config).unwrap()), config, "{descriptor:?}");
        }
    }
}

#[test]
fn descriptors_are_consistent() {
    for descriptor in JobConfig::list_descriptors() {
        assert_eq!(descriptor.value_name.is_empty(), descriptor.kind == ValueKind::Switch, "{descriptor:?}");
        assert!(!descriptor.help.contains("--") && !descriptor.details.contains("--"), "{descriptor:?}");
        for key in descriptor.requires.into_iter().chain(descriptor.conflicts_with) {
            JobConfig::find_descriptor(key).unwrap();
        }
    }
    let blur = JobConfig::find_descriptor("blur").unwrap();
    assert_eq!((blur.default_help.as_deref(), &blur.range), (Some("0"), &Some(0.0..=256.0)));
}
