//! Commands for an entity that another system has destroyed.

use dotwork_ecs::*;

use crate::support::*;

#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[component(cleanup)]
struct Handle;

#[derive(BufferElement, Clone, Copy, Debug, PartialEq)]
struct Hit(u32);

/// Runs a frame in which one system destroys `victim`, and a later one records commands.
fn after_destroying(
    world: &mut World,
    victim: Entity,
    record: impl Fn(&mut CommandWriter) + Send + Sync + 'static,
) -> Result {
    world.add_system(move |mut commands: Commands| commands.despawn(victim))?;
    world.add_system(move |mut commands: Commands| record(&mut commands))?;
    world.update(0.01);
    assert_eq!(reports(world), [""; 0]);
    Ok(())
}

#[test]
fn cmd_16_a_command_for_a_destroyed_entity_is_skipped_quietly() -> Result {
    for leaves_remnant in [false, true] {
        let mut world = world_on(1);
        let [victim, other] = [0, 1].map(|at| world.spawn((A(at), Lit, Buffer::<Hit>::new())));
        if leaves_remnant {
            world.add(victim, Handle)?;
        }
        after_destroying(&mut world, victim, move |commands| {
            commands.add(victim, B(1));
            commands.set(victim, A(1));
            commands.add_default(victim, [ComponentType::of::<C>()]);
            commands.set_enabled::<Lit>(victim, false);
            commands.set_active(victim, false);
            commands.append(victim, Hit(1));
            commands.remove::<A>(victim);
            let copy = commands.instantiate(victim);
            commands.add(copy, Tag);
            commands.add_all(vec![victim, other], B(2));
            commands.set_enabled_all::<Lit>(vec![victim, other], false);
        })?;
        assert_eq!((values::<A>(&mut world), values::<B>(&mut world)), (vec![A(1)], vec![B(2)]));
        assert!(!world.is_enabled::<Lit>(other)? && !world.has::<C>(victim));
        // Nothing was added that would keep the remnant once it has been cleaned up.
        world.remove::<Handle>(victim);
        assert_eq!(world.entity_count(), 1);
    }
    Ok(())
}

#[test]
fn cmd_16_a_slot_that_is_used_again_does_not_get_the_command() -> Result {
    let mut world = world_on(1);
    let victim = world.spawn(A(0));
    after_destroying(&mut world, victim, move |commands| {
        commands.spawn(A(1));
        commands.add(victim, Tag);
    })?;
    assert_eq!((values::<A>(&mut world), values::<Tag>(&mut world)), (vec![A(1)], vec![]));
    Ok(())
}

#[test]
fn cmd_16_a_null_handle_or_a_missing_component_is_still_reported() -> Result {
    let (mut world, mut commands) = (world_on(1), CommandBuffer::new());
    commands.add(Entity::NULL, Tag);
    commands.set(world.spawn(A(0)), B(0));
    commands.play(&mut world)?;
    assert_eq!(reports(&mut world).len(), 2);
    Ok(())
}
