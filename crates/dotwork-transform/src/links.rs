//! Keeping each parent's child list in step with the children's links.
//!
//! After [`list_children`], every entity with a [`Parent`] has a living one, has an equal
//! [`ListedUnder`], and appears once in that parent's list. No list is empty.

use dotwork_ecs::{
    Absent, AnyOf, Cache, ChunkRef, Component, ComponentType, Entity, Filter, Result, With, World,
};

use crate::watch::{Everything, ShapeWatch};
use crate::{Child, Children, Parent};

/// The parent whose list has this entity. It is a cleanup component, so that the list can be
/// corrected after the link or the entity is gone.
#[derive(Component, Clone, Copy, Debug)]
#[component(cleanup)]
pub(crate) struct ListedUnder(Entity);

/// What differs between the links and the lists, in iteration order.
#[derive(Default)]
struct Differences {
    /// Children, each with the living parent whose list lacks it.
    joined: Vec<(Entity, Entity)>,
    /// Entities whose link was removed, or leads to nothing.
    unlinked: Vec<Entity>,
    /// Parents whose lists may name children that have left.
    left: Vec<Entity>,
}

pub(crate) fn list_children(world: &mut World, mut watch: Cache<ShapeWatch>) -> Result {
    let is_new = watch.sees_change(world);
    if is_new {
        let new = world.select::<(With<Parent>, Absent<ListedUnder>, Everything)>();
        world.add_all(new, ListedUnder(Entity::NULL))?;
        Differences::find(world).apply(world)?;
    }
    watch.remember(world, is_new);
    Ok(())
}

/// Whether the entity exists and was not destroyed.
pub(crate) fn is_alive(world: &World, entity: Entity) -> bool {
    world.chunk_of(entity).is_ok_and(|chunk| !chunk.is_remnant())
}

/// An entity of each chunk that passes a filter, for [`chunks_at`].
fn firsts<F: Filter>(world: &mut World) -> Vec<Entity> {
    let query = world.query_filtered::<(), (F, Everything)>();
    query.chunks().map(|chunk| chunk.entities[0]).collect()
}

fn chunks_at<'w>(world: &'w World, firsts: &[Entity]) -> impl Iterator<Item = ChunkRef<'w>> {
    firsts.iter().filter_map(|&first| world.chunk_of(first).ok())
}

impl Differences {
    fn find(world: &mut World) -> Self {
        let (firsts, world) = (firsts::<AnyOf<(Children, ListedUnder)>>(world), &*world);
        let mut found = Self::default();
        let (mut entries, mut listed_children) = (0, 0);
        // Siblings tend to be neighbours, so this saves most lookups.
        let mut known_parent = None;
        for chunk in chunks_at(world, &firsts) {
            if let Some(lists) = chunk.get::<Children>() {
                entries += lists.iter().map(|list| list.len()).sum::<usize>();
                if chunk.is_remnant() {
                    found.left.extend(chunk.entities());
                }
            }
            let Some(listed) = chunk.get::<ListedUnder>() else { continue };
            let links = chunk.get::<Parent>();
            for (row, (&child, &ListedUnder(old))) in
                chunk.entities().iter().zip(listed).enumerate()
            {
                listed_children += usize::from(!old.is_null());
                let new = links.map(|links| links[row].0);
                let has_list = || world.has::<Children>(old) && is_alive(world, old);
                if new == Some(old) && (new == known_parent || has_list()) {
                    known_parent = new;
                    continue;
                }
                found.left.extend(Some(old).filter(|old| !old.is_null()));
                match new.filter(|&parent| is_alive(world, parent)) {
                    Some(parent) => found.joined.push((child, parent)),
                    None => found.unlinked.push(child),
                }
            }
        }
        // A child that moved to another world left no remnant to say which list has it.
        if entries != listed_children {
            let parents =
                chunks_at(world, &firsts).filter(|chunk| chunk.get::<Children>().is_some());
            found.left.extend(parents.flat_map(|chunk| chunk.entities()));
        }
        found.left.sort_unstable();
        found.left.dedup();
        found
    }

    fn apply(self, world: &mut World) -> Result {
        for &child in &self.unlinked {
            world.remove::<(Parent, ListedUnder)>(child);
        }
        for &(child, parent) in &self.joined {
            world.set(child, ListedUnder(parent))?;
        }
        for &parent in &self.left {
            let Ok(list) = world.get_mut::<Children>(parent) else { continue };
            let mut list = std::mem::take(list);
            let is_here = |listed: &ListedUnder| listed.0 == parent;
            list.retain(|child| world.try_get(child.0).is_some_and(is_here));
            world.set(parent, list)?;
        }
        for &(child, parent) in &self.joined {
            if world.has::<Children>(parent) {
                world.get_mut::<Children>(parent)?.push(Child(child));
            } else {
                world.add(parent, Children::from([Child(child)]))?;
            }
        }
        for &parent in &self.left {
            if world.try_get::<Children>(parent).is_some_and(|list| list.is_empty()) {
                world.remove::<Children>(parent);
            }
        }
        Ok(())
    }
}

/// The links that no list has yet, as sorted pairs of parent and child.
pub(crate) fn unlisted_links(world: &mut World) -> Vec<(Entity, Entity)> {
    let (firsts, mut unlisted) = (firsts::<With<Parent>>(world), Vec::new());
    for chunk in chunks_at(world, &firsts) {
        // Only `list_children` writes `ListedUnder`. So if the links in a chunk are older than
        // that, it has seen them all.
        let listed_at = chunk.change_version(ComponentType::of::<ListedUnder>());
        if chunk.change_version(ComponentType::of::<Parent>()) < listed_at {
            continue;
        }
        let (links, listed) =
            (chunk.get::<Parent>().unwrap_or_default(), chunk.get::<ListedUnder>());
        for (row, (&child, link)) in chunk.entities().iter().zip(links).enumerate() {
            if listed.is_none_or(|listed| listed[row].0 != link.0) {
                unlisted.push((link.0, child));
            }
        }
    }
    unlisted.sort_unstable();
    unlisted
}
