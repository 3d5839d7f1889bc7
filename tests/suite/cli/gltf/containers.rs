//! The storage of the JSON, the buffers and the images.

use super::*;

#[test]
fn every_container_converts_to_every_other() {
    let fixture = CliFixture::new();
    let external = create_external_model();
    let mut embedded = TestModel { document: external.document.clone(), ..TestModel::new() };
    for (pointer, path) in
        [("/images/0", "maps/bumpy wall.png"), ("/images/1", "maps/color.png"), ("/buffers/0", "mesh.bin")]
    {
        let uri = format!("data:application/octet-stream;base64,{}", STANDARD.encode(&external.files[path]));
        embedded.document.pointer_mut(pointer).unwrap()["uri"] = uri.into();
    }
    let mut packed = create_packed_model(&create_green_down_png());
    packed.add_view(b"vertex");
    for (model, input, vertex_view) in [(external, "a.gltf", 0), (embedded, "b.gltf", 0), (packed, "c.glb", 2)] {
        model.write(&fixture, input);
        for output in [".gltf", ".glb", "/x.gltf", "/x.glb"].map(|suffix| format!("{input}-out{suffix}")) {
            fixture.run(&format!("gltf {input} -o {output}"));
            let result = TestModel::read(&fixture, &output);
            assert_green_up(result.get_slot_bytes(NORMAL_SLOT));
            assert_eq!(result.get_slot_bytes(COLOR_SLOT), create_color_png());
            assert_eq!(result.get_range_bytes(&result.document["bufferViews"][vertex_view]), b"vertex");
            assert_eq!(result.document["materials"], model.document["materials"]);
            if output.ends_with(".glb") {
                assert!(result.files.is_empty(), "{output}");
                result.assert_compact();
            }
        }
    }
    assert_eq!(fixture.list_files("a.gltf-out"), "maps/bumpy wall.png maps/color.png mesh.bin x.glb x.gltf");
    assert_eq!(fixture.list_files("b.gltf-out"), "x.glb x.gltf");
    assert_eq!(fixture.list_files("c.glb-out"), "x.bin x.glb x.gltf");
}

#[test]
fn unchanged_values_keep_their_text() {
    let fixture = CliFixture::new();
    let mut model = create_external_model();
    model.document["extras"] = "placeholder".into();
    model.document["images"][0]["extras"] = "placeholder".into();
    model.write(&fixture, "in.gltf");
    let extras = r#"{"z": [1.10, 1E+2, -0.0], "a": 123456789012345678901234567890, "\u00e9": 0.30000000000000004441}"#;
    let text = serde_json::to_string_pretty(&model.document).unwrap().replace("\"placeholder\"", extras);
    let utf16 = Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes));
    let expected = text.replace("maps/bumpy%20wall.png", "maps/out_bumpy%20wall.png") + "\n";
    for bytes in [text.clone().into_bytes(), format!("\u{feff}{text}\r\n").into_bytes(), utf16] {
        fixture.write_file("in.gltf", bytes);
        fixture.run("gltf in.gltf -o out.gltf");
        let actual = String::from_utf8(fixture.read_file("out.gltf")).unwrap();
        assert_eq!(actual.replace(",\n      \"mimeType\": \"image/png\"", ""), expected);
    }
}

