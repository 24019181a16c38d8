//! Meshes, materials, cameras and lights, from models and from the built-in components.

use base64::Engine;
use dotwork_math::Vec3;
use dotwork_scene::graphics::*;
use dotwork_transform::LocalToWorld;
use serde_json::json;

use crate::game::*;

const PNG: &[u8] = b"\x89PNG\r\n\x1a\nnot much of a picture";

fn model() -> String {
    let corners = [0.0_f32, 0.0, 0.0, 2.0, 0.0, 0.0, 0.0, 1.0, 0.0].map(f32::to_le_bytes).concat();
    let data = base64::engine::general_purpose::STANDARD.encode(corners);
    let part = |material| json!({ "attributes": { "POSITION": 0 }, "material": material });
    json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0, 1, 2] }],
        "nodes": [
            { "name": "Sail", "mesh": 0, "translation": [0, 3, 0], "extras": { "Gold": 8 } },
            { "name": "Eye", "camera": 0 },
            { "name": "Lamp", "extensions": { "KHR_lights_punctual": { "light": 0 } } },
        ],
        "meshes": [{ "primitives": [part(0), part(1)] }],
        "materials": [
            { "pbrMetallicRoughness": { "baseColorFactor": [1, 0, 0, 1] } },
            { "emissiveTexture": { "index": 0 } },
        ],
        "textures": [{ "source": 0 }],
        "images": [{ "uri": "glow.png" }],
        "cameras": [{ "type": "perspective", "perspective": { "yfov": 0.5, "znear": 0.25 } }],
        "extensions": { "KHR_lights_punctual": { "lights": [{ "type": "point", "intensity": 7 }] } },
        "accessors": [{
            "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3",
            "min": [0, 0, 0], "max": [2, 1, 0],
        }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "buffers": [{ "byteLength": 36, "uri": format!("data:application/octet-stream;base64,{data}") }],
    })
    .to_string()
}

#[test]
fn a_model_bakes_to_meshes_materials_textures_cameras_and_lights() {
    let placed = "model = 'boat.gltf'\nposition = [5, 0, 0]";
    let scene = source(&[("One", placed), ("Two", placed)]);
    let scene = scene.with_file("boat.gltf", model()).with_file("glow.png", PNG);
    let mut world = baking().bake(&scene).unwrap().world;

    let sail = get::<MeshInstance>(&world, "Sail").clone();
    assert_eq!(sail.mesh.triangle_count(), 2);
    assert_eq!(sail.materials[0].surface.to_value().unwrap().color, [1.0, 0.0, 0.0, 1.0]);
    let glow = sail.materials[1].surface.to_value().unwrap().emission_texture.unwrap();
    assert_eq!(sail.materials[1].images[glow.image as usize].to_value().unwrap().bytes, PNG);
    assert_eq!(get::<LocalBounds>(&world, "Sail").0.max, Vec3::new(2.0, 1.0, 0.0));
    assert_near(get::<LocalToWorld>(&world, "Sail").position(), [5.0, 3.0, 0.0]);
    assert_eq!(get::<Gold>(&world, "Sail").0, 8);
    assert_eq!(
        get::<Camera>(&world, "Eye").projection,
        Projection::Perspective { vertical_fov: 0.5 }
    );
    assert_eq!(get::<Light>(&world, "Lamp").intensity, 7.0);
    assert_eq!(world.query::<&MeshInstance>().iter().filter(|other| **other == sail).count(), 2);
}

#[test]
fn built_in_shapes_face_outwards_and_have_their_sizes() {
    for (shape, height) in
        [("cube", 1.0), ("sphere", 1.0), ("capsule", 2.0), ("cylinder", 1.0), ("plane", 0.0)]
    {
        let world = bake(&[("A", &format!("MeshRenderer.mesh = '{shape}'"))]);
        assert_near(get::<LocalBounds>(&world, "A").0.max, [0.5, height / 2.0, 0.5]);
        assert_near(get::<LocalBounds>(&world, "A").0.min, [-0.5, height / -2.0, -0.5]);
        let part = get::<MeshInstance>(&world, "A").mesh.to_value().unwrap().submeshes.remove(0);
        for corners in part.triangles {
            let [a, b, c] = corners.map(|corner| part.positions[corner as usize]);
            let facing = (b - a).cross(c - a).normalize();
            assert!(facing.dot(a) >= 0.0, "{shape}");
            assert!(
                corners.iter().all(|&at| part.normals[at as usize].dot(facing) > 0.9),
                "{shape}"
            );
        }
    }
}

#[test]
fn a_written_material_takes_its_texture_from_a_file() {
    let scene = source(&[
        ("A", "MeshRenderer = { mesh = 'cube', layer = 3, material.texture = 'wood.png' }"),
        ("B", "MeshRenderer.mesh = 'cube'\nMaterialOverride.metallic = 1"),
    ]);
    let world = baking().bake(&scene.clone().with_file("wood.png", PNG)).unwrap().world;
    let (a, b) = (get::<MeshInstance>(&world, "A"), get::<MeshInstance>(&world, "B"));
    assert!(a.mesh == b.mesh && a.layer == 3);
    assert_eq!(a.materials[0].images[0].to_value().unwrap().format, ImageFormat::Png);
    assert_eq!(get::<SurfaceOverride>(&world, "B").metallic, Some(1.0));

    let error = baking().bake(&scene.with_file("wood.png", "GIF89a")).unwrap_err().to_string();
    assert!(error.contains("`wood.png` is not a PNG or JPEG image"), "{error}");
}

#[test]
fn a_lod_group_gives_each_mesh_of_a_level_its_distances() {
    let world = bake(&[
        ("Tree", "LodGroup.levels = [{ object = 'Near', far = 20 }, { object = 'Far' }]"),
        ("Near", "parent = 'Tree'"),
        ("Leaves", "parent = 'Near'\nMeshRenderer.mesh = 'sphere'"),
        ("Far", "parent = 'Tree'\nMeshRenderer.mesh = 'plane'"),
    ]);
    let level = |near, far| DetailLevel { group: named(&world, "Tree"), near, far };
    assert_eq!(*get::<DetailLevel>(&world, "Leaves"), level(0.0, 20.0));
    assert_eq!(*get::<DetailLevel>(&world, "Far"), level(20.0, f32::INFINITY));
}
