//! Writing a world, and loading all of it back.

use std::fs;

use dotwork_assets::*;
use dotwork_ecs::*;
use dotwork_math::Random;

use crate::sample::*;
use crate::support::*;

#[test]
fn scn_01_writing_alters_nothing_and_loading_restores_every_kind_of_component() {
    let source = village();
    let before = (source.state_hash().unwrap(), source.version());
    let world = reloaded(&source);
    assert_eq!((source.state_hash().unwrap(), source.version()), before);
    assert_eq!(world.entity_count(), source.entity_count());

    let [chief, smith, trader, hermit] =
        ["Chief", "Smith", "Trader", "Hermit"].map(|name| named(&world, name));
    assert_eq!(world.get::<Follows>(smith).unwrap().0, chief);
    assert_eq!(
        world.get::<Buffer<Visit>>(trader).unwrap()[..],
        [chief, smith, Entity::NULL].map(Visit)
    );
    assert_eq!(*world.get::<PerChunk<Gold>>(trader).unwrap(), PerChunk(Gold(40)));
    let squad = Squad { leader: chief, motto: "onward".into() };
    assert_eq!(world.shared_values::<Squad>(), [Squad::default(), squad]);
    let orders = Orders::Guard { posts: vec![chief, smith], is_urgent: true };
    assert_eq!(*world.get::<Orders>(hermit).unwrap(), orders);
    assert!(world.has::<Disabled>(hermit) && world.has::<Prefab>(named(&world, "Template")));
}

#[test]
fn scn_01_each_distinct_blob_is_stored_once() {
    let source = village();
    let blob_of = |world: &World, name| world.get::<Patrol>(named(world, name)).unwrap().0.clone();
    assert_ne!(blob_of(&source, "Chief"), blob_of(&source, "Smith"));
    let text = b"the long way home";
    assert_eq!(bytes_of(&source).windows(text.len()).filter(|found| found == text).count(), 1);
    let world = reloaded(&source);
    assert_eq!(blob_of(&world, "Chief"), blob_of(&world, "Smith"));
    assert_eq!(blob_of(&world, "Chief").points.len(), 2);
}

/// Partly filled chunks in a scrambled order, across sections and frames.
fn churned(seed: u64, steps: usize) -> World {
    let (mut world, mut random) = (village(), Random::new(seed, 0, 0));
    let mut entities =
        world.spawn_batch((0..steps as u32).map(|at| (Gold(at), Name::new("a crowd of people"))));
    for _ in 0..steps {
        let [entity, other] = [(); 2].map(|()| entities[random.u32() as usize % entities.len()]);
        match random.u32() % 8 {
            0 => entities.push(world.spawn((Follows(other), Asleep))),
            1 => _ = world.despawn(entity),
            2 => _ = world.add(entity, Section(random.u32() % 3 * 5)),
            3 => _ = world.add(entity, (Follows(other), Asleep)),
            4 => _ = world.set_enabled::<Asleep>(entity, false),
            5 => {
                _ = world.add(
                    entity,
                    Squad { leader: entities[random.u32() as usize % 3], motto: "".into() },
                )
            }
            _ => {}
        }
    }
    world
}

#[test]
fn a_whole_load_equals_a_move_of_the_baked_world() {
    for (seed, steps) in [(1, 3), (2, 100), (3, 2000), (4, 15_000)] {
        let mut source = churned(seed, steps);
        let file = SceneFile::from_bytes(bytes_of(&source)).unwrap();
        let (mut moved, mut loaded) = (churned(9, 200), churned(9, 200));
        moved.move_from(&mut source);
        file.load_into(&mut loaded, &types()).unwrap();
        assert_eq!(loaded.state_hash().unwrap(), moved.state_hash().unwrap(), "seed {seed}");
        // Later entities must find the same chunks, and those must grow.
        for world in [&mut moved, &mut loaded] {
            world.spawn_batch((0..700).map(|_| (Follows(Entity::NULL), Asleep)));
            world.check_invariants();
        }
        assert_eq!(loaded.state_hash().unwrap(), moved.state_hash().unwrap(), "seed {seed}");
    }
}

#[test]
fn the_bytes_depend_on_the_contents_and_not_on_handles() {
    let bytes = bytes_of(&churned(5, 900));
    assert_eq!(bytes, bytes_of(&churned(5, 900)));
    assert_eq!(bytes, bytes_of(&reloaded(&churned(5, 900))));
}

