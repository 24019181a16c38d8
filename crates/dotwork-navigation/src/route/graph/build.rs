//! Building a graph. The result follows from the meshes, obstacles and links alone, in any order.
//! An earlier graph only lends the pieces and edges that would come out the same.

use std::sync::Arc;

use dotwork_jobs::Pool;
use dotwork_math::{Aabb, Vec3};

use super::join::{Edges, height_tolerance};
use super::links::Links;
use super::piece::Piece;
use super::tree::Tree;
use super::{Graph, Slot};
use crate::route::geometry::{grown, mix, tolerance_within};
use crate::route::link::PlacedLink;
use crate::route::obstacle::Solid;
use crate::{AgentSize, NavMesh};

/// The meshes of one size, and which of them touch. Obstacles have no effect on it.
pub struct Layout {
    pub size: AgentSize,
    /// The meshes with their hashes, in the order of those. A mesh's index here is its *slot*.
    meshes: Vec<(u64, NavMesh)>,
    bounds: Vec<Aabb>,
    /// The meshes, by their bounds.
    pub tree: Tree,
    /// Where each mesh's neighbours start, and then where the last one's end.
    first_neighbours: Vec<u32>,
    neighbours: Vec<u32>,
}

impl Layout {
    /// One layout for each size that the meshes have, from the smallest up.
    pub fn for_each_size(meshes: &[NavMesh]) -> Vec<Arc<Self>> {
        let order = |mesh: &NavMesh| {
            let AgentSize { radius, height, step, slope } = mesh.size();
            // None is negative, so their bits are in the same order as they are.
            ([radius, height, step, slope].map(|part| (part + 0.0).to_bits()), mesh.content_hash())
        };
        let meshes = meshes.iter().filter(|mesh| mesh.polygon_count() > 0);
        let mut meshes: Vec<_> = meshes.map(|mesh| (order(mesh), mesh)).collect();
        meshes.sort_unstable_by_key(|mesh| mesh.0);
        meshes.dedup_by_key(|mesh| mesh.0);
        let layout = |meshes: &[((_, u64), &NavMesh)]| {
            Arc::new(Self::new(
                meshes.iter().map(|&((_, hash), mesh)| (hash, mesh.clone())).collect(),
            ))
        };
        meshes.chunk_by(|a, b| a.0.0 == b.0.0).map(layout).collect()
    }

    fn new(meshes: Vec<(u64, NavMesh)>) -> Self {
        let size = meshes[0].1.size();
        let bounds: Vec<_> = meshes.iter().map(|mesh| mesh.1.bounds()).collect();
        let tree = Tree::new(bounds.iter().copied());
        let (mut first_neighbours, mut neighbours) = (vec![0], Vec::new());
        for (slot, &bounds) in (0..).zip(&bounds) {
            let margin = Vec3::splat(2.0 * tolerance_within(bounds)).with_y(height_tolerance(size));
            neighbours.push(slot);
            let first = neighbours.len();
            tree.touching(grown(bounds, margin), |other| {
                neighbours.extend((other != slot).then_some(other))
            });
            neighbours[first..].sort_unstable();
            first_neighbours.push(neighbours.len() as u32);
        }
        Self { size, meshes, bounds, tree, first_neighbours, neighbours }
    }

    /// A slot, and then those whose meshes touch its own.
    #[inline]
    pub fn neighbours(&self, slot: u32) -> &[u32] {
        let [first, end] = [0, 1].map(|next| self.first_neighbours[slot as usize + next] as usize);
        &self.neighbours[first..end]
    }

    /// For each slot, the slot that the same mesh has in `other`.
    fn slots_in(&self, other: &Self) -> Vec<Option<usize>> {
        let mut slots = vec![None; self.meshes.len()];
        merge(&self.meshes, &other.meshes, |own, other| {
            if let Some(own) = own {
                slots[own] = other;
            }
        });
        slots
    }
}

/// Visits each key of two lists that are sorted by key, with its index in each.
fn merge<T>(a: &[(u64, T)], b: &[(u64, T)], mut visit: impl FnMut(Option<usize>, Option<usize>)) {
    let (mut in_a, mut in_b) = (0, 0);
    while in_a < a.len() || in_b < b.len() {
        let has_a = in_a < a.len() && b.get(in_b).is_none_or(|b| a[in_a].0 <= b.0);
        let has_b = in_b < b.len() && a.get(in_a).is_none_or(|a| b[in_b].0 <= a.0);
        visit(has_a.then_some(in_a), has_b.then_some(in_b));
        (in_a, in_b) = (in_a + usize::from(has_a), in_b + usize::from(has_b));
    }
}

/// Obstacles with their keys, in the order of those.
pub type Obstacles = Arc<[(u64, Solid)]>;

/// Where two graphs of one size differ.
#[derive(Default)]
pub struct Difference {
    /// Boxes around all ground that the later one has lost.
    pub lost: Vec<Aabb>,
    /// Boxes around all ground that it has gained.
    pub gained: Vec<Aabb>,
}

