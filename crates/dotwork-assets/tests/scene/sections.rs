//! Sections: what is in them, and the order in which they come and go.

use dotwork_assets::LoadState::{Loaded, Loading, PartlyLoaded, Unloaded, Waiting};
use dotwork_assets::*;
use dotwork_ecs::*;
use dotwork_graphics::LocalBounds;
use dotwork_math::{Aabb, Affine3, Vec3, vec3};
use dotwork_transform::LocalToWorld;

use crate::sample::*;
use crate::support::*;

fn at(x: f32) -> LocalToWorld {
    LocalToWorld(Affine3::from_translation(vec3(x, 0.0, 0.0)))
}

/// A game in which "road" has a unit box in each of sections 1 to 7, at 100 times its number.
fn road(plugin: Streaming) -> World {
    let (mut source, mut world) = (World::new(), game(plugin));
    let size = LocalBounds(Aabb::new(-Vec3::ONE, Vec3::ONE));
    source.spawn_batch((1..8).map(|number| (Section(number), at(number as f32 * 100.0), size)));
    world.provide_scene("road", &BakedScene::new(&source, 0).unwrap()).unwrap();
    world
}

#[test]
fn scn_05_each_entity_is_in_one_section_and_section_0_always_exists() {
    let mut world = road(streaming());
    let [village, road] = ["village", "road"].map(|path| world.load_scene(path, blocking()));
    step(&mut world, 1);
    let number = |section| world.get::<SceneSection>(section).unwrap().number;
    assert!(world.scene_sections(village).into_iter().map(number).eq([0, 3, 7]));
    assert!(world.scene_sections(road).into_iter().map(number).eq(0..8));
    let section_of =
        |name| number(world.get::<FromSection>(named(&world, name)).unwrap().section());
    assert_eq!(["Chief", "Smith", "Hermit"].map(section_of), [0, 3, 7]);
}

#[test]
fn scn_06_references_hold_within_and_between_sections() {
    let mut world = game(streaming());
    let recycled = world.spawn_batch((0..18).map(Gold));
    world.despawn_all(recycled).unwrap();
    world.load_scene("village", blocking());
    step(&mut world, 1);
    let [chief, smith, trader, hermit] =
        ["Chief", "Smith", "Trader", "Hermit"].map(|name| named(&world, name));
    assert_eq!(
        world.get::<Buffer<Visit>>(trader).unwrap()[..],
        [chief, smith, Entity::NULL].map(Visit)
    );
    assert_eq!(world.get::<Squad>(trader).unwrap().leader, chief);
    let orders = Orders::Guard { posts: vec![chief, smith], is_urgent: true };
    assert_eq!(*world.get::<Orders>(hermit).unwrap(), orders);
}

#[test]
fn scn_07_section_0_loads_first_and_unloads_last() {
    let mut world = game(streaming());
    let (_, sections) = open(&mut world, "village");
    world.add(sections[1], RequestLoad).unwrap();
    step(&mut world, 3);
    assert_eq!(states(&world, &sections), [Unloaded, Waiting, Unloaded]);
    world.add(sections[0], RequestLoad).unwrap();
    for expected in [[Loading, Waiting], [Loaded, Loading], [Loaded, Loaded]] {
        step(&mut world, 1);
        assert_eq!(states(&world, &sections[..2]), expected);
    }
    world.remove::<RequestLoad>(sections[0]);
    step(&mut world, 2);
    assert_eq!(states(&world, &sections[..2]), [Loaded, Loaded]);
    world.remove::<RequestLoad>(sections[1]);
    step(&mut world, 1);
    assert_eq!(states(&world, &sections[..2]), [Unloaded, Unloaded]);
    assert_eq!(reports(&mut world), "");
}

#[test]
fn scn_07_a_blocking_request_before_section_0_is_reported_and_becomes_asynchronous() {
    let mut world = game(streaming());
    let (_, sections) = open(&mut world, "village");
    world.add(sections[0], RequestLoad).unwrap();
    world.add(sections[1], (RequestLoad, BlockingLoad)).unwrap();
    step(&mut world, 1);
    assert!(reports(&mut world).contains("section 3 cannot block"));
    step(&mut world, 1);
    assert_eq!(states(&world, &sections[..2]), [Loaded, Loading]);
    step(&mut world, 1);
    assert_eq!((world.scene_state(sections[1]), reports(&mut world)), (Loaded, String::new()));
}

