//! Each limit is a clear refusal, with little memory.
#![cfg(target_os = "linux")]

use std::fs::File;

use dotwork_bake::limits;
use serde_json::json;

use crate::confined::{Lack, is_confined};
use crate::support::*;

#[test]
fn scene_files_beyond_a_limit_are_refused_under_a_memory_cap() {
    if !is_confined("scene_files_beyond", Lack::Memory) {
        return;
    }
    let folder = Folder::new();
    // Files of holes take no room on the disk.
    let hollow = |len| File::create(folder.path("huge.toml")).unwrap().set_len(len).unwrap();
    hollow(limits::FILE_BYTES + 1);
    assert_error(folder.read("huge.toml"), &["1073741825 bytes, and the limit is 1073741824"]);
    hollow(limits::FILE_BYTES);
    assert_error(folder.read("huge.toml"), &["not enough memory"]);
    assert_error(folder.scene(&[("A", "prefab = '/dev/zero'")]), &["/dev/zero"]);

    let nest = |levels: usize, copies: usize| {
        for level in 0..levels {
            let place = format!("parent = 'Root'\nprefab = '{}.toml'", level + 1);
            let list = [vec![("Root", "")], vec![("Copy", &*place); copies]].concat();
            folder.write(&format!("{level}.toml"), objects(&list));
        }
        folder.write(&format!("{levels}.toml"), objects(&[("Leaf", "")])).read("0.toml")
    };
    assert_eq!(nest(limits::PREFAB_NESTING - 1, 1).unwrap().objects().len(), 127);
    assert_error(nest(limits::PREFAB_NESTING, 1), &["nested too deeply: the limit is 64"]);
    assert_error(nest(30, 10), &["too many objects: the limit is 8000000"]);

    let link = |n| format!("[[object]]\nname = 'n{n}'\nparent = 'n{}'\n", n - 1);
    let chain: String = (1..=limits::HIERARCHY_DEPTH).rev().map(link).collect();
    // The deepest object is the file's first, so every other was accepted.
    let too_deep = "scene.toml:1:1: the hierarchy is too deep: the limit is 100000";
    assert_error(parse(&(chain + "[[object]]\nname = 'n0'\n")), &[too_deep]);

    let tree = |depth| format!("Tree = {}{}", "{ branches = [".repeat(depth), "] }".repeat(depth));
    assert_error(parse(&objects(&[("A", &tree(35))])), &["nested deeper than the limit"]);
    assert_error(parse(&objects(&[("A", &tree(70_000))])), &["scene.toml:3:", "recurs"]);

    let error = parse(&objects(&vec![("A", "wrong = 1"); 50_000])).unwrap_err();
    assert_eq!(error.problems().len(), limits::PROBLEMS);
}

#[test]
fn models_that_claim_far_more_than_they_hold_are_refused_under_a_memory_cap() {
    if !is_confined("models_that_claim", Lack::Memory) {
        return;
    }
    let folder = Folder::new();
    let read = |json: String| folder.write("bomb.gltf", json).read("bomb.gltf");
    let with = |rest: String| read(format!(r#"{{"asset": {{"version": "2.0"}}, {rest}}}"#));
    // One stored vertex stands for as many as the accessor claims.
    let mesh = |vertices: u64, mode: u32, parts: usize, stored: u64| {
        let view = json!({"bufferView": 0, "componentType": 5121});
        let model = json!({
            "asset": {"version": "2.0"},
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": vec![json!({"attributes": {"POSITION": 0}, "mode": mode}); parts]}],
            "accessors": [{
                "componentType": 5126, "count": vertices, "type": "VEC3", "min": [0, 0, 0], "max": [0, 0, 0],
                "sparse": {"count": 1, "indices": view, "values": {"bufferView": 0}},
            }],
            "bufferViews": [{"buffer": 0, "byteLength": 12}],
            "buffers": [{"byteLength": stored, "uri": "data:;base64,AAAAAAAAAAAAAAAA"}],
        });
        read(model.to_string())
    };
    assert!(mesh(30, 4, 2, 12).is_ok());
    for bomb in [
        mesh(u64::MAX, 4, 1, 12),
        mesh(5_000_000, 5, 1, 12),
        with(format!(r#""materials": [{}{{}}]"#, "{},".repeat(1_000_000))),
    ] {
        assert_error(bomb, &["bomb.gltf", "far more data than its files hold"]);
    }
    assert_error(mesh(3, 4, 1, 1 << 40), &["cut short: 12 bytes of 1099511627776"]);

    // These two are valid, and must take neither a copy for each buffer nor a call for each level.
    folder.write("big.bin", vec![0; 4 << 20]);
    let buffers = json!(vec![json!({"byteLength": 4 << 20, "uri": "big.bin"}); 1000]);
    assert!(with(format!(r#""buffers": {buffers}"#)).is_ok());
    let deep = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
    assert!(with(format!(r#""extensions": {{"deep": {deep}}}"#)).is_ok());

    let forged = [*b"glTF", 2_u32.to_le_bytes(), 20_u32.to_le_bytes(), [0xff; 4], *b"JSON"];
    assert_error(
        folder.write("bomb.glb", forged.as_flattened()).read("bomb.glb"),
        &["invalid glTF"],
    );
}
