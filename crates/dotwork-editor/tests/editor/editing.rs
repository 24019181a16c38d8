//! Edits to a live scene, and the text that they make.

use dotwork_bake::SceneSource;
use dotwork_bake::field::{Shape, Value};
use dotwork_ecs::World;
use dotwork_editor::edit::{Edit, EditError, EditableScene, Storage};
use dotwork_transform::LocalTransform;

use crate::editor::*;
use crate::game::{Gold, Target, get, named, types};
use crate::support::{Folder, objects, random};

const HEAD: &str = "# The level.\n[[object]]\nname = 'A'\n";
const TAIL: &str = "\n\n# Next.\n[[object]]\nname = 'B' # Last.";

#[track_caller]
fn check(before: &str, edit: Edit, after: &str) {
    for newline in ["\n", "\r\n"] {
        let file = |body: &str| format!("{HEAD}{body}{TAIL}").replace('\n', newline);
        let mut editor = Editor::new(file(before));
        editor.edit("A", edit.clone()).unwrap();
        assert_eq!(editor.saved(), file(after));
    }
}

#[test]
fn bak_19_an_edit_patches_only_what_it_changes() {
    let mut editor = Editor::new(objects(&[("A", "Guard = {}\nGold = 1"), ("B", "Gold = 2")]));
    let a = named(&editor.world, "A");
    editor.world.set(a, Gold(50)).unwrap();
    let patch = editor.edit("A", set("Guard.speed", 4.5)).unwrap();
    assert_eq!([patch.bakers_run, patch.created, patch.changed], [1, 0, 1]);
    editor.edit("A", set("position.1", 8.0)).unwrap();
    let world = &editor.world;
    assert_eq!((world.get::<Speed>(a).unwrap().0, get::<Gold>(world, "A").0), (4.5, 50));
    assert_eq!(get::<LocalTransform>(world, "A").position.y, 8.0);

    editor.edit("A", remove("Guard")).unwrap();
    editor.edit("A", add("Aim")).unwrap();
    let b = editor.id("B");
    editor.edit("A", Edit::Set(path("Aim"), b.to_value())).unwrap();
    assert_eq!(types(&editor.world, "A"), "Gold LocalToWorld LocalTransform Target");
    assert_eq!(get::<Target>(&editor.world, "A").0, named(&editor.world, "B"));
}

#[test]
fn bak_19_a_bad_edit_changes_nothing() {
    let text = objects(&[("A", "Guard = {}\nExtras = ['none']\nSurvey = 'gold'")]);
    let mut editor = Editor::new(&text);
    let (hash, entities) = (editor.world.state_hash().unwrap(), editor.object("A").entities);
    for (edit, cause) in [
        (set("Guard.speed", 11.0), "must be from 0 to 10"),
        (set("Guard.speed", f32::NAN), "a finite number"),
        (set("Guard.speeed", 1.0), "did you mean `speed`"),
        (set("Guard.shift", 1.0), "has no field `shift`"),
        (set("Guard.stops.3", 1.0), "no such field or item"),
        (remove("position.0"), "a list of 3 numbers"),
        (write("Guard.watches", "'Nobody'"), "Nobody"),
        (write("Guard.speed", "1 }\nGold = 5 #"), "invalid TOML"),
        (write("name", "'B'"), "not a setting"),
        (write("Survey", "'silver'"), "cannot survey silver"),
        (write("Guard.seed", "13"), "panicked: unlucky"),
        (write("Survey", "'\u{fdd0}'"), "reserved character"),
        (add("Guard"), "there already"),
        (add("Gaurd"), "did you mean `Guard`"),
        (add("Spawn"), "name a file"),
        (remove("Gold"), "no such component"),
    ] {
        let error = editor.edit("A", edit).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
        assert_eq!(editor.world.state_hash().unwrap(), hash);
        assert_eq!(editor.object("A").entities, entities);
        assert_eq!(editor.live().unsaved().count(), 0);
    }
    let patch = editor.edit("A", set("Guard.speed", 3.0)).unwrap();
    assert_eq!([patch.created, patch.changed, patch.destroyed], [0, 1, 0]);
    assert_eq!(editor.saved(), text.replace("Guard = {}", "Guard = { speed = 3 }"));
}

