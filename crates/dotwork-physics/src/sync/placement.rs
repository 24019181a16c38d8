//! Where bodies and colliders are, by the transforms as they are now. `LocalToWorld` would be a
//! frame late, and several steps may run in a frame.

use dotwork_ecs::{Entity, World};
use dotwork_math::{Affine3, Vec3, compose_affine, decompose_affine};
use dotwork_transform::{LocalToWorld, LocalTransform, Parent, PostTransform};

use crate::check::{self, Checked};
use crate::convert::Pose;
use crate::simulation::Map;
use crate::{Body, Collider};

/// Finds places in a world that does not change meanwhile. It remembers those of ancestors, so that
/// a whole hierarchy takes time in proportion to its size.
pub(super) struct Places<'w> {
    pub world: &'w World,
    /// What climbs from ancestors found, by whether they stop at a body.
    found: [Map<Entity, Checked<Climb>>; 2],
    /// The entities of the climb in hand.
    path: Vec<Entity>,
}

/// The way up from an entity.
#[derive(Clone, Copy)]
struct Climb {
    /// It leads to the own space of `top` if that is a body at which the climb stopped, and otherwise
    /// to the world.
    matrix: Affine3,
    top: Entity,
    is_at_body: bool,
}

impl<'w> Places<'w> {
    pub fn new(world: &'w World) -> Self {
        Self { world, found: Default::default(), path: Vec::new() }
    }

    /// A body's pose in the world, and the rest of its world matrix, which only its colliders take on.
    pub fn of_body(&mut self, entity: Entity) -> Checked<(Pose, Affine3)> {
        let world = self.world;
        let (position, rotation, rest) = match world.try_get::<LocalTransform>(entity) {
            // These are the very bits that a step writes back, so its own work never looks like an edit.
            Some(local) if !world.has::<Parent>(entity) => {
                let scale = Affine3::from_scale(Vec3::splat(local.scale));
                (local.position, local.rotation, with_post(world, entity, scale))
            }
            _ => {
                let (position, rotation, scale) =
                    decompose_affine(&self.climb(entity, false)?.matrix);
                (position, rotation, Affine3::from_scale(scale))
            }
        };
        check::vector("its position", position)?;
        check::rotation("its rotation", rotation)?;
        Ok((Pose { position, rotation }, rest))
    }

    /// The entity of a collider's body, with the matrix from the collider's entity to that one's own
    /// space. With no body, the matrix leads to the world.
    pub fn find_body(&mut self, entity: Entity) -> Checked<(Affine3, Option<Entity>)> {
        let Climb { matrix, top, is_at_body } = self.climb(entity, true)?;
        Ok((matrix, is_at_body.then_some(top)))
    }

    /// The highest ancestor whose transform places the entity.
    pub fn root_of(&mut self, entity: Entity) -> Option<Entity> {
        self.climb(entity, false).ok().map(|climb| climb.top)
    }

    fn climb(&mut self, entity: Entity, stops_at_body: bool) -> Checked<Climb> {
        let (world, found) = (self.world, &mut self.found[usize::from(stops_at_body)]);
        if !world.has::<LocalTransform>(entity) && !world.has::<LocalToWorld>(entity) {
            return Err("it is nowhere; give it a `LocalTransform`".into());
        }
        let (mut at, mut mark) = (entity, entity);
        let mut climb = loop {
            let end = move |matrix, is_at_body| Ok(Climb { matrix, top: at, is_at_body });
            if stops_at_body && world.has::<Body>(at) {
                break end(Affine3::IDENTITY, true);
            }
            if let Some(known) = found.get(&at) {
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
            // Brent's test: in a loop, the walker comes back to a mark that it moves ever more seldom.
            if parent == mark {
                break Err("its parents form a loop".into());
            }
            at = parent;
            if self.path.len().is_power_of_two() {
                mark = at;
            }
        };
        while let Some(below) = self.path.pop() {
            if let Ok(climb) = &mut climb {
                climb.matrix *= local_matrix(world, below);
            }
            if below != entity {
                found.insert(below, climb.clone());
            }
        }
        climb
    }
}

/// The pose and the scale of a collider whose entity has this matrix.
pub(super) fn of_collider(collider: &Collider, matrix: Affine3) -> Checked<(Pose, Vec3)> {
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
