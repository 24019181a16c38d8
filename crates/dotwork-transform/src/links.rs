//! Making sure that each [`Parent`] is listed before the matrices are computed.

use dotwork_ecs::{
    Cache, ChangeLog, Entity, IncludeDisabled, IncludePrefabs, IncludeSystems, Result, With, World,
};

use crate::Parent;

/// The filter that hides no entity. Links hold whether or not their ends are active.
pub(crate) type Everything = (IncludeDisabled, IncludePrefabs, IncludeSystems);

/// Lists the links that were written in place, and removes those that lead to nothing, such as to an
/// entity that stayed behind in another world. Their entities become roots.
pub(crate) fn list_children(world: &mut World, mut log: Cache<ChangeLog<Parent>>) -> Result {
    world.update_links();
    let leads_nowhere = |world: &World, child: Entity| {
        world.try_get::<Parent>(child).is_some_and(|link| !world.contains(link.0))
    };
    let mut roots: Vec<_> = match log.read(world) {
        Some(changed) => changed.iter().copied().filter(|&it| leads_nowhere(world, it)).collect(),
        None => {
            let all = world.query_filtered::<(), (With<Parent>, Everything)>().entities();
            all.into_iter().filter(|&child| leads_nowhere(world, child)).collect()
        }
    };
    if !roots.is_empty() {
        // The order must not depend on whether the log gave a list.
        roots.sort_unstable();
        world.remove_all::<Parent>(roots)?;
    }
    Ok(())
}

/// Whether the entity exists and was not destroyed.
pub(crate) fn is_alive(world: &World, entity: Entity) -> bool {
    world.chunk_of(entity).is_ok_and(|chunk| !chunk.is_remnant())
}
