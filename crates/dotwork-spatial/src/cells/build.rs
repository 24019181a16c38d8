//! Fitting nodes to items.

use std::mem;

use dotwork_math::glam::Vec4;
use dotwork_math::max;

use super::share::{BLOCK, Threads};
use super::sort::{Entry, sort};
use super::{Ball, CROWDED, Cells, Lattice, Node};

/// Nodes nest no deeper than this. Each level is many times finer than the last, so only items
/// that are spread over all the magnitudes of an `f32` come near it.
const MAX_DEPTH: u32 = 48;
/// A node with no more items than this has one cell.
const FEW: usize = 16;
/// How many radii are sampled to find the usual one.
const SAMPLES: usize = 31;

/// The memory that a rebuild works in.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sorter {
    /// For each slot, the number of its item in the order in which the items were given.
    pub sources: Vec<u32>,
    entries: Vec<Entry>,
}

impl Sorter {
    /// Fits the nodes of `cells` to the balls that are valid, and fills `sources`.
    pub fn sort(&mut self, threads: Threads<'_>, balls: &[Ball], cells: &mut Cells) {
        let count = u32::try_from(balls.len()).expect("an index holds fewer than 2³² items");
        self.sources.clear();
        self.sources.extend(0..count);
        let mut bounds = Bounds::of(threads, balls, &self.sources);
        if !bounds.is_valid {
            self.sources.retain(|&source| is_valid(balls[source as usize]));
            bounds = Bounds::of(threads, balls, &self.sources);
        }
        self.entries.resize(self.sources.len(), Entry::default());
        cells.common_z = (bounds.min.z == bounds.max.z).then_some(bounds.min.z);
        cells.has_one_radius = bounds.min.w == bounds.max.w;
        cells.largest_radius = bounds.max.w;
        let (sources, entries) = (&mut self.sources[..], &mut self.entries[..]);
        let task = Task { node: &mut cells.root, first_slot: 0, depth: 0, sources, entries };
        task.build_within(bounds, threads, balls);
    }

    /// The slot of each of the `given` items, or `u32::MAX` for one that was left out.
    pub fn slots(&self, given: usize, mut slots: Vec<u32>) -> Vec<u32> {
        slots.clear();
        slots.resize(given, u32::MAX);
        (0..).zip(&self.sources).for_each(|(slot, &source)| slots[source as usize] = slot);
        slots
    }
}

#[inline(always)]
pub(crate) fn is_valid(ball: Ball) -> bool {
    ball.cmpge(Vec4::MIN.with_w(0.0)).bitmask() & ball.cmple(Vec4::MAX).bitmask() == 0b1111
}

/// The least and the greatest of each part of some balls. They mean nothing unless all are valid.
#[derive(Clone, Copy)]
struct Bounds {
    min: Vec4,
    max: Vec4,
    is_valid: bool,
}

impl Bounds {
    const EMPTY: Self = Self { min: Vec4::MAX, max: Vec4::MIN, is_valid: true };

    fn of(threads: Threads<'_>, balls: &[Ball], sources: &[u32]) -> Self {
        let of_block = |block: &[u32]| {
            let balls = block.iter().map(|&source| balls[source as usize]);
            let each = balls.map(|ball| Self { min: ball, max: ball, is_valid: is_valid(ball) });
            each.fold(Self::EMPTY, Self::union)
        };
        let all = threads.reduce(sources.chunks(BLOCK), Self::EMPTY, of_block, Self::union);
        // Which of 0 and -0 is the least depends on the order. Adding 0 makes both 0.
        Self { min: all.min + 0.0, max: all.max + 0.0, ..all }
    }

    #[inline(always)]
    fn union(self, other: Self) -> Self {
        let is_valid = self.is_valid & other.is_valid;
        Self { min: self.min.min(other.min), max: self.max.max(other.max), is_valid }
    }
}

/// A node to build, with its items, which it puts in order.
struct Task<'a> {
    node: &'a mut Node,
    first_slot: u32,
    depth: u32,
    sources: &'a mut [u32],
    entries: &'a mut [Entry],
}

