//! Spawns from one loop are recorded together, which must change nothing that can be seen.

use dotwork_ecs::*;

#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[repr(align(32))]
struct Number(u32);
#[derive(Component, Clone, Copy)]
struct Follows(Entity);
#[derive(Component, Clone, Copy)]
struct Marked;

/// More than the longest run of `Number`s.
const MANY: u32 = if cfg!(miri) { 12 } else { 9000 };

/// Makes the same calls on a world or on a writer, and gives the handles that they return.
macro_rules! populate {
    ($to:expr) => {{
        let mut made = Vec::new();
        for count in [1, 2, 3, 4, 8, MANY] {
            made.extend((0..count).map(|at| $to.spawn(Number(at))));
            _ = $to.add(made[made.len() - 1], Marked);
            made.extend((0..count.min(9)).map(|_| $to.spawn(Marked)));
            for _ in 0..count.min(9) {
                made.push($to.spawn((Number(count), Follows(made[made.len() - 2]))));
            }
            $to.despawn(made[made.len() / 2]);
        }
        made
    }};
}

#[test]
fn cmd_01_a_loop_of_spawns_equals_the_direct_calls() -> Result {
    let mut direct = World::new();
    let expected = populate!(direct);
    for (mut commands, plays) in [(CommandBuffer::new(), 1), (CommandBuffer::replayable(), 2)] {
        let placeholders = populate!(commands);
        assert_eq!(format!("{:?}", *commands).matches("spawn\"").count(), expected.len() + 6);
        for _ in 0..plays {
            let mut world = World::new();
            commands.play(&mut world)?;
            assert_eq!(world.diff(&mut direct)?, None);
            let resolved = placeholders.iter().map(|&placeholder| commands.resolve(placeholder));
            assert_eq!(resolved.collect::<Result<Vec<_>, _>>()?, expected);
        }
    }
    Ok(())
}

#[test]
fn cmd_05_keys_divide_a_loop_of_spawns_in_a_snapshot_and_an_image_too() -> Result {
    let mut commands = CommandBuffer::new();
    for at in 0..20 {
        commands.sort_key(u64::from(3 - at / 5)).spawn(Number(at));
    }
    let mut world = World::new();
    world.defer::<groups::EndSimulation>(commands);
    let snapshot = world.snapshot()?;
    for round in 0..3 {
        match round {
            0 => {}
            1 => world.restore(&snapshot)?,
            _ => world.import(&snapshot.export()?, &ComponentType::list::<Number>())?,
        }
        world.update(0.01);
        let found = Vec::from_iter(world.query::<&Number>().iter().map(|number| number.0));
        assert_eq!(found, Vec::from_iter([15..20, 10..15, 5..10, 0..5].into_iter().flatten()));
    }
    Ok(())
}
