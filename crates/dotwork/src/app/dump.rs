//! A world as JSON, written a chunk at a time so that its size does not matter.

use std::io::{self, Write};

use super::terminal::Progress;
use crate::describe::{JsonString, Value};
use crate::ecs::{ChunkRef, ComponentType, RowMask, World};
use crate::scene::Name;

/// One type of one chunk.
struct Column {
    key: String,
    /// One for each row, or one for them all.
    values: Vec<Value>,
    enabled: Option<RowMask>,
}

/// Writes every entity on a line of its own, in the order that queries visit them.
pub(super) fn write(world: &World, out: &mut dyn Write) -> io::Result<()> {
    let progress = Progress::start("dumping entities", Some(world.entity_count() as u64));
    let mut separator = "";
    out.write_all(b"{\"entities\": [")?;
    for chunk in world.chunks() {
        let (columns, names) = (columns_of(chunk)?, chunk.get::<Name>());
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

fn columns_of(chunk: ChunkRef<'_>) -> io::Result<Vec<Column>> {
    let column = |component: ComponentType| {
        Ok(Column {
            key: JsonString(component.name()).to_string(),
            values: chunk.values(component).map_err(io::Error::other)?,
            enabled: chunk.enabled_rows(component),
        })
    };
    chunk.types().filter(|&found| found != ComponentType::of::<Name>()).map(column).collect()
}

fn write_components(columns: &[Column], row: usize, out: &mut dyn Write) -> io::Result<()> {
    let separator = |index| if index == 0 { "" } else { ", " };
    out.write_all(b", \"components\": {")?;
    for (index, Column { key, values, .. }) in columns.iter().enumerate() {
        write!(out, "{}{key}: {}", separator(index), values.get(row).unwrap_or(&values[0]))?;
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