#[test]
fn bak_20_a_value_is_replaced_where_it_stands_and_in_its_style() {
    let speed = || set("Guard.speed", 4.0);
    check("Guard={speed  =  1}  # Slow.", speed(), "Guard={speed  =  4}  # Slow.");
    check("Guard.speed = 1.5", speed(), "Guard.speed = 4.0");
    check(
        "[object.Guard]\n  'speed' = 1 # Slow.",
        speed(),
        "[object.Guard]\n  'speed' = 4 # Slow.",
    );
    check("position = [ 1.50,2e0,3 ]", set("position.2", 0.1), "position = [ 1.50,2e0,0.1 ]");
    check("rotation = [0, 270, 0]", set("rotation.0", 95.0), "rotation = [95, 270, 0]");
    check("scale = 2", set("scale.1", 3.0), "scale = [2, 3, 2]");
    check("Aim = 'A'", Edit::Set(path("Aim"), Value::String("B".into())), "Aim = 'B'");
    let spot = Edit::Choose(path("Light.kind"), "spot".into());
    check("Light = { kind = 'sun' }", spot, "Light = { kind = { spot = {} } }");
    let sun = Edit::Choose(path("Light.kind"), "sun".into());
    check("Light = { kind.spot.inner_angle = 1 }", sun, "Light = { kind = \"sun\" }");
}

#[test]
fn bak_20_a_new_value_joins_its_table_in_that_tables_form() {
    let speed = || set("Guard.speed", 4.0);
    check("Guard = { seed = 1 }", speed(), "Guard = { seed = 1, speed = 4 }");
    check("Guard.seed = 1 # Odd.", speed(), "Guard.seed = 1 # Odd.\nGuard.speed = 4");
    check("[object.Guard]\n  seed = 1", speed(), "[object.Guard]\n  seed = 1\n  speed = 4");
    check(
        "Guard = {\n  seed = 1 # Odd.\n}",
        speed(),
        "Guard = {\n  seed = 1, # Odd.\n  speed = 4\n}",
    );
    check("[object.Guard]", add("Gold"), "Gold = 0\n[object.Guard]");
    check(
        "Guard = {}",
        set("Guard.home.at.0", 2.0),
        "Guard = { home = { at = [2, 1, 1], wait = 7 } }",
    );
    check("Guard = {}", add("Guard.stops.0"), "Guard = { stops = [{ at = [0, 0, 0] }] }");
    check(
        "Use = [\n  'none', # One.\n]",
        add("Use.1"),
        "Use = [\n  'none', # One.\n  \"none\",\n]",
    );
    let stop = "[[object.Guard.stops]]\nat = [1, 2, 3]";
    check(stop, add("Guard.stops.1"), &format!("{stop}\n\n{stop}"));
    check(stop, speed(), &format!("Guard.speed = 4\n{stop}"));
    let (two, other) = (format!("{stop}\n\n{stop}"), "[[object.Guard.stops]]\nat = [4, 5, 6]");
    check(&two, write("Guard.stops.0", "{ at = [4, 5, 6] }"), &format!("{other}\n\n{stop}"));
}

