//! A panic in each hook of a system, and while one is added.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use dotwork_describe::Describe;
use dotwork_ecs::*;

use crate::support::*;

/// Logs its hooks, and panics in the first call of one.
struct Brittle(Log, &'static str);

impl Brittle {
    fn call(&mut self, hook: &str) -> Result {
        self.0.push(hook);
        if self.1 == hook {
            self.1 = "";
            blow_up();
        }
        Ok(())
    }
}

impl System for Brittle {
    type Params = SystemEntity;

    fn create(&mut self, _: &mut World) -> Result {
        self.call("create")
    }

    fn start(&mut self, _: &mut World) -> Result {
        self.call("start")
    }

    fn update(&mut self, _: SystemEntity) -> Result {
        self.call("update")
    }

    fn stop(&mut self, _: &mut World) -> Result {
        self.call("stop")
    }

    fn destroy(&mut self, _: &mut World) {
        _ = self.call("destroy");
    }
}

impl Drop for Brittle {
    fn drop(&mut self) {
        _ = self.call("drop");
    }
}

#[test]
fn sys_01_hooks_keep_their_order_whichever_panics() -> Result {
    let whole = "create start update update stop destroy drop";
    for (hook, expected) in [
        ("create", "create drop"),
        ("start", "create start start update stop destroy drop"),
        ("update", whole),
        ("stop", whole),
        ("destroy", whole),
        ("drop", whole),
    ] {
        let (mut world, log) = (world_on(1), Log::default());
        let system = world.add_system(Brittle(log.clone(), hook))?;
        let entity = world.system_entity(system)?;
        let updates = (0..2).filter(|_| panics(|| world.update(0.01))).count();
        assert_eq!(updates + usize::from(panics(|| world.remove_system(system))), 1, "{hook}");
        assert_eq!(log.take(), expected);
        assert!(world.system_info(system).is_err() && !world.contains(entity), "{hook}");
        world.check_invariants();
        world.update(0.01);
    }
    Ok(())
}

#[test]
fn sys_01_the_panic_of_a_job_does_not_cost_a_removed_system_its_hooks() -> Result {
    let (log, (mut world, _)) = (Log::default(), crowd(1, MANY));
    let system = world.add_system(Brittle(log.clone(), ""))?;
    world.update(0.01);
    world.query::<&A>().schedule_parallel(|_| blow_up());
    world.flush_jobs();
    assert_mentions(panic_of(|| world.remove_system(system)), &["boom"]);
    assert_eq!(log.take(), "create start update stop destroy drop");
    Ok(())
}

#[test]
fn sys_10_a_group_stops_all_members_though_one_panics() -> Result {
    #[derive(Group)]
    struct Crew;
    let (mut world, log) = (world_on(1), Log::default());
    world.add_system(Crew)?;
    world.add_systems_in(Crew, (Brittle(Log::default(), "stop"), Brittle(log.clone(), "")))?;
    world.update(0.01);
    world.set_system_enabled(Crew, false)?;
    assert!(panics(|| world.update(0.01)));
    world.update(0.01);
    assert_eq!(log.take(), "create start update stop");
    Ok(())
}

#[derive(Describe, Clone)]
struct NoDefault;

impl Default for NoDefault {
    fn default() -> Self {
        blow_up()
    }
}

#[test]
fn a_panic_while_adding_leaves_no_system_behind() -> Result {
    fn doomed(_: SystemEntity, _: Local<NoDefault>) {}
    fn fine() {}
    let mut world = world_on(1);
    assert!(panics(|| world.add_system(doomed)));
    assert!(panics(|| world.add_systems_in(groups::Simulation, (fine, doomed))));
    assert!(world.system_info(doomed).is_err() && world.system_info(fine).is_err());
    assert_eq!(world.query_filtered::<(), IncludeSystems>().count(), 0);
    world.update(0.01);
    Ok(())
}

#[test]
fn a_plugin_that_panicked_can_be_added_again() -> Result {
    let plugin = |is_sound: bool| {
        move |world: &mut World| {
            if !is_sound {
                blow_up();
            }
            world.spawn(Tag);
            Ok(())
        }
    };
    let mut world = world_on(1);
    assert!(panics(|| world.add_plugin(plugin(false))));
    world.add_plugin(plugin(true))?;
    assert_eq!(world.entity_count(), 1);
    Ok(())
}

#[test]
fn sys_11_a_system_that_panicked_misses_no_change() -> Result {
    let ((mut world, entities), is_armed) = (crowd(1, 1), Arc::new(AtomicBool::new(false)));
    let trigger = is_armed.clone();
    world.add_system(move |mut changed: Query<(&A, &mut B), Changed<A>>| {
        if trigger.swap(false, Relaxed) {
            blow_up();
        }
        changed.for_each(|(a, b)| b.0 = a.0);
    })?;
    world.update(0.01);
    world.set(entities[0], A(7))?;
    is_armed.store(true, Relaxed);
    assert!(panics(|| world.update(0.01)));
    world.update(0.01);
    assert_eq!(world.get::<B>(entities[0]), Ok(&B(7)));
    Ok(())
}
