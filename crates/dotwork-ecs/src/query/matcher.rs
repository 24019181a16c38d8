//! The archetypes that a query matches. A world keeps them up to date as archetypes appear.

use std::any::Any;
use std::cell::{Cell, UnsafeCell};
use std::ptr::NonNull;
use std::sync::Arc;

use super::chunk_cache::ChunkCache;
use super::description::{Clause, Need, Pattern};
use crate::component::Info;
use crate::storage::{
    Archetype, ArchetypeId, ArchetypeIndex, Chunk, GroupMember, RowMask, Storage,
};
use crate::util::{HashMap, sort_by_key};

/// The conditions that one clause puts on the enabled bits of one archetype, by column.
#[derive(Debug, Default)]
struct BitRule {
    /// The index of the clause.
    clause: usize,
    on: Vec<u16>,
    off: Vec<u16>,
    one_on_of_each: Vec<Vec<u16>>,
}

impl BitRule {
    fn takes_all(&self) -> bool {
        self.on.is_empty() && self.off.is_empty() && self.one_on_of_each.is_empty()
    }

    fn rows(&self, chunk: &Chunk, all: RowMask) -> RowMask {
        let disabled = |&column: &u16| {
            let bits = chunk.columns[usize::from(column)].disabled.as_ref();
            bits.map_or_else(RowMask::default, |bits| bits.load())
        };
        let rows = self.on.iter().map(disabled).fold(all, RowMask::minus);
        let rows = self.off.iter().map(disabled).fold(rows, RowMask::and);
        let all_off = |list: &Vec<u16>| list.iter().map(disabled).fold(all, RowMask::and);
        self.one_on_of_each.iter().map(all_off).fold(rows, RowMask::minus)
    }
}

/// One matched archetype.
#[derive(Clone, Debug)]
pub(crate) struct Match {
    pub archetype: ArchetypeId,
    /// A row matches if it passes any of these rules. `None` if all rows match every clause.
    rules: Option<Arc<Vec<BitRule>>>,
}

impl Match {
    /// The rows of one of the archetype's chunks that match a clause for which `passes` holds,
    /// unless all rows do.
    #[inline(always)]
    pub fn rows(&self, chunk: &Chunk, passes: impl Fn(usize) -> bool) -> Option<RowMask> {
        Self::apply(self.rules.as_ref()?, chunk, passes)
    }

    #[inline(always)]
    pub fn tests_bits(&self) -> bool {
        self.rules.is_some()
    }

    /// The clauses that the archetype matches, in a query whose change filters are mixed.
    pub fn clauses(&self) -> impl Iterator<Item = usize> {
        self.rules.iter().flat_map(|rules| rules.iter().map(|rule| rule.clause))
    }

    #[inline(never)]
    fn apply(rules: &[BitRule], chunk: &Chunk, passes: impl Fn(usize) -> bool) -> Option<RowMask> {
        let all = RowMask::first(chunk.len());
        let passing = rules.iter().filter(|rule| passes(rule.clause));
        let rows = passing.map(|rule| rule.rows(chunk, all));
        Some(rows.fold(RowMask::default(), RowMask::or)).filter(|&rows| !all.minus(rows).is_empty())
    }
}

/// The archetypes that match one pattern. It is written only during a structural change, when no
/// job runs, and once at its first use after that, when its new matches are sorted in and its chunk
/// cache is rebuilt.
#[derive(Debug)]
pub(crate) struct Matcher {
    pattern: Pattern,
    /// In iteration order.
    pub matches: Vec<Match>,
    /// New matches that have yet to be merged into `matches`. Merging many at once is cheaper.
    new_matches: Vec<Match>,
    by_archetype: HashMap<ArchetypeId, Match>,
    /// A bit for each archetype that matches, by its id. It is quicker to test than the map.
    matched: Vec<u64>,
    /// Enableable members of write groups, whose bits are tested though the query names none.
    pub group_members: Vec<&'static Info>,
    chunk_cache: UnsafeCell<ChunkCache>,
    is_cache_stale: Cell<bool>,
}

impl Matcher {
    /// The type of each of the query's terms.
    pub fn terms(&self) -> &[&'static Info] {
        &self.pattern.terms
    }

