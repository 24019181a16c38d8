//! glTF and GLB, on small files made here.

mod lamps;
mod validity;

use std::sync::Arc;

use dotwork_bake::builtin::{MeshRenderer, MeshSource};
use dotwork_bake::{AuthoringScene, Change, ModelMesh, ModelNode, ReadError};
use dotwork_graphics::{Alpha, ImageFormat, LightKind, MinFilter, Projection};
use dotwork_graphics::{Submesh, Wrap};
use dotwork_math::{Vec3, vec3};
use serde_json::{Value as Json, json};

use crate::support::*;

const CORNERS: [[f32; 3]; 4] = [[0., 0., 0.], [1., 0., 0.], [0., 1., 0.], [1., 1., 0.]];
const PNG: &[u8] = b"\x89PNG\r\n\x1a\n";

fn buffer() -> Vec<u8> {
    let corners = CORNERS.as_flattened().iter().flat_map(|number| number.to_le_bytes());
    corners.chain([0_u16, 1, 2, 2, 1, 3].into_iter().flat_map(u16::to_le_bytes)).collect()
}

/// A textured quad below a root, a camera and a light.
fn house() -> Json {
    json!({
        "asset": {"version": "2.0"},
        "extensionsUsed": ["KHR_lights_punctual", "KHR_texture_transform"],
        "extensionsRequired": ["KHR_texture_transform"],
        "extensions": {"KHR_lights_punctual": {"lights": [
            {"type": "spot", "intensity": 5, "spot": {"outerConeAngle": 0.5}},
        ]}},
        "scenes": [{"nodes": [0, 2]}],
        "nodes": [
            {"name": "Walls", "children": [1], "translation": [1, 2, 3]},
            {"name": "Door", "mesh": 0, "matrix": [0,2,0,0, -2,0,0,0, 0,0,2,0, 4,5,6,1]},
            {"camera": 0, "extensions": {"KHR_lights_punctual": {"light": 0}}},
        ],
        "cameras": [{"type": "perspective", "perspective": {"yfov": 0.7, "znear": 0.1}}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1, "material": 0}]}],
        "materials": [{"alphaMode": "MASK", "normalTexture": {
            "index": 0, "extensions": {"KHR_texture_transform": {"offset": [0.5, 0]}},
        }, "pbrMetallicRoughness": {
            "baseColorFactor": [1, 0.5, 0, 1],
            "baseColorTexture": {"index": 0, "extensions": {"KHR_texture_transform": {"scale": [2, 3]}}},
        }}],
        "textures": [{"source": 0, "sampler": 0}],
        "samplers": [{"magFilter": 9728, "wrapS": 33071}],
        "images": [{"uri": "old%20paint.png"}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0]},
            {"bufferView": 1, "componentType": 5123, "count": 6, "type": "SCALAR"},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": 48}, {"buffer": 0, "byteOffset": 48, "byteLength": 12}],
        "buffers": [{"byteLength": 60, "uri": "house.bin"}],
    })
}

fn glb(mut model: Json) -> Vec<u8> {
    model["buffers"][0] = json!({"byteLength": 60});
    let mut json = model.to_string().into_bytes();
    json.resize(json.len().next_multiple_of(4), b' ');
    let word = |number: usize| (number as u32).to_le_bytes();
    let header = [*b"glTF", word(2), word(28 + json.len() + 60), word(json.len()), *b"JSON"];
    [header.as_flattened(), &json, &word(60), b"BIN\0", &buffer()].concat()
}

fn folder(model: &Json) -> Folder {
    let folder = Folder::new();
    folder.write("house.gltf", model.to_string()).write("house.bin", buffer());
    folder.write("old paint.png", PNG);
    folder
}

fn edited(edit: impl FnOnce(&mut Json)) -> Result<AuthoringScene, ReadError> {
    let mut model = house();
    edit(&mut model);
    folder(&model).read("house.gltf")
}

fn mesh<'s>(scene: &'s AuthoringScene, path: &str) -> &'s Arc<ModelMesh> {
    at(scene, path).get::<ModelNode>().unwrap().mesh.as_ref().unwrap()
}

fn door_mesh(scene: &AuthoringScene) -> Submesh {
    mesh(scene, "Walls/Door").geometry.to_value().unwrap().submeshes.remove(0)
}

