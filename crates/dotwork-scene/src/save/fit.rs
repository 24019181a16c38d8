//! Fitting a saved image to the types, resources and systems that the program has today.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use dotwork_describe::Shape;
use dotwork_ecs::ComponentType;
use dotwork_ecs::image::{BufferImage, ColumnImage, Encoded, FilterImage, Image, Stored};
use dotwork_ecs::image::{CommandImage, CommandKind, QueryImage, Reach};
use dotwork_ecs::image::{SystemImage, TypeImage, ValueImage};

use super::error::quoted;
use super::route::{Claim, Route, changed};
use super::{Migrations, Result, SaveErrorKind};
use crate::ComponentTypes;

pub(super) struct Fitted {
    /// The component types that the image now holds.
    pub types: Vec<ComponentType>,
    /// What was left behind.
    pub dropped: Vec<String>,
}

/// Rewrites `image` in current names and shapes. `program` has the current systems and resources.
pub(super) fn fit(
    image: &mut Image,
    known: &ComponentTypes,
    program: &Image,
    migrations: &mut Migrations,
) -> Result<Fitted> {
    let (types, heirs, dropped) = Default::default();
    let mut fitter = Fitter { known, migrations, types, heirs, dropped };
    fitter.components(image)?;
    keep(&mut image.resources, |resource| fitter.resource(resource, &program.resources))?;
    keep(&mut image.systems, |system| fitter.system(system, &program.systems))?;
    keep(&mut image.commands, |buffer| fitter.buffer(buffer))?;
    Ok(Fitted { types: fitter.types, dropped: fitter.dropped.into_iter().collect() })
}

