//! Entities that baking systems create.
//!
//! They belong to no object, so nothing tells which of them an edit affects. While any is output,
//! each pass therefore starts from an empty baking world, as a full bake does.

use dotwork_assets::Section;
use dotwork_ecs::{Entity, Prefab, World};
use dotwork_transform::Parent;
use foldhash::HashSet;

use super::output::{Requested, is_kept};
use super::records::{EntityRecord, Slot};
use super::{BakeSession, remove_types};
use crate::authoring::scene::AuthoringScene;
use crate::baker::BakingOnlyEntity;

#[derive(Default)]
pub(super) struct Spawned {
    /// Each entity that belongs to an object, with that object, at the index of its handle.
    owners: Vec<(Entity, Slot)>,
    /// Whether a system has created an entity, or destroyed one that was to be output.
    has_any: bool,
    /// Those that the last pass outputs, in the order of the world, each with its prefab's root.
    pub(super) output: Vec<(Entity, Option<Slot>)>,
    /// The same entities, for lookups.
    is_output: HashSet<Entity>,
}

impl Spawned {
    /// Notes that an entity is one of an object's.
    pub(super) fn own(&mut self, entity: Entity, slot: Slot) {
        let index = entity.index() as usize;
        self.owners.resize(self.owners.len().max(index + 1), (Entity::NULL, 0));
        self.owners[index] = (entity, slot);
    }

    fn owner(&self, entity: Entity) -> Option<Slot> {
        let owner = self.owners.get(entity.index() as usize);
        owner.filter(|owner| owner.0 == entity && !entity.is_null()).map(|owner| owner.1)
    }

    pub(super) fn is_output(&self, entity: Entity) -> bool {
        self.is_output.contains(&entity)
    }

    /// Notes whether a system has created or destroyed entities since the version `before`.
    pub(super) fn watch(&mut self, world: &World, before: u64) {
        let mut entered = world.chunks().filter(|chunk| chunk.order_version() > before);
        self.has_any = self.has_any
            || entered.any(|chunk| {
                chunk.is_remnant() && chunk.get::<Requested>().is_some()
                    || chunk.entities().iter().any(|&entity| self.owner(entity).is_none())
            });
    }

    /// The entities that systems have created, except for baking-only ones.
    fn candidates<'a>(&'a self, world: &'a World) -> impl Iterator<Item = Entity> + 'a {
        let chunks = world.chunks().filter(|chunk| {
            let has_content = chunk.types().any(is_kept) || chunk.types().next().is_none();
            has_content && !chunk.is_remnant() && chunk.get::<BakingOnlyEntity>().is_none()
        });
        chunks.flat_map(|chunk| chunk.entities()).copied().filter(|&it| self.owner(it).is_none())
    }
}

impl BakeSession {
    /// Empties the baking world if systems have changed which entities are output, and gives the
    /// objects that must then be baked again. Their entities keep their handles.
    pub(super) fn undo_systems(&mut self) -> Vec<Slot> {
        let has_lost = |world: &World| {
            world.chunks().any(|it| it.is_remnant() && it.get::<Requested>().is_some())
        };
        if !self.spawned.has_any
            || self.spawned.candidates(&self.world).next().is_none() && !has_lost(&self.world)
        {
            return Vec::new();
        }
        let all: Vec<_> = self.world.entities().collect();
        self.dropping(|world| remove_types(world, &all, |_| true));
        let created = all.iter().filter(|&&entity| self.spawned.owner(entity).is_none());
        created.for_each(|&entity| _ = self.world.despawn(entity));
        self.changed.iter_mut().for_each(|changed| changed.extend(&all));
        (self.spawned.has_any, self.assets.chunk_values) = Default::default();

        for slot in self.records.order.clone() {
            let record = &mut self.records[slot];
            record.runs.iter_mut().for_each(|run| run.input = None);
            if !self.world.contains(record.node.entity) {
                record.node.entity = self.world.spawn(());
                self.spawned.own(record.node.entity, slot);
            }
            record.node = EntityRecord { derived: 0, ..record.node };
        }
        self.records.order.clone()
    }

    /// Lists the created entities that are output. Each joins the section or prefab of its parent.
    pub(super) fn adopt_spawned(&mut self, scene: &AuthoringScene) {
        let found = self.spawned.has_any.then(|| self.spawned.candidates(&self.world).collect());
        let found: Vec<_> = found.unwrap_or_default();
        let prefab_root = self.records.order.first().copied().filter(|_| scene.is_prefab);
        let related = prefab_root.filter(|_| !found.is_empty()).map(|_| related(&mut self.world));
        let mut output = Vec::new();
        for &entity in &found {
            let parent_of = |&child: &Entity| Some(self.world.try_get::<Parent>(child)?.0);
            let mut ancestors =
                std::iter::successors(Some(entity), parent_of).take(found.len() + 1);
            let above = ancestors.find_map(|above| Some((above, self.spawned.owner(above)?)));
            let root = above.and_then(|(_, slot)| self.records[slot].prefab);
            let root = root.or(prefab_root.filter(|_| self.world.has::<Prefab>(entity)));
            // Systems run for each streamed prefab too. What has nothing to do with the prefab, such
            // as a summary of the level, must not come a second time when that is loaded.
            let is_wanted = match root {
                Some(root) => self.prefabs.used.contains(&root),
                None => related.as_ref().is_none_or(|related| related.contains(&entity)),
            };
            if !is_wanted {
                continue;
            }
            let section =
                above.and_then(|(above, _)| self.world.try_get::<Section>(above)).copied();
            if let Some(section) = section.filter(|_| !self.world.has::<Section>(entity)) {
                _ = self.world.add(entity, section);
            }
            if root.is_some() {
                _ = self.world.add(entity, Prefab);
            }
            output.push((entity, root));
        }
        self.spawned.is_output = output.iter().map(|&(entity, _)| entity).collect();
        self.spawned.output = output;
    }

    /// The created entities that are output, in order.
    pub(crate) fn spawned_entities(&self) -> impl Iterator<Item = Entity> {
        self.spawned.output.iter().map(|&(entity, _)| entity)
    }
}

/// The entities that refer to another, or that another refers to.
fn related(world: &mut World) -> HashSet<Entity> {
    let mut related = HashSet::default();
    for entity in Vec::from_iter(world.entities()) {
        world.map_references(entity, &mut |target, _| {
            related.extend([entity, target].into_iter().filter(|_| !target.is_null()));
            target
        });
    }
    related
}
