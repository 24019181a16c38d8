//! What the glTF specification allows, and other tools' data in a model.

use base64::Engine;
use dotwork_bake::builtin;
use dotwork_math::Vec2;

use super::*;

/// Reads the house after a change to its text.
fn respelled(from: &str, to: &str) -> Result<AuthoringScene, ReadError> {
    let text = house().to_string();
    assert!(text.contains(from), "no {from} in {text}");
    folder(&house()).write("house.gltf", text.replace(from, to)).read("house.gltf")
}

#[track_caller]
fn assert_is_house(scene: Result<AuthoringScene, ReadError>) {
    assert_eq!(scene.unwrap().changes_since(&edited(|_| {}).unwrap()), []);
}

#[track_caller]
fn assert_warns(scene: &AuthoringScene, part: &str) {
    let [warning] = scene.warnings() else { panic!("{:?}", scene.warnings()) };
    assert!(warning.message.contains(part), "{warning}");
}

fn push(model: &mut Json, list: &str, item: Json) -> usize {
    let list = model[list].as_array_mut().unwrap();
    list.push(item);
    list.len() - 1
}

#[test]
fn bak_30_json_may_be_spelled_in_any_way_that_gltf_allows() {
    let deep = format!("{}{}", "[".repeat(300), "]".repeat(300));
    for (from, to) in [
        ("\"count\":4", "\"count\":4.0"),
        ("\"byteLength\":60", "\"byteLength\":6e1"),
        ("5126", "5.126E+3"),
        ("\"children\":[1]", "\"children\":[1.0]"),
        ("\"light\":0", "\"light\":0.0"),
        ("{\"offset\"", "{\"texCoord\":0.0,\"extras\":[1],\"offset\""),
        ("\"mesh\":0", "\"mesh\":7,\"mesh\":0"),
        ("\"asset\":", "\"nodes\":[],\"asset\":"),
        ("\"mesh\"", "\"\\u006desh\""),
        ("\"magFilter\"", "\"name\":\"\\ud83d\",\"magFilter\""),
        (
            "\"magFilter\"",
            &format!("\"extensions\":{{\"X_a\":{{\"b\":1e999,\"c\":{deep}}}}},\"magFilter\""),
        ),
    ] {
        assert_is_house(respelled(from, to));
    }
    assert_error(respelled("\"count\":4", "\"count\":4.5"), &["invalid glTF", "4.5", "line 1"]);
    // The true fault is reported, and not the first spelling that the gltf crate dislikes.
    let both = respelled("\"count\":4", "\"count\":4.0,\"normalized\":\"no\"");
    assert_error(both, &["invalid glTF", "expected a boolean"]);
}

#[test]
fn bak_30_an_accessor_with_no_buffer_view_is_zeros() {
    let scene = edited(|model| {
        let zeros = json!({"type": "VEC2", "componentType": 5126, "count": 4});
        model["meshes"][0]["primitives"][0]["attributes"]["TEXCOORD_0"] =
            push(model, "accessors", zeros).into();
        model["accessors"][0].as_object_mut().unwrap().remove("bufferView");
        model["accessors"][0]["sparse"] = sparse();
    });
    let quad = door_mesh(&scene.unwrap());
    assert_eq!(quad.uvs, [Vec2::ZERO; 4]);
    assert_eq!(quad.positions, [CORNERS[3].into(), Vec3::ZERO, Vec3::ZERO, Vec3::ZERO]);
}

#[test]
fn bak_30_a_primitive_with_no_positions_and_a_texture_with_no_image_are_left_out() {
    let scene = edited(|model| {
        _ = push(&mut model["meshes"][0], "primitives", json!({"attributes": {"NORMAL": 0}}));
    });
    assert_warns(scene.as_ref().unwrap(), "no positions");
    assert_is_house(scene);

    let scene = edited(|model| model["textures"][0] = json!({})).unwrap();
    assert_warns(&scene, "texture 0 has no PNG or JPEG image");
    assert!(mesh(&scene, "Walls/Door").materials[0].surface.color_texture.is_none());
    assert_error(
        edited(|model| model["textures"][0]["source"] = 1.into()),
        &["textures[0].source"],
    );
}

#[test]
fn bak_30_what_an_optional_extension_adds_is_ignored_unless_it_is_used() {
    let extended = |edit: fn(&mut Json)| {
        edited(|model| {
            let channel = json!({"sampler": 0, "target": {"path": "pointer"}});
            let samplers = json!([{"input": 0, "output": 0}]);
            model["animations"] = json!([{"channels": [channel], "samplers": samplers}]);
            push(model, "buffers", json!({"byteLength": 48}));
            push(model, "accessors", json!({"type": "VEC3", "componentType": 5130, "count": 4}));
            model["meshes"][0]["primitives"][0]["attributes"]["X_time:STAMP"] = 2.into();
            edit(model);
        })
    };
    assert_warns(&extended(|_| {}).unwrap(), "animations are not supported, so 1 are left out");
    assert_is_house(extended(|_| {}));
    let used = extended(|model| model["meshes"][0]["primitives"][0]["indices"] = 2.into());
    assert_error(used, &["accessor 2 has the wrong type"]);
    let used = extended(|model| model["bufferViews"][0]["buffer"] = 1.into());
    assert_error(used, &["accessor 0 does not fit its buffer"]);
}

