//! Prefabs that load on request.

use dotwork_ecs::*;
use dotwork_scene::*;

use crate::sample::*;
use crate::support::*;

fn orc() -> PrefabRef {
    PrefabRef::new("monsters/orc.toml")
}

fn level() -> BakedScene {
    let mut source = World::new();
    let root = source.spawn((Prefab, Name::new("Orc"), Patrol(path("swamp"))));
    let axe = source.spawn((Prefab, Name::new("Axe"), Follows(root)));
    source.add(root, LinkedGroup::from_iter([Linked(root), Linked(axe)])).unwrap();
    let mut level = BakedScene::new(&World::new(), 0).unwrap();
    level.add_prefab(orc(), &source, root).unwrap();
    level
}

#[test]
fn scn_13_requests_share_one_copy_which_goes_with_the_last_and_leaves_its_instances() {
    let (folder, mut world) = (folder("prefabs"), game(streaming()));
    let scenes = ["east.scene", "west.scene"].map(|name| {
        level().write(folder.join(name)).unwrap();
        world.load_scene(folder.join(name), LoadOptions::default())
    });
    assert!(folder.join(orc().file_name()).is_file());
    let requests = [(); 2].map(|()| world.spawn(RequestPrefab(orc())));
    step(&mut world, 2);
    assert!(
        world.scene_state(requests[0]) == LoadState::Loading
            && !world.has::<LoadedPrefab>(requests[0])
    );
    step(&mut world, 1);
    let root = named(&world, "Orc");
    assert_eq!(requests.map(|request| world.get::<LoadedPrefab>(request).unwrap().root), [root; 2]);

    let instance = world.instantiate(root).unwrap();
    world.despawn_all(scenes).unwrap();
    world.despawn(requests[0]);
    step(&mut world, 1);
    assert!(world.contains(root));
    world.remove::<RequestPrefab>(requests[1]);
    step(&mut world, 1);
    assert!(!world.contains(root) && !world.has::<LoadedPrefab>(requests[1]));
    assert_eq!(world.get::<Follows>(named(&world, "Axe")).unwrap().0, instance);
    assert_eq!(world.get::<Patrol>(instance).unwrap().0.name, "swamp");
    assert_eq!(reports(&mut world), "");
}

#[test]
fn scn_13_a_prefab_that_no_scene_names_or_whose_file_is_missing_fails_once() {
    let (path, mut world) = (folder("lost-prefab").join("level.scene"), game(streaming()));
    let request = world.spawn((RequestPrefab(orc()), BlockingLoad));
    step(&mut world, 3);
    assert!(matches!(world.scene_state(request), LoadState::Failed(_)));
    assert_eq!(reports(&mut world).matches("monsters/orc.toml").count(), 1);

    std::fs::write(&path, level().to_bytes()).unwrap();
    world.provide_prefabs(&SceneFile::open(&path).unwrap());
    step(&mut world, 3);
    assert_eq!(reports(&mut world).matches(&orc().file_name()).count(), 1);

    world.provide_prefabs(&level().open().unwrap());
    step(&mut world, 1);
    assert_eq!(world.get::<LoadedPrefab>(request).unwrap().root, named(&world, "Orc"));
}