struct Fitter<'a> {
    known: &'a ComponentTypes,
    migrations: &'a mut Migrations,
    types: Vec<ComponentType>,
    /// What the types of the saved entities have become, by their saved names.
    heirs: BTreeMap<String, ComponentType>,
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
        saved: (String, Shape),
        claim: impl Fn(&str, &Shape) -> Result<Claim<T>>,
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

    fn component_route(&mut self, saved: &TypeImage) -> Result<Option<Route<ComponentType>>> {
        let (known, what) = (self.known, format!("the component {}", quoted(&saved.name)));
        let route = self.route(
            (&saved.name, what.clone()),
            (saved.name.clone(), saved.shape.clone()),
            |name, shape| {
                // The fields of a type whose values were not saved are free to change.
                let has_values = saved.storage != Stored::LeftOut;
                let shape_of =
                    |of: ComponentType| if has_values { of.shape() } else { shape.clone() };
                Ok(heir(known, name, shape)?.map(|of| (of, shape_of(of))))
            },
        )?;
        let Some(route) = route else { return Ok(None) };
        match (saved.storage, route.target.stored()) {
            (old, new) if old == new => {}
            (_, Stored::LeftOut) => self.lose(&saved.name, format!("the values of {what}"))?,
            (old, new) => {
                let why = format!(
                    "it was stored as `{old:?}`, and is now `{new:?}`\nhelp: convert it to a \
                     component of the old kind, and replace that in `Migrations::then`"
                );
                return Err(changed(&what, why));
            }
        }
        self.heirs.insert(saved.name.clone(), route.target);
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

        for archetype in &mut image.archetypes {
            for chunk in &mut archetype.chunks {
                let (rows, mut types) = (chunk.entities.len(), archetype.types.iter());
                keep(&mut chunk.columns, |column| {
                    let index = types.next().expect("a chunk has a column for each type");
                    let Some(route) = &routes[index] else { return Ok(false) };
                    let name = &image.types[*index as usize].name;
                    self.column(column, rows, name, route).map(|()| true)
                })?;
            }
            let kept = archetype.types.iter().filter_map(|index| routes[index].as_ref());
            archetype.types = kept.map(|route| self.adopt(route.target)).collect();
        }
        let current = self.types.iter();
        image.types = current
            .map(|of| TypeImage { name: of.name().into(), shape: of.shape(), storage: of.stored() })
            .collect();
        Ok(())
    }

    fn column(
        &mut self,
        column: &mut ColumnImage,
        rows: usize,
        name: &str,
        route: &Route<ComponentType>,
    ) -> Result<()> {
        if !column.disabled.is_empty() && !route.target.is_enableable() {
            self.lose(name, format!("the enabled bits of the component {}", quoted(name)))?;
            column.disabled.clear();
        }
        match route.target.stored() {
            Stored::PerEntity => route.carry(&mut column.values, rows, self.migrations),
            Stored::PerChunk | Stored::Shared => {
                route.carry(&mut column.values, 1, self.migrations)
            }
            Stored::LeftOut => {
                (column.values, column.disabled) = (Encoded::default(), Vec::new());
                Ok(())
            }
        }
    }

    /// Carries a lone value, and says whether it stays.
    fn value(&mut self, saved: &mut ValueImage, route: Option<Route<&ValueImage>>) -> Result<bool> {
        let Some(route) = route else { return Ok(false) };
        route.carry(&mut saved.value, 1, self.migrations)?;
        (saved.name, saved.shape) = (route.target.name.clone(), route.target.shape.clone());
        Ok(true)
    }

    fn resource(&mut self, saved: &mut ValueImage, current: &[ValueImage]) -> Result<bool> {
        let what = format!("the resource {}", quoted(&saved.name));
        let from = (saved.name.clone(), saved.shape.clone());
        let route = self.route((&saved.name, what), from, |name, _| {
            let by_alias = || current.iter().find(|of| of.shape.aliases().contains(&name));
            let heir = current.iter().find(|of| of.name == name).or_else(by_alias);
            Ok(heir.map(|of| (of, of.shape.clone())))
        })?;
        self.value(saved, route)
    }

    fn system(&mut self, saved: &mut SystemImage, current: &[SystemImage]) -> Result<bool> {
        let name = mem::take(&mut saved.name);
        saved.name = self.migrations.system_name(&name);
        let what = format!("the system {}", quoted(&name));
        let heir = current.iter().find(|of| of.name == saved.name);
        let Some(heir) = heir.filter(|_| !self.migrations.discards(&name)) else {
            let has_data = !saved.is_enabled
                || saved.entity.is_some()
                || saved.values.iter().any(|of| !of.value.bytes.is_empty());
            if has_data {
                self.lose(&name, format!("the state of {what}"))?;
            }
            return Ok(false);
        };
        keep(&mut saved.values, |value| {
            let heir = heir.values.iter().find(|of| of.name == value.name);
            match heir {
                None if value.value.bytes.is_empty() => return Ok(false),
                // It goes by its position, so a conversion of its type may be meant for another.
                Some(heir) if heir.shape == value.shape && !is_record(&heir.shape) => {
                    return Ok(true);
                }
                _ => {}
            }
            let path = format!("{name}.{}", value.name);
            let what = format!("{} of {what}", quoted(&value.name));
            let from = (value.shape.to_string(), value.shape.clone());
            let claim = |_: &str, _: &Shape| Ok(heir.map(|of| (of, of.shape.clone())));
            let route = self.route((&path, what), from, claim)?;
            self.value(value, route)
        })?;
        saved.filters.iter_mut().try_for_each(|filter| self.filter(filter))?;
        Ok(true)
    }

    fn filter(&mut self, filter: &mut FilterImage) -> Result<()> {
        keep(&mut filter.changed, |name| self.type_name(name, "a filter on"))?;
        keep(&mut filter.shared, |value| self.component_value(value))
    }

    fn buffer(&mut self, buffer: &mut BufferImage) -> Result<bool> {
        let point = mem::take(&mut buffer.point);
        if self.migrations.discards(&point) {
            return self
                .lose(&point, format!("the commands for {}", quoted(&point)))
                .map(|()| false);
        }
        buffer.point = self.migrations.system_name(&point);
        keep(&mut buffer.commands, |command| self.command(command)).map(|()| true)
    }

    fn command(&mut self, command: &mut CommandImage) -> Result<bool> {
        if command.kind == CommandKind::Custom {
            let discarded = command.values.iter().find(|of| self.migrations.discards(&of.name));
            let Some(ValueImage { name, .. }) = discarded else { return Ok(true) };
            return self.lose(name, format!("the command {}", quoted(name))).map(|()| false);
        }
        keep(&mut command.types, |name| self.type_name(name, "a command on"))?;
        keep(&mut command.values, |value| self.component_value(value))?;
        match &mut command.reach {
            Reach::Query(query) | Reach::Members(query) => self.query(query),
            Reach::Target | Reach::List(_) | Reach::Holders => Ok(true),
        }
    }

    /// Says whether all of it stays. With a part gone it could reach other entities, so its
    /// command goes too.
    fn query(&mut self, query: &mut QueryImage) -> Result<bool> {
        let QueryImage { clauses, written, read, changed, shared, .. } = query;
        let (needed, mut is_whole) = (clauses.iter_mut().flatten().map(|need| &mut need.0), true);
        for name in needed.chain(written).chain(read).chain(changed) {
            is_whole &= self.type_name(name, "a command whose query names")?;
        }
        for value in shared {
            is_whole &= self.component_value(value)?;
        }
        Ok(is_whole)
    }

    /// Renames a type that `user` mentions without a value, and says whether it stays.
    fn type_name(&mut self, name: &mut String, user: &str) -> Result<bool> {
        let by_name = || {
            let name = self.migrations.converted_name(name);
            let named = self.known.iter().filter(|of| of.name() == name);
            named.chain(aliased(self.known, name)).next()
        };
        let heir = self.heirs.get(name).copied().or_else(by_name);
        let Some(heir) = heir.filter(|_| !self.migrations.discards(name)) else {
            return self.lose(name, format!("{user} {}", quoted(name))).map(|()| false);
        };
        self.adopt(heir);
        *name = heir.name().into();
        Ok(true)
    }

    /// Carries a component that is in no chunk, and says whether it stays.
    fn component_value(&mut self, saved: &mut ValueImage) -> Result<bool> {
        let (known, what) = (self.known, format!("the component {}", quoted(&saved.name)));
        let from = (saved.name.clone(), saved.shape.clone());
        let route = self.route((&saved.name, what), from, |name, shape| {
            Ok(heir(known, name, shape)?.map(|of| (of, of.shape())))
        })?;
        let Some(route) = route else { return Ok(false) };
        route.carry(&mut saved.value, 1, self.migrations)?;
        self.adopt(route.target);
        (saved.name, saved.shape) = (route.target.name().into(), route.target.shape());
        Ok(true)
    }
}

