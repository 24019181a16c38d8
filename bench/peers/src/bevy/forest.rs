//! Trees that stand still, under bevy_transform with its optimisation for such trees.

use bench_harness::data::{Forest, Pose};
use bench_harness::{Contenders, Setup, Style::*, Workload::*};
use bevy_ecs::prelude::*;
use bevy_math::Quat;
use bevy_transform::components::{GlobalTransform, Transform};
use bevy_transform::systems::StaticTransformOptimizations;

use super::frames::{serial_schedule, start_pool, transforms};
use crate::components::Tag;

pub(super) const CONTENDERS: Contenders = &[
    (HierarchyChurn, Plain, |setup| Trees::new(setup).churning(setup)),
    (HierarchyTag, Plain, |setup| Trees::new(setup).tagging(setup)),
];

pub(super) fn spawn_node(world: &mut World, pose: Pose, parent: Option<Entity>) -> Entity {
    let transform = Transform {
        translation: pose.position.to_array().into(),
        rotation: Quat::from_array(pose.rotation),
        scale: [pose.scale; 3].into(),
    };
    match parent {
        Some(parent) => world.spawn((transform, ChildOf(parent))).id(),
        None => world.spawn(transform).id(),
    }
}

struct Trees {
    world: World,
    schedule: Schedule,
}

impl Trees {
    fn new(setup: Setup) -> Self {
        start_pool(setup);
        let (mut world, mut schedule) = (World::new(), serial_schedule());
        world.insert_resource(StaticTransformOptimizations::Enabled);
        schedule.add_systems(transforms());
        Self { world, schedule }
    }
}

impl Forest for Trees {
    type Handle = Entity;

    fn spawn(&mut self, pose: Pose, parent: Option<Entity>) -> Entity {
        spawn_node(&mut self.world, pose, parent)
    }

    fn destroy(&mut self, root: Entity) {
        self.world.despawn(root);
    }

    fn move_tag(&mut self, old: Option<Entity>, new: Entity) {
        if let Some(old) = old {
            self.world.entity_mut(old).remove::<Tag>();
        }
        self.world.entity_mut(new).insert(Tag);
    }

    fn propagate(&mut self) {
        self.schedule.run(&mut self.world);
        // As an app does after each frame. The lists of removed components would otherwise grow.
        self.world.clear_trackers();
    }

    fn read(&mut self, node: Entity) -> Option<([f32; 12], bool)> {
        let node = self.world.get_entity(node).ok()?;
        Some((node.get::<GlobalTransform>()?.affine().to_cols_array(), node.contains::<Tag>()))
    }

    fn count(&mut self) -> usize {
        self.world.query::<&Transform>().iter(&self.world).count()
    }
}
