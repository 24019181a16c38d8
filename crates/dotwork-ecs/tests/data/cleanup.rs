//! Cleanup components, and the remnants that they keep.

use crate::support::*;

#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[component(cleanup)]
struct Listed;
#[derive(Component, Clone, Debug, Default, PartialEq)]
#[component(cleanup)]
struct File(String);
#[derive(BufferElement, Clone, Debug, PartialEq)]
#[buffer(cleanup)]
struct Socket(u16);
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Hash)]
#[component(shared, cleanup)]
struct Atlas(u32);

#[test]
fn cln_01_destroying_keeps_cleanup_components_of_every_kind() -> Result {
    fn check<T: Component + Clone + PartialEq>(value: T) -> Result {
        let mut world = World::new();
        let all = world.spawn_batch((0..3).map(|_| (value.clone(), managed(1), Team(1))));
        assert!(world.despawn(all[0]));
        assert_eq!(live_tokens(), 2);
        world.despawn_all(world.select::<With<Team>>())?;
        for entity in all {
            assert_eq!(world.chunk_of(entity)?.types().collect::<Vec<_>>(), types::<T>());
            assert!(*world.get::<T>(entity)? == value);
        }
        assert_eq!(live_tokens(), 0);
        Ok(())
    }
    check(Handle(4))?;
    check(Listed)?;
    check(File("save".into()))?;
    check(Buffer::from([Socket(80)]))?;
    check(Atlas(2))?;
    check(PerChunk(Handle(5)))
}

#[test]
fn cln_01_compacting_keeps_the_chunk_values_of_remnants() -> Result {
    let mut world = World::new();
    let all = world.spawn_batch([1, 2].map(|number| (PerChunk(Handle(number)), Team(number))));
    world.despawn_all(&all)?;
    world.compact();
    assert_eq!(world.get(all[0]), Ok(&PerChunk(Handle(1))));
    assert_eq!(world.get(all[1]), Ok(&PerChunk(Handle(2))));
    Ok(())
}

#[test]
fn cln_02_a_remnant_exists_but_is_not_destroyed_again_or_instantiated() -> Result {
    let mut world = World::new();
    let entity = world.spawn((Handle(1), Health(1)));
    world.despawn(entity);
    assert!(world.contains(entity) && world.chunk_of(entity)?.is_remnant());
    assert_eq!(matching::<(With<Handle>, Without<Health>)>(&mut world), [entity]);
    world.add(entity, Mana(2))?;
    assert!(!world.despawn(entity));
    world.despawn_all(world.select::<()>())?;
    assert_eq!(world.get(entity), Ok(&Mana(2)));
    assert_eq!(world.instantiate(entity), Err(Error::Remnant { entity }));
    Ok(())
}

#[test]
fn cln_03_a_remnant_vanishes_with_its_last_cleanup_component() -> Result {
    let ways: [fn(&mut World, Entity); 4] = [
        |world, entity| assert!(world.remove::<Handle>(entity)),
        |world, entity| world.remove_all::<Handle>([entity]).unwrap(),
        |world, _| world.remove_all::<Handle>(world.select::<()>()).unwrap(),
        |world, _| world.remove_types(world.select::<()>(), |_| true).unwrap(),
    ];
    for remove in ways {
        let mut world = World::new();
        let (remnant, alive) = (world.spawn((Handle(1), Listed)), world.spawn(Handle(2)));
        world.despawn(remnant);
        world.add(remnant, managed(1))?;
        world.remove::<Listed>(remnant);
        assert!(world.contains(remnant));
        remove(&mut world, alive);
        if world.contains(remnant) {
            remove(&mut world, remnant);
        }
        assert_eq!((world.entities().collect::<Vec<_>>(), live_tokens()), (vec![alive], 0));
    }
    Ok(())
}

#[test]
fn cln_04_instances_get_no_cleanup_components() -> Result {
    let mut world = World::new();
    let owner = world.spawn((Health(1), Handle(1), Atlas(1)));
    let member = world.spawn((Mana(1), File::default(), PerChunk(Handle(1))));
    link(&mut world, &[owner, member]);
    let instance = world.instantiate(owner)?;
    for copy in group(&world, instance) {
        assert!(!world.chunk_of(copy)?.types().any(ComponentType::is_cleanup));
    }
    world.despawn(instance);
    assert_eq!(world.entity_count(), 2);
    Ok(())
}
