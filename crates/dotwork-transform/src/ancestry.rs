//! Computing one world matrix on demand, from an entity's ancestors.

use std::collections::HashMap;

use dotwork_ecs::{Entity, Error, Lookup, Mut, With, World, WriteGroups};
use dotwork_math::Affine3;

use crate::links::{Everything, is_alive};
use crate::long_chain::LongChain;
use crate::propagate::{local_matrix, product};
use crate::{HierarchyError, LocalToWorld, LocalTransform, Parent, PostTransform};

/// The lookups that [`world_matrix`] needs. It is a parameter of a system. A job gets one for the
/// argument `(a.0.read(), a.1.read(), a.2.read(), a.3.read())`.
pub type Ancestry<'w> = (
    Lookup<'w, &'static Parent>,
    Lookup<'w, &'static LocalTransform>,
    Lookup<'w, &'static PostTransform>,
    Lookup<'w, &'static LocalToWorld>,
);

/// [`Hierarchy::world_matrix`](crate::Hierarchy::world_matrix), for a system or a job.
///
/// A lookup cannot see write groups, so each entity with a [`LocalTransform`] counts as driven by
/// it.
///
/// # Errors
/// If `entity` has neither that nor a [`LocalToWorld`], or its parents form a loop.
///
/// ```
/// # use dotwork_ecs::*;
/// # use dotwork_transform::*;
/// let mut world = World::new();
/// let tank = world.spawn(LocalTransform::from_xyz(5.0, 0.0, 0.0));
/// let muzzle = world.spawn((LocalTransform::from_xyz(1.0, 0.0, 0.0), Parent(tank)));
/// world.run(|ancestry: Ancestry| -> Result {
///     assert_eq!(world_matrix(muzzle, &ancestry)?.translation.x, 6.0);
///     Ok(())
/// })?;
/// # Ok::<(), Failure>(())
/// ```
pub fn world_matrix(entity: Entity, ancestry: &Ancestry<'_>) -> Result<Affine3, HierarchyError> {
    let (parents, locals, posts, worlds) = ancestry;
    if !worlds.has(entity) {
        locals.get(entity)?;
    }
    // A destroyed entity has none of the four.
    let matters =
        |&of: &Entity| parents.has(of) || locals.has(of) || posts.has(of) || worlds.has(of);
    let chain = follow(entity, |child| parents.try_get(child).map(|link| link.0).filter(matters))?;
    let matrix = chain.iter().rev().fold(None, |above, &entity| {
        let local = locals.try_get(entity);
        let owned = local.is_none().then(|| worlds.try_get(entity)).flatten();
        Some(owned.map_or_else(|| below(above, local, posts.try_get(entity)), |owned| owned.0))
    });
    Ok(matrix.unwrap_or_default())
}

/// A chain of parents that is longer than this is remembered.
const SHORT_CHAIN: usize = 64;

/// The matrix that an update would give an entity now. A link to a dead entity counts as none.
pub(crate) fn matrix_of(world: &mut World, entity: Entity) -> Result<Affine3, HierarchyError> {
    check_alive(world, entity)?;
    let ancestors = std::iter::successors(Some(entity), |&child| parent_of(world, child));
    let chain: Vec<_> = ancestors.take(SHORT_CHAIN + 1).collect();
    if chain.len() <= SHORT_CHAIN {
        let under = |above, &lower| Some(matrix_under(world, above, lower));
        return Ok(chain.iter().rev().fold(None, under).unwrap_or_default());
    }
    if !world.has_resource::<LongChain>() {
        world.insert_left_out_resource(LongChain::default());
    }
    world.with_resource(|world, known: &mut LongChain| known.matrix(world, entity))?
}

pub(crate) fn check_alive(world: &World, entity: Entity) -> Result<(), Error> {
    if world.chunk_of(entity)?.is_remnant() { Err(Error::Remnant { entity }) } else { Ok(()) }
}

pub(crate) fn parent_of(world: &World, child: Entity) -> Option<Entity> {
    world.try_get::<Parent>(child).map(|link| link.0).filter(|&parent| is_alive(world, parent))
}

/// The world matrices of many entities, for which each ancestor is visited once.
#[derive(Default)]
pub(crate) struct Matrices {
    /// `None` for an entity in a loop of parents or below one.
    known: HashMap<Entity, Option<Affine3>>,
    chain: Vec<Entity>,
}

impl Matrices {
    pub fn get(&mut self, world: &mut World, entity: Entity) -> Option<Affine3> {
        self.chain.clear();
        let mut next = Some(entity);
        while let Some(new) = next.filter(|at| !self.known.contains_key(at)) {
            self.known.insert(new, None);
            self.chain.push(new);
            next = parent_of(world, new);
        }
        let mut matrix = match next {
            Some(met) => Some(self.known[&met]?),
            None => None,
        };
        for &lower in self.chain.iter().rev() {
            matrix = Some(matrix_under(world, matrix, lower));
            self.known.insert(lower, matrix);
        }
        matrix
    }
}

/// An entity and then its ancestors, nearest first.
pub(crate) fn follow(
    entity: Entity,
    parent_of: impl Fn(Entity) -> Option<Entity>,
) -> Result<Vec<Entity>, HierarchyError> {
    let mut chain = vec![entity];
    while let Some(parent) = parent_of(chain[chain.len() - 1]) {
        // Floyd's cycle detection: in a loop, the newest ancestor eventually equals the one halfway
        // along the chain.
        if parent == chain[chain.len() / 2] {
            return Err(HierarchyError::Loop(parent));
        }
        chain.push(parent);
    }
    Ok(chain)
}

pub(crate) fn matrix_under(world: &mut World, above: Option<Affine3>, entity: Entity) -> Affine3 {
    let owned = owned_matrix(world, entity);
    owned.unwrap_or_else(|| below(above, world.try_get(entity), world.try_get(entity)))
}

fn below(
    above: Option<Affine3>,
    local: Option<&LocalTransform>,
    post: Option<&PostTransform>,
) -> Affine3 {
    let matrix = local_matrix(local.unwrap_or(&LocalTransform::IDENTITY), post);
    above.map_or(matrix, |above| product(&above, &matrix))
}

/// The entity's world matrix, if other code than the transform systems writes it.
pub(crate) fn owned_matrix(world: &mut World, entity: Entity) -> Option<Affine3> {
    type IsDriven = (With<LocalTransform>, WriteGroups, Everything);
    let matrix = world.try_get::<LocalToWorld>(entity)?.0;
    (!world.query_filtered::<Mut<LocalToWorld>, IsDriven>().matches(entity)).then_some(matrix)
}
