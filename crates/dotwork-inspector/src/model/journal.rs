//! Searching the journal.

use std::fmt::Write;
use std::ops::Range;

use dotwork_assets::Name;
use dotwork_ecs::observe::{JournalEntry, JournalPage};
use dotwork_ecs::{Entity, World};

use super::search::contains;

/// Which entries of the journal to show. The default shows all.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct JournalFilter {
    /// Only those of this entity, and with them the writable access of queries and jobs.
    pub entity: Option<Entity>,
    /// Only those that have each word in their system, their change or their entity's name, or
    /// that cover the word as a handle.
    pub text: String,
}

impl JournalFilter {
    /// Only the entries of this entity.
    pub fn about(entity: Entity) -> Self {
        Self { entity: Some(entity), ..Self::default() }
    }

    /// The same, with this [`text`](Self::text).
    #[must_use]
    pub fn with_text(self, text: impl Into<String>) -> Self {
        Self { text: text.into(), ..self }
    }
}

/// The entries with these numbers among those that pass the filter, newest first.
pub fn journal(world: &World, filter: &JournalFilter, range: Range<usize>) -> JournalPage {
    let text = filter.text.to_lowercase();
    let words: Vec<_> = text.split_whitespace().map(|word| (word, handle(word))).collect();
    let entries = match filter.entity {
        Some(entity) => world.journal_of(entity),
        None if words.is_empty() => return world.journal(range),
        None => world.journal(0..usize::MAX).entries,
    };
    let mut line = String::new();
    let passes = |entry: &JournalEntry| {
        let living = || world.try_get::<Name>(entry.first).map(Name::as_str);
        let name = entry.name.as_deref().or_else(living).unwrap_or_default();
        line.clear();
        _ = write!(line, "{} {} {name}", entry.system.unwrap_or_default(), entry.change);
        words.iter().all(|&(word, handle)| {
            handle.is_some_and(|entity| covers(entry, entity)) || contains(&line, word)
        })
    };
    JournalPage::of(entries.into_iter().filter(passes), range)
}

fn handle(word: &str) -> Option<Entity> {
    let (index, generation) = word.split_once('v')?;
    Some(Entity::from_parts(index.parse().ok()?, generation.parse().ok()?))
}

fn covers(entry: &JournalEntry, entity: Entity) -> bool {
    entity.generation() == entry.first.generation()
        && entity.index().wrapping_sub(entry.first.index()) < entry.count
}
