//! The renderer's own copy of the worlds that it draws, chunk by chunk. Only chunks that were
//! written are read again.

mod allocator;
mod bounds;
mod changes;
mod chunk;
mod detail;
mod instances;
mod rows;

use std::sync::Arc;

use dotwork_ecs::{ChunkRef, Component, ComponentType, Disabled, Prefab, World};
use dotwork_graphics::{
    DetailLevel, DrawSettings, DrawTable, Drawn, DrawnMatrix, Environment, FacesBackward, Graphics,
    Hidden, LampExposure, Light, LocalBounds, Look, Tint,
};
use dotwork_math::{Aabb, Affine3};
use dotwork_transform::LocalToWorld;

pub use self::allocator::{Allocation, CELL_BYTES, PageAllocator};
pub use self::bounds::{BoxLanes, TOLERANCE};
use self::changes::{Stale, WatchedColumns};
use self::chunk::ChunkUpdate;
pub use self::chunk::{RenderChunk, shown_matrix};
use self::detail::ChunkDetail;
pub use self::rows::{LANES, RowMask};
use crate::assets::{Assets, Registries};
use crate::error::Warnings;

/// The least number of chunks that is worth a job.
pub const JOB_BATCH: usize = 8;

/// What is drawn together: a world, and perhaps the local world that goes with it.
#[derive(Clone, Copy)]
pub struct Worlds<'w> {
    pub main: &'w World,
    pub local: Option<&'w World>,
}

impl<'w> Worlds<'w> {
    /// Each world, with whether it is the local one.
    pub fn iter(self) -> impl Iterator<Item = (&'w World, bool)> {
        std::iter::once((self.main, false)).chain(self.local.map(|local| (local, true)))
    }
}

/// The index of a chunk in `Scene::slots`. The slots of the two worlds are interleaved.
fn slot_index(chunk: ChunkRef, is_local: bool) -> usize {
    chunk.slot() * 2 + usize::from(is_local)
}

/// The renderer's state for one of a world's chunk slots.
#[derive(Default)]
struct ChunkSlot {
    row_stamp: Option<u64>,
    /// The last call of `sync` that found it.
    last_sync: u64,
    has_lighting: bool,
    watch: WatchedColumns,
    /// Only a chunk that is drawn has one.
    chunk: Option<Box<RenderChunk>>,
}

pub struct PlacedLight {
    pub light: Light,
    pub transform: Affine3,
    /// Its [`LampExposure`], or 1.
    pub exposure: f32,
}

pub struct Scene {
    slots: Vec<ChunkSlot>,
    /// The slots that are drawn, in the worlds' order.
    drawn: Vec<usize>,
    sync_count: u64,
    /// The component types that were bound to material properties at the last sync.
    override_types: Vec<ComponentType>,
    /// The registry to use for a world that has none.
    built_ins: Arc<Graphics>,
    pub assets: Assets,
    pub allocator: PageAllocator,
    pub lights: Vec<PlacedLight>,
    pub environment: Environment,
    /// Increases whenever a drawn chunk changes, appears or disappears.
    pub revision: u64,
}

impl Scene {
    pub fn new(page_bytes: u64) -> Self {
        Self {
            slots: Vec::new(),
            drawn: Vec::new(),
            sync_count: 0,
            override_types: Vec::new(),
            built_ins: Arc::default(),
            assets: Assets::default(),
            allocator: PageAllocator::new(page_bytes),
            lights: Vec::new(),
            environment: Environment::default(),
            revision: 0,
        }
    }

    pub fn chunks(&self) -> impl Iterator<Item = &RenderChunk> {
        self.drawn.iter().filter_map(|&slot| self.slots[slot].chunk.as_deref())
    }

    pub fn chunks_mut(&mut self) -> impl Iterator<Item = &mut RenderChunk> {
        self.slots.iter_mut().filter_map(|slot| slot.chunk.as_deref_mut())
    }

    /// The record of a chunk of the worlds that were last synced, if it is drawn.
    pub fn chunk_for(&self, source: ChunkRef, is_local: bool) -> Option<&RenderChunk> {
        self.slots.get(slot_index(source, is_local))?.chunk.as_deref()
    }

