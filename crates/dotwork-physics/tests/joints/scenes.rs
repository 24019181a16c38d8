//! Joints and forces in scene files.

use dotwork_assets::*;
use dotwork_bake::{Authoring, Bake, Baker, Baking, EmbeddedPrefab, SceneSource, TransformUsage};

use crate::support::*;

#[derive(Authoring)]
struct Maker(EmbeddedPrefab);

#[derive(Component, Clone)]
struct Makes(Entity);

impl Bake for Maker {
    fn bake(&self, baker: &mut Baker) -> Result {
        let (entity, prefab) = (baker.entity(TransformUsage::None), baker.prefab(&self.0));
        baker.add(entity, Makes(prefab))
    }
}

pub fn load(text: &str) -> Result<World> {
    load_source(SceneSource::text("level.toml", text))
}

fn load_source(source: SceneSource) -> Result<World> {
    let mut world = world();
    physics_bakers(Baking::new().authoring::<Maker>()).load(&source, &mut world)?;
    Ok(world)
}

/// A world with instances of a prefab at these places.
pub fn instances(prefab: &'static str, places: &[LocalTransform]) -> (World, Vec<Entity>) {
    let source = SceneSource::text("level.toml", "object = [{ name = 'M', Maker = 'it.toml' }]");
    let mut world = load_source(source.with_file("it.toml", prefab)).unwrap();
    let prefab = world.singleton::<Makes>().unwrap().0;
    let place = |&place: &LocalTransform| {
        let root = world.instantiate(prefab).unwrap();
        *edit(&mut world, root) = place;
        root
    };
    let roots = places.iter().map(place).collect();
    (world, roots)
}

pub fn named(world: &mut World, name: &str) -> Entity {
    let all = world.query::<(Entity, &Name)>();
    all.iter().find(|(_, found)| found.as_str() == name).expect(name).0
}

#[test]
fn jnt_12_joints_rest_as_their_objects_stand() {
    let mut world = load(
        "object = [
            { name = 'Rules', SolverSettings.substeps = 6 },
            { name = 'Frame', static = true, position = [5, 0, 0], rotation = [0, 30, 10], scale = [3, 3, 0.5], Collider = {} },
            { name = 'Door', position = [5, 0, 0], rotation = [0, 90, 0], scale = [2, 2, 0.1], Collider = {}, Body = {}, Joint = { to = 'Frame', anchor = [-0.5, 0, 0], state = true, kind.hinge = { axis = [0, 1, 0], limits = [0, 90], motor = { speed = 90 } } } },
            { name = 'Hook', position = [0, 3, 0] },
            { name = 'Lamp', position = [0, 1, 0], Collider = {}, Body = {}, Joint = { to = 'Hook', kind.rope = {} }, ContactForceThreshold = 5 },
            { name = 'Sign', position = [-5, 0, 0], scale = 2, Collider = {}, Body = {}, Force.linear = [0, 0, 3] },
            { name = 'Left', parent = 'Sign', position = [-0.5, 0, 0], Joint.kind.ball = {} },
            { name = 'Right', parent = 'Sign', position = [0.5, 0, 0], rotation = [0, 0, 90], Joint.kind.hinge = {} },
        ]",
    )
    .unwrap();
    let [door, lamp, sign] = ["Door", "Lamp", "Sign"].map(|name| named(&mut world, name));
    run(&mut world, 30);
    assert_close(state(&world, door).angle, 45_f32.to_radians(), 0.01);
    run(&mut world, 60);
    assert_near(position(&world, door), vec3(4.0, 0.0, 1.0), 0.01);
    assert_near(position(&world, lamp), Vec3::Y, 1e-3);
    assert_near(position(&world, sign), -5.0 * Vec3::X, 1e-3);
    assert_eq!(physics(&world).joint_count(), 4);
    assert_eq!(world.singleton::<SolverSettings>().unwrap().joint_substeps, 16);
}

