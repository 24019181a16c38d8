//! The state of reading one model, and the limit on how much it may decode.

use std::rc::Rc;

use dotwork_assets::{Blob, BlobContent};
use dotwork_bake::loader::LoadContext;
use dotwork_bake::messages::{printable, quote};

pub(crate) const TOO_MUCH_DATA: &str = "the model describes far more data than its files hold";

pub(crate) struct Model<'a, 'c> {
    pub(crate) context: &'a mut LoadContext<'c>,
    pub(crate) gltf: &'a gltf::Document,
    pub(crate) buffers: &'a [Rc<Vec<u8>>],
    /// How many more bytes may be decoded. Accessors can overlap, so a small file could ask for
    /// any amount.
    pub(crate) budget: u64,
}

impl Model<'_, '_> {
    pub(crate) fn error<T>(&mut self, message: String) -> Option<T> {
        self.context.error(self.context.place(), message, None)
    }

    pub(crate) fn warn(&mut self, message: String) {
        self.context.warn(self.context.place(), message, None);
    }

    pub(crate) fn blob<T: BlobContent>(&mut self, value: &T, label: &str) -> Option<Blob<T>> {
        Blob::new(value)
            .map_or_else(|error| self.error(format!("cannot store {label}: {error}")), Some)
    }

    /// Takes bytes that are about to be decoded out of the budget, or reports that it is used up.
    pub(crate) fn spend(&mut self, bytes: u64) -> Option<()> {
        match self.budget.checked_sub(bytes) {
            Some(left) => self.budget = left,
            None => self.error(TOO_MUCH_DATA.into())?,
        }
        Some(())
    }
}

/// Such as "mesh `Door`", or "mesh 3" where it has no name.
pub(crate) fn label(kind: &str, name: Option<&str>, index: usize) -> String {
    name.map_or_else(|| format!("{kind} {index}"), |name| format!("{kind} {}", quote(name)))
}

/// How many bytes may be decoded from files of this size.
pub(crate) fn allowance(stored: u64) -> u64 {
    const SLACK_BYTES: u64 = 64 << 20;
    const MOST_GROWTH: u64 = 64;
    SLACK_BYTES + MOST_GROWTH * stored
}

/// The message for a file that breaks the rules of glTF.
pub(crate) fn invalid(cause: impl std::fmt::Display) -> String {
    format!("invalid glTF: {}", printable(&cause.to_string()))
}
