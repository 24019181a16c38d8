//! What safe code can do to worlds, parameters and writers, though it should not.

use std::cell::RefCell;
use std::mem;

use dotwork_describe::Describe;
use dotwork_ecs::*;

use crate::support::*;

#[test]
fn a_job_cannot_reach_its_world_through_a_thread_local() {
    thread_local!(static WORLD: RefCell<World> = RefCell::new(crowd(1, MANY).0));
    WORLD.with_borrow_mut(|world| {
        world.query::<(Entity, &mut A)>().schedule_parallel(|(entity, a)| {
            // It would be a `&A` beside the `&mut A`.
            WORLD.with_borrow(|world| a.0 += world.get::<A>(entity).unwrap().0);
        });
    });
    WORLD.with_borrow(|world| {
        assert_mentions(panic_of(|| world.complete_jobs()), &["cannot use its own world"]);
        world.check_invariants();
    });
}

/// Leaves a job in flight, and puts another world in this one's place.
fn usurp(world: &mut World) -> World {
    world.query::<&mut B>().schedule_parallel(|b| b.0 += 1);
    mem::replace(world, crowd(2, MANY).0)
}

#[derive(Describe, Clone)]
struct Usurp;

impl EntityCommand for Usurp {
    const NAME: &'static str = "usurp";

    fn apply(self, world: &mut World, _: Entity) -> Result<(), Error> {
        usurp(world);
        Ok(())
    }
}

impl System for Usurp {
    type Params = ();

    fn start(&mut self, world: &mut World) -> Result {
        usurp(world);
        Ok(())
    }

    fn update(&mut self, (): ()) -> Result {
        unreachable!("its world is gone")
    }
}

#[test]
fn replacing_a_running_world_panics_and_leaves_the_newcomer_alone() -> Result {
    fn in_set(mut set: ParamSet<(&mut World, Lookup<&mut B>)>) -> Result {
        let entity = set.p0()?.entities().next().unwrap();
        usurp(set.p0()?);
        set.p1()?.get_mut(entity)?.0 += 1;
        Ok(())
    }
    fn by_command(mut commands: Commands) {
        commands.custom(Entity::NULL, Usurp);
        commands.spawn(Tag);
    }
    let in_system = |world: &mut World| drop(usurp(world));
    for system in [in_system.last(), in_set.last(), by_command.last(), Usurp.last()] {
        let (mut world, _) = crowd(2, MANY);
        world.add_system(system.in_group(groups::Initialization))?;
        world.add_system(by_command)?;
        assert_mentions(panic_of(|| world.update(0.01)), &["must not replace the world"]);
        world.check_invariants();
        world.update(0.01);
        assert_eq!((world.entity_count(), values::<B>(&mut world)), (MANY, vec![B(0); MANY]));
    }
    Ok(())
}

#[test]
fn a_world_may_move_while_its_jobs_run() -> Result {
    let (mut world, _) = crowd(2, MANY);
    world.add_system(|world: &mut World| {
        let mut moved = Box::new(usurp(world));
        moved.flush_jobs();
        mem::swap(world, &mut moved);
    })?;
    world.update(0.01);
    assert_eq!(values::<B>(&mut world), [B(1); MANY]);
    Ok(())
}

#[test]
fn forgotten_parameters_and_handles_excuse_no_wait() -> Result {
    #[expect(clippy::forget_non_drop, reason = "a destructor must never come to matter")]
    fn careless(mut all: Query<&mut B>, mut lookup: Lookup<&mut C>, mut commands: Commands) {
        mem::forget(all.iter_mut());
        mem::forget(all.job().with((lookup.write(), commands.writer())));
        mem::forget(all.job().with(commands.writer()).schedule_parallel(|b, commands| {
            b.0 += 1;
            commands.spawn(Tag);
        }));
        mem::forget((all, lookup, commands));
    }
    let (mut world, _) = crowd(2, MANY);
    world.add_system(careless)?;
    world.add_system(|all: Query<&B>| assert!(all.iter().all(|b| b.0 == 1)))?;
    world.update(0.01);
    assert_eq!(world.query::<&Tag>().count(), MANY);
    Ok(())
}

#[test]
fn swapped_writers_keep_their_values_and_placeholders() -> Result {
    let (mut world, mut own) = (world_on(2), CommandBuffer::new());
    let leader = own.spawn(A(1));
    world.run(|mut commands: Commands| {
        commands.spawn(A(2));
        mem::swap(&mut *commands, &mut *own);
        commands.spawn(Link(leader));
    })?;
    let leader = world.singleton::<Link>()?.0;
    assert_eq!(world.get::<A>(leader), Ok(&A(1)));
    own.play(&mut world)?;
    assert_eq!(values::<A>(&mut world), [A(1), A(2)]);
    Ok(())
}

