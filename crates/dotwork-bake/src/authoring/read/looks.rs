//! The files that `MeshRenderer` and `MaterialOverride` draw on. Each is read once.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::Loader;
use super::document::Document;
use crate::authoring::builtin::MaterialOverride;
use crate::authoring::field::{Field, Input, Reader};
use crate::authoring::files::FoundFile;
use crate::authoring::messages::printable;
use crate::authoring::model::ModelNode;
use crate::authoring::problem::Place;

/// The nodes of a model that have a mesh, indexed so that naming one takes no search.
pub(crate) struct Meshes {
    /// With their names, in the order of the file.
    pub(crate) nodes: Vec<(Arc<str>, ModelNode)>,
    /// The first node of each name, or else the first whose mesh has that name.
    by_name: HashMap<Arc<str>, usize>,
    is_one_mesh: bool,
}

impl Meshes {
    fn new(model: &Document) -> Self {
        let (mut nodes, mut meshes) = (Vec::new(), Vec::new());
        for draft in &model.objects {
            let mut read =
                draft.settings.components.iter().filter_map(|c| c.shared.get()?.as_ref());
            if let Some(node) = read.find_map(|component| component.get::<ModelNode>())
                && let Some(mesh) = &node.mesh
            {
                nodes.push((draft.name.clone(), node.clone()));
                meshes.push(mesh);
            }
        }
        let node_names = nodes.iter().map(|(name, _)| name.clone()).enumerate();
        let mesh_names = meshes.iter().map(|mesh| mesh.geometry.name.as_str().into()).enumerate();
        let mut by_name = HashMap::new();
        for (index, name) in node_names.chain(mesh_names) {
            by_name.entry(name).or_insert(index);
        }
        let is_one_mesh = meshes.iter().all(|mesh| Arc::ptr_eq(mesh, meshes[0]));
        Self { nodes, by_name, is_one_mesh }
    }

    /// The node that a name means. With no name it is the first, if all have the same mesh.
    pub(crate) fn find(&self, name: Option<&str>) -> Option<&ModelNode> {
        let found = match name {
            Some(name) => self.nodes.get(*self.by_name.get(name)?),
            None => self.nodes.first().filter(|_| self.is_one_mesh),
        };
        found.map(|(_, node)| node)
    }
}

impl Loader {
    pub(crate) fn meshes(&mut self, file: &FoundFile, place: Place) -> Option<Rc<Meshes>> {
        let model = self.load(file, place)?;
        let known = self.meshes.entry(model.source);
        Some(Rc::clone(known.or_insert_with(|| Rc::new(Meshes::new(&model)))))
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
        let bytes = self.read(&file.asset, place)?;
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
