//! The form that a multi-map takes when it is filled all at once: one array of values, which a
//! counting sort has grouped by key.
//!
//! The first key to fall in a cell of the [grid](super::grid) is kept there, and later ones in a
//! hash map, the overflow. A *slot* is the number of a cell, or the number of cells plus an index
//! into the overflow.
//!
//! Invariant that the unsafe code here relies on: outside `extend`, `order` lists each slot that has
//! a key once, and their spans divide `values` among them.

use std::borrow::Borrow;
use std::hash::Hash;
use std::mem;
use std::ops::Range;

use super::grid::{Grid, MAX_CELLS};
use crate::container::ordered_map::{OrderedMap, find, find_or_insert};

/// So that positions and slots fit in a `u32`.
pub(super) const MAX_VALUES: usize = u32::MAX as usize - MAX_CELLS;

pub(super) struct Packed<K, V> {
    grid: Grid,
    slots: Slots<K>,
    /// The slots of the keys, in the order in which the keys came.
    order: Vec<u32>,
    /// In the order of their slots.
    values: Vec<V>,
    /// How many keys it had when it was last filled. It affects only the size of the next grid.
    usual_keys: usize,
    /// Memory for new entries, until the grid is chosen.
    arrivals: Vec<(K, V)>,
    /// Memory for all values with their slots, until they are sorted.
    unsorted: Vec<(u32, V)>,
}

struct Slots<K> {
    cells: Vec<Option<Cell<K>>>,
    overflow: OrderedMap<K, Span>,
}

#[derive(Clone)]
struct Cell<K> {
    key: K,
    span: Span,
    /// Whether the overflow has keys that fall in this cell.
    has_overflowed: bool,
}

/// Where a key's values are. Until they are sorted, only the length counts.
#[derive(Clone, Copy, Default)]
struct Span {
    start: u32,
    end: u32,
}

impl Span {
    #[inline(always)]
    fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl<K> Slots<K> {
    #[inline]
    fn get(&self, slot: u32) -> (&K, Span) {
        let found = match self.cells.get(slot as usize) {
            Some(cell) => cell.as_ref().map(|cell| (&cell.key, &cell.span)),
            None => self.overflow.get_index(slot as usize - self.cells.len()),
        };
        found.map(|(key, &span)| (key, span)).expect("the slot has a key")
    }

    #[inline(always)]
    fn span_mut(&mut self, slot: u32) -> &mut Span {
        let cells = self.cells.len();
        match self.cells.get_mut(slot as usize) {
            Some(cell) => &mut cell.as_mut().expect("the slot has a key").span,
            None => &mut self.overflow[slot as usize - cells],
        }
    }
}

impl<K, V> Packed<K, V> {
    #[inline]
    pub fn len(&self) -> usize {
        self.values.len()
    }

    #[inline]
    pub fn key_count(&self) -> usize {
        self.order.len()
    }

    /// The key that came at `index`, with its values.
    #[inline]
    pub fn group(&self, index: usize) -> Option<(&K, &[V])> {
        let (key, span) = self.slots.get(*self.order.get(index)?);
        Some((key, &self.values[span.range()]))
    }

    pub fn clear(&mut self) {
        // These empty their lists even if a destructor panics.
        let _rest = (self.values.drain(..), self.slots.overflow.drain(..));
        self.order.clear();
        self.slots.cells.clear();
    }

    /// Takes out each key with its values, which are put in a list from `new_list`.
    pub fn unpack(&mut self, mut new_list: impl FnMut() -> Vec<V>) -> Vec<(K, Vec<V>)> {
        let mut places = Vec::from_iter(self.order.drain(..).zip(0_u32..));
        places.sort_unstable();
        let cells = self.slots.cells.drain(..).flatten().map(|cell| (cell.key, cell.span));
        let (keys, mut values) =
            (cells.chain(self.slots.overflow.drain(..)), self.values.drain(..));
        let mut groups = Vec::from_iter(places.iter().map(|_| None));
        for ((key, span), (_, index)) in keys.zip(places) {
            let mut list = new_list();
            list.extend(values.by_ref().take(span.range().len()));
            groups[index as usize] = Some((key, list));
        }
        groups.into_iter().flatten().collect()
    }
}

impl<K: Hash + Eq, V> Packed<K, V> {
    #[inline(always)]
    pub fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> &[V]
    where
        K: Borrow<Q>,
    {
        self.span(key).map_or(&[], |span| &self.values[span.range()])
    }

    pub fn get_mut<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> &mut [V]
    where
        K: Borrow<Q>,
    {
        self.span(key).map_or(&mut [], |span| &mut self.values[span.range()])
    }

