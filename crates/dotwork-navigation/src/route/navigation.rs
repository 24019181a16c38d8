//! The resource through which systems and jobs find the way.

use std::fmt;
use std::sync::{Arc, OnceLock};

use dotwork_describe::Describe;
use dotwork_ecs::Entity;
use dotwork_jobs::Pool;

use super::flow::{Field, PlacedField};
use super::geometry::mix;
use super::graph::{Graph, Layout, Obstacles};
use super::link::PlacedLink;
use super::obstacle::PlacedObstacle;
use super::{Flow, NavAreas, NavFilter, NavGraph};
use crate::NavMesh;

/// The walkable surfaces and flow fields, as the last step left them. It is a resource, which any
/// number of jobs can read at once.
///
/// Snapshots, saves and the hash hold the meshes, obstacles, links and goals that it was made from.
/// A snapshot also shares what was made of them, and a loaded game makes that again, to the bit.
///
/// ```
/// # use dotwork_ecs::*;
/// # use dotwork_math::*;
/// # use dotwork_navigation::*;
/// #[derive(Component)]
/// struct Beetle(NavPoint);
///
/// fn crawl(navigation: Res<Navigation>, mut beetles: Query<&mut Beetle>) {
///     beetles.job().with(&navigation).schedule_parallel(|beetle, navigation| {
///         let ground = navigation.graph(0.1, 0.1);
///         let moved = ground.and_then(|ground| ground.move_along(beetle.0, vec2(0.01, 0.0)));
///         beetle.0 = moved.unwrap_or(beetle.0);
///     });
/// }
/// # let mut world = World::new();
/// # world.add_plugin(navigation_plugin)?;
/// # world.run(crawl)?;
/// # Ok::<(), Failure>(())
/// ```
#[derive(Describe, Clone, Default)]
pub struct Navigation {
    pub(super) sources: NavSources,
    #[describe(skip, no_entities)]
    derived: OnceLock<Derived>,
}

/// The components that a [`Navigation`] follows from. Each list is shared while it does not change.
#[derive(Describe, Clone, Default)]
pub(super) struct NavSources {
    /// In the order of their query.
    pub meshes: Arc<Vec<NavMesh>>,
    /// These three are in the order of their entities.
    pub obstacles: Arc<Vec<PlacedObstacle>>,
    pub links: Arc<Vec<PlacedLink>>,
    pub fields: Arc<Vec<PlacedField>>,
}

#[derive(Clone)]
struct Derived {
    /// From the smallest size up.
    graphs: Vec<Arc<Graph>>,
    version: u64,
    /// In the order of their entities.
    fields: Vec<Field>,
}

impl Navigation {
    /// The surface for agents of this radius and height: that of the smallest meshes that are made
    /// for at least both, or else of the largest. There is none while no mesh is loaded.
    #[inline]
    pub fn graph(&self, radius: f32, height: f32) -> Option<NavGraph<'_>> {
        let graphs = &self.derived().graphs;
        Some(NavGraph { graph: &graphs[choose(graphs, radius, height)?], excluded: NavAreas::NONE })
    }

    /// The field of an entity with a [`FlowField`](super::FlowField), if any mesh is loaded.
    #[inline]
    pub fn field(&self, entity: Entity) -> Option<Flow<'_>> {
        self.derived().field(entity).map(Flow)
    }

    /// A number that changes whenever a surface or a link does. It follows from those alone, so it
    /// is the same on every peer, and comes back when a change is undone.
    #[inline]
    pub fn version(&self) -> u64 {
        self.derived().version
    }

    pub(super) fn graph_for(&self, filter: &NavFilter) -> Option<NavGraph<'_>> {
        Some(self.graph(filter.radius, filter.height)?.excluding(filter.excluded))
    }

    pub(super) fn index_of_graph(&self, radius: f32, height: f32) -> Option<usize> {
        choose(&self.derived().graphs, radius, height)
    }

    pub(super) fn graphs(&self) -> impl Iterator<Item = &Graph> {
        self.derived().graphs.iter().map(|graph| &**graph)
    }

    /// The one that follows from `sources`. It shares with this one what has not changed.
    pub(super) fn updated(&self, sources: NavSources, pool: &Pool) -> Self {
        self.prepare(pool);
        Self { derived: Derived::new(&sources, Some(self), pool).into(), sources }
    }

    /// After a load, builds on all threads what the first query would otherwise build on one.
    pub(super) fn prepare(&self, pool: &Pool) {
        self.derived.get_or_init(|| Derived::new(&self.sources, None, pool));
    }

    #[inline(always)]
    fn derived(&self) -> &Derived {
        self.derived.get_or_init(|| Derived::new(&self.sources, None, &Pool::new(1)))
    }
}

