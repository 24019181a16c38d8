//! Finding entities by name, handle and component, a slice of the world at a time.

use std::ops::Range;

use dotwork_assets::Name;
use dotwork_ecs::observe::{ArchetypeKey, ArchetypeRef};
use dotwork_ecs::{ChunkRef, ComponentType, Entity, OfSystem, World};

use super::rows::{EntityRow, entities};

/// About how many entities one [`Search::advance`] looks at.
const STEP: usize = 32_768;

/// A search for the entities that match every word of a text, in any case.
///
/// | Word | Matches an entity |
/// |---|---|
/// | `door` | Whose name, or the name of one of whose components, contains it |
/// | `c:health` | With a component whose name contains `health` |
/// | `12v1`, `12` | With that handle or index, or as a plain word does |
///
/// What matches by its components alone is always current. Matches by name or handle are as of the
/// moment that the search came by.
///
/// ```
/// # use dotwork_ecs::World;
/// # use dotwork_inspector::model::Search;
/// # use dotwork_assets::Name;
/// let mut world = World::new();
/// let door = world.spawn_batch(["Wall", "Front door"].map(Name::new))[1];
/// let mut search = Search::new("DOOR");
/// while !search.is_done() {
///     search.advance(&world);
/// }
/// assert_eq!(search.rows(&world, 0..10)[0].entity, door);
/// ```
#[derive(Clone, Debug)]
pub struct Search {
    words: Vec<Word>,
    /// The archetypes whose entities all match, and how many those were at the last step.
    whole: (Vec<ArchetypeKey>, usize),
    found: Vec<Entity>,
    /// The archetypes that remain to be walked, last first. `None` before the first step.
    pending: Option<Vec<ArchetypeKey>>,
    next_chunk: usize,
    /// How many entities it has looked at, and how many there are to look at.
    progress: (usize, usize),
}

#[derive(Clone, Debug)]
struct Word {
    text: String,
    is_type: bool,
    /// An index, and perhaps a generation.
    handle: Option<(u32, Option<u32>)>,
}

impl Word {
    fn new(word: &str) -> Self {
        let word = word.to_lowercase();
        let text = word.strip_prefix("c:").unwrap_or(&word).to_owned();
        let handle = match word.split_once('v') {
            Some((index, generation)) => index.parse().ok().zip(generation.parse().ok().map(Some)),
            None => word.parse().ok().map(|index| (index, None)),
        };
        Self { is_type: text.len() < word.len(), text, handle }
    }

    fn is_in(&self, archetype: ArchetypeRef) -> bool {
        // The type `Name` is left out, or a search for "me" would find every entity with a name.
        let is_searched = |of: &ComponentType| self.is_type || *of != ComponentType::of::<Name>();
        let mut types = archetype.types().filter(is_searched);
        self.handle.is_none() && types.any(|of| contains(of.name(), &self.text))
    }

    fn matches(&self, entity: Entity, name: Option<&Name>) -> bool {
        let is_handle = |(index, generation): (u32, Option<u32>)| {
            index == entity.index() && generation.is_none_or(|own| own == entity.generation())
        };
        self.handle.is_some_and(is_handle)
            || name.is_some_and(|name| contains(name.as_str(), &self.text))
    }
}

/// `needle` is in lower case.
pub(super) fn contains(text: &str, needle: &str) -> bool {
    if !text.is_ascii() || needle.is_empty() {
        return text.to_lowercase().contains(needle);
    }
    text.as_bytes().windows(needle.len()).any(|part| part.eq_ignore_ascii_case(needle.as_bytes()))
}

impl Search {
    /// A search that has yet to start. With no words it lists all entities, children too.
    pub fn new(text: &str) -> Self {
        Self {
            words: text.split_whitespace().map(Word::new).collect(),
            whole: (Vec::new(), 0),
            found: Vec::new(),
            pending: None,
            next_chunk: 0,
            progress: (0, 0),
        }
    }

    /// Looks through some more entities. Once it is done, this only follows the archetypes.
    pub fn advance(&mut self, world: &World) {
        let mut all = world.archetypes();
        all.retain(|archetype| !archetype.has(ComponentType::of::<OfSystem>()));
        let (whole, others): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|&archetype| self.open_words(archetype).is_empty());
        self.whole = (whole.iter().map(|of| of.key()).collect(), count(&whole));
        if self.pending.is_none() {
            let walked: Vec<_> = others.into_iter().filter(|&of| self.may_match(of)).collect();
            self.progress.1 = count(&walked);
            self.pending = Some(walked.iter().rev().map(|of| of.key()).collect());
        }
        let goal = self.progress.0 + STEP;
        while let Some(&key) = self.pending.as_ref().and_then(|pending| pending.last()) {
            if !world.archetype(key).is_none_or(|archetype| self.walk(archetype, goal)) {
                return;
            }
            self.pending.as_mut().and_then(Vec::pop);
            self.next_chunk = 0;
        }
    }

    /// Whether it has been through the whole world.
    pub fn is_done(&self) -> bool {
        self.pending.as_ref().is_some_and(Vec::is_empty)
    }

    /// How much of the world it has been through, from 0 to 1.
    pub fn progress(&self) -> f32 {
        let (walked, all) = self.progress;
        if self.is_done() { 1.0 } else { (walked as f32 / all.max(1) as f32).min(1.0) }
    }

    /// How many entities it has found.
    pub fn len(&self) -> usize {
        self.found.len() + self.whole.1
    }

    /// Whether it has found none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The results with these numbers. Those that match by name or handle come first.
    pub fn rows(&self, world: &World, range: Range<usize>) -> Vec<EntityRow> {
        let named = self.found.iter().skip(range.start).take(range.len()).copied();
        let past = |number: usize| number.saturating_sub(self.found.len());
        let whole = self.whole.0.iter().filter_map(|&key| world.archetype(key));
        let all = named.chain(entities(whole, past(range.start)..past(range.end)));
        all.map(|entity| EntityRow::of(world, entity)).collect()
    }

    /// The words that none of an archetype's types match, and so each entity must match by itself.
    fn open_words(&self, archetype: ArchetypeRef) -> Vec<Word> {
        self.words.iter().filter(|word| !word.is_in(archetype)).cloned().collect()
    }

    fn may_match(&self, archetype: ArchetypeRef) -> bool {
        let has_names = archetype.has(ComponentType::of::<Name>());
        let may_match = |word: &Word| !word.is_type && (has_names || word.handle.is_some());
        self.open_words(archetype).iter().all(may_match)
    }

    /// Looks at an archetype's entities until it has looked at `goal` in all, and says whether it
    /// finished the archetype.
    fn walk(&mut self, archetype: ArchetypeRef, goal: usize) -> bool {
        let words = self.open_words(archetype);
        while let Some(chunk) = archetype.chunk(self.next_chunk) {
            if self.progress.0 >= goal {
                return false;
            }
            self.found.extend(matching(chunk, &words));
            self.progress.0 += chunk.entities().len();
            self.next_chunk += 1;
        }
        true
    }
}

fn matching(chunk: ChunkRef<'_>, words: &[Word]) -> impl Iterator<Item = Entity> {
    let names = chunk.get::<Name>();
    let all = chunk.entities().iter().copied().enumerate();
    let matches = move |&(row, entity): &(usize, Entity)| {
        words.iter().all(|word| word.matches(entity, names.map(|names| &names[row])))
    };
    all.filter(matches).map(|(_, entity)| entity)
}

fn count(archetypes: &[ArchetypeRef]) -> usize {
    archetypes.iter().map(|archetype| archetype.entity_count()).sum()
}