#[test]
fn nodes_become_objects_with_meshes_materials_cameras_and_lights() {
    let scene = edited(|_| {}).unwrap();
    assert_eq!(paths(&scene), ["Walls", "Walls/Door", "Node 2"]);
    assert_eq!((scene.warnings(), scene.files().len()), (&[][..], 3));
    let door = at(&scene, "Walls/Door");
    assert_eq!((door.position, door.scale), (vec3(4.0, 5.0, 6.0), Vec3::splat(2.0)));
    assert!((door.rotation * Vec3::X).abs_diff_eq(Vec3::Y, 1e-6));

    let quad = door_mesh(&scene);
    assert_eq!(
        (&quad.positions[..], &quad.triangles[..]),
        (&CORNERS.map(Vec3::from)[..], &[[0, 1, 2], [2, 1, 3]][..])
    );
    let stored = &mesh(&scene, "Walls/Door").materials[0];
    let material = stored.surface.to_value().unwrap();
    assert_eq!((material.color, material.alpha), ([1.0, 0.5, 0.0, 1.0], Alpha::Cutout(0.5)));
    let paint = material.color_texture.as_ref().unwrap();
    let image = stored.images[paint.image as usize].to_value().unwrap();
    assert_eq!((image.format, &image.bytes[..]), (ImageFormat::Png, PNG));
    assert_eq!(
        (paint.scale, paint.wrap, paint.smooth),
        ([2.0, 3.0], [Wrap::Clamp, Wrap::Repeat], false)
    );

    let bumps = material.normal_texture.as_ref().unwrap();
    assert_eq!((bumps.offset, bumps.scale), ([0.5, 0.0], [1.0, 1.0]));
    assert_eq!(stored.images[bumps.image as usize], stored.images[paint.image as usize]);

    let node = at(&scene, "Node 2").get::<ModelNode>().unwrap();
    assert_eq!(node.camera.unwrap().projection, Projection::Perspective { vertical_fov: 0.7 });
    assert_eq!(node.light.unwrap().kind, LightKind::Spot { inner_angle: 0.0, outer_angle: 0.5 });
}

#[test]
fn glb_embedded_data_and_a_byte_order_mark_give_the_same_scene() {
    use base64::Engine;
    let mut embedded = house();
    let data = base64::engine::general_purpose::STANDARD.encode(buffer());
    embedded["buffers"][0]["uri"] = format!("data:application/octet-stream;base64,{data}").into();
    let folder = folder(&house());
    folder.write("a.GLB", glb(house())).write("b.gltf", format!("\u{feff}{embedded:#}"));
    let plain = folder.read("house.gltf").unwrap();
    for name in ["a.GLB", "b.gltf"] {
        assert_eq!(folder.read(name).unwrap().changes_since(&plain), []);
    }
}

#[test]
fn a_model_can_be_placed_overridden_and_used_as_a_prefab() {
    let scene = folder(&house()).scene(&[
        ("A", "model = 'house.gltf'\noverrides.Door.Health.max = 3"),
        ("B", "model = 'house.gltf'\nSpawner = { prefab = 'house.gltf', target = 'A/Walls/Door' }"),
    ]);
    let scene = scene.unwrap();
    assert_eq!(at(&scene, "A/Walls/Door").get::<Health>().unwrap().max, 3);
    assert!(Arc::ptr_eq(mesh(&scene, "A/Walls/Door"), mesh(&scene, "house/Walls/Door")));
    let root = scene.prefab_root(&at(&scene, "B").get::<Spawner>().unwrap().prefab).unwrap();
    assert_eq!((scene.path(root), scene.children(root).count()), ("house".into(), 2));
}

#[test]
fn a_mesh_is_found_by_the_name_of_its_node_before_its_own() {
    let mut model = house();
    let quad = model["meshes"][0].clone();
    model["meshes"] = json!([quad, quad, quad]);
    for (index, (node, mesh)) in
        [("Walls", "Door"), ("Door", "Oak"), ("Door", "Ash")].iter().enumerate()
    {
        model["meshes"][index]["name"] = (*mesh).into();
        model["nodes"][index]["name"] = (*node).into();
        model["nodes"][index]["mesh"] = index.into();
    }
    let folder = folder(&model);
    let find = |name: &str| {
        let scene = folder.scene(&[("A", &format!("MeshRenderer.mesh = 'house.gltf{name}'"))])?;
        match &at(&scene, "A").get::<MeshRenderer>().unwrap().mesh {
            MeshSource::Model(node) => {
                Ok::<_, ReadError>(node.mesh.as_ref().unwrap().geometry.name.to_string())
            }
            other => panic!("{other:?}"),
        }
    };
    assert_eq!(["#Door", "#Walls", "#Ash"].map(|name| find(name).unwrap()), ["Oak", "Door", "Ash"]);
    assert!(find("").unwrap_err().to_string().contains("has several meshes"));
    assert!(find("#Dor").unwrap_err().to_string().contains("did you mean `Door`?"));
}

