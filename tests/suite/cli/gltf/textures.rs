//! The conversion of existing normal textures.

use normalsmith::Size;

use super::*;
use crate::normal_maps::{create_object_space_map, create_stripes};

const KTX2_SIGNATURE: &[u8] = b"\xabKTX 20";

#[test]
fn sound_normal_texture_keeps_its_bytes() {
    let mut jpeg = Vec::new();
    let samples = list_samples(&create_valid_normal_map(SampleType::U8));
    let encoder = jpeg_encoder::Encoder::new(&mut jpeg, 95);
    encoder.encode(&samples, SIZE.width as u16, SIZE.height as u16, jpeg_encoder::ColorType::Rgb).unwrap();
    let with_alpha = create_encoded_image(SampleType::U8, |[x, y, z], _, _| [x, y, z, x].map(|n| n / 2.0 + 0.5));
    let images = [create_valid_normal_map(SampleType::U16), with_alpha, create_stripes()];
    for bytes in images.iter().map(encode_png).chain([create_green_up_png(), jpeg]) {
        let model = create_packed_model(&bytes);
        let (result, report) = convert_model(&model, &format!("--size {}", SIZE.width));
        assert_eq!(report["textures"][0]["action"], "kept");
        assert!(result.document == model.document && result.binary.starts_with(&model.binary));
    }
}

#[test]
fn faulty_encodings_become_rgb() {
    let without_z = create_encoded_image(SampleType::U8, |[x, y, _], _, _| remap_to_unorm([x, y, -1.0]));
    let x_in_alpha = create_encoded_image(SampleType::U8, |[x, y, _], _, _| [1.0, 0.5 - y / 2.0, 0.0, 0.5 + x / 2.0]);
    for image in [without_z, x_in_alpha] {
        let (result, report) = convert_model(&create_packed_model(&encode_png(&image)), "");
        assert_eq!(report["textures"][0]["action"], "converted");
        assert!(compute_mean_difference(result.get_slot_bytes(NORMAL_SLOT), &create_green_up_png()) < 0.2);
    }
}

#[test]
fn size_applies_to_normal_textures_only() {
    let (result, _) = convert_model(&create_packed_model(&create_green_up_png()), "--size 50%");
    assert_eq!(decode_image(result.get_slot_bytes(NORMAL_SLOT)).size(), Size::new(48, 40));
    assert_eq!(result.get_slot_bytes(COLOR_SLOT), create_color_png());
    result.assert_compact();
}

#[test]
fn shared_image_is_converted_once_and_kept_for_other_uses() {
    let mut model = create_packed_model(&create_green_down_png());
    let sampler = model.push_element("samplers", json!({ "wrapS": 33071 }));
    let texture = model.push_element("textures", json!({ "source": 0, "sampler": sampler, "name": "coat" }));
    let clearcoat = json!({ "clearcoatNormalTexture": { "index": texture, "scale": 0.5 } });
    model.push_element("materials", json!({ "extensions": { "KHR_materials_clearcoat": clearcoat } }));
    let coat_slot = "1/extensions/KHR_materials_clearcoat/clearcoatNormalTexture";

    let (result, report) = convert_model(&model, "");
    assert_eq!(
        report["textures"][0]["slots"],
        json!(["/materials/0/normalTexture", format!("/materials/{coat_slot}")])
    );
    assert!(["materials", "textures", "images"].iter().all(|array| result.document[array] == model.document[array]));
    assert_green_up(result.get_slot_bytes(coat_slot));

    let other_uses = [
        (json!({ "emissiveTexture": { "index": texture } }), "2/emissiveTexture"),
        (
            json!({ "extensions": { "VENDOR_a": { "normalTexture": { "index": texture } } } }),
            "2/extensions/VENDOR_a/normalTexture",
        ),
    ];
    for (material, other_slot) in other_uses {
        let mut model = model.clone();
        model.push_element("materials", material.clone());
        let (result, _) = convert_model(&model, "");
        assert_green_up(result.get_slot_bytes(coat_slot));
        assert_eq!(result.get_texture(coat_slot), &json!({ "source": 2, "sampler": sampler, "name": "coat" }));
        assert_eq!(result.get_texture(NORMAL_SLOT)["source"], 2);
        assert_eq!(
            (result.get_slot_bytes(other_slot), &result.document["materials"][2]),
            (&*create_green_down_png(), &material)
        );
        result.assert_compact();
    }
}

#[test]
fn uastc_replaces_the_png_and_is_stable() {
    let (compressed, _) = convert_model(&create_packed_model(&create_green_down_png()), "--compress uastc");
    let ktx2 = compressed.get_basis_bytes(NORMAL_SLOT);
    assert!(ktx2.starts_with(KTX2_SIGNATURE) && compute_mean_difference(ktx2, &create_green_up_png()) < 6.0);
    assert_eq!(
        compressed.get_texture(NORMAL_SLOT),
        &json!({ "extensions": { "KHR_texture_basisu": { "source": 0 } } })
    );
    assert_eq!(compressed.document["images"][0]["mimeType"], "image/ktx2");
    for list in ["extensionsUsed", "extensionsRequired"] {
        assert_eq!(compressed.document[list], json!(["KHR_texture_basisu"]));
    }
    compressed.assert_compact();

    for options in ["", "--compress uastc"] {
        let (result, _) = convert_model(&compressed, options);
        assert!(result.document == compressed.document && result.binary == compressed.binary, "{options}");
    }
    let (resized, _) = convert_model(&compressed, "--size 30x18");
    assert_eq!(decode_image(resized.get_basis_bytes(NORMAL_SLOT)).size(), Size::new(32, 20));
    let (plain, _) = convert_model(&compressed, "--compress none");
    assert_eq!(compute_mean_difference(plain.get_slot_bytes(NORMAL_SLOT), ktx2), 0.0);
    assert!(!plain.document.to_string().contains("extensions"));
}

