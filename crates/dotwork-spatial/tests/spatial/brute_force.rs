//! Every search against a test of each item, on every layout, in two and three dimensions.

use dotwork_jobs::Pool;
use dotwork_math::{Random, Vec2, Vec3, max, pow};
use dotwork_spatial::{SpatialIndex, SpatialItem, SpatialLayers};

use crate::layouts::{Coordinates, LAYOUTS, items};

type Index<P> = SpatialIndex<P, u32>;
type Item<P> = SpatialItem<P, u32>;

/// Runs a generic check for both kinds of point on each layout. One index serves all the layouts,
/// so what a rebuild leaves behind would show.
macro_rules! on_every_layout {
    ($check:ident, $sizes:expr, $searches:expr) => {
        on_every_layout::<Vec2>($check, &$sizes, $searches);
        on_every_layout::<Vec3>($check, &$sizes, $searches);
    };
}

fn on_every_layout<P: Coordinates>(check: fn(&Index<P>, Probe<P>), sizes: &[u32], searches: u64) {
    let (pool, mut index) = (Pool::new(1), Index::new());
    for (name, layout) in LAYOUTS {
        for (seed, &size) in (0..).zip(sizes) {
            index.rebuild_from(&pool, items(*layout, size, seed));
            for search in 0..searches {
                check(&index, Probe::new(&index, name, Random::new(seed, search, 1)));
            }
        }
    }
}

/// The random settings of one search.
#[derive(Clone, Copy, Debug)]
struct Probe<P> {
    #[expect(dead_code, reason = "a failure prints it")]
    layout: &'static str,
    point: P,
    other_point: P,
    radius: f32,
    count: usize,
    layers: SpatialLayers,
}

impl<P: Coordinates> Probe<P> {
    fn new(index: &Index<P>, layout: &'static str, mut random: Random) -> Self {
        let mut point = || {
            let item = index.items().get(random.range(0..index.len().max(1) as u32) as usize);
            let aside = [0.0, 0.0, 0.5, 3.0, 40.0, 1e5][random.range(0..6_u32) as usize];
            P::from_xyz(
                item.map_or(Vec3::ZERO, |item| item.position.xyz()) + random.in_sphere() * aside,
            )
        };
        let (point, other_point) = (point(), point());
        let radius = match random.range(0..10) {
            0 => 0.0,
            1 => random.range(1..4) as f32,
            2 => point.xyz().distance(other_point.xyz()),
            3 => pow(10.0, random.range(-30.0..39.0)),
            _ => random.range(0.0..5.0),
        };
        let count = [1, 1, 2, 5, 12, 30, 100, usize::MAX][random.range(0..8_u32) as usize];
        let layers = [u32::MAX, u32::MAX, 1, 2, 1 << 31][random.range(0..5_u32) as usize];
        Self { layout, point, other_point, radius, count, layers: SpatialLayers(layers) }
    }

    fn candidates<'a>(&self, index: &'a Index<P>) -> impl Iterator<Item = &'a Item<P>> {
        index.items().iter().filter(|item| item.layers.intersects(self.layers))
    }
}

fn touches<P: Coordinates>(item: &Item<P>, point: Vec3, radius: f32) -> bool {
    item.position.xyz().distance_squared(point) <= (radius + item.radius) * (radius + item.radius)
}

fn values<'a, P: 'a>(items: impl Iterator<Item = &'a Item<P>>) -> Vec<u32> {
    items.map(|item| item.value).collect()
}

