//! Searches that share nothing with the library's, in 64 bits and on a level's own description.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::level::{CELL, Level};
use crate::support::Vec2;

type Point = [f64; 2];

fn wide(point: Vec2) -> Point {
    [point.x.into(), point.y.into()]
}

fn distance(a: Point, b: Point) -> f64 {
    ((a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)).sqrt()
}

/// A rectangle that cannot be entered.
#[derive(Clone)]
struct Block {
    center: Point,
    half: Point,
    /// The direction of its first axis.
    axis: Point,
}

impl Block {
    /// Whether a segment enters it, when it is larger by `margin`.
    fn stops(&self, from: Point, to: Point, margin: f64) -> bool {
        let (mut enter, mut leave) = (0.0_f64, 1.0_f64);
        let [x, z] = self.axis;
        for (half, x, z) in [(self.half[0] + margin, x, z), (self.half[1] + margin, -z, x)] {
            let a = (from[0] - self.center[0]) * x + (from[1] - self.center[1]) * z;
            let b = (to[0] - self.center[0]) * x + (to[1] - self.center[1]) * z;
            if a >= half && b >= half || a <= -half && b <= -half {
                return false;
            } else if a != b {
                let (first, second) = ((-half - a) / (b - a), (half - a) / (b - a));
                (enter, leave) = (enter.max(first.min(second)), leave.min(first.max(second)));
            }
        }
        enter < leave
    }

    fn corners(&self, margin: f64) -> [Point; 4] {
        let [x, z] = self.axis;
        [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)].map(|(a, b)| {
            let (a, b) = (a * (self.half[0] + margin), b * (self.half[1] + margin));
            [self.center[0] + a * x - b * z, self.center[1] + a * z + b * x]
        })
    }
}

/// Dijkstra's search on the visibility graph of a level's solid cells and obstacles.
#[derive(Clone)]
pub struct Visibility {
    blocks: Vec<Block>,
    extent: f64,
    /// Blocks count as larger by this, which closes the seams between them.
    seal: f64,
    /// Each corner and goal from which a goal can be reached, with its distance from one.
    reached: Vec<(Point, f64)>,
}

impl Visibility {
    pub fn new(level: &Level) -> Self {
        let (cell, width) = (f64::from(CELL), level.width);
        let solid = |index: usize| {
            let center = [index % width, index / width].map(|it| (it as f64 + 0.5) * cell);
            Block { center, half: [cell / 2.0; 2], axis: [1.0, 0.0] }
        };
        let mut blocks: Vec<_> =
            (0..width * width).filter(|&it| level.costs[it] == 0).map(solid).collect();
        blocks.extend(level.boxes.iter().map(|&(center, half, angle)| {
            let (sin, cos) = f64::from(angle).sin_cos();
            Block { center: wide(center), half: wide(half), axis: [cos, sin] }
        }));
        Self { blocks, extent: width as f64 * cell, seal: 1e-5, reached: Vec::new() }
    }

    fn is_clear(&self, from: Point, to: Point, margin: f64) -> bool {
        let is_within = |part: &f64| (margin..=self.extent - margin).contains(part);
        from.iter().chain(&to).all(is_within)
            && !self.blocks.iter().any(|it| it.stops(from, to, margin))
    }

    /// Whether a segment stays `margin` from all that is solid. That may be negative.
    pub fn is_free(&self, from: Vec2, to: Vec2, margin: f64) -> bool {
        self.is_clear(wide(from), wide(to), margin)
    }

    /// The same, but the level's own border does not count.
    pub fn misses_blocks(&self, from: Vec2, to: Vec2, margin: f64) -> bool {
        !self.blocks.iter().any(|block| block.stops(wide(from), wide(to), margin))
    }

    pub fn search_from(&mut self, goals: &[Vec2]) {
        let corners = self.blocks.iter().flat_map(|block| block.corners(2.0 * self.seal));
        let corners =
            corners.filter(|&it| self.is_clear(it, it, self.seal)).map(|it| (it, f64::INFINITY));
        let mut open: Vec<_> = corners.chain(goals.iter().map(|&goal| (wide(goal), 0.0))).collect();
        self.reached.clear();
        while let Some(next) = (0..open.len())
            .filter(|&it| open[it].1.is_finite())
            .min_by(|&a, &b| open[a].1.total_cmp(&open[b].1))
        {
            let (point, so_far) = open.swap_remove(next);
            for (other, best) in &mut open {
                let length = so_far + distance(point, *other);
                if length < *best && self.is_clear(point, *other, self.seal) {
                    *best = length;
                }
            }
            self.reached.push((point, so_far));
        }
    }

    /// Whether `found` is the length of the shortest way from a point, or `None` if there is no way.
    /// A mesh does not keep gaps of a millimetre or two, so it may go round those.
    pub fn agrees(&self, from: Vec2, found: Option<f32>) -> bool {
        let or_far = |length: Option<f32>| length.unwrap_or(1e5);
        let without_gaps = || {
            let goals = self.reached.iter().filter(|it| it.1 == 0.0);
            let goals: Vec<_> = goals.map(|it| Vec2::from(it.0.map(|part| part as f32))).collect();
            let mut sealed = Self { seal: 2e-3, ..self.clone() };
            sealed.search_from(&goals);
            or_far(sealed.distance(from))
        };
        let (found, shortest) = (or_far(found), or_far(self.distance(from)));
        found >= shortest - 0.01 && (found <= shortest + 0.01 || found <= without_gaps())
    }

