use dotwork_assets::Name;
use dotwork_describe::Value;
use dotwork_ecs::*;
use dotwork_inspector::model::*;
use dotwork_transform::Parent;

use crate::support::*;

fn handles(rows: Vec<EntityRow>) -> Vec<Entity> {
    rows.into_iter().map(|row| row.entity).collect()
}

fn search(world: &World, text: &str) -> Vec<Entity> {
    let mut search = Search::new(text);
    while !search.is_done() {
        search.advance(world);
    }
    let found = handles(search.rows(world, 0..usize::MAX));
    assert_eq!(found.len(), search.len());
    found
}

fn adopt(world: &mut World, parent: Entity, count: usize) -> Vec<Entity> {
    world.spawn_batch((0..count).map(|_| Parent(parent)))
}

#[test]
fn ins_02_any_page_is_that_part_of_the_whole_list_however_the_chunks_are_filled() {
    let (mut world, mut tree, mut seed) = (world(), EntityTree::default(), 7);
    let mut all = world.spawn_batch((0..6000).map(|_| Height(0.0)));
    all.extend(world.spawn_batch((0..1500).map(|n| (Height(0.0), Team(n as u8 % 3)))));
    let start = world.snapshot().unwrap();
    for round in 0..12 {
        for _ in 0..round * round / 4 {
            world.despawn(all[random(&mut seed, all.len())]);
        }
        match round {
            7 => world.trim(),
            9 => world.compact(),
            10 => world.restore(&start).unwrap(),
            _ => {}
        }
        world.check_invariants();
        let expected: Vec<_> = world.entities().collect();
        assert_eq!(tree.len(&world), expected.len());
        let edges = (1..12).map(|chunk| chunk * 512 - 10);
        for first in edges.chain((0..20).map(|_| random(&mut seed, expected.len()))) {
            let end = expected.len().min(first + 20);
            assert_eq!(handles(tree.rows(&world, first..first + 20)), expected[first..end]);
            assert_eq!(tree.reveal(&world, expected[first]), Some(first));
        }
        assert!(tree.rows(&world, expected.len()..usize::MAX).is_empty());
    }
}

#[test]
fn ins_02_an_expanded_row_is_followed_by_its_children() {
    let (mut world, mut tree) = (world(), EntityTree::default());
    let roots = [(); 2].map(|()| world.spawn(Name::new("Root")));
    let children = adopt(&mut world, roots[0], 3);
    let grandchildren = adopt(&mut world, children[1], 2);
    let cousins = adopt(&mut world, roots[1], 1);
    assert_eq!(handles(tree.rows(&world, 0..99)), roots);

    assert_eq!(tree.reveal(&world, grandchildren[1]), Some(4));
    assert_eq!(tree.reveal(&world, cousins[0]), Some(7));
    let rows = tree.rows(&world, 0..99);
    assert_eq!(rows.iter().map(|row| row.depth).collect::<Vec<_>>(), [0, 1, 1, 2, 2, 1, 0, 1]);
    assert_eq!((rows[2].entity, rows[2].children, rows[2].is_expanded), (children[1], 2, true));
    assert_eq!((rows[0].label(), rows[1].label()), ("Root".into(), "Entity 2v1".into()));
    for first in 0..7 {
        assert_eq!(tree.rows(&world, first..first + 2), rows[first..first + 2]);
    }

    tree.set_expanded(roots[0], false);
    assert_eq!(handles(tree.rows(&world, 0..99)), [roots[0], roots[1], cousins[0]]);
    world.despawn(roots[1]);
    assert_eq!((tree.len(&world), tree.reveal(&world, roots[1])), (2, None));
    assert!(handles(tree.rows(&world, 0..99)).contains(&cousins[0]));
}

#[test]
fn ins_02_a_cycle_of_parents_has_no_row() {
    let mut world = world();
    let first = world.spawn(Parent(Entity::NULL));
    let second = adopt(&mut world, first, 1)[0];
    world.get_mut::<Parent>(first).unwrap().0 = second;
    assert_eq!(EntityTree::default().reveal(&world, first), None);
    assert_eq!(search(&world, "").len(), 2);
}