impl Task<'_> {
    fn build(self, threads: Threads<'_>, balls: &[Ball]) {
        let bounds = Bounds::of(threads, balls, self.sources);
        self.build_within(bounds, threads, balls);
    }

    fn build_within(mut self, bounds: Bounds, threads: Threads<'_>, balls: &[Ball]) {
        let (min, max, len) = (bounds.min.truncate(), bounds.max.truncate(), self.sources.len());
        self.node.lattice = match len > FEW && self.depth < MAX_DEPTH {
            true => Lattice::fitted(min, max, len),
            false => Lattice::undivided(min, max),
        };
        let cell_count = self.node.lattice.cell_count() as usize;
        resize(&mut self.node.starts, cell_count + 2);
        let is_crowded = match cell_count {
            1 => self.fill_one_cell(bounds, balls),
            _ => self.fill_cells(bounds, threads, balls),
        };
        self.node.slots = self.first_slot..self.node.starts[cell_count];
        self.node.list_children(is_crowded);

        // A child with a large part of the items gets all the threads. The others get one each.
        let is_large = |task: &Task<'_>| {
            let items = task.sources.len();
            items * threads.count() > len / 2 && threads.for_items(items).count() > 1
        };
        self.subtasks().filter(is_large).for_each(|task| task.build(threads, balls));
        let sharing = if is_crowded { threads } else { Threads(None) };
        let small = self.subtasks().filter(|task| !is_large(task));
        sharing.for_each(small, |task| task.build(Threads(None), balls));
    }

    /// Puts the largest items first, so that a search can tell when the rest are too small to
    /// matter. This cell never counts as crowded, since it cannot be divided.
    fn fill_one_cell(&mut self, bounds: Bounds, balls: &[Ball]) -> bool {
        if bounds.min.w < bounds.max.w {
            let radius = |source: u32| balls[source as usize].w + 0.0;
            self.sources.sort_unstable_by(|&a, &b| radius(b).total_cmp(&radius(a)).then(a.cmp(&b)));
        }
        let end = self.first_slot + self.sources.len() as u32;
        self.node.starts.copy_from_slice(&[self.first_slot, end, end]);
        self.node.reach = max(bounds.max.w, 0.0);
        false
    }

    /// Sorts the items into the cells. Returns whether any cell may be crowded.
    fn fill_cells(&mut self, bounds: Bounds, threads: Threads<'_>, balls: &[Ball]) -> bool {
        let lattice = self.node.lattice;
        let largest = match bounds.min.w < bounds.max.w {
            true => max(0.5 * lattice.spacing, 2.0 * self.median_radius(balls)),
            false => bounds.max.w,
        };
        let oversize = lattice.cell_count();
        let find_cells = |(sources, entries): (&[u32], &mut [Entry])| {
            let mut reach = 0.0;
            for (&source, entry) in sources.iter().zip(entries) {
                let ball = balls[source as usize];
                let fits = ball.w <= largest;
                let cell = if fits { lattice.number(lattice.cell(ball)) } else { oversize };
                reach = max(if fits { ball.w } else { 0.0 }, reach);
                *entry = Entry { cell, source };
            }
            reach
        };
        let blocks = self.sources.chunks(BLOCK).zip(self.entries.chunks_mut(BLOCK));
        self.node.reach = threads.reduce(blocks, 0.0, find_cells, max);
        sort(threads, self.entries, self.first_slot, &mut self.node.starts, self.sources) > CROWDED
    }

    fn median_radius(&self, balls: &[Ball]) -> f32 {
        let len = self.sources.len() as u64;
        let mut radii: [f32; SAMPLES] = std::array::from_fn(|sample| {
            // Steps of the golden ratio do not fall in with a pattern that repeats among the items.
            let fraction = u64::from((sample as u32).wrapping_mul(0x9e37_79b9));
            balls[self.sources[((fraction * len) >> 32) as usize] as usize].w
        });
        *radii.select_nth_unstable_by(SAMPLES / 2, f32::total_cmp).1
    }

    /// A task for each child, and for the node of oversize items.
    fn subtasks(&mut self) -> impl Iterator<Item = Task<'_>> + Send {
        let (mut sources, mut entries) = (&mut *self.sources, &mut *self.entries);
        let (mut next_slot, depth) = (self.first_slot, self.depth + 1);
        let Node { starts, children, children_before, oversize, .. } = &mut *self.node;
        let crowded = children_before.windows(2).zip(starts.windows(2));
        let crowded = crowded.filter(|(before, _)| before[0] < before[1]).map(|(_, slots)| slots);
        let oversize = oversize.as_deref_mut().map(|node| (node, &starts[starts.len() - 2..]));
        children.iter_mut().zip(crowded).chain(oversize).map(move |(node, slots)| {
            let skipped = mem::replace(&mut next_slot, slots[1]);
            let own = (slots[0] - skipped) as usize..(slots[1] - skipped) as usize;
            let sources = sources.split_off_mut(..own.end).expect("the slots are in order");
            let entries = entries.split_off_mut(..own.end).expect("the slots are in order");
            let (sources, entries) = (&mut sources[own.clone()], &mut entries[own]);
            Task { node, first_slot: slots[0], depth, sources, entries }
        })
    }
}

impl Node {
    /// Makes a node, not yet built, for each crowded cell and for the oversize items. Those of the
    /// last rebuild are used again for their memory.
    fn list_children(&mut self, is_crowded: bool) {
        let (cells, mut count) = (&self.starts[..self.starts.len() - 1], 0);
        resize(&mut self.children_before, if is_crowded { cells.len() } else { 0 });
        for (before, slots) in self.children_before.iter_mut().skip(1).zip(cells.windows(2)) {
            count += u32::from(slots[1] - slots[0] > CROWDED);
            *before = count;
        }
        self.children.resize_with(count as usize, Node::default);
        let has_oversize = self.starts.last() != cells.last();
        self.oversize = has_oversize.then(|| self.oversize.take().unwrap_or_default());
    }
}

/// Gives a table its length. It keeps its memory, unless that is far more than it needs.
fn resize(table: &mut Vec<u32>, len: usize) {
    table.resize(len, 0);
    if table.capacity() > 4 * len + 256 {
        table.shrink_to_fit();
    }
}
