//! Finding the stale runs of bakers, undoing them, and running the bakers again.

use dotwork_ecs::{ComponentType, Entity, LinkedGroup};

use super::records::{BakerRun, RecordedRead, Slot};
use super::{BakeSession, remove_types};
use crate::authoring::field::references::AssetPath;
use crate::authoring::messages::quote;
use crate::authoring::object::{AuthoringComponent, Object};
use crate::authoring::scene::AuthoringScene;
use crate::baker::{Baker, observe};
use crate::error::catch;

impl BakeSession {
    /// Brings the bakers of the `dirty` objects, and of all that read them, up to date. Adds each
    /// object whose entities or requests change to `dirty`. Returns how many bakers ran.
    pub(super) fn run_bakers(&mut self, scene: &AuthoringScene, dirty: &mut Vec<Slot>) -> usize {
        let files = self.assets.refresh(&scene.source);
        dirty.sort_unstable();
        dirty.dedup();
        let mut to_check = dirty.clone();
        to_check.extend(dirty.iter().flat_map(|slot| self.dependents.targets(slot)));
        to_check.extend(files.iter().flat_map(|file| self.assets.readers.targets(file)));

        let mut count = 0;
        for index in self.indices(&to_check) {
            let slot = self.records.order[index];
            // All of an object's stale runs are undone before any baker runs, since a component that
            // one baker added before may now be added by another.
            let mut runs = std::mem::take(&mut self.records[slot].runs);
            let is_stale = |run: &mut BakerRun| self.is_stale(scene, index, run, &files);
            let stale: Vec<_> = runs.extract_if(.., is_stale).collect();
            self.records[slot].runs = runs;
            let mut spares: Vec<_> =
                stale.into_iter().map(|run| (run.baker, self.undo(slot, run, dirty))).collect();

            for baker in 0..self.baking.bakers.len() {
                let Some(component) = self.input(&scene.objects[index], baker) else { continue };
                if self.records[slot].runs.iter().all(|run| run.baker != baker) {
                    let spare = spares.iter_mut().find(|(owner, _)| *owner == baker);
                    let spare = spare.map(|(_, spare)| std::mem::take(spare)).unwrap_or_default();
                    self.run(scene, index, (baker, component), spare, dirty);
                    count += 1;
                }
            }
            spares.into_iter().flat_map(|(_, spare)| spare).for_each(|extra| self.destroy(extra));
        }
        count
    }

    /// Forgets an object that has left the scene.
    pub(super) fn remove(&mut self, slot: Slot, dirty: &mut Vec<Slot>) {
        for run in std::mem::take(&mut self.records[slot].runs) {
            self.undo(slot, run, dirty).into_iter().for_each(|extra| self.destroy(extra));
        }
        if let Some(parent) = self.records[slot].linked_to.take() {
            self.records[parent].links -= 1;
        }
        dirty.extend(self.records[slot].parent.into_iter().chain([slot]));
        self.destroy(self.records[slot].node.entity);
    }