#[test]
fn gfx_13_a_texture_keeps_the_filters_of_its_sampler() {
    use MinFilter::*;
    let mipmapped =
        [NearestMipmapNearest, LinearMipmapNearest, NearestMipmapLinear, LinearMipmapLinear];
    for (number, filter) in
        [(9728, Nearest), (9729, Linear)].into_iter().chain((9984..).zip(mipmapped))
    {
        for (enlarging, smooth) in [(9728, false), (9729, true)] {
            let sampler = json!({"magFilter": enlarging, "minFilter": number});
            let scene = edited(|model| model["samplers"][0] = sampler).unwrap();
            let surface = &mesh(&scene, "Walls/Door").materials[0].surface;
            for texture in [&surface.color_texture, &surface.normal_texture] {
                let texture = texture.as_ref().unwrap();
                assert_eq!((texture.smooth, texture.effective_min_filter()), (smooth, filter));
            }
        }
    }
}

#[test]
fn a_new_image_changes_only_the_nodes_that_show_it() {
    let folder = folder(&house());
    let old = folder.read("house.gltf").unwrap();
    let new = folder.write("old paint.png", [PNG, b"more"].concat()).read("house.gltf").unwrap();
    let ty = registry().id_of::<ModelNode>().unwrap();
    assert_eq!(new.changes_since(&old), [Change::Component(at(&new, "Walls/Door").id, ty)]);
}

#[test]
fn extras_become_components_however_blender_spells_them() {
    let extras = json!({
        "Follow": {"target": "Door"},
        "RotationSpeed": "{ degrees_per_second = 90 }",
        "Path": "{\"points\": [[1, 2, 3]]}",
        "Health.max": 7.0,
        "Health.regenerates": 1,
        "RedTag": 1.0,
        "Tree": false,
        "section": 2,
        "Helth": 1,
    });
    let scene = edited(|model| model["nodes"][0]["extras"] = extras).unwrap();
    let walls = at(&scene, "Walls");
    assert_eq!(followed(&scene, "Walls"), "Walls/Door");
    assert_eq!(walls.get(), Some(&RotationSpeed { degrees_per_second: 90.0 }));
    assert_eq!(walls.get(), Some(&Path { points: vec![vec3(1.0, 2.0, 3.0)] }));
    assert_eq!(walls.get(), Some(&Health { max: 7, armor: 0.0, regenerates: true }));
    assert_eq!((walls.get(), walls.get::<Tree>(), walls.section), (Some(&RedTag), None, 2));
    let [warning] = scene.warnings() else { panic!("{:?}", scene.warnings()) };
    assert_eq!(warning.help.as_deref(), Some("did you mean `Health`?"));

    let wrong = edited(|model| model["nodes"][1]["extras"] = json!({"Health.max": 0}));
    assert_error(wrong, &["house.gltf: node `Door`: `Health.max` must be from 1 to 1000"]);
}

#[test]
fn strips_fans_and_sparse_accessors_become_plain_triangles() {
    for (mode, expected) in [(5, [[0, 1, 2], [1, 3, 2]]), (6, [[1, 2, 0], [2, 3, 0]])] {
        let primitive = json!({"attributes": {"POSITION": 0}, "mode": mode});
        let scene = edited(|model| model["meshes"][0]["primitives"][0] = primitive).unwrap();
        assert_eq!(door_mesh(&scene).triangles, expected);
    }
    let scene = edited(|model| model["accessors"][0]["sparse"] = sparse()).unwrap();
    assert_eq!(door_mesh(&scene).positions[..2], [CORNERS[3], CORNERS[1]].map(Vec3::from));
}

/// Replaces the first corner with the last.
fn sparse() -> Json {
    let indices = json!({"bufferView": 1, "componentType": 5123});
    json!({"count": 1, "indices": indices, "values": {"bufferView": 0, "byteOffset": 36}})
}

