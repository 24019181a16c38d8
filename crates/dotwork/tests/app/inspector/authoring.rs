//! The panel Authoring.

use std::fs;
use std::path::PathBuf;

use dotwork::Options;
use dotwork::prelude::*;
use dotwork::scene::Name;

use super::support::Editor;

#[derive(Authoring)]
struct Spinner {
    #[authoring(range = 0.0..=100.0)]
    speed: f32,
    #[authoring(default = Color::WHITE)]
    tint: Color,
    #[authoring(default, hidden)]
    seed: u32,
}

#[derive(Component, Clone)]
struct Spin(f32, Color, u32);

impl Bake for Spinner {
    fn bake(&self, baker: &mut Baker) -> Result {
        let entity = baker.entity(TransformUsage::Dynamic);
        baker.add(entity, Spin(self.speed, self.tint, self.seed))
    }
}

#[derive(Authoring)]
struct Sign {
    text: dotwork::bake::AssetPath,
}

impl Bake for Sign {
    fn bake(&self, baker: &mut Baker) -> Result {
        baker.read(&self.text).map(drop)
    }
}

fn turn(mut cubes: Query<(&mut LocalTransform, &Spin)>) {
    cubes.for_each(|(transform, spin)| transform.rotate_y(spin.0 / 100.0));
}

const LEVEL: &str = "\u{feff}# A level.\r\n[[object]]\r\nname = 'Sun'\r\nLight = {}\r\n\r\n\
    [[object]]\r\nname = 'Cube'\r\nSpinner = {  speed = 10 }  # Slowly.\r\n";

struct Level(tempfile::TempDir);

impl Level {
    fn new() -> Self {
        let level = Self(tempfile::tempdir().unwrap());
        fs::write(level.path(), LEVEL).unwrap();
        level
    }

    fn path(&self) -> PathBuf {
        self.0.path().join("level.toml")
    }

    fn text(&self) -> String {
        fs::read_to_string(self.path()).unwrap()
    }

    fn app(&self) -> App {
        App::new().authoring::<Spinner>().authoring::<Sign>().system(turn).scene(self.path())
    }

    fn edit_cube(&self) -> Editor {
        let mut editor = Editor::open(self.app());
        editor.click("Authoring");
        editor.click("Object Cube");
        editor
    }
}

fn spin(editor: &mut Editor) -> Spin {
    editor.world().singleton::<Spin>().unwrap().clone()
}

#[test]
fn editing_an_authoring_value_and_saving_changes_only_its_line() {
    let level = Level::new();
    let mut editor = level.edit_cube();
    assert!(!editor.shows("Spinner.seed") && !editor.shows("Unsaved"));
    editor.click_along("Spinner.speed slider", 0.5);
    let Spin(speed, _, seed) = spin(&mut editor);
    assert_eq!((speed, seed), (50.0, 0));
    editor.assert_shows("Unsaved: level.toml");
    assert_eq!(level.text(), LEVEL);

    editor.click("Save");
    assert_eq!(level.text(), LEVEL.replace("speed = 10", "speed = 50"));
    editor.assert_shows("No unsaved edits");
}

#[test]
fn opening_the_authoring_panel_in_the_middle_of_a_run_changes_no_hash() {
    let level = Level::new();
    let [mut plain, mut opened] = [(); 2].map(|()| level.app().start(&Options::default()).unwrap());
    plain.step(10).unwrap();
    opened.step(5).unwrap();
    let mut editor = Editor::over(opened);
    editor.click("Authoring");
    editor.click("Object Cube");
    editor.assert_shows("by Spinner:");
    editor.frames(5);
    assert_eq!(editor.hash(), plain.world().state_hash().unwrap());
}

#[test]
fn objects_are_searched_and_follow_the_selected_entity() {
    let level = Level::new();
    let mut editor = level.edit_cube();
    let selected = editor.app().inspector_mut().selected().unwrap();
    assert_eq!(editor.world().get::<Name>(selected).unwrap().as_str(), "Cube");
    editor.follow("Cube");
    editor.assert_shows("LocalTransform.position");
    editor.click("Authoring");
    editor.enter("Search objects", "light");
    assert!(editor.shows("Object Sun") && !editor.shows("Object Cube"));

    editor.click("Sun");
    assert!(editor.shows("Light.intensity") && !editor.shows("Spinner.speed"));
    let spawned = editor.world().spawn(());
    editor.app().inspector_mut().select(spawned);
    editor.settle();
    editor.assert_shows("has no source object");
}