#[test]
fn fallback_and_basis_image_change_together() {
    let (compressed, _) =
        convert_model(&create_packed_model(&create_green_down_png()), "--compress uastc --input-green up");
    let mut model = create_packed_model(&create_green_down_png());
    let image = model.add_image(compressed.get_basis_bytes(NORMAL_SLOT));
    model.document["textures"][0]["extensions"] = json!({ "KHR_texture_basisu": { "source": image } });
    model.document["extensionsUsed"] = json!(["KHR_texture_basisu"]);
    let (result, _) = convert_model(&model, "");
    assert_green_up(result.get_slot_bytes(NORMAL_SLOT));
    assert!(compute_mean_difference(result.get_basis_bytes(NORMAL_SLOT), &create_green_up_png()) < 6.0);
    assert!(
        result.document["textures"] == model.document["textures"] && result.document["extensionsRequired"].is_null()
    );
    result.assert_compact();
}

#[test]
fn stale_webp_is_dropped() {
    let (mut webp, samples) = (Vec::new(), list_samples(&decode_image(&create_green_down_png())));
    let encoder = image::codecs::webp::WebPEncoder::new_lossless(&mut webp);
    encoder.encode(&samples, SIZE.width, SIZE.height, image::ExtendedColorType::Rgb8).unwrap();
    let extensions = |image: usize| json!({ "EXT_texture_webp": { "source": image } });
    let mut with_fallback = create_packed_model(&create_green_down_png());
    with_fallback.document["textures"][0]["extensions"] = extensions(with_fallback.add_image(&webp));
    let mut without_fallback = create_packed_model(&webp);
    without_fallback.document["textures"][0] = json!({ "extensions": extensions(0) });
    without_fallback.document["extensionsRequired"] = json!(["EXT_texture_webp"]);

    for mut model in [with_fallback, without_fallback] {
        model.document["extensionsUsed"] = json!(["EXT_texture_webp", "VENDOR_a"]);
        assert_eq!(convert_model(&model, "--input-green up").0.document, model.document);
        let (result, _) = convert_model(&model, "");
        assert_green_up(result.get_slot_bytes(NORMAL_SLOT));
        assert_eq!(result.get_texture(NORMAL_SLOT), &json!({ "source": 0 }));
        assert!(
            result.document["extensionsUsed"] == json!(["VENDOR_a"]) && result.document["extensionsRequired"].is_null()
        );
        assert!(!result.binary.windows(4).any(|window| window == b"WEBP"));
        result.assert_compact();
    }
}

#[test]
fn green_stays_down_where_the_mesh_compensates() {
    let mirror = json!({ "KHR_texture_transform": { "scale": [1, -1] } });
    for (handedness, extensions, is_flipped) in
        [(1.0, json!({}), true), (-1.0, json!({}), false), (1.0, mirror.clone(), false), (-1.0, mirror, true)]
    {
        let mut model = create_packed_model(&create_green_down_png());
        model.document["materials"][0]["normalTexture"]["extensions"] = extensions;
        model.add_triangle([1.0, 0.0, 0.0, handedness]);
        let (result, report) = convert_model(&model, "");
        assert_eq!(result.get_slot_bytes(NORMAL_SLOT) != create_green_down_png(), is_flipped, "{report}");
        assert_eq!(report.to_string().contains("green stays down"), !is_flipped);
        assert_green_up(convert_model(&model, "--input-green down").0.get_slot_bytes(NORMAL_SLOT));
    }
}

#[test]
fn name_decides_green_only_once() {
    let mut model = create_packed_model(&encode_png(&create_stripes()));
    model.document["images"][0]["name"] = "Wall_NormalDX".into();
    let (first, report) = convert_model(&model, "");
    assert!(report["textures"][0]["green_source"] == "name" && report["textures"][0]["action"] == "converted");
    assert_eq!(first.document["images"][0]["name"], "Wall_NormalGL");
    assert_eq!(convert_model(&first, "").0.binary, first.binary);
}

#[test]
fn bump_map_becomes_normals_and_other_content_is_skipped() {
    let (result, report) = convert_model(&create_packed_model(&create_color_png()), "--strength 12");
    assert!(compute_mean_difference(result.get_slot_bytes(NORMAL_SLOT), &create_green_up_png()) < 2.0);
    assert!(report["textures"][0]["notes"].to_string().contains("bump map"), "{report}");

    let model = create_packed_model(&encode_png(&create_object_space_map()));
    let (result, report) = convert_model(&model, "--size 8");
    assert!(result.binary.starts_with(&model.binary) && report["textures"][0]["action"] == "skipped");
    assert!(report["textures"][0]["notes"].to_string().contains("object-space"), "{report}");
}
