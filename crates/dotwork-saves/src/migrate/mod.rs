//! Migrating a saved image to the types, resources and systems that the program has now.

mod commands;
mod pairing;
mod systems;

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use dotwork_assets::ComponentTypes;
use dotwork_assets::container::quoted;
use dotwork_assets::migration::{Migrator, Successors, Upgrade, is_of_library};
use dotwork_describe::{Shape, ValueType};
use dotwork_ecs::image::{
    ArchetypeImage, ColumnImage, Encoded, Identity, Image, Stored, TypeImage, ValueImage,
};
use dotwork_ecs::{ComponentType, Entity, World, registered_components};

use crate::build::this_build;
use crate::error::{Result, SaveErrorKind, refused};
use crate::namesakes::{stored_components, stored_resources, used_types};
use crate::records::Contents;

/// Rewrites the image in current names and shapes, and returns the component types that it then
/// holds. It runs the `create` hooks that are waiting.
pub(super) fn migrate(
    contents: &mut Contents,
    world: &mut World,
    types: &ComponentTypes,
    migrator: &Migrator,
) -> Result<Vec<ComponentType>> {
    let Contents { image, namesakes, build, format, .. } = contents;
    let program = world.outline().map_err(refused)?;

    // The types of entities count as part of the set-up only before the first frame.
    let (mut used, mut others) = (used_types(world, types), ComponentTypes::new());
    let of_entities = if world.time().tick() == 0 { &mut used } else { &mut others };
    of_entities.extend(world.chunks().flat_map(|chunk| chunk.types()));
    others.extend(registered_components());
    let components =
        Successors::new(used.iter(), others.iter(), stored_components(image), namesakes.clone());

    let late = world.late_resource_types();
    let is_late = |of: &ValueType| late.iter().any(|late| late.id == of.id);
    let used = world.resource_types().into_iter().filter(|of| !is_late(of));
    let stored = stored_resources(image);
    // A load does not create the resource of a plugin that the program lacks. Nor does it take one
    // of the library's own types for a game's, by its name alone.
    let may_create = |&of: &ValueType| match stored.iter().any(|saved| saved.path == of.path) {
        true => !image.plugin_resources.contains(&of.into()),
        false => !is_of_library(of.path),
    };
    let registered = dotwork_describe::value_types().into_iter().filter(may_create);
    let others = Vec::from_iter(registered.filter(|of| !is_late(of)).chain(late.clone()));
    let resources = Successors::new(used, others, stored, namesakes.clone());

    let mut migration = ImageMigration {
        components: &components,
        migrator,
        has_paths: *format > 1,
        is_same_build: build.is_some() && *build == this_build(),
        types: Vec::new(),
        successors: BTreeMap::new(),
    };
    migration.components(image)?;
    image.recorded_additions.retain_mut(|name| migration.rename(name));
    migration.resources(image, &resources)?;
    migration.systems(&mut image.systems, &program.systems)?;
    migration.buffers(&mut image.commands, [&image.points, &program.points])?;
    Ok(migration.types)
}

struct ImageMigration<'a> {
    components: &'a Successors<ComponentType>,
    migrator: &'a Migrator,
    /// A save of format 1 has only names.
    has_paths: bool,
    /// Whether this very executable is known to have written the save.
    is_same_build: bool,
    types: Vec<ComponentType>,
    /// What the types of the saved entities have become.
    successors: BTreeMap<Identity, ComponentType>,
}

