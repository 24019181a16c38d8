//! Where two states first differ. It looks at what the state hash covers.

use std::fmt;

use dotwork_describe::{Entity, Shape, Value};

use super::Snapshot;
use super::image::{ChunkImage, ColumnImage, Image, Stored, TypeImage, ValueImage};
use crate::component::Encoded;
use crate::error::Error;
use crate::util::HashMap;
use crate::world::World;

/// The first place where two worlds or snapshots differ, and what each has there.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// The entity, if the difference is in one.
    pub entity: Option<Entity>,
    /// The component, if the difference is in one.
    pub component: Option<String>,
    /// The path into the value, such as `route[2].x`. Empty if the values differ as wholes.
    pub field: String,
    /// What the first one has.
    pub left: String,
    /// What the second one has.
    pub right: String,
    place: String,
}

impl Difference {
    fn new(place: impl fmt::Display, left: impl fmt::Display, right: impl fmt::Display) -> Self {
        let (place, left, right) = (place.to_string(), left.to_string(), right.to_string());
        Self { entity: None, component: None, field: String::new(), left, right, place }
    }

    fn of_entity(self, entity: Entity, component: Option<&str>) -> Self {
        Self { entity: Some(entity), component: component.map(Into::into), ..self }
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} differs", self.place)?;
        if !self.field.is_empty() {
            write!(f, " in `{}`", self.field)?;
        }
        write!(f, ": {} against {}", self.left, self.right)
    }
}

type Found = Result<Option<Difference>, Error>;

impl Snapshot {
    /// The first difference in what [`World::state_hash`] covers: entities in the order of queries,
    /// then the handles to come, resources and systems. They may be of different worlds.
    ///
    /// # Errors
    /// If either is empty, or has a field with no description.
    pub fn diff(&self, other: &Self) -> Result<Option<Difference>, Error> {
        let (left, right) = (self.export_state()?, other.export_state()?);
        for compare in [entities, handles, named_values] {
            if let Some(found) = compare(&left, &right)? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }
}

impl World {
    /// [`Snapshot::diff`] for the present states of two worlds.
    ///
    /// ```
    /// # use dotwork_ecs::*;
    /// #[derive(Component, Clone)]
    /// struct Health { points: u32 }
    ///
    /// let (mut ours, mut theirs) = (World::new(), World::new());
    /// ours.spawn(Health { points: 7 });
    /// theirs.spawn(Health { points: 9 });
    /// let found = ours.diff(&mut theirs)?.unwrap();
    /// assert_eq!(found.to_string(), "`Health` of entity 0v1 differs in `points`: 7 against 9");
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`snapshot`](Self::snapshot) and `Snapshot::diff`.
    pub fn diff(&mut self, other: &mut Self) -> Result<Option<Difference>, Error> {
        self.snapshot()?.diff(&other.snapshot()?)
    }
}

/// A chunk with those of its columns that count.
type Chunk<'a> = (&'a ChunkImage, Vec<Column<'a>>);

/// A column with its type, and its values or shared value.
type Column<'a> = (&'a TypeImage, &'a ColumnImage, &'a Encoded);

fn chunks(image: &Image) -> impl Iterator<Item = Chunk<'_>> {
    image.archetypes.iter().flat_map(move |archetype| {
        archetype.chunks.iter().map(move |chunk| {
            let types = archetype.types.iter().map(|&index| &image.types[index as usize]);
            let columns = types.zip(&chunk.columns).map(|(of, column)| {
                let shared = column.shared.map(|index| &image.shared[index as usize]);
                (of, column, shared.unwrap_or(&column.values))
            });
            (chunk, columns.filter(|(of, ..)| of.storage != Stored::LeftOut).collect())
        })
    })
}

fn entities(left: &Image, right: &Image) -> Found {
    for (ours, theirs) in side_by_side(chunks(left), chunks(right)) {
        let [a, b] = [&ours, &theirs].map(|chunk| chunk.iter().flat_map(|of| &of.0.entities));
        if let Some((a, b)) = side_by_side(a, b).find(|(a, b)| a != b) {
            let entity = first_with_other_types(left, right).or(a.or(b).copied());
            return Ok(entity.map(|entity| misplaced(entity, left, right)));
        }
        let (Some(ours), Some(theirs)) = (ours, theirs) else { continue };
        if !have_same_types(&ours, &theirs) {
            return Ok(Some(misplaced(ours.0.entities[0], left, right)));
        }
        let found = ours.1.iter().zip(&theirs.1).map(|(&a, &b)| column(&ours.0.entities, a, b));
        let found = found.collect::<Result<Vec<_>, _>>()?.into_iter().flatten();
        if let Some((_, first)) = found.min_by_key(|(row, _)| *row) {
            return Ok(Some(first));
        }
    }
    Ok(None)
}

/// The first entity that is missing on one side or has other types there. Such an entity displaces
/// others too, but it is the cause, so it is the one to report.
fn first_with_other_types(left: &Image, right: &Image) -> Option<Entity> {
    let [ours, theirs] = [left, right].map(|image| Vec::from_iter(chunks(image)));
    [(&ours, &theirs), (&theirs, &ours)].into_iter().find_map(|(own, other)| {
        let homes: HashMap<_, _> = other
            .iter()
            .flat_map(|of| of.0.entities.iter().map(move |entity| (entity, of)))
            .collect();
        own.iter().find_map(|chunk| {
            let is_alike =
                |entity| homes.get(entity).is_some_and(|home| have_same_types(chunk, home));
            chunk.0.entities.iter().find(|&entity| !is_alike(entity)).copied()
        })
    })
}

