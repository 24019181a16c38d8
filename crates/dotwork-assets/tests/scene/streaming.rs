//! Requesting, processing and unloading scenes.

use std::fs;

use dotwork_assets::LoadState::{Failed, Loaded, Loading, PartlyLoaded, Unloaded, Waiting};
use dotwork_assets::*;
use dotwork_ecs::*;

use crate::sample::*;
use crate::support::*;

#[test]
fn scn_03_a_request_returns_at_once_and_later_updates_do_the_work() {
    let mut world = game(streaming());
    let scene = world.load_scene("village", LoadOptions::default());
    assert!(world.has::<Scene>(scene));
    for (state, entities) in [(Waiting, 1), (Loading, 1), (Loading, 4), (Loading, 20), (Loaded, 24)]
    {
        assert_eq!((world.scene_state(scene), world.entity_count()), (state, entities));
        step(&mut world, 1);
    }
}

#[test]
fn scn_03_a_blocking_load_finishes_in_the_next_update_and_a_background_one_later() {
    let path = folder("background").join("village.scene");
    BakedScene::new(&village(), 0).unwrap().write(&path).unwrap();
    let mut world = game(Streaming::new(types()).limit(1));
    let slow = world.load_scene(&path, LoadOptions::default());
    let quick = world.load_scene(&path, blocking().new_instance());
    step(&mut world, 1);
    assert_eq!(states(&world, &[slow, quick]), [Loading, Loaded]);
    while matches!(world.scene_state(slow), Loading | Waiting) {
        std::thread::yield_now();
        step(&mut world, 1);
    }
    assert_eq!((world.scene_state(slow), all_named(&world, "Hermit").len()), (Loaded, 2));
}

#[test]
fn scn_04_a_second_request_finds_the_scene_and_a_new_instance_stands_alone() {
    let mut world = game(streaming());
    let copy = world.load_scene("village", blocking().new_instance());
    let scene = world.load_scene("village", blocking());
    assert_ne!(scene, copy);
    assert_eq!(world.load_scene("./huts/../village", blocking()), scene);
    step(&mut world, 1);
    assert_eq!(all_named(&world, "Smith").len(), 2);
    assert!(world.unload_scene(scene));
    step(&mut world, 1);
    assert_eq!(states(&world, &[scene, copy]), [Unloaded, Loaded]);
    assert_eq!(world.get::<Follows>(named(&world, "Smith")).unwrap().0, named(&world, "Chief"));
}

#[derive(Component, Clone)]
struct Bonus(u32);

/// Pays the bonus, and changes the world enough to move its entities about.
fn pay(world: &mut World) -> Result {
    let settings = world.find_singleton::<Bonus>()?.ok_or(Failure::new("no bonus"))?;
    let bonus = world.get::<Bonus>(settings)?.0;
    world.despawn(settings);
    world.query::<&mut Gold>().into_iter().for_each(|gold| gold.0 += bonus);
    let first = world.entities().next().unwrap();
    world.spawn((Name::new("Paymaster"), Follows(first)));
    let tickets = world.select::<With<Ticket>>();
    Ok(world.add_all(tickets, Asleep)?)
}

fn bonus(amount: u32) -> PostLoadCommands {
    let mut commands = CommandBuffer::replayable();
    commands.spawn(Bonus(amount));
    PostLoadCommands::new(commands)
}

#[test]
fn scn_09_commands_and_then_systems_run_in_a_private_world_which_enters_all_at_once() {
    let mut world = game(streaming().pace(Pace::Delayed(2)).post_load(pay));
    let bystander = world.spawn(Gold(0));
    let (scene, sections) = open(&mut world, "village");
    world.add(scene, bonus(10)).unwrap();
    world.add(sections[0], (RequestLoad, bonus(100))).unwrap();
    world.add(sections[1], RequestLoad).unwrap();
    for entities in [5, 5, 22, 22, 26] {
        step(&mut world, 1);
        assert_eq!(world.entity_count(), entities, "{}", reports(&mut world));
    }
    let chief = named(&world, "Chief");
    assert_eq!([chief, bystander].map(|entity| world.get::<Gold>(entity).unwrap().0), [101, 0]);
    assert_eq!(world.get::<Follows>(named(&world, "Smith")).unwrap().0, chief);
    for paymaster in all_named(&world, "Paymaster") {
        let followed = world.get::<Follows>(paymaster).unwrap().0;
        assert_eq!(world.get::<FromSection>(followed).unwrap(), world.get(paymaster).unwrap());
    }
}

