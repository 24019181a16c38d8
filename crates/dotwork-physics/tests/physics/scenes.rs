//! Bodies and colliders in scene files.

use dotwork_assets::{ComponentTypes, Migrations, Name};
use dotwork_bake::{Authoring, Baking, SceneSource};
// Linking this crate adds its loader of models.
use dotwork_gltf as _;
use dotwork_saves::Save;

use crate::support::*;

fn load(text: &str) -> Result<World> {
    let mut world = world();
    physics_bakers(Baking::new()).load(&SceneSource::text("level.toml", text), &mut world)?;
    Ok(world)
}

fn named(world: &mut World, name: &str) -> Entity {
    let all = world.query::<(Entity, &Name)>();
    all.iter().find(|(_, found)| found.as_str() == name).expect(name).0
}

#[test]
fn phy_14_colliders_fit_their_meshes_and_bodies_land_on_them() {
    let mut world = load(
        "object = [
            { name = 'Rules', Gravity = [0, -30, 0] },
            { name = 'Ground', static = true, scale = [30, 1, 30], MeshRenderer.mesh = 'plane', Collider = {} },
            { name = 'Crate', position = [0, 2, 0], scale = [1, 3, 2], MeshRenderer.mesh = 'cube', Collider = {}, Body = {} },
            { name = 'Lift', position = [5, 0, 0], Body.kind = 'kinematic' },
            { name = 'Pill', parent = 'Lift', position = [0, 2, 0], MeshRenderer.mesh = 'capsule', Collider = {}, Body.locked_rotation = ['x', 'z'] },
            { name = 'Table', position = [-5, 2, 0], Body.events = true },
            { name = 'Leg', parent = 'Table', position = [0, -1, 0], Collider.shape.cylinder = { radius = 1, height = 0.5 } },
        ]",
    )
    .unwrap();
    let [ground, table] = ["Ground", "Table"].map(|name| named(&mut world, name));
    assert_eq!(listen(&mut world, table, 60).first().map(|event| event.other), Some(ground));
    for (name, rest) in [
        ("Crate", vec3(0.0, 1.5, 0.0)),
        ("Pill", vec3(5.0, 1.0, 0.0)),
        ("Table", vec3(-5.0, 1.25, 0.0)),
    ] {
        let entity = named(&mut world, name);
        assert_near(position(&world, entity), rest, 0.03);
    }
}

#[test]
fn phy_14_each_field_reaches_its_component() {
    let mut world = load(
        "[[object]]
        name = 'Shot'
        [object.Body]
        velocity = [1, 2, 3]
        spin = [0, 180, 0]
        gravity_scale = 2
        linear_damping = 3
        angular_damping = 4
        locked_position = ['y']
        is_bullet = true
        events = true
        [object.Collider]
        shape.sphere.radius = 2
        center = [0, 1, 0]
        mass = 5
        friction = 6
        bounciness = 0.5
        is_trigger = true
        layers = [1, 3]
        collides_with = []
        events = true",
    )
    .unwrap();
    let shot = named(&mut world, "Shot");
    let (gravity_scale, linear_damping, angular_damping) = (2.0, 3.0, 4.0);
    let body = Body {
        gravity_scale,
        linear_damping,
        angular_damping,
        locked_position: Axes::Y,
        is_bullet: true,
        ..Body::DYNAMIC
    };
    let (layers, collides_with) = (CollisionLayers(0b1010), CollisionLayers::NONE);
    let collider = Collider {
        center: Vec3::Y,
        mass: 5.0,
        friction: 6.0,
        bounciness: 0.5,
        is_trigger: true,
        layers,
        collides_with,
        ..Collider::sphere(2.0)
    };
    let velocity =
        Velocity { linear: vec3(1.0, 2.0, 3.0), angular: std::f32::consts::PI * Vec3::Y };
    assert_eq!(
        (world.get(shot), world.get(shot), world.get(shot)),
        (Ok(&body), Ok(&collider), Ok(&velocity))
    );
    assert!(world.has::<Collisions>(shot) && world.has::<Impulse>(shot));
}

#[test]
fn phy_14_a_bad_value_fails_the_bake_and_gives_its_line() {
    for (line, expected) in [
        ("Collider.shape.sphere.radius = -1", "radius"),
        ("Collider.shape = 'hull'", "the mesh of a model"),
        ("Collider.layers = [32]", "31"),
        ("Collider.collides_with = [200]", "31"),
        ("Body = { kind = 'fixed', spin = [0, 1, 0] }", "a fixed body"),
        ("Body = {}\nstatic = true", "a static object"),
        ("Gravity = [0, 1e20, 0]", "`Gravity`"),
    ] {
        let error = load(&format!("[[object]]\nname = 'Odd'\n{line}")).err().unwrap().to_string();
        assert!(error.contains(expected) && error.contains("level.toml:3"), "{error}");
    }
}

#[test]
fn phy_14_a_models_collider_is_its_mesh_or_on_a_dynamic_body_its_hull() {
    // Four triangles that make a corner: the origin, and one point along each axis.
    let corners =
        [0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3].map(|at| [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z][at]);
    let bytes: Vec<u8> =
        corners.iter().flat_map(|point| point.to_array()).flat_map(f32::to_le_bytes).collect();
    let model = r#"{
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "name": "Rock", "mesh": 0, "extras": { "Collider": 1 } }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 12, "type": "VEC3",
                        "min": [0, 0, 0], "max": [1, 1, 1] }],
        "bufferViews": [{ "buffer": 0, "byteLength": 144 }],
        "buffers": [{ "uri": "rock.bin", "byteLength": 144 }]
    }"#;
    let text = "object = [
        { name = 'Hill', model = 'rock.gltf', scale = [-4, 2, 4] },
        { name = 'Stone', position = [9, 0, 0], MeshRenderer.mesh = 'rock.gltf', Collider = {}, Body.gravity_scale = 0 },
    ]";
    let source = SceneSource::text("level.toml", text).with_file("rock.gltf", model.as_bytes());
    let mut world = world();
    physics_bakers(Baking::new()).load(&source.with_file("rock.bin", bytes), &mut world).unwrap();
    run(&mut world, 1);
    for (name, shape, x, height) in
        [("Rock", ColliderShape::Mesh, -1.0, 1.375), ("Stone", ColliderShape::Hull, 9.25, 0.5)]
    {
        let entity = named(&mut world, name);
        assert_eq!(world.get::<Collider>(entity).unwrap().shape, shape);
        assert!((height_at(&world, x, 0.25).unwrap() - height).abs() < 0.01, "{name}");
    }
}

#[test]
fn phy_35_a_games_own_character_keeps_its_name_in_scenes_and_saves() {
    #[derive(Authoring, Component, Clone, Debug, PartialEq)]
    struct Character {
        gold: u32,
    }

    let source =
        SceneSource::text("level.toml", "object = [{ name = 'Smith', Character.gold = 7 }]");
    let before = physics_bakers(Baking::new().component::<Character>());
    for baking in [before, physics_bakers(Baking::new()).component::<Character>()] {
        let (mut world, mut loaded) = (world(), world());
        baking.load(&source, &mut world).unwrap();
        assert!(world.query::<&dotwork_physics::Character>().is_empty());

        let types = ComponentTypes::new().with::<(PhysicsComponents, Character)>();
        Save::new(&mut world).unwrap().load_into(&mut loaded, &types, Migrations::new()).unwrap();
        assert_eq!(loaded.singleton::<Character>().unwrap(), &Character { gold: 7 });
    }
}
