//! Fitting a saved image to the types, resources and systems that the program has today.

mod commands;
mod heirs;
mod pairing;
mod systems;

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use dotwork_describe::{Shape, ValueType};
use dotwork_ecs::image::{ColumnImage, Encoded, Identity, Image, Stored, TypeImage, ValueImage};
use dotwork_ecs::{ComponentType, World, registered_components};

use self::heirs::Heirs;
use super::build::this_build;
use super::error::quoted;
use super::namesakes::{stored_components, stored_resources};
use super::route::{Claim, Route, changed};
use super::{Contents, Migrations, Result, SaveErrorKind, refused, used_types};
use dotwork_assets::ComponentTypes;

/// How the paths of the library's described types begin.
const LIBRARY_PATHS: [&str; 9] = [
    "dotwork::",
    "dotwork_describe::",
    "dotwork_ecs::",
    "dotwork_math::",
    "dotwork_physics::",
    "dotwork_assets::",
    "dotwork_graphics::",
    "dotwork_saves::",
    "dotwork_transform::",
];

pub(super) struct Fitted {
    /// The component types that the image now holds.
    pub types: Vec<ComponentType>,
    /// What was left behind.
    pub dropped: Vec<String>,
}

/// Rewrites the image in current names and shapes. It runs the `create` hooks that are waiting.
pub(super) fn fit(
    contents: &mut Contents,
    world: &mut World,
    types: &ComponentTypes,
    migrations: &mut Migrations,
) -> Result<Fitted> {
    let Contents { image, namesakes, build, format, .. } = contents;
    let program = world.outline().map_err(refused)?;

    // What a game has come to have by playing says nothing about what replaces a saved type.
    let (mut used, mut others) = (used_types(world, types), ComponentTypes::new());
    let of_entities = if world.time().tick() == 0 { &mut used } else { &mut others };
    of_entities.extend(world.chunks().flat_map(|chunk| chunk.types()));
    others.extend(registered_components());
    let components = Heirs::new(used.iter(), others.iter(), stored_components(image), namesakes);

    let late = world.late_resource_types();
    let is_late = |of: &ValueType| late.iter().any(|late| late.id == of.id);
    let used = world.resource_types().into_iter().filter(|of| !is_late(of));
    let stored = stored_resources(image);
    // A load does not create the resource of a plugin that the program lacks. Nor does it take one
    // of the library's own types for a game's, by its name alone.
    let may_create = |&of: &ValueType| match stored.iter().any(|saved| saved.path == of.path) {
        true => !image.plugin_resources.contains(&of.into()),
        false => !LIBRARY_PATHS.iter().any(|start| of.path.starts_with(start)),
    };
    let registered = dotwork_describe::value_types().into_iter().filter(may_create);
    let others = Vec::from_iter(registered.filter(|of| !is_late(of)).chain(late.clone()));
    let resources = Heirs::new(used, others, stored, namesakes);

    let mut fitter = Fitter {
        components: &components,
        migrations,
        has_paths: *format > 1,
        is_same_build: build.is_some() && *build == this_build(),
        types: Vec::new(),
        heirs: BTreeMap::new(),
        dropped: BTreeSet::new(),
    };
    fitter.components(image)?;
    fitter.resources(image, &resources)?;
    fitter.systems(&mut image.systems, &program.systems)?;
    fitter.buffers(&mut image.commands, [&image.points, &program.points])?;
    Ok(Fitted { types: fitter.types, dropped: fitter.dropped.into_iter().collect() })
}

struct Fitter<'a> {
    components: &'a Heirs<'a, ComponentType>,
    migrations: &'a mut Migrations,
    /// A save of format 1 has only names.
    has_paths: bool,
    /// Whether this very executable is known to have written the save.
    is_same_build: bool,
    types: Vec<ComponentType>,
    /// What the types of the saved entities have become.
    heirs: BTreeMap<Identity, ComponentType>,
    dropped: BTreeSet<String>,
}

