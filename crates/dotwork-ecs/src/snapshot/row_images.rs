//! The versions of a column's rows as data, and back.

use super::image::{ChunkImage, ColumnImage};
use super::known_types::invalid;
use crate::component::Info;
use crate::error::Error;
use crate::storage::{LONG_AGO, RowVersions, TrackedRows};

impl TrackedRows {
    /// Leaves out a list that an import would make up anyway, so that equal states have equal images.
    pub(super) fn export(&self, rows: usize, image: &mut ColumnImage) {
        let list = |versions: &Option<RowVersions>, usual| {
            let each = versions.iter().flat_map(|versions| (0..rows).map(|row| versions.get(row)));
            if each.clone().all(|version| version == usual) { Vec::new() } else { each.collect() }
        };
        image.changed = list(&self.changed, image.version);
        image.added = list(&self.added, LONG_AGO);
    }

    /// A type that is no longer tracked by entity loses its rows' change versions.
    pub(super) fn import(
        image: &ColumnImage,
        info: &Info,
        chunk: &ChunkImage,
    ) -> Result<Option<Box<Self>>, Error> {
        let (name, rows) = (info.name(), chunk.entities.len());
        let read = |each: &[u64], newest| match each.len() {
            0 => Ok(None),
            len if len != rows => {
                Err(invalid(format!("a column of `{name}` has {len} versions for {rows} rows")))
            }
            _ if each.iter().any(|&version| version > newest) => {
                Err(invalid(format!("a row of `{name}` has a later version than its chunk")))
            }
            _ => Ok(Some(RowVersions::of(each))),
        };
        let changed = read(&image.changed, image.version)?.filter(|_| info.is_tracked);
        let added = read(&image.added, chunk.order_version.max(LONG_AGO))?;
        Ok((changed.is_some() || added.is_some()).then(|| Box::new(Self { changed, added })))
    }
}
