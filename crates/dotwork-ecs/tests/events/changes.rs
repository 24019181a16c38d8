//! What the readers of changes list.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use dotwork_ecs::*;

use crate::support::*;

/// A world that logs each change to an `A`, by the index of its entity.
fn watched(log: &Log) -> Result<World> {
    let (mut world, log) = (world_on(2), log.clone());
    world.add_system(
        move |add: OnAdd<A>, set: OnSet<A>, lost: OnRemove<A>, gone: OnDestroy<A>| {
            add.iter().for_each(|entity| log.push(format!("add{}", entity.index())));
            set.iter().for_each(|entity| log.push(format!("set{}", entity.index())));
            lost.iter().for_each(|(entity, a)| log.push(format!("lost{}={}", entity.index(), a.0)));
            gone.iter().for_each(|(entity, a)| log.push(format!("gone{}={}", entity.index(), a.0)));
        },
    )?;
    Ok(world)
}

#[test]
fn obs_01_readers_list_each_gain_and_loss_once() -> Result {
    let log = Log::default();
    let mut world = watched(&log)?;
    let frame = |world: &mut World| {
        world.update(0.01);
        log.take()
    };
    let (first, second) = (world.spawn(A(1)), world.spawn(B(0)));
    let [a, b] = [first, second].map(|entity| entity.index());
    world.add(second, A(2))?;
    assert_eq!(frame(&mut world), format!("add{a} add{b} set{a} set{b}"));

    world.set(second, A(3))?;
    world.add(first, (A(4), Tag))?;
    world.get_mut::<A>(second)?.0 = 5;
    world.remove::<B>(second);
    assert_eq!(frame(&mut world), format!("set{b} set{a}"));

    world.remove::<A>(first);
    world.despawn(second);
    assert_eq!(frame(&mut world), format!("lost{a}=4 lost{b}=5 gone{b}=5"));
    assert_eq!(frame(&mut world), "");
    Ok(())
}

#[test]
fn obs_01_bulk_changes_and_commands_are_listed_like_single_ones() -> Result {
    #[derive(Component)]
    struct Unique(usize);

    for (mut world, entities) in crowds() {
        let all = entities.clone();
        world.insert_resource(0_usize);
        world.add_observer(move |new: OnAdd<Unique>, mut runs: ResMut<usize>| {
            assert!(new.iter().eq(&all));
            *runs += 1;
        })?;
        world.add_observer(|gone: OnDestroy<A>, unique: OnRemove<Unique, EntityOnly>| {
            assert!(gone.iter().map(|it| &it.0).eq(&unique));
            let mut values = Vec::from_iter(gone.iter().map(|it| it.1.0));
            values.sort();
            assert!(values.into_iter().eq(0..gone.len()));
        })?;
        world.add_observer(|gone: OnDestroy<B, EntityOnly>, mut runs: ResMut<usize>| {
            *runs += gone.len();
        })?;
        world.run(|mut all: Query<(Entity, &A)>, mut commands: Commands| {
            all.job().with(commands.writer()).schedule_parallel(|(entity, a), commands| {
                commands.add(entity, Unique(a.0));
            });
        })?;
        assert_eq!(world.get::<Unique>(entities[7])?.0, 7);
        world.despawn_all(&entities[..])?;
        world.run_observers();
        assert_eq!(*world.resource::<usize>()?, 1 + entities.len());
    }
    Ok(())
}

#[test]
fn obs_01_a_run_of_like_changes_is_listed_whatever_interrupts_it() -> Result {
    /// Its clone panics for the value 13, once.
    #[derive(Component)]
    struct Brittle(usize);
    static HAS_PANICKED: AtomicBool = AtomicBool::new(false);
    impl Clone for Brittle {
        fn clone(&self) -> Self {
            if self.0 == 13 && !HAS_PANICKED.swap(true, Relaxed) {
                blow_up();
            }
            Self(self.0)
        }
    }

    let ((mut world, entities), log) = (crowd(1, 20), Log::default());
    let (all, seen) = (entities.clone(), log.clone());
    world.add_system(move |set: OnSet<Brittle>, lost: OnRemove<Brittle>, b: OnSet<B>| {
        assert!(set.iter().eq(&all));
        assert!(lost.iter().map(|(entity, old)| (old.0, entity)).eq(all.iter().enumerate()));
        assert!(b.iter().eq(&all[5..6]));
        seen.push("checked");
    })?;
    for (at, &entity) in entities.iter().enumerate() {
        match at {
            5 => world.add(entity, (Brittle(at), B(1)))?,
            _ => world.add(entity, Brittle(at))?,
        };
        if at == 15 {
            let seen = log.clone();
            world.add_system(move |new: OnAdd<Brittle>| seen.push(new.len()))?;
        }
    }
    for &entity in &entities {
        while panics(|| world.remove::<Brittle>(entity)) {}
    }
    world.update(0.01);
    assert_eq!((log.take(), HAS_PANICKED.load(Relaxed)), ("checked 4".into(), true));
    Ok(())
}

#[test]
fn obs_01_a_reader_hears_nothing_from_before_it_was_added_or_of_a_restore() -> Result {
    let log = Log::default();
    let mut world = watched(&log)?;
    let old = world.spawn(A(1));
    let seen = log.clone();
    world.add_system(move |late: OnAdd<A>| seen.push(format!("late:{}", late.len())))?;
    world.update(0.01);
    assert_eq!(log.take(), format!("add{0} set{0} late:0", old.index()));

    let snapshot = world.snapshot()?;
    world.despawn(old);
    world.spawn(A(2));
    world.restore(&snapshot)?;
    world.update(0.01);
    assert_eq!(log.take(), "late:0");
    Ok(())
}

#[test]
fn obs_01_the_values_of_a_left_out_component_stay_out_of_the_simulation() -> Result {
    #[derive(Component, Clone, Default)]
    #[component(left_out)]
    struct Shade(u8);

    let mut world = world_on(1);
    let refused = world.add_system(|_: OnRemove<Shade>| {}).unwrap_err();
    assert_mentions(refused, &["`OnRemove<Shade>`", "left-out component"]);
    assert!(world.add_system(|_: OnSet<Shade>| {}).is_err());
    world.add_system(|_: OnAdd<Shade>, _: OnRemove<Shade, EntityOnly>| {})?;
    world.add_system((|_: OnSet<Shade>, _: OnRemove<Shade>| {}).left_out())?;
    Ok(())
}
