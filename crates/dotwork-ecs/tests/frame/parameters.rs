//! Which parameters go together.

use dotwork_ecs::*;

use crate::support::*;

#[track_caller]
fn assert_refused<M>(system: impl IntoSystem<M>, reason: &str) {
    let error = world_on(1).add_system(system.named("greedy")).unwrap_err();
    assert_mentions(error, &["`greedy`", reason]);
}

#[test]
fn conflicting_parameters_are_refused() {
    assert_refused(|_: Query<&mut A>, _: Query<&A>| {}, "`A`");
    assert_refused(|_: Query<Mut<A>>, _: Query<Option<&A>>| {}, "`A`");
    assert_refused(|_: Query<&mut A>, _: Lookup<&A>| {}, "ParamSet");
    assert_refused(|_: Single<&A>, _: Lookup<&mut A>| {}, "`A`");
    assert_refused(|_: Query<(&mut A, &A)>| {}, "twice");
    assert_refused(|_: ResMut<u8>, _: Option<Res<u8>>| {}, "`u8` twice");
    assert_refused(|_: &mut World, _: Commands| {}, "&mut World");
    assert_refused(|_: &mut World, _: &mut World| {}, "&mut World");
    assert_refused(|_: Jobs, _: &mut World| {}, "&mut World");
    assert!(world_on(1).run(|_: Query<&mut A>, _: Query<&mut A>| {}).is_err());
}

#[test]
fn only_archetypes_keep_two_queries_apart() -> Result {
    assert_refused(|_: Query<&mut A, With<Lit>>, _: Query<&A, Without<Lit>>| {}, "`A`");
    assert_refused(|_: Query<&mut A, Changed<B>>, _: Query<&A, With<C>>| {}, "`A`");
    let mut world = world_on(1);
    world.add_system(|_: Query<&mut A, With<Tag>>, _: Query<&mut A, Without<Tag>>| {})?;
    world.add_system(|_: Query<&mut A, With<Lit>>, _: Lookup<&A, Absent<Lit>>| {})?;
    Ok(())
}

#[test]
fn a_set_excuses_only_conflicts_between_its_members() {
    type Pair<'w> = ParamSet<'w, (Query<'static, &'static A>, Query<'static, &'static mut A>)>;
    assert_refused(|_: Pair, _: Query<&A>| {}, "`A`");
    assert_refused(|_: Pair, _: Pair| {}, "`A`");
    assert_refused(|_: ParamSet<((Query<&A>, Query<&mut A>), Time)>| {}, "`A`");
    assert_refused(|_: ParamSet<((Pair, Query<&A>), Time)>| {}, "`A`");
    assert_refused(|_: ParamSet<((Pair, &mut World), Time)>| {}, "&mut World");
    assert!(world_on(1).add_system(|_: ParamSet<(Pair, Pair)>| {}).is_ok());
}

#[test]
fn a_member_of_a_set_waits_for_the_jobs_of_the_others() -> Result {
    for (mut world, entities) in crowds() {
        world.run(|mut set: ParamSet<(Query<&mut A>, Lookup<&A>, &mut World)>| -> Result {
            set.p0()?.schedule_parallel(|a| a.0 += 1);
            assert_eq!(set.p1()?.get(entities[9])?.0, 10);
            set.p0()?.schedule_parallel(|a| a.0 += 1);
            set.p2()?.spawn(A(0));
            assert_eq!(set.p1()?.get(entities[9])?.0, 11);
            Ok(())
        })?;
    }
    Ok(())
}

#[test]
fn a_peer_lends_the_state_of_another_system() -> Result {
    struct Tally(usize);
    impl System for Tally {
        type Params = ();

        fn update(&mut self, (): ()) -> Result {
            self.0 += 1;
            Ok(())
        }
    }
    let mut world = world_on(1);
    world.add_system(Tally(0))?;
    world.add_system(|mut tally: Peer<Tally>| tally.0 *= 10)?;
    world.update(0.01);
    world.update(0.01);
    assert_eq!(world.system_mut::<Tally>()?.0, 110);

    std::mem::forget(world.system_mut::<Tally>()?);
    world.update(0.01);
    assert_mentions(&reports(&mut world)[0], &["`Tally`", "borrowed"]);
    Ok(())
}

#[test]
fn a_system_that_lacked_a_parameter_misses_no_change() -> Result {
    let (mut world, _) = crowd(1, 5);
    world.add_system(|changed: Query<(), Changed<A>>, mut seen: ResMut<usize>| {
        *seen += changed.count();
    })?;
    world.update(0.01);
    assert_mentions(&reports(&mut world)[0], &["`usize`", "does not exist"]);
    world.insert_resource(0_usize);
    world.update(0.01);
    world.update(0.01);
    assert_eq!(*world.resource::<usize>()?, 5);
    Ok(())
}
