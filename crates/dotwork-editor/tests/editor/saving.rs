//! Saving edits to disk.

use std::fs;

use dotwork_bake::SceneSource;
use dotwork_ecs::World;
use dotwork_editor::LiveBake;
use dotwork_editor::edit::{EditError, EditableScene};

use crate::editor::*;
use crate::game::{Gold, get};
use crate::support::Folder;

const LEVEL: &str =
    "# Größe 🙂\n[[object]]\nname = 'A'\nGold = 1\n\n[[object]]\nname = 'B'\nGold = 2\n";

fn gold(editor: &Editor) -> [u32; 2] {
    ["A", "B"].map(|name| get::<Gold>(&editor.world, name).0)
}

#[test]
fn bak_20_a_save_keeps_the_encoding_the_mark_and_each_line_ending() {
    fn utf16(text: &str, pair: fn(u16) -> [u8; 2]) -> Vec<u8> {
        format!("\u{feff}{text}").encode_utf16().flat_map(pair).collect()
    }
    let encodings: [fn(&str) -> Vec<u8>; 6] = [
        |text| format!("\u{feff}{text}").replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| text.replacen('\n', "\r\n", 3).into(),
        |text| text.trim_end().into(),
        |text| utf16(&text.replace('\n', "\r\n"), u16::to_le_bytes),
        |text| utf16(text, u16::to_be_bytes),
    ];
    for encode in encodings {
        let mut editor = Editor::new(encode(LEVEL));
        editor.edit("B", write("Gold", "20")).unwrap();
        editor.edit("B", add("Count")).unwrap();
        let file = editor.folder.path("scene.toml");
        assert_eq!(fs::read(&file).unwrap(), encode(LEVEL), "an edit alone writes nothing");
        editor.live().save().unwrap();
        assert_eq!(fs::read(&file).unwrap(), encode(&LEVEL.replace("= 2", "= 20\nCount = 0")));
        assert_eq!(fs::read_dir(editor.folder.path("")).unwrap().count(), 1);
    }
}

#[test]
fn bak_20_a_newer_change_on_disk_is_never_overwritten_and_the_edit_is_kept() {
    let mut editor = Editor::new(LEVEL);
    editor.edit("A", write("Gold", "10")).unwrap();
    let newer = LEVEL.replace("= 2", "= 7");
    editor.folder.write("scene.toml", &newer);
    editor.edit("A", write("Gold", "11")).unwrap();
    assert!(matches!(editor.live().save(), Err(EditError::ChangedOnDisk(_))));
    assert_eq!((editor.file("scene.toml"), gold(&editor)), (newer.clone(), [11, 2]));
    assert_eq!(fs::read_dir(editor.folder.path("")).unwrap().count(), 1);

    editor.folder.write("scene.toml", newer.replace("'A'", "'Renamed'"));
    assert!(editor.scene.open().unwrap().reapply(&mut editor.world).is_err());
    assert_eq!((editor.live().unsaved().count(), gold(&editor)), (1, [11, 2]));

    editor.folder.write("scene.toml", &newer);
    editor.scene.open().unwrap().reapply(&mut editor.world).unwrap();
    assert_eq!((editor.saved(), gold(&editor)), (newer.replace("= 1", "= 11"), [11, 7]));
    editor.edit("B", write("Gold", "8")).unwrap();
    assert!(editor.saved().ends_with("Gold = 8\n"), "its own save is no conflict");
}

#[test]
fn bak_20_reverting_or_editing_back_leaves_nothing_to_save() {
    let mut editor = Editor::new(LEVEL);
    editor.edit("A", write("Gold", "10")).unwrap();
    editor.edit("A", write("Gold", "1")).unwrap();
    assert_eq!(editor.live().unsaved().count(), 0);
    editor.edit("A", remove("Gold")).unwrap();
    editor.scene.open().unwrap().revert(&mut editor.world).unwrap();
    assert_eq!((editor.live().unsaved().count(), gold(&editor)), (0, [1, 2]));
}

#[test]
fn bak_20_a_file_that_cannot_be_saved_keeps_its_edits() {
    let mut editor = Editor::new(LEVEL);
    editor.edit("A", write("Gold", "10")).unwrap();
    let file = editor.folder.path("scene.toml");
    let writable = fs::metadata(&file).unwrap().permissions();
    let mut locked = writable.clone();
    locked.set_readonly(true);
    fs::set_permissions(&file, locked).unwrap();
    assert!(editor.live().save().unwrap_err().to_string().contains("read-only"));
    fs::set_permissions(&file, writable).unwrap();
    fs::remove_file(&file).unwrap();
    assert!(matches!(editor.live().save(), Err(EditError::ChangedOnDisk(_))));
    assert!(!file.exists() && editor.live().unsaved().count() == 1);

    let (source, mut world) = (SceneSource::text("level.toml", LEVEL), World::new());
    let mut scene = EditableScene::load(&baking(), &source, &mut world).unwrap();
    let live = scene.open().unwrap();
    live.edit(&mut world, live.scene().objects()[0].id, write("Gold", "5")).unwrap();
    assert_eq!(get::<Gold>(&world, "A").0, 5);
    assert!(live.save().unwrap_err().to_string().contains("compiled into the program"));
}

#[test]
fn bak_20_a_watched_scene_keeps_an_unsaved_edit_through_a_reload() {
    let folder = Folder::new();
    folder.write("scene.toml", LEVEL);
    let (source, mut world) = (SceneSource::file(folder.path("scene.toml")), World::new());
    let mut live = LiveBake::start(&baking(), &source, &mut world).unwrap();
    live.edit(&mut world, live.scene().objects()[0].id, write("Gold", "5")).unwrap();
    folder.write("scene.toml", LEVEL.replace("= 2", "= 7"));
    live.reload(&mut world).unwrap();
    assert_eq!(get::<Gold>(&world, "A").0, 5);
    assert!(matches!(live.save(), Err(EditError::ChangedOnDisk(_))));
}
