//! Meshes, materials, cameras and lights, from models and from the built-in components.

use base64::Engine;
use dotwork_bake::SceneSource;
use dotwork_ecs::{Buffer, World};
use dotwork_editor::LiveBake;
use dotwork_graphics::*;
use dotwork_math::Vec3;
use dotwork_transform::LocalToWorld;
use serde_json::json;

use crate::game::*;
use crate::support::{Folder, objects};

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

    let (sail, table) = (*get::<Drawn>(&world, "Sail"), get::<DrawTable>(&world, "Sail"));
    let materials = table.materials(sail.material).unwrap();
    assert_eq!(table.mesh(sail.mesh).unwrap().triangle_count(), 2);
    assert_eq!(materials[0].surface.to_value().unwrap().color, [1.0, 0.0, 0.0, 1.0]);
    let glow = materials[1].surface.to_value().unwrap().emission_texture.unwrap();
    assert_eq!(materials[1].images[glow.image as usize].to_value().unwrap().bytes, PNG);
    assert_eq!(get::<LocalBounds>(&world, "Sail").0.max, Vec3::new(2.0, 1.0, 0.0));
    assert_near(get::<LocalToWorld>(&world, "Sail").position(), [5.0, 3.0, 0.0]);
    assert_eq!(get::<Gold>(&world, "Sail").0, 8);
    assert_eq!(
        get::<Camera>(&world, "Eye").projection,
        Projection::Perspective { vertical_fov: 0.5 }
    );
    assert_eq!(get::<Light>(&world, "Lamp").intensity, 7.0);
    assert_eq!(world.query::<&Drawn>().iter().filter(|other| **other == sail).count(), 2);
}

fn material<'w>(world: &'w World, name: &str) -> &'w Material {
    &get::<DrawTable>(world, name).materials(get::<Drawn>(world, name).material).unwrap()[0]
}

#[track_caller]
fn assert_refused(scene: &SceneSource, expected: &[&str]) {
    let error = baking().bake(scene).unwrap_err().to_string();
    assert!(expected.iter().all(|part| error.contains(part)), "{error}");
}

#[test]
fn a_mesh_renderer_takes_a_mesh_from_a_model_with_its_materials_or_another() {
    let with = |lines: &str, model: String| {
        let scene = source(&[("A", lines), ("Whole", "model = 'boat.gltf'")]);
        scene.with_file("boat.gltf", model).with_file("glow.png", PNG)
    };
    let bake = |lines| baking().bake(&with(lines, model())).unwrap().world;
    for lines in ["MeshRenderer.mesh = 'boat.gltf'", "MeshRenderer.mesh = 'boat.gltf#Sail'"] {
        let world = bake(lines);
        assert_eq!(get::<Drawn>(&world, "A"), get::<Drawn>(&world, "Sail"));
        assert_eq!(get::<LocalBounds>(&world, "A").0.max, Vec3::new(2.0, 1.0, 0.0));
    }
    let world = bake("MeshRenderer = { mesh = 'boat.gltf', material.metallic = 1 }");
    assert_eq!(get::<Drawn>(&world, "A").mesh, get::<Drawn>(&world, "Sail").mesh);
    assert_eq!(material(&world, "A").surface.color[1], 1.0);

    let mesh = |name: &str, model| with(&format!("MeshRenderer.mesh = '{name}'"), model);
    assert_refused(
        &mesh("boat.gltf#Sale", model()),
        &["scene.toml:3:", "no mesh called", "`Sail`"],
    );
    assert_refused(&mesh("glow.png", model()), &["a .gltf or .glb file"]);
    assert_refused(&mesh("ship.glb", model()), &["cannot use `ship.glb`"]);
    assert_refused(&mesh("cub", model()), &["did you mean `cube`"]);
    let mut two: serde_json::Value = model().parse().unwrap();
    two["meshes"] = json!([two["meshes"][0], two["meshes"][0]]);
    two["nodes"][1]["mesh"] = 1.into();
    assert_refused(&mesh("boat.gltf", two.to_string()), &["several meshes", "`boat.gltf#Sail`"]);
}

