//! Looking at a loaded scene.

use dotwork_bake::SceneSource;
use dotwork_bake::field::{Field, Value};
use dotwork_ecs::World;
use dotwork_editor::LiveBake;
use dotwork_editor::edit::Storage;
use dotwork_graphics::DebugLines;
use dotwork_math::vec3;

use crate::editor::*;
use crate::game::{Gold, get, named};
use crate::support::{Folder, objects};

fn level() -> String {
    objects(&[
        ("A", "rotation = [0, 270, 0]\nGuard = { speed = 3, watches = 'B' }\nExtras = ['none']"),
        ("Empty", ""),
        ("B", "position = [1, 2, 3]\nGold = 2\nLight = { kind = { spot = {} } }"),
    ])
}

#[test]
fn bak_18_loading_to_edit_and_opening_give_the_hash_of_a_plain_load() {
    let folder = Folder::new();
    folder.write("scene.toml", level());
    let source = SceneSource::file(folder.path("scene.toml"));
    let [mut plain, mut edited, mut watched] = [(); 3].map(|()| World::new());
    baking().load(&source, &mut plain).unwrap();
    LiveBake::start(&baking(), &source, &mut watched).unwrap();
    let mut scene =
        dotwork_editor::edit::EditableScene::load(&baking(), &source, &mut edited).unwrap();
    assert!(scene.opened().is_none());

    let patch = scene.open().unwrap().reload(&mut edited).unwrap();
    assert_eq!(patch, Default::default());
    assert_eq!(edited.state_hash().unwrap(), plain.state_hash().unwrap());
    assert_eq!(watched.state_hash().unwrap(), plain.state_hash().unwrap());
}

#[test]
fn bak_18_an_object_shows_its_values_with_their_schema() {
    let mut editor = Editor::new(level());
    let object = editor.object("A");
    assert_eq!(object.storage, Storage::Own);
    let at = |text| object.value(&path(text)).expect(text);
    let speed = at("Guard.speed");
    assert_eq!((&speed.value, &speed.default), (&Value::F32(3.0), &Some(Value::F32(2.0))));
    assert_eq!(
        (speed.notes.docs, &*speed.notes.range.unwrap().to_string()),
        ("Metres a second.", "from 0 to 10")
    );
    assert!(object.is_set_here(&speed.path) && !speed.notes.is_hidden);
    assert!(at("Guard.seed").notes.is_hidden && !object.is_set_here(&path("Guard.seed")));
    assert!(object.value(&path("Guard.shift")).is_none());
    let watches = at("Guard.watches");
    assert_eq!((&watches.value, watches.text()), (&editor.id("B").to_value(), Some("B")));
    assert_eq!(at("rotation").value, [0.0_f32, 270.0, 0.0].to_value());

    let object = editor.object("B");
    assert_eq!(object.value(&path("Light.kind")).unwrap().text(), Some("spot"));
    let angle = object.value(&path("Light.kind.spot.outer_angle")).unwrap();
    assert_eq!((angle.shape, angle.value), (f32::schema(), Value::F32(45.0)));
}

#[test]
fn bak_18_objects_and_entities_lead_to_one_another_and_name_their_bakers() {
    let mut editor = Editor::new(level());
    let spawned = editor.world.spawn(Gold(1));
    let handles = ["A", "A+0"].map(|name| named(&editor.world, name));
    let object = editor.object("A");
    assert_eq!(object.entities.iter().map(|baked| baked.entity).collect::<Vec<_>>(), handles);
    let bakers: Vec<_> =
        object.entities[0].components.iter().map(|c| (c.component.name(), c.baker)).collect();
    assert_eq!(bakers[0], ("Speed", Some("Guard")));
    assert!(bakers.contains(&("LocalTransform", None)));
    assert_eq!(handles.map(|entity| editor.live().object_of(entity)), [Some(object.id); 2]);
    assert_eq!(editor.live().object_of(spawned), None);
    assert!(editor.object("Empty").entities.is_empty());

    editor.edit("Empty", add("Gold")).unwrap();
    let new = named(&editor.world, "Empty");
    assert_eq!(editor.live().object_of(new), Some(editor.id("Empty")));
}

#[test]
fn bak_18_opening_shows_what_was_loaded_even_if_the_file_has_changed_since() {
    let mut editor = Editor::new(level());
    editor.folder.write("scene.toml", objects(&[("Other", "Gold = 1")]));
    editor.edit("B", write("Gold", "9")).unwrap();
    assert_eq!(get::<Gold>(&editor.world, "B").0, 9);

    let folder = Folder::new();
    folder.write("note.txt", "one");
    let mut editor = Editor::with(folder, objects(&[("A", "Text = 'note.txt'")]));
    editor.folder.write("note.txt", "two");
    let reason = editor.scene.open().unwrap_err().to_string();
    assert!(reason.contains("note.txt` has changed since it was loaded"), "{reason}");
}

#[test]
fn bak_18_gizmos_follow_the_source_values() {
    let mut editor = Editor::new(level());
    let (a, mut lines) = (editor.id("A"), DebugLines::default());
    editor.edit("B", set("position.0", 5.0)).unwrap();
    editor.live().draw_gizmos(a, &mut lines);
    assert_eq!(lines.lines().iter().map(|line| line.to).collect::<Vec<_>>(), [vec3(5.0, 2.0, 3.0)]);

    editor.edit("A", write("Guard.enabled", "false")).unwrap();
    editor.live().draw_gizmos(a, &mut lines);
    assert_eq!(lines.lines().len(), 1);
}
