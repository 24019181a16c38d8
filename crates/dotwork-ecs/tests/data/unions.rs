//! `Or` is the union of its alternatives, whatever each of them holds.

use crate::support::*;

/// The entities that pass `F`, counting what was written after `version` as changed.
fn since<F: Filter>(world: &mut World, version: u64) -> Vec<Entity> {
    let mut query = world.query_filtered::<Entity, F>();
    query.changed_since(version);
    let (mut visited, mut entities) = (Vec::new(), query.entities());
    query.for_each(|entity| visited.push(entity));
    assert_eq!((&visited, query.count()), (&entities, entities.len()));
    assert!(entities.iter().all(|&entity| query.matches(entity)));
    entities.sort();
    entities
}

fn check<A: Filter, B: Filter>(world: &mut World, version: u64) {
    let mut union = [since::<A>(world, version), since::<B>(world, version)].concat();
    union.sort();
    union.dedup();
    assert_eq!(since::<Or<(A, B)>>(world, version), union, "{}", std::any::type_name::<(A, B)>());
    assert_eq!(since::<Or<(B, A)>>(world, version), union);
}

#[test]
fn qry_15_a_union_passes_exactly_what_any_of_its_alternatives_passes() -> Result {
    let mut world = World::new();
    // Every mix of four components and two hidden tags, in two chunks each.
    let mut all = Vec::new();
    for (mix, team) in (0..64).flat_map(|mix| [(mix, 0), (mix, 0), (mix, 1)]) {
        let entity = world.spawn(Team(team));
        let options = types::<(Red, Health, Mana, Shield, Prefab, Disabled)>().into_iter();
        world.add_default(
            entity,
            options.enumerate().filter(|it| mix >> it.0 & 1 == 1).map(|it| it.1),
        )?;
        all.push(entity);
    }
    all.iter().step_by(3).for_each(|&entity| _ = world.set_enabled::<Shield>(entity, false));
    let version = tick(&mut world);
    tick(&mut world);
    all.iter().step_by(3).for_each(|&entity| _ = world.set(entity, Health(1)));
    all.iter().step_by(7).for_each(|&entity| _ = world.set(entity, Mana(1)));
    world.spawn((Team(1), Mana(0)));

    check::<With<Red>, Changed<Health>>(&mut world, version);
    check::<Changed<Mana>, Changed<Health>>(&mut world, version);
    check::<(With<Red>, Changed<Mana>), (With<Shield>, Changed<Health>)>(&mut world, version);
    check::<With<Shield>, OrderChanged>(&mut world, version);
    check::<(With<Red>, IncludePrefabs), (With<Mana>, IncludeDisabled)>(&mut world, version);
    check::<(With<(Red, Shield)>, IgnoreEnabled), With<Shield>>(&mut world, version);
    check::<Or<(With<Red>, Changed<Mana>)>, Without<Shield>>(&mut world, version);
    let (red, quiet) = (since::<With<Red>>(&mut world, version), world.version());
    assert_eq!(since::<Or<(With<Red>, Changed<Health>)>>(&mut world, quiet), red);
    assert_eq!(red.len(), 24);
    Ok(())
}
