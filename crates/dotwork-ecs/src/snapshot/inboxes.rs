//! The events that a system has yet to read, in snapshots, images and the hash.
//!
//! An empty inbox adds nothing to an image or the hash. So a system can gain or lose a reader, and
//! an event can change its fields, without making older saves unfit.

use std::sync::Arc;

use dotwork_describe::{AnyValue, StateHasher};

use super::image::{SystemImage, ValueImage};
use super::known_types::{invalid, numbered, quoted};
use crate::error::Error;
use crate::system::AnyInbox;
use crate::world::hash_value;

/// Begins the name of an inbox among the values of its system.
pub(crate) const UNREAD: &str = "unread ";

#[derive(Default)]
pub(super) struct SavedInboxes(Vec<SavedInbox>);

struct SavedInbox {
    topic: Arc<str>,
    /// It shares its events with the inbox, so a snapshot copies none.
    unread: Option<Box<dyn AnyValue>>,
    empty: fn() -> Box<dyn AnyValue>,
}

impl SavedInboxes {
    pub fn take(&mut self, inboxes: &[Arc<dyn AnyInbox>]) {
        self.0.clear();
        self.0.extend(inboxes.iter().map(|inbox| SavedInbox {
            topic: inbox.name().clone(),
            unread: inbox.save(),
            empty: inbox.empty(),
        }));
    }

    pub fn restore(&self, inboxes: &[Arc<dyn AnyInbox>]) {
        for (at, inbox) in inboxes.iter().enumerate() {
            inbox.restore(self.0.get(at).and_then(|saved| saved.unread.as_deref()));
        }
    }

    pub fn clear(&mut self) {
        self.0.iter_mut().for_each(|saved| saved.unread = None);
    }

    fn names(&self) -> Vec<String> {
        numbered(self.0.iter().map(|saved| format!("{UNREAD}{}", saved.topic)))
    }

    pub fn export(
        &self,
        system: &str,
        with_empty: bool,
    ) -> impl Iterator<Item = Result<ValueImage, Error>> {
        self.0.iter().zip(self.names()).filter_map(move |(saved, name)| {
            let empty = with_empty.then(saved.empty);
            let value = saved.unread.as_deref().or(empty.as_deref())?;
            Some(ValueImage::of(value, &name, &format_args!("`{name}` of the system `{system}`")))
        })
    }

    pub fn import(&mut self, image: &SystemImage, system: &str) -> Result<(), Error> {
        self.clear();
        let names = self.names();
        for value in image.values.iter().filter(|value| value.is_unread()) {
            let what = format!("{} of {system}", quoted(&value.name));
            let own = names.iter().position(|name| *name == value.name).map(|at| &mut self.0[at]);
            let own = own.filter(|own| own.unread.is_none());
            let own =
                own.ok_or_else(|| invalid(format!("{what} is repeated, or not in this world")))?;
            own.unread = Some(value.read((own.empty)().value_type(), &what)?);
        }
        Ok(())
    }
}

pub(super) fn hash(
    inboxes: &[Arc<dyn AnyInbox>],
    hasher: &mut StateHasher,
    system: impl Fn() -> String,
) -> Result<(), Error> {
    for inbox in inboxes.iter().filter(|inbox| !inbox.is_implicit()) {
        if let Some(unread) = inbox.save() {
            hasher.write(inbox.name().as_bytes());
            let what = || format!("`{UNREAD}{}` of {}", inbox.name(), system());
            hash_value(&*unread, hasher, what)?;
        }
    }
    Ok(())
}
