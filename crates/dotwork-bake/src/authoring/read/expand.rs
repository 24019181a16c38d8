//! From a linked document to objects: copying placed files, overriding, and reading components.

use std::borrow::Cow;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use dotwork_ecs::sorting;
use dotwork_math::{Quat, Vec3};

use super::Loader;
use super::document::Document;
use super::draft::{Draft, Settings, Written};
use crate::authoring::field::input::Kind;
use crate::authoring::field::references::AssetPath;
use crate::authoring::field::{Field, Input, Reader};
use crate::authoring::fingerprint::{Digest, Fingerprint};
use crate::authoring::limits;
use crate::authoring::object::{AuthoringComponent, Object, ObjectId};
use crate::authoring::problem::Place;
use crate::authoring::registry::AuthoringType;

/// One copy of a file. Names written in the file mean the objects of this copy.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    pub(crate) document: &'a Document,
    pub(crate) start: usize,
    /// The scope of the file that placed it.
    outer: Option<usize>,
    /// The object that placed it.
    placer: Option<usize>,
}

/// The identity of a prefab's root comes from its file alone, so renaming it changes no reference.
pub(crate) fn prefab_root_id(file: &AssetPath) -> ObjectId {
    ObjectId(Digest::new().text("prefab").text(file.name()).finish())
}

#[derive(Default)]
pub(super) struct Output {
    pub(super) objects: Vec<Object>,
    pub(super) ends: Vec<u32>,
    pub(super) overrides: Vec<(usize, Place)>,
}