fn have_same_types(left: &Chunk, right: &Chunk) -> bool {
    left.1.iter().map(|of| &of.0.name).eq(right.1.iter().map(|of| &of.0.name))
}

const NOTHING: &str = "nothing";

/// Says how an entity's existence, types or place differs.
fn misplaced(entity: Entity, left: &Image, right: &Image) -> Difference {
    let [ours, theirs] = [left, right].map(|image| {
        chunks(image).enumerate().find_map(|(index, (chunk, columns))| {
            let row = chunk.entities.iter().position(|&other| other == entity)?;
            let types: Vec<_> = columns.iter().map(|of| of.0.name.as_str()).collect();
            Some((format!("({}) in chunk {index}, row {row}", types.join(", ")), types))
        })
    });
    let component = ours.as_ref().zip(theirs.as_ref()).and_then(|((_, a), (_, b))| {
        a.iter().chain(b).copied().find(|name| a.contains(name) != b.contains(name))
    });
    let [ours, theirs] = [&ours, &theirs].map(|side| side.as_ref().map_or(NOTHING, |side| &side.0));
    Difference::new(format_args!("entity {entity}"), ours, theirs).of_entity(entity, component)
}

/// The first row that differs.
fn column(
    entities: &[Entity],
    (of, ours, our_values): Column,
    (their_type, theirs, their_values): Column,
) -> Result<Option<(usize, Difference)>, Error> {
    let is_plain = our_values.blobs.is_empty() && of.shape == their_type.shape;
    if is_plain && our_values.bytes == their_values.bytes && ours.disabled == theirs.disabled {
        return Ok(None);
    }
    let count = if of.storage == Stored::PerEntity { entities.len() } else { 1 };
    let left = trees(&of.name, &of.shape, our_values, count)?;
    let right = trees(&of.name, &their_type.shape, their_values, count)?;
    Ok(entities.iter().zip(left.iter().zip(&right)).enumerate().find_map(
        |(row, (&entity, (a, b)))| {
            let place = format!("`{}` of entity {entity}", of.name);
            let [was, is] = [ours, theirs].map(|column| {
                if column.disabled.contains(&(row as u16)) { "disabled" } else { "enabled" }
            });
            let found = values(&place, Some(a), Some(b))
                .or_else(|| (was != is).then(|| Difference::new(&place, was, is)))?;
            Some((row, found.of_entity(entity, Some(&of.name))))
        },
    ))
}

fn handles(left: &Image, right: &Image) -> Found {
    let reused = side_by_side(&left.free, &right.free).find(|(a, b)| a != b);
    let found = reused.map(|(a, b)| Difference::new("a handle to be reused", shown(a), shown(b)));
    let (ours, theirs) = (left.retired.len(), right.retired.len());
    let retired = || Difference::new("the count of retired handles", ours, theirs);
    Ok(found.or_else(|| (ours != theirs).then(retired)))
}

fn named_values(left: &Image, right: &Image) -> Found {
    let (ours, theirs) = (listed_values(left)?, listed_values(right)?);
    Ok(side_by_side(&ours, &theirs).find_map(|pair| match pair {
        (Some(a), Some(b)) if a.0 == b.0 => values(&a.0, Some(&a.1), Some(&b.1)),
        (Some(a), _) if theirs.iter().all(|b| b.0 != a.0) => values(&a.0, Some(&a.1), None),
        (_, Some(b)) => values(&b.0, None, Some(&b.1)),
        (a, None) => values(&a?.0, Some(&a?.1), None),
    }))
}

/// The resources and the state of systems, each with what a message calls it.
fn listed_values(image: &Image) -> Result<Vec<(String, Value)>, Error> {
    let mut list = Vec::new();
    let read = |place: String, of: &ValueImage| {
        trees(&place, &of.shape, &of.value, 1).map(|mut trees| (place, trees.remove(0)))
    };
    for resource in &image.resources {
        list.push(read(format!("the resource `{}`", resource.name), resource)?);
    }
    for system in image.systems.iter().filter(|system| !system.is_removed) {
        if !system.is_enabled {
            list.push((format!("the switch of the system `{}`", system.name), Value::Bool(false)));
        }
        for value in system.values.iter().filter(|value| !value.is_of_rate()) {
            list.push(read(format!("`{}` of the system `{}`", value.name, system.name), value)?);
        }
    }
    Ok(list)
}

fn trees(what: &str, shape: &Shape, values: &Encoded, count: usize) -> Result<Vec<Value>, Error> {
    let mut input = values.decoder();
    let trees = (0..count).map(|_| Value::read(shape, &mut input));
    trees.collect::<Result<_, _>>().map_err(|error| Error::capture(what, error))
}

fn values(place: &str, left: Option<&Value>, right: Option<&Value>) -> Option<Difference> {
    let (Some(left), Some(right)) = (left, right) else {
        return Some(Difference::new(place, shown(left), shown(right)));
    };
    let found = left.diff(right)?;
    Some(Difference {
        field: found.path,
        ..Difference::new(place, shown(found.left), shown(found.right))
    })
}

fn shown(value: Option<impl fmt::Display>) -> String {
    value.map_or(NOTHING.into(), |value| value.to_string())
}

/// Pairs up two lists, to the end of the longer.
fn side_by_side<T>(
    left: impl IntoIterator<Item = T>,
    right: impl IntoIterator<Item = T>,
) -> impl Iterator<Item = (Option<T>, Option<T>)> {
    let (mut left, mut right) = (left.into_iter().fuse(), right.into_iter().fuse());
    std::iter::from_fn(move || Some((left.next(), right.next())))
        .take_while(|(a, b)| a.is_some() || b.is_some())
}
