use dotwork_ecs::*;
use dotwork_transform::*;

use crate::support::*;

#[test]
fn trf_04_lists_follow_links_in_order_and_go_when_empty() {
    let mut world = new_world();
    let [first, second] = [(); 2].map(|()| world.spawn(at(0.0)));
    let [a, b, c] = [(); 3].map(|()| world.spawn((at(0.0), Parent(first))));
    assert_eq!(children(&world, first), [a, b, c]);

    world.set(a, Parent(second)).unwrap();
    update(&mut world);
    assert_eq!((children(&world, first), children(&world, second)), (vec![b, c], vec![a]));

    world.set(a, Parent(first)).unwrap();
    world.remove::<Parent>(b);
    update(&mut world);
    assert_eq!(children(&world, first), [c, a]);
    assert!(!world.has::<Children>(second));
}

#[test]
fn trf_04_a_link_that_a_job_writes_is_seen() {
    let mut world = new_world();
    let (chain, other) = (chain(&mut world, 2), world.spawn(at(10.0)));
    update(&mut world);
    let relink =
        move |mut links: Query<&mut Parent>| _ = links.schedule(move |link| link.0 = other);
    world.add_system(relink).unwrap();
    update(&mut world);
    assert_eq!((children(&world, other), x_of(&world, chain[1])), (vec![chain[1]], 11.0));
}

#[test]
fn trf_04_a_loop_is_refused_or_else_broken_and_reported() {
    for len in [1, 2, 5] {
        let mut world = new_world();
        world.set_error_policy(ErrorPolicy::Collect);
        let above = world.spawn(at(10.0));
        let ring = chain(&mut world, len);
        let (top, tip) = (ring[0], ring[len - 1]);
        world.add(top, Parent(above)).unwrap();
        assert!(matches!(world.set(top, Parent(tip)), Err(Error::Loop { .. })));
        update(&mut world);
        assert_eq!(x_of(&world, tip), 10.0 + len as f32);

        world.get_mut::<Parent>(top).unwrap().0 = tip;
        let fresh = world.world_matrix(tip);
        assert!(matches!(fresh, Err(HierarchyError::Loop(named)) if ring.contains(&named)));
        update(&mut world);
        let reports = world.take_reports();
        let [Report::Link { error, .. }] = &reports[..] else { panic!("{reports:?}") };
        assert!(error.to_string().contains(&top.to_string()));
        assert_eq!(x_of(&world, tip), len as f32);
    }
}

#[test]
fn trf_04_lists_are_mended_when_one_end_moves_to_another_world() {
    for moved in 0..2 {
        let (mut world, mut other) = (new_world(), new_world());
        let chain = chain(&mut world, 2);
        world.add(chain[moved], Apart(1)).unwrap();
        update(&mut world);
        let selection = world.select::<With<Apart>>();
        other.move_matching_from(&mut world, &selection).unwrap();
        for world in [&mut world, &mut other] {
            update(world);
            let only: Vec<_> = world.entities().collect();
            assert!(
                only.len() == 1 && !world.has::<Parent>(only[0]) && !world.has::<Children>(only[0])
            );
            assert_eq!(x_of(world, only[0]), 1.0);
        }
    }
}

#[test]
fn trf_06_children_outlive_their_parent_as_roots() {
    let mut world = new_world();
    let chain = chain(&mut world, 3);
    update(&mut world);
    world.despawn(chain[0]);
    assert!(!world.contains(chain[0]) && !world.has::<Parent>(chain[1]));
    update(&mut world);
    assert_eq!((x_of(&world, chain[1]), x_of(&world, chain[2])), (1.0, 2.0));
}

#[test]
fn trf_06_an_orphan_follows_its_new_parent() {
    let mut world = new_world();
    let (chain, other) = (chain(&mut world, 2), world.spawn(at(10.0)));
    update(&mut world);
    world.despawn(chain[0]);
    world.add(chain[1], Parent(other)).unwrap();
    update(&mut world);
    assert_eq!((children(&world, other), x_of(&world, chain[1])), (vec![chain[1]], 11.0));
}

#[test]
fn trf_06_a_link_to_a_dead_entity_is_removed() {
    #[derive(Component)]
    #[component(cleanup)]
    struct Lingers;

    let mut world = new_world();
    let (gone, remnant) = (world.spawn(at(5.0)), world.spawn((at(5.0), Lingers)));
    world.despawn_all([gone, remnant]).unwrap();
    let orphans = [gone, remnant, Entity::NULL].map(|dead| world.spawn((at(1.0), Parent(dead))));
    update(&mut world);
    assert!(
        orphans.iter().all(|&orphan| !world.has::<Parent>(orphan) && x_of(&world, orphan) == 1.0)
    );
    assert!(!world.has::<Children>(remnant));
}

#[test]
fn trf_07_an_instance_gets_lists_of_its_own() {
    let mut world = new_world();
    let prefab = chain(&mut world, 3);
    world.add_all(&prefab, Prefab).unwrap();
    world.add(prefab[0], prefab.iter().copied().map(Linked).collect::<LinkedGroup>()).unwrap();
    update(&mut world);

    let root = world.instantiate(prefab[0]).unwrap();
    move_to(&mut world, root, 10.0);
    update(&mut world);
    let copies: Vec<_> = world.get::<LinkedGroup>(root).unwrap().iter().map(|of| of.0).collect();
    assert_eq!(
        (children(&world, root), children(&world, copies[1])),
        (vec![copies[1]], vec![copies[2]])
    );
    assert_eq!(children(&world, prefab[0]), [prefab[1]]);
    assert_eq!((x_of(&world, copies[2]), x_of(&world, prefab[2])), (12.0, 0.0));
}

#[test]
fn trf_07_a_destroyed_parent_or_child_leaves_nothing_behind() {
    for doomed in 0..2 {
        let mut world = new_world();
        let chain = chain(&mut world, 2);
        update(&mut world);
        world.despawn(chain[doomed]);
        let left = chain[1 - doomed];
        assert_eq!(world.entities().collect::<Vec<_>>(), [left]);
        assert!(!world.has::<Parent>(left) && !world.has::<Children>(left));
    }
}