fn with_distances<'a, P: 'a>(hits: impl Iterator<Item = (&'a Item<P>, f32)>) -> Vec<(u32, f32)> {
    hits.map(|(item, distance)| (item.value, distance)).collect()
}

fn sorted(mut hits: Vec<(u32, f32)>, count: usize) -> Vec<(u32, f32)> {
    hits.sort_by(|a, b| a.1.partial_cmp(&b.1).unwrap());
    hits.truncate(count);
    hits
}

const SIZES: [u32; 5] = [900, 1300, 0, 1, 40];

#[test]
fn spa_01_within_finds_the_items_that_touch_a_sphere_in_the_order_of_their_slots() {
    fn check<P: Coordinates>(index: &Index<P>, probe: Probe<P>) {
        let Probe { point, radius, layers, .. } = probe;
        let expected = probe.candidates(index).filter(|item| touches(item, point.xyz(), radius));
        let found = index.within(point, radius).in_layers(layers);
        assert_eq!(values(found), values(expected), "{probe:?}");
    }
    on_every_layout!(check, SIZES, 40);
}

#[test]
fn spa_02_within_box_finds_the_items_that_touch_a_box_and_the_runs_hold_them() {
    fn check<P: Coordinates>(index: &Index<P>, probe: Probe<P>) {
        let (a, b) = (probe.point.xyz(), probe.other_point.xyz());
        let (min, max) = match probe.count {
            1 | 2 => (a - probe.radius, a + probe.radius),
            5 => (Vec3::NEG_INFINITY, a),
            _ => (a.min(b), a.max(b)),
        };
        let is_inside = |item: &&Item<P>| touches(item, item.position.xyz().clamp(min, max), 0.0);
        let expected = values(probe.candidates(index).filter(is_inside));
        let (min, max) = (P::from_xyz(min), P::from_xyz(max));
        assert_eq!(
            values(index.within_box(min, max).in_layers(probe.layers)),
            expected,
            "{probe:?}"
        );

        let mut near: Vec<&Item<P>> = Vec::new();
        index.for_each_run(min, max, |run| near.extend(&index.items()[run]));
        let near = near.into_iter().filter(|item| item.layers.intersects(probe.layers));
        assert_eq!(values(near.filter(is_inside)), expected, "{probe:?}");
    }
    on_every_layout!(check, SIZES, 20);
}

#[test]
fn spa_03_nearest_ranks_by_the_distance_to_the_surface_and_then_by_slot() {
    fn check<P: Coordinates>(index: &Index<P>, probe: Probe<P>) {
        let Probe { point, count, layers, .. } = probe;
        for radius in [probe.radius, f32::INFINITY] {
            let close = probe.candidates(index).filter(|item| touches(item, point.xyz(), radius));
            let all =
                close.map(|item| (item, item.position.xyz().distance(point.xyz()) - item.radius));
            let found = index.nearest(point, count).within(radius).in_layers(layers);
            assert_eq!(with_distances(found), sorted(with_distances(all), count), "{probe:?}");
        }
    }
    on_every_layout!(check, SIZES, 20);
}

#[test]
fn spa_04_a_ray_meets_items_in_the_order_of_their_distance_along_it() {
    fn check<P: Coordinates>(index: &Index<P>, probe: Probe<P>) {
        let origin = probe.point.xyz();
        let along = match probe.count {
            2 => Vec3::X,
            5 => Vec3::NEG_Y,
            _ => probe.other_point.xyz() - origin,
        };
        let direction = (along / along.abs().max_element()).normalize_or_zero();
        for (length, thickness) in [(f32::INFINITY, 0.0), (25.0, probe.radius)] {
            let hit = |item: &Item<P>| {
                let (offset, reach) = (item.position.xyz() - origin, thickness + item.radius);
                let middle = offset.dot(direction);
                let half = (reach * reach - (offset - middle * direction).length_squared()).sqrt();
                let is_met = middle + half >= 0.0 && middle - half <= length;
                (is_met && direction != Vec3::ZERO).then(|| (item.value, max(middle - half, 0.0)))
            };
            let expected = sorted(probe.candidates(index).filter_map(hit).collect(), probe.count);
            let ray = index.along_ray(probe.point, P::from_xyz(along), length);
            let found = ray.with_radius(thickness).in_layers(probe.layers).take(probe.count);
            assert_eq!(with_distances(found), expected, "{probe:?}");
        }
    }
    on_every_layout!(check, SIZES, 15);
}

#[test]
fn spa_05_pairs_gives_each_close_pair_once() {
    fn check<P: Coordinates>(index: &Index<P>, probe: Probe<P>) {
        let (gap, first, second) = (probe.radius, probe.layers, SpatialLayers(3));
        let fits =
            |a: &Item<P>, b: &Item<P>| a.layers.intersects(first) && b.layers.intersects(second);
        let mut expected = Vec::new();
        for (slot, a) in index.items().iter().enumerate() {
            let later = index.items()[slot + 1..].iter();
            for b in later.filter(|b| touches(b, a.position.xyz(), gap + a.radius)) {
                let pair = [(a, b), (b, a)].into_iter().find(|(a, b)| fits(a, b));
                expected.extend(pair.map(|(a, b)| (a.value, b.value)));
            }
        }
        let values = |(a, b): (&Item<P>, &Item<P>)| (a.value, b.value);
        let found = index.pairs(gap).between(first, second);
        assert!(found.map(values).eq(expected.iter().copied()), "{probe:?}");
        let by_slot =
            (0..=index.len()).flat_map(|slot| index.pairs_of(slot, gap).between(first, second));
        assert!(by_slot.map(values).eq(expected), "{probe:?}");
    }
    on_every_layout!(check, [300, 200, 0, 1], 1);
}

#[test]
fn spa_06_bad_items_are_left_out_and_a_bad_search_finds_nothing() {
    let (pool, mut index) = (Pool::new(1), Index::<Vec3>::new());
    for (name, layout) in LAYOUTS {
        let given = items::<Vec3>(*layout, 400, 0);
        index.rebuild_from(&pool, given.iter().copied());
        let is_good = |item: &Item<Vec3>| {
            item.position.is_finite() && (0.0..=f32::MAX).contains(&item.radius)
        };
        assert_eq!(index.len(), given.iter().filter(|item| is_good(item)).count(), "{name}");
        for (source, item) in given.iter().enumerate() {
            let kept = index.slot_of(source).map(|slot| index.items()[slot]);
            assert_eq!(kept, is_good(item).then_some(*item), "{name}");
        }

        let good = index.items()[0].position;
        let bad_points =
            [f32::NAN, f32::INFINITY, f32::NEG_INFINITY].map(|y| (good.with_y(y), f32::INFINITY));
        for (point, radius) in bad_points.into_iter().chain([(good, f32::NAN), (good, -1.0)]) {
            assert_eq!(index.within(point, radius).count(), 0, "{name}");
            assert_eq!(index.nearest(point, 3).within(radius).count(), 0, "{name}");
            assert_eq!(index.along_ray(point, Vec3::X, radius).count(), 0, "{name}");
            assert_eq!(
                index.along_ray(point, Vec3::X, 9.0).with_radius(radius).count(),
                0,
                "{name}"
            );
        }
        for direction in [Vec3::ZERO, Vec3::NAN, Vec3::INFINITY] {
            assert_eq!(index.along_ray(good, direction, 9.0).count(), 0, "{name}");
        }
        assert_eq!(
            index
                .within_box(Vec3::ONE, Vec3::ZERO)
                .chain(index.within_box(good, Vec3::NAN))
                .count(),
            0
        );
        assert_eq!(index.pairs(f32::NAN).chain(index.pairs(-1.0)).count(), 0, "{name}");
        assert_eq!(index.nearest(good, 0).count(), 0, "{name}");
        assert_eq!(index.within(good, f32::INFINITY).count(), index.len(), "{name}");
    }
}

#[test]
fn spa_01_a_search_can_be_folded_from_any_point_on() {
    let mut index = Index::<Vec2>::new();
    index.rebuild_from(&Pool::new(1), items(LAYOUTS[0].1, 2000, 1));
    let search = || index.within(Vec2::ZERO, 9.0).in_layers(SpatialLayers(2));
    let all = values(search());
    assert!(all.len() > 300);
    for taken in [0, 1, 30, 64, 65, 200, all.len(), all.len() + 1] {
        let (mut rest, mut folded) = (search(), Vec::new());
        (0..taken).for_each(|_| _ = rest.next());
        rest.for_each(|item| folded.push(item.value));
        assert_eq!(folded, all[taken.min(all.len())..]);
    }
}
