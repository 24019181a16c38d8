//! Noticing that the shape of the hierarchy may have changed, without looking at any entity.

use dotwork_ecs::{AnyOf, DidChange, IncludeDisabled, IncludePrefabs, IncludeSystems, With, World};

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

    /// Call it after acting on [`sees_change`](Self::sees_change), with what that gave.
    pub fn remember(&mut self, world: &World, saw_change: bool) {
        if saw_change {
            self.orders = Some(orders(world));
        }
        self.version = world.version();
    }
}

/// Whether any entity is, or has just been, a parent or a child.
pub(crate) fn has_links(world: &mut World) -> bool {
    !world.query_filtered::<(), (AnyOf<(Parent, Children, ListedUnder)>, Everything)>().is_empty()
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