#[test]
fn a_required_extension_is_refused_by_name_and_other_content_is_warned_of() {
    let draco = edited(|model| {
        model["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
        model["accessors"] = json!("compressed");
    });
    assert_error(draco, &["house.gltf", "requires", "`KHR_draco_mesh_compression`"]);

    let scene = edited(|model| {
        model["extensionsUsed"] = json!(["KHR_materials_sheen"]);
        model["skins"] = json!([{"joints": [0]}]);
        model["meshes"][0]["primitives"][0]["mode"] = 1.into();
    });
    let warnings = format!("{:?}", scene.unwrap().warnings());
    for part in ["`KHR_materials_sheen`", "skins", "points or lines"] {
        assert!(warnings.contains(part), "{warnings}");
    }
}

#[test]
fn a_corrupt_model_is_refused_with_its_cause() {
    for (pointer, value, cause) in [
        ("/accessors/0/count", json!(5), "accessor 0 does not fit its buffer"),
        ("/accessors/0/count", json!(3), "an index beyond its vertices"),
        ("/accessors/1/componentType", json!(5126), "accessor 1 has the wrong type"),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(9), "accessor 9"),
        ("/buffers/0/byteLength", json!(61), "cut short: 60 bytes of 61"),
        ("/buffers/0/uri", json!("hose.bin"), "did you mean `house.bin`?"),
        ("/images/0/uri", json!("file:///paint.png"), "not a relative path"),
        ("/nodes/0/children", json!([0]), "node `Walls`: invalid glTF: the node has two parents"),
        ("/nodes/0/translation/0", json!(1e39), "out of range"),
        ("/nodes/1/matrix/0", json!(1e38), "node `Door`: invalid glTF: the node has a number"),
        ("/asset/version", json!("1.0"), "version `1.0`"),
    ] {
        let result = edited(|model| *model.pointer_mut(pointer).unwrap() = value);
        assert_error(result, &["house.gltf", cause]);
    }
    let endless = edited(|model| {
        let positions = model["accessors"][0].as_object_mut().unwrap();
        positions.remove("bufferView");
        positions.extend([("count".into(), u32::MAX.into()), ("sparse".into(), sparse())]);
    });
    assert_error(endless, &["far more data than its files hold"]);
}

#[test]
fn sparse_indices_that_the_reader_would_skip_are_refused() {
    // The indices are 0, 1, 2, 2, 1, 3.
    let with = |offset: usize, count: usize, of: usize| {
        edited(|model| {
            let indices = json!({"bufferView": 1, "byteOffset": offset, "componentType": 5123});
            let values = json!({"bufferView": 0});
            model["accessors"][0]["sparse"] =
                json!({"count": count, "indices": indices, "values": values});
            model["accessors"][0]["count"] = of.into();
        })
    };
    assert!(with(0, 3, 4).is_ok());
    for wrong in [with(4, 2, 4), with(6, 2, 4), with(10, 1, 3)] {
        assert_error(wrong, &["accessor 0 has sparse indices that are out of order"]);
    }
}

#[test]
fn a_scene_may_leave_out_its_nodes() {
    let scene = edited(|model| model["scenes"] = json!([{"nodes": [0, 2]}, {"name": "Empty"}]));
    assert_eq!(scene.unwrap().changes_since(&edited(|_| {}).unwrap()), []);
}

#[test]
fn every_truncation_of_a_glb_is_refused() {
    let (folder, whole) = (folder(&house()), glb(house()));
    for length in (0..40).chain((40..whole.len()).step_by(37)) {
        assert_error(folder.write("cut.glb", &whole[..length]).read("cut.glb"), &["invalid glTF"]);
    }
}

#[test]
fn no_single_wrong_value_makes_a_model_panic() {
    fn pointers(value: &Json, at: String, all: &mut Vec<String>) {
        for (key, inner) in value.as_object().into_iter().flatten() {
            pointers(inner, format!("{at}/{key}"), all);
        }
        for (index, inner) in value.as_array().into_iter().flatten().enumerate() {
            pointers(inner, format!("{at}/{index}"), all);
        }
        all.push(at);
    }
    let (mut clean, mut all, mut refused) = (house(), Vec::new(), 0);
    clean["accessors"][0]["sparse"] = sparse();
    clean["bufferViews"][0]["byteStride"] = 12.into();
    pointers(&clean, String::new(), &mut all);
    let folder = folder(&clean);
    let wrong = json!([0, 4, 5120, u32::MAX, u64::MAX, null, "orthographic", "VEC2", {}, []]);
    for pointer in &all {
        for value in wrong.as_array().unwrap() {
            let mut model = clean.clone();
            *model.pointer_mut(pointer).unwrap() = value.clone();
            refused +=
                folder.write("house.gltf", model.to_string()).read("house.gltf").is_err() as usize;
        }
    }
    assert!(refused > 5 * all.len());
}
