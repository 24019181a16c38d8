//! Misuse is refused with a message that names the entity and the type.

use crate::support::*;

#[track_caller]
fn assert_names<T>(result: Result<T, Error>, names: &[&dyn ToString]) {
    let message = result.err().expect("it should be refused").to_string();
    for name in names.iter().map(|name| name.to_string()) {
        assert!(message.contains(&name), "{message:?} should name {name}");
    }
}

#[test]
fn a_dead_handle_is_named_with_the_type_that_was_wanted() -> Result {
    let mut world = World::new();
    let (alive, gone) = (world.spawn(Mana(1)), dead(&mut world));
    let names: [&dyn ToString; 3] = [&gone, &"`Shield`", &"destroyed"];
    assert_names(world.get::<Shield>(gone), &names);
    assert_names(world.get_mut::<Shield>(gone), &names);
    assert_names(world.add(gone, Shield(1)), &names);
    assert_names(world.add_all([alive, gone], Shield(1)), &names);
    assert_names(world.set_enabled::<Shield>(gone, true), &names);
    assert_names(world.get::<Shield>(Entity::NULL), &[&"null", &"`Shield`"]);
    assert!(!world.has::<Shield>(alive), "a refused batch changes nothing");
    world.run(move |shields: Lookup<&Shield>| {
        assert_names(shields.get(gone), &[&gone, &"`Shield`"]);
        assert_names(shields.get(alive), &[&alive, &"`Shield`"]);
    })
}

#[test]
fn other_misuse_names_its_entities_and_types() {
    let mut world = World::new();
    let (first, second) =
        (world.spawn((Health(1), Unique(1))), world.spawn((Health(2), Handle(1))));
    assert_names(world.get::<Buffer<Slot>>(first), &[&first, &"Slot"]);
    assert_names(world.set_chunk_shared(first, Team(1)), &[&first, &"`Team`"]);
    assert_names(world.singleton::<Health>(), &[&first, &second, &"Health"]);
    assert_names(world.spawn_singleton(Handle(2)), &[&second, &"`Handle`"]);
    assert_names(world.instantiate(first), &[&first, &"`Unique`"]);
    assert_names(world.add_all([second], Unique(2)), &[&"`Unique`", &"Clone"]);
    assert_names(world.set_archetype(second, []), &[&second, &"`Handle`"]);
    assert_names(world.query::<&Unique>().get(second), &[&second]);
    let foreign = World::new().select::<(With<Health>, Without<Red>)>();
    assert_names(world.despawn_all(foreign), &[&"(Health, none Red)", &"another world"]);
}

#[test]
fn a_bundle_with_a_type_twice_is_refused_and_dropped() {
    let mut world = World::new();
    let entity = world.spawn(());
    assert_names(
        world.add(entity, (managed(1), (Red, managed(2)))),
        &[&"two values for `Managed`"],
    );
    assert!(panic_message(|| world.spawn((managed(1), managed(2)))).contains("`Managed`"));
    assert_eq!((world.entity_count(), live_tokens()), (1, 0));
}
