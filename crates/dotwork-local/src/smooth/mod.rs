//! Drawing entities between the poses of their last two fixed steps.
//!
//! The world that moves them remembers each one's pose as a tick begins, and gives a `DrawnMatrix`
//! to all below it. Neither step depends on the frame rate or on the machine. The module `draw` then
//! writes those matrices for each picture.

mod draw;

use dotwork_app::App;
use dotwork_ecs::groups::{EndFixedStep, EndPresentation, FixedStep, Initialization, Presentation};
use dotwork_ecs::{
    Changed, Component, Entity, IncludeDisabled, IncludePrefabs, Lookup, OrderChanged, ParamSet,
    Query, Result, SystemConfig, SystemKey, SystemOptions, With, World,
};
use dotwork_graphics::DrawnMatrix;
use dotwork_transform::{Children, LocalTransform, Parent};

/// Draws an entity that moves in [`FixedStep`] between its last two poses, so that it moves evenly at
/// any frame rate. Its children go with it. The picture is then up to one step behind the simulation.
///
/// It writes the [`DrawnMatrix`] of the entity and of all below it. Its own value is left out of the
/// hash and of saves.
///
/// ```
/// use dotwork::prelude::*;
///
/// fn walk(walkers: Query<(&mut LocalTransform, &mut Smoothed)>) {
///     for (place, smoothed) in walkers {
///         place.position.x += 1.0;
///         if place.position.x > 100.0 {
///             place.position.x = 0.0;
///             smoothed.teleport();
///         }
///     }
/// }
///
/// let mut app = App::new().system(walk.in_group(groups::FixedStep)).start(&Options::default())?;
/// let walker = app.world_mut().spawn((LocalTransform::IDENTITY, Smoothed::default()));
/// app.tick(1.5 / 60.0)?; // Two ticks, and half of the third.
/// let drawn = app.world().get::<DrawnMatrix>(walker)?.0.unwrap();
/// assert_eq!(drawn.translation.x, 1.5);
/// # Ok::<(), Failure>(())
/// ```
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[component(left_out, require(InSmoothedBranch))]
#[cfg_attr(feature = "bake", derive(dotwork_bake::Authoring))]
pub struct Smoothed {
    /// Its pose as the last tick began, unless it has been teleported since or is newer than that.
    #[cfg_attr(feature = "bake", authoring(skip))]
    previous: Option<LocalTransform>,
    /// The entity that the pose was relative to, or null.
    #[cfg_attr(feature = "bake", authoring(skip))]
    parent: Entity,
}

impl Smoothed {
    /// Draws the entity just where it is until the next tick, so that it does not seem to fly there.
    /// Call it with any jump, and with any move that is made outside the fixed step.
    #[inline]
    pub fn teleport(&mut self) {
        self.previous = None;
    }
}

#[cfg(feature = "bake")]
impl dotwork_bake::Bake for Smoothed {
    fn bake(&self, baker: &mut dotwork_bake::Baker) -> Result {
        let entity = baker.entity(dotwork_bake::TransformUsage::Dynamic);
        baker.add(entity, *self)
    }
}

/// Marks an entity that is [`Smoothed`] or is below one, or that once was. The tag stays, so that
/// the entity's matrix is cleared when it has left the branch.
#[derive(Component, Clone, Copy, Default)]
#[component(require(DrawnMatrix))]
struct InSmoothedBranch;

/// Adds smooth drawing to both worlds of an app, which must have their transforms already.
pub(crate) fn smoothing_plugin(app: App) -> App {
    #[cfg(feature = "bake")]
    let app = dotwork_bake::AppBaking::authoring::<Smoothed>(app);
    app.plugin(add_bookkeeping)
        .local_plugin(add_bookkeeping)
        // This comes first, so that followers, cameras and the game's local systems see the result.
        .local_system(draw::smooth_simulation.in_group(Initialization).first())
        .local_system(at_end_of_frame(draw::smooth_own_world.require::<With<InSmoothedBranch>>()))
}

type Everywhere = (IncludeDisabled, IncludePrefabs);

fn add_bookkeeping(world: &mut World) -> Result {
    world.add_system(remember_poses.in_group(FixedStep).first().require::<With<Smoothed>>())?;
    // A child that a tick has made is marked in that tick. Marking moves it to another chunk, so
    // waiting for the end of the frame would make the order of entities depend on the frame rate.
    let mark = || mark_children.require::<(With<InSmoothedBranch>, Everywhere)>();
    let after_tick = mark().in_group(FixedStep).last().trailing();
    world.add_system(after_tick.after(SystemKey::of::<EndFixedStep>()))?;
    world.add_system(at_end_of_frame(mark().named("mark_late_children")))?;
    Ok(())
}

fn at_end_of_frame(system: SystemConfig) -> SystemConfig {
    system.in_group(Presentation).last().trailing().after(SystemKey::of::<EndPresentation>())
}

/// It is not left out, since it must run in replays too.
fn remember_poses(mut smoothed: Query<(&mut Smoothed, &LocalTransform, Option<&Parent>)>) {
    smoothed.schedule_parallel(|(smoothed, pose, parent)| {
        *smoothed = Smoothed { previous: Some(*pose), parent: target_of(parent) };
    });
}

#[inline(always)]
fn target_of(parent: Option<&Parent>) -> Entity {
    parent.map_or(Entity::NULL, |parent| parent.0)
}

/// What it takes to find the unmarked entities below those that may have gained a child or the mark.
type Branches<'w> = (
    Query<
        'w,
        &'static Children,
        (With<InSmoothedBranch>, Changed<Children>, OrderChanged, Everywhere),
    >,
    Lookup<'w, &'static Children>,
    Lookup<'w, &'static InSmoothedBranch>,
);

fn mark_children(mut parameters: ParamSet<(Branches<'_>, &mut World)>) -> Result {
    let (parents, children, marks) = parameters.p0()?;
    let unmarked_in = |list: &Children| {
        Vec::from_iter(list.iter().map(|child| child.0).filter(|&child| !marks.has(child)))
    };
    let mut unmarked = Vec::from_iter(parents.iter().flat_map(unmarked_in));
    // Each entity has one parent, so this ends even if parents form a loop.
    let mut next = 0;
    while let Some(&entity) = unmarked.get(next) {
        unmarked.extend(children.try_get(entity).into_iter().flat_map(unmarked_in));
        next += 1;
    }
    drop((parents, children, marks));
    if !unmarked.is_empty() {
        parameters.p1()?.add_all(unmarked, InSmoothedBranch)?;
    }
    Ok(())
}