#[test]
fn a_buffer_may_be_dropped_under_its_job() {
    let ((mut world, _), gate, mut buffer) =
        (crowd(2, MANY), Gate::default(), CommandBuffer::new());
    let wait = gate.clone();
    world.query::<&mut B>().job().with(buffer.writer()).schedule_parallel(move |b, commands| {
        wait.pass();
        commands.spawn(Tag);
        b.0 += 1;
    });
    drop(buffer);
    gate.open();
    assert_eq!(values::<B>(&mut world), [B(1); MANY]);
}

#[test]
fn the_job_of_one_world_is_ordered_in_the_world_of_its_arguments() -> Result {
    let ((mut outer, entities), mut inner) = (crowd(2, MANY), world_on(2));
    inner.spawn_batch(entities.iter().map(|&entity| Link(entity)));
    outer.run(|mut all: Query<&mut A>| _ = all.schedule_parallel(|a| a.0 += 1))?;
    outer.run(|mut set: ParamSet<(Query<&mut B>, Lookup<&mut B>)>, mut commands: Commands| {
        set.p0()?.schedule_parallel(|b| b.0 = 2);
        let (mut links, mut lookup) = (inner.query::<&Link>(), set.p1()?);
        links.job().with((lookup.write(), commands.writer())).schedule(
            |link, (mut all, commands)| {
                all.get_mut(link.0).unwrap().0 *= 3;
                commands.add(link.0, Tag);
            },
        );
        set.p0()?.schedule_parallel(|b| b.0 += 1);
        Ok::<(), Error>(())
    })?;
    assert_eq!(values::<B>(&mut outer), [B(7); MANY]);
    assert_eq!(outer.query::<&Tag>().count(), MANY);
    Ok(())
}

#[test]
fn terms_that_alias_are_refused_at_any_depth() {
    #[derive(QueryData)]
    struct Twice<'a> {
        _read: &'a A,
        _written: Option<(Entity, Mut<'a, A>)>,
    }
    /// A hand-written impl can only choose among the checked terms.
    struct Disguised;
    impl QueryData for Disguised {
        type Terms = (&'static mut A, &'static A);
    }
    let mut world = world_on(1);
    assert_mentions(world.run(|_: Query<Twice>| {}).unwrap_err(), &["borrowed twice"]);
    assert_mentions(world.run(|_: Single<Disguised>| {}).unwrap_err(), &["borrowed twice"]);
    assert_mentions(panic_of(|| world.query::<Disguised>().count()), &["borrowed twice"]);
    let beside_set = |_: ParamSet<(Query<&A>, Query<&B>)>, _: Lookup<&mut B>| {};
    assert_mentions(world.run(beside_set).unwrap_err(), &["`B` of one entity"]);
    let in_member = |_: ParamSet<((Query<&mut A>, Query<&A>), Query<&B>)>| {};
    assert_mentions(world.run(in_member).unwrap_err(), &["`A` of one entity"]);
    let beside_world = |_: ParamSet<(Time, Local<u32>)>, _: &mut World| {};
    assert_mentions(world.run(beside_world).unwrap_err(), &["`&mut World`"]);
}

#[test]
fn commands_carry_values_of_any_size_and_alignment() -> Result {
    #[derive(Component, Clone)]
    #[repr(align(4096))]
    struct Aligned(u8);
    #[derive(Component, Clone)]
    #[repr(align(256))]
    struct Empty;
    #[derive(Component, Clone)]
    struct Huge([u8; 40_000]);

    for mut buffer in [CommandBuffer::new(), CommandBuffer::replayable()] {
        let mut world = world_on(1);
        for number in 0..4 {
            buffer.spawn((Tag, Aligned(number), Empty));
        }
        let last = buffer.spawn(Empty);
        buffer.add(last, (Huge([9; 40_000]), Aligned(4)));
        buffer.play(&mut world)?;
        assert_eq!(world.singleton::<Huge>()?.0[39_999], 9);
        assert_eq!(world.query::<&Aligned>().iter().map(|of| of.0).sum::<u8>(), 10);
        for (aligned, empty) in world.query::<(&Aligned, &Empty)>() {
            assert!((&raw const *aligned).is_aligned() && (&raw const *empty).is_aligned());
        }
    }
    Ok(())
}
