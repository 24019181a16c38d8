//! Big scenes read correctly, and runaway ones are refused.

use dotwork_bake::limits;

use crate::support::*;

fn chain(depth: usize) -> String {
    let link = |n| format!("[[object]]\nname = 'n{n}'\nparent = 'n{}'\n", n - 1);
    (1..depth).rev().map(link).chain(["[[object]]\nname = 'n0'\n".to_owned()]).collect()
}

#[test]
fn a_hierarchy_is_read_up_to_the_depth_limit() {
    let depth = limits::HIERARCHY_DEPTH;
    let error = parse(&chain(depth + 1)).unwrap_err().to_string();
    // The deepest object is the file's first, so every other was accepted.
    assert_eq!(error, "scene.toml:1:1: the hierarchy is too deep: the limit is 100000");
    let scene = parse(&chain(10_000)).unwrap();
    assert_eq!((scene.descendants(0), &*scene.objects()[9_999].name), (1..10_000, "n9999"));
}

#[test]
fn random_forests_with_repeated_names_link_as_written() {
    let mut state = 7;
    for _ in 0..20 {
        let mut expected: Vec<String> = Vec::new();
        while expected.len() < 100 {
            let parent = expected.get(random(&mut state, expected.len() + 1));
            let name = ["a", "b", "c"][random(&mut state, 3)];
            let path = parent.map_or(name.to_owned(), |parent| format!("{parent}/{name}"));
            if !expected.contains(&path) {
                expected.push(path);
            }
        }
        for index in 1..expected.len() {
            expected.swap(index, random(&mut state, index + 1));
        }
        let object = |path: &String| match path.rsplit_once('/') {
            Some((parent, name)) => objects(&[(name, &format!("parent = '/{parent}'"))]),
            None => objects(&[(path, "")]),
        };
        let mut found = paths(&parse(&expected.iter().map(object).collect::<String>()).unwrap());
        found.sort();
        expected.sort();
        assert_eq!(found, expected);
    }
}

#[test]
fn an_error_far_into_a_file_has_its_own_line() {
    assert_error(parse(&(chain(500) + "scale = [")), &["scene.toml:1500:"]);
    assert_error(parse(&(chain(500) + "scale = true")), &["scene.toml:1500:9:"]);
}

#[test]
fn prefabs_that_multiply_or_nest_without_end_are_refused() {
    let nest = |levels: usize, copies: usize| {
        let folder = Folder::new();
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
}