#[test]
fn scn_08_with_auto_load_off_only_scene_and_section_entities_appear() {
    let mut world = road(streaming());
    let (scene, sections) = open(&mut world, "village");
    step(&mut world, 3);
    assert_eq!((world.entity_count(), world.scene_state(scene)), (4, Unloaded));
    assert_eq!(world.get::<SceneSection>(sections[1]).unwrap().scene, scene);
    assert!(sections.iter().map(|&section| world.try_get(section)).eq([
        None,
        Some(&Gold(300)),
        None
    ]));

    let (_, sections) = open(&mut world, "road");
    let bounds = Aabb::new(vec3(199.0, -1.0, -1.0), vec3(201.0, 1.0, 1.0));
    assert_eq!(world.get::<SectionBounds>(sections[2]).unwrap().0, bounds);
    assert!(world.get::<SectionBounds>(sections[0]).unwrap().0.is_empty());
}

#[test]
fn scn_08_adding_a_request_loads_and_removing_it_unloads_or_cancels() {
    let mut world = game(streaming());
    let (scene, sections) = open(&mut world, "village");
    world.add(sections[0], (RequestLoad, BlockingLoad)).unwrap();
    for (updates, state, smiths) in [(1, Loading, 0), (2, Loaded, 1)] {
        world.add(sections[1], RequestLoad).unwrap();
        step(&mut world, updates);
        assert_eq!(
            (world.scene_state(sections[1]), all_named(&world, "Smith").len()),
            (state, smiths)
        );
        world.remove::<RequestLoad>(sections[1]);
        step(&mut world, 3);
        assert_eq!((world.scene_state(scene), all_named(&world, "Smith").len()), (PartlyLoaded, 0));
    }
}

#[test]
fn metadata_may_give_the_bounds_but_only_one_entity_may_give_metadata() {
    let (mut source, mut world) = (World::new(), game(streaming()));
    let bounds = SectionBounds(Aabb::new(Vec3::ZERO, Vec3::ONE));
    source.spawn(at(50.0));
    source.spawn((SectionMetadata, bounds));
    world.provide_scene("hut", &BakedScene::new(&source, 0).unwrap()).unwrap();
    let (_, sections) = open(&mut world, "hut");
    assert_eq!(*world.get::<SectionBounds>(sections[0]).unwrap(), bounds);
    source.spawn((SectionMetadata, Section(0)));
    assert!(
        BakedScene::new(&source, 0)
            .unwrap_err()
            .to_string()
            .contains("section 0 has more than one")
    );
}

#[test]
fn scn_14_only_so_many_sections_stream_at_once() {
    for (plugin, limit) in [(streaming(), 4), (streaming().limit(2), 2)] {
        let mut world = road(plugin);
        let scene = world.load_scene("road", LoadOptions::default());
        let mut most = 0;
        for _ in 0..20 {
            step(&mut world, 1);
            let states = states(&world, &world.scene_sections(scene));
            most = most.max(states.iter().filter(|&state| *state == Loading).count());
            assert!(!states.contains(&Unloaded));
        }
        assert_eq!((most, world.scene_state(scene)), (limit, Loaded));
    }
}

#[test]
fn sections_load_by_distance_with_a_margin() {
    let mut world = road(streaming().pace(Pace::Blocking));
    let player =
        world.spawn((at(0.0), StreamingFocus { load_distance: 30.0, unload_distance: 80.0 }));
    let scene = world.load_scene("road", LoadOptions::default().auto_load(AutoLoad::ByDistance));
    for (x, expected) in
        [(0.0, &[0][..]), (69.5, &[0, 1]), (175.0, &[0, 1, 2]), (190.0, &[0, 2]), (-9.0, &[0])]
    {
        world.set(player, at(x)).unwrap();
        step(&mut world, 1);
        let states = states(&world, &world.scene_sections(scene));
        assert_eq!(Vec::from_iter((0..8).filter(|&at| states[at] == Loaded)), expected, "at {x}");
    }
}
