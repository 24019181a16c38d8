//! A bounding volume hierarchy, for the pieces of a graph and for the polygons of a piece.

use dotwork_math::{Aabb, Vec3, max};

/// A binary tree of boxes. Its shape follows from the boxes and their order alone.
#[derive(Default)]
pub struct Tree {
    /// Each branch is followed by its first child.
    nodes: Vec<Node>,
}

struct Node {
    bounds: Aabb,
    /// For a leaf, the index of its box. For a branch, the index of its second child.
    index: u32,
    is_leaf: bool,
}

/// The state of a search for what is nearest to a point.
pub struct Nearest {
    pub point: Vec3,
    /// A difference in height of up to this much hardly counts, so that a point a little above a
    /// slope finds the ground straight below it.
    pub slack: f32,
    /// The square of the least distance so far.
    pub best: f32,
}

impl Nearest {
    /// The squared distance that an offset counts as.
    #[inline]
    pub fn measure(&self, offset: Vec3) -> f32 {
        let rise = max(offset.y.abs() - self.slack, offset.y.abs() * 1e-4);
        offset.with_y(rise).length_squared()
    }

    /// The same for the nearest point of a box.
    #[inline]
    pub fn measure_box(&self, bounds: Aabb) -> f32 {
        self.measure(self.point.max(bounds.min).min(bounds.max) - self.point)
    }
}

impl Tree {
    pub fn new(boxes: impl IntoIterator<Item = Aabb>) -> Self {
        let mut leaves: Vec<_> = (0..).zip(boxes).collect();
        let mut tree = Self { nodes: Vec::with_capacity(2 * leaves.len()) };
        if !leaves.is_empty() {
            tree.add(&mut leaves);
        }
        tree
    }

    fn add(&mut self, leaves: &mut [(u32, Aabb)]) {
        if let [(index, bounds)] = *leaves {
            return self.nodes.push(Node { bounds, index, is_leaf: true });
        }
        let union = |a: Aabb, b: Aabb| Aabb::new(a.min.min(b.min), a.max.max(b.max));
        let bounds = leaves.iter().map(|leaf| leaf.1).fold(Aabb::EMPTY, union);
        let (size, middle) = (bounds.half_extents(), leaves.len() / 2);
        let axis = if size.x >= size.z { 0 } else { 2 };
        // No two keys tie, so the halves are the same however the selection is done.
        leaves.select_nth_unstable_by(middle, |(a, first), (b, second)| {
            let center = |bounds: &Aabb| bounds.min[axis] + bounds.max[axis] + 0.0;
            center(first).total_cmp(&center(second)).then(a.cmp(b))
        });
        let branch = self.nodes.len();
        self.nodes.push(Node { bounds, index: 0, is_leaf: false });
        self.add(&mut leaves[..middle]);
        self.nodes[branch].index = self.nodes.len() as u32;
        self.add(&mut leaves[middle..]);
    }

    /// Visits the index of each box that touches `bounds`.
    pub fn touching(&self, bounds: Aabb, mut visit: impl FnMut(u32)) {
        self.matching(
            &|it| it.min.cmple(bounds.max).all() & bounds.min.cmple(it.max).all(),
            &mut visit,
        );
    }

    /// Visits the index of each box that passes a test. Any box around one that passes must pass.
    pub fn matching(&self, test: &impl Fn(Aabb) -> bool, visit: &mut impl FnMut(u32)) {
        if !self.nodes.is_empty() {
            self.matching_below(0, test, visit);
        }
    }

    fn matching_below(&self, at: usize, test: &impl Fn(Aabb) -> bool, visit: &mut impl FnMut(u32)) {
        let node = &self.nodes[at];
        if !test(node.bounds) {
        } else if node.is_leaf {
            visit(node.index);
        } else {
            self.matching_below(at + 1, test, visit);
            self.matching_below(node.index as usize, test, visit);
        }
    }

    /// Visits the index of each box that is no further than the best so far, which `visit` lowers.
    pub fn nearest(&self, search: &mut Nearest, visit: &mut impl FnMut(u32, &mut Nearest)) {
        if self.nodes.first().is_some_and(|root| search.measure_box(root.bounds) <= search.best) {
            self.nearest_below(0, search, visit);
        }
    }

    fn nearest_below(
        &self,
        at: usize,
        search: &mut Nearest,
        visit: &mut impl FnMut(u32, &mut Nearest),
    ) {
        let node = &self.nodes[at];
        if node.is_leaf {
            return visit(node.index, search);
        }
        let measured = |child: usize| (search.measure_box(self.nodes[child].bounds), child);
        let (first, second) = (measured(at + 1), measured(node.index as usize));
        for (distance, child) in if second.0 < first.0 { [second, first] } else { [first, second] }
        {
            if distance <= search.best {
                self.nearest_below(child, search, visit);
            }
        }
    }
}
