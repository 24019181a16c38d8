//! The columns of one chunk, as bytes.
//!
//! A record is padded to a byte for each entity and each type. Tags take no bytes of their own, and
//! without this a small file could claim a large world.

use dotwork_describe::{Decoder, Describe, Encoder};
use dotwork_ecs::columns::{ChunkMaker, LooseChunk, LooseColumn};
use dotwork_ecs::{ChunkRef, ComponentType};

use super::Result;
use crate::SceneErrorKind;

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
    pub types: Vec<ComponentType>,
    pub maker: ChunkMaker,
}

impl ChunkReader {
    pub fn new(types: Vec<ComponentType>) -> Option<Self> {
        Some(Self { maker: ChunkMaker::new(&types)?, types })
    }

    /// `shared` holds the values that the chunk's shared types index.
    pub fn read(&mut self, input: &mut Decoder, shared: &[LooseColumn]) -> Result<LooseChunk> {
        let (start, rows) = (input.position(), usize::from(u16::decode(input)?));
        if !(1..=self.maker.capacity()).contains(&rows) {
            return Err(SceneErrorKind::corrupt(format_args!("a chunk claims {rows} entities")));
        }
        let chunk = self.read_columns(rows, input, shared, |_| None)?;
        input.read((start + rows + self.types.len()).saturating_sub(input.position()))?;
        Ok(chunk)
    }

    /// Reads what follows the count of entities, but for the values that `placed` has already.
    pub fn read_columns(
        &mut self,
        rows: usize,
        input: &mut Decoder,
        shared: &[LooseColumn],
        mut placed: impl FnMut(usize) -> Option<LooseColumn>,
    ) -> Result<LooseChunk> {
        let mut columns = Vec::with_capacity(self.types.len());
        for (index, &component) in self.types.iter().enumerate() {
            let mut column = if let Some(column) = placed(index) {
                column
            } else if component.is_shared() {
                let value = shared.get(u32::decode(input)? as usize);
                (value.filter(|value| value.component() == component).and_then(LooseColumn::share))
                    .ok_or_else(|| bad_value(component, "the file has no such shared value"))?
            } else {
                self.maker
                    .decode(index, rows, input)
                    .map_err(|error| bad_value(component, error))?
            };
            if component.is_enableable() {
                let bytes = input.read(rows.div_ceil(8))?;
                for (at, byte) in bytes.iter().enumerate().filter(|&(_, &byte)| byte != 0) {
                    for row in (0..8).filter(|bit| byte >> bit & 1 == 1).map(|bit| at * 8 + bit) {
                        if row >= rows {
                            return Err(bad_value(component, "a row past the end is disabled"));
                        }
                        column.disable(row);
                    }
                }
            }
            columns.push(column);
        }
        Ok(self.maker.assemble(rows, columns))
    }
}

pub(super) fn bad_value(component: ComponentType, reason: impl ToString) -> SceneErrorKind {
    SceneErrorKind::BadValue { component: component.name().into(), reason: reason.to_string() }
}
