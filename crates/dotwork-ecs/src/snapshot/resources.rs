//! A snapshot's copy of the resources that are not left out, and of which ones are missing.

use std::any::{Any, TypeId};

use dotwork_describe::{AnyValue, Digester, StateHasher, ValueType};

use super::image::{Identity, Image, ValueImage};
use super::known_types::{invalid, numbered, quoted};
use crate::error::Error;
use crate::util::sort_by;
use crate::world::{Inserter, ResourceType, ResourceValue, Resources, World, store_at};

#[derive(Default)]
pub(crate) struct SavedResources {
    /// In the order of their names and paths.
    values: Vec<Box<dyn AnyValue>>,
    /// Those that the world had, and no longer has.
    removed: Vec<ValueType>,
    of_plugins: Vec<TypeId>,
}

fn type_of(value: &dyn AnyValue) -> TypeId {
    (value as &dyn Any).type_id()
}

impl SavedResources {
    pub fn export(&self, image: &mut Image) -> Result<(), Error> {
        let names = numbered(self.values.iter().map(|value| (value.value_type().name)()));
        for (value, name) in self.values.iter().zip(names) {
            let what = format!("the resource `{name}`");
            if self.of_plugins.contains(&type_of(&**value)) {
                image.plugin_resources.push(value.value_type().into());
            }
            image.resources.push(ValueImage::of(&**value, &name, &what)?);
        }
        image.removed_resources.extend(self.removed.iter().copied().map(Identity::from));
        sort_by(&mut image.removed_resources, Ord::cmp);
        Ok(())
    }

    fn has(&self, id: TypeId) -> bool {
        self.values.iter().any(|copy| type_of(&**copy) == id)
    }

    fn mentions(&self, id: TypeId) -> bool {
        self.has(id) || self.removed.iter().any(|of| of.id == id)
    }
}

impl Resources {
    pub fn type_count(&self) -> usize {
        self.types.len()
    }

    fn captured_value(&mut self, key: TypeId) -> Option<&mut dyn AnyValue> {
        match self.all.get_mut(&key)?.value.get_mut() {
            ResourceValue::Captured(value) => Some(&mut **value),
            ResourceValue::LeftOut(_) => None,
        }
    }

    pub fn save(&mut self, saved: &mut SavedResources) {
        saved.values.truncate(self.captured.len());
        for index in 0..self.captured.len() {
            if let Some(value) = self.captured_value(self.captured[index].1) {
                store_at(&mut saved.values, index, value);
            }
        }
        saved.of_plugins.clear();
        let of_plugins = self.types.iter().filter(|known| known.inserter == Inserter::Plugin);
        saved.of_plugins.extend(of_plugins.map(|known| known.of.id));
        saved.removed.clear();
        let gone =
            self.types.iter().filter(|it| it.has_appeared && !self.all.contains_key(&it.of.id));
        saved.removed.extend(gone.map(|known| known.of));
    }

    pub fn restore(&mut self, saved: &SavedResources) {
        self.all.values().for_each(|resource| resource.hash.set(None));
        while let Some(&(_, key)) = self.captured.iter().find(|(_, key)| !saved.has(*key)) {
            self.remove(key);
        }
        self.types.iter_mut().for_each(|known| known.has_appeared = false);
        saved.removed.iter().for_each(|&of| self.note_type(of, Inserter::Play));
        for copy in &saved.values {
            let of = copy.value_type();
            self.note_type(of, Inserter::Play);
            match self.captured_value(of.id) {
                Some(value) => _ = value.assign(&**copy),
                None => self.insert(of.id, ResourceValue::Captured(copy.boxed()), None),
            }
        }
    }

    /// The resources of the image, and those of the program's set-up that the image does not
    /// mention.
    pub fn import(&mut self, image: &Image) -> Result<SavedResources, Error> {
        let mut saved = SavedResources::default();
        let known = self.types.iter().map(|known| known.of).chain(dotwork_describe::value_types());
        let known = Vec::from_iter(known);
        let types_of = |wanted: Identity| {
            known.iter().copied().filter(move |&of| of.path == wanted.path && wanted == of.into())
        };
        for value in &image.resources {
            let what = format!("the resource {}", quoted(&value.name));
            let unread = types_of(value.identity()).filter(|of| !saved.has(of.id));
            let found = unread.min_by_key(|of| (of.shape)() != value.shape);
            let of = found
                .ok_or_else(|| invalid(format!("{what} is repeated, or not in this world")))?;
            saved.values.push(value.read(of, &what)?);
        }
        for removed in &image.removed_resources {
            let found = types_of(removed.clone()).find(|of| !saved.mentions(of.id));
            saved.removed.extend(found);
        }
        for ResourceType { of, inserter, .. } in self.types.clone() {
            if inserter != Inserter::Play && !saved.mentions(of.id) {
                match self.captured_value(of.id) {
                    Some(value) => saved.values.push(value.boxed()),
                    None => saved.removed.push(of),
                }
            }
        }
        Ok(saved)
    }

    /// Adds each resource's hash. It reads the values whose hashes are unknown, or all of them if
    /// `is_fresh`.
    pub fn hash_state(
        &self,
        hasher: &mut StateHasher,
        digester: &mut Digester,
        is_fresh: bool,
    ) -> Result<(), Error> {
        for ((name, _), key) in &self.captured {
            let (resource, what) = (&self.all[key], || format!("the resource `{name}`"));
            let held = resource.value.try_borrow();
            let held = held.map_err(|_| Error::capture(what(), "it is borrowed for writing"))?;
            let ResourceValue::Captured(value) = &*held else { continue };
            if let Some(hash) = resource.hash.get().filter(|_| !is_fresh) {
                hasher.write_u64(hash);
                continue;
            }
            let digest = digester.digest(|out| {
                out.list(&[name.as_bytes()]);
                value.write_value(out);
            });
            let digest = digest.map_err(|field| Error::capture(what(), field))?;
            resource.hash.set((!digest.has_interior_mutability).then_some(digest.hash));
            hasher.write_u64(digest.hash);
        }
        Ok(())
    }
}

impl World {
    /// The types of the resources that it has had, in the order of their first insertion, except
    /// those that are left out.
    pub fn resource_types(&self) -> Vec<ValueType> {
        self.resources.types.iter().map(|known| known.of).collect()
    }

    /// Those of [`resource_types`](Self::resource_types) that are no part of its set-up.
    pub fn late_resource_types(&self) -> Vec<ValueType> {
        self.resources
            .types
            .iter()
            .filter(|known| known.inserter == Inserter::Play)
            .map(|known| known.of)
            .collect()
    }
}
