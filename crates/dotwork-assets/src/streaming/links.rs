//! References to the entities of another section, which is loaded and unloaded separately.
//!
//! While that section is not loaded, such a reference is the handle of a destroyed entity, and each
//! target has one of its own. So when the section arrives, its entities can be put in place of
//! those handles in the entities that hold them. The world would break a relationship's link to a
//! destroyed entity, so a link has a [`dormant`] form of that handle instead.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use dotwork_describe::Describe;
use dotwork_ecs::{Component, ComponentType, Entity, World};
use dotwork_math::Affine3;
use dotwork_transform::{Hierarchy, LocalToWorld, LocalTransform, Parent, PostTransform};

use super::scenes::SectionSlot;
use super::staging::{Merged, rebaked_error};
use crate::error::{SceneError, SceneErrorKind};
use crate::file::numbering::{group_and_number, stored_handle};
use crate::file::scene_file::SceneFile;

/// In a private world, a *placeholder* stands for an entity of another group. It is a stored handle whose
/// group counts down from this one, so it is far above the generations of that world's own entities.
const FIRST_PLACEHOLDER: usize = Entity::MAX_GENERATION as usize - 1;

/// The placeholder for entity `number` of another group of the file. The merge replaces it.
pub(super) fn placeholder(group: usize, number: u32) -> Entity {
    stored_handle(FIRST_PLACEHOLDER - group, number)
}

/// The group and number that a handle of a private world stands for, if it is a placeholder.
pub(super) fn placeholder_target(entity: Entity) -> Option<(usize, u32)> {
    let (group, number) =
        group_and_number(entity).filter(|&(group, _)| group > FIRST_PLACEHOLDER / 2)?;
    Some((FIRST_PLACEHOLDER - group, number))
}

/// The placeholder for a stored handle. That of a metadata entity has the number of its section.
pub(super) fn placeholder_for(stored: Entity, file: &SceneFile) -> Entity {
    let metadata = file.sections().len();
    let found = group_and_number(stored).and_then(|(group, number)| match group {
        _ if group == metadata => Some(placeholder(group, file.section_described_by(number)?)),
        _ => (group < metadata).then(|| placeholder(group, number)),
    });
    found.unwrap_or_default()
}

/// A handle that the world has never given out, and that stands for `entity`. It is its own inverse.
fn dormant(entity: Entity) -> Entity {
    Entity::from_parts(entity.index(), entity.generation() ^ (1 << 29))
}

/// On a section entity: what other sections refer to in this one.
#[derive(Component, Clone, Default)]
pub(super) struct SectionLinks {
    /// The digest of the stored section that the numbers come from.
    digest: u64,
    /// The handle that the referring entities (the *holders*) have for each target, by its number in the section.
    handles: BTreeMap<u32, Entity>,
    holders: BTreeSet<Entity>,
    orphans: Vec<Orphan>,
}

/// A child that stands in world space until its parent's section is loaded.
#[derive(Describe, Clone)]
struct Orphan {
    child: Entity,
    parent: Entity,
    /// The transform that it had under its parent.
    local: LocalTransform,
    post: Option<PostTransform>,
    /// The transform in world space that it was given instead.
    unparented: LocalTransform,
}

/// The references that lead out of a group that is being loaded.
#[derive(Default)]
pub(super) struct ExternalReferences {
    /// By the index of the section in the file.
    targets: BTreeMap<usize, Target>,
    /// The placeholders of section entities, each with the section's number.
    section_entities: BTreeMap<Entity, u32>,
}

#[derive(Default)]
struct Target {
    section: u32,
    digest: u64,
    numbers: BTreeSet<u32>,
    /// The entities that hold such references, by their positions among those that are merged.
    holders: BTreeSet<u32>,
}

impl ExternalReferences {
    /// Finds the placeholders in a private world that lead to the groups from `first_group` on.
    pub fn of(world: &mut World, file: &SceneFile, first_group: usize) -> Result<Self, SceneError> {
        let mut external = Self::default();
        for (holder, entity) in (0..).zip(Vec::from_iter(world.entities())) {
            world.map_references(entity, &mut |reference, _| {
                match placeholder_target(reference).filter(|&(group, _)| group >= first_group) {
                    Some((group, number)) if group < file.sections().len() => {
                        let target = external.targets.entry(group).or_default();
                        target.numbers.insert(number);
                        target.holders.insert(holder);
                    }
                    Some((_, section)) => _ = external.section_entities.insert(reference, section),
                    None => {}
                }
                reference
            });
        }
        for (&group, target) in &mut external.targets {
            (target.section, target.digest) = (file.sections()[group].number, file.digest(group)?);
        }
        Ok(external)
    }

