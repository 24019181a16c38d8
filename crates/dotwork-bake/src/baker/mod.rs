//! The [`Baker`], through which a baker writes entities. Its methods that read the scene are in [`reads`].

mod reads;
mod table;
mod usage;

use std::fmt;

use dotwork_assets::{BlobStore, PrefabRef};
use dotwork_ecs::{Buffer, BufferElement, Bundle, Component, ComponentType, Entity};
use dotwork_ecs::{Failure, Result, World};
pub(crate) use reads::{Aspect, observe};
pub use usage::TransformUsage;
pub(crate) use usage::UsageCounts;

use crate::authoring::field::references::{EmbeddedPrefab, ObjectRef, StreamedPrefab};
use crate::authoring::scene::AuthoringScene;
use crate::baking::Baking;
use crate::session::assets::Assets;
use crate::session::records::{BakerRun, EntityRecord, Records, Slot};

/// Keeps an entity out of the output. Baking systems still see it.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[component(baking_only)]
pub struct BakingOnlyEntity;

/// Marks an extra entity, for baking systems. It names the primary entity of the same object.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[component(baking_only)]
pub struct ExtraEntityOf(pub Entity);

/// One baker's view of the scene, and its access to the entities of its object.
///
/// It may write to its object's primary entity and to the extra entities that it creates. It can
/// refer to other entities, but read no entity's components. All that it reads is recorded.
pub struct Baker<'a> {
    pub(crate) baking: &'a Baking,
    pub(crate) scene: &'a AuthoringScene,
    pub(crate) records: &'a Records,
    pub(crate) world: &'a mut World,
    pub(crate) assets: &'a mut Assets,
    /// The object's index in `scene`.
    pub(crate) index: usize,
    /// The extra entities of the baker's last run, in reverse order. Reusing them keeps their handles.
    pub(crate) spare: Vec<Entity>,
    pub(crate) run: BakerRun,
}

