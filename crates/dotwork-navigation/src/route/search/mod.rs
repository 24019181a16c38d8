//! The search behind paths and flow fields: a wavefront that spreads like light.
//!
//! A *root* is a point at which a way starts or turns. A *beam* is the part of one polygon that is
//! seen from one root. Expanding a beam sends it on through the polygon's portals, and makes a root
//! of each corner that casts a shadow. So on ground of one cost, the search finds exactly the
//! shortest ways. This is the continuous Dijkstra method of Mitchell, Mount and Papadimitriou. With
//! a goal it is ordered as A*, with the estimate of Cui, Harabor and Grastien's Polyanya.
//!
//! A beam does not cross into ground of another cost. Such an edge has *sites* at short intervals,
//! and the cheapest way to each site makes it a root on the other side.
//!
//! Each polygon lists its beams, and a new beam is trimmed to where none of those is cheaper.

mod beams;
mod expand;
mod wedge;

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use dotwork_math::{Vec2, Vec3, Vec3Swizzles, min};

pub use self::wedge::Wedge;
use super::graph::{Place, PolygonId};
use super::{NavFilter, NavGraph};

/// In place of an index: nothing.
pub const NONE: u32 = u32::MAX;
/// In an event's index, this marks a site and not a beam.
const SITE: u32 = 1 << 31;

/// A point at which a way starts or turns.
#[derive(Clone, Copy)]
pub struct Root {
    pub point: Vec2,
    pub polygon: PolygonId,
    /// The root before it on the way.
    pub parent: u32,
    /// The index of the link that leads here from the parent.
    pub link: u32,
    /// 1 if the way turns left round a corner here, -1 if right, and otherwise 0.
    pub turn: i8,
}

#[derive(Clone, Copy)]
pub struct Beam {
    pub wedge: Wedge,
    pub root: u32,
    polygon: PolygonId,
    /// The next older beam of the polygon.
    older: u32,
    is_waiting: bool,
    /// Whether it was made of several, in which case its window cuts across the polygon.
    is_merged: bool,
}

/// A point on an edge beyond which the ground has another cost.
struct Site {
    point: Vec2,
    beyond: PolygonId,
    /// The cheapest way to it so far, and the root that this comes from.
    cost: f32,
    parent: u32,
    is_waiting: bool,
}

/// What a search knows of one polygon.
#[derive(Clone, Copy)]
struct Visit {
    newest_beam: u32,
    /// The range of its sites, which starts at `NONE` until it is first expanded.
    sites: [u32; 2],
}

const UNVISITED: Visit = Visit { newest_beam: NONE, sites: [NONE; 2] };

/// The lists of a search. Each thread keeps one, and every search finds it blank.
#[derive(Default)]
struct Memory {
    visits: Vec<Visit>,
    visited: Vec<PolygonId>,
    numbers: Vec<u32>,
    roots: Vec<Root>,
    beams: Vec<Beam>,
    sites: Vec<Site>,
    /// The bits of each event's estimate, and then the complement of its index. So no two tie, and
    /// of two with one estimate the newer comes first.
    events: BinaryHeap<Reverse<u64>>,
}

thread_local! {
    static MEMORY: RefCell<Memory> = RefCell::default();
}

struct Goal {
    place: Place,
    /// The least that it can cost to get here from the start of any link that costs less than its
    /// length. Beyond this, the straight distance would be too high an estimate.
    shortcut: f32,
}

/// The cheapest way to the goal so far.
#[derive(Clone, Copy)]
pub struct Arrival {
    pub cost: f32,
    pub beam: Beam,
}

pub struct Search<'a> {
    surface: NavGraph<'a>,
    filter: &'a NavFilter,
    /// Whether it follows links backwards, as a flow field's does.
    is_reversed: bool,
    pub takes_one_way_links: bool,
    goal: Option<Goal>,
    memory: Memory,
    pub arrival: Option<Arrival>,
    /// How many edges, sites and rival beams it has looked at.
    pub work: u32,
}

