//! Asset loaders that a plugin adds, for formats that the library does not know.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use dotwork_app::{App, Options};
use dotwork_assets::{Blob, Name, blob};
use dotwork_bake::field::Input;
use dotwork_bake::loader::{AssetLoader, BlobAsset, LoadContext, LoadedObject, SourceText};
use dotwork_bake::{AppBaking, Authoring, Bake, Baker, Baking, ScenePatcher, SceneSource};
use dotwork_bake::{TransformUsage, bake_plugin};
use dotwork_ecs::{Component, Result, World};
use dotwork_math::{Quat, Vec3};
use dotwork_transform::LocalToWorld;

use crate::support::Folder;

#[derive(Authoring, Component, Clone)]
struct Health {
    #[authoring(range = 1..=100)]
    max: u32,
}

/// Reads lines of the form `NAME X HEALTH` or `include FILE`. The objects share one root.
struct Army;

impl AssetLoader for Army {
    fn extensions(&self) -> &[&'static str] {
        &["army"]
    }

    fn recognizes(&self, bytes: &[u8]) -> bool {
        bytes.starts_with(b"Captain")
    }

    fn load(&self, bytes: Vec<u8>, context: &mut LoadContext<'_>) -> Option<()> {
        let text = context.text(bytes)?;
        let root = context.add_object("Army", None, context.place())?;
        add_soldiers(&text, root, context)
    }
}

fn add_soldiers(text: &SourceText, root: LoadedObject, context: &mut LoadContext) -> Option<()> {
    for line in text.lines() {
        match line.split(' ').collect::<Vec<_>>()[..] {
            ["include", file] => {
                add_soldiers(&context.read_text(file, text.place_of(file))?, root, context)?;
            }
            [name, x, max] => {
                let soldier = context.add_object(name, Some(root), text.place_of(name))?;
                context.set_transform(
                    soldier,
                    Vec3::X * x.parse::<f32>().ok()?,
                    Quat::IDENTITY,
                    Vec3::ONE,
                );
                let health = Input::parse_toml(&format!("{{ max = {max} }}"), text.place_of(max))?;
                context.set(soldier, "Health", health);
            }
            _ => return context.error(text.place_of(line), "this is no soldier", None),
        }
    }
    Some(())
}

#[blob]
struct Heights(Vec<u8>);

/// Makes a blob of a file's bytes, and counts how often it does.
#[derive(Default)]
struct HeightLoader {
    version: u32,
    loads: Arc<AtomicUsize>,
}

impl AssetLoader for HeightLoader {
    fn extensions(&self) -> &[&'static str] {
        &["heights"]
    }

    fn version(&self) -> u32 {
        self.version
    }

    fn load(&self, bytes: Vec<u8>, context: &mut LoadContext<'_>) -> Option<()> {
        self.loads.fetch_add(1, Relaxed);
        assert!(!bytes.is_empty(), "no heights");
        context.add_blob(Blob::new(&Heights(bytes)).ok()?);
        Some(())
    }
}

#[derive(Authoring)]
struct Terrain {
    heights: BlobAsset<Heights>,
}

#[derive(Component, Clone)]
struct Ground(Blob<Heights>);

impl Bake for Terrain {
    fn bake(&self, baker: &mut Baker) -> Result {
        let entity = baker.entity(TransformUsage::None);
        baker.add(entity, Ground(self.heights.blob().clone()))
    }
}

fn baking() -> Baking {
    let baking = Baking::new().component::<Health>().authoring::<Terrain>();
    baking.loader(Army).loader(HeightLoader::default())
}

/// The name, place along X and health of each soldier.
fn soldiers(world: &mut World) -> Vec<(String, f32, u32)> {
    let mut found = Vec::new();
    world.query::<(&Name, &LocalToWorld, &Health)>().for_each(|(name, matrix, health)| {
        found.push((name.to_string(), matrix.0.translation.x, health.max));
    });
    found
}

fn terrain(file: &str) -> SceneSource {
    SceneSource::text(
        "level.toml",
        format!("object = [{{ name = 'Hill', Terrain.heights = '{file}' }}]"),
    )
}

#[track_caller]
fn assert_refused(source: &SceneSource, parts: &[&str]) {
    let error = baking().bake(source).unwrap_err().to_string();
    assert!(parts.iter().all(|part| error.contains(part)), "no {parts:?} in:\n{error}");
}

#[test]
fn bak_40_a_plugin_adds_a_loader_whose_files_are_scenes() -> Result {
    let army_plugin = |app: App| app.component::<Health>().asset_loader(Army);
    let folder = Folder::new();
    folder.write("red.ARMY", "Ann 1 10\ninclude more/rest.txt").write("more/rest.txt", "Bob 2 20");
    let app = App::empty().with(bake_plugin).with(army_plugin).scene(folder.path("red.ARMY"));
    let mut app = app.start(&Options::default())?;
    assert_eq!(soldiers(app.world_mut()), [("Ann".into(), 1.0, 10), ("Bob".into(), 2.0, 20)]);
    Ok(())
}

