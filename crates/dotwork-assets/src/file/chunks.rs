//! The columns of one chunk, as bytes.
//!
//! A record is padded to a byte for each entity and each type. Tags take no bytes of their own, and
//! without this a small file could claim a large world.

use std::rc::Rc;

use dotwork_describe::{Decoder, Describe, Encoder};
use dotwork_ecs::columns::{ChunkMaker, LooseChunk, LooseColumn};
use dotwork_ecs::{CHUNK_ROWS, ChunkRef, ComponentType};

use super::Result;
use super::directory::{Kind, TypeRecord};
use super::stored_types::{StoredType, ambiguous_name};
use crate::error::{SceneErrorKind, quoted};
use crate::migration::migrator::Migrator;

/// Writes a chunk. `write_column` writes a type's values, or the index of its shared value.
pub(super) fn write_chunk(
    chunk: ChunkRef,
    out: &mut Encoder,
    mut write_column: impl FnMut(ComponentType, &mut Encoder) -> Result<()>,
) -> Result<()> {
    let (start, rows) = (out.position(), chunk.entities().len());
    (rows as u16).encode(out);
    for component in chunk.types() {
        write_column(component, out)?;
        if let Some(enabled) = chunk.enabled_rows(component).filter(|_| component.is_enableable()) {
            let mut disabled = vec![0u8; rows.div_ceil(8)];
            for row in (0..rows).filter(|&row| !enabled.contains(row)) {
                disabled[row / 8] |= 1 << (row % 8);
            }
            out.write(&disabled);
        }
    }
    out.write(&vec![0; (start + rows + chunk.types().count()).saturating_sub(out.position())]);
    Ok(())
}

/// Reads the chunks of one archetype.
pub(super) struct ChunkReader {
    /// The current types, in the order that a chunk has them.
    pub types: Vec<ComponentType>,
    pub maker: ChunkMaker,
    /// The file's types in the order of their columns, each with its index in `types` if it is loaded.
    columns: Vec<(Rc<StoredType>, Option<usize>)>,
    /// The most entities that a stored chunk may have.
    stored_capacity: usize,
    migrator: Migrator,
}

impl ChunkReader {
    pub fn new(stored: Vec<Rc<StoredType>>, migrator: Migrator) -> Result<Self> {
        let mut types = Vec::from_iter(stored.iter().filter_map(|of| of.current()));
        types.sort();
        if let Some(pair) = types.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(ambiguous_name(pair[0].name()));
        }
        let maker = ChunkMaker::new(&types);
        let maker = maker.ok_or_else(|| SceneErrorKind::corrupt("an archetype is not valid"))?;
        let capacities = stored.iter().map(|of| usize::from(of.capacity));
        let stored_capacity = capacities.fold(CHUNK_ROWS, usize::min);
        let index_of = |of: &StoredType| types.binary_search(&of.current()?).ok();
        let columns = stored.iter().map(|of| (of.clone(), index_of(of))).collect();
        Ok(Self { types, maker, columns, stored_capacity, migrator })
    }

    /// Whether the stored columns are exactly those of the current types, in the same order.
    #[cfg(all(target_os = "linux", not(miri)))]
    pub fn is_unchanged(&self) -> bool {
        let mut columns = self.columns.iter().enumerate();
        columns.all(|(at, (of, index))| *index == Some(at) && of.is_unchanged())
    }

    /// `shared` holds the values that the chunk's shared types index, and `None` for discarded ones.
    pub fn read(
        &mut self,
        input: &mut Decoder,
        shared: &[Option<LooseColumn>],
    ) -> Result<LooseChunk> {
        let (start, rows) = (input.position(), usize::from(u16::decode(input)?));
        if !(1..=self.stored_capacity).contains(&rows) {
            return Err(SceneErrorKind::corrupt(format_args!("a chunk claims {rows} entities")));
        }
        let capacity = |of| usize::from(TypeRecord::of(of).capacity);
        if rows > self.maker.capacity() {
            let least = self.types.iter().copied().min_by_key(|&of| capacity(of));
            let what = format!("the component {}", quoted(least.map_or("", ComponentType::name)));
            let why = format!("its `chunk_rows` is too low for a stored chunk of {rows} entities");
            return Err(SceneErrorKind::changed(&what, why));
        }
        let chunk = self.read_columns(rows, input, shared, |_| None)?;
        input.read((start + rows + self.columns.len()).saturating_sub(input.position()))?;
        Ok(chunk)
    }

    /// Reads what follows the count of entities. `already_read` gives the columns that are not in `input`.
    pub fn read_columns(
        &mut self,
        rows: usize,
        input: &mut Decoder,
        shared: &[Option<LooseColumn>],
        mut already_read: impl FnMut(usize) -> Option<LooseColumn>,
    ) -> Result<LooseChunk> {
        let mut columns = Vec::with_capacity(self.types.len());
        for &(ref stored, index) in &self.columns {
            let mut column = if let Some(column) = index.and_then(&mut already_read) {
                Some(column)
            } else if stored.kind == Kind::Shared {
                let value = shared.get(u32::decode(input)? as usize).map(Option::as_ref);
                let value = value.filter(|it| it.map(LooseColumn::component) == stored.current());
                let missing = || stored.bad_value("the file has no such shared value");
                value.ok_or_else(missing)?.and_then(LooseColumn::share)
            } else {
                let count = if stored.kind == Kind::PerChunk { 1 } else { rows };
                stored.read(&self.migrator, count, input, |_, input| {
                    self.maker.decode(index.expect("the type is loaded"), rows, input)
                })?
            };
            if stored.kind == Kind::Enableable {
                let bits = input.read(rows.div_ceil(8))?;
                column
                    .iter_mut()
                    .try_for_each(|column| self.disable(stored, column, rows, bits))?;
            }
            columns.extend(column);
        }
        if !self.columns.iter().filter_map(|column| column.1).is_sorted() {
            columns.sort_by_key(LooseColumn::component);
        }
        Ok(self.maker.assemble(rows, columns))
    }

    /// Switches off the rows whose bits are set.
    fn disable(
        &self,
        stored: &StoredType,
        column: &mut LooseColumn,
        rows: usize,
        bits: &[u8],
    ) -> Result<()> {
        for (at, byte) in bits.iter().enumerate().filter(|&(_, &byte)| byte != 0) {
            if !column.component().is_enableable() {
                let label = self.migrator.label(&stored.identity.name, &stored.identity.path);
                let what = format!("the enabled bits of {}", stored.what());
                return self.migrator.drop_data(label, what);
            }
            for row in (0..8).filter(|bit| byte >> bit & 1 == 1).map(|bit| at * 8 + bit) {
                if row >= rows {
                    return Err(stored.bad_value("a row past the end is disabled"));
                }
                column.disable(row);
            }
        }
        Ok(())
    }
}
