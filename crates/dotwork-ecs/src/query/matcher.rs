//! The archetypes that a query matches. A world keeps them up to date as archetypes appear.
#![expect(unsafe_code, reason = "gives jobs a stable pointer to each matcher")]

use std::cell::{Cell, UnsafeCell};
use std::ptr::NonNull;
use std::sync::Arc;

use super::Route;
use super::description::{Clause, Need, Pattern};
use crate::HashMap;
use crate::component::Info;
use crate::storage::{Archetype, ArchetypeId, Chunk, RowMask, Storage};

/// What one clause asks of the enabled bits of one archetype, by column.
#[derive(Debug, Default, PartialEq)]
struct BitRule {
    on: Vec<u16>,
    off: Vec<u16>,
    one_on_of_each: Vec<Vec<u16>>,
}

impl BitRule {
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
    /// A row matches if it passes any. `None` if every row does.
    rules: Option<Arc<Vec<BitRule>>>,
}

impl Match {
    /// The matching rows of one of the archetype's chunks, unless all match.
    #[inline(always)]
    pub fn rows(&self, chunk: &Chunk) -> Option<RowMask> {
        Self::apply(self.rules.as_ref()?, chunk)
    }

    #[inline(always)]
    pub fn tests_bits(&self) -> bool {
        self.rules.is_some()
    }

    #[inline(never)]
    fn apply(rules: &[BitRule], chunk: &Chunk) -> Option<RowMask> {
        let all = RowMask::first(chunk.len());
        let rows = rules.iter().map(|rule| rule.rows(chunk, all));
        Some(rows.fold(RowMask::default(), RowMask::or)).filter(|&rows| rows != all)
    }
}

/// It changes only during a structural change, when no job runs, and its route once after that.
#[derive(Debug)]
pub(crate) struct Matcher {
    pattern: Pattern,
    /// In iteration order.
    pub matches: Vec<Match>,
    by_archetype: HashMap<ArchetypeId, Match>,
    /// Enableable members of write groups, whose bits are tested though the query names none.
    pub group_members: Vec<&'static Info>,
    route: UnsafeCell<Route>,
    is_route_stale: Cell<bool>,
}

impl Matcher {
    /// The type of each of the query's terms.
    pub fn terms(&self) -> &[&'static Info] {
        &self.pattern.terms
    }

    /// # Safety
    /// `storage` owns the matcher, and this is the world's own thread.
    #[inline(always)]
    pub unsafe fn route<'a>(&'a self, storage: &'a Storage) -> &'a Route {
        if self.is_route_stale.get() {
            self.plan_route(storage);
        }
        // SAFETY: it is next written after a structural change, which ends the borrow of `storage`.
        unsafe { &*self.route.get() }
    }

    #[cold]
    fn plan_route(&self, storage: &Storage) {
        // SAFETY: nobody has asked for the route since the structural change that made it stale.
        unsafe { &mut *self.route.get() }.plan(&self.matches, self.terms(), storage);
        self.is_route_stale.set(false);
    }

    #[inline]
    pub fn get(&self, archetype: ArchetypeId) -> Option<&Match> {
        self.by_archetype.get(&archetype)
    }

