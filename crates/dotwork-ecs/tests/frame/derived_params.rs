//! Parameters that a user defines, with the derive or with `CustomParam`.

#![forbid(unsafe_code)]

use dotwork_describe::Describe;
use dotwork_ecs::*;

use crate::support::*;

mod layer {
    use super::*;

    #[derive(Describe, Clone, Default)]
    struct Calls(usize);

    /// It is public, and its field has a private type.
    #[derive(SystemParam)]
    pub struct Counter<'w>(Local<'w, Calls>);

    impl Counter<'_> {
        pub fn next(&mut self) -> usize {
            self.0.0 += 1;
            self.0.0
        }
    }
}
use layer::Counter;

#[derive(SystemParam)]
struct Fresh<'w, T: Component<Kind = kind::Plain>, const STEP: usize, F = ()>
where
    F: Filter,
{
    changed: Query<'w, &'w T, (Changed<T>, F)>,
}

impl<T: Component<Kind = kind::Plain>, const STEP: usize, F: Filter> Fresh<'_, T, STEP, F> {
    fn score(&self) -> usize {
        STEP * self.changed.count()
    }
}

#[derive(SystemParam)]
struct Nothing;

#[derive(SystemParam)]
struct Spawner<'w, 's> {
    counter: Counter<'s>,
    fresh: Fresh<'w, A, 100>,
    commands: Commands<'w>,
    _nothing: Nothing,
}

fn spawn(mut spawner: Spawner) {
    let value = spawner.counter.next() + spawner.fresh.score();
    spawner.commands.spawn((B(value), Tag));
}

fn spawned(world: &mut World) -> Vec<usize> {
    world.query_filtered::<&B, With<Tag>>().iter().map(|b| b.0).collect()
}

#[test]
fn sys_25_a_derived_parameter_is_its_fields() -> Result {
    let (mut world, _) = crowd(2, 3);
    world.add_system(spawn)?;
    world.update(0.01);
    world.update(0.01);
    world.run(spawn)?;
    assert_eq!(spawned(&mut world), [301, 2, 301]);
    Ok(())
}

#[test]
fn sys_25_snapshots_and_the_hash_hold_the_locals_and_filters_inside() -> Result {
    #[derive(Component, Clone, Default, PartialEq, Eq, Hash)]
    #[component(shared)]
    struct Team(usize);

    #[derive(SystemParam)]
    struct Turns<'w> {
        counter: Counter<'w>,
        players: Query<'w, &'static mut A, With<Team>>,
    }

    let mut world = world_on(1);
    world.spawn_batch((0..3).map(|team| (A(0), Team(team))));
    world.add_system(|mut turns: Turns| -> Result {
        let turn = turns.counter.next();
        turns.players.for_each(|a| a.0 += turn);
        Ok(turns.players.filter_shared(Team(turn % 3))?)
    })?;
    world.update(0.01);
    let (snapshot, hash) = (world.snapshot()?, world.state_hash()?);
    for _ in 0..2 {
        world.update(0.01);
        assert_eq!(values::<A>(&mut world), [A(1), A(3), A(1)]);
        world.restore(&snapshot)?;
        assert_eq!(world.state_hash()?, hash);
    }

    let hash_after = |calls: usize| {
        let mut world = world_on(1);
        world
            .add_system(move |mut counter: Counter| (0..calls).for_each(|_| _ = counter.next()))?;
        world.update(0.01);
        world.state_hash()
    };
    assert_ne!(hash_after(1)?, hash_after(2)?);
    Ok(())
}

