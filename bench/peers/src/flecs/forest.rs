//! Trees that stand still. flecs has no transforms, so this is the `cascade` query of its manual,
//! with and without the change detection that skips a table.

use bench_harness::data::{Forest, Pose};
use bench_harness::{Contenders, Style::*, Workload::*};
use flecs_ecs::prelude::*;
use glam::Affine3;

use super::read;
use crate::components::*;
use crate::plain;

pub(super) const CONTENDERS: Contenders = &[
    (HierarchyChurn, Plain, |setup| Trees::new(true).churning(setup)),
    (HierarchyChurn, Plain, |setup| Trees::new(false).churning(setup)),
    (HierarchyTag, Plain, |setup| Trees::new(true).tagging(setup)),
    (HierarchyTag, Plain, |setup| Trees::new(false).tagging(setup)),
];

/// A node's transform and its parent's matrix. The third term, its own matrix, is only written.
type Node = (&'static Transform, Option<&'static WorldMatrix>);

struct Trees {
    /// It is made after the first trees, so that it need not match their tables one at a time.
    nodes: Option<Query<Node>>,
    detects_changes: bool,
    world: World,
}

impl Trees {
    fn new(detects_changes: bool) -> Self {
        Self { nodes: None, detects_changes, world: World::new() }
    }
}

impl Forest for Trees {
    type Handle = Entity;

    fn spawn(&mut self, pose: Pose, parent: Option<Entity>) -> Entity {
        // With the parent last, each parent makes one table and not three.
        let node = self.world.entity().set(transform(pose)).set(WorldMatrix(Affine3::IDENTITY));
        parent.map_or(node, |parent| node.child_of(parent)).id()
    }

    fn destroy(&mut self, root: Entity) {
        self.world.entity_from_id(root).destruct();
    }

    fn move_tag(&mut self, old: Option<Entity>, new: Entity) {
        if let Some(old) = old {
            self.world.entity_from_id(old).remove(Tag::id());
        }
        self.world.entity_from_id(new).add(Tag::id());
    }

    fn propagate(&mut self) {
        let detects_changes = self.detects_changes;
        let nodes = self.nodes.get_or_insert_with(|| {
            let mut builder = self.world.query::<Node>();
            builder.term_at(1).parent().cascade().with(WorldMatrix::id()).set_out().set_cached();
            if detects_changes {
                builder.detect_changes();
            }
            builder.build()
        });
        nodes.run(|mut table| {
            while table.next() {
                if detects_changes && !table.is_changed() {
                    table.skip();
                    continue;
                }
                let above = table.get_field::<WorldMatrix>(1).map(|parent| parent[0].0);
                let (locals, mut matrices) =
                    (table.field::<Transform>(0), table.field_mut::<WorldMatrix>(2));
                for (matrix, local) in matrices.as_mut_slice().iter_mut().zip(locals.as_slice()) {
                    plain::compose(matrix, local);
                    matrix.0 = above.map_or(matrix.0, |above| above * matrix.0);
                }
            }
        });
    }

    fn read(&mut self, node: Entity) -> Option<([f32; 12], bool)> {
        let node = self.world.try_get_alive(node)?;
        Some((read::<WorldMatrix>(node)?.0.to_cols_array(), node.has(Tag::id())))
    }

    fn count(&mut self) -> usize {
        self.world.count(Transform::id()) as usize
    }
}
