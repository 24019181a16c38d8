//! One instance of a scene: its header, its section entities and their content.

use std::collections::HashMap;
use std::mem;
use std::sync::Arc;

use dotwork_app::files::FileStore;
use dotwork_describe::Describe;
use dotwork_ecs::{Entity, IncludeDisabled, IncludePrefabs, With, World};
use dotwork_math::Vec3;

use super::Pace;
use super::components::{
    BlockingLoad, FromSection, PostLoadCommands, RequestLoad, SceneSection, StreamingFocus,
};
use super::links::{SectionLinks, placeholder_target};
use super::prefabs::Prefabs;
use super::requests::{AutoLoad, LoadOptions, LoadState};
use super::staging::{Merged, Metadata, SectionJob, Staged};
use super::state::FilePath;
use super::streamer::Context;
use super::task::{Outcome, Progress};
use super::worklist::{Cache, SectionWorklist};
use crate::error::SceneErrorKind;
use crate::file::prefab_files::PrefabFile;
use crate::file::scene_file::SceneFile;
use crate::prefab::PrefabRef;
use crate::section::{Section, SectionBounds, SectionMetadata};

#[derive(Describe, Clone)]
pub(super) struct Instance {
    pub entity: Entity,
    pub path: FilePath,
    pub options: LoadOptions,
    /// The scene was requested since the last update in which its header was there.
    pub is_newly_requested: bool,
    /// The file, if it is open already.
    #[describe(skip, no_entities)]
    pub file: Option<SceneFile>,
    pub header: Progress<()>,
    /// In the file's order, so section 0 is first.
    pub sections: Vec<SectionSlot>,
    #[describe(skip)]
    pub worklist: Cache<SectionWorklist>,
}

#[derive(Describe, Clone)]
pub(super) struct SectionSlot {
    pub entity: Entity,
    pub number: u32,
    pub progress: Progress<Merged>,
}

impl SectionSlot {
    /// The section with this number, among those of an instance.
    pub fn find(sections: &[Self], number: u32) -> Option<&Self> {
        sections.binary_search_by_key(&number, |slot| slot.number).ok().map(|at| &sections[at])
    }

    pub fn merged(&self) -> Option<&Merged> {
        self.progress.loaded()
    }

    pub fn state(&self, world: &World) -> LoadState {
        self.progress.state(world.has::<RequestLoad>(self.entity))
    }

    /// Cancels the load, or destroys what it brought.
    fn unload(&mut self, world: &mut World) {
        if let Progress::Loaded(_) = mem::replace(&mut self.progress, Progress::Idle) {
            let tag = FromSection::new(self.entity);
            SectionLinks::disconnect(world, self.entity, |world, it| {
                world.try_get(it) == Some(&tag)
            });
            let tagged = world.select::<(With<FromSection>, IncludePrefabs, IncludeDisabled)>();
            if tagged.with_shared(tag).and_then(|tagged| world.despawn_all(tagged)).is_err() {
                // A linked group reaches outside the section, so whole chunks cannot go.
                let chunks =
                    world.chunks().filter(|chunk| chunk.get::<FromSection>() == Some(&tag));
                let entities: Vec<_> = chunks.flat_map(|chunk| chunk.entities()).copied().collect();
                entities.into_iter().for_each(|entity| _ = world.despawn(entity));
            }
        }
    }
}

impl Instance {
    pub fn update(&mut self, world: &mut World, prefabs: &mut Prefabs, context: &mut Context) {
        self.read_header(world, prefabs, context);
        if self.header.loaded().is_none() {
            return;
        }
        if mem::take(&mut self.is_newly_requested) && self.options.auto_load == AutoLoad::All {
            self.sections.iter().for_each(|section| self.request(world, section.entity));
            self.worklist.0 = None;
        }
        if self.options.auto_load == AutoLoad::ByDistance {
            self.request_by_distance(world, &context.foci);
        }
        let mut worklist = self.worklist.0.take().unwrap_or_else(|| {
            self.unload_unwanted(world);
            SectionWorklist::of(&self.sections, world)
        });
        let (mut from, errors) = (0, context.errors.len());
        while let Some(at) =
            worklist.next(from, context.slots.has_room(context.pace), &self.sections)
        {
            self.load_section(at, world, context);
            worklist.note(at, &self.sections[at], world);
            from = at + 1;
        }
        // Section 0 may have stayed only for a load that has now failed.
        self.worklist.0 = (context.errors.len() == errors).then_some(worklist);
    }

    pub fn sections_loading(&self) -> usize {
        let is_loading = |&at: &usize| self.sections[at].progress.is_loading();
        match &self.worklist.0 {
            Some(worklist) => worklist.due.iter().copied().filter(is_loading).count(),
            None => (0..self.sections.len()).filter(is_loading).count(),
        }
    }