    pub fn bounds(&self) -> Aabb {
        self.chunks().fold(Aabb::EMPTY, |all, chunk| all.union(chunk.bounds.whole))
    }

    /// Updates the scene from the worlds.
    pub fn sync(&mut self, worlds: Worlds, warnings: &mut Warnings) {
        let (main, built_ins) = (worlds.main.resource::<Graphics>(), Arc::clone(&self.built_ins));
        let local = worlds.local.and_then(|local| local.resource::<Graphics>().ok());
        let graphics = Registries { main: main.as_deref().unwrap_or(&built_ins), local };
        let has_same_bindings = graphics.override_types().eq(self.override_types.iter().copied());
        if !has_same_bindings || !self.assets.matches_registries(graphics) {
            self.override_types = graphics.override_types().collect();
            self.assets.clear_id_cache();
            self.slots.iter_mut().for_each(|slot| slot.row_stamp = None);
        }

        self.sync_count += 1;
        self.drawn.clear();
        self.lights.clear();
        self.environment = Environment::default();
        let scan = |(world, is_local)| (world, self.scan(world, is_local, graphics));
        let scans: Vec<_> = worlds.iter().map(scan).collect();
        self.release_unseen();
        for (world, (work, sources)) in scans {
            if !work.is_empty() {
                self.revision += 1;
                self.refresh(world, graphics, work, &sources, warnings);
            }
        }
        self.assets.sweep();
    }

    /// Lists a world's drawn chunks and lights, and takes the stale chunks out of their slots to be
    /// updated. If the world has an `Environment`, that replaces any from the world scanned before.
    fn scan<'w>(
        &mut self,
        world: &'w World,
        is_local: bool,
        graphics: Registries,
    ) -> (Vec<ChunkUpdate<'w>>, Vec<ChunkRef<'w>>) {
        let (mut work, mut sources, mut environment) = (Vec::new(), Vec::new(), None);
        for source in world.chunks() {
            let index = slot_index(source, is_local);
            if index >= self.slots.len() {
                self.slots.resize_with(index + 1, ChunkSlot::default);
            }
            let slot = &mut self.slots[index];
            slot.last_sync = self.sync_count;

            let row_stamp = Some(source.row_stamp());
            let mut stale = Stale::ALL;
            if slot.row_stamp == row_stamp {
                stale = slot.watch.poll(source);
            } else {
                slot.row_stamp = row_stamp;
                if let Some(dropped) = slot.classify(source, graphics) {
                    dropped.allocation.into_iter().for_each(|block| self.allocator.free(block));
                    self.revision += 1;
                }
            }
            if slot.has_lighting {
                environment = environment.or(source.get::<Environment>().map(|all| all[0]));
                self.lights.extend(lights_of(source));
            }

            let Some(chunk) = &mut slot.chunk else { continue };
            self.drawn.push(index);
            if chunk.has_unknown_id {
                stale = stale.union(Stale::GROUPS);
            }
            if chunk.detail.as_ref().is_some_and(|detail| detail.is_stale(world)) {
                stale = stale.union(Stale::DETAIL);
            }
            if !stale.intersects(Stale::DATA) && !chunk.needs_upload && !chunk.block.is_empty() {
                chunk.block = Vec::new();
            }
            if let Some(chunk) = slot.chunk.take_if(|_| stale.intersects(Stale::ALL)) {
                work.push(ChunkUpdate::new(index, chunk, stale, source));
                sources.push(source);
                // If a user's property binding panics in a job, this makes the next sync read the
                // chunk afresh.
                slot.row_stamp = None;
            }
        }
        self.environment = environment.unwrap_or(self.environment);
        (work, sources)
    }

    fn release_unseen(&mut self) {
        for slot in &mut self.slots {
            if slot.last_sync != self.sync_count && slot.last_sync != 0 {
                let Some(chunk) = std::mem::take(slot).chunk else { continue };
                chunk.allocation.into_iter().for_each(|block| self.allocator.free(block));
                self.revision += 1;
            }
        }
    }

    fn refresh<'w>(
        &mut self,
        world: &World,
        graphics: Registries,
        mut work: Vec<ChunkUpdate<'w>>,
        sources: &[ChunkRef<'w>],
        warnings: &mut Warnings,
    ) {
        if work.iter().any(|one| one.stale.intersects(Stale::GROUPS)) {
            world.pool().for_each_mut(
                &mut work,
                JOB_BATCH,
                #[inline(always)]
                |_, one| one.regroup(),
            );
        }
        for (one, &source) in work.iter_mut().zip(sources) {
            one.resolve(source, graphics, &mut self.assets, warnings);
            if one.stale.intersects(Stale::DETAIL) {
                let read = |levels| ChunkDetail::read(world, levels, one.matrices);
                one.chunk.detail = source.get::<DetailLevel>().map(read);
            }
        }
        world.pool().for_each_mut(
            &mut work,
            JOB_BATCH,
            #[inline(always)]
            |_, one| one.compute_instances(),
        );
        for (ChunkUpdate { slot, mut chunk, stale, .. }, &source) in work.into_iter().zip(sources) {
            if stale.intersects(Stale::DATA) {
                chunk.allocation = Some(self.allocator.fit(chunk.allocation, chunk.block.len()));
            }
            self.slots[slot].chunk = Some(chunk);
            self.slots[slot].row_stamp = Some(source.row_stamp());
        }
    }
}