    #[inline(always)]
    fn span<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<Span>
    where
        K: Borrow<Q>,
    {
        let cell = self.slots.cells.get(self.grid.cell_of(key))?.as_ref()?;
        if cell.key.borrow() == key {
            Some(cell.span)
        } else if cell.has_overflowed {
            find(&self.slots.overflow, key).copied()
        } else {
            None
        }
    }

    /// Adds entries until it has [`MAX_VALUES`], and sorts all its values again. A panic loses some
    /// of the new entries, and none of the old.
    pub fn extend(&mut self, entries: impl Iterator<Item = (K, V)>) {
        let mut arrivals = mem::take(&mut self.arrivals);
        entries.take(MAX_VALUES - self.len()).for_each(|entry| arrivals.push(entry));
        if !arrivals.is_empty() {
            if self.order.is_empty() {
                self.make_grid(&arrivals);
            }
            self.unsort();
            let sorting = SortOnDrop(self);
            arrivals.drain(..).for_each(|(key, value)| sorting.0.add(key, value));
        }
        self.arrivals = arrivals;
    }

    fn make_grid(&mut self, entries: &[(K, V)]) {
        let count = entries.len();
        let keys =
            if self.usual_keys == 0 { count } else { self.usual_keys.clamp(count / 8, count) };
        self.grid = Grid::around(entries.iter().map(|(key, _)| key), keys);
        self.slots.cells.resize_with(self.grid.cell_count(), || None);
    }

    /// Moves all values to `unsorted`.
    fn unsort(&mut self) {
        self.unsorted.extend(self.values.drain(..).map(|value| (0, value)));
        for &slot in &self.order {
            let range = self.slots.get(slot).1.range();
            self.unsorted[range].iter_mut().for_each(|value| value.0 = slot);
        }
    }

    /// Adds a value to `unsorted`, and one to the length of its key's span. The user's code runs
    /// only before or after both.
    #[inline(always)]
    fn add(&mut self, key: K, value: V) {
        let Slots { cells, overflow } = &mut self.slots;
        let (home, cell_count) = (self.grid.cell_of(&key), cells.len());
        let (slot, span) = match &mut cells[home] {
            Some(cell) => {
                if cell.key == key {
                    (home, &mut cell.span)
                } else {
                    cell.has_overflowed = true;
                    let (index, span) = find_or_insert(overflow, key, Span::default);
                    (cell_count + index, span)
                }
            }
            empty => {
                let cell = Cell { key, span: Span::default(), has_overflowed: false };
                (home, &mut empty.insert(cell).span)
            }
        };
        if span.end == 0 {
            self.order.push(slot as u32);
        }
        span.end += 1;
        self.unsorted.push((slot as u32, value));
    }
}

/// Sorts the values when the user's code has ended, or has panicked.
struct SortOnDrop<'a, K, V>(&'a mut Packed<K, V>);

impl<K, V> Drop for SortOnDrop<'_, K, V> {
    #[expect(unsafe_code, reason = "fills an array out of order")]
    fn drop(&mut self) {
        let Packed { slots, order, values, usual_keys, unsorted, .. } = self.0;
        let (in_cells, mut len) = (slots.cells.iter_mut().flatten().map(|cell| &mut cell.span), 0);
        in_cells.chain(slots.overflow.values_mut()).for_each(|span| {
            let count = span.end - span.start;
            *span = Span { start: len, end: len };
            len += count;
        });
        assert!(values.is_empty() && unsorted.len() == len as usize, "each value is counted once");
        values.reserve(unsorted.len());
        let places = values.spare_capacity_mut();
        for (slot, value) in unsorted.drain(..) {
            let span = slots.span_mut(slot);
            places[span.end as usize].write(value);
            span.end += 1;
        }
        // SAFETY: `unsort` and `add` keep each span as long as the number of unsorted values with
        // its slot. The spans were laid end to end over `0..len`, and the loop has filled each.
        unsafe { values.set_len(len as usize) };
        *usual_keys = order.len();
    }
}

impl<K: Clone, V: Clone> Packed<K, V> {
    /// Makes it a copy of `source` that reuses its memory.
    pub fn into_clone_of(mut self, source: &Self) -> Self {
        (self.grid, self.usual_keys) = (source.grid, source.usual_keys);
        self.slots.cells.clone_from(&source.slots.cells);
        self.slots.overflow.clone_from(&source.slots.overflow);
        self.order.clone_from(&source.order);
        self.values.clone_from(&source.values);
        self
    }
}

impl<K, V> Default for Packed<K, V> {
    fn default() -> Self {
        let (grid, cells, overflow, order, values, arrivals, unsorted) = Default::default();
        let slots = Slots { cells, overflow };
        Self { grid, slots, order, values, usual_keys: 0, arrivals, unsorted }
    }
}
