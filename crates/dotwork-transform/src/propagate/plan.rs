//! Laying out the arrays of the propagation jobs, in time linear in the number of linked entities.

use dotwork_ecs::{Entity, IgnoreEnabled, World};
use dotwork_jobs::JobList;

use super::forest::{Batch, NONE, Node};
use super::matrix::Wide;
use super::sources::{Driven, DrivenParents, DrivenRows, Parents, Source};
use super::targets::{DrivenChildren, Slot, Target};
use crate::Parent;

/// A batch takes trees until it has this many parents.
const BATCH_NODES: usize = 1024;
/// How many entity indices share a page of [`Graph::numbers`].
const PAGE: usize = 4096;

/// The arrays of the jobs. Those that go by chunk follow the order of their job's query.
#[derive(Default)]
pub(crate) struct Plan {
    pub(super) driven: JobList<DrivenRows>,
    pub(super) sources: JobList<Source>,
    pub(super) batches: JobList<Batch>,
    pub(super) targets: JobList<Target>,
    pub(super) has_trees: bool,
    pub(super) update: u64,
    /// Kept only for its memory.
    graph: Graph,
}

/// All parents, numbered in iteration order.
#[derive(Default)]
struct Graph {
    vertices: Vec<Vertex>,
    /// By entity index, in pages. An entry counts only if its vertex has that entity.
    numbers: Vec<Vec<u32>>,
    /// Vertices to visit, each with the node of its parent.
    stack: Vec<(u32, u32)>,
}

struct Vertex {
    entity: Entity,
    link: Entity,
    source: u32,
    row: u32,
    first_child: u32,
    next_sibling: u32,
    slot: Slot,
}

impl Plan {
    /// Gives an entity in a loop of parents, if there is one. Such a loop is left out of the plan,
    /// with all that hangs from it.
    pub(super) fn lay_out(&mut self, world: &mut World) -> Option<Entity> {
        self.lay_out_sources(world);
        self.graph.lay_out_batches(self.batches.get_mut());
        self.has_trees = !self.batches.get().is_empty();
        if self.has_trees {
            self.lay_out_driven(world);
            self.lay_out_targets(world);
        }
        self.graph.find_loop()
    }

    fn lay_out_sources(&mut self, world: &mut World) {
        self.graph.vertices.clear();
        let (sources, mut count) = (self.sources.get_mut(), 0);
        for chunk in world.query_filtered::<Option<&Parent>, Parents>().chunks() {
            count = chunk.index + 1;
            entry(sources, chunk.index).driven_index = None;
            for (row, &entity) in chunk.entities.iter().enumerate() {
                let link = chunk.columns.map_or(Entity::NULL, |links| links[row].0);
                self.graph.add(entity, link, chunk.index, row);
            }
        }
        sources.truncate(count);
    }

    fn lay_out_driven(&mut self, world: &mut World) {
        let (sources, driven) = (self.sources.get_mut(), self.driven.get_mut());
        driven.clear();
        for chunk in world.query_filtered::<Driven, (DrivenParents, IgnoreEnabled)>().chunks_mut() {
            driven.push(DrivenRows::default());
            if let Some(first) = self.graph.find(chunk.entities[0]) {
                sources[first.source as usize].driven_index = Some(chunk.index);
            }
        }
    }

    fn lay_out_targets(&mut self, world: &mut World) {
        let (targets, mut count) = (self.targets.get_mut(), 0);
        let mut children =
            world.query_filtered::<(Driven, &Parent), (DrivenChildren, IgnoreEnabled)>();
        for chunk in children.chunks_mut() {
            count = chunk.index + 1;
            let Target { is_placed, slots, batches, .. } = entry(targets, chunk.index);
            let slot = |entity| self.graph.find(entity).map_or(Slot::UNREACHED, |of| of.slot);
            *is_placed = self.graph.find(chunk.entities[0]).is_some();
            slots.clear();
            match is_placed {
                true => slots.extend(chunk.entities.iter().map(|&entity| slot(entity))),
                false => slots.extend(chunk.columns.1.iter().map(|link| slot(link.0))),
            }
            set_distinct(batches, slots.iter().map(|slot| slot.batch).filter(|&of| of != NONE));
        }
        targets.truncate(count);
    }
}

