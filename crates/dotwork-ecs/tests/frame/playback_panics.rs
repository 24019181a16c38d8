//! A panic in each call that commands make of a user's code, at each position.

use dotwork_describe::Describe;
use dotwork_ecs::image::Plays;
use dotwork_ecs::*;

use crate::ledger::{CALLS, Call, Token, live_tokens, set_trap};
use crate::support::*;

#[derive(Component, Clone, Default)]
struct Held(Token);
#[derive(Component, Clone, Default)]
struct Spare(Token);
#[derive(Component, Clone, Default, PartialEq, Eq, Hash)]
#[component(shared)]
struct Banner(Token);
#[derive(BufferElement, Clone)]
#[buffer(inline = 1)]
struct Loot(Token);
/// It has no entities, so a run of its spawns is played as one batch.
#[derive(Component, Clone)]
struct Sealed(#[describe(skip)] Token);

/// Its `apply` makes a token by default, and so can be trapped.
#[derive(Describe, Clone)]
struct Swap(Token);

impl EntityCommand for Swap {
    const NAME: &'static str = "swap";
    const IS_SAVED: bool = true;

    fn apply(self, world: &mut World, entity: Entity) -> Result<(), Error> {
        world.add(entity, (Held(self.0), Spare::default())).map(drop)
    }
}

fn held() -> Held {
    Held(Token::new(1))
}

/// Commands of each way of playing, some of which fail.
fn record(out: &mut CommandWriter, old: [Entity; 3]) {
    (0..4).for_each(|_| _ = out.spawn(Sealed(Token::new(0))));
    let whole = out.spawn(held());
    out.add(whole, Spare(Token::new(2)));
    out.spawn((held(), Banner(Token::new(3))));
    out.instantiate(old[0]);
    out.set(old[0], held());
    out.add(old[1], Banner(Token::new(3)));
    out.add_default(old[1], [ComponentType::of::<Spare>()]);
    out.add_buffer(whole).extend([Loot(Token::new(4)), Loot(Token::new(5))]);
    out.append(whole, Loot(Token::new(6)));
    out.add_all(&old[..], Spare(Token::new(7)));
    out.custom(old[1], Swap(Token::new(8)));
    out.remove::<Spare>(old[0]);
    out.despawn(old[2]);
    out.set(old[2], held());
}

/// The ledger objects to any token that was dropped.
fn read_everything(world: &mut World) {
    world.check_invariants();
    type All<'a> = (Option<&'a Held>, Option<&'a Spare>, Option<&'a Banner>, Option<&'a Sealed>);
    for (a, b, c, d) in world.query::<All>() {
        let tokens = [a.map(|of| &of.0), b.map(|of| &of.0), c.map(|of| &of.0), d.map(|of| &of.0)];
        tokens.into_iter().flatten().for_each(|token| _ = token.number());
    }
    world.query::<&Buffer<Loot>>().iter().flatten().for_each(|loot| _ = loot.0.number());
    live_tokens();
}

/// Runs `operation` with a panic at the first call of each kind, then at the second, and so on,
/// until it gets through. Gives the number of panics.
fn survive_each_panic(operation: impl Fn(&mut World, [Entity; 3])) -> usize {
    let mut count = 0;
    for call in CALLS {
        for position in 0.. {
            let (before, mut world) = (live_tokens(), world_on(1));
            let old = [(); 3].map(|()| world.spawn(held()));
            set_trap(Some((call, position)));
            let has_panicked = panics(|| operation(&mut world, old));
            assert_eq!(set_trap(None).is_none(), has_panicked, "{call:?} at {position}");

            read_everything(&mut world);
            world.update(0.01);
            let (entities, old) = (world.entity_count(), [(); 3].map(|()| world.spawn(held())));
            world.run(|mut commands: Commands| record(&mut commands, old)).unwrap();
            assert_eq!(world.entity_count(), entities + 9);
            read_everything(&mut world);
            drop(world);
            if !has_panicked {
                assert_eq!(live_tokens(), before);
                break;
            }
            count += 1;
        }
    }
    count
}

fn recorded(mut buffer: CommandBuffer, old: [Entity; 3]) -> CommandBuffer {
    record(&mut buffer, old);
    buffer
}

#[test]
fn a_buffer_survives_a_panic_at_each_position() {
    let play = |world: &mut World, old| recorded(CommandBuffer::new(), old).play(world).unwrap();
    assert!(survive_each_panic(play) > 30);
    assert!(survive_each_panic(|_, old| recorded(CommandBuffer::new(), old).clear()) > 10);
    assert!(survive_each_panic(|_, old| drop(recorded(CommandBuffer::new(), old))) > 10);
}

#[test]
fn a_replayable_buffer_survives_a_panic_at_each_position() {
    let count = survive_each_panic(|world, old| {
        let mut buffer = recorded(CommandBuffer::replayable(), old);
        (0..2).for_each(|_| buffer.play(world).unwrap());
    });
    assert!(count > 60);
}

#[test]
fn a_playback_point_and_its_snapshots_survive_a_panic_at_each_position() {
    let count = survive_each_panic(|world, old| {
        let system = move |jobs: Jobs, mut commands: Commands<groups::BeginSimulation>| {
            let job = jobs.with(commands.writer()).indices(2).batch(1);
            job.schedule_parallel(move |index, out| record(out.sort_key(9 - index as u64), old));
        };
        let system = world.add_system(system.manual()).unwrap();
        world.update_system(system).unwrap();
        let snapshot = world.snapshot().unwrap();
        world.restore(&snapshot).unwrap();
        world.update(0.01);
    });
    assert!(count > 100);
}

#[test]
fn saved_commands_survive_a_panic_at_each_position() {
    let count = survive_each_panic(|world, old| {
        world.accept_command::<Swap>();
        let types = ComponentType::list::<(Held, Spare, Banner, Buffer<Loot>, Sealed)>();
        let saved = recorded(CommandBuffer::new(), old).export().unwrap();
        let loaded = world.import_commands(&saved, Plays::Repeatedly, &Vec::from_iter(types));
        loaded.unwrap().play(world).unwrap();
    });
    assert!(count > 100);
}

#[test]
fn cmd_08_a_buffer_stays_replayable_after_a_panic_in_clear() -> Result {
    let (mut world, mut buffer) = (world_on(1), CommandBuffer::replayable());
    (0..2).for_each(|_| _ = buffer.spawn(held()));
    set_trap(Some((Call::Drop, 0)));
    assert!(panics(|| buffer.clear()));
    assert_eq!(buffer.play(&mut world), Err(Error::PlayedTwice));
    buffer.clear();
    buffer.spawn(Tag);
    buffer.play(&mut world)?;
    buffer.play(&mut world)?;
    assert_eq!((world.entity_count(), live_tokens()), (2, 0));
    Ok(())
}
