//! The geometry of a search: the part of a polygon that can be seen from a root.

use dotwork_math::{Vec2, max, min};

use crate::route::geometry::{closest_on_segment, leftness, turned_left};

/// One of the two rays that bound a [`Wedge`].
#[derive(Clone, Copy)]
pub struct Border {
    /// Where it enters the polygon.
    pub entry: Vec2,
    /// The cost of the way to there.
    pub cost: f32,
    /// It has length 1, or is zero if the wedge has no bound on this side.
    pub direction: Vec2,
    /// Whether the entry is a vertex, behind which there may be a shadow.
    pub is_vertex: bool,
}

/// What is seen of a polygon from `origin`, through the *window* between the entries of two borders.
///
/// If the origin is in the polygon itself, both entries are the origin. The wedge is then the whole
/// polygon, or with one border, the half on one side of a line.
#[derive(Clone, Copy)]
pub struct Wedge {
    pub origin: Vec2,
    /// The cost of the way to the origin.
    pub cost: f32,
    /// The cost of each further metre.
    pub rate: f32,
    pub left: Border,
    pub right: Border,
}

impl Wedge {
    /// All of the polygon that the origin is in.
    pub fn whole(origin: Vec2, cost: f32, rate: f32) -> Self {
        let open = Border { entry: origin, cost, direction: Vec2::ZERO, is_vertex: false };
        Self { origin, cost, rate, left: open, right: open }
    }

    #[inline]
    pub fn has_window(&self) -> bool {
        self.left.entry != self.origin
    }

    /// Whether a point is between the borders, or within `tolerance` of them.
    #[inline]
    pub fn sees(&self, point: Vec2, tolerance: f32) -> bool {
        let offset = point - self.origin;
        leftness(self.left.direction, offset) <= tolerance
            && leftness(self.right.direction, offset) >= -tolerance
    }

    /// The cost of going straight from the origin to a point.
    #[inline]
    pub fn straight_cost(&self, point: Vec2) -> f32 {
        self.cost + self.rate * point.distance(self.origin)
    }

    /// The last turn on the cheapest way through the window to a point of the polygon, and its cost.
    #[inline(always)]
    pub fn last_turn(&self, point: Vec2) -> (Vec2, f32) {
        let offset = point - self.origin;
        if leftness(self.left.direction, offset) > 0.0 {
            (self.left.entry, self.left.cost)
        } else if leftness(self.right.direction, offset) < 0.0 {
            (self.right.entry, self.right.cost)
        } else {
            (self.origin, self.cost)
        }
    }

    /// The cost of that way. It is a real way, since polygons are convex.
    #[inline(always)]
    pub fn cost_to(&self, point: Vec2) -> f32 {
        let (turn, cost) = self.last_turn(point);
        cost + self.rate * point.distance(turn)
    }

    /// The distance from the origin to the window.
    pub fn distance_to_window(&self) -> f32 {
        closest_on_segment(self.right.entry, self.left.entry, self.origin).distance(self.origin)
    }

    /// The length of the shortest line from the origin that touches the window and ends at `goal`.
    pub fn distance_through_window(&self, goal: Vec2) -> f32 {
        let Some(along) = (self.left.entry - self.right.entry).try_normalize() else {
            return self.origin.distance(self.left.entry) + self.left.entry.distance(goal);
        };
        // A goal on the origin's side of the window is as far as its mirror image on the other.
        let inwards = turned_left(along);
        let goal = goal - inwards * max(2.0 * inwards.dot(goal - self.right.entry), 0.0);
        let (turn, _) = self.last_turn(goal);
        self.origin.distance(turn) + turn.distance(goal)
    }

    #[inline]
    fn border_through(&self, entry: Vec2, is_vertex: bool) -> Border {
        let (direction, distance) = (entry - self.origin).normalize_and_length();
        Border { entry, cost: self.cost + self.rate * distance, direction, is_vertex }
    }

    /// The wedge that goes on through an edge that faces the origin, if any of the edge is seen.
    #[inline]
    pub fn through(&self, start: Vec2, end: Vec2, tolerance: f32) -> Option<Self> {
        let (mut from, mut to) = (0.0, 1.0);
        // A border that cuts the edge keeps its direction to the bit, so no crack opens beside it.
        let (mut left, mut right) = (None, None);
        for (border, sign) in [(&self.left, 1.0), (&self.right, -1.0)] {
            let [at_start, at_end] =
                [start, end].map(|it| sign * leftness(border.direction, it - self.origin));
            let crossing = at_start / (at_start - at_end);
            if at_start > tolerance && at_end > tolerance {
                return None;
            } else if at_end > tolerance && crossing < to {
                (to, left) = (crossing, Some(border.direction * sign));
            } else if at_start > tolerance && crossing > from {
                (from, right) = (crossing, Some(border.direction * -sign));
            }
        }
        let border = |direction: Option<Vec2>, fraction: f32, vertex: Vec2| match direction {
            Some(direction) => {
                let entry = start + (end - start) * fraction;
                Border { entry, cost: self.straight_cost(entry), direction, is_vertex: false }
            }
            None => self.border_through(vertex, true),
        };
        (from < to).then(|| Self {
            left: border(left, to, end),
            right: border(right, from, start),
            ..*self
        })
    }

    /// Narrows the window to where `rival` is not cheaper by more than `slack`, and says whether any
    /// is left. It may keep too much, but never too little.
    ///
    /// Along the window both costs are convex. So this one is above its tangents, and the rival's is
    /// below its chord, and the rival surely wins wherever a tangent is above that chord.
    #[inline]
    pub fn trim(&mut self, rival: &Self, slack: f32) -> bool {
        for _ in 0..4 {
            let [at_right, at_left] =
                [self.right.entry, self.left.entry].map(|it| rival.cost_to(it) + slack);
            let (right_excess, left_excess) =
                (self.right.cost - at_right, self.left.cost - at_left);
            if right_excess <= 0.0 && left_excess <= 0.0 {
                break;
            }
            let (start, across) = (self.right.entry, self.left.entry - self.right.entry);
            let slope =
                |border: &Border| self.rate * border.direction.dot(across) - (at_left - at_right);
            let lost = |excess: f32, fall: f32| match (excess > 0.0, fall > 0.0) {
                (false, _) => 0.0,
                (true, true) => min(excess / fall, 1.0),
                (true, false) => 1.0,
            };
            let (right_lost, left_lost) =
                (lost(right_excess, -slope(&self.right)), lost(left_excess, slope(&self.left)));
            if right_lost + left_lost >= 1.0 {
                return false;
            } else if right_lost + left_lost < 0.02 {
                break;
            }
            if right_lost > 0.0 {
                self.right = self.border_through(start + across * right_lost, false);
            }
            if left_lost > 0.0 {
                self.left = self.border_through(start + across * (1.0 - left_lost), false);
            }
        }
        true
    }

    /// Takes in a wedge of the same origin if their windows meet, and says whether it did.
    pub fn absorb(&mut self, other: &Self, tolerance: f32) -> bool {
        let meet =
            |a: &Border, b: &Border| a.entry.distance_squared(b.entry) <= tolerance * tolerance;
        if !self.has_window() || !other.has_window() {
            false
        } else if meet(&self.left, &other.right)
            && leftness(self.left.direction, other.left.direction) > 0.0
        {
            self.left = other.left;
            true
        } else if meet(&self.right, &other.left)
            && leftness(self.right.direction, other.right.direction) < 0.0
        {
            self.right = other.right;
            true
        } else {
            false
        }
    }
}