#[test]
fn bak_20_a_removal_takes_only_its_own_text() {
    let speed = || remove("Guard.speed");
    check("Guard = { speed = 1, seed = 1 }", speed(), "Guard = { seed = 1 }");
    check("Guard = { seed = 1, speed = 1 }", speed(), "Guard = { seed = 1 }");
    check("Guard = { speed = 1 } # Slow.", speed(), "Guard = {} # Slow.");
    check("Guard.speed = 1", speed(), "Guard = {}");
    check(
        "Gold = 1\n# Why.\nGuard = {\n}\nCount = 1",
        remove("Guard"),
        "Gold = 1\n# Why.\nCount = 1",
    );
    check(
        "Gold = 1\n\n[object.Guard]\nspeed = 1\n\n[object.Guard.home]\nat = [0, 0, 0]",
        remove("Guard"),
        "Gold = 1",
    );
    check(
        "Use = [\n  'none', # One.\n  'none' # Two.\n]",
        remove("Use.0"),
        "Use = [\n  'none' # Two.\n]",
    );
    check(
        "[[object.Guard.stops]]\nat = [1, 2, 3]",
        remove("Guard.stops.0"),
        "Guard = { stops = [] }",
    );
}

#[test]
fn bak_20_an_integer_that_only_a_u64_holds_is_kept_and_set() {
    let wide = "Serial = 0xffff_ffff_ffff_ffff\nGuard = { speed = 0.10000000000000000000 }";
    check(wide, add("Gold"), &format!("{wide}\nGold = 0"));
    let most = Edit::Set(path("Serial"), Value::U64(u64::MAX));
    check("Serial = 1 # First.", most, "Serial = 18446744073709551615 # First.");
    check("Serial = 18446744073709551615", write("Serial", "2"), "Serial = 2");
}

#[test]
fn bak_20_dotted_keys_stay_where_they_are() {
    let scattered = "Guard.speed = 1\n# Why.\nGold = 1\nGuard.seed = 2";
    check(scattered, write("Gold", "5"), &scattered.replace("Gold = 1", "Gold = 5"));
    check(scattered, write("Guard.seed", "3"), &scattered.replace("= 2", "= 3"));
    check(scattered, remove("Guard"), "# Why.\nGold = 1");
}

#[test]
fn bak_20_a_part_of_a_colour_a_map_or_a_uniform_scale_is_edited() {
    let tinted = |fields: &str| format!("MaterialOverride = {{ {fields} }}");
    check(
        &tinted("metallic = 1"),
        add("MaterialOverride.color"),
        &tinted("metallic = 1, color = \"#ffffff\""),
    );
    check(
        &tinted("color = [1, 0, 0]"),
        set("MaterialOverride.color.3", 0.5),
        &tinted("color = [1, 0, 0, 0.5]"),
    );
    let (tip, heat) = ("properties = { tip = '#fc0' }", "properties = { tip = '#fc0', heat = 0 }");
    check(&tinted(tip), add("MaterialOverride.properties.heat"), &tinted(heat));
    check(
        "scale = 2",
        Edit::Set(path("scale"), Value::List(vec![Value::F32(3.0); 3])),
        "scale = 3",
    );
}

fn with_orc() -> Folder {
    let folder = Folder::new();
    let stops = "stops = [{ at = [1, 1, 1] }, { at = [2, 2, 2], wait = 3 }]";
    let guard = format!("Guard = {{ speed = 1, {stops} }}");
    let (left, right) = (("Left", "parent = 'Orc'"), ("Right", "parent = 'Orc'"));
    let hands = [("Hand", "parent = 'Left'\nGold = 1"), ("Hand", "parent = 'Right'\nGold = 1")];
    folder.write("orc.toml", objects(&[("Orc", &guard), left, right, hands[0], hands[1]]));
    folder
}