#[inline]
fn choose(graphs: &[Arc<Graph>], radius: f32, height: f32) -> Option<usize> {
    let (_, smaller) = graphs.split_last()?;
    let fits = |graph: &Arc<Graph>| graph.size.radius >= radius && graph.size.height >= height;
    Some(smaller.iter().position(fits).unwrap_or(smaller.len()))
}

impl Derived {
    fn new(sources: &NavSources, old: Option<&Navigation>, pool: &Pool) -> Self {
        let graphs = build_graphs(sources, old, pool);
        let mut fields = vec![None; sources.fields.len()];
        pool.for_each_mut(&mut fields, 1, |index, field| {
            let placed = &sources.fields[index];
            let graph = choose(&graphs, placed.plan.filter.radius, placed.plan.filter.height);
            let old = old.and_then(|old| old.derived().field(placed.entity));
            *field = graph.map(|graph| Field::new(placed, &graphs[graph], old));
        });
        let version = graphs.iter().map(|graph| graph.version).fold(0, mix);
        Self { graphs, version, fields: fields.into_iter().flatten().collect() }
    }

    #[inline]
    fn field(&self, entity: Entity) -> Option<&Field> {
        Some(&self.fields[self.fields.binary_search_by_key(&entity, |field| field.entity).ok()?])
    }
}

fn build_graphs(sources: &NavSources, old: Option<&Navigation>, pool: &Pool) -> Vec<Arc<Graph>> {
    let old_graphs = old.map_or(&[][..], |old| &old.derived().graphs);
    let old = old.map(|old| &old.sources).filter(|old| Arc::ptr_eq(&old.meshes, &sources.meshes));
    let has_same_holes = |old: &NavSources| {
        let holes =
            |sources: &NavSources| sources.obstacles.iter().map(|it| it.cut).collect::<Vec<_>>();
        Arc::ptr_eq(&old.obstacles, &sources.obstacles) || holes(old) == holes(sources)
    };
    if old.is_some_and(|old| has_same_holes(old) && Arc::ptr_eq(&old.links, &sources.links)) {
        return old_graphs.to_vec();
    }
    let layouts = match old {
        Some(_) => old_graphs.iter().map(|graph| graph.layout.clone()).collect(),
        None => Layout::for_each_size(&sources.meshes),
    };

    // Each step checks what it takes in, but these may have come from a damaged save.
    let solids = sources.obstacles.iter().map(|it| it.cut).filter(|solid| solid.check().is_ok());
    let mut obstacles: Vec<_> = solids.map(|solid| (solid.key(), solid)).collect();
    let mut links: Vec<_> =
        sources.links.iter().copied().filter(|it| it.link.check().is_ok()).collect();
    obstacles.sort_unstable_by_key(|obstacle| obstacle.0);
    obstacles.dedup_by_key(|obstacle| obstacle.0);
    links.sort_by_cached_key(|placed| placed.link.key());

    let obstacles = Obstacles::from(obstacles);
    let graph = |layout: Arc<Layout>| {
        let old = old_graphs.iter().find(|graph| graph.size == layout.size);
        Arc::new(Graph::new(layout, obstacles.clone(), &links, old.map(|old| &**old), pool))
    };
    layouts.into_iter().map(graph).collect()
}

impl fmt::Debug for Navigation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Navigation")
            .field("meshes", &self.sources.meshes.len())
            .field("obstacles", &self.sources.obstacles.len())
            .field("links", &self.sources.links.len())
            .field("fields", &self.sources.fields.len())
            .finish_non_exhaustive()
    }
}