impl Fitter<'_> {
    /// Leaves data behind if the caller allows that for `name`.
    fn lose(&mut self, name: &str, what: String) -> Result<()> {
        if !self.migrations.may_lose(name) {
            return Err(SaveErrorKind::Unclaimed(what));
        }
        self.dropped.insert(what);
        Ok(())
    }

    /// The way for the data called `name`, or `None` if it is left behind.
    fn route<T>(
        &mut self,
        (name, what): (&str, String),
        saved: (Identity, Shape),
        claim: impl Fn(&Identity, &Shape) -> Claim<T>,
    ) -> Result<Option<Route<T>>> {
        let route = match self.migrations.discards(name) {
            true => None,
            false => Route::plan(what.clone(), saved, self.migrations, claim)?,
        };
        match &route {
            Some(Route { dropped, .. }) => {
                self.dropped.extend(dropped.iter().map(|at| format!("the field {}", quoted(at))));
            }
            None => self.lose(name, what)?,
        }
        Ok(route)
    }

    /// What the migrations call a saved component type, and what a message does.
    fn component_labels(&self, saved: &Identity) -> (String, String) {
        let label = self.migrations.label(&saved.name, &saved.path).to_owned();
        (label, format!("the component {}", quoted(self.components.label(saved))))
    }

    fn component_route(&mut self, saved: &TypeImage) -> Result<Option<Route<ComponentType>>> {
        let (components, (label, what)) =
            (self.components, self.component_labels(&saved.identity()));
        let from = (saved.identity(), saved.shape.clone());
        let route = self.route((&label, what.clone()), from, |identity, shape| {
            // The fields of a type whose values were not saved are free to change.
            let has_values = saved.storage != Stored::LeftOut;
            let heir = components.find(identity, Some(shape))?;
            Some((heir, if has_values { heir.shape() } else { shape.clone() }))
        })?;
        let Some(route) = route else { return Ok(None) };
        match (saved.storage, route.target.stored()) {
            (old, new) if old == new => {}
            (_, Stored::LeftOut) => self.lose(&label, format!("the values of {what}"))?,
            (old, new) => {
                let why = format!(
                    "it was stored as `{old:?}`, and is now `{new:?}`\nhelp: convert it to a \
                     component of the old kind, and replace that in `Migrations::then`"
                );
                return Err(changed(&what, why));
            }
        }
        self.heirs.insert(saved.identity(), route.target);
        Ok(Some(route))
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
        let routes = used
            .into_iter()
            .map(|index| Ok((index, self.component_route(&image.types[index as usize])?)));
        let routes: BTreeMap<_, _> = routes.collect::<Result<_>>()?;

        // Each shared value is carried once, for the first chunk that has it.
        let (mut shared, mut carried) = (mem::take(&mut image.shared), BTreeMap::new());
        for archetype in &mut image.archetypes {
            for chunk in &mut archetype.chunks {
                let (rows, mut types) = (chunk.entities.len(), archetype.types.iter());
                keep(&mut chunk.columns, |column| {
                    let index = types.next().expect("a chunk has a column for each type");
                    let Some(route) = &routes[index] else { return Ok(false) };
                    self.column(column, rows, &image.types[*index as usize], route)?;
                    let Some(old) = column.shared else { return Ok(true) };
                    let next = image.shared.len() as u32;
                    let new = *carried.entry((old, *index)).or_insert(next);
                    if new == next {
                        let mut value = mem::take(&mut shared[old as usize]);
                        route.carry(&mut value, 1, self.migrations)?;
                        image.shared.push(value);
                    }
                    column.shared = Some(new);
                    Ok(true)
                })?;
            }
            let kept = archetype.types.iter().filter_map(|index| routes[index].as_ref());
            archetype.types = kept.map(|route| self.adopt(route.target)).collect();
        }
        image.types = self.types.iter().copied().map(TypeImage::of).collect();
        Ok(())
    }

    fn column(
        &mut self,
        column: &mut ColumnImage,
        rows: usize,
        saved: &TypeImage,
        route: &Route<ComponentType>,
    ) -> Result<()> {
        if !column.disabled.is_empty() && !route.target.is_enableable() {
            let (label, what) = self.component_labels(&saved.identity());
            self.lose(&label, format!("the enabled bits of {what}"))?;
            column.disabled.clear();
        }
        match route.target.stored() {
            Stored::PerEntity => route.carry(&mut column.values, rows, self.migrations),
            Stored::PerChunk => route.carry(&mut column.values, 1, self.migrations),
            Stored::Shared => Ok(()),
            Stored::LeftOut => {
                (column.values, column.shared) = (Encoded::default(), None);
                Ok(())
            }
        }
    }

    fn resources(&mut self, image: &mut Image, heirs: &Heirs<ValueType>) -> Result<()> {
        let identities = Vec::from_iter(image.resources.iter().map(ValueImage::identity));
        let mut places = 0..;
        keep(&mut image.resources, |saved| {
            let (at, identity) = (places.next().unwrap_or_default(), saved.identity());
            let shown = if self.has_paths { heirs.label(&identity) } else { &saved.name };
            let what = format!("the resource {}", quoted(shown));
            let label = self.migrations.label(&saved.name, &saved.path).to_owned();
            // In format 1, only the order of their insertion tells namesakes of one shape apart.
            let in_order = |wanted: &Identity| {
                let count = |among: &[Identity]| among.iter().filter(|of| *of == wanted).count();
                let namesakes = heirs.used_named(&wanted.name);
                let is_alike = wanted.path.is_empty() && namesakes.len() == count(&identities);
                namesakes.get(count(&identities[..at])).copied().filter(|_| is_alike)
            };
            let route =
                self.route((&label, what), (identity, saved.shape.clone()), |wanted, shape| {
                    let heir = heirs.find(wanted, Some(shape)).or_else(|| in_order(wanted))?;
                    Some((heir, (heir.shape)()))
                })?;
            let Some(route) = route else { return Ok(false) };
            self.carry(saved, &route, (route.target.shape)()).map(|()| true)
        })?;
        keep(&mut image.removed_resources, |removed| {
            let heir = heirs.find(&self.migrations.converted(removed.clone()), None);
            let label = self.migrations.label(&removed.name, &removed.path);
            let heir = heir.filter(|_| !self.migrations.discards(label));
            Ok(heir.map(|heir| *removed = heir.into()).is_some())
        })
    }

    /// Turns a lone value into one of the route's target, which has this shape.
    fn carry<T: Copy + Into<Identity>>(
        &mut self,
        saved: &mut ValueImage,
        route: &Route<T>,
        shape: Shape,
    ) -> Result<()> {
        let Identity { name, path } = route.target.into();
        (saved.name, saved.path, saved.shape) = (name, path, shape);
        route.carry(&mut saved.value, 1, self.migrations)
    }

    /// Renames a type that `user` mentions without a value, and says whether it stays.
    fn type_name(&mut self, saved: &mut Identity, user: &str) -> Result<bool> {
        let by_name = || self.components.find(&self.migrations.converted(saved.clone()), None);
        let heir = self.heirs.get(saved).copied().or_else(by_name);
        let label = self.migrations.label(&saved.name, &saved.path).to_owned();
        let Some(heir) = heir.filter(|_| !self.migrations.discards(&label)) else {
            let what = format!("{user} {}", quoted(self.components.label(saved)));
            return self.lose(&label, what).map(|()| false);
        };
        self.adopt(heir);
        *saved = heir.into();
        Ok(true)
    }

    /// Carries a component that is in no chunk, and says whether it stays.
    fn component_value(&mut self, saved: &mut ValueImage) -> Result<bool> {
        let (components, (label, what)) =
            (self.components, self.component_labels(&saved.identity()));
        let from = (saved.identity(), saved.shape.clone());
        let route = self.route((&label, what), from, |identity, shape| {
            components.find(identity, Some(shape)).map(|of| (of, of.shape()))
        })?;
        let Some(route) = route else { return Ok(false) };
        self.adopt(route.target);
        self.carry(saved, &route, route.target.shape()).map(|()| true)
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
