//! Inputs of `neighbours`, `bodies_10k` and `crowd_10k`.

use glam::{Vec3, vec3};

use super::{DT, Random};

/// Points within this distance of one another are neighbours.
pub const SIGHT: f32 = 1.0;
/// Every coordinate of a swarm is a multiple of this, so its arithmetic is exact in any order.
const GRAIN: f32 = 1.0 / 256.0;

/// Moving points in a cube that wraps around. Each has about 12 neighbours, for any count.
#[derive(Clone, Copy, Debug)]
pub struct Swarm {
    /// The cube reaches from the origin to this on each axis.
    pub side: f32,
    count: usize,
}

impl Swarm {
    /// A swarm of this many points.
    pub fn new(count: usize) -> Self {
        let volume = count as f32 * 4.0 / 3.0 * std::f32::consts::PI * SIGHT.powi(3) / 12.0;
        Self { side: (volume.cbrt() / GRAIN).round() * GRAIN, count }
    }

    /// Each point's position and velocity. Their order has nothing to do with their places.
    pub fn points(self) -> impl ExactSizeIterator<Item = (Vec3, Vec3)> {
        let mut random = Random(5);
        let mut grains = move |bound: f32| {
            Vec3::from_array([(); 3].map(|()| random.below(bound as usize) as f32))
        };
        (0..self.count)
            .map(move |_| (grains(self.side / GRAIN) * GRAIN, (grains(33.0) - 16.0) * GRAIN / DT))
    }

    /// Where a point is after a step.
    #[inline(always)]
    pub fn moved(self, position: Vec3, velocity: Vec3) -> Vec3 {
        let wrap = |x: f32| match x {
            ..0.0 => x + self.side,
            _ if x >= self.side => x - self.side,
            _ => x,
        };
        (position + velocity * DT).map(wrap)
    }
}

/// What a point has learnt of its neighbours, of which it is one itself.
#[derive(Clone, Copy, Debug, Default)]
pub struct Crowding {
    /// The sum of the ways from each of them to it.
    pub push: Vec3,
    /// How many they are.
    pub count: u32,
}

impl Crowding {
    /// With one more neighbour, from which the way to the point is `offset`.
    #[inline(always)]
    #[must_use]
    pub fn plus(self, offset: Vec3) -> Self {
        Self { push: self.push + offset, count: self.count + 1 }
    }

    /// The push and the count.
    pub fn floats(self) -> [f32; 4] {
        self.push.extend(self.count as f32).to_array()
    }
}

/// The downward acceleration of a pile's boxes.
pub const GRAVITY: f32 = 9.81;
/// Each box is a cube of this side, with a mass of 1, a friction of 0.5 and no bounce.
pub const BOX_SIZE: f32 = 1.0;
/// How many boxes start above one another.
pub(crate) const PILE_LAYERS: usize = 8;
const BOX_PITCH: f32 = 1.25;

/// Boxes that drop into a pile between four fixed walls. The floor turns, so the pile never sleeps.
#[derive(Clone, Copy, Debug)]
pub struct Pile {
    count: usize,
    /// How many boxes start along each wall.
    across: usize,
}

impl Pile {
    /// A pile of this many boxes.
    pub fn new(count: usize) -> Self {
        Self { count, across: (count as f32 / PILE_LAYERS as f32).sqrt().ceil() as usize }
    }

    /// The distance from the middle to each wall.
    pub fn reach(self) -> f32 {
        0.5 * BOX_PITCH * self.across as f32 + 0.1
    }

    /// Where each box starts, upright and at rest.
    pub fn boxes(self) -> impl ExactSizeIterator<Item = Vec3> {
        let (mut random, across) = (Random(6), self.across);
        (0..self.count).map(move |index| {
            let along = |step: usize| (step as f32 - 0.5 * (across - 1) as f32) * BOX_PITCH;
            let height = 0.6 + 1.05 * (index / (across * across)) as f32;
            let aside = vec3(random.signed(), 0.0, random.signed()) * 0.1;
            vec3(along(index % across), height, along(index / across % across)) + aside
        })
    }

