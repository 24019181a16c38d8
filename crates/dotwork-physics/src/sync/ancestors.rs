//! Finds the bodies and colliders that an ancestor has moved, which their own chunks do not show.
//!
//! All of this only saves work. To visit a child whose ancestors have not changed does nothing, so a
//! step that starts afresh and visits every child gives the same bits.

use std::collections::HashSet;

use dotwork_ecs::{
    DidChange, Entity, IgnoreEnabled, IncludeDisabled, IncludePrefabs, IncludeSystems, With, World,
};
use dotwork_transform::{Children, LocalToWorld, LocalTransform, Parent, PostTransform};

use crate::body::Body;
use crate::simulation::Map;

/// All that the bodies and colliders below an entity read of its components.
#[derive(PartialEq)]
struct Placement {
    local: Option<LocalTransform>,
    post: Option<PostTransform>,
    /// It counts only if there is no local transform.
    matrix: Option<LocalToWorld>,
    parent: Option<Entity>,
    has_body: bool,
    /// An entity that loses its last child is forgotten.
    has_children: bool,
}

impl Placement {
    fn of(world: &World, entity: Entity) -> Self {
        let local = world.try_get(entity).copied();
        Self {
            local,
            post: world.try_get(entity).copied(),
            matrix: world.try_get(entity).copied().filter(|_| local.is_none()),
            parent: world.try_get::<Parent>(entity).map(|parent| parent.0),
            has_body: world.has::<Body>(entity),
            has_children: world.has::<Children>(entity),
        }
    }
}

/// Between two steps, each child that has an entry is *stale*, or else all its ancestors are *known*.
#[derive(Default)]
pub(super) struct Ancestors {
    /// How each known ancestor was when its descendants were last visited. Its own are known too.
    known: Map<Entity, Placement>,
    /// The children that the next step must visit. Some may have no body or collider.
    pub stale: Map<Entity, ()>,
}

impl Ancestors {
    /// Marks the descendants of each known ancestor that something else has changed since the last
    /// step. `logged` has those that gained or lost their children, destroyed ones included.
    pub fn find_changes(&mut self, world: &mut World, logged: &[Entity]) {
        type Written = (
            (DidChange<LocalTransform>, DidChange<PostTransform>, DidChange<LocalToWorld>),
            (DidChange<Parent>, Option<&'static LocalTransform>),
        );
        type Parents =
            (With<Children>, IncludeDisabled, IncludePrefabs, IncludeSystems, IgnoreEnabled);

        if self.known.is_empty() {
            return;
        }
        let mut doubtful = logged.to_vec();
        for chunk in world.query_filtered::<Written, Parents>().chunks() {
            let ((local, post, matrix), (parent, locals)) = chunk.columns;
            let has_moved = local.get() || post.get() || locals.is_none() && matrix.get();
            if has_moved || parent.get() || chunk.order_changed {
                doubtful.extend(chunk.entities);
            }
            // Much is moving that physics may have no part in, so the known ones are the shorter list.
            if doubtful.len() > self.known.len() {
                doubtful = self.known.keys().copied().collect();
                break;
            }
        }
        for entity in doubtful {
            if self.known.get(&entity).is_some_and(|old| *old != Placement::of(world, entity)) {
                self.mark_descendants(world, entity);
            }
        }
    }

    /// Makes all below an entity stale. It skips the branches that physics has no part in.
    pub fn mark_descendants(&mut self, world: &World, top: Entity) {
        let (mut next, mut waiting) = (Some(top), Vec::new());
        while let Some(entity) = next {
            if self.known.swap_remove(&entity).is_some() {
                for child in world.sources::<Parent>(entity) {
                    self.stale.insert(child, ());
                    waiting.push(child);
                }
            }
            next = waiting.pop();
        }
    }

    /// The chunks that have stale children, each named by its first entity.
    pub fn stale_chunks(&self, world: &World) -> HashSet<Entity> {
        let chunks = self.stale.keys().filter_map(|&child| world.chunk_of(child).ok());
        chunks.map(|chunk| chunk.entities()[0]).collect()
    }

    /// Call it once a step has visited these `children`, among which are all stale ones.
    pub fn remember(&mut self, world: &World, children: &[Entity]) {
        self.stale.clear();
        for &child in children {
            let mut next = world.try_get::<Parent>(child).map(|parent| parent.0);
            while let Some(ancestor) = next.filter(|it| !self.known.contains_key(it)) {
                let placement = Placement::of(world, ancestor);
                next = placement.parent;
                self.known.insert(ancestor, placement);
            }
        }
    }
}
