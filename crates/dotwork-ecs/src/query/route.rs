//! The way that a job takes through a query's archetypes.
//!
//! Finding a column through its archetype and chunk is a chain of loads, which a few entities do
//! not repay. So a route leaves out empty archetypes, and keeps the columns of those with a single
//! chunk side by side. It goes stale only when such an archetype gains, loses or moves a chunk.
#![expect(unsafe_code, reason = "keeps pointers to columns")]

use std::ops::Range;
use std::ptr;

use dotwork_describe::Entity;

use super::matcher::Match;
use super::terms::Source;
use crate::component::{Component, Info};
use crate::storage::{ArchetypeId, ChunkId, Column, Storage};

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Route {
    /// In iteration order.
    pub legs: Vec<Leg>,
    pub stops: Vec<Stop>,
    /// For each stop, a cell for each of the query's terms.
    cells: Vec<Cell>,
    terms: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Leg {
    /// These of the route's stops.
    Stops(Range<usize>),
    /// The archetype of the match with this index, with however many chunks it has.
    Chunks(usize),
}

/// An archetype with one chunk, all of whose rows match.
#[derive(Debug, PartialEq)]
pub(crate) struct Stop {
    pub archetype: ArchetypeId,
    pub chunk: ChunkId,
    /// The index of its match.
    pub found: usize,
    entities: *const Entity,
}

#[derive(Debug, PartialEq)]
struct Cell {
    /// Null if the archetype lacks the type.
    column: *const Column,
    data: *mut u8,
}

impl Route {
    pub fn plan(&mut self, matches: &[Match], terms: &[&'static Info], storage: &Storage) {
        self.legs.clear();
        self.stops.clear();
        self.cells.clear();
        self.terms = terms.len();
        for (index, found) in matches.iter().enumerate() {
            let archetype = storage.archetype(found.archetype);
            match archetype.chunks[..] {
                [] => {}
                [only] if !found.tests_bits() => self.add_stop(index, only, terms, storage),
                _ => {
                    self.legs.push(Leg::Chunks(index));
                    continue;
                }
            }
            archetype.is_routed.set(true);
        }
    }

    fn add_stop(&mut self, found: usize, id: ChunkId, terms: &[&'static Info], storage: &Storage) {
        match self.legs.last_mut() {
            Some(Leg::Stops(stops)) => stops.end += 1,
            _ => self.legs.push(Leg::Stops(self.stops.len()..self.stops.len() + 1)),
        }
        let chunk = storage.chunk(id);
        let entities = chunk.handles().cast_const();
        self.stops.push(Stop { archetype: chunk.archetype, chunk: id, found, entities });
        self.cells.extend(terms.iter().map(|info| match chunk.column(info) {
            Some(column) => Cell { column, data: column.data() },
            None => Cell { column: ptr::null(), data: ptr::null_mut() },
        }));
    }

    /// Each of `stops` with its columns.
    ///
    /// # Safety
    /// The route is not stale, and the columns are only opened by the terms of its query.
    #[inline(always)]
    pub unsafe fn stops(&self, stops: Range<usize>) -> impl Iterator<Item = (&Stop, AtStop<'_>)> {
        let (terms, mut next) = (self.terms, self.cells[stops.start * self.terms..].as_ptr());
        self.stops[stops].iter().map(move |stop| {
            let cells = next;
            next = next.wrapping_add(terms);
            (stop, AtStop { stop, cells })
        })
    }

    /// Panics unless the route leads to what is there now.
    pub fn check(&self, matches: &[Match], terms: &[&'static Info], storage: &Storage) {
        let mut expected = Self { terms: terms.len(), ..Self::default() };
        for (index, found) in matches.iter().enumerate() {
            let archetype = storage.archetype(found.archetype);
            if self.legs.contains(&Leg::Chunks(index)) {
                expected.legs.push(Leg::Chunks(index));
                continue;
            }
            assert!(archetype.is_routed.get(), "an archetype knows that a route relies on it");
            for &id in &archetype.chunks {
                expected.add_stop(index, id, terms, storage);
            }
        }
        assert_eq!(*self, expected, "a route that is not stale is right");
    }
}

/// The columns of a stop, from one of the query's terms on.
#[derive(Clone, Copy)]
pub(crate) struct AtStop<'a> {
    stop: &'a Stop,
    cells: *const Cell,
}

impl<'a> Source<'a> for AtStop<'a> {
    #[inline(always)]
    fn entities(self) -> *const Entity {
        self.stop.entities
    }

    #[inline(always)]
    fn column<T: Component>(self) -> Option<(&'a Column, *mut u8)> {
        // SAFETY: `Route::stops` was promised that the term has this cell, and that it is current.
        unsafe { Some(((*self.cells).column.as_ref()?, (*self.cells).data)) }
    }

    #[inline(always)]
    fn skip(self, terms: usize) -> Self {
        Self { cells: self.cells.wrapping_add(terms), ..self }
    }
}
