//! What a session remembers about each object and each run of a baker.

use std::hash::Hash;
use std::ops::{Index, IndexMut};

use dotwork_ecs::{ComponentType, Entity};
use foldhash::HashMap;

use super::pose::Pose;
use crate::authoring::field::references::AssetPath;
use crate::authoring::fingerprint::Fingerprint;
use crate::authoring::object::ObjectId;
use crate::authoring::scene::AuthoringScene;
use crate::baker::{Aspect, TransformUsage, UsageCounts};

/// An object's number in a session. Unlike its index in the scene, edits do not change it. Slots are
/// never reused.
pub(crate) type Slot = u32;

const ABSENT: u32 = u32::MAX;

/// What a session remembers about a primary or extra entity.
#[derive(Clone, Copy)]
pub(crate) struct EntityRecord {
    pub(crate) entity: Entity,
    pub(crate) requests: UsageCounts,
    /// A bit for each derived component, such as a transform, that the session has added.
    pub(crate) derived: u16,
}

impl EntityRecord {
    pub(crate) fn new(entity: Entity) -> Self {
        Self { entity, requests: UsageCounts::default(), derived: 0 }
    }
}

/// What a session remembers about one object.
pub(crate) struct Record {
    pub(crate) id: ObjectId,
    pub(crate) node: EntityRecord,
    pub(crate) parent: Option<Slot>,
    /// The root of the prefab that it is part of. This never changes.
    pub(crate) prefab: Option<Slot>,
    pub(crate) pose: Pose,
    /// Whether it moves, so that its children must follow.
    pub(crate) moves_children: bool,
    /// Whether its entity is turned by 180°, so that a camera or light that was authored along -Z
    /// faces +Z. Its children are turned back.
    pub(crate) is_turned: bool,
    /// The object that its entity has a parent link to.
    pub(crate) linked_to: Option<Slot>,
    /// How many children have a link to it.
    pub(crate) links: u32,
    /// In the order of the bakers.
    pub(crate) runs: Vec<BakerRun>,
}

impl Record {
    /// The baker that added a component to one of the object's entities.
    pub(crate) fn owner(&self, entity: Entity, component: ComponentType) -> Option<usize> {
        self.runs.iter().find(|run| run.added.contains(&(entity, component))).map(|run| run.baker)
    }

    /// The primary entity, and then the extra ones.
    pub(crate) fn entities(&self) -> impl Iterator<Item = Entity> {
        let extras = self.runs.iter().flat_map(|run| &run.extras);
        [&self.node].into_iter().chain(extras).map(|node| node.entity)
    }
}

/// All that one baker read and did for one object: enough to tell if it is stale, and to undo it.
pub(crate) struct BakerRun {
    pub(crate) baker: usize,
    /// The fingerprint of the authoring component, unless the baker failed.
    pub(crate) input: Option<Fingerprint>,
    pub(crate) reads: Vec<RecordedRead>,
    pub(crate) requests: Vec<(Slot, TransformUsage)>,
    pub(crate) added: Vec<(Entity, ComponentType)>,
    pub(crate) extras: Vec<EntityRecord>,
    pub(crate) uncommon: Option<Box<UncommonEffects>>,
}

/// The parts of a [`BakerRun`] that most runs lack.
#[derive(Default)]
pub(crate) struct UncommonEffects {
    pub(crate) files: Vec<AssetPath>,
    pub(crate) prefabs: Vec<Slot>,
    pub(crate) streamed: Vec<AssetPath>,
    pub(crate) table: Vec<super::table::TableEntry>,
}

impl BakerRun {
    pub(crate) fn new(baker: usize) -> Self {
        let (reads, requests, added, extras) = Default::default();
        Self { baker, input: None, reads, requests, added, extras, uncommon: None }
    }

    pub(crate) fn uncommon(&mut self) -> &mut UncommonEffects {
        self.uncommon.get_or_insert_default()
    }
}

/// Something that a baker read about an object, with a hash of the value that it found.
pub(crate) struct RecordedRead {
    pub(crate) slot: Slot,
    pub(crate) aspect: Aspect,
    pub(crate) found: Fingerprint,
}

/// The objects of the last scene.
#[derive(Default)]
pub(crate) struct Records {
    records: Vec<Record>,
    by_id: HashMap<ObjectId, Slot>,
    /// The slot of each index, and the index of each slot.
    pub(crate) order: Vec<Slot>,
    indices: Vec<u32>,
    /// A hash of each object, by index.
    summaries: Vec<Fingerprint>,
}

/// How a scene differs from the last one.
pub(super) struct SceneDiff {
    /// The indices of objects that are new or differ, in order.
    pub(super) changed: Vec<usize>,
    pub(super) removed: Vec<Slot>,
}

impl Records {
    pub(crate) fn find(&self, id: ObjectId) -> Option<Slot> {
        self.by_id.get(&id).copied()
    }

    /// Where an object is in the scene, unless it was removed.
    pub(crate) fn index_of(&self, slot: Slot) -> Option<usize> {
        Some(self.indices[slot as usize]).filter(|&index| index != ABSENT).map(|at| at as usize)
    }