#[test]
fn ins_04_both_ends_of_a_link_are_shown_and_an_edit_moves_it() {
    #[derive(Component, Clone)]
    #[component(relationship(acyclic))]
    struct Guards(Entity);

    let mut world = world();
    let [king, queen] = [(); 2].map(|()| world.spawn(()));
    let knight = world.spawn(Guards(king));
    let [link, list] = ComponentType::list::<(Guards, Sources<Guards>)>()[..] else { panic!() };
    let guards = |entity| Value::of(&Guards(entity)).unwrap();
    let contents = |world: &World, entity| {
        Vec::from_iter(
            EntityView::of(world, entity).unwrap().components.into_iter().map(|it| it.contents),
        )
    };
    assert_eq!(contents(&world, knight), [Contents::Value(guards(king))]);
    assert_eq!(contents(&world, king), [Contents::Buffer { len: 1 }]);

    world.set_value(knight, link, &guards(queen)).unwrap();
    let source = Value::of(&Source::<Guards>::new(knight)).unwrap();
    assert_eq!(world.buffer_values(queen, list, 0..1).unwrap(), [source]);
    assert_eq!(contents(&world, king), []);
    assert!(world.set_value(knight, link, &guards(knight)).is_err());
}

#[test]
fn ins_03_a_search_matches_every_word_by_name_component_or_handle() {
    let mut world = world();
    let door = world.spawn((Name::new("Front DOOR"), Health { points: 1 }));
    let gate = world.spawn(Name::new("Große Tür, door of health"));
    let orc = world.spawn(Health { points: 2 });
    assert_eq!(search(&world, "door"), [door, gate]);
    assert_eq!(search(&world, "TÜR"), [gate]);
    assert_eq!(search(&world, "door c:heal"), [door]);
    assert_eq!(search(&world, "c:health"), [orc, door]);
    assert_eq!(search(&world, "health"), [gate, orc, door]);
    assert_eq!(search(&world, "2v1"), [orc]);
    assert_eq!(search(&world, "2"), [orc]);
    for nothing in ["2v2", "name", "c:door", "99999999999v1"] {
        assert_eq!(search(&world, nothing), [], "{nothing}");
    }
}

#[test]
fn ins_03_a_large_search_takes_several_steps_and_outlives_changes() {
    let (mut world, rock) = (world(), Name::new("Rock"));
    let rocks = world.spawn_batch((0..70_000).map(|_| rock.clone()));
    let gem = world.spawn(Name::new("Gem"));
    let (mut search, mut doomed) = (Search::new("gem"), Search::new("rock"));
    search.advance(&world);
    assert!(!search.is_done() && search.is_empty() && (0.4..0.6).contains(&search.progress()));
    (0..2).for_each(|_| search.advance(&world));
    assert!(search.is_done());
    assert_eq!(handles(search.rows(&world, 0..9)), [gem]);

    doomed.advance(&world);
    world.despawn_all(world.select::<With<Name>>()).unwrap();
    doomed.advance(&world);
    let row = doomed.rows(&world, 0..1).remove(0);
    assert!(doomed.is_done() && row.entity == rocks[0] && !row.is_alive);
}

#[test]
fn ins_06_archetypes_and_types_have_their_counts_and_memory() {
    let mut world = world();
    let rocks = world.spawn_batch((0..768).map(|_| Height(0.0)));
    world.spawn((Height(0.0), Team(4), Stunned));
    let [plain, team] = &archetypes(&world)[..] else { panic!("two archetypes") };
    assert_eq!((plain.entities, plain.chunks, plain.fill()), (768, 2, 0.75));
    assert_eq!(plain.bytes, 1024 * (4 + 8));
    let chunks = chunk_rows(&world, plain.key, 1..99);
    assert_eq!((chunks.len(), chunks[0].entities, chunks[0].first), (1, 256, rocks[512]));
    assert_eq!(chunk_rows(&world, team.key, 0..1)[0].shared[0].1.to_string(), "4");
    assert_eq!(entity_rows(&world, &[plain.key, team.key], 767..999).len(), 2);

    let types = component_types(&world);
    let brief = types.iter().map(|of| (of.component.name(), of.kind, of.size, of.entities));
    let expected = [
        ("Height", ComponentKind::Plain, 4, 769),
        ("Stunned", ComponentKind::Tag, 0, 1),
        ("Team", ComponentKind::Shared, 1, 1),
    ];
    assert_eq!(brief.collect::<Vec<_>>(), expected);
    assert_eq!(types[0].bytes, 1025 * 4);
}