#[test]
fn bak_40_a_scene_with_an_unknown_extension_goes_to_the_loader_that_recognizes_it() -> Result {
    let mut world = baking().bake(&SceneSource::text("download.tmp", "Captain 3 30"))?.world;
    assert_eq!(soldiers(&mut world), [("Captain".into(), 3.0, 30)]);
    Ok(())
}

#[test]
fn bak_40_a_scene_places_a_loaded_file_and_overrides_its_objects() -> Result {
    let text = "[[object]]\nname = 'Camp'\nposition = [10, 0, 0]\nmodel = 'red.army'\n\
                overrides.Bob.Health.max = 99";
    let source = SceneSource::text("level.toml", text).with_file("red.army", "Ann 1 10\nBob 2 20");
    let mut world = baking().bake(&source)?.world;
    assert_eq!(soldiers(&mut world), [("Ann".into(), 11.0, 10), ("Bob".into(), 12.0, 99)]);
    Ok(())
}

#[test]
fn bak_41_fields_that_name_one_file_share_one_load_and_one_blob() -> Result {
    let text = "object = [{ name = 'A', Terrain.heights = 'hill.heights' },
                          { name = 'B', Terrain.heights = './hill.heights' }]";
    let source = SceneSource::text("level.toml", text).with_file("hill.heights", [1, 2, 3]);
    let loads = Arc::<AtomicUsize>::default();
    // It takes the place of the earlier loader with this extension.
    let baking = baking().loader(HeightLoader { version: 0, loads: loads.clone() });
    let mut blobs = Vec::<Blob<Heights>>::new();
    baking.bake(&source)?.world.query::<&Ground>().for_each(|ground| blobs.push(ground.0.clone()));
    assert_eq!((loads.load(Relaxed), &blobs[0].0[..]), (1, &[1, 2, 3][..]));
    assert!(blobs[0] == blobs[1]);
    Ok(())
}

#[test]
fn bak_41_an_edit_to_a_loaded_file_reruns_the_bakers_that_use_it() -> Result {
    let with_heights =
        |heights: [u8; 1]| terrain("hill.heights").with_file("hill.heights", heights);
    let (baking, mut world) = (baking(), World::new());
    let mut patcher = ScenePatcher::prepare(&baking, &with_heights([1]))?.add_to(&mut world)?;
    assert_eq!(patcher.patch(baking.read(&with_heights([1]))?, &mut world)?.bakers_run, 0);
    assert_eq!(patcher.patch(baking.read(&with_heights([7]))?, &mut world)?.bakers_run, 1);
    assert_eq!(world.singleton::<Ground>()?.0.0[0], 7);
    Ok(())
}

#[test]
fn bak_41_a_scene_depends_on_the_further_files_that_a_loader_reads() {
    let folder = Folder::new();
    folder.write("red.army", "include rest.txt").write("rest.txt", "Bob 2 20");
    let source = SceneSource::file(folder.path("red.army"));
    let scene = baking().read(&source).unwrap();
    assert!(scene.files().iter().any(|file| file.path == folder.path("rest.txt")));
    let error = baking().bake_to_file(&source, folder.path("rest.txt")).unwrap_err();
    assert!(error.to_string().contains("which the scene uses"), "{error}");
}

#[test]
fn bak_41_a_loaders_version_is_part_of_the_fingerprint() {
    let newer = baking().loader(HeightLoader { version: 1, ..HeightLoader::default() });
    assert_ne!(newer.fingerprint(), baking().fingerprint());
}

#[test]
fn bak_42_a_loaders_errors_name_their_file_and_line() {
    let army =
        |text: &str| SceneSource::text("red.army", text).with_file("rest.txt", "Bob 2 20\n?");
    assert_refused(&army("include rest.txt"), &["rest.txt:2:1", "this is no soldier"]);
    assert_refused(&army("Ann 1 10\ninclude gone.txt"), &["red.army:2:9", "gone.txt"]);
    assert_refused(&army("Ann 1 500"), &["red.army:1:7", "100"]);
    assert_refused(&army("Ann inf 10"), &["red.army:1:1", "not finite"]);
    assert_refused(&army("Ann far 10"), &["red.army", "gave up without saying why"]);
}

#[test]
fn bak_42_a_blob_field_refuses_a_file_that_gives_no_such_blob() {
    assert_refused(&terrain("a.raw").with_file("a.raw", [1]), &["no loader reads", "asset_loader"]);
    assert_refused(&terrain("a.army").with_file("a.army", "Ann 1 1"), &["Heights", "holds none"]);
    assert_refused(&terrain("a.heights").with_file("a.heights", []), &["panicked", "no heights"]);
}