#[test]
fn components_are_added_and_removed_and_a_bad_value_is_explained() {
    let level = Level::new();
    let mut editor = level.edit_cube();
    editor.enter("Spinner.tint text", "#red");
    editor.assert_shows("must be a colour");
    editor.enter("Spinner.tint text", "#ff0000");
    assert_eq!(spin(&mut editor).1, Color::rgb(1.0, 0.0, 0.0));
    assert!(!editor.shows("must be a colour"));

    editor.click("Remove Spinner");
    assert!(editor.world().singleton::<Spin>().is_err());
    editor.click("Add component");
    editor.click("Add Sign");
    editor.enter("New Sign", "{ text = 'level.toml' }");
    editor.click("Save");
    let old = "Spinner = {  speed = 10 }  # Slowly.";
    assert_eq!(level.text(), LEVEL.replace(old, "Sign = { text = 'level.toml' }"));
}

#[derive(Authoring)]
struct Patrol {
    stops: Vec<dotwork::bake::ObjectRef>,
    facing: Quat,
}

impl Bake for Patrol {
    fn bake(&self, baker: &mut Baker) -> Result {
        let entity = baker.entity(TransformUsage::Dynamic);
        baker.add(entity, Spin(self.facing.w, Color::WHITE, self.stops.len() as u32))
    }
}

#[test]
fn edt_12_the_editors_of_components_write_each_kind_of_source_value() {
    let level = Level::new();
    let file =
        |lines: &str| format!("[[object]]\nname = 'Sun'\n[[object]]\nname = 'Cube'\n{lines}\n");
    let check = |before: &str, work: &dyn Fn(&mut Editor), after: &str| {
        fs::write(level.path(), file(before)).unwrap();
        let mut editor = Editor::open(level.app().authoring::<Patrol>());
        editor.click("Authoring");
        editor.click("Object Cube");
        work(&mut editor);
        editor.click("Save");
        assert_eq!(level.text(), file(after));
    };
    let light = |editor: &mut Editor| {
        editor.click("Light.range is set");
        editor.click("Remove Light.intensity");
        editor.click("Light.kind");
        editor.click("spot");
        editor.enter("Light.kind.spot.outer_angle", "500");
    };
    let spot = "Light = { kind = { spot = { outer_angle = 90 } } }";
    check("Light = { range = 4, intensity = 1 }", &light, spot);

    let patrol = |editor: &mut Editor| {
        editor.click("Add to Patrol.stops");
        editor.enter("Patrol.stops[1]", "Cube");
        editor.click("Remove Patrol.stops[0]");
        editor.enter("Patrol.facing.x", "10");
    };
    let after = "Patrol = { stops = [\"Cube\"], facing = [10, 270, 0] }";
    check("Patrol = { stops = ['Sun'], facing = [0, 270, 0] }", &patrol, after);

    let looks = |editor: &mut Editor| {
        editor.click("MeshRenderer.mesh shapes");
        editor.click("cone");
        editor.enter("MaterialOverride.properties.tip text", "#102030");
        editor.enter("Add to MaterialOverride.properties", "heat");
    };
    let tinted = |mesh: &str, properties: &str| {
        format!("MeshRenderer.mesh = '{mesh}'\nMaterialOverride.properties = {{ {properties} }}")
    };
    check(&tinted("cube", "tip = '#fc0'"), &looks, &tinted("cone", "tip = '#102030', heat = 0"));
}

#[test]
fn a_save_spares_a_newer_file_and_the_edit_can_be_reapplied() {
    let level = Level::new();
    let mut editor = level.edit_cube();
    editor.enter("Spinner.speed", "0.3");
    let newer = LEVEL.replace("A level", "A better level");
    fs::write(level.path(), &newer).unwrap();
    editor.click("Save");
    editor.assert_shows("level.toml has changed on disk");
    assert_eq!((level.text(), spin(&mut editor).0), (newer.clone(), 0.3));

    editor.click("Reapply my edits to the new file");
    editor.click("Save");
    assert_eq!(level.text(), newer.replace("speed = 10", "speed = 0.3"));
}

#[test]
fn time_cannot_go_back_to_before_an_authoring_edit() {
    let level = Level::new();
    let mut editor = level.edit_cube();
    editor.frames(5);
    let earliest = |app: &mut dotwork::RunningApp| {
        app.inspector_mut().open(&mut World::new()).history.frames().first().copied()
    };
    assert_eq!(earliest(editor.app()), Some(0));
    editor.enter("Spinner.speed", "20");
    editor.frames(2);
    assert_eq!(earliest(editor.app()), Some(5));
}

#[test]
fn with_a_baked_scene_or_none_it_says_why_there_is_nothing_to_edit() {
    let (level, mut options) = (Level::new(), Options::default());
    let baked = level.0.path().join("level.scene");
    options.bake = Some(baked.clone());
    level.app().run_with(&options).unwrap();
    for (app, reason) in [(level.app().scene(baked), "is a baked scene"), (App::new(), "no scene")]
    {
        let mut editor = Editor::open(app);
        editor.click("Authoring");
        editor.assert_shows(reason);
    }
}
