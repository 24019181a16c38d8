//! A snapshot's copy of the resources that are not left out.

use std::any::{Any, TypeId};

use dotwork_describe::StateHasher;

use super::resources::{Held, Resources};
use crate::Error;
use crate::image::{ValueImage, invalid, numbered, quoted};
use crate::snapshot::{Capture, hash_value, store_at};

/// In the order of their names.
#[derive(Default)]
pub(crate) struct SavedResources(Vec<Box<dyn Capture>>);

fn type_of(value: &dyn Capture) -> TypeId {
    (value as &dyn Any).type_id()
}

impl SavedResources {
    fn names(&self) -> Vec<String> {
        numbered(self.0.iter().map(|value| value.name()))
    }

    pub fn export(&self) -> Result<Vec<ValueImage>, Error> {
        let named = self.0.iter().zip(self.names());
        named
            .map(|(value, name)| value.export(&name, &format_args!("the resource `{name}`")))
            .collect()
    }

    pub fn import(&mut self, images: &[ValueImage]) -> Result<(), Error> {
        let mut unread: Vec<_> = self.names().into_iter().zip(&mut self.0).collect();
        for image in images {
            let what = format!("the resource {}", quoted(&image.name));
            let at = unread.iter().position(|(name, _)| *name == image.name);
            let at =
                at.ok_or_else(|| invalid(format!("{what} is repeated, or not in this world")))?;
            image.read_into(&mut **unread.swap_remove(at).1, &what)?;
        }
        Ok(())
    }
}

impl Resources {
    pub fn save(&mut self, saved: &mut SavedResources) {
        saved.0.truncate(self.captured.len());
        for (index, (_, key)) in self.captured.iter().enumerate() {
            if let Some(Held::Captured(value)) = self.all.get_mut(key).map(|of| of.value.get_mut())
            {
                store_at(&mut saved.0, index, &**value);
            }
        }
    }

    pub fn restore(&mut self, saved: &SavedResources) {
        let is_saved = |key| saved.0.iter().any(|copy| type_of(&**copy) == key);
        while let Some(&(_, key)) = self.captured.iter().find(|(_, key)| !is_saved(*key)) {
            self.remove(key);
        }
        for copy in &saved.0 {
            let key = type_of(&**copy);
            match self.all.get_mut(&key).map(|of| of.value.get_mut()) {
                Some(Held::Captured(value)) => _ = value.assign(&**copy),
                _ => self.insert(key, Held::Captured(copy.boxed()), None),
            }
        }
    }

    pub fn hash_state(&self, hasher: &mut StateHasher) -> Result<(), Error> {
        for (name, key) in &self.captured {
            let what = || format!("the resource `{name}`");
            let held = self.all[key].value.try_borrow();
            let held = held.map_err(|_| Error::capture(what(), "it is borrowed for writing"))?;
            if let Held::Captured(value) = &*held {
                hash_value(&**value, hasher, what)?;
            }
        }
        Ok(())
    }
}