impl<'a> Search<'a> {
    /// A search for the way to `goal`. With none, it finds the ways from everywhere to its starts.
    pub fn new(surface: NavGraph<'a>, filter: &'a NavFilter, goal: Option<Place>) -> Self {
        let mut memory = MEMORY.take();
        let count = surface.graph.polygon_count as usize;
        memory.visits.resize(memory.visits.len().max(count), UNVISITED);
        let goal = goal.map(|place| {
            let mut shortcut = f32::INFINITY;
            for link in surface.graph.links.shortcuts() {
                for end in &link.ends[usize::from(link.is_one_way)..] {
                    shortcut =
                        min(shortcut, link.cost + end.position.xz().distance(place.position.xz()));
                }
            }
            Goal { place, shortcut }
        });
        Self {
            surface,
            filter,
            is_reversed: goal.is_none(),
            takes_one_way_links: true,
            goal,
            memory,
            arrival: None,
            work: 0,
        }
    }

    /// Adds a start. Starts are the first roots, in their order.
    pub fn start_at(&mut self, Place { polygon, position }: Place) {
        let root = Root { point: position.xz(), polygon, parent: NONE, link: NONE, turn: 0 };
        let (index, wedge) =
            (self.memory.roots.len() as u32, Wedge::whole(root.point, 0.0, self.rate(polygon)));
        self.memory.roots.push(root);
        self.offer(polygon, index, wedge);
    }

    /// Goes on until no way that is left can cost less than `limit`, or than the arrival.
    pub fn run(&mut self, limit: f32) {
        while let Some(Reverse(event)) = self.memory.events.pop() {
            let (estimate, index) = (f32::from_bits((event >> 32) as u32), !(event as u32));
            if estimate > limit || self.arrival.is_some_and(|it| estimate >= it.cost * (1.0 - 1e-6))
            {
                break;
            } else if index & SITE != 0 {
                self.cross_at_site(index & !SITE);
            } else if let Some(beam) = self.take_beam(index) {
                self.expand(&beam);
            }
        }
    }

    pub fn roots(&self) -> &[Root] {
        &self.memory.roots
    }

    /// The polygons that have beams.
    pub fn visited(&self) -> &[PolygonId] {
        &self.memory.visited
    }

    pub fn beams(&self, polygon: PolygonId) -> impl Iterator<Item = &Beam> {
        let beam = |index: u32| self.memory.beams.get(index as usize);
        let newest = self.memory.visits[self.surface.graph.number(polygon)].newest_beam;
        std::iter::successors(beam(newest), move |it| beam(it.older))
    }

    /// The nearest point to `goal` that the search has reached, and the way there.
    pub fn nearest_to(&self, goal: Vec3) -> (Place, Arrival) {
        let graph = self.surface.graph;
        let arrive = |beam: &Beam| {
            let place = graph.closest(beam.polygon, goal.xz());
            (place, Arrival { cost: beam.wedge.cost_to(place.position.xz()), beam: *beam })
        };
        let rank =
            |(place, arrival): &(Place, Arrival)| (place.position.distance(goal), arrival.cost);
        let arrivals = self.memory.beams.iter().map(arrive);
        let best =
            arrivals.reduce(|best, next| if rank(&next) < rank(&best) { next } else { best });
        best.expect("a search that has started has a beam")
    }

    /// The cost of a metre in a polygon.
    #[inline]
    pub fn rate(&self, polygon: PolygonId) -> f32 {
        let area = self.surface.graph.polygon(polygon).area;
        area.cost * f32::from(self.filter.cost(area.id))
    }

    /// By how much another way must be cheaper than a wedge's, for that to be more than rounding.
    #[inline]
    fn slack(&self, polygon: PolygonId, wedge: &Wedge) -> f32 {
        self.surface.graph.slot(polygon).tolerance * wedge.rate + 1e-6 * wedge.left.cost
    }

    /// No more than the cost of any way that goes through the wedge, and on to the goal.
    fn estimate(&self, wedge: &Wedge) -> f32 {
        let to_window = wedge.distance_to_window();
        let beyond = self.goal.as_ref().map_or(0.0, |goal| {
            min(wedge.distance_through_window(goal.place.position.xz()) - to_window, goal.shortcut)
        });
        wedge.cost + wedge.rate * to_window + beyond
    }

    fn queue(&mut self, estimate: f32, index: u32) {
        self.memory
            .events
            .push(Reverse(u64::from(estimate.abs().to_bits()) << 32 | u64::from(!index)));
    }
}

impl Drop for Search<'_> {
    fn drop(&mut self) {
        let mut memory = std::mem::take(&mut self.memory);
        memory.numbers.drain(..).for_each(|number| memory.visits[number as usize] = UNVISITED);
        memory.visited.clear();
        memory.roots.clear();
        memory.beams.clear();
        memory.sites.clear();
        memory.events.clear();
        MEMORY.set(memory);
    }
}