impl ChunkSlot {
    /// Decides whether a chunk is drawn, after its component types may have changed. If it no
    /// longer is, this returns its `RenderChunk` so that the caller can free its allocation.
    fn classify(&mut self, source: ChunkRef, graphics: Registries) -> Option<Box<RenderChunk>> {
        fn has<T: Component>(source: ChunkRef) -> bool {
            source.get::<T>().is_some()
        }
        let is_active = !has::<Prefab>(source) && !has::<Disabled>(source) && !source.is_remnant();
        self.has_lighting = is_active && (has::<Light>(source) || has::<Environment>(source));
        if !(is_active
            && has::<Drawn>(source)
            && has::<LocalBounds>(source)
            && has::<LocalToWorld>(source))
        {
            self.watch = WatchedColumns::default();
            return self.chunk.take();
        }
        let types = [
            (
                ComponentType::of::<LocalToWorld>(),
                Stale::BOUNDS.union(Stale::DATA).union(Stale::DETAIL),
            ),
            (ComponentType::of::<LocalBounds>(), Stale::BOUNDS.union(Stale::GROUPS)),
            (ComponentType::of::<Hidden>(), Stale::BOUNDS),
            (ComponentType::of::<Drawn>(), Stale::GROUPS),
            (ComponentType::of::<DrawTable>(), Stale::GROUPS),
            (ComponentType::of::<DrawSettings>(), Stale::DATA),
            (ComponentType::of::<DetailLevel>(), Stale::DETAIL),
            (ComponentType::of::<DrawnMatrix>(), Stale::BOUNDS.union(Stale::DATA)),
            (ComponentType::of::<Look>(), Stale::BOUNDS.union(Stale::GROUPS)),
            (ComponentType::of::<Tint>(), Stale::DATA),
        ];
        let overrides = graphics.override_types().map(|component| (component, Stale::DATA));
        self.watch.reset(source, types.into_iter().chain(overrides));
        self.chunk.get_or_insert_default();
        None
    }
}

fn lights_of(source: ChunkRef<'_>) -> impl Iterator<Item = PlacedLight> {
    let (transforms, exposures) = (source.get::<LocalToWorld>(), source.get::<LampExposure>());
    let lights = source.get::<Light>().unwrap_or_default().iter().enumerate();
    let drawn = source.get::<DrawnMatrix>().unwrap_or_default();
    let is_backward = source.get::<FacesBackward>().is_some();
    let aim =
        move |transform| if is_backward { FacesBackward::turned(transform) } else { transform };
    lights.map(move |(row, &light)| PlacedLight {
        light,
        transform: aim(
            transforms.map_or(Affine3::IDENTITY, |all| shown_matrix(all[row], drawn, row).0)
        ),
        exposure: exposures.map_or(1.0, |all| all[row].0),
    })
}
