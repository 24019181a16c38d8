//! Links, attached to the polygons of one graph.

use dotwork_ecs::Entity;
use dotwork_math::Vec3Swizzles;

use super::{Graph, Place, PolygonId};
use crate::route::link::PlacedLink;

/// How much further than the mesh's radius the end of a link may be from the mesh.
const REACH: f32 = 1.0;

#[derive(Clone, Copy, PartialEq)]
pub struct Link {
    pub entity: Entity,
    /// Its start and its end.
    pub ends: [Place; 2],
    pub cost: f32,
    pub area: u8,
    pub is_one_way: bool,
}

#[derive(Default)]
pub struct Links {
    /// In the order of their keys.
    pub all: Vec<Link>,
    /// Each end, sorted: its polygon, the index of its link, and which of the link's ends it is.
    ends: Vec<(PolygonId, u32, u8)>,
    shortcuts: Vec<Link>,
}

impl Links {
    /// Attaches those links, which are in the order of their keys, that have both ends near `graph`.
    pub fn new(graph: &Graph, placed: &[PlacedLink]) -> Self {
        let attach = |&PlacedLink { entity, link }: &PlacedLink| {
            if link.max_radius.is_some_and(|radius| radius < graph.size.radius) {
                return None;
            }
            let nearest =
                |point| graph.nearest(point, graph.size.radius + REACH, |_| true, |_| true);
            let ends = [nearest(link.start)?, nearest(link.end)?];
            let cost = link.cost.unwrap_or(ends[0].position.distance(ends[1].position));
            Some(Link { entity, ends, cost, area: link.area, is_one_way: link.is_one_way })
        };
        let all: Vec<_> = placed.iter().filter_map(attach).collect();
        let ends_of = |(index, link): (u32, &Link)| {
            [0, 1].map(|end| (link.ends[usize::from(end)].polygon, index, end))
        };
        let mut ends: Vec<_> = (0..).zip(&all).flat_map(ends_of).collect();
        ends.sort_unstable();
        let is_shortcut = |link: &&Link| {
            link.cost < (link.ends[1].position - link.ends[0].position).xz().length() * 0.999
        };
        Self { shortcuts: all.iter().filter(is_shortcut).copied().collect(), all, ends }
    }

    /// The links that cost less than it would to walk their length on plain ground.
    pub fn shortcuts(&self) -> &[Link] {
        &self.shortcuts
    }

    /// The links that lead out of a polygon, or if `is_reversed` into it. Each comes with its index,
    /// its end in this polygon, and its other end.
    #[inline]
    pub fn at(
        &self,
        polygon: PolygonId,
        is_reversed: bool,
    ) -> impl Iterator<Item = (u32, &Link, Place, Place)> {
        let first = self.ends.partition_point(|end| end.0 < polygon);
        let ends = self.ends[first..].iter().take_while(move |end| end.0 == polygon);
        ends.filter_map(move |&(_, index, end)| {
            let (link, end) = (&self.all[index as usize], usize::from(end));
            let is_open = !link.is_one_way || end == usize::from(is_reversed);
            is_open.then_some((index, link, link.ends[end], link.ends[1 - end]))
        })
    }
}
