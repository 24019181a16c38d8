//! Keeping the forest in the shape of the hierarchy, at a cost that follows what has changed.
//!
//! A node that is no longer needed becomes a hole. A branch that is new, or has another parent, is
//! appended to the batch of that parent, which keeps each node after its own. A batch is packed once
//! it is half holes.

use std::sync::{Mutex, PoisonError};

use dotwork_ecs::{Absent, AnyOf, Entity, With, World};

use super::chunks::ChunkState;
use super::forest::{Batch, Forest, Input, InputState, Inputs, NONE, NodeIndex};
use super::matrix::SimdAffine;
use crate::links::Everything;
use crate::{Children, Parent};

/// A batch takes trees until it has this many nodes.
const BATCH_NODES: usize = 1024;

/// Throws the forest away, and builds it from the whole hierarchy.
pub(super) fn rebuild(forest: &mut Forest, world: &mut World) {
    let roots =
        world.query_filtered::<(), (With<Children>, Absent<Parent>, Everything)>().entities();
    let linked = world.query_filtered::<(), (AnyOf<(Parent, Children)>, Everything)>();
    let slots = linked.chunks().map(|chunk| chunk.slot + 1).max().unwrap_or(0);
    forest.chunks.get_mut().resize_with(slots, ChunkState::default);
    let mut editor = Editor::new(forest, world);
    editor.node_of.clear();
    editor.open.clear();
    *editor.node_count = 0;
    // The batches keep their memory, and are opened so that the first is filled first.
    for index in (0..editor.batches.len() as u32).rev() {
        editor.truncate(index, 0);
        editor.batches[index as usize].is_open = false;
        editor.reopen(index);
    }
    roots.into_iter().for_each(|root| editor.append_branch(root, None));
    let used = editor.batches.iter().take_while(|batch| !batch.entities.is_empty()).count();
    editor.open.retain(|&index| (index as usize) < used);
    editor.batches.truncate(used);
    editor.inputs.truncate(used);
}

/// Follows the entities that the log lists, and marks their rows. It gives up, and returns false,
/// once it has done more work than a rebuild would.
pub(super) fn update(forest: &mut Forest, world: &World, changed: &[Entity]) -> bool {
    let mut editor = Editor::new(forest, world);
    // Old nodes go first, because a new entity may have the index of a destroyed one.
    for &entity in changed {
        if let Some(node) = editor.find(entity).filter(|_| !world.has::<Children>(entity)) {
            editor.remove(entity, node);
        }
    }
    let most = 2 * (*editor.node_count + changed.len());
    for &entity in changed {
        let Some(at) = world.locate(entity) else { continue };
        if at.slot() >= editor.chunks.len() {
            editor.chunks.resize_with(at.slot() + 1, ChunkState::default);
        }
        editor.chunks[at.slot()].outputs.mark_alone(at.row());
        if world.try_get::<Children>(entity).is_some() {
            editor.chunks[at.slot()].inputs.mark_alone(at.row());
            editor.attach(entity);
            if editor.appended > most {
                return false;
            }
        }
    }
    std::mem::take(&mut editor.holed).into_iter().for_each(|batch| editor.pack(batch));
    true
}

/// The parts of a forest, once its jobs have ended.
struct Editor<'a> {
    world: &'a World,
    node_of: &'a mut Vec<NodeIndex>,
    inputs: &'a mut Vec<Mutex<Inputs>>,
    batches: &'a mut Vec<Batch>,
    chunks: &'a mut Vec<ChunkState>,
    node_count: &'a mut usize,
    open: &'a mut Vec<u32>,
    /// The batches that have become half holes.
    holed: Vec<u32>,
    /// Parents that have yet to be appended, each with the node of its own parent.
    stack: Vec<(Entity, u32)>,
    appended: usize,
}

impl<'a> Editor<'a> {
    fn new(forest: &'a mut Forest, world: &'a World) -> Self {
        Self {
            world,
            node_of: forest.node_of.get_mut(),
            inputs: forest.inputs.get_mut(),
            batches: forest.batches.get_mut(),
            chunks: forest.chunks.get_mut(),
            node_count: &mut forest.node_count,
            open: &mut forest.open,
            holed: Vec::new(),
            stack: Vec::new(),
            appended: 0,
        }
    }

    fn batch(&mut self, index: u32) -> (&mut Batch, &mut Inputs) {
        let inputs = self.inputs[index as usize].get_mut().unwrap_or_else(PoisonError::into_inner);
        (&mut self.batches[index as usize], inputs)
    }

    #[inline]
    fn find(&self, entity: Entity) -> Option<NodeIndex> {
        let at = NodeIndex::of(entity, self.node_of);
        (self.batches.get(at.batch as usize)?.entities[at.node as usize] == entity).then_some(at)
    }

