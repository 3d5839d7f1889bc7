//! `--generate`.

use normalsmith::{Channels, Layout};

use super::*;
use crate::support::{create_image, sample_hills};

fn create_color_model(color_png: &[u8]) -> TestModel {
    let mut model = TestModel::new();
    let color = model.add_texture(color_png);
    model.push_element("materials", json!({ "pbrMetallicRoughness": { "baseColorTexture": color } }));
    model
}

/// The normal map of the main job.
fn generate_expected_png(png: &[u8], options: &str) -> Vec<u8> {
    let fixture = CliFixture::new();
    fixture.write_file("color.png", png);
    fixture.run(&format!("color.png -o expected.png --input height --swizzle xyz {options}"));
    fixture.read_file("expected.png")
}

#[test]
fn generated_texture_has_the_base_colors_coordinates_and_sampler() {
    let mut model = create_color_model(&create_color_png());
    let transform = json!({ "KHR_texture_transform": { "scale": [3.0, 0.1], "rotation": 0.5 } });
    let info = json!({ "index": 0, "texCoord": 1, "extensions": transform });
    model.document["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = info.clone();
    model.document["textures"][0]["sampler"] =
        model.push_element("samplers", json!({ "wrapS": 33648, "wrapT": 33071 })).into();
    let gloss = json!({ "KHR_materials_pbrSpecularGlossiness": { "diffuseTexture": { "index": 0 } } });
    model.push_element("materials", json!({ "extensions": gloss }));
    assert_eq!(convert_model(&model, "").0.document, model.document);

    let (result, _) = convert_model(&model, "--generate --strength 9");
    let normal_info = json!({ "index": 1, "texCoord": 1, "extensions": transform });
    assert_eq!(result.document["materials"][0]["normalTexture"], normal_info);
    assert_eq!(result.document["materials"][1]["normalTexture"], json!({ "index": 1 }));
    assert_eq!(result.get_texture(NORMAL_SLOT), &json!({ "sampler": 0, "source": 1 }));
    assert_eq!(
        result.get_slot_bytes(NORMAL_SLOT),
        generate_expected_png(&create_color_png(), "--strength 9 --edge mirror,extend")
    );
    assert_eq!(result.get_slot_bytes(COLOR_SLOT), create_color_png());
    result.assert_compact();
    assert_eq!(convert_model(&result, "--generate --strength 9").0.binary, result.binary);
}

#[test]
fn style_applies_to_generated_textures() {
    let png = encode_png(&create_terrain(16, 16, SampleType::U8));
    let (result, _) = convert_model(&create_color_model(&png), "--generate --style photo");
    assert_eq!(result.get_slot_bytes(NORMAL_SLOT), generate_expected_png(&png, "--style photo"));
}

#[test]
fn options_for_pictures_leave_existing_normal_textures() {
    let mut model = create_packed_model(&create_green_up_png());
    model.push_element("materials", json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": 1 } } }));
    let (result, _) = convert_model(&model, "--generate --invert --blur 1");
    assert_eq!(result.get_slot_bytes(NORMAL_SLOT), create_green_up_png());
    assert_eq!(
        result.get_slot_bytes("1/normalTexture"),
        generate_expected_png(&create_color_png(), "--invert --blur 1")
    );
}

#[test]
fn alpha_mode_decides_whether_alpha_masks() {
    let get_value = |x, y, channel| if channel == 3 { f64::from(x > 40) } else { sample_hills(x, y, channel as u64) };
    let png = encode_png(&create_image(SIZE, Layout::new(Channels::Rgba, SampleType::U8), get_value));
    for (mode, option) in [("OPAQUE", "--alpha ignore"), ("MASK", "--alpha mask")] {
        let mut model = create_color_model(&png);
        model.document["materials"][0]["alphaMode"] = mode.into();
        let (result, _) = convert_model(&model, "--generate");
        assert_eq!(result.get_slot_bytes(NORMAL_SLOT), generate_expected_png(&png, option), "{mode}");
    }
}

#[test]
fn generated_normals_follow_stored_tangents() {
    let cases = [
        ([1.0, 0.0, 0.0, 1.0], 0.0, ""),
        ([1.0, 0.0, 0.0, -1.0], 0.0, "--green down"),
        ([-1.0, 0.0, 0.0, -1.0], 0.0, "--flip-x"),
        ([1.0, 0.0, 0.0, 1.0], std::f64::consts::PI, "--green down --flip-x"),
    ];
    for (tangent, rotation, options) in cases {
        let mut model = create_color_model(&create_color_png());
        model.add_triangle(tangent);
        model.document["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] =
            json!({ "KHR_texture_transform": { "rotation": rotation } });
        let (result, _) = convert_model(&model, "--generate");
        let expected = generate_expected_png(&create_color_png(), options);
        assert!(compute_mean_difference(result.get_slot_bytes(NORMAL_SLOT), &expected) < 0.1, "{options}");
        assert_eq!(convert_model(&result, "--generate").0.binary, result.binary, "{options}");
    }
}

#[test]
fn unsuitable_material_is_skipped_with_its_cause() {
    let target = json!({ "pointer": format!("/materials/{COLOR_SLOT}/extensions/KHR_texture_transform/offset") });
    let animations = json!([{ "channels": [{ "target": { "extensions": { "KHR_animation_pointer": target } } }] }]);
    let mut models: [_; 4] = std::array::from_fn(|_| create_color_model(&create_color_png()));
    models[0].document["materials"][0]["extensions"] = json!({ "KHR_materials_unlit": {} });
    models[1].add_triangle([1.0, 0.0, 0.0, 1.0]);
    models[1].document["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["texCoord"] = 1.into();
    models[2].add_triangle([0.0, 1.0, 0.0, 1.0]);
    models[3].document["animations"] = animations;
    for (model, cause) in models.iter().zip(["unlit", "lack the UV set", "tangents do not follow", "animation"]) {
        let (result, report) = convert_model(model, "--generate");
        assert_eq!(result.document, model.document);
        assert!(report["textures"][0]["notes"][0].as_str().unwrap().contains(cause), "{report}");
    }
}
