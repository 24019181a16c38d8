//! Files as people really save them give the same scene.

use dotwork_bake::Authoring;

use crate::support::*;

pub const CLEAN: &str = r#"format = 1

[[object]]
name = "転車台"
position = [0, 1, 0]
RotationSpeed = { degrees_per_second = 90 }
Health = { max = 5, armor = 0.5 }

[[object]]
name = "Дом"
parent = "転車台"
Follow = { target = "転車台/Дом" }
Path = { points = [[0, 0, 0], [4, 0, 2]] }
"#;

const OTHERWISE: &str = r#"
  [[ object ]]   # a comment
	position=[ 0.0,1e0,
   0, ]
"name" = '転車台'
RotationSpeed.degrees_per_second = 90.0
[object.Health]
regenerates = false
armor = 5e-1
max = 0x5
[["object"]]
Path.points = [[0, 0, 0], [4, 0, 2]]
parent = "\u8ee2車台"
name = "Дом"
[object.Follow]
target = "Дом""#;

#[test]
fn encodings_line_ends_and_layout_change_nothing() {
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(bytes).collect::<Vec<u8>>()
    };
    let clean = parse(CLEAN).unwrap();
    let folder = Folder::new();
    for bytes in [
        format!("\u{feff}{CLEAN}").into(),
        CLEAN.replace('\n', "\r\n").into(),
        CLEAN.replace('\n', "\r").into(),
        CLEAN.trim_end().into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        OTHERWISE.into(),
    ] {
        let scene = folder.write("scene.toml", bytes).read("scene.toml").unwrap();
        assert_eq!(paths(&scene), ["転車台", "転車台/Дом"]);
        assert_eq!(scene.changes_since(&clean), []);
        let names: Vec<_> = scene.objects()[0].components.iter().map(|c| c.name()).collect();
        assert_eq!(names, ["Health", "RotationSpeed"]);
    }
}

#[test]
fn a_header_inside_a_long_string_is_text() {
    #[derive(Authoring)]
    struct Note(String);
    let mut registry = registry();
    registry.register::<Note>().unwrap();
    let body = "[[object]]\n".repeat(100);
    let text =
        objects(&[("A", &format!("Note = '''\n{body}'''")), ("B", "")]).replace('\n', "\r\n");
    let scene = dotwork_bake::AuthoringScene::parse(&text, "scene.toml", &registry).unwrap();
    assert_eq!(paths(&scene), ["A", "B"]);
    assert_eq!(at(&scene, "A").get::<Note>().unwrap().0, body);
}
