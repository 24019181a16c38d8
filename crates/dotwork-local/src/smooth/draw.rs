//! Writing the matrices at which smoothed entities, and those below them, are drawn.
//!
//! A smoothed entity's matrix is made from its blended pose. The matrix that takes its `LocalToWorld`
//! to that one is its *shift*. All below it are drawn at their own `LocalToWorld` with the same shift,
//! so it does not matter what computed those.

use dotwork_ecs::{
    Cache, Entity, Lookup, Mut, ParamSet, Query, Result, Sim, StepFraction, SystemParam, Time,
    With, Without,
};
use dotwork_graphics::DrawnMatrix;
use dotwork_math::{Affine3, simd};
use dotwork_transform::{Children, LocalToWorld, LocalTransform, Parent, PostTransform};

use super::{InSmoothedBranch, Smoothed};

/// Frames that differ by less than this many seconds are the same frame.
const SAME_TIME: f64 = 1e-9;

/// How far the picture is ahead of the simulation's last frame. A rollback session runs frames of a
/// fixed length whatever the display's rate, so some pictures fall between two of them.
#[derive(Default)]
pub(super) struct Lead {
    seconds: f64,
    /// The simulation's unscaled time at the last picture.
    simulated: f64,
}

impl Lead {
    fn update(&mut self, local: Time, simulation: Time) -> f64 {
        let (shown, frame) = (f64::from(local.delta()), f64::from(simulation.delta()));
        let advance = simulation.elapsed() - self.simulated;
        self.simulated = simulation.elapsed();
        // Equal steps show that the two worlds are updated together, so nothing is left over. The
        // comparison is made at the precision that `delta` has.
        let is_in_step = (shown - f64::from(advance as f32)).abs() < SAME_TIME;
        let has_gone_back = advance < 0.0;
        self.seconds = match is_in_step || has_gone_back {
            true => 0.0,
            false => (self.seconds + shown - advance).min(frame).max(0.0),
        };
        self.seconds
    }
}

pub(super) fn smooth_simulation(
    time: Time,
    mut lead: Cache<Lead>,
    simulation: Sim<(Time, StepFraction, Drawing)>,
) -> Result {
    let (simulated, step, drawing) = simulation.into_inner();
    drawing.draw(step.after(lead.update(time.unscaled(), simulated.unscaled())))
}

pub(super) fn smooth_own_world(step: StepFraction, drawing: Drawing) -> Result {
    drawing.draw(step.get())
}

type Root = (
    Mut<'static, DrawnMatrix>,
    Option<&'static Smoothed>,
    Option<&'static LocalTransform>,
    Option<&'static PostTransform>,
);

#[derive(SystemParam)]
pub(super) struct Drawing<'w> {
    matrices: ParamSet<
        'w,
        (
            Query<'static, Root, (With<InSmoothedBranch>, Without<Parent>)>,
            Lookup<'static, &'static mut DrawnMatrix>,
        ),
    >,
    roots_with_children:
        Query<'w, Entity, (With<InSmoothedBranch>, With<Children>, Without<Parent>)>,
    with_parents: Query<'w, (Entity, &'static Parent), With<InSmoothedBranch>>,
    marks: Lookup<'w, &'static InSmoothedBranch>,
    children: Lookup<'w, &'static Children>,
    smoothed: Lookup<'w, &'static Smoothed>,
    poses: Lookup<'w, &'static LocalTransform>,
    posts: Lookup<'w, &'static PostTransform>,
    worlds: Lookup<'w, &'static LocalToWorld>,
    /// The entities that are yet to be drawn, each with its parent and that one's shift.
    pending: Cache<'w, Vec<(Entity, Entity, Option<Affine3>)>>,
}

impl Drawing<'_> {
    #[simd]
    fn draw(mut self, fraction: f32) -> Result {
        self.matrices.p0()?.schedule_parallel(move |(mut drawn, smoothed, pose, post)| {
            let matrix = DrawnMatrix(blend(smoothed, pose, post, Entity::NULL, fraction));
            // A write would make the renderer read the chunk again, even if all of it is at rest.
            if *drawn != matrix {
                *drawn = matrix;
            }
        });
        if self.with_parents.is_empty() {
            return Ok(());
        }

        let (mut matrices, pending) = (self.matrices.p1()?, &mut *self.pending);
        let push_children = |pending: &mut Vec<_>, parent: Entity, drawn: Option<Affine3>| {
            let Some(children) = self.children.try_get(parent) else { return };
            let shift = drawn.zip(self.worlds.try_get(parent));
            let shift =
                shift.map(|(drawn, own)| drawn * own.0.inverse()).filter(Affine3::is_finite);
            pending.extend(children.iter().map(|child| (child.0, parent, shift)));
        };
        let mut roots = self.roots_with_children.iter();
        let mut tops = self.with_parents.iter().filter(|(_, parent)| !self.marks.has(parent.0));
        pending.clear();
        loop {
            while let Some((entity, parent, shift)) = pending.pop() {
                let Some(&before) = matrices.try_get(entity) else { continue };
                let shifted = |of: Entity| {
                    let own = self.worlds.try_get(of)?.0;
                    Some(shift.map_or(own, |shift| shift * own))
                };
                let (smoothed, pose) = (self.smoothed.try_get(entity), self.poses.try_get(entity));
                let post = smoothed.and_then(|_| self.posts.try_get(entity));
                let drawn = match blend(smoothed, pose, post, parent, fraction) {
                    Some(blended) => shifted(parent).map(|above| above * blended),
                    // Without a local transform, it does not move with its parent.
                    None => shift.and(pose).and_then(|_| shifted(entity)),
                };
                if before.0 != drawn {
                    matrices.set(entity, DrawnMatrix(drawn))?;
                }
                push_children(pending, entity, drawn);
            }
            if let Some(root) = roots.next() {
                push_children(pending, root, matrices.try_get(root).and_then(|drawn| drawn.0));
            } else if let Some((top, parent)) = tops.next() {
                pending.push((top, parent.0, None));
            } else {
                return Ok(());
            }
        }
    }
}

/// The matrix from an entity's space to that of `parent` at this fraction of the step, if the entity
/// is smoothed and has moved under that parent.
#[inline(always)]
fn blend(
    smoothed: Option<&Smoothed>,
    pose: Option<&LocalTransform>,
    post: Option<&PostTransform>,
    parent: Entity,
    fraction: f32,
) -> Option<Affine3> {
    let (smoothed, to) = smoothed.zip(pose)?;
    let from = smoothed.previous.filter(|from| from != to && smoothed.parent == parent)?;
    let pose = LocalTransform {
        position: from.position.lerp(to.position, fraction),
        rotation: from.rotation.nlerp(to.rotation, fraction),
        scale: from.scale + (to.scale - from.scale) * fraction,
    };
    let matrix = pose.to_matrix();
    Some(post.map_or(matrix, |post| matrix * post.0))
}