    /// # Safety
    /// `storage` must own the matcher, and this must be the world's own thread.
    #[inline(always)]
    #[expect(unsafe_code, reason = "gives jobs a stable pointer to each matcher")]
    pub unsafe fn chunk_cache<'a>(&'a self, storage: &'a Storage) -> &'a ChunkCache {
        if self.is_cache_stale.get() {
            self.rebuild_chunk_cache(storage);
        }
        // SAFETY: the cache is next written after a structural change, which needs the borrow of
        // `storage` to have ended.
        unsafe { &*self.chunk_cache.get() }
    }

    #[cold]
    #[expect(unsafe_code, reason = "gives jobs a stable pointer to each matcher")]
    fn rebuild_chunk_cache(&self, storage: &Storage) {
        // SAFETY: the structural change that made the cache stale ended all references to it, and
        // this is the first use since. The caller of `chunk_cache` is on the world's thread.
        unsafe { &mut *self.chunk_cache.get() }.rebuild(&self.matches, self.terms(), storage);
        self.is_cache_stale.set(false);
    }

    #[inline]
    pub fn get(&self, archetype: ArchetypeId) -> Option<&Match> {
        self.by_archetype.get(&archetype)
    }

    /// Whether the archetype matches.
    #[inline(always)]
    pub fn contains(&self, ArchetypeId(id): ArchetypeId) -> bool {
        self.matched.get(id as usize / 64).is_some_and(|word| word >> (id % 64) & 1 == 1)
    }

    /// Whether there are new matches that `merge_new_matches` has yet to add to `matches`.
    #[inline(always)]
    pub fn has_new_matches(&self) -> bool {
        !self.new_matches.is_empty()
    }

    #[cold]
    pub fn merge_new_matches(&mut self, archetypes: &[Archetype]) {
        let types = |found: &Match| &archetypes[found.archetype.0 as usize].types;
        sort_by_key(&mut self.new_matches, types);
        let all = Vec::with_capacity(self.matches.len() + self.new_matches.len());
        let mut old = std::mem::replace(&mut self.matches, all).into_iter();
        for new in std::mem::take(&mut self.new_matches) {
            let before = old.as_slice().partition_point(|found| types(found) < types(&new));
            self.matches.extend(old.by_ref().take(before));
            self.matches.push(new);
        }
        self.matches.extend(old);
    }

    /// Adds an archetype if it matches, and returns whether it does. No user code runs.
    fn test(&mut self, id: ArchetypeId, archetype: &Archetype) -> bool {
        let mut rules = Vec::new();
        for (index, clause) in self.pattern.clauses.iter().enumerate() {
            let rule = rule_for(clause, &self.pattern, archetype, &mut self.group_members);
            rules.extend(rule.map(|rule| BitRule { clause: index, ..rule }));
        }
        if rules.is_empty() {
            return false;
        }
        let takes_all = !self.pattern.has_mixed_changes && rules.iter().any(BitRule::takes_all);
        let found = Match { archetype: id, rules: (!takes_all).then(|| Arc::new(rules)) };
        self.by_archetype.insert(id, found.clone());
        let word = id.0 as usize / 64;
        self.matched.resize(self.matched.len().max(word + 1), 0);
        self.matched[word] |= 1 << (id.0 % 64);
        self.new_matches.push(found);
        self.is_cache_stale.set(true);
        true
    }
}

fn rule_for(
    clause: &Clause,
    pattern: &Pattern,
    archetype: &Archetype,
    group_members: &mut Vec<&'static Info>,
) -> Option<BitRule> {
    let mut rule = BitRule::default();
    for &(info, need) in &clause.needs {
        match (need, archetype.column(info)) {
            (Need::All, Some(column)) if info.enableable => rule.on.push(column),
            (Need::None | Need::Disabled, Some(column)) if info.enableable => rule.off.push(column),
            (Need::All | Need::Present, Some(_)) | (Need::None | Need::Absent, None) => {}
            (Need::Any(_), _) => {}
            _ => return None,
        }
    }
    for mut list in clause.any_lists() {
        list.retain(|info| archetype.has(info));
        if list.is_empty() {
            return None;
        } else if list.iter().all(|info| info.enableable) {
            rule.one_on_of_each
                .push(list.iter().filter_map(|info| archetype.column(info)).collect());
        }
    }
    let members = if clause.options.write_groups { &archetype.group_members[..] } else { &[] };
    for GroupMember { column, groups } in members {
        let info = archetype.types[usize::from(*column)];
        let joins = |types: &[&Info]| groups.iter().any(|group| types.contains(group));
        let is_mentioned = || {
            let is_used = pattern.read.contains(&info) || pattern.written.contains(&info);
            is_used || clause.needs.iter().any(|need| need.0 == info) || joins(&pattern.read)
        };
        if joins(&pattern.written) && !is_mentioned() {
            if !info.enableable {
                return None;
            }
            rule.off.push(*column);
            if !group_members.contains(&info) {
                group_members.push(info);
            }
        }
    }
    Some(if clause.options.ignore_enabled { BitRule::default() } else { rule })
}

