//! References between sections that come and go by themselves.

use dotwork_assets::*;
use dotwork_ecs::*;
use dotwork_math::{Affine3, Random, vec3};
use dotwork_saves::*;
use dotwork_transform::{LocalToWorld, LocalTransform, Parent, transform_plugin};

use crate::sample::*;
use crate::support::*;

fn set_loaded(world: &mut World, section: Entity, is_loaded: bool) {
    match is_loaded {
        true => _ = world.add(section, (RequestLoad, BlockingLoad)).unwrap(),
        false => _ = world.remove::<RequestLoad>(section),
    }
    step(world, 1);
}

fn streamed(level: &World) -> World {
    let mut world = game(streaming());
    world.add_plugin(transform_plugin).unwrap();
    world.provide_scene("level", &BakedScene::new(level, 0).unwrap()).unwrap();
    world
}

/// Entity `n` is in section `n % 4`, and refers to three others in three kinds of component.
fn web() -> World {
    let mut level = World::new();
    let all = level.spawn_batch((0..12).map(|at| (Gold(at), Section(at % 4))));
    for (at, &entity) in all.iter().enumerate() {
        let [first, second, third] = [1, 2, 7].map(|step| all[(at + step) % 12]);
        let squad = Squad { leader: third, motto: String::new() };
        level.add(entity, (Follows(first), Buffer::from_iter([Visit(second)]), squad)).unwrap();
    }
    level
}

#[test]
fn scn_18_a_reference_names_its_target_whenever_both_are_loaded_and_nothing_otherwise() {
    let (mut world, mut random) = (streamed(&web()), Random::new(1, 0, 0));
    let (_, sections) = open(&mut world, "level");
    let mut is_loaded = [true, false, false, false];
    set_loaded(&mut world, sections[0], true);
    for round in 0..60 {
        let at = 1 + random.u32() as usize % 3;
        is_loaded[at] ^= true;
        set_loaded(&mut world, sections[at], is_loaded[at]);
        if round % 10 == 9 {
            let save =
                Save::from_bytes(Save::new(&mut world).unwrap().to_bytes().unwrap()).unwrap();
            world = streamed(&web());
            save.load_into(&mut world, &types(), Migrations::new()).unwrap();
        }
        let holders = world.entities().filter(|&entity| world.has::<Follows>(entity));
        assert_eq!(
            holders.map(|holder| check(&world, holder, is_loaded)).count(),
            3 * is_loaded.iter().filter(|&&is| is).count()
        );
    }
    assert_eq!(reports(&mut world), "");

    fn check(world: &World, holder: Entity, is_loaded: [bool; 4]) {
        let targets = [
            world.get::<Follows>(holder).unwrap().0,
            world.get::<Buffer<Visit>>(holder).unwrap()[0].0,
            world.get::<Squad>(holder).unwrap().leader,
        ];
        for (target, step) in targets.into_iter().zip([1, 2, 7]) {
            let number = (world.get::<Gold>(holder).unwrap().0 + step) % 12;
            let expected = is_loaded[number as usize % 4].then_some(Gold(number));
            assert_eq!(
                (world.try_get(target).copied(), world.contains(target)),
                (expected, expected.is_some())
            );
        }
    }
}

#[derive(Component, Clone, Copy)]
#[component(relationship(despawn_source))]
struct Guards(Entity);

#[derive(BufferElement, Clone, Copy)]
#[buffer(relationship)]
struct Knows(Entity);

#[test]
fn scn_22_a_link_waits_while_its_target_is_not_loaded() {
    let mut level = World::new();
    let [gate, well] =
        [("Gate", 1), ("Well", 2)].map(|(name, at)| level.spawn((Name::new(name), Section(at))));
    let knows = Buffer::from([Knows(gate), Knows(well)]);
    level.spawn((Name::new("Dog"), Section(2), Guards(gate), knows, Follows(gate)));
    level.spawn((Name::new("Porter"), Section(1), Guards(gate)));
    let mut world = streamed(&level);
    let (_, sections) = open(&mut world, "level");
    [0, 2].into_iter().for_each(|at| set_loaded(&mut world, sections[at], true));
    let dog = named(&world, "Dog");
    for _ in 0..2 {
        assert!(!world.contains(world.get::<Guards>(dog).unwrap().0));
        assert!(world.ancestors::<Knows>(dog).eq([named(&world, "Well")]));
        let save = Save::from_bytes(Save::new(&mut world).unwrap().to_bytes().unwrap()).unwrap();
        world = streamed(&level);
        save.load_into(&mut world, &types(), Migrations::new()).unwrap();

        set_loaded(&mut world, sections[1], true);
        let gate = named(&world, "Gate");
        assert!(world.sources::<Guards>(gate).eq([named(&world, "Porter"), dog]));
        assert!(world.sources::<Knows>(gate).eq([dog]));
        assert_eq!(world.get::<Follows>(dog).unwrap().0, gate);
        set_loaded(&mut world, sections[1], false);
        world.check_invariants();
    }

    // A target that the game destroys is gone for good.
    set_loaded(&mut world, sections[1], true);
    world.despawn(named(&world, "Gate"));
    assert!(!world.contains(dog));
    assert_eq!(reports(&mut world), "");
}

