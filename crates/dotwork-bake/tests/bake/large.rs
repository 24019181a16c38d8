//! Big scenes read correctly.

use crate::support::*;

fn chain(depth: usize) -> String {
    let link = |n| format!("[[object]]\nname = 'n{n}'\nparent = 'n{}'\n", n - 1);
    (1..depth).rev().map(link).chain(["[[object]]\nname = 'n0'\n".to_owned()]).collect()
}

#[test]
fn a_deep_hierarchy_is_read() {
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
fn a_lookup_among_ancestors_reaches_up_a_chain_5_000_deep_and_follows_an_edit() {
    use crate::game::{Note, baking, get};
    let read = |gold: u32| {
        let link = |at: usize| {
            format!("[[object]]\nname = '{}'\nparent = '{at}'\nSurvey = 'gold'\n", at + 1)
        };
        let text = format!(
            "[[object]]\nname = '0'\nGold = {gold}\n{}",
            String::from_iter((0..5000).map(link))
        );
        baking().read(&dotwork_bake::SceneSource::text("chain.toml", text)).unwrap()
    };
    let mut session = dotwork_bake::BakeSession::new(&baking());
    for gold in [3, 4] {
        session.update(&read(gold)).unwrap();
        assert_eq!(get::<Note>(session.world(), "5000").0, format!("Some(Gold({gold}))"));
    }
}
