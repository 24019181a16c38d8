//! Inputs of the workloads that react to change, and the steps that all libraries share in them.

use super::{Body, Pose, Random, node_in_trees_of, shuffled};
use crate::{Check, Contender, Frame, Setup};

/// Nodes in each tree of a [`Forest`]: a root, three children and six grandchildren.
pub const SMALL_TREE_LEN: usize = 10;
/// Trees that `hierarchy_churn` replaces in each frame.
pub const REPLACED_TREES: usize = 10;
/// `relate` has one target for this many entities.
pub const SOURCES_PER_TARGET: usize = 100;

/// A library's world for `hierarchy_churn` and `hierarchy_tag`.
pub trait Forest: Sized + 'static {
    /// The library's handle of an entity.
    type Handle: Copy;

    /// Spawns an entity with a transform and a world matrix.
    fn spawn(&mut self, pose: Pose, parent: Option<Self::Handle>) -> Self::Handle;
    /// Destroys a root and all below it.
    fn destroy(&mut self, root: Self::Handle);
    /// Takes the tag from `old`, if there is one, and gives it to `new`.
    fn move_tag(&mut self, old: Option<Self::Handle>, new: Self::Handle);
    /// Brings the matrices up to date. It must notice any write to a transform, as a game needs.
    fn propagate(&mut self);
    /// A node's matrix, as four columns of three floats, and whether it has the tag.
    fn read(&mut self, node: Self::Handle) -> Option<([f32; 12], bool)>;
    /// How many entities have a transform.
    fn count(&mut self) -> usize;

    /// The contender for `hierarchy_churn`. A new tree's root is [`Frame::time`] above the ground.
    fn churning(self, setup: Setup) -> Contender {
        let order = tree_order(setup.entities);
        let step = move |(forest, nodes): &mut (Self, Vec<Self::Handle>), frame: Frame| {
            for &root in turn(&order, REPLACED_TREES, frame) {
                forest.destroy(nodes[root]);
                nodes[root..][..SMALL_TREE_LEN].copy_from_slice(&plant(forest, root, frame.time()));
            }
            forest.propagate();
        };
        Contender::new(planted(self, setup), step, report_forest)
    }

    /// The contender for `hierarchy_tag`.
    fn tagging(self, setup: Setup) -> Contender {
        let (order, mut tagged) = (tree_order(setup.entities), None);
        let step = move |(forest, nodes): &mut (Self, Vec<Self::Handle>), frame| {
            let root = nodes[turn(&order, 1, frame)[0]];
            forest.move_tag(tagged.replace(root), root);
            forest.propagate();
        };
        Contender::new(planted(self, setup), step, report_forest)
    }
}

/// The numbers of the roots among `count` nodes, in the order in which frames pick them.
pub(crate) fn tree_order(count: usize) -> Vec<usize> {
    shuffled((0..count).step_by(SMALL_TREE_LEN).collect())
}

/// The `len` items whose turn it is in `frame`. After the last, the first come again.
#[inline]
pub(crate) fn turn<T>(order: &[T], len: usize, frame: Frame) -> &[T] {
    &order[frame.0 as usize * len % order.len()..][..len]
}

fn plant<F: Forest>(forest: &mut F, root: usize, height: f32) -> [F::Handle; SMALL_TREE_LEN] {
    let (_, pose) = node_in_trees_of(SMALL_TREE_LEN, root);
    let raised = Pose { position: pose.position.with_y(height), ..pose };
    let mut tree = [forest.spawn(raised, None); SMALL_TREE_LEN];
    for member in 1..SMALL_TREE_LEN {
        let (parent, pose) = node_in_trees_of(SMALL_TREE_LEN, root + member);
        tree[member] = forest.spawn(pose, parent.map(|parent| tree[parent - root]));
    }
    tree
}

fn planted<F: Forest>(mut forest: F, setup: Setup) -> (F, Vec<F::Handle>) {
    let roots = (0..setup.entities).step_by(SMALL_TREE_LEN);
    let nodes = roots.flat_map(|root| plant(&mut forest, root, 0.0)).collect();
    forest.propagate();
    (forest, nodes)
}