    /// Turns an entity's node into a hole, and gives its input.
    fn remove(&mut self, entity: Entity, at: NodeIndex) -> Input {
        self.node_of[entity.index() as usize] = NodeIndex::NONE;
        *self.node_count -= 1;
        let ((batch, inputs), node) = (self.batch(at.batch), at.node as usize);
        (batch.entities[node], batch.parents[node]) = (Entity::NULL, NONE);
        inputs.states[node] = InputState::Same;
        batch.holes += 1;
        let input = inputs.inputs[node];
        if 2 * batch.holes > batch.entities.len() && self.holed.last() != Some(&at.batch) {
            self.holed.push(at.batch);
        }
        input
    }

    /// Gives a parent a node under that of its own parent, unless it has one there.
    fn attach(&mut self, entity: Entity) {
        let above = match self.world.try_get::<Parent>(entity) {
            None => None,
            Some(link) => match self.find(link.0) {
                // The log lists that parent too, and its whole branch will be appended.
                None if self.world.contains(link.0) => return,
                found => found,
            },
        };
        let is_in_place = self.find(entity).is_some_and(|at| {
            let parent = self.batches[at.batch as usize].parents[at.node as usize];
            let own = NodeIndex { batch: at.batch, node: parent };
            above.map_or(parent == NONE, |above| above == own)
        });
        if !is_in_place {
            self.append_branch(entity, above);
        }
    }

    /// Appends a node for an entity and for each parent below it, in place of any that they have.
    fn append_branch(&mut self, top: Entity, above: Option<NodeIndex>) {
        let index = above.map_or_else(|| self.batch_with_room(), |above| above.batch);
        self.stack.push((top, above.map_or(NONE, |above| above.node)));
        while let Some((entity, parent)) = self.stack.pop() {
            let input = self.find(entity).map(|old| self.remove(entity, old)).unwrap_or_default();
            let (batch, inputs) = self.batch(index);
            let node = batch.entities.len();
            batch.entities.push(entity);
            batch.parents.push(parent);
            batch.matrices.push(SimdAffine::default());
            batch.moved.push(false);
            inputs.inputs.push(input);
            inputs.states.push(InputState::New);
            inputs.note_change(node, InputState::New);
            self.set_node(entity, NodeIndex { batch: index, node: node as u32 });
            (*self.node_count, self.appended) = (*self.node_count + 1, self.appended + 1);

            // Testing the link keeps this finite even if a game has written into a list.
            let is_inner = |&child: &Entity| {
                self.world.try_get::<Children>(child).is_some()
                    && self.world.try_get(child) == Some(&Parent(entity))
            };
            let below = self.world.sources::<Parent>(entity).rev().filter(is_inner);
            self.stack.extend(below.map(|child| (child, node as u32)));
        }
    }

    fn set_node(&mut self, entity: Entity, at: NodeIndex) {
        let index = entity.index() as usize;
        if index >= self.node_of.len() {
            self.node_of.resize((index + 1).next_multiple_of(256), NodeIndex::NONE);
        }
        self.node_of[index] = at;
    }

    fn batch_with_room(&mut self) -> u32 {
        while let Some(&index) = self.open.last() {
            let batch = &mut self.batches[index as usize];
            if batch.entities.len() < BATCH_NODES {
                return index;
            }
            batch.is_open = false;
            self.open.pop();
        }
        self.batches.push(Batch::default());
        self.inputs.push(Mutex::default());
        self.reopen(self.batches.len() as u32 - 1);
        self.batches.len() as u32 - 1
    }

    fn reopen(&mut self, index: u32) {
        if !std::mem::replace(&mut self.batches[index as usize].is_open, true) {
            self.open.push(index);
        }
    }

    /// Closes the holes of a batch, if they are still half of it.
    fn pack(&mut self, index: u32) {
        let (batch, inputs) = self.batch(index);
        if 2 * batch.holes <= batch.entities.len() {
            return;
        }
        let (mut new_index, mut len) = (vec![NONE; batch.entities.len()], 0);
        for old in 0..batch.entities.len() {
            if !batch.entities[old].is_null() {
                let parent = new_index.get(batch.parents[old] as usize).copied().unwrap_or(NONE);
                (batch.entities[len], batch.parents[len]) = (batch.entities[old], parent);
                batch.matrices[len] = batch.matrices[old];
                (inputs.inputs[len], inputs.states[len]) = (inputs.inputs[old], inputs.states[old]);
                (new_index[old], len) = (len as u32, len + 1);
            }
        }
        self.truncate(index, len);
        for node in 0..len {
            let entity = self.batches[index as usize].entities[node];
            self.set_node(entity, NodeIndex { batch: index, node: node as u32 });
        }
        self.reopen(index);
    }

    /// Cuts a batch down to its first nodes, among which there must be no hole.
    fn truncate(&mut self, index: u32, len: usize) {
        let (batch, inputs) = self.batch(index);
        batch.forget_moves();
        batch.entities.truncate(len);
        batch.parents.truncate(len);
        batch.matrices.truncate(len);
        batch.moved.truncate(len);
        batch.holes = 0;
        inputs.inputs.truncate(len);
        inputs.states.truncate(len);
        inputs.first_changed = inputs.states.iter().position(|&state| state != InputState::Same);
    }
}
