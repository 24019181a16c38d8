use dotwork_ecs::*;
use dotwork_math::vec3;
use dotwork_transform::*;

use crate::support::*;

#[test]
fn trf_05_a_new_link_keeps_the_local_transform() {
    let mut world = new_world();
    let [first, second, child] = [10.0, 20.0, 1.0].map(|x| world.spawn(at(x)));
    for (parent, x) in [(Some(first), 11.0), (Some(second), 21.0), (None, 1.0)] {
        match parent {
            Some(parent) => world.add(child, Parent(parent)).unwrap(),
            None => world.remove::<Parent>(child),
        };
        update(&mut world);
        assert_eq!((x_of(&world, child), world.get(child)), (x, Ok(&at(1.0).0)));
    }
}

#[test]
fn trf_05_the_second_form_keeps_the_world_pose() {
    let mut world = new_world();
    let plain = world.spawn(askew(1.0));
    let nested = world.spawn((askew(2.0), Parent(plain)));
    let stretched = world.spawn((askew(3.0), PostTransform::from_scale(vec3(2.0, 1.0, 0.5))));
    let mirrored = world.spawn((askew(4.0), PostTransform::from_scale(vec3(1.0, -1.0, 1.0))));
    let child = world.spawn(askew(5.0));
    let parents = [Some(plain), Some(nested), None, Some(stretched), Some(mirrored), None];
    for (step, parent) in parents.into_iter().enumerate() {
        world.reparent_in_place(child, parent).unwrap();
        update(&mut world);
        assert_eq!(world.try_get::<Parent>(child).map(|link| link.0), parent);
        assert_near(matrix(&world, child), askew(5.0).0.to_matrix());
        assert_eq!(world.has::<PostTransform>(child), step >= 3);
    }
}

#[test]
fn trf_05_a_refused_move_changes_nothing() {
    let mut world = new_world();
    let (chain, gone) = (chain(&mut world, 3), world.spawn(at(0.0)));
    let flat = world.spawn(LocalTransform::from_scale(0.0));
    world.despawn(gone);
    let before = world.state_hash();

    let mut refusal = |parent| world.reparent_in_place(chain[1], Some(parent)).unwrap_err();
    assert_eq!(refusal(chain[1]), HierarchyError::Loop(chain[1]));
    assert_eq!(refusal(chain[2]), HierarchyError::Loop(chain[1]));
    assert_eq!(refusal(flat), HierarchyError::Flattened(flat));
    assert!(matches!(refusal(gone), HierarchyError::Entity(Error::NoSuchEntity { .. })));
    assert_eq!(world.state_hash(), before);
}

#[test]
fn trf_06_the_recursive_form_follows_the_links_as_they_are_now() {
    let mut world = new_world();
    let (doomed, spared) = (chain(&mut world, 4), chain(&mut world, 3));
    world.add(doomed[1], Disabled).unwrap();
    update(&mut world);
    world.set(doomed[3], Parent(spared[0])).unwrap();
    world.set(spared[2], Parent(doomed[2])).unwrap();
    world.spawn(Parent(spared[2]));

    assert!(world.despawn_recursive(doomed[0]));
    assert!(!world.despawn_recursive(doomed[0]));
    update(&mut world);
    let mut left: Vec<_> = world.entities().collect();
    left.sort();
    assert_eq!(left, [doomed[3], spared[0], spared[1]]);
}

#[test]
fn trf_06_the_recursive_form_ends_in_a_loop() {
    let mut world = new_world();
    let ring = chain(&mut world, 3);
    let above = world.spawn(());
    world.add(ring[0], Parent(above)).unwrap();
    world.set_error_policy(ErrorPolicy::Ignore);
    world.get_mut::<Parent>(ring[0]).unwrap().0 = ring[2];
    assert!(world.despawn_recursive(ring[0]) && world.despawn(above));
    assert_eq!(world.entity_count(), 0);
}

#[test]
fn trf_05_trf_06_commands_do_the_same_at_playback() {
    let mut world = new_world();
    world.set_error_policy(ErrorPolicy::Collect);
    let (doomed, kept) = (chain(&mut world, 3), chain(&mut world, 2));
    let (root, rescued, ring) = (doomed[0], doomed[2], [kept[0], kept[1]]);
    let edit = |mut commands: Commands| {
        let raft = commands.spawn(at(10.0));
        commands.reparent_in_place(rescued, Some(raft));
        commands.reparent_in_place(ring[0], Some(ring[1]));
        commands.spawn(Parent(root));
        commands.despawn_recursive(root);
    };
    world.run(edit).unwrap();
    update(&mut world);

    assert_eq!((world.entity_count(), x_of(&world, rescued)), (4, 3.0));
    assert_eq!(world.get(rescued), Ok(&at(-7.0).0));
    let reports: Vec<_> = world.take_reports().iter().map(Report::to_string).collect();
    assert!(reports.len() == 1 && reports[0].contains("its own ancestor"), "{reports:?}");
    assert!(reports[0].contains("editing.rs"), "{reports:?}");
}
