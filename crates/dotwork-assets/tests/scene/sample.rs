//! A small scene with every kind of component, and the damage that tests and the fuzzer do to it.

use dotwork_assets::*;
use dotwork_ecs::*;
use dotwork_math::Vec3;
use twox_hash::XxHash3_64;

#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct Gold(pub u32);

#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Follows(pub Entity);

#[derive(Component, Clone, Copy)]
#[component(enableable)]
pub struct Asleep;

#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Hash)]
#[component(shared)]
pub struct Squad {
    pub leader: Entity,
    pub motto: String,
}

/// It owns memory, and cannot be cloned.
#[derive(Component, Debug, PartialEq)]
pub enum Orders {
    Rest,
    Guard { posts: Vec<Entity>, is_urgent: bool },
}

#[derive(BufferElement, Clone, Copy, Debug, PartialEq)]
#[buffer(inline = 2)]
pub struct Visit(pub Entity);

#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(cleanup, chunk_rows = 4)]
pub struct Ticket(pub char);

#[blob]
pub struct Path {
    pub name: String,
    pub points: Vec<Vec3>,
    pub next: Option<Box<Path>>,
}

#[derive(Component, Clone)]
pub struct Patrol(pub Blob<Path>);

pub fn path(name: &str) -> Blob<Path> {
    let next = Path { name: "the long way home".into(), points: vec![Vec3::Z], next: None };
    let next = Some(Box::new(next));
    Blob::new(&Path { name: name.into(), points: vec![Vec3::X, Vec3::Y], next }).unwrap()
}

pub fn types() -> ComponentTypes {
    ComponentTypes::new()
        .with::<(Gold, Follows, Asleep, Squad, Orders, Buffer<Visit>, Ticket, Patrol)>()
        .with::<PerChunk<Gold>>()
}

/// Sections 0, 3 and 7, with holes in the handles.
pub fn village() -> World {
    let mut world = World::new();
    let gone = world.spawn(Gold(0));
    let chief = world.spawn((Name::new("Chief"), Gold(1), Patrol(path("ridge"))));
    let squad = Squad { leader: chief, motto: "onward".into() };
    let guards =
        world.spawn_batch((0..9).map(|at| (Gold(at), Asleep, Follows(chief), squad.clone())));
    world.set_enabled::<Asleep>(guards[8], false).unwrap();
    world.despawn(gone);
    world.spawn_batch(('a'..='f').map(|letter| (Ticket(letter), Orders::Rest)));
    let smith =
        world.spawn((Name::new("Smith"), Section(3), Follows(chief), Patrol(path("ridge"))));
    let visits: Buffer<_> = [chief, smith, gone].into_iter().map(Visit).collect();
    world.spawn((Name::new("Trader"), Section(3), visits, PerChunk(Gold(40)), squad));
    let orders = Orders::Guard { posts: vec![chief, smith], is_urgent: true };
    world.spawn((Name::new("Hermit"), Section(7), orders, Follows(smith), Disabled));
    world.spawn((SectionMetadata, Section(3), Gold(300)));
    world.spawn((Name::new("Template"), Prefab, Section(3), Gold(5)));
    world
}

/// Gives each frame the checksum of what it now holds, so that damage gets past that check.
pub fn reseal(bytes: &mut [u8]) {
    let mut offset = 12;
    while let Some((header, rest)) =
        bytes.get_mut(offset..).and_then(<[u8]>::split_first_chunk_mut::<16>)
    {
        let len = u64::from_le_bytes(*header.first_chunk().unwrap());
        let Some(payload) = usize::try_from(len).ok().and_then(|len| rest.get(..len)) else {
            return;
        };
        header[8..]
            .copy_from_slice(&XxHash3_64::oneshot_with_seed(offset as u64, payload).to_le_bytes());
        offset += 16 + payload.len();
    }
}

/// Loads `bytes` whole, checks the world whatever the outcome, and uses all that arrived.
pub fn load_and_check(bytes: Vec<u8>, types: &ComponentTypes) -> Result<(), SceneError> {
    let file = SceneFile::from_bytes(bytes)?;
    let mut world = World::with_pool(dotwork_jobs::Pool::new(1));
    world.spawn(Gold(77));
    let before = world.state_hash().unwrap();
    let outcome = file.load_into(&mut world, types);
    world.check_invariants();
    assert!(outcome.is_ok() || world.state_hash().unwrap() == before, "a failed load left a trace");
    for Patrol(path) in world.query::<&Patrol>() {
        path.to_value().expect("a blob that was accepted can be read");
    }
    let entities: Vec<_> = world.entities().collect();
    entities.into_iter().for_each(|entity| _ = world.despawn(entity));
    world.check_invariants();
    outcome
}
