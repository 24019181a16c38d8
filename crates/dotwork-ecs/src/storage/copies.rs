//! Copying entities, within a world and into another.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use dotwork_describe::Entity;
use smallvec::SmallVec;

use super::Storage;
use super::archetype::{ArchetypeId, Transition};
use super::chunk::Chunk;
use super::drop_queue::ValueList;
use super::shared::{SharedKey, SharedValue};
use super::transfer::EntityMap;
use crate::component::{
    EntityMapper, Info, LinkedGroup, OfSystem, OmitLinkedGroup, Prefab, StorageKind, info_of,
};
use crate::error::Error;
use crate::util::HashMap;

/// What is needed to copy one entity, apart from its per-entity values.
struct Template {
    source: Entity,
    to: ArchetypeId,
    types: Arc<[&'static Info]>,
    key: SharedKey,
    disabled: SmallVec<[&'static Info; 2]>,
    has_entities: bool,
}

impl Template {
    fn new(source: Entity, from: &Storage, to: ArchetypeId, into: &Storage) -> Result<Self, Error> {
        let (chunk, row) = from.find(source).expect("callers check their sources");
        let types = into.archetype(to).types.clone();
        if let Some(info) =
            types.iter().find(|info| info.kind == StorageKind::Row && !info.can_clone)
        {
            return Err(Error::NotClone { entity: Some(source), component: info.public() });
        }
        let mut copied = types.iter().filter(|info| info.kind != StorageKind::Chunk);
        copied.try_for_each(|info| info.check_remappable())?;
        let columns = types.iter().map(|info| chunk.column(info).expect("a copy has fewer types"));
        Ok(Self {
            source,
            to,
            key: columns.clone().filter_map(|column| column.shared.clone()).collect(),
            disabled: columns.filter(|column| !column.is_enabled(row)).map(|c| c.info).collect(),
            has_entities: types
                .iter()
                .any(|info| info.has_entities && info.kind != StorageKind::Chunk),
            types,
        })
    }

    fn per_row(&self) -> impl Iterator<Item = &'static Info> + '_ {
        self.types.iter().copied().filter(|info| info.kind == StorageKind::Row)
    }

    #[expect(unsafe_code, reason = "clones values between raw columns")]
    fn clone_values(&self, from: &Storage, out: &mut ValueList) {
        for info in self.per_row() {
            let (column, row) = from.find_value(self.source, info).expect("the source has it");
            // SAFETY: the row holds a value of the type, of which this writes a clone.
            unsafe { out.push(info, |place| column.clone_row(row, place)) };
        }
    }

    fn disable(&self, chunk: &Chunk, rows: std::ops::Range<usize>) {
        for bits in self.disabled.iter().filter_map(|info| chunk.column(info)?.disabled.as_ref()) {
            rows.clone().for_each(|row| bits.set(row, true));
        }
    }
}

impl Storage {
    /// The archetype of an entity that may be copied.
    pub fn source_archetype(&self, entity: Entity) -> Result<ArchetypeId, Error> {
        let (chunk, _) = self.find(entity).ok_or_else(|| Error::gone(entity, None))?;
        match self.archetype(chunk.archetype).is_remnant {
            true => Err(Error::Remnant { entity }),
            false => Ok(chunk.archetype),
        }
    }

    /// Makes `count` copies of the distinct entities `sources`, with references among them
    /// rewritten, and appends the copies to `out`, one instance after another.
    pub fn instantiate(
        &mut self,
        sources: &[Entity],
        first_loses_group: bool,
        count: usize,
        out: &mut Vec<Entity>,
    ) -> Result<(), Error> {
        let mut templates = SmallVec::<[Template; 1]>::new();
        let mut linked = None;
        for (index, &source) in sources.iter().enumerate() {
            let from = self.source_archetype(source)?;
            let mut to = self.after_instantiate(from, first_loses_group && index == 0);
            // A copy needs a reverse list only if other copies will link to it. The original's may
            // be long, as when every instance links to its prefab.
            for at in 0..self.archetype(from).types.len() {
                let list = self.archetype(from).types[at];
                if list.is_sources()
                    && !linked
                        .get_or_insert_with(|| self.targets_of(sources))
                        .contains(&(list, source))
                {
                    to = self.without(to, list);
                }
            }
            templates.push(Template::new(source, self, to, self)?);
        }
        self.reserve_entities(templates.iter().map(|template| template.to), count, out)?;
        let total = count * sources.len();

        let has_entities = templates.iter().any(|template| template.has_entities);
        let remapped = if has_entities { sources } else { &[] };
        let index_of: HashMap<_, _> = remapped.iter().copied().zip(0usize..).collect();
        let copy_in =
            |copies: &[Entity], entity| index_of.get(&entity).map_or(entity, |&at| copies[at]);
        let remap = |storage: &mut Self, templates: &[Template], instances: &[Entity]| {
            if has_entities {
                for copies in instances.chunks(sources.len()) {
                    storage.remap_copies(templates, copies, &mut |entity| copy_in(copies, entity));
                }
            }
        };
        let own_values = values_that_refer(&templates, |entity| index_of.contains_key(&entity));
        if let [only] = &templates[..]
            && own_values.is_empty()
            && only.per_row().all(|info| info.is_copy)
        {
            self.all_or_none(out, |storage, out| {
                storage.copy_rows(only, count, out);
                remap(storage, &templates, &out[out.len() - total..]);
            });
            return Ok(());
        }
        let mut values = ValueList::default();
        for _ in 0..count {
            templates.iter().for_each(|template| template.clone_values(self, &mut values));
            if !own_values.is_empty() {
                // A shared value decides the chunk, so it is rewritten before the copies exist.
                let copies: Vec<_> = self.entities.all_upcoming().take(sources.len()).collect();
                for (template, at, value) in &own_values {
                    let map = &mut |entity| copy_in(&copies, entity);
                    templates[*template].key[*at] =
                        self.shared.import(value, map, &mut self.drop_queue);
                }
            }
            self.all_or_none(out, |storage, out| {
                storage.place_copies(&templates, &mut values, out);
                remap(storage, &templates, &out[out.len() - sources.len()..]);
            });
        }
        Ok(())
    }

    /// Runs `create`, which appends copies to `out`. If the user's code panics in it, they are
    /// erased, because their references may still lead to the originals, and a linked group would
    /// then own those.
    fn all_or_none(
        &mut self,
        out: &mut Vec<Entity>,
        create: impl FnOnce(&mut Self, &mut Vec<Entity>),
    ) {
        let first = out.len();
        if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(|| create(self, out))) {
            out.drain(first..).rev().for_each(|copy| _ = self.destroy(copy));
            panic::resume_unwind(payload);
        }
    }

    fn after_instantiate(&mut self, from: ArchetypeId, loses_group: bool) -> ArchetypeId {
        let transition =
            if loses_group { Transition::InstantiateUngrouped } else { Transition::Instantiate };
        self.transition(from, transition, |storage| {
            let group = [info_of::<LinkedGroup>(), info_of::<OmitLinkedGroup>()];
            storage.narrowed(from, |info| {
                is_copied(info)
                    && info != info_of::<Prefab>()
                    && !(loses_group && group.contains(&info))
            })
        })
    }

    /// Fills columns with the bytes of one entity whose types are all `Copy`.
    #[expect(unsafe_code, reason = "clones values between raw columns")]
    fn copy_rows(&mut self, template: &Template, mut count: usize, out: &mut Vec<Entity>) {
        while count > 0 {
            let id = self.chunk_with_room(template.to, &template.key, count);
            // Making room may have moved the source's memory.
            let (source, row) = self.find(template.source).expect("the source is alive");
            let chunk = self.chunk(id);
            let (first, rows) = (chunk.len(), count.min(chunk.capacity as usize - chunk.len()));
            for column in chunk.columns.iter().filter(|column| column.stride != 0) {
                let from = source.column(column.info).expect("the source has it");
                // SAFETY: the column has memory for the new rows, and its type is `Copy`.
                unsafe { from.lend(row..row + 1, |value| column.fill(first..first + rows, value)) };
            }
            template.disable(chunk, first..first + rows);
            // SAFETY: the rows are written, and the caller reserved the entities.
            unsafe { self.adopt_rows(id, rows, out) };
            count -= rows;
        }
    }

    /// Creates an entity per template from the values that `clone_values` made for it.
    #[expect(unsafe_code, reason = "clones values between raw columns")]
    fn place_copies(
        &mut self,
        templates: &[Template],
        values: &mut ValueList,
        out: &mut Vec<Entity>,
    ) {
        values.hand_over(|mut values| {
            for template in templates {
                let own = values.split_off(..template.per_row().count()).expect("they were cloned");
                let id = self.chunk_with_room(template.to, &template.key, 1);
                let chunk = self.chunk(id);
                template.disable(chunk, chunk.len()..chunk.len() + 1);
                // SAFETY: `own` has a value for each per-entity type, and the chunk has room.
                out.push(unsafe { self.push_row(id, own.iter().copied()) });
            }
        });
    }

    #[expect(unsafe_code, reason = "clones values between raw columns")]
    fn remap_copies(&mut self, templates: &[Template], copies: &[Entity], map: &mut EntityMapper) {
        for (template, &copy) in templates.iter().zip(copies) {
            for info in template.per_row().filter(|info| info.has_entities) {
                let (column, row) = self.find_value(copy, info).expect("the copy has it");
                // SAFETY: the row holds a value of the type, and `&mut self` excludes other access.
                unsafe { column.map_entities(row..row + 1, map) };
            }
        }
    }

    /// Copies the distinct entities `sources` of another world. Other references become null.
    pub fn copy_from(&mut self, from: &Storage, sources: &[Entity]) -> Result<EntityMap, Error> {
        let mut templates = Vec::with_capacity(sources.len());
        let mut archetypes = HashMap::default();
        for &source in sources {
            let archetype = from.source_archetype(source)?;
            let to = *archetypes.entry(archetype).or_insert_with(|| {
                let types = from.archetype(archetype).types.iter().copied();
                self.archetype_of(types.filter(|info| is_copied(info))).expect("it was valid there")
            });
            templates.push(Template::new(source, from, to, self)?);
        }
        let map = self.predict_handles(sources.iter().copied());
        let mut rewrite = |entity| map.get(entity).unwrap_or(Entity::NULL);
        let mut values = ValueList::default();
        for template in &mut templates {
            template.clone_values(from, &mut values);
            for value in &mut template.key {
                *value = self.shared.import(value, &mut rewrite, &mut self.drop_queue);
            }
        }
        let mut copies = Vec::with_capacity(sources.len());
        self.all_or_none(&mut copies, |storage, copies| {
            storage.place_copies(&templates, &mut values, copies);
            storage.remap_copies(&templates, copies, &mut rewrite);
        });
        Ok(map)
    }
}

/// The shared values that refer to an entity for which `is_source` holds. Each comes with the index
/// of its template and its index in that template's key. Every instance needs its own copy of such
/// a value.
fn values_that_refer(
    templates: &[Template],
    is_source: impl Fn(Entity) -> bool,
) -> Vec<(usize, usize, Arc<SharedValue>)> {
    let mut found = Vec::new();
    for (index, template) in templates.iter().enumerate() {
        for (at, value) in template.key.iter().enumerate() {
            if value.info.has_entities && value.holds(&is_source) {
                found.push((index, at, value.clone()));
            }
        }
    }
    found
}

fn is_copied(info: &Info) -> bool {
    !info.options.cleanup && info != info_of::<OfSystem>()
}
