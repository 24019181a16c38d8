//! The files that `MeshRenderer` and `MaterialOverride` draw on. Each is read once.

use std::sync::Arc;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::Loader;
use crate::builtin::MaterialOverride;
use crate::field::{Field, Input, Reader};
use crate::files::FoundFile;
use crate::wording::printable;
use crate::{ModelNode, Place};

impl Loader {
    /// The nodes of a model that have a mesh, with their names.
    pub(crate) fn mesh_nodes(
        &mut self,
        file: &FoundFile,
        place: Place,
    ) -> Option<Vec<(Arc<str>, ModelNode)>> {
        let document = self.load(file, place)?;
        let nodes = document.objects.iter().filter_map(|draft| {
            let mut read =
                draft.settings.components.iter().filter_map(|c| c.shared.get()?.as_ref());
            let node = read.find_map(|component| component.get::<ModelNode>())?;
            node.mesh.is_some().then(|| (draft.name.clone(), node.clone()))
        });
        Some(nodes.collect())
    }

    pub(crate) fn shared_override(
        &mut self,
        file: &FoundFile,
        place: Place,
    ) -> Option<Arc<MaterialOverride>> {
        if !self.overrides.contains_key(&file.asset) {
            let contents = self.read_override(file, place).map(Arc::new);
            self.overrides.insert(file.asset.clone(), contents);
        }
        self.overrides[&file.asset].clone()
    }

    fn read_override(&mut self, file: &FoundFile, place: Place) -> Option<MaterialOverride> {
        let bytes = self.read(file, place)?;
        let source = self.source_for(&file.shown);
        let text = self.decode(source, bytes)?;
        let text = self.keep_text(source, text);
        let table = DeTable::parse(&text).map_err(|error| {
            let place = Place::at(source, error.span().map_or(0, |span| span.start));
            self.errors.add(place, format!("invalid TOML: {}", printable(error.message())), None);
        });
        let table = Spanned::new(0..0, DeValue::Table(table.ok()?.into_inner()));
        let input = Input::from_toml(&table, &|offset| Place::at(source, offset), 0);
        if let Some(further) = input.get("file") {
            let message = "a file of overrides cannot name another".to_owned();
            self.errors.add(further.place, message, None);
            return None;
        }
        let mut reader = Reader::new(self, &[], &[]);
        reader.within("MaterialOverride", |reader| MaterialOverride::read(&input, reader))
    }
}