impl ImageMigration<'_> {
    /// Leaves data behind, if the migrations allow that for `label`.
    fn drop_data(&self, label: &str, what: String) -> Result<()> {
        Ok(self.migrator.drop_data(label, what)?)
    }

    fn convert<T>(&self, upgrade: &Upgrade<T>, count: usize, values: &mut Encoded) -> Result<()> {
        Ok(self.migrator.convert_in_place(upgrade, count, values)?)
    }

    /// The label of a saved component type in the migrations, and its description in messages.
    fn component_labels(&self, saved: &Identity) -> (String, String) {
        let label = self.migrator.label(&saved.name, &saved.path).to_owned();
        (label, format!("the component {}", quoted(self.components.label(saved))))
    }

    fn component_upgrade(&mut self, saved: &TypeImage) -> Result<Option<Upgrade<ComponentType>>> {
        let (components, (label, what)) =
            (self.components, self.component_labels(&saved.identity()));
        let from = (saved.identity(), saved.shape.clone());
        let upgrade = self.migrator.plan(&label, &what, from, |identity, shape| {
            // The fields of a type whose values were not saved are free to change.
            let has_values = saved.storage != Stored::LeftOut;
            let successor = components.find(identity, Some(shape.fingerprint()))?;
            Some((successor, if has_values { successor.shape() } else { shape.clone() }))
        })?;
        let Some(upgrade) = upgrade else { return Ok(None) };
        match (saved.storage, upgrade.target.stored()) {
            (old, new) if old == new => {}
            (_, Stored::LeftOut) => self.drop_data(&label, format!("the values of {what}"))?,
            (old, new) => {
                let why = format!(
                    "it was stored as `{old:?}`, and is now `{new:?}`\nhelp: convert it to a \
                     component of the old kind, and replace that in `Migrations::then`"
                );
                return Err(SaveErrorKind::Changed { what, reason: why });
            }
        }
        self.successors.insert(saved.identity(), upgrade.target);
        Ok(Some(upgrade))
    }

    /// The index that a current type has in the new image.
    fn adopt(&mut self, component: ComponentType) -> u32 {
        let index = self.types.iter().position(|&other| other == component);
        index.unwrap_or_else(|| {
            self.types.push(component);
            self.types.len() - 1
        }) as u32
    }

    fn components(&mut self, image: &mut Image) -> Result<()> {
        image.archetypes.retain(|archetype| !archetype.chunks.is_empty());
        let used: BTreeSet<_> = image.archetypes.iter().flat_map(|of| &of.types).copied().collect();
        let upgrades = used
            .into_iter()
            .map(|index| Ok((index, self.component_upgrade(&image.types[index as usize])?)));
        let upgrades: BTreeMap<_, _> = upgrades.collect::<Result<_>>()?;

        // Each shared value is converted once, for the first chunk that has it.
        let (mut shared, mut converted) = (mem::take(&mut image.shared), BTreeMap::new());
        for archetype in &mut image.archetypes {
            for chunk in &mut archetype.chunks {
                let (rows, mut types) = (chunk.entities.len(), archetype.types.iter());
                keep(&mut chunk.columns, |column| {
                    let index = types.next().expect("a chunk has a column for each type");
                    let Some(upgrade) = &upgrades[index] else { return Ok(false) };
                    self.column(column, rows, &image.types[*index as usize], upgrade)?;
                    let Some(old) = column.shared else { return Ok(true) };
                    let next = image.shared.len() as u32;
                    let new = *converted.entry((old, *index)).or_insert(next);
                    if new == next {
                        let mut value = mem::take(&mut shared[old as usize]);
                        self.convert(upgrade, 1, &mut value)?;
                        image.shared.push(value);
                    }
                    column.shared = Some(new);
                    Ok(true)
                })?;
            }
            let kept = archetype.types.iter().filter_map(|index| upgrades[index].as_ref());
            archetype.types = kept.map(|upgrade| self.adopt(upgrade.target)).collect();
        }
        image.types = self.types.iter().copied().map(TypeImage::of).collect();
        free_remnants(image, &self.types);
        Ok(())
    }

    fn column(
        &mut self,
        column: &mut ColumnImage,
        rows: usize,
        saved: &TypeImage,
        upgrade: &Upgrade<ComponentType>,
    ) -> Result<()> {
        if !column.disabled.is_empty() && !upgrade.target.is_enableable() {
            let (label, what) = self.component_labels(&saved.identity());
            self.drop_data(&label, format!("the enabled bits of {what}"))?;
            column.disabled.clear();
        }
        match upgrade.target.stored() {
            Stored::PerEntity => self.convert(upgrade, rows, &mut column.values),
            Stored::PerChunk => self.convert(upgrade, 1, &mut column.values),
            Stored::Shared => Ok(()),
            Stored::LeftOut => {
                (column.values, column.shared) = (Encoded::default(), None);
                Ok(())
            }
        }
    }

    fn resources(&mut self, image: &mut Image, successors: &Successors<ValueType>) -> Result<()> {
        let identities = Vec::from_iter(image.resources.iter().map(ValueImage::identity));
        let mut places = 0..;
        keep(&mut image.resources, |saved| {
            let (at, identity) = (places.next().unwrap_or_default(), saved.identity());
            let shown = if self.has_paths { successors.label(&identity) } else { &saved.name };
            let what = format!("the resource {}", quoted(shown));
            let label = self.migrator.label(&saved.name, &saved.path).to_owned();
            // In format 1, only the order of their insertion tells namesakes of one shape apart.
            let in_order = |wanted: &Identity| {
                let count = |among: &[Identity]| among.iter().filter(|of| *of == wanted).count();
                let namesakes = successors.used_named(&wanted.name);
                let is_alike = wanted.path.is_empty() && namesakes.len() == count(&identities);
                namesakes.get(count(&identities[..at])).copied().filter(|_| is_alike)
            };
            let upgrade = self.migrator.plan(
                &label,
                &what,
                (identity, saved.shape.clone()),
                |wanted, shape| {
                    let successor = successors
                        .find(wanted, Some(shape.fingerprint()))
                        .or_else(|| in_order(wanted))?;
                    Some((successor, (successor.shape)()))
                },
            )?;
            let Some(upgrade) = upgrade else { return Ok(false) };
            self.convert_value(saved, &upgrade, (upgrade.target.shape)()).map(|()| true)
        })?;
        keep(&mut image.removed_resources, |removed| {
            let find = |of: &Identity| successors.find(of, None);
            let successor =
                find(&self.migrator.converted(removed.clone(), |of| find(of).is_some()));
            let label = self.migrator.label(&removed.name, &removed.path);
            let successor = successor.filter(|_| !self.migrator.discards(label));
            Ok(successor.map(|successor| *removed = successor.into()).is_some())
        })
    }

    /// Converts a single value to the upgrade's target, which has this shape.
    fn convert_value<T: Copy + Into<Identity>>(
        &mut self,
        saved: &mut ValueImage,
        upgrade: &Upgrade<T>,
        shape: Shape,
    ) -> Result<()> {
        let Identity { name, path } = upgrade.target.into();
        (saved.name, saved.path, saved.shape) = (name, path, shape);
        self.convert(upgrade, 1, &mut saved.value)
    }

    /// Renames a type that `user` mentions without a value, and says whether it stays.
    fn type_name(&mut self, saved: &mut Identity, user: &str) -> Result<bool> {
        if self.rename(saved) {
            return Ok(true);
        }
        let what = format!("{user} {}", quoted(self.components.label(saved)));
        self.drop_data(self.migrator.label(&saved.name, &saved.path), what).map(|()| false)
    }

    /// Gives a component type the name of its successor, and says whether it has one.
    fn rename(&mut self, saved: &mut Identity) -> bool {
        let find = |of: &Identity| self.components.find(of, None);
        let by_name = || find(&self.migrator.converted(saved.clone(), |of| find(of).is_some()));
        let successor = self.successors.get(saved).copied().or_else(by_name);
        let is_discarded = self.migrator.discards(self.migrator.label(&saved.name, &saved.path));
        let Some(successor) = successor.filter(|_| !is_discarded) else { return false };
        self.adopt(successor);
        *saved = successor.into();
        true
    }

    /// Converts a component that is in no chunk, and says whether it stays.
    fn component_value(&mut self, saved: &mut ValueImage) -> Result<bool> {
        let (components, (label, what)) =
            (self.components, self.component_labels(&saved.identity()));
        let from = (saved.identity(), saved.shape.clone());
        let upgrade = self.migrator.plan(&label, &what, from, |identity, shape| {
            components.find(identity, Some(shape.fingerprint())).map(|of| (of, of.shape()))
        })?;
        let Some(upgrade) = upgrade else { return Ok(false) };
        self.adopt(upgrade.target);
        self.convert_value(saved, &upgrade, upgrade.target.shape()).map(|()| true)
    }
}

/// Frees the destroyed entities that no cleanup component keeps any more, because their types were
/// discarded or are no longer cleanup types.
fn free_remnants(image: &mut Image, types: &[ComponentType]) {
    let is_over = |of: &mut ArchetypeImage| {
        of.is_remnant && !of.types.iter().any(|&index| types[index as usize].is_cleanup())
    };
    let chunks = image.archetypes.extract_if(.., is_over).flat_map(|archetype| archetype.chunks);
    for entity in chunks.flat_map(|chunk| chunk.entities) {
        match entity.generation() {
            Entity::MAX_GENERATION.. => image.retired.push(entity.index()),
            generation => image.free.push(Entity::from_parts(entity.index(), generation + 1)),
        }
    }
}

/// Edits each item, and keeps those for which `edit` says so.
fn keep<T>(items: &mut Vec<T>, mut edit: impl FnMut(&mut T) -> Result<bool>) -> Result<()> {
    for mut item in mem::take(items) {
        if edit(&mut item)? {
            items.push(item);
        }
    }
    Ok(())
}
