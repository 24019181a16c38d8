//! Local entities that move with a simulated entity, and go when it goes.

use std::collections::BTreeSet;

use dotwork_app::{App, RunningApp, SceneName, Stage};
use dotwork_ecs::{
    Component, Disabled, Entity, Filter, Group, IncludeDisabled, Lookup, Query, Result, Sim, World,
};
use dotwork_graphics::DrawnMatrix;
use dotwork_math::Vec3;
use dotwork_transform::{Children, Hierarchy, LocalToWorld, LocalTransform};

/// Keeps a local entity at a simulated entity, its target. The local entity needs a
/// [`LocalTransform`] and no parent. On an orbit camera, it moves the point that the camera circles.
/// The follower is destroyed with its children when the target is.
///
/// While a rollback could still bring the target back, the follower is only disabled. After a load or
/// a restart it stays if its target's handle exists there. A change of scene destroys it.
///
/// ```
/// use dotwork::prelude::*;
///
/// let mut app = App::new().start(&Options::default())?;
/// let orc = app.world_mut().spawn(Drawable::CAPSULE.at(LocalTransform::from_xyz(5.0, 0.0, 0.0)));
/// let arrow = Drawable::CONE.at(LocalTransform::IDENTITY);
/// let arrow = app.local_mut().spawn((arrow, Follow::new(orc).with_offset(Vec3::Y * 2.0)));
///
/// app.step(1)?;
/// assert_eq!(app.local().get::<LocalToWorld>(arrow)?.position(), vec3(5.0, 2.0, 0.0));
/// app.world_mut().despawn(orc);
/// app.step(1)?;
/// assert!(!app.local().contains(arrow));
/// # Ok::<(), Failure>(())
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Follow {
    /// The bits of the target's handle. As an `Entity`, instantiating a prefab would take it for a
    /// handle of the local world, and might rewrite it.
    target: u64,
    /// Where the follower is, from the target: along the world's axes, or the target's if it `turns`.
    pub offset: Vec3,
    /// Whether the follower takes the target's rotation too. Its scale is always its own.
    pub turns: bool,
}

impl Follow {
    /// Follows the position of this entity of the simulation.
    pub const fn new(target: Entity) -> Self {
        Self { target: target.to_bits(), offset: Vec3::ZERO, turns: false }
    }

    /// The same at an [`offset`](Self::offset).
    #[must_use]
    pub const fn with_offset(self, offset: Vec3) -> Self {
        Self { offset, ..self }
    }

    /// The same, but it [`turns`](Self::turns) with the target.
    #[must_use]
    pub const fn turning(self) -> Self {
        Self { turns: true, ..self }
    }

    /// The entity of the simulation that it follows.
    pub const fn target(&self) -> Entity {
        Entity::from_bits(self.target)
    }
}

/// The group of the local world that moves entities with a [`Follow`]. It runs after the other systems
/// of [`Simulation`](dotwork_ecs::groups::Simulation), and before cameras and transforms.
#[derive(Clone, Copy, Debug)]
pub struct Followers;

impl Group for Followers {}

pub(crate) fn move_followers<F: Filter>(
    matrices: Sim<Lookup<&LocalToWorld>>,
    drawn_matrices: Sim<Lookup<&DrawnMatrix>>,
    mut followers: Query<(&Follow, &mut LocalTransform), F>,
) {
    let job = followers.job().with((matrices.read(), drawn_matrices.read()));
    job.schedule_parallel(|(follow, transform), (matrices, drawn_matrices)| {
        let drawn = drawn_matrices.try_get(follow.target()).and_then(|drawn| drawn.0);
        let place = drawn.map(LocalToWorld).or_else(|| matrices.try_get(follow.target()).copied());
        let Some(place) = place else { return };
        let mut offset = follow.offset;
        if follow.turns {
            transform.rotation = place.rotation();
            offset = transform.rotation * offset;
        }
        transform.position = place.position() + offset;
    });
}