    /// The length of the shortest way from a point to a goal, if there is one.
    pub fn distance(&self, from: Vec2) -> Option<f32> {
        let from = wide(from);
        let mut ways: Vec<_> =
            self.reached.iter().map(|&(to, rest)| (rest + distance(from, to), to)).collect();
        ways.sort_by(|a, b| a.0.total_cmp(&b.0));
        ways.into_iter()
            .find(|&(_, to)| self.is_clear(from, to, self.seal))
            .map(|(length, _)| length as f32)
    }
}

/// Dijkstra's search on closely spaced points round each cell, for a level with costs and no
/// obstacles. Its ways are real, and at most a few thousandths dearer than the cheapest.
pub struct Lattice {
    /// For each cell, its cost and its points with their costs from the goal.
    cells: Vec<(f64, Vec<(Point, f64)>)>,
    width: usize,
    goal: Point,
}

impl Lattice {
    const STEPS: usize = 6;

    pub fn new(level: &Level, goal: Vec2) -> Self {
        let (width, steps) = (level.width, Self::STEPS);
        let side = width * steps + 1;
        let place = |node: usize| {
            [node % side, node / side].map(|it| it as f64 * f64::from(CELL) / steps as f64)
        };
        let is_open = |x: usize, z: usize| x < width && z < width && level.costs[z * width + x] > 0;
        // Two cells that touch only at a corner are not joined there.
        let is_pinch = |x: usize, z: usize| {
            let [a, b, c, d] = [(0, 0), (1, 0), (1, 1), (0, 1)]
                .map(|(i, j)| is_open(x.wrapping_sub(i), z.wrapping_sub(j)));
            a == c && b == d && a != b
        };
        let (mut rims, mut cells_at) = (Vec::new(), vec![Vec::new(); side * side]);
        for cell in 0..width * width {
            let around = (0..steps)
                .flat_map(|it| [(it, 0), (steps, it), (steps - it, steps), (0, steps - it)]);
            let around = around.map(|(x, z)| (cell % width * steps + x, cell / width * steps + z));
            let around = around.filter(|&(x, z)| {
                level.costs[cell] > 0
                    && !(x % steps + z % steps == 0 && is_pinch(x / steps, z / steps))
            });
            rims.push(around.map(|(x, z)| (z * side + x, place(z * side + x))).collect::<Vec<_>>());
            rims[cell].iter().for_each(|&(node, _)| cells_at[node].push(cell));
        }
        let (mut best, mut heap) = (vec![f64::INFINITY; side * side], BinaryHeap::new());
        let (mut point, mut so_far, mut cells) =
            (wide(goal), 0.0, &[Self::cell_of(width, wide(goal))][..]);
        loop {
            for &cell in cells {
                for &(node, to) in &rims[cell] {
                    let cost = so_far + f64::from(level.costs[cell]) * distance(point, to);
                    if cost < best[node] {
                        best[node] = cost;
                        heap.push(Reverse((cost.to_bits(), node)));
                    }
                }
            }
            let mut popped = std::iter::from_fn(|| heap.pop());
            let Some(Reverse((_, node))) = popped.find(|it| it.0.0 == best[it.0.1].to_bits())
            else {
                break;
            };
            (point, so_far, cells) = (place(node), best[node], &cells_at[node]);
        }
        let cell = |(rim, &cost): (&Vec<(usize, Point)>, &u8)| {
            (cost.into(), rim.iter().map(|it| (it.1, best[it.0])).collect())
        };
        Self { cells: rims.iter().zip(&level.costs).map(cell).collect(), width, goal: wide(goal) }
    }

    fn cell_of(width: usize, point: Point) -> usize {
        let [x, z] = point.map(|it| ((it / f64::from(CELL)) as usize).min(width - 1));
        z * width + x
    }

    pub fn cost(&self, from: Vec2) -> Option<f32> {
        let (from, cell) = (wide(from), Self::cell_of(self.width, wide(from)));
        let (rate, rim) = &self.cells[cell];
        let goal = (cell == Self::cell_of(self.width, self.goal)).then_some((self.goal, 0.0));
        let least = rim
            .iter()
            .chain(&goal)
            .map(|&(to, rest)| rest + rate * distance(from, to))
            .fold(f64::INFINITY, f64::min);
        least.is_finite().then_some(least as f32)
    }

    /// The cost of a straight line, summed in short steps. Along a border the cheaper side counts.
    pub fn cost_of_line(&self, from: Vec2, to: Vec2) -> f32 {
        let rate = |point: Vec2| {
            let sides = [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)]
                .map(|it| point + Vec2::from(it) * 3e-3);
            let rates = sides.map(|side| self.cells[Self::cell_of(self.width, wide(side))].0);
            rates.into_iter().filter(|&rate| rate > 0.0).fold(f64::INFINITY, f64::min) as f32
        };
        (0..50).map(|step| rate(from.lerp(to, (step as f32 + 0.5) / 50.0))).sum::<f32>()
            * from.distance(to)
            / 50.0
    }
}