#[test]
fn a_file_of_format_1_still_loads() {
    let bytes = include_bytes!("village-1.scene");
    let (mut loaded, mut moved) = (World::new(), World::new());
    SceneFile::from_bytes(bytes.to_vec()).unwrap().load_into(&mut loaded, &types()).unwrap();
    moved.move_from(&mut village());
    assert_eq!(loaded.state_hash().unwrap(), moved.state_hash().unwrap());
}

#[test]
fn ena_04_bits_follow_entities_through_a_file() {
    let mut source = World::new();
    for (at, entity) in
        source.spawn_batch((0..1100).map(|at| (Gold(at), Asleep))).into_iter().enumerate()
    {
        source.set_enabled::<Asleep>(entity, at % 7 != 0).unwrap();
    }
    let mut world = reloaded(&source);
    let asleep = world.query_filtered::<&Gold, With<Asleep>>().into_iter().map(|gold| gold.0);
    assert!(asleep.eq((0..1100).filter(|at| at % 7 != 0)));
}

#[test]
fn chg_07_arriving_from_a_file_stamps_every_type() {
    let mut world = game(streaming());
    step(&mut world, 3);
    let before = world.version();
    SceneFile::from_bytes(bytes_of(&village())).unwrap().load_into(&mut world, &types()).unwrap();
    world.load_scene("village", blocking());
    step(&mut world, 1);
    assert!(before > 1 && all_named(&world, "Trader").len() == 2);
    for chunk in world.chunks() {
        assert!(chunk.types().all(|of| chunk.change_version(of) >= Some(before)), "{chunk:?}");
        assert!(chunk.order_version() >= before);
    }
}

#[test]
fn sys_13_a_baked_scene_leaves_out_the_entities_of_systems() {
    fn idle() {}
    let mut source = World::new();
    source.add_system(idle).unwrap();
    let hidden = source.system_entity(idle).unwrap();
    source.add(hidden, Gold(1)).unwrap();
    source.spawn(Follows(hidden));
    let world = reloaded(&source);
    assert_eq!(world.find_singleton::<Gold>().unwrap(), None);
    assert_eq!((world.entity_count(), world.singleton::<Follows>().unwrap().0), (1, Entity::NULL));
}

#[test]
fn scn_02_a_component_with_no_stored_form_is_named() {
    #[derive(Component)]
    struct Timer {
        started: std::time::Instant,
    }

    let mut world = village();
    world.spawn((Gold(1), Timer { started: std::time::Instant::now() }));
    let message = BakedScene::new(&world, 0).unwrap_err().to_string();
    assert!(
        message.contains("`Timer` has no stored form") && message.contains("`started`"),
        "{message}"
    );
}

#[test]
fn scn_02_a_type_that_is_unknown_or_cannot_be_migrated_says_to_bake_again() {
    #[derive(Component)]
    #[describe(name = "Gold")]
    struct Narrower(u8);
    #[blob]
    #[describe(name = "Path")]
    struct Shorter(u32);
    #[derive(Component)]
    #[describe(name = "Patrol")]
    struct Stroll(Blob<Shorter>);

    let (mut source, mut world) = (World::new(), World::new());
    source.spawn((Gold(1), Patrol(path("ridge"))));
    let file = SceneFile::from_bytes(bytes_of(&source)).unwrap();
    let none = ComponentTypes::new;
    for (types, cause) in [
        (none().with::<(Patrol, Narrower)>(), "`Gold` has changed"),
        (none().with::<(Gold, Stroll)>(), "the field `Path.name`"),
    ] {
        let message = file.load_into(&mut world, &types).unwrap_err().to_string();
        assert!(message.contains(cause) && message.contains("bake the scene again"), "{message}");
        assert_eq!(world.entity_count(), 0);
    }

    // A generic type cannot register itself.
    #[derive(Component)]
    struct Boxed<T>(T);
    source.spawn(Boxed(1_u8));
    let file = SceneFile::from_bytes(bytes_of(&source)).unwrap();
    let message = file.load_into(&mut world, &types()).unwrap_err().to_string();
    assert!(
        message.contains("Boxed") && message.contains("this program does not know"),
        "{message}"
    );
}