    /// Offers its open file to later instances of the scene.
    pub fn share_file(&self, context: &mut Context) {
        if let (Progress::Loaded(()), Some(file)) = (&self.header, &self.file) {
            context.open_scenes.entry(self.path.key.clone()).or_insert_with(|| file.clone());
        }
    }

    /// Where this scene has a prefab, if its header has arrived and names it.
    pub fn prefab(&mut self, prefab: &PrefabRef, context: &Context) -> Option<PrefabFile> {
        self.header.loaded()?;
        let provided = context.provided_scenes.get(&self.path.key);
        reopen(&mut self.file, provided, &context.store, &self.path)
            .ok()?
            .prefabs
            .get(prefab)
            .cloned()
    }

    fn read_header(&mut self, world: &mut World, prefabs: &mut Prefabs, context: &mut Context) {
        let pace = if self.options.is_blocking { Pace::Blocking } else { context.pace };
        let FilePath { given, key } = &self.path;
        let outcome = self.header.advance(pace, &mut context.header_slots, given, || {
            let opened = self.file.as_ref().or(context.provided_scenes.get(key));
            let opened = opened.or(context.open_scenes.get(key)).cloned();
            let (path, types) = (given.clone(), context.types.clone());
            let store = context.store.clone();
            move || {
                let file = opened.map_or_else(|| SceneFile::open_in(&store, path), Ok)?;
                let metadata = Metadata::load(&file, &types)?;
                Ok((file, metadata))
            }
        });
        match outcome {
            Some(Ok((file, metadata))) => {
                self.create_sections(&file, metadata, world);
                prefabs.learn(&file);
                (self.header, self.file) = (Progress::Loaded(()), Some(file));
                self.share_file(context);
            }
            Some(Err(error)) => context.errors.push(error),
            None => {}
        }
    }

    fn create_sections(&mut self, file: &SceneFile, metadata: Metadata, world: &mut World) {
        let Metadata { chunks, external } = metadata;
        let arrivals = world.attach_chunks(chunks, |placeholder, _| placeholder);
        let number_of = |entity| world.try_get::<Section>(entity).map_or(0, |section| section.0);
        let mut described: HashMap<_, _> = arrivals.iter().map(|at| (number_of(at), at)).collect();
        for record in file.sections() {
            let (scene, number) = (self.entity, record.number);
            let entity = described.remove(&number).unwrap_or_else(|| world.spawn(()));
            world.remove::<(Section, SectionMetadata)>(entity);
            (world.add(entity, (SceneSection { scene, number }, SectionBounds(record.bounds))))
                .expect("the entity is alive, and these types are not shared");
            self.sections.push(SectionSlot { entity, number, progress: Progress::Idle });
        }
        let resolved = external.resolve(world, &self.sections);
        let mut resolve = |entity, _| match placeholder_target(entity) {
            Some(_) => resolved.get(&entity).copied().unwrap_or_default(),
            None => entity,
        };
        arrivals.iter().for_each(|entity| world.map_references(entity, &mut resolve));
        external.register(world, &self.sections, |at| arrivals.get(at));
        // Only a damaged file describes a section twice, or one that it lacks.
        let strays: Vec<_> = arrivals.iter().filter(|&at| !world.has::<SceneSection>(at)).collect();
        strays.into_iter().for_each(|stray| _ = world.despawn(stray));
    }

    /// A section entity that the game has destroyed stays unloaded.
    fn request(&self, world: &mut World, section: Entity) {
        _ = match self.options.is_blocking {
            true => world.add(section, (RequestLoad, BlockingLoad)),
            false => world.add(section, RequestLoad),
        };
    }

    /// Section 0, which the others need, and sections with nothing in space are always wanted.
    fn request_by_distance(&mut self, world: &mut World, foci: &[(Vec3, StreamingFocus)]) {
        for &SectionSlot { entity, number, .. } in &self.sections {
            let Some(&SectionBounds(bounds)) = world.try_get(entity) else { continue };
            let was_wanted = world.has::<RequestLoad>(entity);
            let is_near = |&(position, focus): &(Vec3, StreamingFocus)| {
                let margin = if was_wanted { focus.unload_distance } else { 0.0 };
                let reach = focus.load_distance.max(margin);
                bounds.distance_squared(position) <= reach * reach
            };
            match (was_wanted, number == 0 || bounds.is_empty() || foci.iter().any(is_near)) {
                (false, true) => self.request(world, entity),
                (true, false) => _ = world.remove::<(RequestLoad, BlockingLoad)>(entity),
                _ => continue,
            }
            self.worklist.0 = None;
        }
    }

    /// Section 0 goes last, and stays for as long as another is there or on its way.
    fn unload_unwanted(&mut self, world: &mut World) {
        let mut others_remain = false;
        for section in self.sections.iter_mut().rev() {
            if !(world.has::<RequestLoad>(section.entity) || section.number == 0 && others_remain) {
                section.unload(world);
            }
            others_remain |= matches!(section.progress, Progress::Loading(_) | Progress::Loaded(_));
        }
    }

