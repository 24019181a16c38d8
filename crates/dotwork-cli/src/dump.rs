//! Writes a world as JSON, one chunk at a time so that a large world needs little memory.

use std::collections::HashMap;
use std::fmt::Display;
use std::io::{self, Write};

use dotwork_app::Progress;
use dotwork_assets::Name;
use dotwork_describe::{JsonString, Value};
use dotwork_ecs::{ChunkRef, ComponentType, Entity, RowMask, World};

/// A value that several entities have is repeated for each, if its JSON is at most this long.
const MAX_REPEATED_BYTES: usize = 1024;

/// The entity at which each long shared value was written, by [`ChunkRef::shared_id`].
type WrittenValues = HashMap<usize, Entity>;

/// The values of one component type in one chunk.
struct Column {
    key: String,
    values: Values,
    enabled: Option<RowMask>,
}

enum Values {
    EachRow(Vec<Value>),
    /// The JSON of a value that all rows have: for the first row, and for the others.
    Common {
        first: String,
        others: String,
    },
}

impl Values {
    fn of(
        chunk: ChunkRef<'_>,
        component: ComponentType,
        written: &mut WrittenValues,
    ) -> io::Result<Self> {
        let same_as = |entity| format!("{{\"$same_as\": \"{entity}\"}}");
        let id = chunk.shared_id(component);
        if let Some(&holder) = id.and_then(|id| written.get(&id)) {
            return Ok(Self::Common { first: same_as(holder), others: same_as(holder) });
        }
        let values = chunk.values(component).map_err(io::Error::other)?;
        if id.is_none() && values.len() == chunk.entities().len() {
            return Ok(Self::EachRow(values));
        }
        let (first, holder) = (values[0].to_string(), chunk.entities()[0]);
        if first.len() <= MAX_REPEATED_BYTES {
            return Ok(Self::Common { others: first.clone(), first });
        }
        written.extend(id.map(|id| (id, holder)));
        Ok(Self::Common { first, others: same_as(holder) })
    }

    fn at(&self, row: usize) -> &dyn Display {
        match self {
            Self::EachRow(values) => &values[row],
            Self::Common { first, .. } if row == 0 => first,
            Self::Common { others, .. } => others,
        }
    }
}

/// Writes every entity on a line of its own, in the order that queries visit them.
pub(super) fn write(world: &World, out: &mut dyn Write) -> io::Result<()> {
    let progress = Progress::start("dumping entities", Some(world.entity_count() as u64));
    let (mut separator, mut written) = ("", WrittenValues::new());
    out.write_all(b"{\"entities\": [")?;
    for chunk in world.chunks() {
        let (columns, names) = (columns_of(chunk, &mut written)?, chunk.get::<Name>());
        for (row, entity) in chunk.entities().iter().enumerate() {
            write!(out, "{separator}\n{{\"id\": \"{entity}\", \"name\": ")?;
            match names {
                Some(names) => write!(out, "{}", JsonString(names[row].as_str()))?,
                None => out.write_all(b"null")?,
            }
            write_components(&columns, row, out)?;
            out.write_all(b"}")?;
            separator = ",";
        }
        progress.advance(chunk.entities().len() as u64);
    }
    out.write_all(b"\n]}\n")
}

fn columns_of(chunk: ChunkRef<'_>, written: &mut WrittenValues) -> io::Result<Vec<Column>> {
    let column = |component: ComponentType| {
        Ok(Column {
            key: JsonString(component.name()).to_string(),
            values: Values::of(chunk, component, written)?,
            enabled: chunk.enabled_rows(component),
        })
    };
    chunk.types().filter(|&found| found != ComponentType::of::<Name>()).map(column).collect()
}

fn write_components(columns: &[Column], row: usize, out: &mut dyn Write) -> io::Result<()> {
    let separator = |index| if index == 0 { "" } else { ", " };
    out.write_all(b", \"components\": {")?;
    for (index, Column { key, values, .. }) in columns.iter().enumerate() {
        write!(out, "{}{key}: {}", separator(index), values.at(row))?;
    }
    out.write_all(b"}")?;

    let is_off = |column: &&Column| column.enabled.as_ref().is_some_and(|on| !on.contains(row));
    let mut disabled = columns.iter().filter(is_off).peekable();
    if disabled.peek().is_some() {
        out.write_all(b", \"disabled\": [")?;
        for (index, column) in disabled.enumerate() {
            write!(out, "{}{}", separator(index), column.key)?;
        }
        out.write_all(b"]")?;
    }
    Ok(())
}