    /// Refuses targets whose numbers mean other entities in the world than in the file.
    pub fn check(&self, world: &World, sections: &[SectionSlot]) -> Result<(), SceneErrorKind> {
        for target in self.targets.values() {
            let Some(slot) = SectionSlot::find(sections, target.section) else { continue };
            SectionLinks::check(world, slot, target.digest)?;
            if slot.merged().is_some_and(|it| it.has_numbers() && it.digest() != target.digest) {
                return Err(rebaked_error(target.section));
            }
        }
        Ok(())
    }

    /// The handle for each placeholder, which is dormant until `register` if its section is not
    /// loaded. The map is never iterated.
    pub fn resolve(&self, world: &mut World, sections: &[SectionSlot]) -> HashMap<Entity, Entity> {
        let mut resolved = HashMap::new();
        for (&stand_in, &section) in &self.section_entities {
            resolved
                .extend(SectionSlot::find(sections, section).map(|slot| (stand_in, slot.entity)));
        }
        for (&group, target) in &self.targets {
            let Some(slot) = SectionSlot::find(sections, target.section) else { continue };
            SectionLinks::change(world, slot.entity, |links, world| {
                links.digest = target.digest;
                for &number in &target.numbers {
                    let handle = links.handles.entry(number).or_insert_with(|| {
                        let loaded = slot.merged().and_then(|merged| merged.entity(number));
                        loaded.unwrap_or_else(|| destroyed_entity(world))
                    });
                    let is_absent = slot.merged().is_none() && !is_alive(world, *handle);
                    let handle = if is_absent { dormant(*handle) } else { *handle };
                    resolved.insert(placeholder(group, number), handle);
                }
            });
        }
        resolved
    }

    /// Tells each target's section who refers to it. `arrival` gives the entities that just merged.
    pub fn register(
        &self,
        world: &mut World,
        sections: &[SectionSlot],
        arrival: impl Fn(u32) -> Option<Entity>,
    ) {
        for target in self.targets.values() {
            let Some(slot) = SectionSlot::find(sections, target.section) else { continue };
            let holders: Vec<_> = target.holders.iter().filter_map(|&at| arrival(at)).collect();
            SectionLinks::change(world, slot.entity, |links, world| {
                // Holders come and go with their own sections. Dead ones are removed whenever the count doubles.
                if (links.holders.len() + holders.len()).ilog2()
                    > links.holders.len().max(1).ilog2()
                {
                    links.holders.retain(|&holder| is_alive(world, holder));
                    links.orphans.retain(|orphan| is_alive(world, orphan.child));
                }
                links.holders.extend(&holders);
                if slot.merged().is_some() {
                    return;
                }
                let absent = target.numbers.iter().filter_map(|number| links.handles.get(number));
                let absent = absent.filter(|&&at| !is_alive(world, at));
                let absent: BTreeSet<_> = absent.map(|&at| dormant(at)).collect();
                for &child in &holders {
                    world.map_references(child, &mut |handle, held_in| {
                        let wakes = !held_in.is_relationship() && absent.contains(&handle);
                        if wakes { dormant(handle) } else { handle }
                    });
                    if world.try_get::<Parent>(child).is_some_and(|link| absent.contains(&link.0)) {
                        let baked = world.try_get::<LocalToWorld>(child).map(|matrix| matrix.0);
                        let orphan = Orphan::unparent(world, child, baked);
                        links
                            .orphans
                            .extend(orphan.map(|it| Orphan { parent: dormant(it.parent), ..it }));
                    }
                }
            });
        }
    }
}

impl SectionLinks {
    /// Refuses a section that comes from a different bake than the references to it.
    pub fn check(world: &World, slot: &SectionSlot, digest: u64) -> Result<(), SceneErrorKind> {
        match world.try_get::<Self>(slot.entity) {
            Some(links) if links.digest != digest => Err(rebaked_error(slot.number)),
            _ => Ok(()),
        }
    }