#[test]
fn scn_20_types_that_share_a_name_load_as_themselves_without_being_given() {
    mod friend {
        #[derive(dotwork_ecs::Component, Debug, PartialEq)]
        pub struct Morale(pub u32);
    }
    mod foe {
        #[derive(dotwork_ecs::Component, Debug, PartialEq)]
        pub struct Morale(pub u32);
        #[derive(dotwork_ecs::Component)]
        pub struct Static;
    }
    let (mut source, mut world) = (World::new(), World::new());
    source.spawn((friend::Morale(1), foe::Morale(2), foe::Static));
    let file = SceneFile::from_bytes(bytes_of(&source)).unwrap();
    file.load_into(&mut world, &ComponentTypes::new().with::<foe::Morale>()).unwrap();
    let unit = world.entities().next().unwrap();
    assert_eq!(
        (world.try_get(unit), world.try_get(unit)),
        (Some(&friend::Morale(1)), Some(&foe::Morale(2)))
    );
    assert!(world.has::<foe::Static>(unit) && !world.has::<Static>(unit));
}

#[test]
fn a_write_replaces_the_file_whole_or_changes_nothing() {
    let (folder, source) = (folder("atomic"), village());
    let (path, prefab) = (folder.join("село.scene"), PrefabRef::new("../orc.toml"));
    BakedScene::new(&source, 1).unwrap().write(&path).unwrap();
    let old = SceneFile::open(&path).unwrap();

    let mut newer = BakedScene::new(&World::new(), 2).unwrap();
    newer.add_prefab(prefab.clone(), &source, named(&source, "Template")).unwrap();
    fs::create_dir(folder.join("taken")).unwrap();
    assert_eq!(newer.write(folder.join("taken")).unwrap_err().path(), Some(&*folder.join("taken")));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);

    newer.write(&path).unwrap();
    let prefabs = Vec::from_iter(SceneFile::open(&path).unwrap().prefab_files());
    assert!(
        SceneFile::is_baked(&path) && prefabs[0].is_file() && prefabs[0].parent() == Some(&folder)
    );
    assert_eq!((old.fingerprint(), SceneFile::open(&path).unwrap().fingerprint()), (1, 2));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 3);
    let mut world = World::new();
    old.load_into(&mut world, &types()).unwrap();
    assert_eq!(world.entity_count(), source.entity_count());
}

#[test]
fn scn_19_a_large_shared_value_is_stored_once_for_all_sections() {
    let mut source = World::new();
    let leader = source.spawn((Name::new("Leader"), Section(7)));
    let motto = "onward ".repeat(2000);
    let squad = Squad { leader, motto: motto.clone() };
    source.spawn_batch((0..40).map(|number| (Section(number), squad.clone())));
    let baked = BakedScene::new(&source, 0).unwrap();
    let len = baked.to_bytes().len();
    assert!(len < 2 * motto.len(), "{len} bytes");

    let (mut streamed, mut whole) = (game(streaming()), World::new());
    streamed.provide_scene("road", &baked).unwrap();
    streamed.load_scene("road", blocking());
    step(&mut streamed, 1);
    baked.open().unwrap().load_into(&mut whole, &types()).unwrap();
    for mut world in [streamed, whole] {
        let squad = Squad { leader: named(&world, "Leader"), motto: motto.clone() };
        assert_eq!(world.query::<&Squad>().into_iter().filter(|&it| *it == squad).count(), 40);
    }
}

/// The sample scene, with a large shared value and a prefab.
fn village_of_format_2() -> (World, BakedScene) {
    let (mut source, mut prefab) = (village(), World::new());
    let squad = Squad { leader: named(&source, "Smith"), motto: "onward ".repeat(160) };
    source.spawn_batch([0, 7].map(|number| (Section(number), squad.clone())));
    let (mut baked, root) = (BakedScene::new(&source, 0).unwrap(), prefab.spawn((Prefab, Gold(9))));
    baked.add_prefab(PrefabRef::new("coin.toml"), &prefab, root).unwrap();
    (source, baked)
}

#[test]
fn a_file_of_format_2_still_loads_with_its_prefab() {
    let (path, mut loaded, mut moved) = ("tests/scene/village-2.scene", World::new(), World::new());
    SceneFile::open(path).unwrap().load_into(&mut loaded, &types()).unwrap();
    moved.move_from(&mut village_of_format_2().0);
    assert_eq!(loaded.state_hash().unwrap(), moved.state_hash().unwrap());

    let mut world = game(streaming());
    world.load_scene(path, blocking());
    let request = world.spawn((RequestPrefab(PrefabRef::new("coin.toml")), BlockingLoad));
    step(&mut world, 1);
    let coin = world.get::<LoadedPrefab>(request).unwrap().root;
    assert_eq!(world.try_get(coin), Some(&Gold(9)));
    assert_eq!(world.try_get(named(&world, "Hermit")), Some(&Follows(named(&world, "Smith"))));
}
