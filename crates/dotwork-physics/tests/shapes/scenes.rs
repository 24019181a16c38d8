//! The shapes in scene files.

use dotwork_assets::Name;
use dotwork_bake::{Baking, SceneSource};
// Linking this crate adds its loader of models.
use dotwork_gltf as _;

use crate::support::*;

/// Loads a scene that can use the model `arch.gltf`.
fn load(text: &str) -> Result<World> {
    let bytes =
        Vec::from_iter(arch().concat().iter().flat_map(Vec3::to_array).flat_map(f32::to_le_bytes));
    let model = r#"{
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "name": "Arch", "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 108, "type": "VEC3",
                        "min": [-1.5, 0, -0.5], "max": [2.5, 2, 0.5] }],
        "bufferViews": [{ "buffer": 0, "byteLength": 1296 }],
        "buffers": [{ "uri": "arch.bin", "byteLength": 1296 }]
    }"#;
    let source = SceneSource::text("level.toml", text).with_file("arch.gltf", model.as_bytes());
    let mut world = world();
    physics_bakers(Baking::new()).load(&source.with_file("arch.bin", bytes), &mut world)?;
    Ok(world)
}

fn named(world: &mut World, name: &str) -> Entity {
    let all = world.query::<(Entity, &Name)>();
    all.iter().find(|(_, found)| found.as_str() == name).expect(name).0
}

#[test]
fn shp_09_a_terrain_a_cone_and_a_concave_model_collide_as_written() -> Result {
    let arch = "MeshRenderer.mesh = 'arch.gltf', Body = {}, Collider.decomposition = { max_hulls = 6, resolution = 16 }";
    let mut world = load(&format!(
        "object = [
            {{ name = 'Land', static = true, position = [0, -2, 0], scale = [-2, 2, 1], Collider = {{}}, Terrain = {{ size = [20, 20], heights.rows = [[1, 1], [1, 1]] }} }},
            {{ name = 'Hat', position = [15, 2, 0], scale = [2, 3, 2], MeshRenderer.mesh = 'cone', Collider = {{}}, Body = {{}} }},
            {{ name = 'Gate', position = [0, 0.5, 0], {arch} }},
            {{ name = 'Other gate', position = [0, 0.5, 5], {arch} }},
        ]"
    ))?;
    run(&mut world, 80);
    let [hat, gate, other] = ["Hat", "Gate", "Other gate"].map(|name| named(&mut world, name));
    assert_near(position(&world, hat), vec3(15.0, 1.5, 0.0), 0.03);
    assert_near(position(&world, gate), Vec3::ZERO, 0.03);
    assert_eq!(physics(&world).cast(Cast::ray(vec3(0.0, 0.7, -5.0), Vec3::Z)), None);
    assert_eq!(world.get::<ColliderMesh>(gate)?, world.get::<ColliderMesh>(other)?);
    Ok(())
}

#[test]
fn shp_09_a_bad_shape_fails_the_bake_at_its_line() {
    let terrain = "Terrain = { size = [2, 2], heights.noise = {} }";
    for (lines, expected) in [
        ("Collider.shape.cone = { radius = 1, height = -1 }".into(), "height"),
        ("Collider.shape = 'height_field'".into(), "needs a `Terrain`"),
        (format!("Collider = {{}}\nBody = {{}}\n{terrain}"), "a dynamic body"),
        ("Collider.shape = 'hulls'".into(), "the mesh of a model"),
        ("Collider = { shape = 'hull', decomposition = {} }".into(), "only for the shape"),
        ("Collider.decomposition.max_hulls = 0".into(), "64"),
    ] {
        let error = load(&format!("[[object]]\nname = 'Odd'\n{lines}")).err().unwrap().to_string();
        assert!(error.contains(expected) && error.contains("level.toml:3"), "{error}");
    }
}