fn report_forest<F: Forest>((forest, nodes): &mut (F, Vec<F::Handle>), check: &mut Check) {
    for (matrix, is_tagged) in nodes.iter().filter_map(|&node| forest.read(node)) {
        check.next_row(&[&matrix[..], &[is_tagged.into()]].concat());
    }
    check.totals(&[forest.count() as f64]);
}

/// The entities that `changed_1pct` writes: in each frame, the next hundredth of a shuffled list.
pub struct Hundredths<Handle>(Vec<Handle>);

impl<Handle: Copy> Hundredths<Handle> {
    /// `handles` are in the order of creation.
    pub fn new(handles: &[Handle]) -> Self {
        Self(shuffled(handles.to_vec()))
    }

    /// The entities to write in `frame`.
    #[inline]
    pub fn of(&self, frame: Frame) -> &[Handle] {
        turn(&self.0, self.0.len() / 100, frame)
    }
}

/// The number of the target that entity `index`, out of `count`, is linked to in `relate`.
pub(crate) fn target(index: usize, count: usize) -> usize {
    Random::keyed(index as u64).below(count / SOURCES_PER_TARGET)
}

/// A library's world for `relate`.
pub trait Links: Sized + 'static {
    /// The library's handle of an entity.
    type Handle: Copy + PartialEq;

    /// A handle as a number.
    fn bits(handle: Self::Handle) -> u64;
    /// Spawns an entity with no components.
    fn spawn_target(&mut self) -> Self::Handle;
    /// Links each source, which comes first in its pair, to its target.
    fn link(&mut self, pairs: impl Iterator<Item = (Self::Handle, Self::Handle)>);
    /// Calls `visit` with each entity that is linked to `target`.
    fn each_source(&mut self, target: Self::Handle, visit: impl FnMut(Self::Handle));
    /// Destroys a target. Its sources stay, and lose their links.
    fn destroy(&mut self, target: Self::Handle);
    /// A source's components, and its target if it has a link.
    fn read(&mut self, source: Self::Handle) -> Option<(Body, Option<Self::Handle>)>;

    /// The contender. `sources` are the world's bodies, in the order of creation.
    fn relating(self, sources: Vec<Self::Handle>) -> Contender {
        let count = sources.len();
        let choices = (0..count).map(|index| target(index, count)).collect();
        let state = Relating { world: self, sources, choices, targets: vec![], sums: vec![] };
        Contender::new(state, Relating::step, Relating::report)
    }
}

struct Relating<L: Links> {
    world: L,
    sources: Vec<L::Handle>,
    /// For each source, the number of its target.
    choices: Vec<usize>,
    targets: Vec<L::Handle>,
    /// For each target, the sum of the handles that the walk found.
    sums: Vec<u64>,
}

impl<L: Links> Relating<L> {
    fn step(&mut self, frame: Frame) {
        let Self { world, sources, choices, targets, sums } = self;
        if !frame.applies() {
            sums.clear();
            return targets.drain(..).for_each(|target| world.destroy(target));
        }
        targets.extend((0..sources.len() / SOURCES_PER_TARGET).map(|_| world.spawn_target()));
        world.link(sources.iter().zip(choices).map(|(&source, choice)| (source, targets[*choice])));
        sums.extend(targets.iter().map(|&target| {
            let mut sum = 0_u64;
            world.each_source(target, |source| sum = sum.wrapping_add(L::bits(source)));
            sum
        }));
    }

    fn report(&mut self, check: &mut Check) {
        let mut sums = vec![0_u64; self.targets.len()];
        for (&source, &choice) in self.sources.iter().zip(&self.choices) {
            if let Some((body, target)) = self.world.read(source) {
                let number = |target| self.targets.iter().position(|&other| other == target);
                let number = target.map(|target| number(target).map_or(f32::NAN, |n| n as f32));
                check.body(body, &[number.unwrap_or(-1.0)]);
            }
            if let Some(sum) = sums.get_mut(choice) {
                *sum = sum.wrapping_add(L::bits(source));
            }
        }
        check.require(sums == self.sums, "a target's list does not hold exactly its sources");
    }
}

/// What the reader of `events` makes of one event.
#[inline]
pub fn score(key: u32, ticks: u32) -> u64 {
    u64::from(key ^ ticks) + 1
}
