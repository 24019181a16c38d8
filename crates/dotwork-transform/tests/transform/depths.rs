//! Hierarchies that are very deep or have loops, and updates that a panic cuts short.

use std::panic::{self, AssertUnwindSafe};

use dotwork_ecs::*;
use dotwork_math::Vec3;
use dotwork_transform::*;

use crate::support::*;

const DEEP: usize = 20_000;

/// Runs a test on a stack that a frame for each level would overflow.
fn on_a_small_stack(test: fn() -> Result) -> Result {
    std::thread::Builder::new().stack_size(256 << 10).spawn(test).unwrap().join().unwrap()
}

fn group(world: &mut World, members: &[Entity]) -> Result {
    world.add(members[0], LinkedGroup::from_iter(members.iter().map(|&member| Linked(member))))?;
    Ok(())
}

#[test]
fn trf_03_nothing_recurses_down_a_deep_chain() -> Result {
    on_a_small_stack(|| {
        let mut world = new_world();
        let chain = chain(&mut world, DEEP);
        group(&mut world, &chain)?;
        let copy = world.instantiate_at(chain[0], Vec3::X * 2.0)?;
        let tip = world.get::<LinkedGroup>(copy)?[DEEP - 1].0;
        let placed = matrix(&world, tip);
        assert_eq!(placed.translation.x, DEEP as f32 + 1.0);
        update(&mut world);
        assert_eq!((matrix(&world, tip), world.world_matrix(tip)?), (placed, placed));

        world.reparent_in_place(copy, Some(chain[DEEP - 1]))?;
        world.despawn_recursive(chain[0]);
        update(&mut world);
        assert_eq!(world.entity_count(), 0);
        Ok(())
    })
}

#[test]
fn trf_03_a_fresh_matrix_in_a_long_chain_follows_every_change() -> Result {
    let mut world = new_world();
    let mut chain = vec![world.spawn(at(1.0))];
    for x in 2..=1500 {
        let next = world.spawn(at(x as f32));
        world.reparent_in_place(next, chain.last().copied())?;
        chain.push(next);
    }
    let tip = |world: &mut World| world.world_matrix(chain[1499]).unwrap().translation.x;
    assert_eq!(tip(&mut world), 1500.0);
    move_to(&mut world, chain[700], 11.0);
    assert_eq!(tip(&mut world), 1510.0);
    assert_eq!(world.world_matrix(chain[99])?.translation.x, 100.0);
    world.add(chain[600], (Puppet, own(0.0)))?;
    assert_eq!(tip(&mut world), 909.0);
    let before = world.snapshot()?;
    world.set_enabled::<Puppet>(chain[600], false)?;
    assert_eq!(tip(&mut world), 1510.0);
    world.set(chain[1200], Parent(chain[0]))?;
    assert_eq!(tip(&mut world), 301.0);
    world.restore(&before)?;
    assert_eq!(tip(&mut world), 909.0);
    Ok(())
}

#[test]
fn trf_04_nothing_goes_round_a_long_loop_for_ever() -> Result {
    on_a_small_stack(|| {
        let mut world = new_world();
        world.set_error_policy(ErrorPolicy::Collect);
        let chain = chain(&mut world, DEEP);
        assert!(world.add(chain[0], Parent(chain[DEEP / 2])).is_err());
        world.get_mut::<Parent>(chain[1])?.0 = chain[DEEP / 2];
        assert!(matches!(world.world_matrix(chain[DEEP - 1]), Err(HierarchyError::Loop(_))));
        update(&mut world);
        assert_eq!(world.take_reports().len(), 1);
        assert!(world.reparent_in_place(chain[1], Some(chain[DEEP - 1])).is_err());

        world.despawn_recursive(chain[1]);
        world.despawn_recursive(chain[0]);
        update(&mut world);
        assert_eq!(world.entity_count(), 0);
        Ok(())
    })
}

#[test]
fn trf_04_a_link_is_not_missed_when_the_panic_of_a_job_ends_the_update() -> Result {
    let mut world = world_on(1);
    let [left, right] = [1.0, 2.0].map(|x| world.spawn(at(x)));
    let leaves = world.spawn_batch((0..2000).map(|_| (at(0.0), Parent(left))));
    world.spawn((at(0.0), Parent(right)));
    update(&mut world);

    let (moved, last) = (leaves[0], leaves[1999]);
    let relink = world.add_system(move |mut links: Query<(Entity, &mut Parent)>| {
        links.schedule(move |(entity, link)| match entity {
            _ if entity == moved => link.0 = right,
            _ if entity == last => panic::resume_unwind(Box::new("boom")),
            _ => {}
        });
    })?;
    assert!(panic::catch_unwind(AssertUnwindSafe(|| update(&mut world))).is_err());
    world.remove_system(relink)?;
    update(&mut world);
    assert!(children(&world, right).contains(&moved));
    assert_eq!(x_of(&world, moved), 2.0);
    Ok(())
}
