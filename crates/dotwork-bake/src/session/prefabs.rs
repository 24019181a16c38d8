//! Which prefabs are in use, and the linked groups of their roots.

use dotwork_ecs::{Entity, Linked, LinkedGroup, sorting};
use foldhash::{HashMap, HashSet};

use super::BakeSession;
use super::records::{CountedPairs, Slot};
use crate::authoring::field::references::AssetPath;
use crate::authoring::scene::AuthoringScene;

/// Bakers' references to prefabs. The key of each is the root of the prefab that the baker's object is
/// in, or `None` for the scene itself.
#[derive(Default)]
pub(super) struct Prefabs {
    pub(super) embedded: CountedPairs<Option<Slot>, Slot>,
    pub(super) streamed: CountedPairs<Option<Slot>, AssetPath>,
    /// The roots that references from the scene lead to, directly or not.
    pub(super) used: HashSet<Slot>,
}

impl BakeSession {
    /// Adds the objects of each prefab that comes into use, or goes out of it, to `dirty`.
    pub(super) fn find_used_prefabs(&mut self, scene: &AuthoringScene, dirty: &mut Vec<Slot>) {
        let mut waiting: Vec<_> = self.prefabs.embedded.targets(&None).copied().collect();
        waiting.extend(self.records.order.first().filter(|_| scene.is_prefab));
        let mut used = HashSet::default();
        while let Some(root) = waiting.pop() {
            if used.insert(root) {
                waiting.extend(self.prefabs.embedded.targets(&Some(root)));
            }
        }
        let roots = used.symmetric_difference(&self.prefabs.used);
        for root in roots.filter_map(|&root| self.records.index_of(root)) {
            dirty.extend(&self.records.order[root..scene.descendants(root).end]);
        }
        if used != self.prefabs.used {
            self.table.built.take();
        }
        self.prefabs.used = used;
    }

    /// Updates the `LinkedGroup` of each prefab's root. It runs after the baking systems, since they may
    /// keep entities out of the output.
    pub(super) fn link_prefabs(&mut self, scene: &AuthoringScene) {
        let mut spawned = HashMap::<_, Vec<Entity>>::default();
        self.spawned
            .output
            .iter()
            .for_each(|&(it, root)| spawned.entry(root).or_default().push(it));
        for root in self.indices(&Vec::from_iter(self.prefabs.used.iter().copied())) {
            let spawned = spawned.remove(&Some(self.records.order[root])).unwrap_or_default();
            let objects = (root..scene.descendants(root).end).map(|index| self.records.at(index));
            let members = objects.flat_map(|record| record.entities()).chain(spawned);
            let group: LinkedGroup = members.filter(|&e| self.is_output(e)).map(Linked).collect();
            let owner = self.records.at(root).node.entity;
            if self.is_output(owner) && self.world.try_get(owner) != Some(&group) {
                self.world.add(owner, group).expect("an entity that is output exists");
                self.changed.iter_mut().for_each(|changed| changed.push(owner));
            }
        }
    }

    /// The streamed prefabs that the output refers to, by name.
    pub(crate) fn streamed_prefabs(&self) -> Vec<AssetPath> {
        let prefabs = self.prefabs.used.iter().map(|&root| Some(root)).chain([None]);
        let files = prefabs.flat_map(|prefab| self.prefabs.streamed.targets(&prefab));
        let mut files: Vec<_> = files.cloned().collect();
        sorting::sort_by(&mut files, |a, b| a.name().cmp(b.name()).then_with(|| a.cmp(b)));
        files.dedup();
        files
    }
}