    /// Points the references to a section's entities at those that have just merged.
    pub fn connect(world: &mut World, section: Entity, merged: &Merged) {
        if !world.has::<Self>(section) {
            return;
        }
        Self::change(world, section, |links, world| {
            let mut renamed = HashMap::new();
            // An entity that the game kept when its section went stays the target.
            for (&number, handle) in links.handles.iter_mut().filter(|it| !is_alive(world, *it.1)) {
                let new = merged.entity(number).unwrap_or(*handle);
                let old = std::mem::replace(handle, new);
                renamed.extend([(old, new), (dormant(old), new)]);
            }
            let rename = |old| renamed.get(&old).copied().unwrap_or(old);
            links.holders.retain(|&holder| is_alive(world, holder));
            for &holder in &links.holders {
                world.map_references(holder, &mut |old, _| rename(old));
            }
            for orphan in links.orphans.drain(..) {
                orphan.reparent(world, rename(orphan.parent));
            }
        });
    }

    /// Leaves the children of a section's entities where they are, and makes other links to them
    /// dormant, before `leaves` are destroyed.
    pub fn disconnect(world: &mut World, section: Entity, leaves: impl Fn(&World, Entity) -> bool) {
        if !world.has::<Self>(section) {
            return;
        }
        Self::change(world, section, |links, world| {
            let leaving = links.handles.values().copied().filter(|&target| leaves(world, target));
            let leaving: BTreeSet<_> = leaving.collect();
            let mut put_to_sleep = |handle, held_in: ComponentType| {
                let sleeps = held_in.is_relationship() && leaving.contains(&handle);
                if sleeps { dormant(handle) } else { handle }
            };
            for &child in &links.holders {
                if world.try_get::<Parent>(child).is_some_and(|link| leaves(world, link.0)) {
                    let matrix = world.world_matrix(child).ok();
                    links.orphans.extend(Orphan::unparent(world, child, matrix));
                }
                world.map_references(child, &mut put_to_sleep);
            }
        });
    }

    /// Lends a section's links together with the world, unless the section entity is gone.
    fn change(world: &mut World, section: Entity, change: impl FnOnce(&mut Self, &mut World)) {
        if is_alive(world, section) {
            let mut links = world.get_mut::<Self>(section).map(std::mem::take).unwrap_or_default();
            change(&mut links, world);
            _ = world.add(section, links);
        }
    }
}

impl Orphan {
    /// Takes a child's parent away, and leaves it at `matrix` if that is known.
    fn unparent(world: &mut World, child: Entity, matrix: Option<Affine3>) -> Option<Self> {
        let Parent(parent) = *world.try_get(child)?;
        let local = *world.try_get::<LocalTransform>(child)?;
        let post = world.try_get::<PostTransform>(child).copied();
        if let Some(matrix) = matrix {
            // Detaching the child from a temporary parent with this matrix splits the matrix into a
            // `LocalTransform` and a `PostTransform`.
            let stand_in = world.spawn(LocalToWorld(matrix));
            world.remove::<PostTransform>(child);
            _ = world.add(child, (LocalTransform::IDENTITY, Parent(stand_in)));
            _ = world.reparent_in_place(child, None);
            world.despawn(stand_in);
        }
        world.remove::<Parent>(child);
        Some(Self { child, parent, local, post, unparented: *world.try_get(child)? })
    }

    /// Puts the child back under its parent, unless the game has given it another. If the game has moved
    /// it meanwhile, it stays where it is in world space.
    fn reparent(&self, world: &mut World, parent: Entity) {
        if world.has::<Parent>(self.child) || !is_alive(world, parent) {
            return;
        }
        if world.try_get(self.child) != Some(&self.unparented) {
            _ = world.reparent_in_place(self.child, Some(parent));
            return;
        }
        _ = world.add(self.child, (self.local, Parent(parent)));
        match self.post {
            Some(post) => _ = world.add(self.child, post),
            None => _ = world.remove::<PostTransform>(self.child),
        }
    }
}

/// A handle that nothing else has, and that names no entity.
fn destroyed_entity(world: &mut World) -> Entity {
    let entity = world.spawn(());
    world.despawn(entity);
    entity
}

fn is_alive(world: &World, entity: Entity) -> bool {
    world.chunk_of(entity).is_ok_and(|chunk| !chunk.is_remnant())
}