#[test]
fn compressed_geometry_keeps_its_bytes() {
    let mut model = create_packed_model(&create_green_down_png());
    let draco_view = model.add_view(b"draco");
    let (meshopt_range, vendor_range) = (model.add_bytes(b"meshopt"), model.add_bytes(b"vendor"));
    model.add_bytes(b"outside every view");
    let fallback = json!({ "byteLength": 64, "extensions": { "EXT_meshopt_compression": { "fallback": true } } });
    model.push_element("buffers", fallback.clone());
    let view = json!({ "buffer": 1, "byteOffset": 8, "byteLength": 48, "extensions": { "EXT_meshopt_compression": meshopt_range } });
    let meshopt_view = model.push_element("bufferViews", view);
    model.document["extensions"] = json!({ "VENDOR_data": vendor_range });
    model.document["extensionsUsed"] = json!(["EXT_meshopt_compression", "VENDOR_data"]);

    let (result, _) = convert_model(&model, "");
    let views = &result.document["bufferViews"];
    assert_eq!(result.get_range_bytes(&views[draco_view]), b"draco");
    assert_eq!(result.get_range_bytes(&views[meshopt_view]["extensions"]["EXT_meshopt_compression"]), b"meshopt");
    assert_eq!(result.get_range_bytes(&result.document["extensions"]["VENDOR_data"]), b"vendor");
    assert_eq!((&views[meshopt_view]["buffer"], &views[meshopt_view]["byteOffset"]), (&json!(1), &json!(8)));
    assert_eq!(result.document["buffers"][1], fallback);
    let contains_bytes = |bytes: &[u8]| result.binary.windows(bytes.len()).any(|window| window == bytes);
    assert!(contains_bytes(b"outside every view") && !contains_bytes(&create_green_down_png()));
}

#[test]
fn glb_output_joins_the_buffers_that_have_data() {
    let fixture = CliFixture::new();
    let mut model = create_external_model();
    model.files.insert("second.bin".to_owned(), b"0123index".to_vec());
    model.document["extensionsUsed"] = json!(["EXT_meshopt_compression"]);
    model.document["buffers"] = json!([
        { "byteLength": 16 },
        { "uri": "mesh.bin", "byteLength": 6 },
        { "uri": "second.bin", "byteLength": 9 },
        { "uri": "mesh.bin", "byteLength": 4, "extras": { "id": 7 } },
    ]);
    let meshopt = json!({ "EXT_meshopt_compression": { "buffer": 2, "byteOffset": 4, "byteLength": 5 } });
    model.document["bufferViews"] = json!([
        { "buffer": 0, "byteLength": 16, "extensions": meshopt },
        { "buffer": 1, "byteLength": 6 },
        { "buffer": 3, "byteLength": 4 },
    ]);
    model.write(&fixture, "in.gltf");
    fixture.run("gltf in.gltf -o out/out.glb");
    assert_eq!(fixture.list_files("out"), "out.glb");
    let result = TestModel::read(&fixture, "out/out.glb");
    let views = &result.document["bufferViews"];
    assert_eq!(result.get_element("buffers", &views[0]["buffer"]), &json!({ "byteLength": 16 }));
    assert_eq!(result.get_range_bytes(&views[0]["extensions"]["EXT_meshopt_compression"]), b"index");
    assert_eq!([1, 2].map(|view| result.get_range_bytes(&views[view])), [&b"vertex"[..], b"vert"]);
    assert_eq!(result.get_element("buffers", &views[2]["buffer"])["extras"]["id"], 7);
}

#[test]
fn images_that_share_a_view_are_replaced_separately() {
    for is_range_duplicated in [false, true] {
        let mut model = create_packed_model(&create_green_down_png());
        let range = model.document["bufferViews"][0].clone();
        let view = if is_range_duplicated { model.push_element("bufferViews", range) } else { 0 };
        model.document["images"][1]["bufferView"] = view.into();
        let (result, _) = convert_model(&model, "");
        assert_green_up(result.get_slot_bytes(NORMAL_SLOT));
        assert_eq!(result.get_slot_bytes(COLOR_SLOT), create_green_down_png());
    }
}

#[test]
fn extra_chunk_is_kept_in_glb_and_rejected_in_gltf() {
    let fixture = CliFixture::new();
    create_packed_model(&create_green_down_png()).write(&fixture, "in.glb");
    let chunk = b"\x04\0\0\0VNDRdata";
    let mut bytes = [&fixture.read_file("in.glb")[..], chunk].concat();
    let length = bytes.len() as u32;
    bytes[8..12].copy_from_slice(&length.to_le_bytes());
    fixture.write_file("in.glb", bytes);
    fixture.run("gltf in.glb -o out.glb");
    assert!(fixture.read_file("out.glb").ends_with(chunk));
    fixture.run_with_status(1, "gltf in.glb -o out.gltf").assert_stderr_contains("additional GLB chunks");
    assert_eq!(fixture.list_files(""), "in.glb out.glb");
}
