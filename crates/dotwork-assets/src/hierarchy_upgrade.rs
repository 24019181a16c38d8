//! The hierarchy in files of format 1, which gave each child a cleanup component of its own.

use dotwork_ecs::{
    Component, ComponentType, Entity, IncludeDisabled, IncludePrefabs, IncludeSystems, With, World,
};

use crate::layer::{Format1Upgrade, StoredLayer};

/// The parent whose list had the entity. The world now works that out from the lists.
#[derive(Component, Clone)]
#[component(cleanup)]
struct ListedUnder(Entity);

inventory::submit!(
    StoredLayer::new("dotwork-assets")
        .with_types(ComponentType::list::<ListedUnder>)
        .with_format_1(Format1Upgrade {
            world: remove_all,
            child_correction: |_, _| None,
            commands: |_, _| {}
        })
);

fn remove_all(world: &mut World) {
    type Holders = (With<ListedUnder>, IncludePrefabs, IncludeDisabled, IncludeSystems);
    let removed = world.remove_all::<ListedUnder>(world.select::<Holders>());
    removed.expect("the query is of this world");
}
