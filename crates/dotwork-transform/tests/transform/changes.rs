use dotwork_ecs::*;
use dotwork_transform::*;

use crate::support::*;

#[test]
fn trf_08_only_the_chunks_of_a_changed_subtree_are_stamped() {
    let mut world = new_world();
    let root = world.spawn(at(0.0));
    let lone = world.spawn(at(0.0));
    let [left, right] = [1, 2].map(|side| {
        let branch = world.spawn((at(1.0), Parent(root), Apart(side)));
        [branch, world.spawn((at(1.0), Parent(branch), Apart(side)))]
    });
    update(&mut world);
    let all = [lone, root, left[0], left[1], right[0], right[1]];
    let mut stamped_after = |edit: &dyn Fn(&mut World)| {
        let before = all.map(|entity| stamp(&world, entity));
        edit(&mut world);
        update(&mut world);
        let stamped = all.iter().zip(before).filter(|&(&entity, old)| stamp(&world, entity) != old);
        stamped.map(|(&entity, _)| entity).collect::<Vec<_>>()
    };

    assert_eq!(stamped_after(&|_| ()), []);
    assert_eq!(stamped_after(&|world| move_to(world, left[1], 2.0)), [left[1]]);
    assert_eq!(stamped_after(&|world| move_to(world, right[0], 2.0)), right);
    assert_eq!(stamped_after(&|world| move_to(world, lone, 2.0)), [lone]);
    assert_eq!(stamped_after(&|world| move_to(world, root, 2.0)), all[1..]);
    assert_eq!(stamped_after(&|world| _ = world.spawn((at(0.0), Parent(root), Apart(3)))), []);
    assert_eq!(stamped_after(&|_| ()), []);
}

#[test]
fn trf_08_a_tree_is_not_stamped_because_its_root_shares_a_chunk() {
    let mut world = new_world();
    let roots = [(); 2].map(|()| world.spawn(at(0.0)));
    let leaves = [0, 1].map(|side| world.spawn((at(1.0), Parent(roots[side]), Apart(side as u32))));
    update(&mut world);
    let before = stamp(&world, leaves[1]);
    move_to(&mut world, roots[0], 5.0);
    update(&mut world);
    assert_eq!((x_of(&world, leaves[0]), stamp(&world, leaves[1])), (6.0, before));
}

#[test]
fn trf_08_a_static_entity_with_only_a_matrix_is_never_stamped() {
    let mut world = new_world();
    let wall = world.spawn((own(4.0), Static));
    let door = world.spawn((at(1.0), Parent(wall)));
    let before = stamp(&world, wall);
    for x in [1.0, 2.0] {
        move_to(&mut world, door, x);
        update(&mut world);
        assert_eq!((x_of(&world, door), stamp(&world, wall)), (4.0 + x, before));
    }
}

#[test]
fn a_disabled_entity_is_skipped_and_catches_up() {
    let mut world = new_world();
    let chain = chain(&mut world, 3);
    update(&mut world);
    world.set_active(chain[1], false).unwrap();
    move_to(&mut world, chain[0], 11.0);
    update(&mut world);
    assert_eq!((x_of(&world, chain[1]), x_of(&world, chain[2])), (2.0, 13.0));
    world.set_active(chain[1], true).unwrap();
    update(&mut world);
    assert_eq!(x_of(&world, chain[1]), 12.0);
}

#[test]
fn a_driven_matrix_that_was_overwritten_is_put_right() {
    let mut world = new_world();
    let chain = chain(&mut world, 3);
    update(&mut world);
    chain.iter().for_each(|&entity| world.set(entity, own(50.0)).unwrap());
    update(&mut world);
    assert_eq!([0, 1, 2].map(|depth| x_of(&world, chain[depth])), [1.0, 2.0, 3.0]);
}
