//! Shared components.

use std::hash::{Hash, Hasher};

use crate::support::*;

#[test]
fn shr_01_another_value_means_another_chunk_of_the_same_archetype() -> Result {
    let mut world = World::new();
    let all = world.spawn_batch((0..3).map(|number| (Health(number), Team(1))));
    world.set(all[0], Team(2))?;
    let (moved, left) = (world.chunk_of(all[0])?, world.chunk_of(all[1])?);
    assert!(moved != left && moved.types().eq(left.types()));
    assert_eq!((moved.get::<Team>(), left.get::<Team>()), (Some(&Team(2)), Some(&Team(1))));
    world.set(all[0], Team(1))?;
    assert_eq!((chunk_sizes(&world), world.get(all[0])?), (vec![3], &Health(0)));
    Ok(())
}

#[test]
fn shr_02_equal_values_are_stored_once() -> Result {
    let mut world = World::new();
    let first = world.spawn(Banner(Token::new(1)));
    let second = world.spawn((Banner(Token::new(1)), Red));
    assert!(std::ptr::eq(world.get::<Banner>(first)?, world.get::<Banner>(second)?));
    assert_eq!(live_tokens(), 1);
    world.set(second, Banner(Token::new(2)))?;
    assert_eq!((world.get::<Banner>(first)?.0.number(), live_tokens()), (1, 2));
    Ok(())
}

#[test]
fn shr_03_a_value_is_released_when_its_last_user_goes() -> Result {
    let ways: [fn(&mut World, Entity); 5] = [
        |world, entity| _ = world.despawn(entity),
        |world, entity| _ = world.remove::<Banner>(entity),
        |world, entity| world.set_archetype(entity, []).unwrap(),
        |world, _| world.despawn_all(world.select::<With<Banner>>()).unwrap(),
        |world, _| _ = World::new().move_from(world),
    ];
    for lose in ways {
        let mut world = World::new();
        let (first, last) = (world.spawn(Banner::default()), world.spawn((Banner::default(), Red)));
        world.despawn(first);
        assert_eq!(live_tokens(), 1);
        lose(&mut world, last);
        assert_eq!(live_tokens(), 0);
    }
    Ok(())
}

#[test]
fn shr_04_the_distinct_values_start_with_the_default() {
    let mut world = World::new();
    assert_eq!(world.shared_values::<Team>(), [Team(0)]);
    let all = world.spawn_batch([5, 0, 3, 8].map(Team));
    world.spawn((Team(5), Red));
    world.despawn(all[3]);
    let mut values = world.shared_values::<Team>();
    values[1..].sort_by_key(|team| team.0);
    assert_eq!(values, [0, 3, 5].map(Team));
}

#[test]
fn shr_05_values_survive_other_changes_and_16_types_is_the_limit() -> Result {
    #[derive(Component, Clone, Debug, Default, PartialEq, Eq, Hash)]
    #[component(shared)]
    struct Layer<const N: usize>(u8);
    type Four<const A: usize, const B: usize, const C: usize, const D: usize> =
        (Layer<A>, Layer<B>, Layer<C>, Layer<D>);
    type Sixteen = (Four<0, 1, 2, 3>, Four<4, 5, 6, 7>, Four<8, 9, 10, 11>, Four<12, 13, 14, 15>);

    let mut world = World::new();
    let entity = world.spawn(Layer::<9>(7));
    world.add_default(entity, types::<(Sixteen, Health)>())?;
    world.remove::<Health>(entity);
    assert_eq!(world.get(entity), Ok(&Layer::<9>(7)));
    let too_many = Some(Error::TooManyShared { component: of::<Team>() });
    assert_eq!(world.add(entity, Team(1)).err(), too_many);
    let other = world.spawn(());
    assert_eq!(world.add_all(world.select::<()>(), Team(1)).err(), too_many);
    assert!(!world.has::<Team>(entity) && !world.has::<Team>(other));
    Ok(())
}

#[test]
fn shr_06_a_value_set_on_a_chunk_reaches_all_its_entities() -> Result {
    let mut world = World::new();
    let all = world.spawn_batch((0..6).map(|_| (Team(1), Small)));
    world.set_chunk_shared(all[2], Team(2))?;
    let teams = all.iter().map(|&entity| world.get::<Team>(entity).unwrap().0);
    assert!(teams.eq([2, 2, 2, 2, 1, 1]));
    assert_eq!(world.chunk_of(all[0])?.entities(), &all[..4]);
    Ok(())
}

#[test]
fn a_hash_or_equality_that_lies_only_costs_sharing() -> Result {
    /// Equals nothing if its number is odd, and hashes differently each time.
    #[derive(Component, Clone, Default)]
    #[component(shared)]
    struct Liar(Token);
    impl PartialEq for Liar {
        fn eq(&self, other: &Self) -> bool {
            (self.0.number() | other.0.number()).is_multiple_of(2)
        }
    }
    impl Eq for Liar {}
    impl Hash for Liar {
        fn hash<H: Hasher>(&self, state: &mut H) {
            (live_tokens() % 3).hash(state);
        }
    }

    let mut world = World::new();
    let all = world.spawn_batch((0..40).map(|number| Liar(Token::new(number))));
    all.iter().step_by(3).try_for_each(|&entity| world.set(entity, Liar(Token::new(2))))?;
    world.add_all(&all[..20], Red)?;
    world.add_all(world.select::<With<Red>>(), Liar(Token::new(1)))?;
    world.compact();
    world.trim();
    world.check_invariants();
    world.despawn_all(all)?;
    assert_eq!(live_tokens(), 0);
    Ok(())
}

#[test]
fn qry_08_a_shared_filter_finds_its_chunks_among_many_in_their_order() -> Result {
    let mut world = World::new();
    let all = world.spawn_batch(
        (0..900).map(|at| (Health(at), Team(at % 37), Banner(Token::new(at % 2)), Small)),
    );
    let snapshot = world.snapshot()?;
    for round in 0..3 {
        match round {
            1 => world
                .despawn_all(Vec::from_iter(all.iter().copied().filter(|it| it.index() % 5 < 3)))?,
            2 => world.restore(&snapshot)?,
            _ => {}
        }
        world.check_invariants();
        for team in [0, 17, 36, 99] {
            let mut query = world.query::<(Entity, &Team, &Banner)>();
            let wanted = query.iter().filter(|of| of.1.0 == team && of.2.0.number() == 1);
            let wanted = Vec::from_iter(wanted.map(|of| of.0));
            query.filter_shared(Team(team))?;
            query.filter_shared(Banner(Token::new(1)))?;
            let mut visited = Vec::new();
            query.for_each(|of| visited.push(of.0));
            assert_eq!(
                (&visited, &query.entities(), query.count()),
                (&wanted, &wanted, wanted.len())
            );
            assert_eq!(wanted.is_empty(), team == 99);
        }
    }
    Ok(())
}