impl Difference {
    fn of_obstacles(new: &Obstacles, old: &Obstacles, size: AgentSize) -> Self {
        let mut difference = Self::default();
        merge(new, old, |in_new, in_old| match (in_new, in_old) {
            (Some(index), None) => difference.lost.push(new[index].1.blocked_bounds(size)),
            (None, Some(index)) => difference.gained.push(old[index].1.blocked_bounds(size)),
            _ => {}
        });
        difference
    }

    pub fn between(new: &Graph, old: &Graph) -> Self {
        let mut difference = Self::of_obstacles(&new.obstacles, &old.obstacles, new.size);
        merge(&new.layout.meshes, &old.layout.meshes, |in_new, in_old| match (in_new, in_old) {
            (Some(slot), None) => difference.gained.push(new.layout.bounds[slot]),
            (None, Some(slot)) => difference.lost.push(old.layout.bounds[slot]),
            _ => {}
        });
        difference
    }
}

impl Graph {
    pub fn new(
        layout: Arc<Layout>,
        obstacles: Obstacles,
        links: &[PlacedLink],
        old: Option<&Self>,
        pool: &Pool,
    ) -> Self {
        let old_slots: Vec<Option<&Slot>> = match old {
            Some(old) => (layout.slots_in(&old.layout).into_iter())
                .map(|slot| Some(&old.slots[slot?]))
                .collect(),
            None => vec![None; layout.meshes.len()],
        };
        let mut kept: Vec<_> = old_slots.iter().map(|slot| slot.map(|slot| &slot.piece)).collect();
        if let Some(old) = old {
            let Difference { lost, gained } =
                Difference::of_obstacles(&obstacles, &old.obstacles, layout.size);
            for bounds in lost.into_iter().chain(gained) {
                layout.tree.touching(bounds, |slot| kept[slot as usize] = None);
            }
        }
        let pieces = fill(pool, &kept, cutter(&layout, &obstacles, &kept));

        let stamps: Vec<_> = pieces.iter().map(|piece| piece.stamp).collect();
        let surroundings = |slot| {
            (layout.neighbours(slot).iter()).fold(0, |hash, &it| mix(hash, stamps[it as usize]))
        };
        let surroundings: Vec<_> = (0..pieces.len() as u32).map(surroundings).collect();
        let kept: Vec<_> = (old_slots.iter().zip(&surroundings))
            .map(|(slot, &now)| {
                slot.filter(|slot| slot.surroundings == now).map(|slot| &slot.edges)
            })
            .collect();
        let edges = fill(pool, &kept, |slot| {
            let neighbours = layout.neighbours(slot as u32).iter();
            Edges::new(&neighbours.map(|&it| &*pieces[it as usize]).collect::<Vec<_>>())
        });

        let (mut polygon_count, mut region_count) = (0, 0);
        let slots = pieces.into_iter().zip(edges).zip(surroundings).map(
            |((piece, edges), surroundings)| {
                let (first_polygon, first_region) = (polygon_count, region_count);
                polygon_count += piece.polygons.len() as u32;
                region_count += piece.region_areas.len() as u32;
                let (stamp, tolerance, polygons) =
                    (piece.stamp, piece.tolerance, piece.polygons.clone());
                Slot {
                    stamp,
                    tolerance,
                    polygons,
                    first_polygon,
                    first_region,
                    piece,
                    edges,
                    surroundings,
                }
            },
        );
        let mut graph = Self {
            size: layout.size,
            slots: slots.collect(),
            polygon_count,
            version: links.iter().map(|it| it.link.key()).chain(stamps).fold(0, mix),
            layout,
            obstacles,
            links: Links::default(),
            by_stamp: Default::default(),
            islands: Default::default(),
        };
        graph.links = Links::new(&graph, links);
        graph
    }
}

/// A function that makes the piece of any slot that has none to keep.
fn cutter<'a>(
    layout: &'a Layout,
    obstacles: &Obstacles,
    kept: &[Option<&Arc<Piece>>],
) -> impl Fn(usize) -> Piece + use<'a> {
    let slots: Vec<_> = (0..kept.len()).filter(|&slot| kept[slot].is_none()).collect();
    let tree = Tree::new(slots.iter().map(|&slot| layout.bounds[slot]));
    let mut touching = vec![Vec::new(); slots.len()];
    for obstacle in obstacles.iter() {
        tree.touching(obstacle.1.blocked_bounds(layout.size), |at| {
            touching[at as usize].push(*obstacle)
        });
    }
    move |slot| {
        Piece::new(&layout.meshes[slot].1, &touching[slots.partition_point(|&it| it < slot)])
    }
}

/// A copy of the list, whose gaps are filled in parallel.
fn fill<T: Send + Sync>(
    pool: &Pool,
    kept: &[Option<&Arc<T>>],
    make: impl Fn(usize) -> T + Sync,
) -> Vec<Arc<T>> {
    let gaps = (0..kept.len()).filter(|&index| kept[index].is_none());
    let mut made: Vec<_> = gaps.map(|index| (index, None)).collect();
    pool.for_each_mut(&mut made, 4, |_, (index, value)| *value = Some(Arc::new(make(*index))));
    let mut made = made.into_iter().filter_map(|(_, value)| value);
    kept.iter().filter_map(|kept| kept.cloned().or_else(|| made.next())).collect()
}
