//! Noticing that the shape of the hierarchy may have changed, without looking at any entity.

use dotwork_ecs::{DidChange, IncludeDisabled, IncludePrefabs, IncludeSystems, With, World};

use crate::links::ListedUnder;
use crate::{Children, Parent};

/// The filter that hides no entity. Links hold whether or not their ends are active.
pub(crate) type Everything = (IncludeDisabled, IncludePrefabs, IncludeSystems);

/// What one system last saw. It only saves work, so it is no part of the world's state.
#[derive(Debug, Default)]
pub(crate) struct ShapeWatch {
    orders: Option<[u64; 3]>,
    version: u64,
}

impl ShapeWatch {
    /// Whether a link was written, or a linked entity changed its chunk, since `remember`.
    pub fn sees_change(&self, world: &mut World) -> bool {
        let was_rewound = world.version() <= self.version;
        was_rewound || self.orders != Some(orders(world)) || was_any_link_written(world)
    }

    pub fn remember(&mut self, world: &World) {
        *self = Self { orders: Some(orders(world)), version: world.version() };
    }
}

fn orders(world: &World) -> [u64; 3] {
    [
        world.type_order_version::<Parent>(),
        world.type_order_version::<Children>(),
        world.type_order_version::<ListedUnder>(),
    ]
}

fn was_any_link_written(world: &mut World) -> bool {
    let links = world.query_filtered::<DidChange<Parent>, (With<Parent>, Everything)>();
    links.chunks().any(|chunk| chunk.columns.get())
}