    fn test(&mut self, id: ArchetypeId, archetype: &Archetype) -> Option<Match> {
        let mut rules = Vec::new();
        for clause in &self.pattern.clauses {
            rules.extend(rule_for(clause, &self.pattern, archetype, &mut self.group_members));
        }
        if rules.is_empty() {
            return None;
        }
        let takes_all = self.pattern.ignore_enabled || rules.contains(&BitRule::default());
        let found = Match { archetype: id, rules: (!takes_all).then(|| Arc::new(rules)) };
        self.by_archetype.insert(id, found.clone());
        Some(found)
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
    for (column, &info) in archetype.types.iter().enumerate() {
        let joins =
            |types: &[&Info]| info.options.write_groups.iter().any(|of| types.contains(&of()));
        let is_mentioned = || {
            let is_used = pattern.read.contains(&info) || pattern.written.contains(&info);
            is_used || clause.needs.iter().any(|need| need.0 == info) || joins(&pattern.read)
        };
        if joins(&pattern.written) && !is_mentioned() {
            if !info.enableable {
                return None;
            }
            rule.off.push(column as u16);
            if !group_members.contains(&info) {
                group_members.push(info);
            }
        }
    }
    Some(rule)
}

/// Owns a world's matchers, which live as long as it does.
#[derive(Debug, Default)]
pub(crate) struct Matchers {
    by_pattern: HashMap<Pattern, NonNull<Matcher>>,
    /// Those that match each archetype, by its id.
    by_archetype: Vec<Vec<NonNull<Matcher>>>,
}

impl Matchers {
    pub fn get_or_add(&mut self, pattern: &Pattern, archetypes: &[Archetype]) -> NonNull<Matcher> {
        if let Some(&matcher) = self.by_pattern.get(pattern) {
            return matcher;
        }
        let mut matcher = Matcher {
            pattern: pattern.clone(),
            matches: Vec::new(),
            by_archetype: HashMap::default(),
            group_members: Vec::new(),
            route: UnsafeCell::default(),
            is_route_stale: Cell::new(true),
        };
        let all = (0..).map(ArchetypeId).zip(archetypes);
        matcher.matches = all.filter_map(|(id, archetype)| matcher.test(id, archetype)).collect();
        crate::sorting::sort_by_key(&mut matcher.matches, |found| {
            &archetypes[found.archetype.0 as usize].types
        });
        let matched: Vec<_> = matcher.matches.iter().map(|found| found.archetype).collect();
        let matcher = NonNull::from(Box::leak(Box::new(matcher)));
        matched.iter().for_each(|id| self.by_archetype[id.0 as usize].push(matcher));
        self.by_pattern.insert(pattern.clone(), matcher);
        matcher
    }

    /// Only a structural change may call this.
    pub fn add_archetype(&mut self, id: ArchetypeId, archetypes: &[Archetype]) {
        let archetype = &archetypes[id.0 as usize];
        let mut matching = Vec::new();
        for &(mut pointer) in self.by_pattern.values() {
            // SAFETY: during a structural change no job runs and no query is borrowed.
            let matcher = unsafe { pointer.as_mut() };
            if let Some(found) = matcher.test(id, archetype) {
                let is_before =
                    |m: &Match| archetypes[m.archetype.0 as usize].types < archetype.types;
                matcher.matches.insert(matcher.matches.partition_point(is_before), found);
                matcher.is_route_stale.set(true);
                matching.push(pointer);
            }
        }
        self.by_archetype.push(matching);
    }

    /// Makes the routes stale that rely on an archetype. Only a structural change may call this.
    #[inline(never)]
    pub fn reroute(&mut self, id: ArchetypeId) {
        for matcher in &self.by_archetype[id.0 as usize] {
            // SAFETY: as in `add_archetype`.
            unsafe { matcher.as_ref() }.is_route_stale.set(true);
        }
    }

    /// Panics if a route is wrong. No job may be running.
    pub fn check(&self, storage: &Storage) {
        for matcher in self.by_pattern.values() {
            // SAFETY: it lives as long as `self`, and nothing is writing it or its route.
            let (matcher, route) = unsafe { (matcher.as_ref(), &*matcher.as_ref().route.get()) };
            if !matcher.is_route_stale.get() {
                route.check(&matcher.matches, matcher.terms(), storage);
            }
        }
    }
}

impl Drop for Matchers {
    fn drop(&mut self) {
        for matcher in self.by_pattern.values() {
            // SAFETY: it came from a box, and the world's jobs have ended.
            drop(unsafe { Box::from_raw(matcher.as_ptr()) });
        }
    }
}
