//! Identities and fingerprints, which tell an incremental bake what changed.

use std::collections::HashSet;

use dotwork_bake::Change;

use crate::support::*;

const BEFORE: [(&str, &str); 3] = [
    ("A", "Health = { max = 5 }\nRedTag = {}"),
    ("B", "parent = 'A'"),
    ("C", "Follow.target = 'B'"),
];

/// The changes that replacing object `index` makes, as text.
fn after(index: usize, object: (&str, &str)) -> Vec<String> {
    let mut list = BEFORE;
    list[index] = object;
    let (old, new) = (parse(&objects(&BEFORE)).unwrap(), parse(&objects(&list)).unwrap());
    let name = |id| new.objects()[new.index_of(id).unwrap()].name.clone();
    let describe = |change| match change {
        Change::Added(id) => format!("+{}", name(id)),
        Change::Removed(id) => format!("-{}", old.objects()[old.index_of(id).unwrap()].name),
        Change::Object(id) => name(id).to_string(),
        Change::Component(id, ty) => {
            format!("{}.{}", name(id), registry().types()[ty.index()].name())
        }
        other => panic!("unexpected {other:?}"),
    };
    new.changes_since(&old).into_iter().map(describe).collect()
}

#[test]
fn an_edit_changes_only_what_it_touches() {
    assert_eq!(after(0, ("A", "Health = { max = 6 }\nRedTag = {}")), ["A.Health"]);
    assert_eq!(after(0, ("A", "Health = { max = 5 }\nRedTag.enabled = false")), ["A.RedTag"]);
    assert_eq!(after(0, ("A", "Health = { max = 5 }\nTree = {}")), ["A.Tree", "A.RedTag"]);
    assert_eq!(after(0, ("A", "Health = { max = 5 }\nRedTag = {}\nscale = 2")), ["A"]);
    assert_eq!(after(0, ("A", "Health = { max = 5 }\nRedTag = {}\nstatic = true")), ["A", "B"]);
    assert_eq!(after(1, ("B", "parent = 'C'")), ["B"]);
    assert_eq!(after(2, ("C", "Follow.target = 'A'")), ["C.Follow"]);
    assert_eq!(after(2, ("D", "")), ["+D", "-C"]);
}

#[test]
fn reordering_objects_or_moving_the_folder_changes_nothing() {
    let read = |reverse: bool| {
        let folder = Folder::new();
        folder.write("p.toml", objects(&BEFORE[..2]));
        let mut list = [("X", "prefab = 'p.toml'"), ("Y", "Spawner.prefab = 'p.toml'"), ("Z", "")];
        if reverse {
            list.reverse();
        }
        folder.scene(&list).unwrap()
    };
    assert_eq!(read(true).changes_since(&read(false)), []);
}

#[test]
fn editing_a_prefab_changes_each_copy_that_does_not_override_the_edit() {
    let folder = Folder::new();
    let list = [("X", "prefab = 'p.toml'"), ("Y", "prefab = 'p.toml'\noverrides.P.Health.max = 9")];
    let read = |health| folder.write("p.toml", objects(&[("P", health)])).scene(&list).unwrap();
    let (old, new) = (read("Health.max = 1"), read("Health.max = 2"));
    let health = registry().id_of::<Health>().unwrap();
    assert_eq!(new.changes_since(&old), [Change::Component(at(&new, "X/P").id, health)]);
    assert_ne!(old.files()[0], new.files()[0]);
    assert_eq!(old.files()[1], new.files()[1]);
}

#[test]
fn twins_have_distinct_identities_that_other_parents_do_not_disturb() {
    let (left, right) = (("W", "parent = 'L'"), ("W", "parent = 'R'"));
    let old = parse(&objects(&[("L", ""), ("R", ""), left, right, right])).unwrap();
    let new = parse(&objects(&[("L", ""), ("R", ""), left, left, right, right])).unwrap();
    assert_eq!(new.objects().iter().map(|object| object.id).collect::<HashSet<_>>().len(), 6);
    assert_eq!(new.changes_since(&old), [Change::Added(new.objects()[2].id)]);
}