    fn load_section(&mut self, group: usize, world: &mut World, context: &mut Context) {
        let (earlier, rest) = self.sections.split_at_mut(group);
        let (section, zero) = (&mut rest[0], earlier.first().map(|zero| zero.progress.loaded()));
        let is_blocking = world.has::<BlockingLoad>(section.entity);
        if let Some(None) = zero {
            let has_failed = matches!(earlier[0].progress, Progress::Failed(_));
            if is_blocking && !has_failed {
                world.remove::<BlockingLoad>(section.entity);
                let why = format!(
                    "section {} cannot block before section 0 is loaded, so it will load in the \
                     background\nhelp: make a blocking request for section 0 too",
                    section.number
                );
                context.errors.push(SceneErrorKind::Refused(why).at(Some(&self.path.given)));
            }
            return;
        }
        let pace = if is_blocking { Pace::Blocking } else { context.pace };
        let (entity, number, zero) = (section.entity, section.number, zero.flatten());
        let outcome = section.progress.advance(pace, &mut context.slots, &self.path.given, || {
            let commands = world.try_get::<PostLoadCommands>(entity).or(world.try_get(self.entity));
            let provided = context.provided_scenes.get(&self.path.key);
            let job = reopen(&mut self.file, provided, &context.store, &self.path).map(|file| {
                SectionJob {
                    file,
                    number,
                    zero_digest: zero.map(Merged::digest),
                    tag: FromSection::new(entity),
                    types: context.types.clone(),
                    commands: commands.cloned(),
                    systems: context.post_load.clone(),
                }
            });
            move || Staged::load(job?)
        });
        let Some(outcome) = outcome else { return };
        let merged = outcome.and_then(|staged| {
            staged.merge(world, &self.sections, group).map_err(|why| why.at(Some(&self.path.given)))
        });
        self.sections[group].progress = match merged {
            Ok(merged) => Progress::Loaded(merged),
            Err(error) => {
                context.errors.push(error.clone());
                Progress::failed(&error)
            }
        };
    }

    /// Withdraws every request and unloads all content, section 0 last.
    pub fn unload(&mut self, world: &mut World) {
        (self.options.auto_load, self.is_newly_requested) = (AutoLoad::Off, false);
        for section in self.sections.iter_mut().rev() {
            // A damaged save may have left any handle here.
            if world.contains(section.entity) {
                world.remove::<(RequestLoad, BlockingLoad)>(section.entity);
            }
            section.unload(world);
        }
    }

    /// Unloads, and destroys the scene and section entities too.
    pub fn remove(&mut self, world: &mut World) {
        self.unload(world);
        let mut all = Vec::from_iter(self.sections.iter().map(|it| it.entity).chain([self.entity]));
        all.retain(|&entity| world.contains(entity));
        all.into_iter().for_each(|entity| _ = world.despawn(entity));
    }

    /// `is_current` says that its worklist, if it has one, can be trusted.
    pub fn state(&self, world: &World, is_current: bool) -> LoadState {
        if self.header.loaded().is_none() {
            return self.header.state(true);
        }
        let fresh;
        let worklist = match self.worklist.0.as_ref().filter(|_| is_current) {
            Some(worklist) => worklist,
            None => {
                fresh = SectionWorklist::of(&self.sections, world);
                &fresh
            }
        };
        let is_asked = self.is_newly_requested && self.options.auto_load == AutoLoad::All;
        let is_loading = |&at: &usize| self.sections[at].progress.is_loading();
        match worklist.first_failed {
            Some(failed) => self.sections[failed].state(world),
            None if worklist.loaded == self.sections.len() => LoadState::Loaded,
            None if worklist.due.iter().any(is_loading) => LoadState::Loading,
            None if is_asked || worklist.due.len() + worklist.waiting.len() > 0 => {
                LoadState::Waiting
            }
            None if worklist.loaded > 0 => LoadState::PartlyLoaded,
            None => LoadState::Unloaded,
        }
    }

    /// Lets whatever failed be tried again.
    pub fn forget_failures(&mut self) {
        self.header.forget_failure();
        self.sections.iter_mut().for_each(|section| section.progress.forget_failure());
    }
}

/// The scene's file. It is not open yet in a world that came from a save.
fn reopen(
    file: &mut Option<SceneFile>,
    provided: Option<&SceneFile>,
    store: &Arc<dyn FileStore>,
    path: &FilePath,
) -> Outcome<SceneFile> {
    let known = file.as_ref().or(provided).cloned();
    Ok(file.insert(known.map_or_else(|| SceneFile::open_in(store, &path.given), Ok)?).clone())
}
