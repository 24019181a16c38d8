//! The system that brings [`Navigation`] up to date with the components, in each step.

use std::sync::Arc;

use dotwork_assets::Name;
use dotwork_ecs::{
    DidChange, Disabled, Entity, IncludeDisabled, Jobs, Local, Lookup, Mut, Query, ResMut, Result,
    SystemParam,
};
use dotwork_math::{Affine3, Vec3};
use dotwork_transform::{
    Ancestry, LocalToWorld, LocalTransform, Parent, PostTransform, world_matrix,
};

use super::check::{self, Checked};
use super::flow::{FieldPlan, PlacedField};
use super::link::PlacedLink;
use super::navigation::NavSources;
use super::obstacle::PlacedObstacle;
use super::path::Changes;
use super::{Faults, FlowField, NavLink, NavObstacle, Navigation, Path};
use crate::NavMesh;

/// Whether anything that places an obstacle with no parent was written since the last step.
type Writes = (
    DidChange<NavObstacle>,
    DidChange<LocalTransform>,
    DidChange<PostTransform>,
    DidChange<LocalToWorld>,
);

/// The components that navigation follows from.
#[derive(SystemParam)]
pub(super) struct Components<'w> {
    meshes: Query<'w, &'static NavMesh>,
    obstacles: Query<'w, (&'static NavObstacle, Option<&'static Parent>, Writes)>,
    links: Query<'w, (Entity, &'static NavLink)>,
    fields: Query<'w, (Entity, &'static FlowField)>,
    ancestry: Ancestry<'w>,
    inactive: Lookup<'w, &'static Disabled>,
}

/// `faulty` lists the entities whose bad values have been reported.
pub(super) fn update_navigation(
    mut navigation: ResMut<Navigation>,
    components: Components,
    mut paths: Query<Mut<Path>, IncludeDisabled>,
    mut faulty: Local<Vec<Entity>>,
    names: Lookup<&Name>,
    jobs: Jobs,
) -> Result {
    let (old, mut faults) = (&navigation.sources, Faults::default());
    let meshes = match components.meshes.iter().eq(old.meshes.iter()) {
        true => old.meshes.clone(),
        false => Arc::new(components.meshes.iter().cloned().collect()),
    };
    let sources = NavSources {
        meshes,
        obstacles: components.obstacles(&old.obstacles, faulty.is_empty(), &mut faults),
        links: shared(components.links(&mut faults), &old.links),
        fields: shared(components.fields(&old.fields, &mut faults), &old.fields),
    };
    let has_same_links = Arc::ptr_eq(&sources.links, &old.links);
    let is_same = has_same_links
        && Arc::ptr_eq(&sources.meshes, &old.meshes)
        && Arc::ptr_eq(&sources.obstacles, &old.obstacles)
        && Arc::ptr_eq(&sources.fields, &old.fields);

    navigation.prepare(jobs.pool());
    if !is_same {
        let new = navigation.updated(sources, jobs.pool());
        // A link that is replaced by an equal one leaves the version as it is, but has another entity.
        if (new.version() != navigation.version() || !has_same_links)
            && !paths.is_empty_unfiltered()
        {
            let (changes, new) = (Changes::between(&new, &navigation), new.clone());
            paths.schedule_parallel(move |mut path| {
                if changes.outdate(&path, &new) {
                    path.set_stale();
                }
            });
        }
        *navigation = new;
    }
    faults.keep_new(&mut faulty);
    faults.into_result(&names)
}

/// The old list if the new one is equal to it.
fn shared<T: PartialEq>(new: Vec<T>, old: &Arc<Vec<T>>) -> Arc<Vec<T>> {
    if new == **old { old.clone() } else { Arc::new(new) }
}

