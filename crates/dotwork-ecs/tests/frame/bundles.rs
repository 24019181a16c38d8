//! A struct that derives `Bundle` does all that the tuple of its fields does.

#![forbid(unsafe_code)]

use std::sync::Arc;

use dotwork_ecs::*;

use crate::support::*;

#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Hash)]
#[component(shared)]
struct Team(u8);
#[derive(Component, Clone, Debug, Default, PartialEq)]
struct Bounds(u8);
#[derive(Component, Clone, Debug, PartialEq)]
#[component(cleanup)]
struct Voice(u16);
#[derive(BufferElement, Clone, Debug, PartialEq)]
struct Waypoint(u32);
#[derive(Component, Clone, Debug, PartialEq)]
struct Label(String);
#[derive(Component, Clone, Debug, PartialEq)]
#[repr(align(64))]
struct Wide(u8);

#[derive(Bundle)]
struct Pair<T, const N: usize = 0>(A, T);

#[derive(Bundle)]
struct Empty;

#[derive(Bundle)]
struct Unit {
    small: Voice,
    nested: Pair<(B, Tag)>,
    wide: Wide,
    lit: Lit,
    team: Team,
    bounds: PerChunk<Bounds>,
    path: Buffer<Waypoint>,
    others: (Label, Link, Empty),
}

type Tuple = (Voice, A, B, Tag, Wide, Lit, Team, PerChunk<Bounds>, Buffer<Waypoint>, Label, Link);

fn tuple(n: usize, link: Entity) -> Tuple {
    let (path, label) = ((0..n as u32 % 50).map(Waypoint).collect(), Label(n.to_string()));
    let (team, bounds) = (Team((n / 40) as u8), PerChunk(Bounds(3)));
    (
        Voice(n as u16),
        A(n),
        B(2 * n),
        Tag,
        Wide(n as u8),
        Lit,
        team,
        bounds,
        path,
        label,
        Link(link),
    )
}

fn unit(n: usize, link: Entity) -> Unit {
    let (small, a, b, tag, wide, lit, team, bounds, path, label, link) = tuple(n, link);
    Unit {
        small,
        nested: Pair(a, (b, tag)),
        wide,
        lit,
        team,
        bounds,
        path,
        others: (label, link, Empty),
    }
}

/// Uses a bundle in every way. Gives the state hash after each step.
fn exercise<T: Bundle>(make: fn(usize, Entity) -> T) -> Result<Vec<String>> {
    let ((mut world, plain), mut hashes) = (crowd(2, MANY), Vec::new());
    let mut note = |world: &mut World| {
        assert_eq!(reports(world), [""; 0]);
        world.check_invariants();
        world.state_hash().map(|hash| hashes.push(format!("{hash:?}")))
    };
    let first = world.spawn(make(1, Entity::NULL));
    world.spawn_batch((0..100).map(|n| make(n, first)));
    world.add(plain[0], make(2, first))?;
    world.add_all(&plain[1..9], make(3, first))?;
    note(&mut world)?;
    assert_eq!(world.query_filtered::<(), With<T>>().count(), 110);
    assert!(world.remove::<T>(plain[0]) && !world.has::<Wide>(plain[0]));
    world.remove_all::<T>(&plain[1..3])?;
    note(&mut world)?;

    world.add_system(
        move |mut all: Query<(Entity, &A), With<C>>,
              mut commands: Commands<groups::BeginSimulation>| {
            let leader = commands.spawn(());
            commands.add(leader, make(4, leader));
            commands.remove::<T>(first);
            all.job().with(commands.writer()).schedule_parallel(move |(entity, a), commands| {
                if a.0 % 100 == 99 {
                    let link = commands.spawn(make(a.0, entity));
                    commands.add(entity, make(a.0 + 1, link));
                }
            });
        },
    )?;
    world.update(0.01);
    // The commands are waiting, so the snapshot copies their bundles.
    let snapshot = world.snapshot()?;
    for _ in 0..2 {
        world.update(0.01);
        note(&mut world)?;
        world.restore(&snapshot)?;
    }
    Ok(hashes)
}

#[test]
fn cmd_17_a_derived_bundle_has_the_effects_of_a_tuple() -> Result {
    let hashes = exercise(unit)?;
    assert_eq!(hashes, exercise(tuple)?);
    assert!(hashes[0] != hashes[1] && hashes[1] != hashes[2] && hashes[2] == hashes[3]);
    assert_eq!(ComponentType::list::<Unit>(), ComponentType::list::<Tuple>());
    Ok(())
}

#[test]
fn cmd_17_each_field_is_dropped_once() -> Result {
    #[derive(Component, Clone)]
    struct Owner(Arc<()>);

    let (count, mut world, mut commands) = (Arc::new(()), world_on(1), CommandBuffer::new());
    let make = || Pair::<_>(A(0), Owner(count.clone()));
    let entity = world.spawn(make());
    world.add(entity, make())?;
    commands.spawn(make());
    commands.add(Entity::NULL, make());
    assert_eq!(Arc::strong_count(&count), 1 + 3);
    commands.play(&mut world)?;
    assert_eq!(Arc::strong_count(&count), 1 + 2);
    drop(world);
    assert_eq!(Arc::strong_count(&count), 1);
    Ok(())
}

#[test]
fn cmd_17_a_type_that_is_there_twice_is_refused() {
    let mut world = world_on(1);
    let entity = world.spawn(());
    let error = world.add(entity, Pair::<_>(A(1), A(2))).unwrap_err();
    assert_eq!(error, Error::Repeated { component: ComponentType::of::<A>() });
}
