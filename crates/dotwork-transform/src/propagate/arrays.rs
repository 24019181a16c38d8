//! Laying out the arrays of the propagation jobs, in time linear in the number of linked entities.

use dotwork_ecs::{Entity, IgnoreEnabled, World};
use dotwork_jobs::JobList;

use super::children::{ChildChunk, DrivenChildren, NodeIndex};
use super::forest::{Batch, NONE, Node};
use super::matrix::SimdAffine;
use super::parents::{Driven, DrivenParents, DrivenRows, ParentChunk, Parents};
use crate::Parent;

/// A batch takes trees until it has this many parents.
const BATCH_NODES: usize = 1024;
/// How many entity indices share a page of [`Graph::numbers`].
const PAGE: usize = 4096;

/// The arrays of the jobs. Those with an element for each chunk follow the order of their job's
/// query.
#[derive(Default)]
pub(crate) struct JobArrays {
    pub(super) driven: JobList<DrivenRows>,
    pub(super) parent_chunks: JobList<ParentChunk>,
    pub(super) batches: JobList<Batch>,
    pub(super) child_chunks: JobList<ChildChunk>,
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
    parent_chunk: u32,
    row: u32,
    first_child: u32,
    next_sibling: u32,
    node_index: NodeIndex,
}

impl JobArrays {
    /// Lays out all arrays. Returns an entity in a loop of parents, if there is one. Such a loop is
    /// left out, with all its descendants.
    pub(super) fn lay_out(&mut self, world: &mut World) -> Option<Entity> {
        self.lay_out_parent_chunks(world);
        self.graph.lay_out_batches(self.batches.get_mut());
        self.has_trees = !self.batches.get().is_empty();
        if self.has_trees {
            self.lay_out_driven(world);
            self.lay_out_child_chunks(world);
        }
        self.graph.find_loop()
    }

    fn lay_out_parent_chunks(&mut self, world: &mut World) {
        self.graph.vertices.clear();
        let (parent_chunks, mut count) = (self.parent_chunks.get_mut(), 0);
        for chunk in world.query_filtered::<Option<&Parent>, Parents>().chunks() {
            count = chunk.index + 1;
            entry(parent_chunks, chunk.index).driven_index = None;
            for (row, &entity) in chunk.entities.iter().enumerate() {
                let link = chunk.columns.map_or(Entity::NULL, |links| links[row].0);
                self.graph.add(entity, link, chunk.index, row);
            }
        }
        parent_chunks.truncate(count);
    }

    fn lay_out_driven(&mut self, world: &mut World) {
        let (parent_chunks, driven) = (self.parent_chunks.get_mut(), self.driven.get_mut());
        driven.clear();
        for chunk in world.query_filtered::<Driven, (DrivenParents, IgnoreEnabled)>().chunks_mut() {
            driven.push(DrivenRows::default());
            if let Some(first) = self.graph.find(chunk.entities[0]) {
                parent_chunks[first.parent_chunk as usize].driven_index = Some(chunk.index);
            }
        }
    }

    fn lay_out_child_chunks(&mut self, world: &mut World) {
        let (child_chunks, mut count) = (self.child_chunks.get_mut(), 0);
        let mut children =
            world.query_filtered::<(Driven, &Parent), (DrivenChildren, IgnoreEnabled)>();
        for chunk in children.chunks_mut() {
            count = chunk.index + 1;
            let ChildChunk { is_placed, nodes, batches, .. } = entry(child_chunks, chunk.index);
            let node_index =
                |entity| self.graph.find(entity).map_or(NodeIndex::UNREACHED, |of| of.node_index);
            *is_placed = self.graph.find(chunk.entities[0]).is_some();
            nodes.clear();
            match is_placed {
                true => nodes.extend(chunk.entities.iter().map(|&entity| node_index(entity))),
                false => nodes.extend(chunk.columns.1.iter().map(|link| node_index(link.0))),
            }
            set_distinct(
                batches,
                nodes.iter().map(|node_index| node_index.batch).filter(|&of| of != NONE),
            );
        }
        child_chunks.truncate(count);
    }
}

impl Graph {
    fn add(&mut self, entity: Entity, link: Entity, parent_chunk: usize, row: usize) {
        let page = entry(&mut self.numbers, entity.index() as usize / PAGE);
        *entry(page, entity.index() as usize % PAGE) = self.vertices.len() as u32;
        let (parent_chunk, row, node_index) =
            (parent_chunk as u32, row as u32, NodeIndex::UNREACHED);
        let (first_child, next_sibling) = (NONE, NONE);
        self.vertices.push(Vertex {
            entity,
            link,
            parent_chunk,
            row,
            first_child,
            next_sibling,
            node_index,
        });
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

    /// Links each vertex into its parent's list of children. Returns the first of the roots, which
    /// are linked in the same way.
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
            set_distinct(
                &mut batch.parent_chunks,
                batch.nodes.iter().map(|node| node.parent_chunk),
            );
            batch.matrices.resize(batch.nodes.len(), SimdAffine::default());
            batch.moved.resize(batch.nodes.len(), false);
            count += 1;
        }
        batches.truncate(count);
    }

    fn lay_out_tree(&mut self, root: u32, batch: u32, nodes: &mut Vec<Node>) {
        self.stack.push((root, NONE));
        while let Some((number, parent)) = self.stack.pop() {
            let (vertex, node) = (&mut self.vertices[number as usize], nodes.len() as u32);
            vertex.node_index = NodeIndex { batch, node };
            nodes.push(Node { parent_chunk: vertex.parent_chunk, row: vertex.row, parent });
            if number != root && vertex.next_sibling != NONE {
                self.stack.push((vertex.next_sibling, parent));
            }
            if vertex.first_child != NONE {
                self.stack.push((vertex.first_child, node));
            }
        }
    }

    fn find_loop(&self) -> Option<Entity> {
        let unreached =
            self.vertices.iter().find(|vertex| vertex.node_index == NodeIndex::UNREACHED);
        // The vertex may be a descendant of the loop, and not in it. After as many steps upwards as
        // there are vertices, the walk must be inside the loop.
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