#[test]
fn jnt_12_the_joined_bodies_of_each_instance_start_where_its_root_is_put() {
    for root in ["Body = {}, Collider = {}, Joint.kind = 'fixed'", "Collider = {}"] {
        let prefab = format!(
            "object = [
                {{ name = 'Post', position = [0, 1, 0], {root} }},
                {{ name = 'Arm', parent = 'Post', position = [2, 0, 0], Collider = {{}}, Body = {{}}, Joint = {{ to = 'Post', kind = 'fixed', break_force = 99 }} }},
                {{ name = 'Hand', parent = 'Arm', position = [2, 0, 0], Collider = {{}}, Body = {{}}, Joint = {{ to = 'Arm', kind.ball = {{}} }} }},
            ]"
        );
        let turned = at(20.0, 5.0, 0.0).with_rotation(Quat::from_rotation_y(2.0)).with_scale(1.5);
        let places = [at(0.0, 1.0, 0.0), at(0.0, 0.0, 9.0), turned];
        let (mut world, roots) = instances(prefab.leak(), &places);
        assert_eq!(events::<JointBroken>(&mut world, 20), []);
        for (root, place) in roots.into_iter().zip(places) {
            let parts = world.get::<LinkedGroup>(root).unwrap();
            let mut found: Vec<_> = parts
                .iter()
                .map(|it| place.inverse_transform_point(position(&world, it.0)))
                .collect();
            found.sort_by(|a, b| a.x.total_cmp(&b.x));
            assert_eq!(found.len(), 3);
            found
                .into_iter()
                .zip([0.0, 2.0, 4.0])
                .for_each(|(it, x)| assert_near(it, x * Vec3::X, 0.01));
        }
    }
}

#[test]
fn jnt_08_a_joint_holds_again_when_the_section_of_its_other_end_comes_back() -> Result {
    let text = "object = [
        { name = 'Hook', section = 1, position = [0, 2, 0], Collider = {} },
        { name = 'Lamp', Collider = {}, Body = {}, Joint = { to = 'Hook', kind.rope = {} } },
    ]";
    let level = physics_bakers(Baking::new()).bake(&SceneSource::text("hall.toml", text))?.world;
    let mut world = world();
    world.add_plugin(Streaming::new(ComponentTypes::new().with::<PhysicsComponents>()))?;
    world.provide_scene("hall.scene", &BakedScene::new(&level, 0)?)?;
    let hall = world.load_scene("hall.scene", LoadOptions::default().blocking());
    run(&mut world, 40);
    let (lamp, section) = (named(&mut world, "Lamp"), world.scene_sections(hall)[1]);
    assert!(physics(&world).is_asleep(lamp));

    world.remove::<RequestLoad>(section);
    run(&mut world, 20);
    assert!(position(&world, lamp).y < -0.4);
    world.add(section, (RequestLoad, BlockingLoad))?;
    run(&mut world, 30);
    assert_near(position(&world, lamp), Vec3::ZERO, 0.01);
    Ok(())
}

#[test]
fn jnt_12_an_anchor_in_the_world_goes_with_a_body_that_is_moved_before_its_first_step() {
    let door = "object = [{ name = 'Door', position = [1, 2, 3], rotation = [0, 20, 0], scale = [2, 3, 0.1], \
        Collider = {}, Body = {}, Joint = { anchor = [-0.5, 0, 0], kind = 'fixed' } }]";
    let mut in_scene = load(door).unwrap();
    let moved = named(&mut in_scene, "Door");
    let mut place = *edit::<LocalTransform>(&mut in_scene, moved);
    (place.position.x, place.rotation) = (100.0, Quat::from_rotation_y(2.0));
    *edit(&mut in_scene, moved) = place;
    let (in_prefab, roots) = instances(door, &[place]);
    for (mut world, door) in [(in_scene, moved), (in_prefab, roots[0])] {
        run(&mut world, 20);
        assert_near(position(&world, door), place.position, 1e-3);
        assert_near(world.get::<LocalTransform>(door).unwrap().forward(), place.forward(), 1e-3);
    }
}

#[test]
fn jnt_12_a_bad_joint_fails_the_bake_at_its_line() {
    for (component, expected) in [
        ("Joint.kind.hinge.axis = [0, 0, 0]", "is not a direction"),
        ("Joint.kind.hinge.limits = [10, -10]", "`Joint.limits`"),
        ("Joint.kind.hinge.motor.position = 10", "a `motor` needs"),
        ("Joint = { to = 'Door', kind = 'fixed' }", "on one body"),
        ("SolverSettings.substeps = 0", "`SolverSettings.substeps` is 0"),
    ] {
        let error = load(&format!("[[object]]\nname = 'Door'\nBody = {{}}\n{component}")).err();
        let error = error.unwrap().to_string();
        assert!(error.contains(expected) && error.contains("level.toml:4"), "{error}");
    }
    let error = load("object = [{ name = 'Door', Joint.kind = 'fixed' }]").err().unwrap();
    assert!(error.to_string().contains("neither end"));
}