/// Owns a world's matchers, which live as long as it does.
#[derive(Debug)]
pub(crate) struct Matchers {
    by_pattern: HashMap<Pattern, NonNull<Matcher>>,
    /// Those that match each archetype, by its id.
    by_archetype: Vec<Vec<NonNull<Matcher>>>,
}

impl Matchers {
    /// The matcher of a pattern in this storage, which owns it.
    pub fn find(storage: &Storage, pattern: &Pattern) -> NonNull<Matcher> {
        let mut index = storage.index.borrow_mut();
        let index: &mut dyn Any = &mut **index.get_or_insert_with(|| {
            let by_archetype = vec![Vec::new(); storage.archetypes.len()];
            Box::new(Self { by_pattern: HashMap::default(), by_archetype })
        });
        let matchers: &mut Self = index.downcast_mut().expect("the only index is the matchers");
        matchers.get_or_add(pattern, &storage.archetypes)
    }

    fn get_or_add(&mut self, pattern: &Pattern, archetypes: &[Archetype]) -> NonNull<Matcher> {
        if let Some(&matcher) = self.by_pattern.get(pattern) {
            return matcher;
        }
        let mut matcher = Matcher {
            pattern: pattern.clone(),
            matches: Vec::new(),
            new_matches: Vec::new(),
            by_archetype: HashMap::default(),
            matched: Vec::new(),
            group_members: Vec::new(),
            chunk_cache: UnsafeCell::default(),
            is_cache_stale: Cell::new(true),
        };
        let all = (0..).map(ArchetypeId).zip(archetypes);
        let matched: Vec<_> = all.filter(|(id, of)| matcher.test(*id, of)).map(|it| it.0).collect();
        let matcher = NonNull::from(Box::leak(Box::new(matcher)));
        matched.iter().for_each(|id| self.by_archetype[id.0 as usize].push(matcher));
        self.by_pattern.insert(pattern.clone(), matcher);
        matcher
    }
}

#[expect(unsafe_code, reason = "gives jobs a stable pointer to each matcher")]
impl ArchetypeIndex for Matchers {
    fn add_archetype(&mut self, id: ArchetypeId, archetypes: &[Archetype]) {
        let archetype = &archetypes[id.0 as usize];
        let mut matching = Vec::new();
        for &(mut pointer) in self.by_pattern.values() {
            // SAFETY: during a structural change no job runs and no query is borrowed.
            let matcher = unsafe { pointer.as_mut() };
            if matcher.test(id, archetype) {
                matching.push(pointer);
            }
        }
        self.by_archetype.push(matching);
    }

    /// Marks the chunk caches that rely on an archetype as stale.
    fn chunks_changed(&mut self, id: ArchetypeId) {
        for matcher in &self.by_archetype[id.0 as usize] {
            // SAFETY: `self` owns the matcher, and during a structural change no other thread uses
            // it.
            unsafe { matcher.as_ref() }.is_cache_stale.set(true);
        }
    }

    /// Panics if a chunk cache is wrong. No job may be running.
    fn check(&self, storage: &Storage) {
        for matcher in self.by_pattern.values() {
            // SAFETY: it lives as long as `self`, and the caller of `check` has waited for all
            // jobs, so nothing is writing it or its cache.
            let (matcher, chunk_cache) =
                unsafe { (matcher.as_ref(), &*matcher.as_ref().chunk_cache.get()) };
            if !matcher.is_cache_stale.get() {
                chunk_cache.check(&matcher.matches, matcher.terms(), storage);
            }
        }
    }
}

impl Drop for Matchers {
    #[expect(unsafe_code, reason = "gives jobs a stable pointer to each matcher")]
    fn drop(&mut self) {
        for matcher in self.by_pattern.values() {
            // SAFETY: it came from a box, and the world's jobs have ended.
            drop(unsafe { Box::from_raw(matcher.as_ptr()) });
        }
    }
}
