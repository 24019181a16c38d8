//! Finds what a step must look at, in time that follows what changed and not the size of the world.

use dotwork_ecs::{
    AnyOf, ChangeLog, Component, DidChange, Disabled, Entity, IgnoreEnabled, Prefab, With, World,
    kind,
};
use dotwork_terrain::Terrain;
use dotwork_transform::{Children, LocalToWorld, LocalTransform, Parent, PostTransform};

use super::ancestors::Ancestors;
use super::joints::JointIndex;
use crate::body::{Body, Velocity};
use crate::collider::Collider;
use crate::force::Force;
use crate::joint::Joint;
use crate::mesh::ColliderMesh;
use crate::simulation::Simulation;

/// The entities that have an entry.
type Tracked = (AnyOf<(Body, Collider)>, IgnoreEnabled);

/// What one step leaves for the next. It only saves work, so it is no part of the world's state.
#[derive(Default)]
pub(crate) struct Changes {
    /// It lists every entity that has ceased to be [`Tracked`] or lost a joint or a force, among others.
    members: ChangeLog<(Body, Collider, Joint, Force, Disabled, Prefab)>,
    parents: ChangeLog<Children>,
    pub(super) ancestors: Ancestors,
    pub(super) joints: JointIndex,
    /// The world's version in the step that last brought all this up to date.
    finished_at: Option<u64>,
    /// The entities that may have left since then. `None` stands for all, and then nothing is known
    /// of any ancestor either.
    leavers: Option<Vec<Entity>>,
}

/// The entities to compare with their entries, in the order of a query, on which Rapier's bits depend.
#[derive(Default)]
pub(super) struct Visits {
    pub all: Vec<Entity>,
    /// Those of them that have a parent.
    pub children: Vec<Entity>,
}

/// The entity's `T`, if that is enabled and the entity takes part in queries.
pub(super) fn active<T: Component<Kind: kind::Writable>>(
    world: &World,
    entity: Entity,
) -> Option<&T> {
    world.try_get::<T>(entity).filter(|_| {
        world.is_enabled::<T>(entity).unwrap_or(false)
            && !world.has::<Disabled>(entity)
            && !world.has::<Prefab>(entity)
    })
}

impl Changes {
    /// Starts a step of a simulation whose last was at the version `stepped_at`.
    pub(super) fn start(&mut self, world: &mut World, stepped_at: u64) {
        // They differ after a step that panicked, and for a resource that was replaced.
        let is_current = self.finished_at.take() == Some(stepped_at);
        self.leavers = match (self.members.read(world), self.parents.read(world)) {
            (Some(members), Some(parents)) if is_current => {
                self.ancestors.find_changes(world, parents);
                Some(members.to_vec())
            }
            _ => {
                self.ancestors = Ancestors::default();
                None
            }
        };
    }

    pub(super) fn finish(&mut self, stepped_at: u64) {
        self.finished_at = Some(stepped_at);
    }

    pub(super) fn leavers(&self) -> Option<&[Entity]> {
        self.leavers.as_deref()
    }

    /// The entities that may have gained, changed or lost an enabled `T`, or if `is_full` all that
    /// have or had one. `known` has those that had one. An entity may be listed twice.
    pub(super) fn written<T: Component>(
        &self,
        world: &mut World,
        is_full: bool,
        known: impl ExactSizeIterator<Item = Entity>,
    ) -> Vec<Entity> {
        let mut found = Vec::new();
        match is_full || known.len() == 0 {
            true => found.extend(known),
            false => found.extend(self.leavers().unwrap_or_default()),
        }
        for chunk in world.query_filtered::<DidChange<T>, (With<T>, IgnoreEnabled)>().chunks() {
            if is_full || chunk.order_changed || chunk.columns.get() {
                found.extend(chunk.entities);
            }
        }
        found
    }

    /// The entities of the chunks that something else has written since the last step, or that
    /// entities entered or left, and the stale children of other chunks.
    pub(super) fn visits(&self, world: &mut World, is_all_new: bool) -> Visits {
        type Settings = (DidChange<Body>, DidChange<Collider>, Geometry, DidChange<Velocity>);
        type Geometry = (DidChange<ColliderMesh>, DidChange<Terrain>);
        type Transforms =
            (DidChange<LocalTransform>, DidChange<PostTransform>, DidChange<LocalToWorld>);
        type Links = (Option<&'static LocalTransform>, Option<&'static Parent>, DidChange<Parent>);

        let (mut visits, stale_chunks) = (Visits::default(), self.ancestors.stale_chunks(world));
        for chunk in world.query_filtered::<(Settings, Transforms, Links), Tracked>().chunks() {
            let (
                (body, collider, (mesh, terrain), velocity),
                (local, post, matrix),
                (locals, parents, link),
            ) = chunk.columns;
            let has_moved = local.get() || post.get() || locals.is_none() && matrix.get();
            let was_set =
                body.get() || collider.get() || mesh.get() || terrain.get() || velocity.get();
            let is_relinked = parents.is_some() && (link.get() || self.leavers.is_none());
            let first = visits.all.len();
            if is_all_new || chunk.order_changed || was_set || has_moved || is_relinked {
                visits.all.extend(chunk.entities);
            } else if parents.is_some() && stale_chunks.contains(&chunk.entities[0]) {
                let is_stale = |child: &&Entity| self.ancestors.stale.contains_key(*child);
                visits.all.extend(chunk.entities.iter().filter(is_stale));
            }
            if parents.is_some() {
                visits.children.extend(&visits.all[first..]);
            }
        }
        visits
    }

    /// The entities that have an entry, but were destroyed or disabled, or lost both `Body` and
    /// `Collider`. The latest entry comes first. Every tracked entity must have an entry by now.
    pub(super) fn missing(&self, world: &mut World, simulation: &Simulation) -> Vec<Entity> {
        let tracked = world.query_filtered::<(), Tracked>();
        let is_missing = |&entity: &Entity| !tracked.matches_unfiltered(entity);
        let Some(leavers) = &self.leavers else {
            let surplus = simulation.entities().len().saturating_sub(tracked.count_unfiltered());
            return simulation.entities().rev().filter(is_missing).take(surplus).collect();
        };
        let missing = leavers.iter().copied().filter(is_missing);
        let mut missing: Vec<_> =
            missing.filter_map(|entity| Some((simulation.place_of(entity)?, entity))).collect();
        missing.sort_unstable();
        missing.dedup();
        missing.into_iter().rev().map(|(_, entity)| entity).collect()
    }
}