/// A document's objects, placed ones included, in the order of its indices.
#[derive(Default)]
struct Copies<'a> {
    scopes: Vec<Scope<'a>>,
    /// Each object's draft, parent and scope.
    nodes: Vec<(&'a Draft, Option<usize>, usize)>,
    ids: Vec<ObjectId>,
    /// For each object that has any, its overrides, innermost first.
    overrides: HashMap<usize, (Vec<&'a Settings>, Vec<Place>)>,
}

impl<'a> Copies<'a> {
    fn add(&mut self, document: &'a Document, under: CopyParent, root_id: Option<ObjectId>) {
        let (start, scope) = (self.nodes.len(), self.scopes.len());
        let outer = under.parent.map(|parent| self.nodes[parent].2);
        self.scopes.push(Scope { document, start, outer, placer: under.parent });
        for ((draft, parent), key) in
            document.objects.iter().zip(&document.parents).zip(&document.keys)
        {
            let id = root_id.filter(|_| parent.is_none()).unwrap_or_else(|| {
                ObjectId(Fingerprint::of([under.id.to_bytes(), key.to_bytes()].as_flattened()))
            });
            self.nodes.push((draft, parent.map(|parent| start + parent).or(under.parent), scope));
            self.ids.push(id);
        }
        for (placement, &(owner, _)) in document.placements.iter().enumerate() {
            let (placed, offset) = document.placed(placement);
            let under = CopyParent { parent: Some(start + owner), id: self.ids[start + owner].0 };
            self.add(&placed.document, under, None);
            for (index, place, settings) in &placed.overrides {
                let (all, places) = self.overrides.entry(start + offset + index).or_default();
                all.push(settings);
                places.push(*place);
            }
        }
    }

    /// The first root, and each object's first child and next sibling.
    fn family(&self) -> (Option<usize>, Vec<[Option<usize>; 2]>) {
        let (mut first_root, mut links) = (None, vec![[None; 2]; self.nodes.len()]);
        for (index, &(_, parent, _)) in self.nodes.iter().enumerate().rev() {
            let first = parent.map_or(&mut first_root, |parent| &mut links[parent][0]);
            links[index][1] = first.replace(index);
        }
        (first_root, links)
    }
}

/// The object that a copy of a document is placed under, and the hash that its identities start from.
#[derive(Clone, Copy)]
struct CopyParent {
    parent: Option<usize>,
    id: Fingerprint,
}

impl Output {
    pub(super) fn add_scene(&mut self, scene: &Document, loader: &mut Loader) {
        self.add(scene, None, loader);
    }

    /// `embedded` is the prefab's file, unless the prefab is being read by itself.
    pub(super) fn add_prefab(
        &mut self,
        prefab: &Document,
        embedded: Option<&AssetPath>,
        loader: &mut Loader,
    ) {
        self.add(prefab, embedded.map(prefab_root_id), loader);
    }

    fn add(&mut self, document: &Document, root_id: Option<ObjectId>, loader: &mut Loader) {
        let first = self.objects.len();
        if !loader.is_over_limit && first + document.size > limits::OBJECTS {
            loader.over_limit(document.objects[0].place, "too many objects", limits::OBJECTS);
        }
        if loader.is_over_limit {
            return;
        }
        let mut copies = Copies::default();
        let id = root_id.map_or(Fingerprint::of(&[]), |root| root.0);
        copies.add(document, CopyParent { parent: None, id }, root_id);
        self.objects.reserve(document.size);

        // Depth first, with a stack of our own because hierarchies can be very deep.
        let (mut next, links) = copies.family();
        let mut ancestors: Vec<(usize, usize)> = Vec::new();
        let (mut scopes, mut indices) = (Vec::new(), vec![0; copies.nodes.len()]);
        while !loader.errors.is_full() {
            let Some(node) = next else {
                let Some((node, index)) = ancestors.pop() else { break };
                self.ends[index] = self.objects.len() as u32;
                next = links[node][1];
                continue;
            };
            let (draft, _, scope) = copies.nodes[node];
            if ancestors.len() >= limits::HIERARCHY_DEPTH {
                let what = "the hierarchy is too deep";
                return loader.over_limit(draft.place, what, limits::HIERARCHY_DEPTH);
            }
            scopes.clear();
            let outwards = std::iter::successors(Some(scope), |&scope| copies.scopes[scope].outer);
            scopes.extend(outwards.map(|scope| copies.scopes[scope]));
            indices[node] = self.objects.len();
            let (overrides, places) =
                copies.overrides.get(&node).map_or((&[][..], &[][..]), |(all, at)| (all, at));
            self.overrides.extend(places.iter().map(|&place| (indices[node], place)));
            let parent = ancestors.last().map(|&(_, index)| index);
            let mut object = self.object(copies.ids[node], draft, overrides, parent);
            object.prefab_root = root_id.map(|_| first);
            object.placed_by = copies.scopes[scope].placer.map(|placer| indices[placer]);
            object.components =
                components(draft, overrides, &mut Reader::new(loader, &scopes, &copies.ids));
            ancestors.push((node, self.objects.len()));
            self.objects.push(object);
            self.ends.push(0);
            next = links[node][0];
        }
    }

    fn object(
        &self,
        id: ObjectId,
        draft: &Draft,
        overrides: &[&Settings],
        parent: Option<usize>,
    ) -> Object {
        let layers = || overrides.iter().copied().rev().chain([&draft.settings]);
        let flag = |get: fn(&Settings) -> Option<bool>| layers().find_map(get);
        let above = parent.map(|parent| &self.objects[parent]);
        let position = layers().find_map(|layer| layer.position).unwrap_or(Vec3::ZERO);
        let rotation = layers().find_map(|layer| layer.rotation).unwrap_or(Quat::IDENTITY);
        let scale = layers().find_map(|layer| layer.scale).unwrap_or(Vec3::ONE);
        let is_active = flag(|l| l.is_active) != Some(false) && above.is_none_or(|a| a.is_active);
        let is_static = flag(|l| l.is_static) == Some(true) || above.is_some_and(|a| a.is_static);
        let is_baking_only =
            flag(|l| l.is_baking_only) == Some(true) || above.is_some_and(|a| a.is_baking_only);
        let section = layers().find_map(|layer| layer.section);
        let section = section.or(above.map(|above| above.section)).unwrap_or(0);
        let fingerprint = Digest::new()
            .text(&draft.name)
            .part(above.map(|above| above.id.0))
            .floats(&position.to_array())
            .floats(&[rotation.x, rotation.y, rotation.z, rotation.w])
            .floats(&scale.to_array())
            .bytes(&[is_active, is_static, is_baking_only].map(u8::from))
            .bytes(&section.to_le_bytes())
            .finish();
        Object {
            id,
            name: Arc::clone(&draft.name),
            parent,
            position,
            rotation,
            scale,
            is_active,
            is_static,
            is_baking_only,
            section,
            prefab_root: None,
            placed_by: None,
            components: Vec::new(),
            place: draft.place,
            fingerprint,
        }
    }
}

fn components(
    draft: &Draft,
    overrides: &[&Settings],
    reader: &mut Reader<'_>,
) -> Vec<AuthoringComponent> {
    let registry = Rc::clone(&reader.loader.registry);
    let ty = |written: &Written| &registry.types()[written.ty.index()];
    let layers = [&draft.settings].into_iter().chain(overrides.iter().copied());
    let mut all: Vec<&Written> = layers.flat_map(|layer| &layer.components).collect();
    // The sort is stable, so each type's overrides stay in order after its first value.
    sorting::sort_by_key(&mut all, |written| ty(written).name());
    let mut components = Vec::with_capacity(all.len());
    for layers in all.chunk_by(|a, b| a.ty == b.ty) {
        let (first, patches) = (layers[0], &layers[1..]);
        components.extend(if !patches.is_empty() {
            let mut input = first.input.clone();
            patches.iter().for_each(|patch| input.merge(&patch.input));
            component(ty(first), first, &input, reader)
        } else if let Some(shared) = first.shared.get() {
            shared.clone()
        } else {
            reader.used_scope = false;
            let component = component(ty(first), first, &first.input, reader);
            if !reader.used_scope || component.is_none() {
                first.shared.get_or_init(|| component.clone());
            }
            component
        });
    }
    components
}

fn component(
    ty: &AuthoringType,
    written: &Written,
    input: &Input,
    reader: &mut Reader<'_>,
) -> Option<AuthoringComponent> {
    reader.within(ty.name(), |reader| {
        let (mut fields, mut is_enabled) = (Cow::Borrowed(input), Some(true));
        if let Some(switch) = input.get("enabled").filter(|_| ty.has_switch) {
            is_enabled = reader.within("enabled", |reader| bool::read(switch, reader));
            if let Kind::Table(entries) = &mut fields.to_mut().kind {
                entries.retain(|entry| &*entry.key != "enabled");
            }
        }
        let Some(value) = (ty.read)(&fields, reader) else {
            // A `Field` written by hand may fail without reporting why, which is still an error.
            return reader.loader.errors.is_empty().then(|| reader.expected(input, "valid"))?;
        };
        Some(AuthoringComponent::new(ty.id(), value, is_enabled?, written.place))
    })
}