#[test]
fn sys_25_a_derived_parameter_goes_in_a_set_and_can_hold_one() -> Result {
    #[derive(SystemParam)]
    struct Doubler<'w> {
        set: ParamSet<'w, (Query<'w, &'w A>, Query<'w, &'w mut A>)>,
    }

    for (mut world, entities) in crowds() {
        world.run(|mut outer: ParamSet<(Doubler, Lookup<&A>)>| -> Result {
            let mut doubler = outer.p0()?;
            let count = doubler.set.p0()?.count();
            doubler.set.p1()?.schedule_parallel(move |a| a.0 = 2 * a.0 + count);
            assert_eq!(outer.p1()?.get(entities[9])?.0, 18 + entities.len());
            Ok(())
        })?;
    }
    assert!(world_on(1).add_system(|_: Doubler, _: Lookup<&A>| {}).is_err());
    Ok(())
}

#[test]
fn sys_25_a_derived_parameter_can_be_generic_over_a_parameter() -> Result {
    #[derive(SystemParam)]
    struct Timed<'w, P: SystemParam> {
        time: Time,
        inner: P::Item<'w>,
    }

    struct Stamp;
    impl System for Stamp {
        type Params = Timed<'static, Query<'static, &'static mut A>>;

        fn update(&mut self, mut timed: Params<Self>) -> Result {
            let tick = timed.time.tick() as usize;
            timed.inner.for_each(|a| a.0 = tick);
            Ok(())
        }
    }

    let (mut world, _) = crowd(1, 1);
    world.add_system(Stamp)?;
    world.add_system(|mut timed: Timed<Single<&mut A>>| timed.inner.0 *= 10)?;
    world.update(0.01);
    world.update(0.01);
    assert_eq!(values::<A>(&mut world), [A(20)]);
    Ok(())
}

#[test]
fn sys_25_the_inspector_and_conditions_see_the_queries_inside() -> Result {
    let mut world = world_on(1);
    let id = world.add_system(spawn.only_when_matched())?;
    world.update(0.01);
    assert_eq!(world.entity_count(), 0);
    world.spawn_batch([A(0), A(1)]);
    let view = observe::systems(&world).into_iter().find(|view| view.id == id).unwrap();
    assert_eq!((view.entities, &view.queries[0].reads[..]), (2, &[ComponentType::of::<A>()][..]));
    Ok(())
}

/// The entities whose `A` has changed, as long as the resource allows so many.
enum Batch<'w> {
    Empty,
    Some { number: usize, changed: Query<'w, &'static A, Changed<A>> },
}

impl CustomParam for Batch<'_> {
    type Parts = (Query<'static, &'static A, Changed<A>>, Res<'static, usize>, Counter<'static>);
    type Item<'w> = Batch<'w>;

    fn from_parts<'w>((changed, limit, mut counter): PartsOf<'w, Self>) -> Result<Batch<'w>> {
        match changed.count() {
            0 => Ok(Batch::Empty),
            count if count > *limit => Err(Failure::new(format_args!("{count} are too many"))),
            _ => Ok(Batch::Some { number: counter.next(), changed }),
        }
    }
}

#[test]
fn sys_26_a_custom_parameter_is_made_for_each_update_and_may_refuse() -> Result {
    let ((mut world, entities), log) = (crowd(1, 5), Log::default());
    let seen = log.clone();
    world.add_system(move |batch: Batch| match batch {
        Batch::Empty => seen.push("none"),
        Batch::Some { number, changed } => seen.push(format!("{number}:{}", changed.count())),
    })?;
    world.insert_resource(4_usize);
    world.update(0.01);
    assert_mentions(&reports(&mut world)[0], &["5 are too many"]);
    world.insert_resource(5_usize);
    world.update(0.01);
    world.update(0.01);
    assert_eq!(log.take(), "1:5 none");

    let snapshot = world.snapshot()?;
    for _ in 0..2 {
        world.set(entities[0], A(7))?;
        world.update(0.01);
        world.restore(&snapshot)?;
    }
    assert_eq!(log.take(), "2:5 2:5");

    let error = world.add_system(|_: Batch, _: ResMut<usize>| {}).unwrap_err();
    assert_mentions(error, &["the second item of `Batch::Parts` of the first parameter"]);
    Ok(())
}
