//! Computes the poses of bodies and colliders from the current transforms. `LocalToWorld` would be
//! a frame late, and several steps may run in one frame.

use dotwork_ecs::{Entity, World};
use dotwork_math::{Affine3, Vec3, compose_affine, decompose_affine};
use dotwork_transform::{LocalToWorld, LocalTransform, Parent, PostTransform};

use crate::body::Body;
use crate::check::{self, Checked};
use crate::collider::Collider;
use crate::convert::Pose;
use crate::simulation::Map;

/// Computes poses in a world that does not change meanwhile. It caches the results for ancestors,
/// so that a whole hierarchy takes linear time.
pub(super) struct PoseCache<'w> {
    pub world: &'w World,
    /// The results of `walk_up` for ancestors, indexed by its `stops_at_body`.
    cache: [Map<Entity, Checked<PathToTop>>; 2],
    /// The entities that the current walk has passed.
    path: Vec<Entity>,
}

/// The result of walking up the hierarchy from an entity to `top`.
#[derive(Clone, Copy)]
struct PathToTop {
    /// Transforms from the entity's space to that of `top` if the walk stopped at a body, and
    /// otherwise to world space.
    matrix: Affine3,
    top: Entity,
    is_at_body: bool,
}

impl<'w> PoseCache<'w> {
    pub fn new(world: &'w World) -> Self {
        Self { world, cache: Default::default(), path: Vec::new() }
    }

    /// A body's pose in the world, and the remainder of its world matrix (such as its scale), which
    /// applies only to its colliders.
    pub fn of_body(&mut self, entity: Entity) -> Checked<(Pose, Affine3)> {
        let world = self.world;
        let (position, rotation, rest) = match world.try_get::<LocalTransform>(entity) {
            // These are exactly the bits that a step writes back, so the step's own output never
            // looks like an edit.
            Some(local) if !world.has::<Parent>(entity) => {
                let scale = Affine3::from_scale(Vec3::splat(local.scale));
                (local.position, local.rotation, with_post(world, entity, scale))
            }
            _ => {
                let (position, rotation, scale) =
                    decompose_affine(&self.walk_up(entity, false)?.matrix);
                (position, rotation, Affine3::from_scale(scale))
            }
        };
        check::vector("its position", position)?;
        check::rotation("its rotation", rotation)?;
        Ok((Pose { position, rotation }, rest))
    }

    /// The matrix from a collider's entity to the local space of its body, and the body's entity.
    /// If there is no body, the matrix is to world space.
    pub fn find_body(&mut self, entity: Entity) -> Checked<(Affine3, Option<Entity>)> {
        let PathToTop { matrix, top, is_at_body } = self.walk_up(entity, true)?;
        Ok((matrix, is_at_body.then_some(top)))
    }

    /// The highest ancestor whose transform affects the entity.
    pub fn root_of(&mut self, entity: Entity) -> Option<Entity> {
        self.walk_up(entity, false).ok().map(|to_top| to_top.top)
    }

    fn walk_up(&mut self, entity: Entity, stops_at_body: bool) -> Checked<PathToTop> {
        let (world, cache) = (self.world, &mut self.cache[usize::from(stops_at_body)]);
        if !world.has::<LocalTransform>(entity) && !world.has::<LocalToWorld>(entity) {
            return Err("it has no transform; give it a `LocalTransform`".into());
        }
        let (mut at, mut mark) = (entity, entity);
        let mut result = loop {
            let end = move |matrix, is_at_body| Ok(PathToTop { matrix, top: at, is_at_body });
            if stops_at_body && world.has::<Body>(at) {
                break end(Affine3::IDENTITY, true);
            }
            if let Some(known) = cache.get(&at) {
                break known.clone();
            }
            if !world.has::<LocalTransform>(at)
                && let Some(owned) = world.try_get::<LocalToWorld>(at)
            {
                break end(owned.0, false);
            }
            let Some(&Parent(parent)) = world.try_get(at) else {
                break end(local_matrix(world, at), false);
            };
            self.path.push(at);
            // Brent's cycle detection: in a loop the walk comes back to `mark`, which is moved
            // forward at each power of two.
            if parent == mark {
                break Err("its parents form a loop".into());
            }
            at = parent;
            if self.path.len().is_power_of_two() {
                mark = at;
            }
        };
        while let Some(below) = self.path.pop() {
            if let Ok(to_top) = &mut result {
                to_top.matrix *= local_matrix(world, below);
            }
            if below != entity {
                cache.insert(below, result.clone());
            }
        }
        result
    }
}

/// The pose and the scale of a collider whose entity has this matrix.
pub(crate) fn of_collider(collider: &Collider, matrix: Affine3) -> Checked<(Pose, Vec3)> {
    if !matrix.is_finite() {
        return Err("its transform, or an ancestor's, is not finite".into());
    }
    let own = compose_affine(collider.center, collider.rotation.normalize(), Vec3::ONE);
    let (position, rotation, scale) = decompose_affine(&(matrix * own));
    check::vector("its position", position)?;
    check::scale(collider.shape, scale)?;
    check::rotation("its rotation", rotation)?;
    Ok((Pose { position, rotation }, scale))
}

fn local_matrix(world: &World, entity: Entity) -> Affine3 {
    let local = world.try_get::<LocalTransform>(entity).unwrap_or(&LocalTransform::IDENTITY);
    with_post(world, entity, local.to_matrix())
}

fn with_post(world: &World, entity: Entity, matrix: Affine3) -> Affine3 {
    world.try_get::<PostTransform>(entity).map_or(matrix, |post| matrix * post.0)
}
