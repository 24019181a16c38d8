//! `neighbours` with kiddo's k-d tree and rstar's R*-tree.
//!
//! Both search in parallel. Plain, they do so in the order of the points. Tuned, they do in the order
//! of the tree, where neighbours are in the cache, and then put the results back.

use bench_harness::data::{Crowding, SIGHT, Swarm};
use bench_harness::{Contender, Contenders, Setup, Style::*, Workload::*};
use glam::Vec3;
use kiddo::{ImmutableKdTree, SquaredEuclidean};
use rayon::prelude::*;
use rstar::RTree;
use rstar::primitives::GeomWithData;

use super::rayon_pool;

pub(super) const KIDDO: Contenders = &[
    (Neighbours, Plain, |setup| swarm(setup, kiddo_by_point)),
    (Neighbours, Tuned, |setup| swarm(setup, kiddo_by_leaf)),
];

pub(super) const RSTAR: Contenders = &[
    (Neighbours, Plain, |setup| swarm(setup, rstar_by_point)),
    (Neighbours, Tuned, |setup| swarm(setup, rstar_by_leaf)),
];

/// The fewest moves in a task, and the fewest searches.
const BATCH: usize = 4096;
const SEARCHES: usize = 256;

type Point = [f32; 3];

fn swarm(setup: Setup, search: fn(&[Point], &mut [Crowding])) -> Contender {
    let (swarm, pool) = (Swarm::new(setup.entities), rayon_pool(setup));
    let (points, velocities): (Vec<Point>, Vec<_>) =
        swarm.points().map(|(p, v)| (p.to_array(), v)).unzip();
    Contender::new(
        (points, vec![Crowding::default(); setup.entities]),
        move |(points, results), _| {
            pool.install(|| {
                let moving = points.par_iter_mut().zip(&velocities).with_min_len(BATCH);
                moving.for_each(|(point, &velocity)| {
                    *point = swarm.moved((*point).into(), velocity).into()
                });
                search(points, results);
            });
        },
        |(_, results), check| results.iter().for_each(|result| check.next_row(&result.floats())),
    )
}

fn by_point(points: &[Point], results: &mut [Crowding], search: impl Fn(Point) -> Crowding + Sync) {
    let all = results.par_iter_mut().zip(points).with_min_len(SEARCHES);
    all.for_each(|(result, &point)| *result = search(point));
}

fn by_leaf(
    order: impl Iterator<Item = (u32, Point)>,
    results: &mut [Crowding],
    search: impl Fn(Point) -> Crowding + Sync,
) {
    let (numbers, points): (Vec<_>, Vec<_>) = order.unzip();
    let mut sorted = vec![Crowding::default(); points.len()];
    by_point(&points, &mut sorted, search);
    numbers.into_iter().zip(sorted).for_each(|(number, result)| results[number as usize] = result);
}

fn kiddo_tree(points: &[Point]) -> ImmutableKdTree<f32, 3> {
    let builder = ImmutableKdTree::builder().with_parallel_construction();
    builder.build_from_slice(points).expect("the points are finite")
}

#[inline]
fn kiddo_search(tree: &ImmutableKdTree<f32, 3>, points: &[Point], point: Point) -> Crowding {
    let mut sum = Crowding::default();
    let query = tree.query(&point).within::<SquaredEuclidean<f32>>(SIGHT * SIGHT).unsorted();
    query
        .visit(|found| sum = sum.plus(Vec3::from(point) - Vec3::from(points[found.item as usize])));
    sum
}

fn kiddo_by_point(points: &[Point], results: &mut [Crowding]) {
    let tree = kiddo_tree(points);
    by_point(points, results, |point| kiddo_search(&tree, points, point));
}

fn kiddo_by_leaf(points: &[Point], results: &mut [Crowding]) {
    let tree = kiddo_tree(points);
    by_leaf(tree.iter(), results, |point| kiddo_search(&tree, points, point));
}

/// rstar has no parallel way to build a tree.
fn rstar_tree(points: &[Point]) -> RTree<GeomWithData<Point, u32>> {
    RTree::bulk_load(
        points.iter().zip(0..).map(|(&point, number)| GeomWithData::new(point, number)).collect(),
    )
}

#[inline]
fn rstar_search(tree: &RTree<GeomWithData<Point, u32>>, point: Point) -> Crowding {
    let found = tree.locate_within_distance(point, SIGHT * SIGHT);
    found.fold(Crowding::default(), |sum, other| {
        sum.plus(Vec3::from(point) - Vec3::from(*other.geom()))
    })
}

fn rstar_by_point(points: &[Point], results: &mut [Crowding]) {
    let tree = rstar_tree(points);
    by_point(points, results, |point| rstar_search(&tree, point));
}

fn rstar_by_leaf(points: &[Point], results: &mut [Crowding]) {
    let tree = rstar_tree(points);
    by_leaf(tree.iter().map(|entry| (entry.data, *entry.geom())), results, |point| {
        rstar_search(&tree, point)
    });
}
