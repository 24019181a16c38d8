//! Keeping one local entity for each simulated entity that passes a filter.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use dotwork_app::{App, RunningApp, Stage};
use dotwork_ecs::{Entity, Filter, Result, World};
use dotwork_transform::Hierarchy;

use crate::follow::Follow;

/// Followers that an [`App`] makes by itself.
pub trait AppFollowers {
    /// Keeps one local entity for each simulated entity that passes the filter `F`, through rollbacks,
    /// loads and restarts. It is destroyed with its children when its target no longer passes.
    ///
    /// `spawn` gets the target, the simulation and the local world, and gives the new entity. That
    /// gets a plain [`Follow`] unless it has one.
    ///
    /// A rollback may give a handle to another entity than before. So the follower of an entity that
    /// was created in the frames that ran again is made anew.
    ///
    /// ```
    /// use dotwork::prelude::*;
    ///
    /// #[derive(Component)]
    /// struct Enemy;
    ///
    /// let app = App::new().follow_each::<With<Enemy>>(|enemy, _simulation, local| {
    ///     let marker = Drawable::CONE.at(LocalTransform::IDENTITY);
    ///     Ok(local.spawn((marker, Follow::new(enemy).with_offset(Vec3::Y))))
    /// });
    /// let mut app = app.start(&Options::default())?;
    /// app.world_mut().spawn_batch((0..3).map(|_| Enemy));
    /// app.step(1)?;
    /// assert_eq!(app.local_mut().query::<&Follow>().count(), 3);
    /// # Ok::<(), Failure>(())
    /// ```
    fn follow_each<F: Filter + 'static>(
        self,
        spawn: impl FnMut(Entity, &World, &mut World) -> Result<Entity> + 'static,
    ) -> Self;
}

impl AppFollowers for App {
    fn follow_each<F: Filter + 'static>(
        self,
        spawn: impl FnMut(Entity, &World, &mut World) -> Result<Entity> + 'static,
    ) -> Self {
        let find_targets = |simulation: &mut World| simulation.query_filtered::<(), F>().entities();
        add_rule(self, find_targets, Box::new(spawn))
    }
}

type Spawn = Box<dyn FnMut(Entity, &World, &mut World) -> Result<Entity>>;

fn add_rule(app: App, find_targets: fn(&mut World) -> Vec<Entity>, spawn: Spawn) -> App {
    let (followers, targets, frame, replayed_frames) = Default::default();
    let rule = Rule { find_targets, spawn, followers, targets, frame, replayed_frames };
    let rule = Rc::new(RefCell::new(rule));
    let same_rule = Rc::clone(&rule);
    app.on(Stage::BeforeLocalUpdate, move |app| rule.borrow_mut().apply(app)).on(
        Stage::AfterReplace,
        move |app| {
            same_rule.borrow_mut().remove(app.local_mut(), |_, _| true);
            Ok(())
        },
    )
}

/// One call of `follow_each`, and the followers that it has made.
struct Rule {
    find_targets: fn(&mut World) -> Vec<Entity>,
    spawn: Spawn,
    /// By their targets.
    followers: BTreeMap<Entity, Follower>,
    /// What `find_targets` last gave, if each of those has its follower. It only saves work.
    targets: Option<Vec<Entity>>,
    /// The simulation's frame, and the driver's count of replayed frames, at the last local update.
    frame: u64,
    replayed_frames: u64,
}

struct Follower {
    entity: Entity,
    /// The simulation's frame at which the target was first found.
    found_at: u64,
}

impl Rule {
    fn apply(&mut self, app: &mut RunningApp) -> Result {
        self.remove_replayed(app);
        let (simulation, local) = app.worlds_mut();
        self.frame = simulation.time().tick();
        let targets = (self.find_targets)(simulation);
        if self.targets.as_ref() == Some(&targets) {
            return Ok(());
        }

        self.targets = None;
        let mut sorted = targets.clone();
        sorted.sort_unstable();
        self.remove(local, |target, _| sorted.binary_search(&target).is_err());
        for &target in &targets {
            if !self.followers.contains_key(&target) {
                let entity = (self.spawn)(target, simulation, local)?;
                self.followers.insert(target, Follower { entity, found_at: self.frame });
                if !local.has::<Follow>(entity) {
                    local.add(entity, Follow::new(target))?;
                }
            }
        }
        self.targets = Some(targets);
        Ok(())
    }

    /// Removes the followers whose targets may have been created in a frame that has run again.
    fn remove_replayed(&mut self, app: &mut RunningApp) {
        let Some(driver) = app.driver() else { return };
        let before = std::mem::replace(&mut self.replayed_frames, driver.replayed_frames());
        let depth = self.replayed_frames.saturating_sub(before).min(driver.rollback_window());
        if depth > 0 {
            let last_kept_frame = self.frame.saturating_sub(depth);
            self.remove(app.local_mut(), |_, follower| follower.found_at > last_kept_frame);
        }
    }

    fn remove(&mut self, local: &mut World, is_stale: impl Fn(Entity, &Follower) -> bool) {
        for (_, follower) in self.followers.extract_if(.., |&target, it| is_stale(target, it)) {
            local.despawn_recursive(follower.entity);
            self.targets = None;
        }
    }
}