    /// The component that a baker would bake.
    fn input<'a>(&self, object: &'a Object, baker: usize) -> Option<&'a AuthoringComponent> {
        object.enabled(self.baking.bakers[baker].ty)
    }

    fn is_stale(
        &self,
        scene: &AuthoringScene,
        index: usize,
        run: &BakerRun,
        files: &[AssetPath],
    ) -> bool {
        let input = self.input(&scene.objects[index], run.baker).map(|c| c.fingerprint());
        let has_changed = |read: &RecordedRead| {
            let index = self.records.index_of(read.slot);
            index
                .is_none_or(|index| observe(scene, &self.records, index, read.aspect) != read.found)
        };
        run.input.is_none()
            || run.input != input
            || run.reads.iter().any(has_changed)
            || run
                .uncommon
                .iter()
                .flat_map(|uncommon| &uncommon.files)
                .any(|file| files.contains(file))
    }

    fn run(
        &mut self,
        scene: &AuthoringScene,
        index: usize,
        (baker, component): (usize, &AuthoringComponent),
        spare: Vec<Entity>,
        dirty: &mut Vec<Slot>,
    ) {
        let Self { baking, records, world, assets, .. } = self;
        let (entry, run) = (&baking.bakers[baker], BakerRun::new(baker));
        let mut view = Baker { baking, scene, records, world, assets, index, spare, run };
        let result = catch(|| (entry.bake)(component, &mut view));
        let Baker { spare, mut run, .. } = view;
        let result = match result {
            Ok(result) => result.map_err(|error| error.to_string()),
            Err(message) => Err(format!("it panicked: {message}")),
        };
        match result {
            Ok(()) => run.input = Some(component.fingerprint()),
            Err(error) => {
                let object = quote(&scene.objects[index].name);
                let message = format!("the baker `{}` failed on {object}: {error}", entry.name);
                self.report(scene, index, component.place(), message);
            }
        }
        // A baker that failed keeps its extra entities, so that they survive a broken edit.
        match run.input {
            Some(_) => spare.into_iter().for_each(|extra| self.destroy(extra)),
            None => {
                run.extras.extend(spare.into_iter().rev().map(super::records::EntityRecord::new))
            }
        }
        let slot = self.records.order[index];
        run.extras.iter().for_each(|extra| self.spawned.own(extra.entity, slot));
        self.count_effects(slot, &run, true, dirty);
        let runs = &mut self.records[slot].runs;
        runs.reserve_exact(1);
        runs.insert(runs.partition_point(|other| other.baker < baker), run);
    }

    /// Undoes all that a run did. Returns its extra entities, emptied and in reverse order.
    fn undo(&mut self, slot: Slot, run: BakerRun, dirty: &mut Vec<Slot>) -> Vec<Entity> {
        self.count_effects(slot, &run, false, dirty);
        let primary = self.records[slot].node.entity;
        // What its types required goes too, unless another baker added that. If it is still required,
        // it comes back when the object's derived components are updated.
        let added = run.added.iter().filter(|added| added.0 == primary);
        let mut required = Vec::from_iter(added.flat_map(|added| added.1.required()));
        required.retain(|&ty| self.records[slot].owner(primary, ty).is_none());
        let is_added = |ty| run.added.contains(&(primary, ty)) || required.contains(&ty);
        self.dropping(|world| remove_types(world, &[primary], is_added));
        let extras: Vec<_> = run.extras.iter().rev().map(|extra| extra.entity).collect();
        self.dropping(|world| remove_types(world, &extras, |_| true));
        extras.into_iter().filter(|&extra| self.world.contains(extra)).collect()
    }

    /// Adds a run's requests and dependencies to the session's counts, or subtracts them.
    fn count_effects(&mut self, slot: Slot, run: &BakerRun, is_added: bool, dirty: &mut Vec<Slot>) {
        dirty.push(slot);
        for &(target, usage) in &run.requests {
            let requests = &mut self.records[target].node.requests;
            if is_added {
                requests.add(usage)
            } else {
                requests.remove(usage)
            }
            dirty.extend(Some(target).filter(|&target| target != slot));
        }
        for read in run.reads.iter().filter(|read| read.slot != slot) {
            self.dependents.count(&read.slot, slot, is_added);
        }
        let Some(uncommon) = &run.uncommon else { return };
        let prefab = self.records[slot].prefab;
        uncommon.files.iter().for_each(|file| _ = self.assets.readers.count(file, slot, is_added));
        uncommon
            .prefabs
            .iter()
            .for_each(|&root| _ = self.prefabs.embedded.count(&prefab, root, is_added));
        for file in &uncommon.streamed {
            self.prefabs.streamed.count(&prefab, file.clone(), is_added);
        }
        for entry in &uncommon.table {
            if self.table.entries.count(&prefab, entry.clone(), is_added) {
                self.table.built.take();
            }
        }
    }

    fn destroy(&mut self, entity: Entity) {
        // Destroying the group would destroy its members, whose objects may still be in the scene.
        self.world.remove::<LinkedGroup>(entity);
        self.dropping(|world| remove_types(world, &[entity], ComponentType::is_cleanup));
        self.dropping(|world| _ = world.despawn(entity));
        self.changed.iter_mut().for_each(|changed| changed.push(entity));
    }
}