#[test]
fn a_written_material_takes_its_texture_and_shader_from_files() {
    let with = |material: &str| {
        let lines = format!("MeshRenderer = {{ mesh = 'cube', layer = 3, material = {material} }}");
        let scene = source(&[("A", &lines)]).with_file("wood.png", PNG);
        scene.with_file("fire.wgsl", "// code").with_file("wood.gif", "GIF89a")
    };
    let all =
        "{ texture = 'wood.png', shader = 'fire.wgsl', properties = { tip = '#f00', heat = 2 } }";
    let world = baking().bake(&with(all)).unwrap().world;
    let material = material(&world, "A");
    assert_eq!(get::<DrawSettings>(&world, "A").layer, 3);
    assert_eq!(material.images[0].to_value().unwrap().format, ImageFormat::Png);
    let shader = material.shader.as_ref().unwrap();
    assert_eq!((shader.name.as_str(), shader.source.as_str()), ("fire.wgsl", "// code"));
    let properties = [Property::new("heat", 2.0), Property::new("tip", Color::RED)];
    assert_eq!(material.surface.to_value().unwrap().properties, properties);

    assert_refused(&with("{ texture = 'wood.gif' }"), &["`wood.gif` is not a PNG or JPEG image"]);
    assert_refused(&with("{ properties.heat = 1 }"), &["no `shader`"]);
    assert_refused(&with("{ properties.2hot = 1 }"), &["`2hot`", "start with a letter"]);
    assert_refused(&with("{ properties.color = 1 }"), &["`color`", "built in"]);
    assert_refused(&with("{ properties.heat = [1] }"), &["a list of 1 item"]);
}

#[test]
fn gfx_04_overrides_come_from_the_object_or_from_a_shared_file() {
    let (folder, mut world) = (Folder::new(), World::new());
    let own = "MaterialOverride = { file = 'hot.toml', metallic = 1, properties.heat = 9 }";
    let list = [("A", "MaterialOverride.file = 'hot.toml'"), ("B", own)];
    let source = SceneSource::file(folder.write("scene.toml", objects(&list)).path("scene.toml"));
    folder.write("hot.toml", "color = '#f00'\nmetallic = 0.5\n[properties]\nheat = 2\nsmoke = 3");
    let mut live = LiveBake::start(&baking(), &source, &mut world).unwrap();
    for (name, metallic, heat) in [("A", 0.5, 2.0), ("B", 1.0, 9.0)] {
        assert_eq!(get::<BaseColor>(&world, name).0, Color::RED);
        assert_eq!(get::<Metallic>(&world, name).0, metallic);
        let named = [NamedOverride::new("heat", heat), NamedOverride::new("smoke", 3.0)];
        assert_eq!(get::<Buffer<NamedOverride>>(&world, name)[..], named);
    }

    folder.write("hot.toml", "emission = '#00f'");
    assert_eq!(live.reload(&mut world).unwrap().changed, 2);
    assert_eq!(types(&world, "A"), "Emission LocalToWorld");
    for (text, expected) in [
        ("\ncolour = '#f00'", ["hot.toml:2:1", "did you mean `color`"]),
        ("\nmetallic = = 1", ["hot.toml:2:", "invalid TOML"]),
        ("file = 'hot.toml'", ["hot.toml:1:", "cannot name another"]),
    ] {
        folder.write("hot.toml", text);
        assert_refused(&source, &expected);
    }
}

#[test]
fn a_camera_has_layers_and_an_environment_has_defaults() {
    let world =
        bake(&[("A", "Camera.layers = [0, 31]\nEnvironment.fog = 9"), ("B", "Camera = {}")]);
    assert_eq!(get::<Camera>(&world, "A").layers, 0x8000_0001);
    assert_eq!(*get::<Camera>(&world, "B"), Camera::default());
    let foggy = Environment { fog: Some(9.0), ..Environment::default() };
    assert_eq!(*get::<Environment>(&world, "A"), foggy);
    assert_refused(&source(&[("A", "Camera.layers = [32]")]), &["from 0 to 31"]);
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
