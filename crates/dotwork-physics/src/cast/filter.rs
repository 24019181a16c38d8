//! Which colliders a query may find.

use dotwork_ecs::Entity;
use rapier3d::prelude as rapier;

use crate::collider::CollisionLayers;
use crate::convert::Owner;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Filter {
    pub layers: CollisionLayers,
    pub ignored: Entity,
    pub finds_triggers: bool,
}

impl Filter {
    pub const SOLID: Self =
        Self { layers: CollisionLayers::ALL, ignored: Entity::NULL, finds_triggers: false };

    pub fn accepts(&self, collider: &rapier::Collider) -> bool {
        let owner = Owner::of(collider);
        self.layers.intersects(CollisionLayers(collider.collision_groups().memberships.bits()))
            && (self.finds_triggers || !collider.is_sensor())
            && owner.collider != self.ignored
            && owner.body != self.ignored
    }
}

/// The builder methods of a query that has a field `filter`.
macro_rules! filter_methods {
    () => {
        /// Finds only colliders that are in one of these layers.
        pub const fn layers(mut self, layers: crate::CollisionLayers) -> Self {
            self.filter.layers = layers;
            self
        }

        /// Ignores one collider, or all the colliders of one body.
        pub const fn ignoring(mut self, entity: Entity) -> Self {
            self.filter.ignored = entity;
            self
        }

        /// Finds triggers too.
        pub const fn with_triggers(mut self) -> Self {
            self.filter.finds_triggers = true;
            self
        }
    };
}
pub(super) use filter_methods;
