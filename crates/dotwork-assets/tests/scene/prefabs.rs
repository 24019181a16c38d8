//! Prefabs that load on request.

use dotwork_app::files::{FileStore, MemoryStore};
use dotwork_app::{App, Options};
use dotwork_assets::*;
use dotwork_ecs::*;

use crate::sample::*;
use crate::support::*;

fn orc() -> PrefabRef {
    PrefabRef::new("monsters/orc.toml")
}

/// A level whose one entity asks for a prefab of this name, under the key that all levels use.
fn den_of(name: &str) -> BakedScene {
    let (mut level, mut prefab) = (World::new(), World::new());
    level.spawn((Name::new(format!("Den of {name}")), RequestPrefab(orc())));
    let (mut baked, root) =
        (BakedScene::new(&level, 0).unwrap(), prefab.spawn((Prefab, Name::new(name))));
    baked.add_prefab(orc(), &prefab, root).unwrap();
    baked
}

fn answer_to(world: &World, name: &str) -> String {
    let LoadedPrefab { root, .. } = world.get(named(world, name)).unwrap();
    world.get::<Name>(*root).unwrap().to_string()
}

fn files_in(folder: &std::path::Path) -> usize {
    std::fs::read_dir(folder).unwrap().count()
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
    assert_eq!(files_in(&folder), 3);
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
    assert_eq!(reports(&mut world).matches(".prefab").count(), 1);

    world.provide_prefabs(&level().open().unwrap());
    step(&mut world, 1);
    assert_eq!(world.get::<LoadedPrefab>(request).unwrap().root, named(&world, "Orc"));
}

#[test]
fn scn_15_scenes_in_one_folder_keep_their_own_prefabs_of_one_name() {
    let (folder, names) = (folder("two-levels"), ["Wolf", "Scorpion"]);
    let path = |name| folder.join(format!("{name}.scene"));
    names.iter().for_each(|name| den_of(name).write(path(name)).unwrap());
    for name in &names {
        let (file, mut world) = (SceneFile::open(path(name)).unwrap(), game(streaming()));
        file.load_into(&mut world, &types()).unwrap();
        world.provide_prefabs(&file);
        step(&mut world, 3);
        assert_eq!(answer_to(&world, &format!("Den of {name}")), *name);
    }

    let mut world = game(streaming());
    let scenes = names.each_ref().map(|name| world.load_scene(path(name), blocking()));
    step(&mut world, 3);
    assert_eq!(names.map(|name| answer_to(&world, &format!("Den of {name}"))), names);

    // A request that belongs to neither cannot be answered until only one is left.
    let stray = world.spawn((Name::new("Stray"), RequestPrefab(orc())));
    step(&mut world, 3);
    assert!(
        reports(&mut world).contains("different prefabs of this name")
            && !world.has::<LoadedPrefab>(stray)
    );
    world.despawn(scenes[1]);
    step(&mut world, 3);
    assert_eq!(answer_to(&world, "Stray"), "Wolf");
}

#[test]
fn scn_15_a_bake_removes_only_the_prefab_files_that_its_old_scene_alone_had() {
    let folder = folder("rebaked");
    let [east, west] = ["east.scene", "west.scene"].map(|name| folder.join(name));
    let mut world = game(streaming());
    for (path, name, files) in [(&east, "Wolf", 2), (&west, "Wolf", 3), (&east, "Bear", 4)] {
        den_of(name).write(path).unwrap();
        assert_eq!(files_in(&folder), files);
    }
    let running = SceneFile::open(&west).unwrap();
    den_of("Bear").write(&west).unwrap();
    assert_eq!(files_in(&folder), 3);

    // A game that is running goes on with the new prefab.
    running.load_into(&mut world, &types()).unwrap();
    world.provide_prefabs(&running);
    step(&mut world, 3);
    assert_eq!(answer_to(&world, "Den of Wolf"), "Bear");

    let prefab = SceneFile::open(&west).unwrap().prefab_files().next().unwrap();
    assert!(den_of("Elk").write(prefab).unwrap_err().to_string().contains("named like"));
}

#[test]
fn scn_21_an_app_reads_its_scene_sections_and_prefabs_from_its_file_store() -> Result {
    let (mut level, mut coin, prefab) = (World::new(), World::new(), PrefabRef::new("coin.toml"));
    level.spawn((Name::new("Vault"), Section(1), RequestPrefab(prefab.clone())));
    let (mut baked, root) = (BakedScene::new(&level, 0)?, coin.spawn((Prefab, Name::new("Coin"))));
    baked.add_prefab(prefab, &coin, root)?;
    let (folder, store) = (folder("store"), MemoryStore::default());
    baked.write(folder.join("level.scene"))?;
    for file in std::fs::read_dir(&folder)?.flatten() {
        store.write(file.file_name().as_ref(), &std::fs::read(file.path())?)?;
    }

    let app = App::empty().with(scenes_plugin).file_store(store).scene("level.scene");
    let mut app = app.start(&Options::default())?;
    app.world_mut().load_scene("level.scene", LoadOptions::default());
    app.step(15)?;
    let (world, vaults) = (app.world(), all_named(app.world(), "Vault"));
    let roots = vaults.iter().map(|&vault| world.get::<LoadedPrefab>(vault).unwrap().root);
    assert!(roots.eq([named(world, "Coin"); 2]));
    Ok(())
}
