//! Source scenes in an app: reading them from its file store, and changing from one to another.

use dotwork_app::files::{FileStore, MemoryStore};
use dotwork_app::{App, ChangeScene, Options, Request, Restart, RunningApp};
use dotwork_assets::{LoadedPrefab, RequestPrefab, scenes_plugin};
use dotwork_bake::{AppBaking, Authoring, Bake, Baker, SceneSource, StreamedPrefab};
use dotwork_bake::{TransformUsage, bake_plugin};
use dotwork_ecs::{Component, Failure, Result};
use dotwork_editor::{EditorFlags, RunningAppBaking, editor_plugin};

use crate::support::Folder;

#[derive(Authoring, Component, Clone)]
struct Level(u32);

#[derive(Authoring)]
struct Preload(StreamedPrefab);

impl Bake for Preload {
    fn bake(&self, baker: &mut Baker) -> Result {
        let (entity, prefab) = (baker.entity(TransformUsage::None), baker.streamed_prefab(&self.0));
        baker.add(entity, RequestPrefab(prefab))
    }
}

fn without_editor() -> App {
    App::empty().with(scenes_plugin).with(bake_plugin).component::<Level>().authoring::<Preload>()
}

fn with_editor() -> App {
    without_editor().with(editor_plugin)
}

fn watching() -> App {
    let mut flags = EditorFlags::default();
    flags.watch = true;
    with_editor().with_flags(flags)
}

fn level(number: u32) -> String {
    format!("object = [{{ name = 'Level {number}', Level = {number} }}]")
}

fn store(files: &[(&str, &str)]) -> MemoryStore {
    let store = MemoryStore::default();
    files.iter().for_each(|(path, text)| store.write(path.as_ref(), text.as_bytes()).unwrap());
    store
}

fn level_of(app: &RunningApp) -> u32 {
    app.world().singleton::<Level>().unwrap().0
}

#[test]
fn bak_43_a_scene_and_all_that_it_uses_come_from_the_apps_file_store() -> Result {
    let scene =
        "object = [{ name = 'A', prefab = '../parts/a.toml' }, { name = 'B', Preload = 'b.toml' }]";
    let part = "object = [{ name = 'Part' }]";
    let files =
        store(&[("levels/one.toml", scene), ("parts/a.toml", &level(1)), ("levels/b.toml", part)]);
    let by_name = |app: App| app.scene("levels/one.toml");
    let by_source = |app: App| app.scene_source(SceneSource::file("levels/one.toml"));
    for app in [by_name(without_editor()), by_name(with_editor()), by_source(without_editor())] {
        let mut app = app.file_store(files.clone()).start(&Options::default())?;
        app.step(5)?;
        assert_eq!(level_of(&app), 1);
        assert!(app.world().singleton::<LoadedPrefab>().is_ok());
    }
    Ok(())
}

#[test]
fn bak_43_an_app_with_a_file_store_does_not_look_on_the_disk() {
    let folder = Folder::new();
    let path = folder.write("one.toml", level(1)).path("one.toml");
    let app = without_editor().file_store(store(&[])).scene(path);
    let error = app.start(&Options::default()).unwrap_err().to_string();
    assert!(error.contains("one.toml") && error.contains("file store does not have it"), "{error}");
}

#[test]
fn bak_43_a_scene_in_a_file_store_cannot_be_watched() {
    let app = watching().file_store(store(&[("one.toml", &level(1))])).scene("one.toml");
    let error = app.start(&Options::default()).unwrap_err().to_string();
    assert!(error.contains("--watch") && error.contains("file store"), "{error}");
}

#[test]
fn bak_44_a_change_to_a_scene_that_does_not_bake_changes_nothing() -> Result {
    let folder = Folder::new();
    folder.write("one.toml", level(1)).write("two.toml", level(2));
    folder
        .write("bad.toml", "object = [{ name = 'A', Level = 3, Camera = { near = 2, far = 1 } }]");
    for app in [without_editor(), with_editor(), watching()] {
        let mut app = app.scene(folder.path("one.toml")).start(&Options::default())?;
        let hash = app.world().state_hash()?;
        for name in ["bad.toml", "missing.toml"] {
            let error = ChangeScene::to(folder.path(name)).carry_out(&mut app).unwrap_err();
            assert!(error.to_string().contains(name), "{error}");
            assert_eq!(app.world().state_hash()?, hash);
        }
        ChangeScene::to(folder.path("two.toml")).carry_out(&mut app)?;
        assert_eq!(level_of(&app), 2);
    }
    Ok(())
}

#[test]
fn bak_44_the_editor_has_the_scene_that_is_running() -> Result {
    let edited =
        |app: &mut RunningApp| -> Result<String> { Ok(app.live_scene()?.0.scene().path(0)) };
    let folder = Folder::new();
    folder.write("one.toml", level(1)).write("two.toml", level(2));
    let to_second = || ChangeScene::to(folder.path("two.toml"));
    for app in [with_editor(), watching()] {
        let mut app = app.scene(folder.path("one.toml")).start(&Options::default())?;
        let refuse = || -> Result { Err(Failure::new("the door is locked")) };
        assert!(to_second().then(refuse).carry_out(&mut app).is_err());
        assert_eq!((level_of(&app), &*edited(&mut app)?), (1, "Level 1"));
        to_second().carry_out(&mut app)?;
        assert_eq!(edited(&mut app)?, "Level 2");
        Restart.carry_out(&mut app)?;
        assert_eq!(edited(&mut app)?, "Level 1");
    }
    Ok(())
}