#[test]
fn bak_30_a_later_minor_version_is_read_unless_it_is_required() {
    assert_is_house(edited(|model| {
        model["asset"] = json!({"version": "2.1", "minVersion": "2.0"})
    }));
    let later = edited(|model| model["asset"] = json!({"version": "2.1", "minVersion": "2.1"}));
    assert_error(later, &["requires glTF version `2.1`"]);
}

#[test]
fn bak_30_a_glb_may_have_chunks_of_other_types() {
    let mut json = house().to_string().into_bytes();
    json.resize(json.len().next_multiple_of(4), b' ');
    let word = |number: usize| (number as u32).to_le_bytes();
    let header = [*b"glTF", word(2), word(20 + json.len()), word(json.len()), *b"JSON"];
    for mut bytes in [[header.as_flattened(), &json].concat(), glb(house())] {
        bytes.extend([word(4), *b"MINE", *b"data"].as_flattened());
        let length = word(bytes.len());
        bytes[8..12].copy_from_slice(&length);
        assert_is_house(folder(&house()).write("house.glb", bytes).read("house.glb"));
    }
}

#[test]
fn bak_30_a_uri_may_take_any_form_of_data_or_of_relative_path() {
    let escaped = |bytes: &[u8]| String::from_iter(bytes.iter().map(|byte| format!("%{byte:02X}")));
    let base64 = base64::engine::general_purpose::STANDARD.encode(PNG);
    for uri in [
        format!("data:image/png,{}", escaped(PNG)),
        format!("DATA:image/png;BASE64,{base64}"),
        format!("data:image/png;name=paint;base64,{}", escaped(base64.as_bytes())),
    ] {
        assert_is_house(edited(|model| model["images"][0]["uri"] = uri.into()));
    }
    for uri in ["./at12:30.png", "at12%3A30.png"].into_iter().filter(|_| cfg!(unix)) {
        let mut model = house();
        model["images"][0]["uri"] = uri.into();
        assert_is_house(folder(&model).write("at12:30.png", PNG).read("house.gltf"));
    }
    for uri in ["C%3A/paint.png", "%2Fpaint.png", "web:paint.png"] {
        assert_error(
            edited(|model| model["images"][0]["uri"] = uri.into()),
            &["not a relative path"],
        );
    }
}

#[test]
fn bak_30_many_buffers_may_name_one_file() {
    assert_is_house(edited(|model| {
        model["buffers"] = vec![model["buffers"][0].clone(); 20].into();
        model["bufferViews"][1]["buffer"] = 19.into();
    }));
}

#[test]
fn bak_30_primitives_that_share_their_vertices_keep_only_those_that_they_use() {
    // A copy of all the vertices for each primitive would take 180 MB.
    const VERTICES: u16 = 30_000;
    let positions =
        (0..VERTICES).flat_map(|at| [f32::from(at), 0.0, 0.0]).flat_map(f32::to_le_bytes);
    let bytes = Vec::from_iter(positions.chain((0..VERTICES).rev().flat_map(u16::to_le_bytes)));
    let mut model = house();
    model["buffers"][0]["byteLength"] = bytes.len().into();
    model["bufferViews"] = json!([{"buffer": 0, "byteLength": bytes.len()}]);
    model["accessors"] = json!([model["accessors"][0]]);
    model["accessors"][0]["count"] = VERTICES.into();
    model["meshes"][0]["primitives"] = Json::from_iter((0..500).map(|part| {
        let mut indices =
            json!({"bufferView": 0, "componentType": 5123, "count": 3, "type": "SCALAR"});
        indices["byteOffset"] = (usize::from(VERTICES) * 12 + part * 6).into();
        json!({"attributes": {"POSITION": 0}, "indices": push(&mut model, "accessors", indices)})
    }));
    let scene = folder(&model).write("house.bin", bytes).read("house.gltf").unwrap();
    let parts = mesh(&scene, "Walls/Door").geometry.to_value().unwrap().submeshes;
    let xs = |part: &Submesh| part.triangles[0].map(|corner| part.positions[corner as usize].x);
    assert_eq!(
        [xs(&parts[0]), xs(&parts[499])],
        [[29999., 29998., 29997.], [28502., 28501., 28500.]]
    );
    assert!(parts.iter().all(|part| part.positions.len() == 3));
}