    pub(crate) fn at(&self, index: usize) -> &Record {
        &self[self.order[index]]
    }

    pub(crate) fn in_order(&self) -> impl Iterator<Item = &Record> {
        self.order.iter().map(|&slot| &self[slot])
    }

    /// The indices of the objects that differ, unless one was added, removed or reordered. This is
    /// the fast path for the usual edit.
    fn edited_in_place(&self, scene: &AuthoringScene) -> Option<Vec<usize>> {
        const BLOCK: usize = 256;
        if scene.summaries.len() != self.summaries.len() {
            return None;
        }
        let blocks = scene.summaries.chunks(BLOCK).zip(self.summaries.chunks(BLOCK)).enumerate();
        (blocks.filter(|(_, (new, old))| new != old))
            .flat_map(|(block, (new, _))| block * BLOCK..block * BLOCK + new.len())
            .filter(|&index| scene.summaries[index] != self.summaries[index])
            .map(|index| (scene.objects[index].id == self.at(index).id).then_some(index))
            .collect()
    }

    /// Matches the records with the objects of `scene`, and makes one for each new object.
    ///
    /// This is the only work that a pass does for an unchanged object, so it compares runs of
    /// hashes in flat arrays, and looks an object up by its id only where a run ends.
    pub(super) fn align(
        &mut self,
        scene: &AuthoringScene,
        mut spawn: impl FnMut() -> Entity,
    ) -> SceneDiff {
        if let Some(changed) = self.edited_in_place(scene) {
            changed.iter().for_each(|&index| self.summaries[index] = scene.summaries[index]);
            return SceneDiff { changed, removed: Vec::new() };
        }
        let (mut order, mut changed) = (Vec::with_capacity(scene.objects.len()), Vec::new());
        let mut next = 0;
        self.by_id.reserve(scene.objects.len().saturating_sub(self.by_id.len()));
        self.records.reserve(scene.objects.len().saturating_sub(self.records.len()));
        while let Some(object) = scene.objects.get(order.len()) {
            let pairs = scene.summaries[order.len()..].iter().zip(&self.summaries[next..]);
            let same = pairs.take_while(|(new, old)| new == old).count();
            if same > 0 {
                order.extend_from_slice(&self.order[next..next + same]);
                next += same;
                continue;
            }
            let index = order.len();
            let fresh = self.records.len() as Slot;
            let slot = *self.by_id.entry(object.id).or_insert(fresh);
            order.push(slot);
            if slot == fresh {
                self.indices.push(ABSENT);
                self.records.push(Record {
                    id: object.id,
                    node: EntityRecord::new(spawn()),
                    parent: None,
                    prefab: scene.prefab_of(index).map(|root| order[root]),
                    pose: Pose::IDENTITY,
                    moves_children: false,
                    is_turned: false,
                    linked_to: None,
                    links: 0,
                    runs: Vec::new(),
                });
            }
            let before = self.index_of(slot);
            if before.is_none_or(|before| self.summaries[before] != scene.summaries[index]) {
                changed.push(index);
            }
            if let Some(before) = before {
                next = before + 1;
            }
        }
        let mut removed = Vec::new();
        if order != self.order {
            self.indices.fill(ABSENT);
            (0..).zip(&order).for_each(|(index, &slot)| self.indices[slot as usize] = index);
            removed.extend(self.order.iter().filter(|&&slot| self.index_of(slot).is_none()));
            removed.iter().for_each(|&slot| _ = self.by_id.remove(&self.records[slot as usize].id));
            self.order = order;
            self.summaries.clone_from(&scene.summaries);
        }
        changed.iter().for_each(|&index| self.summaries[index] = scene.summaries[index]);
        SceneDiff { changed, removed }
    }
}

impl Index<Slot> for Records {
    type Output = Record;

    fn index(&self, slot: Slot) -> &Record {
        &self.records[slot as usize]
    }
}

impl IndexMut<Slot> for Records {
    fn index_mut(&mut self, slot: Slot) -> &mut Record {
        &mut self.records[slot as usize]
    }
}

/// A set of pairs with a reference count for each, so that a pair stays until its last user removes it.
pub(crate) struct CountedPairs<Key, To>(HashMap<Key, HashMap<To, u32>>);

impl<Key, To> Default for CountedPairs<Key, To> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

impl<Key: Hash + Eq + Clone, To: Hash + Eq> CountedPairs<Key, To> {
    /// Raises or lowers the count of a pair, and says whether that added or removed the pair.
    pub(crate) fn count(&mut self, from: &Key, to: To, is_added: bool) -> bool {
        let targets = self.0.entry(from.clone()).or_default();
        let before = targets.remove(&to).unwrap_or(0);
        let after = if is_added { before + 1 } else { before - 1 };
        if after > 0 {
            targets.insert(to, after);
        } else if targets.is_empty() {
            self.0.remove(from);
        }
        before == 0 || after == 0
    }

    /// They come in any order, so a caller must sort them or not depend on their order.
    pub(crate) fn targets(&self, from: &Key) -> impl Iterator<Item = &To> + use<'_, Key, To> {
        self.0.get(from).map(HashMap::keys).unwrap_or_default()
    }
}