impl Baker<'_> {
    /// The primary entity of the object. An object is output only if its entity is asked for.
    pub fn entity(&mut self, usage: TransformUsage) -> Entity {
        self.request(self.slot(), usage)
    }

    /// The primary entity of any object, to refer to.
    pub fn entity_of(&mut self, object: ObjectRef, usage: TransformUsage) -> Entity {
        self.request(self.slot_of(object), usage)
    }

    /// The primary entity of any object, for a baking system to look at. Unlike
    /// [`entity_of`](Self::entity_of), this does not cause it to be output.
    pub fn baking_entity_of(&self, object: ObjectRef) -> Entity {
        self.records[self.slot_of(object)].node.entity
    }

    /// Creates another entity. It has the object's transform, and is in its section or prefab.
    pub fn extra_entity(&mut self, usage: TransformUsage) -> Entity {
        let mut node = EntityRecord::new(self.spare.pop().unwrap_or_else(|| self.world.spawn(())));
        node.requests.add(usage);
        // A spare entity is in the world, and has been emptied.
        _ = self.world.add(node.entity, ExtraEntityOf(self.records[self.slot()].node.entity));
        self.run.extras.push(node);
        node.entity
    }

    /// Makes a further request for the primary entity or one of this baker's extra entities.
    ///
    /// # Errors
    /// If it is another entity.
    pub fn add_usage(&mut self, entity: Entity, usage: TransformUsage) -> Result<()> {
        match self.extra_position(entity, "request a transform for")? {
            Some(at) => self.run.extras[at].requests.add(usage),
            None => _ = self.entity(usage),
        }
        Ok(())
    }

    /// The root of a prefab that is baked into this scene, once however many bakers ask for it.
    pub fn prefab(&mut self, prefab: &EmbeddedPrefab) -> Entity {
        let root = self.slot_of(ObjectRef(crate::authoring::read::prefab_root_id(prefab.file())));
        self.run.uncommon().prefabs.push(root);
        self.records[root].node.entity
    }

    /// A reference to a prefab that is baked to a file of its own, and loaded on request.
    pub fn streamed_prefab(&mut self, prefab: &StreamedPrefab) -> PrefabRef {
        self.run.uncommon().streamed.push(prefab.file().clone());
        PrefabRef::new(prefab.file().name())
    }

    /// The store that gives equal blobs one copy, across all bakers.
    pub fn blobs(&mut self) -> &mut BlobStore {
        &mut self.assets.blobs
    }

    /// Adds a component, or a tuple of them. No baker may have added any of them already.
    ///
    /// # Errors
    /// If the entity is not one of this baker's, or already has one of the types.
    pub fn add<B: Bundle>(&mut self, entity: Entity, bundle: B) -> Result<()> {
        self.extra_position(entity, "add to")?;
        let types = ComponentType::list::<B>();
        for &component in &types {
            if let Some(owner) = self.owner(entity, component) {
                let name = self.baking.bakers[owner].name;
                let message = format!("cannot add `{component}`: the baker `{name}` has added it");
                return Err(Failure::new(message));
            }
        }
        self.world.add(entity, bundle)?;
        self.run.added.extend(types.iter().map(|&component| (entity, component)));
        self.keep_chunk_values(entity, &types)
    }

    /// Replaces a component that this baker added.
    ///
    /// # Errors
    /// Unless this baker has added that type to the entity.
    pub fn set<T: Component>(&mut self, entity: Entity, value: T) -> Result<()> {
        self.check_added::<T>(entity, "set")?;
        self.world.set(entity, value)?;
        self.keep_chunk_values(entity, &[ComponentType::of::<T>()])
    }

    /// Appends to a buffer that this baker added.
    ///
    /// # Errors
    /// Unless this baker has added that type to the entity.
    pub fn append<T: BufferElement>(&mut self, entity: Entity, element: T) -> Result<()> {
        self.check_added::<Buffer<T>>(entity, "append to")?;
        self.world.get_mut::<Buffer<T>>(entity)?.push(element);
        Ok(())
    }

    /// Switches an enableable component that this baker added on or off.
    ///
    /// # Errors
    /// Unless this baker has added that type to the entity, and it is enableable.
    pub fn set_enabled<T: Component>(&mut self, entity: Entity, enabled: bool) -> Result<()> {
        self.check_added::<T>(entity, "toggle")?;
        Ok(self.world.set_enabled::<T>(entity, enabled)?)
    }

    /// Records the values of the chunk components among `written`, so that they stay with this entity.
    fn keep_chunk_values(&mut self, entity: Entity, written: &[ComponentType]) -> Result<()> {
        if written.iter().any(|component| component.is_per_chunk()) {
            self.assets.chunk_values.note(self.world, entity, |ty| written.contains(&ty))?;
        }
        Ok(())
    }

    fn slot(&self) -> Slot {
        self.records.order[self.index]
    }

    fn slot_of(&self, object: ObjectRef) -> Slot {
        self.records.find(object.id()).expect("a baker may not keep objects from another bake")
    }

    fn request(&mut self, slot: Slot, usage: TransformUsage) -> Entity {
        self.run.requests.push((slot, usage));
        self.records[slot].node.entity
    }

    /// Which of this baker's extra entities it is, or none for the primary one.
    fn extra_position(&self, entity: Entity, verb: &str) -> Result<Option<usize>> {
        if entity == self.records[self.slot()].node.entity {
            return Ok(None);
        }
        match self.run.extras.iter().rposition(|extra| extra.entity == entity) {
            Some(at) => Ok(Some(at)),
            None => Err(Failure::new(format!(
                "cannot {verb} another object's entity: a baker writes only to its own object's \
                 entity and to extra entities that it created"
            ))),
        }
    }

    /// The baker that added a component to one of this object's entities.
    fn owner(&self, entity: Entity, component: ComponentType) -> Option<usize> {
        // Asking the world first spares a baker with thousands of extra entities the search.
        let chunk = self.world.chunk_of(entity).ok()?;
        if !component.has_mark("temporary") && !chunk.types().any(|present| present == component) {
            return None;
        }
        let own = self.run.added.iter().rev().any(|&added| added == (entity, component));
        own.then_some(self.run.baker).or_else(|| self.records[self.slot()].owner(entity, component))
    }

    fn check_added<T: Component>(&self, entity: Entity, verb: &str) -> Result<()> {
        self.extra_position(entity, &format!("{verb} a component of"))?;
        let component = ComponentType::of::<T>();
        let why = match self.owner(entity, component) {
            Some(owner) if owner == self.run.baker => return Ok(()),
            Some(owner) => format!("the baker `{}` added it", self.baking.bakers[owner].name),
            None => "this baker has not added it".to_owned(),
        };
        Err(Failure::new(format!("cannot {verb} `{component}`: {why}")))
    }
}

impl fmt::Debug for Baker<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.baking.bakers[self.run.baker].name;
        write!(f, "Baker({name} on {:?})", self.scene.path(self.index))
    }
}
