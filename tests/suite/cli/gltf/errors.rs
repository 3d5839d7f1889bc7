//! Broken models and invalid options.

use super::*;

#[track_caller]
fn assert_rejected(fixture: &CliFixture, input: &str, expected: &str) {
    let output = fixture.run_with_status(1, &format!("gltf {input} -o out/model.gltf --json"));
    output.assert_stderr_contains(&format!("error: {input}: ")).assert_stderr_contains(expected);
    assert!(output.parse_json_lines()[0]["error"].as_str().unwrap().contains(expected));
    assert!(!fixture.resolve_path("out").exists());
}

#[test]
fn invalid_property_is_named() {
    let cases = [
        ("/asset/version", json!("1.0"), "unsupported glTF version 1.0"),
        ("/materials", json!({}), "invalid /materials: expected an array"),
        ("/materials/0/normalTexture", json!(3), "invalid /materials/0/normalTexture: expected an object"),
        ("/materials/0/normalTexture/index", json!(2), "an index into /textures, of length 2, got 2"),
        ("/textures/1/source", json!(-1), "invalid /textures/1/source"),
        ("/images/0", json!({}), "invalid /images/0: expected a uri or a bufferView"),
        ("/images/0/uri", json!("data:image/png;base64,*"), "valid base64"),
        ("/images/1/uri", json!("missing.png"), "/images/1 (missing.png): cannot read the file"),
        ("/images/1/uri", json!("maps"), "/images/1 (maps): not a regular file"),
        ("/images/1/uri", json!("mesh.bin"), "/images/1 (mesh.bin): unknown format"),
        ("/images/0/uri", json!("truncated.png"), "/images/0 (truncated.png): the file is truncated"),
        ("/buffers/0/uri", json!("pointer.bin"), "Git LFS"),
        ("/buffers/0/byteLength", json!(1u64 << 60), "at most the 6 bytes of /buffers/0 (mesh.bin)"),
        ("/buffers/0", json!({ "byteLength": 6 }), "a uri or a BIN chunk"),
        ("/bufferViews/0/byteLength", json!(7), "invalid /bufferViews/0: expected a byte range"),
    ];
    let (fixture, model) = (CliFixture::new(), create_external_model());
    fixture.write_file("truncated.png", &create_green_down_png()[..2000]);
    fixture.write_file("pointer.bin", "version https://git-lfs.github.com/spec/v1\n");
    for (pointer, value, expected) in cases {
        let mut model = model.clone();
        *model.document.pointer_mut(pointer).unwrap() = value;
        model.write(&fixture, "in.gltf");
        assert_rejected(&fixture, "in.gltf", expected);
    }
}

#[test]
fn invalid_container_is_named() {
    let fixture = CliFixture::new();
    assert_rejected(&fixture, "in.glb", "cannot read the file");
    create_packed_model(&create_green_down_png()).write(&fixture, "in.glb");
    let glb = fixture.read_file("in.glb");
    let cases: [(&[u8], _); 7] = [
        (b"", "empty"),
        (&glb[..10], "truncated"),
        (&glb[..glb.len() - 1], "truncated"),
        (b"glTF\x01\0\0\0", "unsupported glTF version 1"),
        (&create_color_png(), "not a glTF model"),
        (b"{\"asset\": \n[", "at line 2"),
        (b"{}", "invalid /asset/version"),
    ];
    for (bytes, expected) in cases {
        fixture.write_file("in.glb", bytes);
        assert_rejected(&fixture, "in.glb", expected);
    }
}

#[test]
fn options_that_gltf_cannot_store_are_usage_errors() {
    let fixture = CliFixture::new();
    create_packed_model(&create_green_down_png()).write(&fixture, "in.glb");
    let cases = [
        ("-o out.glb --green down", "which glTF requires"),
        ("-o out.glb --compress bc5", "none or uastc"),
        ("-o out.glb --compress uastc --bits 16", "16"),
        ("-o out.glb --size 8,16", "a model"),
        ("-o out.png", ".gltf or .glb"),
        ("", "--output"),
    ];
    for (options, expected) in cases {
        fixture.run_with_status(2, &format!("gltf in.glb {options}")).assert_stderr_contains(expected);
    }
    fixture.write_file("in.vrm", fixture.read_file("in.glb"));
    fixture.run_with_status(2, "gltf in.vrm -o out/").assert_stderr_contains(".gltf or .glb");
    assert_eq!(fixture.list_files(""), "in.glb in.vrm");
}

/// Replaces each value of a model with values of every other type.
#[test]
fn mutated_model_never_panics() {
    fn list_pointers(value: &Value, pointer: String) -> Vec<String> {
        let keys: Vec<String> = match value {
            Value::Object(members) => members.keys().cloned().collect(),
            Value::Array(elements) => (0..elements.len()).map(|index| index.to_string()).collect(),
            _ => Vec::new(),
        };
        let children = keys
            .iter()
            .flat_map(|key| list_pointers(value.pointer(&format!("/{key}")).unwrap(), format!("{pointer}/{key}")));
        children.chain([pointer.clone()]).collect()
    }
    let (fixture, mut model) = (CliFixture::new(), TestModel::new());
    let png = encode_png(&create_terrain(2, 2, SampleType::U8));
    let [color, normal] = [(); 2].map(|()| model.add_texture(&png));
    model.push_element("materials", json!({ "pbrMetallicRoughness": { "baseColorTexture": color } }));
    model.push_element("materials", json!({ "normalTexture": normal }));
    model.add_triangle([1.0, 0.0, 0.0, -1.0]);
    let mut job = normalsmith::batch::gltf::ModelJob::from_config(&normalsmith::JobConfig::default()).unwrap();
    job.generate = true;
    let generator = crate::support::create_cpu_generator(normalsmith::Options::default());
    let mut outcome_counts = [0; 2];
    for pointer in list_pointers(&model.document, String::new()) {
        for value in [json!(null), json!(1), json!(1e30), json!("a"), json!([0]), json!({})] {
            let mut mutated = model.clone();
            *mutated.document.pointer_mut(&pointer).unwrap() = value;
            mutated.write(&fixture, "in.glb");
            let result = job.plan(&generator, fixture.resolve_path("in.glb"), fixture.resolve_path("out.glb"));
            outcome_counts[usize::from(result.is_ok())] += 1;
        }
    }
    assert!(outcome_counts.iter().all(|&count| count > 100), "{outcome_counts:?}");
}