#[test]
fn bak_19_an_object_of_a_placed_prefab_is_edited_through_overrides() {
    let boss = "[[object]]\nname = 'Boss'\nprefab = 'orc.toml'\n";
    let text = format!("{boss}\n[[object]]\nname = 'Grunt'\nprefab = 'orc.toml'\n");
    let mut editor = Editor::with(with_orc(), &text);
    let prefab = editor.file("orc.toml");
    assert_eq!(editor.object("Boss/Orc").storage, Storage::Override(editor.id("Boss")));
    editor.edit("Boss/Orc", set("Guard.speed", 5.0)).unwrap();
    editor.edit("Boss/Orc", set("Guard.stops.0.wait", 9.0)).unwrap();
    editor.edit("Boss/Orc/Right/Hand", write("Gold", "8")).unwrap();
    let overrides = "overrides.Orc = { Guard = { speed = 5, \
        stops = [{ at = [1, 1, 1], wait = 9 }, { at = [2, 2, 2], wait = 3 }] } }\n\
        overrides.\"/Orc/Right/Hand\" = { Gold = 8 }\n";
    assert_eq!(editor.saved(), text.replace(boss, &format!("{boss}{overrides}")));
    assert_eq!(editor.file("orc.toml"), prefab);

    let speed = |editor: &mut Editor, object| {
        let entity = editor.object(object).entities[0].entity;
        editor.world.get::<Speed>(entity).unwrap().0
    };
    assert_eq!([speed(&mut editor, "Boss/Orc"), speed(&mut editor, "Grunt/Orc")], [5.0, 1.0]);
    assert!(editor.object("Boss/Orc").components[0].is_inherited);
    assert!(
        editor.edit("Boss/Orc", remove("Guard")).unwrap_err().to_string().contains("disable it")
    );
    editor.edit("Boss/Orc", remove("Guard.speed")).unwrap();
    assert_eq!(speed(&mut editor, "Boss/Orc"), 1.0);
}

#[test]
fn bak_19_an_existing_override_is_reused_however_it_names_its_object() {
    let text = "[[object]]\nname = 'Boss'\nprefab = 'orc.toml'\n\n\
        [object.overrides.'Left/Hand']\nGold = 2\n";
    let mut editor = Editor::with(with_orc(), text);
    editor.edit("Boss/Orc/Left/Hand", write("Gold", "3")).unwrap();
    editor.edit("Boss/Orc", set("scale", 2.0)).unwrap();
    let expected =
        text.replace("= 2", "= 3").replace("toml'", "toml'\noverrides.Orc = { scale = 2 }");
    assert_eq!(editor.saved(), expected);
}

#[test]
fn bak_19_an_inline_object_gets_its_first_override() {
    let text = "object = [{ name = 'First' }, { name = 'Boss', prefab = 'orc.toml' }] # All.";
    let mut editor = Editor::with(with_orc(), text);
    editor.edit("Boss/Orc", set("scale", 2.0)).unwrap();
    assert_eq!(editor.saved(), text.replace("toml'", "toml', overrides.Orc = { scale = 2 }"));
}

#[test]
fn bak_19_a_path_that_is_copied_into_an_override_still_means_its_file() {
    let folder = Folder::new();
    folder.write("parts/note.txt", "one");
    let book = "Book = { pages = ['note.txt', '../scene.toml'] }";
    folder.write("parts/book.toml", objects(&[("Book", book)]));
    let mut editor = Editor::with(folder, objects(&[("Shelf", "prefab = 'parts/book.toml'")]));
    editor.edit("Shelf/Book", remove("Book.pages.1")).unwrap();
    assert!(editor.saved().contains("{ Book = { pages = [\"parts/note.txt\"] } }"));
}

#[test]
fn bak_19_an_embedded_prefab_is_edited_in_its_own_file() {
    let text = objects(&[("Camp", "Gold = 1")]);
    let mut editor = Editor::with(with_orc(), &text);
    let Err(EditError::Incomplete { template }) = editor.edit("Camp", add("Spawn")) else {
        panic!()
    };
    editor.edit("Camp", write("Spawn", &template.replace("\"\"", "'orc.toml'"))).unwrap();
    let prefab = editor.file("orc.toml");
    editor.edit("Orc", set("Guard.speed", 6.0)).unwrap();
    assert_eq!((editor.live().unsaved().count(), get::<Speed>(&editor.world, "Orc").0), (2, 6.0));
    editor.saved();
    assert_eq!(editor.file("orc.toml"), prefab.replace("speed = 1", "speed = 6"));
}

