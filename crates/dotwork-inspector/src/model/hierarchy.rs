//! The tree of entities as numbered rows, of which only a page is ever made.

use std::collections::BTreeMap;
use std::ops::Range;

use dotwork_ecs::observe::ArchetypeRef;
use dotwork_ecs::{ComponentType, Entity, OfSystem, World};
use dotwork_transform::Parent;

use super::rows::{EntityRow, children, entities};

/// Deeper entities are not expanded, which keeps a chain of a million off the stack.
const DEEPEST: usize = 256;

/// The entities with no [`Parent`], in the order that queries visit them, each followed by its
/// children if it is expanded. The cost follows the page and the expanded rows, not the world.
///
/// ```
/// # use dotwork_ecs::World;
/// # use dotwork_inspector::model::EntityTree;
/// let mut world = World::new();
/// let all = world.spawn_batch((0..10_000).map(|_| ()));
/// let mut tree = EntityTree::default();
/// assert_eq!(tree.len(&world), 10_000);
/// assert_eq!(tree.rows(&world, 7000..7040)[0].entity, all[7000]);
/// ```
#[derive(Clone, Debug, Default)]
pub struct EntityTree {
    /// Each with its place among its siblings when it was last seen.
    expanded: BTreeMap<Entity, usize>,
}

/// The expanded entities under each parent, with their places among their siblings.
type Expanded = BTreeMap<Option<Entity>, Vec<(usize, Entity)>>;

/// A list of siblings, and the branches that are open in it.
#[derive(Debug)]
struct Level {
    parent: Option<Entity>,
    /// Its own rows, and those of its branches.
    rows: usize,
    /// By their places in the list.
    branches: Vec<(usize, Level)>,
}

impl EntityTree {
    /// How many rows there are.
    pub fn len(&mut self, world: &World) -> usize {
        self.layout(world, &roots(world)).rows
    }

    /// The rows with these numbers.
    pub fn rows(&mut self, world: &World, range: Range<usize>) -> Vec<EntityRow> {
        let roots = roots(world);
        let mut page = Page { world, roots: &roots, range, next: 0, rows: Vec::new() };
        page.visit(&self.layout(world, &roots), 0);
        page.rows
    }

    /// Shows or hides an entity's children.
    pub fn set_expanded(&mut self, entity: Entity, is_expanded: bool) {
        if is_expanded {
            self.expanded.entry(entity).or_default();
        } else {
            self.expanded.remove(&entity);
        }
    }

    /// Expands an entity's ancestors, and gives its row. It has none if it is gone, or if its
    /// parent does not list it yet.
    pub fn reveal(&mut self, world: &World, entity: Entity) -> Option<usize> {
        let line = std::iter::successors(Some(entity), |&entity| parent(world, entity));
        let line: Vec<_> = line.take(DEEPEST + 1).collect();
        if parent(world, *line.last()?).is_some() {
            return None;
        }
        line[1..].iter().for_each(|&ancestor| self.set_expanded(ancestor, true));
        let roots = roots(world);
        let (top, mut row) = (self.layout(world, &roots), 0);
        let mut level = &top;
        for &step in line.iter().rev() {
            let own = place(world, &roots, step, 0)?;
            let above = level.branches.iter().take_while(|branch| branch.0 < own);
            row += own + above.map(|branch| branch.1.rows).sum::<usize>();
            if step != entity {
                level = &level.branches.iter().find(|branch| branch.0 == own)?.1;
                row += 1;
            }
        }
        Some(row)
    }

    fn layout(&mut self, world: &World, roots: &[ArchetypeRef]) -> Level {
        self.expanded.retain(|&entity, _| world.contains(entity));
        let mut expanded = Expanded::new();
        for (&entity, hint) in &mut self.expanded {
            if let Some(place) = place(world, roots, entity, *hint) {
                *hint = place;
                expanded.entry(parent(world, entity)).or_default().push((place, entity));
            }
        }
        let len = roots.iter().map(|archetype| archetype.entity_count()).sum();
        Level::new(world, None, len, &mut expanded, 0)
    }
}

impl Level {
    fn new(
        world: &World,
        parent: Option<Entity>,
        len: usize,
        expanded: &mut Expanded,
        depth: usize,
    ) -> Self {
        let mut open = expanded.remove(&parent).filter(|_| depth < DEEPEST).unwrap_or_default();
        open.sort_unstable();
        let branches = open.into_iter().map(|(place, entity)| {
            let len = children(world, entity).len();
            (place, Self::new(world, Some(entity), len, expanded, depth + 1))
        });
        let branches: Vec<_> = branches.collect();
        let rows = len + branches.iter().map(|branch| branch.1.rows).sum::<usize>();
        Self { parent, rows, branches }
    }
}

/// Collects the rows in `range`, and only counts the others.
struct Page<'a> {
    world: &'a World,
    roots: &'a [ArchetypeRef<'a>],
    range: Range<usize>,
    next: usize,
    rows: Vec<EntityRow>,
}

impl Page<'_> {
    fn visit(&mut self, level: &Level, depth: usize) {
        let (end, mut place) = (self.next + level.rows, 0);
        for (own, branch) in &level.branches {
            self.siblings(level, place..*own, depth, false);
            self.siblings(level, *own..own + 1, depth, true);
            self.visit(branch, depth + 1);
            place = own + 1;
        }
        self.siblings(level, place..place + end - self.next, depth, false);
    }

    fn siblings(&mut self, level: &Level, places: Range<usize>, depth: usize, is_expanded: bool) {
        let to_place = |row: usize| places.start + row.saturating_sub(self.next).min(places.len());
        let shown = to_place(self.range.start)..to_place(self.range.end);
        self.next += places.len();
        if shown.is_empty() {
            return;
        }
        let found = match level.parent {
            None => entities(self.roots.iter().copied(), shown),
            Some(parent) => children(self.world, parent)[shown].iter().map(|of| of.0).collect(),
        };
        let row = |entity| EntityRow { depth, is_expanded, ..EntityRow::of(self.world, entity) };
        self.rows.extend(found.into_iter().map(row));
    }
}

fn roots(world: &World) -> Vec<ArchetypeRef<'_>> {
    let hidden = ComponentType::list::<(Parent, OfSystem)>();
    let mut roots = world.archetypes();
    roots.retain(|archetype| !hidden.iter().any(|&component| archetype.has(component)));
    roots
}

fn parent(world: &World, entity: Entity) -> Option<Entity> {
    world.try_get::<Parent>(entity).map(|parent| parent.0)
}

/// An entity's position among its siblings. If `hint` is that position, they need not be searched.
fn place(world: &World, roots: &[ArchetypeRef], entity: Entity, hint: usize) -> Option<usize> {
    if let Some(parent) = parent(world, entity) {
        let siblings = children(world, parent);
        let is_right = siblings.get(hint).is_some_and(|child| child.0 == entity);
        let search = || siblings.iter().position(|child| child.0 == entity);
        return is_right.then_some(hint).or_else(search);
    }
    let own = world.archetype_of(entity).ok()?;
    let earlier = &roots[..roots.iter().position(|root| root.key() == own.key())?];
    Some(earlier.iter().map(|root| root.entity_count()).sum::<usize>() + own.number_of(entity)?)
}
