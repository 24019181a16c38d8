//! The size of a dump.

use serde_json::{Value, json};

use crate::command_line::Folder;
use crate::support::object;

/// The dump of a scene in which each cube has a material of its own.
fn dump(cubes: usize) -> String {
    let cube = |at| format!("MeshRenderer = {{ mesh = 'cube', material.color = '#{at:06x}' }}");
    let folder = Folder::new();
    folder.write("cubes.toml", &(0..cubes).map(|at| object(&cube(at))).collect::<String>());
    folder.run("rotate --frames 0 --scene cubes.toml --dump state.json");
    folder.read("state.json")
}

#[test]
fn a_long_shared_value_is_written_once_and_a_short_one_for_each_entity() {
    let tables = |dump: &str| {
        let state: Value = serde_json::from_str(dump).unwrap();
        let entities = state["entities"].as_array().unwrap().iter();
        let tables = entities.map(|it| (it["id"].clone(), it["components"]["DrawTable"].clone()));
        tables.filter(|(_, table)| !table.is_null()).collect::<Vec<_>>()
    };
    let few = tables(&dump(2));
    assert!(few[0].1 == few[1].1 && few[1].1["materials"].as_array().unwrap().len() == 2);

    // These take several chunks.
    let text = dump(600);
    assert!(text.len() < 600 * 1000, "{} bytes", text.len());
    let [(holder, table), others @ ..] = &tables(&text)[..] else { panic!("no table") };
    assert_eq!((table["materials"].as_array().unwrap().len(), others.len()), (600, 599));
    assert!(others.iter().all(|(_, table)| *table == json!({"$same_as": holder})));
}
