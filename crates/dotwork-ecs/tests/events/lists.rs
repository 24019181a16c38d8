//! Long reverse lists, where they meet observers and triggers.

use std::cell::Cell;

use dotwork_describe::Describe;
use dotwork_ecs::*;

use crate::Ping;
use crate::support::*;

#[derive(Component, Clone)]
#[component(relationship(sources = Fan))]
struct Follows(Entity);

/// An element that counts how often a list is read.
#[derive(Describe, Clone, Copy)]
struct Fan(Entity);

thread_local!(static READS: Cell<usize> = const { Cell::new(0) });

impl BufferElement for Fan {
    type Inline = [Self; 4];
    type Tracking = <Linked as BufferElement>::Tracking;

    fn definition() -> Definition<Buffer<Self>> {
        Definition::buffer(Self::stable_name(), Some(Self::clone)).sources_of::<Follows>()
    }
}

impl SourceElement for Fan {
    type Of = Follows;

    fn new(source: Entity) -> Self {
        Self(source)
    }

    fn entity(self) -> Entity {
        READS.set(READS.get() + 1);
        self.0
    }
}

#[test]
fn rel_10_the_old_value_of_a_long_list_has_no_source_that_had_left() -> Result {
    let losses: [fn(&World, &mut CommandBuffer, Entity); 3] = [
        |_, commands, star| commands.despawn(star),
        |_, commands, star| commands.remove::<Sources<Follows>>(star),
        |world, commands, _| commands.remove_all::<Sources<Follows>>(world.select::<With<Tag>>()),
    ];
    for lose in losses {
        let (mut world, mut commands) = (world_on(1), CommandBuffer::new());
        world.insert_resource(Vec::<Vec<Entity>>::new());
        world.add_observer(
            |lost: OnRemove<Sources<Follows>>, mut seen: ResMut<Vec<Vec<Entity>>>| {
                seen.extend(lost.iter().map(|it| it.1.iter().map(|fan| fan.0).collect()));
            },
        )?;
        let (other, stars) = (world.spawn(()), world.spawn_batch([Tag; 3]));
        let mut expected = Vec::new();
        for &star in &stars {
            let fans = world.spawn_batch((0..40).map(|_| Follows(star)));
            fans[..2].iter().for_each(|&fan| commands.add(fan, Follows(other)));
            commands.add(fans[0], Follows(star));
            expected.push([&fans[2..], &fans[..1]].concat());
        }
        stars.iter().for_each(|&star| lose(&world, &mut commands, star));
        commands.play(&mut world)?;
        let mut seen = world.resource::<Vec<Vec<Entity>>>()?.clone();
        seen.sort();
        expected.sort();
        assert_eq!(seen, expected);
        assert_eq!(world.sources::<Follows>(other).count(), 3);
        world.check_invariants();
    }
    Ok(())
}

#[test]
fn rel_10_triggers_and_add_all_pass_over_a_list_once() -> Result {
    let ways: [fn(&mut World, &[Entity], Entity) -> Result<(), Error>; 3] = [
        |world, fans, other| world.add_all(fans, Follows(other)),
        |world, fans, _| {
            let mut commands = CommandBuffer::new();
            for &fan in fans {
                commands.trigger(fan, Ping(0));
                commands.despawn(fan);
            }
            commands.play(world).map(drop)
        },
        |world, fans, other| {
            let mut commands = CommandBuffer::new();
            fans.iter().for_each(|&fan| commands.add_all(vec![fan], Follows(other)));
            commands.play(world).map(drop)
        },
    ];
    for leave in ways {
        let mut world = world_on(1);
        let [star, other] = [(); 2].map(|()| world.spawn(()));
        let fans = world.spawn_batch((0..400).map(|_| Follows(star)));
        READS.set(0);
        leave(&mut world, &Vec::from_iter(fans[100..].iter().rev().copied()), other)?;
        assert!(READS.get() <= 2 * fans.len(), "{} entries were read", READS.get());
        assert_eq!(Vec::from_iter(world.sources::<Follows>(star)), fans[..100]);
        world.check_invariants();
    }
    Ok(())
}

#[test]
fn obs_01_a_link_whose_target_is_written_through_a_reference_counts_as_set() -> Result {
    let mut world = world_on(1);
    let [star, other] = [(); 2].map(|()| world.spawn(()));
    let [fickle, loyal] = [(); 2].map(|()| world.spawn(Follows(star)));
    world.insert_resource(Vec::<Entity>::new());
    world.add_observer(|set: OnSet<Follows>, mut seen: ResMut<Vec<Entity>>| seen.extend(&set))?;
    world.get_mut::<Follows>(fickle)?.0 = other;
    world.get_mut::<Follows>(loyal)?.0 = star;
    world.update(0.01);
    assert_eq!(*world.resource::<Vec<Entity>>()?, [fickle]);
    Ok(())
}