/// Marks a follower whose target is gone, while a rollback could still bring that back.
#[derive(Component, Clone)]
struct Orphan {
    /// The simulation's frame at which the target was first missed.
    since: u64,
    /// The follower and those of its descendants that were disabled for the wait.
    disabled: Vec<Entity>,
}

/// The scene in which the followers' targets were chosen.
#[derive(Default)]
struct FollowedScene(Option<SceneName>);

/// Has an app destroy the followers whose targets are gone.
pub(crate) fn remove_orphans(app: App) -> App {
    app.configure(|scene: FollowedScene| scene)
        .once(Stage::AfterSetup, |app| {
            app.state_mut::<FollowedScene>()?.0 = app.scene().cloned();
            Ok(())
        })
        // Local systems never find a follower without its target, and none that they make is drawn.
        .on(Stage::BeforeLocalUpdate, around_update)
        .on(Stage::AfterLocalUpdate, around_update)
        .on(Stage::AfterReplace, after_replace)
}

fn around_update(app: &mut RunningApp) -> Result {
    let window = app.rollback_window();
    let (simulation, local) = app.worlds_mut();
    check_targets(simulation, local, window)
}

/// This cannot wait for the next local update: the frame before that may give a missing target's
/// handle to a new entity.
fn after_replace(app: &mut RunningApp) -> Result {
    let scene = app.scene().cloned();
    let before = std::mem::replace(&mut app.state_mut::<FollowedScene>()?.0, scene);
    let is_same_scene = before.as_ref() == app.scene();
    let (simulation, local) = app.worlds_mut();
    if is_same_scene {
        return check_targets(simulation, local, 0);
    }
    for follower in local.query_filtered::<&Follow, IncludeDisabled>().entities() {
        local.despawn_recursive(follower);
    }
    Ok(())
}

/// Disables, enables or destroys each follower, by whether its target exists. `window` is the most
/// frames that a rollback can go back.
fn check_targets(simulation: &World, local: &mut World, window: u64) -> Result {
    let now = simulation.time().tick();
    let followers = local.query_filtered::<(Entity, &Follow, Option<&Orphan>), IncludeDisabled>();
    let changed: Vec<_> = (followers.iter())
        .map(|(follower, follow, orphan)| {
            (follower, is_alive(simulation, follow.target()), orphan.map(|orphan| orphan.since))
        })
        .filter(|&(_, has_target, since)| !has_target || since.is_some())
        .collect();
    for (follower, has_target, since) in changed {
        if !local.contains(follower) {
            continue;
        } else if has_target {
            resume(local, follower)?;
        } else if now >= since.unwrap_or(now) + window {
            local.despawn_recursive(follower);
        } else if since.is_none() {
            suspend(local, follower, now)?;
        }
    }
    Ok(())
}

/// A destroyed entity keeps its handle for as long as it has cleanup components.
fn is_alive(world: &World, entity: Entity) -> bool {
    world.chunk_of(entity).is_ok_and(|chunk| !chunk.is_remnant())
}

fn suspend(local: &mut World, follower: Entity, since: u64) -> Result {
    let (mut family, mut unvisited) = (BTreeSet::new(), vec![follower]);
    while let Some(entity) = unvisited.pop() {
        if is_alive(local, entity) && family.insert(entity) {
            let children = local.try_get::<Children>(entity).into_iter().flatten();
            unvisited.extend(children.map(|child| child.0));
        }
    }
    let disabled: Vec<_> = family.into_iter().filter(|&it| !local.has::<Disabled>(it)).collect();
    local.add_all(disabled.clone(), Disabled)?;
    local.add(follower, Orphan { since, disabled })?;
    Ok(())
}

fn resume(local: &mut World, follower: Entity) -> Result {
    let mut disabled = std::mem::take(&mut local.get_mut::<Orphan>(follower)?.disabled);
    disabled.retain(|&entity| local.contains(entity));
    local.remove_all::<Disabled>(disabled)?;
    local.remove::<Orphan>(follower);
    Ok(())
}