impl Components<'_> {
    /// An entity's matrix now, which `LocalToWorld` gets only after the fixed steps.
    fn matrix(&self, entity: Entity) -> Checked<Affine3> {
        world_matrix(entity, &self.ancestry).map_err(|error| error.to_string())
    }

    /// `had_no_faults` says that `old` lists every obstacle of the last step.
    fn obstacles(
        &self,
        old: &Arc<Vec<PlacedObstacle>>,
        had_no_faults: bool,
        faults: &mut Faults,
    ) -> Arc<Vec<PlacedObstacle>> {
        let chunks = || {
            self.obstacles.chunks().map(|chunk| {
                let (_, parents, (obstacle, local, post, matrix)) = &chunk.columns;
                let was_written = obstacle.get() || local.get() || post.get() || matrix.get();
                (!was_written && !chunk.order_changed && parents.is_none(), chunk)
            })
        };
        let is_all_still =
            chunks().all(|(is_still, _)| is_still) && self.obstacles.count() == old.len();
        if had_no_faults && is_all_still && old.iter().all(|old| !old.is_lagging) {
            return old.clone();
        }
        let mut all = Vec::new();
        for (is_still, chunk) in chunks() {
            all.extend(
                chunk
                    .rows
                    .iter()
                    .map(|row| (chunk.entities[row], (chunk.columns.0[row], is_still))),
            );
        }
        let place = |entity, (obstacle, is_still): (NavObstacle, bool)| {
            let old = old.binary_search_by_key(&entity, |old| old.entity).ok().map(|at| &old[at]);
            let seen = match old.filter(|_| is_still) {
                Some(old) => old.seen,
                None => obstacle.solid(&self.matrix(entity)?)?,
            };
            // While it moves, its hole may lag behind.
            let old = old.filter(|old| {
                old.seen != seen && seen.distance_from(&old.cut) <= obstacle.tolerance
            });
            Ok(PlacedObstacle {
                entity,
                cut: old.map_or(seen, |old| old.cut),
                seen,
                is_lagging: old.is_some(),
            })
        };
        shared(place_all(all, "obstacle", faults, place), old)
    }

    fn links(&self, faults: &mut Faults) -> Vec<PlacedLink> {
        let place = |entity, link: &NavLink| {
            Ok(PlacedLink { entity, link: link.placed(&self.matrix(entity)?)? })
        };
        place_all(self.links.iter().collect(), "link", faults, place)
    }

    fn fields(&self, old: &[PlacedField], faults: &mut Faults) -> Vec<PlacedField> {
        let place = |entity, field: &FlowField| {
            field.check()?;
            let goals = if field.goals.is_empty() { &[entity][..] } else { &field.goals };
            let seen: Vec<Vec3> = goals
                .iter()
                .filter(|&&goal| !self.inactive.has(goal))
                .filter_map(|&goal| Some(self.matrix(goal).ok()?.translation))
                .collect();
            seen.iter().try_for_each(|&goal| check::vector("the position of a goal", goal))?;
            let old = old.binary_search_by_key(&entity, |old| old.entity).ok().map(|at| &old[at]);
            let old = old.filter(|old| {
                let is_near = |(now, then): (&Vec3, &Vec3)| now.distance(*then) <= field.tolerance;
                old.seen != seen
                    && old.plan.goals.len() == seen.len()
                    && seen.iter().zip(&old.plan.goals).all(is_near)
            });
            let goals = old.map_or(&seen, |old| &old.plan.goals).clone();
            Ok(PlacedField {
                entity,
                plan: FieldPlan { goals, filter: field.filter, reach: field.reach },
                seen,
            })
        };
        place_all(self.fields.iter().collect(), "flow field", faults, place)
    }
}

/// What `place` makes of each component that has no bad value, in the order of their entities.
fn place_all<C, T>(
    mut components: Vec<(Entity, C)>,
    what: &'static str,
    faults: &mut Faults,
    place: impl Fn(Entity, C) -> Checked<T>,
) -> Vec<T> {
    components.sort_by_key(|&(entity, _)| entity);
    let placed = |(entity, component)| {
        place(entity, component).map_err(|why| faults.add(what, entity, why)).ok()
    };
    components.into_iter().filter_map(placed).collect()
}