#[test]
fn scn_09_a_failure_or_panic_in_the_private_world_lets_nothing_in() {
    fn explode() {
        panic!("no bonus");
    }
    for plugin in [streaming().post_load(pay), streaming().post_load(explode)] {
        let mut world = game(plugin);
        let scene = world.load_scene("village", LoadOptions::default());
        step(&mut world, 5);
        assert!(
            matches!(world.scene_state(scene), Failed(error) if error.to_string().contains("no bonus"))
        );
        assert_eq!(world.entity_count(), 4);
    }
}

#[test]
fn scn_10_unloading_destroys_what_is_tagged_and_nothing_else() {
    let mut world = game(streaming());
    let scene = world.load_scene("village", blocking());
    step(&mut world, 1);
    let [smith, template] = ["Smith", "Template"].map(|name| named(&world, name));
    let [tagged, kept, instance, freed] =
        [smith, smith, template, template].map(|source| world.instantiate(source).unwrap());
    world.remove_all::<FromSection>([kept, freed]).unwrap();
    world.remove::<RequestLoad>(world.scene_sections(scene)[1]);
    step(&mut world, 1);
    assert!(!world.contains(tagged) && !world.contains(instance));
    assert_eq!((named(&world, "Smith"), named(&world, "Template")), (kept, freed));
    assert_eq!(["Chief", "Trader", "Hermit"].map(|name| all_named(&world, name).len()), [1, 0, 1]);
}

#[test]
fn scn_11_unloading_keeps_the_scene_and_section_entities_and_destroying_does_not() {
    let mut world = game(streaming());
    let scene = world.load_scene("village", blocking());
    step(&mut world, 1);
    let sections = world.scene_sections(scene);
    let content =
        |world: &World| world.entities().filter(|&at| world.has::<FromSection>(at)).count();
    assert!(world.unload_scene(scene) && !world.unload_scene(sections[0]));
    step(&mut world, 3);
    assert_eq!(content(&world), 0);
    assert!(world.contains(scene) && sections.iter().all(|&section| world.contains(section)));

    assert_eq!(world.load_scene("village", blocking()), scene);
    step(&mut world, 1);
    assert_eq!(content(&world), 20);
    world.despawn(scene);
    step(&mut world, 1);
    assert_eq!(content(&world), 0);
    assert!(sections.iter().all(|&section| !world.contains(section)));
}

#[test]
fn scn_12_scenes_and_sections_report_their_state_and_failures() {
    let (path, mut world) = (folder("states").join("village.scene"), game(streaming()));
    let scene = world.load_scene(&path, blocking());
    step(&mut world, 2);
    let Failed(error) = world.scene_state(scene) else { panic!("the file is missing") };
    assert!(matches!(error.kind(), SceneErrorKind::Io(std::io::ErrorKind::NotFound, _)));
    assert_eq!(reports(&mut world).matches("village.scene").count(), 1);

    let mut bytes = bytes_of(&village());
    let hermit = bytes.windows(6).position(|found| found == b"Hermit").unwrap();
    bytes[hermit] = b'K';
    fs::write(&path, bytes).unwrap();
    world.load_scene(&path, blocking());
    step(&mut world, 1);
    let sections = world.scene_sections(scene);
    let [Loaded, Loaded, Failed(error)] = &states(&world, &sections)[..] else {
        panic!("one is damaged")
    };
    assert_eq!((error.path(), world.scene_state(scene)), (Some(&*path), Failed(error.clone())));
    world.remove::<RequestLoad>(sections[2]);
    step(&mut world, 1);
    assert_eq!(world.scene_state(scene), PartlyLoaded);
}

#[test]
fn a_fixed_pace_gives_the_same_hash_on_every_frame_from_a_file_or_from_memory() {
    let path = folder("repeat").join("village.scene");
    BakedScene::new(&village(), 0).unwrap().write(&path).unwrap();
    let hashes = [&*path, "village".as_ref()].map(|path| {
        let mut world = game(streaming());
        world.load_scene(path, LoadOptions::default());
        [(); 6].map(|()| {
            step(&mut world, 1);
            world.state_hash().unwrap()
        })
    });
    assert_eq!(hashes[0], hashes[1]);
}