    /// The centre and the size of each wall.
    pub fn walls(self) -> [(Vec3, Vec3); 4] {
        [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z].map(|side| {
            let size = Vec3::splat(2.0 * self.reach() + 4.0).with_y(20.0);
            let size = Vec3::select(side.cmpeq(Vec3::ZERO), size, Vec3::splat(2.0));
            (side * (self.reach() + 1.0) + Vec3::Y * 10.0, size)
        })
    }

    /// The centre and the size of the floor, which is a kinematic body, and its angular velocity.
    pub fn floor(self) -> (Vec3, Vec3, Vec3) {
        (
            Vec3::NEG_Y,
            Vec3::splat(3.0 * self.reach() + 4.0).with_y(2.0),
            Vec3::Y * 0.5 / self.reach(),
        )
    }
}

/// The time step of a crowd.
pub const CROWD_DT: f32 = 1.0 / 32.0;
/// The radius of each agent.
pub const AGENT_RADIUS: f32 = 0.5;
/// Its top speed.
pub const AGENT_SPEED: f32 = 3.5;
const STREET: f32 = 8.0;
const TOWN_PITCH: f32 = 20.0;

/// Agents in the streets between square blocks, on the ground where Y is 0. There is about one to
/// each 4.5 square metres of street, for any count.
#[derive(Clone, Copy, Debug)]
pub struct Town {
    count: usize,
    /// How many blocks there are along each side.
    blocks: usize,
}

impl Town {
    /// A town for this many agents.
    pub fn new(count: usize) -> Self {
        Self { count, blocks: (count as f32 / 60.0).sqrt().round().max(1.0) as usize }
    }

    /// The points of the navigation mesh, and a rectangle for each street and crossing. Its corners
    /// are in the order of +X and then +Z.
    pub fn mesh(self) -> (Vec<Vec3>, Vec<[u32; 4]>) {
        let lines = 2 * self.blocks as u32 + 2;
        let line = |number: u32| (number / 2) as f32 * TOWN_PITCH + (number % 2) as f32 * STREET;
        let points = (0..lines * lines).map(|at| vec3(line(at % lines), 0.0, line(at / lines)));
        let is_street = |&at: &u32| {
            let (x, z) = (at % lines, at / lines);
            x < lines - 1 && (x % 2 == 0 || z % 2 == 0)
        };
        let corners = |at: u32| [at, at + 1, at + lines + 1, at + lines];
        (points.collect(), (0..lines * (lines - 1)).filter(is_street).map(corners).collect())
    }

    /// Whether a point is on the mesh, or within `margin` of it on each axis.
    pub fn is_street(self, point: Vec3, margin: f32) -> bool {
        let inside = -margin..=self.side() + margin;
        let is_between = |x: f32| (x + margin) % TOWN_PITCH <= STREET + 2.0 * margin;
        let is_level = point.y.abs() <= margin.abs();
        is_level
            && [point.x, point.z].iter().all(|x| inside.contains(x))
            && (is_between(point.x) || is_between(point.z))
    }

    /// Each agent's start and goal. No two overlap at the start, and each has a goal of its own that
    /// is at least half the town away.
    pub fn journeys(self) -> Vec<(Vec3, Vec3)> {
        const GAP: f32 = 1.25;
        let (mut random, steps) = (Random(7), (self.side() / GAP) as usize);
        let places = (0..steps * steps)
            .map(|at| vec3((at % steps) as f32 + 0.8, 0.0, (at / steps) as f32 + 0.8) * GAP);
        let places = super::shuffled(places.filter(|&place| self.is_street(place, -0.6)).collect());
        let journey = |&start: &Vec3| loop {
            let goal: Vec3 = places[random.below(places.len())];
            if goal.distance(start) >= 0.5 * self.side() {
                break (start + vec3(random.signed(), 0.0, random.signed()) * 0.1, goal);
            }
        };
        places[..self.count].iter().map(journey).collect()
    }

    fn side(self) -> f32 {
        self.blocks as f32 * TOWN_PITCH + STREET
    }
}