#[test]
fn bak_30_a_file_of_meshes_alone_is_a_library() {
    let scene = edited(|model| {
        model["meshes"][0]["name"] = "Quad".into();
        model.as_object_mut().unwrap().retain(|key, _| key != "scenes" && key != "nodes");
    });
    assert_eq!(mesh(&scene.unwrap(), "Quad").geometry.triangle_count(), 2);
}

#[test]
fn bak_30_a_texture_may_use_any_set_of_coordinates() {
    let scene = edited(|model| {
        let corners = json!({"bufferView": 0, "componentType": 5123, "count": 4, "type": "VEC2"});
        let zeros = json!({"componentType": 5126, "count": 4, "type": "VEC2"});
        let [corners, zeros] = [corners, zeros].map(|uvs| push(model, "accessors", uvs));
        model["meshes"][0]["primitives"][0]["attributes"] =
            json!({"POSITION": 0, "TEXCOORD_0": zeros, "TEXCOORD_1": zeros, "TEXCOORD_2": corners});
        model["materials"][0]["normalTexture"]["texCoord"] = 2.into();
    });
    let scene = scene.unwrap();
    let surface = mesh(&scene, "Walls/Door").materials[0].surface.to_value().unwrap();
    assert_eq!(
        [surface.color_texture, surface.normal_texture].map(|it| it.unwrap().uv_set),
        [0, 1]
    );
    // The upper half of the float 1 is 0x3f80.
    assert_eq!(door_mesh(&scene).second_uvs[3], Vec2::new(0.0, 16256.0 * 65535_f32.recip()));
}

#[test]
fn bak_30_a_matrix_that_flattens_a_node_keeps_its_rotation() {
    let matrix = json!([0, 2, 0, 0, -3, 0, 0, 0, 0, 0, 0, 0, 4, 5, 6, 1]);
    let scene = edited(|model| model["nodes"][1]["matrix"] = matrix).unwrap();
    let door = at(&scene, "Walls/Door");
    let moved = door.rotation * (door.scale * Vec3::ONE) + door.position;
    assert!(moved.abs_diff_eq(vec3(1.0, 7.0, 6.0), 1e-5), "{moved}");
}

#[test]
fn bak_30_any_camera_that_gltf_allows_can_be_drawn_through() {
    let camera = |json| {
        let scene = edited(|model| model["cameras"][0] = json).unwrap();
        at(&scene, "Node 2").get::<ModelNode>().unwrap().camera.unwrap()
    };
    let lens = json!({"xmag": 4, "ymag": -2, "znear": 0, "zfar": 9});
    let flat = camera(json!({"type": "orthographic", "orthographic": lens}));
    assert_eq!(flat.projection, Projection::Orthographic { height: 4.0 });
    let lens = json!({"yfov": 4, "znear": 0.1, "zfar": f64::MAX});
    let wide = camera(json!({"type": "perspective", "perspective": lens}));
    assert!(matches!(
        wide.projection,
        Projection::Perspective { vertical_fov: 3.1..std::f32::consts::PI }
    ));
    assert_eq!(wide.far, Some(f32::MAX));
}

#[test]
fn bak_31_another_tools_extras_are_ignored_with_a_warning() {
    for (key, value) in [
        ("section", json!("north wing")),
        ("section", json!(-1)),
        ("static", json!("yes")),
        ("active", json!(null)),
        ("active.since", json!(1)),
        ("baking_only", json!({"lightmap": true})),
        ("Camera", json!("main")),
        ("Light", json!({"type": "area", "color": 16_777_215})),
        ("Light.type", json!("area")),
        ("MeshRenderer", json!(true)),
        ("Collider", json!("convex hull")),
        ("Health", json!(100)),
        ("RedTag", json!(["enemy"])),
    ] {
        let scene = edited(|model| model["nodes"][0]["extras"] = json!({key: value}));
        assert_warns(scene.as_ref().unwrap(), key.split('.').next().unwrap());
        assert_is_house(scene);
    }
}

#[test]
fn bak_31_extras_that_are_meant_for_a_component_are_still_read_and_checked() {
    let extras = r#""extras":{"huge":1e999,"Follow":0,"Follow.target":"Door","Light.range":2},"#;
    let scene = respelled("\"children\"", &format!("{extras}\"children\"")).unwrap();
    let walls = at(&scene, "Walls");
    assert_eq!(walls.get::<builtin::Light>().unwrap().range, Some(2.0));
    assert!(walls.components.iter().any(|it| it.name() == "Follow" && !it.is_enabled()));

    for (extras, cause) in [
        (json!({"Health": {"max": "lots"}}), "`Health.max` must be"),
        (json!({"Health.armour": 0.5}), "did you mean `armor`?"),
        (json!({"Collider": "no_shap"}), "did you mean `no_shape`?"),
    ] {
        assert_error(edited(|model| model["nodes"][0]["extras"] = extras), &[cause]);
    }
}