#[test]
fn scn_18_a_reference_that_the_game_has_changed_stays_and_metadata_refers_both_ways() {
    let mut level = World::new();
    let gate = level.spawn((Name::new("Gate"), Section(2)));
    let metadata = level.spawn((SectionMetadata, Section(2), Follows(gate)));
    level.spawn((Name::new("Lever"), Follows(gate)));
    level.spawn((Name::new("Sign"), Follows(metadata)));
    let mut world = streamed(&level);
    let (scene, sections) = open(&mut world, "level");
    set_loaded(&mut world, sections[0], true);
    world.set(named(&world, "Lever"), Follows(scene)).unwrap();
    set_loaded(&mut world, sections[1], true);
    let holders = [named(&world, "Lever"), named(&world, "Sign"), sections[1]];
    let targets = holders.map(|holder| world.get::<Follows>(holder).unwrap().0);
    assert_eq!(targets, [scene, sections[1], named(&world, "Gate")]);
}

#[test]
fn scn_18_a_child_stands_still_while_its_parent_is_not_loaded_and_follows_it_otherwise() {
    let placed = |local, x| {
        (
            LocalTransform::from_xyz(local, 0.0, 0.0),
            LocalToWorld(Affine3::from_translation(vec3(x, 0.0, 0.0))),
        )
    };
    let mut level = World::new();
    let ship = level.spawn((Name::new("Ship"), Section(1), placed(10.0, 10.0)));
    level.spawn((Name::new("Mast"), Section(2), Parent(ship), placed(1.0, 11.0)));
    let mut world = streamed(&level);
    let (_, sections) = open(&mut world, "level");
    let mast_x =
        |world: &World| world.get::<LocalToWorld>(named(world, "Mast")).unwrap().position().x;
    for (section, is_loaded) in [(0, true), (2, true)] {
        set_loaded(&mut world, sections[section], is_loaded);
    }
    assert_eq!(mast_x(&world), 11.0);
    set_loaded(&mut world, sections[1], true);
    world.set(named(&world, "Ship"), LocalTransform::from_xyz(50.0, 0.0, 0.0)).unwrap();
    step(&mut world, 1);
    assert_eq!(mast_x(&world), 51.0);
    set_loaded(&mut world, sections[1], false);
    assert_eq!(mast_x(&world), 51.0);
    set_loaded(&mut world, sections[1], true);
    assert_eq!((mast_x(&world), reports(&mut world)), (11.0, String::new()));
}

/// The first release baked the file. "Eye" is a camera at (1, 2, 3) that faces -Z, and "Sight" is
/// its child at (1, 0, -4), in section 1.
#[test]
fn a_camera_of_format_1_is_turned_and_its_child_in_another_section_stays_where_it_was() {
    let (path, mut whole, mut parts) = ("tests/scene/rig-1.scene", World::new(), game(streaming()));
    SceneFile::open(path).unwrap().load_into(&mut whole, &types()).unwrap();
    parts.load_scene(path, blocking());
    for mut world in [whole, parts] {
        world.add_plugin(transform_plugin).unwrap();
        step(&mut world, 2);
        let [eye, sight] =
            ["Eye", "Sight"].map(|name| world.get::<LocalToWorld>(named(&world, name)).unwrap().0);
        assert_eq!(
            (eye.matrix3.z_axis, eye.translation),
            (vec3(0.0, 0.0, -1.0), vec3(1.0, 2.0, 3.0))
        );
        assert_eq!(sight, Affine3::from_translation(vec3(2.0, 2.0, -1.0)));
    }
}