/// The type that has this name, or else had it. Among namesakes, the shape decides.
fn heir(known: &ComponentTypes, name: &str, shape: &Shape) -> Result<Option<ComponentType>> {
    let mut heirs: Vec<_> = known.iter().filter(|of| of.name() == name).collect();
    if heirs.is_empty() {
        heirs.extend(aliased(known, name));
    }
    if heirs.len() <= 1 {
        return Ok(heirs.pop());
    }
    heirs.retain(|of| of.shape() == *shape);
    match heirs[..] {
        [only] => Ok(Some(only)),
        _ => Err(SaveErrorKind::Refused(format!(
            "several component types answer to {}, and the save cannot tell them apart\n\
             help: convert it to the right one with `Migrations`, under a name of its own",
            quoted(name)
        ))),
    }
}

fn aliased(known: &ComponentTypes, name: &str) -> impl Iterator<Item = ComponentType> {
    // A chunk component goes by the names of the type that it wraps.
    let wrapped = name.strip_prefix("PerChunk<").and_then(|rest| rest.strip_suffix('>'));
    known.iter().filter(move |of| match wrapped {
        Some(name) => of.stored() == Stored::PerChunk && of.shape().aliases().contains(&name),
        None => of.aliases().contains(&name),
    })
}

fn is_record(shape: &Shape) -> bool {
    matches!(shape, Shape::Struct(_) | Shape::Enum(_))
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