impl Graph {
    fn add(&mut self, entity: Entity, link: Entity, source: usize, row: usize) {
        let page = entry(&mut self.numbers, entity.index() as usize / PAGE);
        *entry(page, entity.index() as usize % PAGE) = self.vertices.len() as u32;
        let (source, row, slot) = (source as u32, row as u32, Slot::UNREACHED);
        let (first_child, next_sibling) = (NONE, NONE);
        self.vertices.push(Vertex { entity, link, source, row, first_child, next_sibling, slot });
    }

    #[inline]
    fn number(&self, entity: Entity) -> Option<usize> {
        let index = entity.index() as usize;
        let number = *self.numbers.get(index / PAGE)?.get(index % PAGE)? as usize;
        (self.vertices.get(number)?.entity == entity).then_some(number)
    }

    #[inline]
    fn find(&self, entity: Entity) -> Option<&Vertex> {
        self.number(entity).map(|number| &self.vertices[number])
    }

    /// Chains each vertex to its siblings. Gives the first root, to which the others are chained.
    fn chain_siblings(&mut self) -> u32 {
        let mut first_root = NONE;
        for number in (0..self.vertices.len()).rev() {
            let first = match self.number(self.vertices[number].link) {
                Some(parent) => &mut self.vertices[parent].first_child,
                None => &mut first_root,
            };
            self.vertices[number].next_sibling = std::mem::replace(first, number as u32);
        }
        first_root
    }

    fn lay_out_batches(&mut self, batches: &mut Vec<Batch>) {
        let (mut root, mut count) = (self.chain_siblings(), 0);
        while root != NONE {
            let batch = entry(batches, count);
            batch.nodes.clear();
            while root != NONE && batch.nodes.len() < BATCH_NODES {
                self.lay_out_tree(root, count as u32, &mut batch.nodes);
                root = self.vertices[root as usize].next_sibling;
            }
            set_distinct(&mut batch.sources, batch.nodes.iter().map(|node| node.source));
            batch.matrices.resize(batch.nodes.len(), Wide::default());
            batch.moved.resize(batch.nodes.len(), false);
            count += 1;
        }
        batches.truncate(count);
    }

    fn lay_out_tree(&mut self, root: u32, batch: u32, nodes: &mut Vec<Node>) {
        self.stack.push((root, NONE));
        while let Some((number, parent)) = self.stack.pop() {
            let (vertex, node) = (&mut self.vertices[number as usize], nodes.len() as u32);
            vertex.slot = Slot { batch, node };
            nodes.push(Node { source: vertex.source, row: vertex.row, parent });
            if number != root && vertex.next_sibling != NONE {
                self.stack.push((vertex.next_sibling, parent));
            }
            if vertex.first_child != NONE {
                self.stack.push((vertex.first_child, node));
            }
        }
    }

    fn find_loop(&self) -> Option<Entity> {
        let unreached = self.vertices.iter().find(|vertex| vertex.slot == Slot::UNREACHED);
        // It may only hang from a loop. As many steps as there are vertices surely end inside.
        let mut ancestors = std::iter::successors(unreached, |vertex| self.find(vertex.link));
        ancestors.nth(self.vertices.len()).map(|vertex| vertex.entity)
    }
}

/// The element at `index`, for which the list grows if it must.
fn entry<T: Default>(list: &mut Vec<T>, index: usize) -> &mut T {
    if index >= list.len() {
        list.resize_with(index + 1, T::default);
    }
    &mut list[index]
}

fn set_distinct(list: &mut Vec<u32>, values: impl Iterator<Item = u32>) {
    list.clear();
    for value in values {
        if list.last() != Some(&value) {
            list.push(value);
        }
    }
    list.sort_unstable();
    list.dedup();
}