#[test]
fn bak_19_a_models_nodes_are_overridden_or_else_read_only() {
    let model = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0, 1, 2]}], "nodes": [
        {"name": "Door", "extras": {"Guard.seed": 4}}, {"name": "Twin"}, {"name": "Twin"}]}"#;
    let folder = Folder::new();
    folder.write("house.gltf", model);
    let mut editor = Editor::with(folder, objects(&[("House", "model = 'house.gltf'")]));
    editor.edit("House/Door", set("Guard.speed", 5.0)).unwrap();
    assert!(editor.saved().contains("overrides.Door = { Guard = { speed = 5 } }"));
    assert_eq!(
        editor.object("House/Door").value(&path("Guard.seed")).unwrap().value,
        Value::U32(4)
    );
    assert!(
        matches!(editor.object("House/Twin").storage, Storage::ReadOnly(why) if why.contains("several"))
    );

    let (source, mut world) = (SceneSource::file(editor.folder.path("house.gltf")), World::new());
    let mut scene = EditableScene::load(&baking(), &source, &mut world).unwrap();
    let live = scene.open().unwrap();
    let error = live.edit(&mut world, live.scene().objects()[0].id, set("scale", 2.0)).unwrap_err();
    assert!(error.to_string().contains("comes from the model"), "{error}");
}

#[test]
fn bak_20_random_edits_do_the_same_in_every_spelling_and_keep_the_comments() {
    let spellings = [
        "object = [ # Keep.\n{ name = 'A', Guard = { speed = 1, stops = [{ at = [1, 2, 3] }] } }]",
        "[[object]]\nname = 'A'\n# Keep.\nGuard.speed = 1\nGuard.stops = [\n{ at = [1, 2, 3] },\n]",
        "[[object]]\nname = 'A'\n[object.Guard]\n# Keep.\nspeed = 1\n[[object.Guard.stops]]\nat = [1, 2, 3]",
        "[[object]]\nname = 'A'\n# Keep.\nGuard = {\nstops = [{ at = [1, 2, 3] }\n],speed = 1,}",
    ];
    let (mut editors, mut state) = (spellings.map(Editor::new), 7);
    let values = |editor: &mut Editor| {
        let object = editor.object("A");
        let components = object.components.into_iter().map(|component| component.value);
        object.settings.into_iter().chain(components).collect::<Vec<_>>()
    };
    let mut accepted = 0;
    for _ in 0..150 {
        let (roots, mut pick) = (values(&mut editors[0]), |limit| random(&mut state, limit));
        let mut value =
            roots[if pick(5) == 0 { pick(3) } else { 7 + pick(roots.len() - 7) }].clone();
        while !value.children().is_empty() && pick(4) != 0 {
            value = value.children().remove(pick(value.children().len()));
        }
        let (at, items) = (value.path.clone(), value.children().len());
        let edit = match (&value.shape, &value.value, pick(4)) {
            (.., 0) if value.name() != "Guard" => Edit::Remove(at),
            (_, Value::F32(_), _) => Edit::Set(at, Value::F32(pick(9) as f32 / 8.0)),
            (Shape::List(_), ..) => Edit::Add(at.index(items)),
            (Shape::Enum(all), ..) => {
                Edit::Choose(at, all.variants[pick(all.variants.len())].name.to_string())
            }
            (_, Value::Struct(_), _) => add("Light"),
            _ => Edit::Add(at),
        };
        let outcomes = editors.each_mut().map(|editor| {
            let is_accepted = editor.edit("A", edit.clone()).is_ok();
            (is_accepted, values(editor).into_iter().map(|root| root.value).collect::<Vec<_>>())
        });
        assert!(outcomes.iter().all(|each| *each == outcomes[0]), "{edit:?}: {outcomes:?}");
        accepted += usize::from(outcomes[0].0);
    }
    assert!(accepted > 50, "{accepted}");
    assert!(editors.iter_mut().all(|editor| editor.saved().contains("# Keep.")));
}
