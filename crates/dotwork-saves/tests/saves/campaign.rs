//! A small game with every kind of state that a save holds. The fuzzer uses it too.
//!
//! The `.save` files here were written from it, so its types and systems may change only as a user's may.

use dotwork_assets::*;
use dotwork_describe::{Describe, Value};
use dotwork_ecs::*;
use dotwork_jobs::Pool;
use dotwork_saves::*;

use crate::sample::*;

pub const FRAME: f64 = 0.025;

#[derive(Describe, Clone, Debug, Default, PartialEq)]
pub struct Treasury {
    pub coins: u64,
    pub keeper: Option<Entity>,
}

#[derive(Component, Clone, Debug, Default, PartialEq)]
#[component(left_out)]
pub struct Glow(pub u8);

pub fn campaign_types() -> ComponentTypes {
    types().with::<Glow>()
}

fn earn(mut purses: Query<&mut Gold, With<Asleep>>, mut ticks: Local<u32>) {
    *ticks = ticks.wrapping_add(1);
    purses.for_each(|gold| gold.0 = gold.0.wrapping_add(*ticks));
}

/// What it counts depends on the change versions.
fn tax(changed: Query<&Gold, Changed<Gold>>, mut treasury: ResMut<Treasury>) {
    treasury.coins = treasury.coins.wrapping_add(changed.iter().count() as u64);
}

/// Its commands wait for the next frame.
fn recruit(
    treasury: Res<Treasury>,
    mut commands: Commands<groups::BeginSimulation>,
    guards: Query<(Entity, &Squad), Without<Patrol>>,
) {
    let newcomer = commands.spawn((Gold(treasury.coins as u32), Asleep, Patrol(path("ford"))));
    commands.set_enabled::<Asleep>(newcomer, treasury.coins.is_multiple_of(2));
    let friend = commands.instantiate(newcomer);
    commands.add(friend, Follows(newcomer));
    commands.set(friend, Gold(7));
    commands.remove::<Patrol>(friend);
    commands.add_buffer::<Visit>(friend).push(Visit(newcomer));
    commands.append(friend, Visit(friend));
    commands.add_default(newcomer, [ComponentType::of::<Glow>()]);
    if let Some((guard, _)) = guards.iter().next() {
        commands.despawn(guard);
    }
}

fn outpost() -> BakedScene {
    let mut level = World::new();
    let gate = level.spawn((Name::new("Gate"), Gold(2)));
    level.spawn((Name::new("Tower"), Section(1), Follows(gate)));
    BakedScene::new(&level, 0).unwrap()
}

/// The systems and resources, with no entity yet.
pub fn program() -> World {
    let mut world = World::with_pool(Pool::new(1));
    world.set_error_policy(ErrorPolicy::Collect);
    world.add_plugin(Streaming::new(campaign_types()).pace(Pace::Delayed(1))).unwrap();
    world.provide_scene("outpost", &outpost()).unwrap();
    world.insert_resource(Treasury::default());
    world.add_system(earn.in_group(groups::FixedStep)).unwrap();
    world.add_system(tax).unwrap();
    world.add_system(recruit).unwrap();
    world
}

/// After three frames, section 0 of the outpost is in and section 1 is on its way.
pub fn campaign(frames: usize) -> World {
    let mut world = program();
    let gone = world.spawn(Gold(0));
    let chief = world.spawn((Name::new("Chief"), Gold(1), Patrol(path("ridge")), Glow(9)));
    let squad = Squad { leader: chief, motto: "onward".into() };
    let guards = world.spawn_batch((0..5).map(|at| (Gold(at), Asleep, squad.clone())));
    world.set_enabled::<Asleep>(guards[3], false).unwrap();
    let visits: Buffer<_> = [chief, guards[4], gone].into_iter().map(Visit).collect();
    world.spawn((Name::new("Trader"), visits, PerChunk(Gold(40)), Follows(chief), Disabled));
    let tickets = world.spawn_batch(('a'..='f').map(|letter| (Ticket(letter), Gold(0))));
    world.despawn(tickets[1]);
    world.despawn(gone);
    world.resource_mut::<Treasury>().unwrap().keeper = Some(chief);
    world.load_scene("outpost", LoadOptions::default());
    (0..frames).for_each(|_| world.update(FRAME));
    world
}

/// Commands on lists, queries and groups wait in it, and its outpost has post-load commands.
pub fn siege() -> World {
    let (mut world, mut commands) = (campaign(0), CommandBuffer::new());
    let chief = world.resource::<Treasury>().unwrap().keeper.unwrap();
    let squad = Squad { leader: chief, motto: "onward".into() };
    let scout = commands.spawn(Gold(3));
    commands.add_buffer::<Linked>(scout).push(Linked(scout));
    commands.add_all([chief, scout], Asleep);
    commands.set_enabled_all::<Asleep>(world.select::<Changed<Gold>>(), false);
    commands.remove_all::<Gold>(world.select::<With<Squad>>().with_shared(squad).unwrap());
    commands.despawn_all(world.select::<(AnyOf<(Ticket, Follows)>, Without<Name>)>());
    commands.set_in_group(scout, &world.select::<WithDisabled<Asleep>>(), Gold(4));
    commands.replace_in_group(scout, Gold(5));
    world.defer::<groups::BeginSimulation>(commands);

    let mut supplies = CommandBuffer::replayable();
    supplies.spawn(Patrol(path("supplies")));
    let outpost = world.find_singleton::<Scene>().unwrap().unwrap();
    world.add(outpost, PostLoadCommands::new(supplies)).unwrap();
    world
}

#[derive(Describe, Clone)]
struct Truce;

#[derive(Describe, Clone)]
struct Plague(u8);

fn parley() {}

/// It sets its filter once, and relies on it from then on.
fn drill(time: Time, mut guards: Query<&mut Gold, With<Squad>>) -> Result {
    if time.tick() == 1 {
        guards.filter_shared(Squad::default())?;
    }
    guards.for_each(|gold| gold.0 += 1);
    Ok(())
}

fn lengthened(mut world: World) -> World {
    world.insert_resource(Truce);
    world.add_system(parley).unwrap();
    world.add_system(drill).unwrap();
    world
}

/// The program of [`long_siege`].
pub fn long_program() -> World {
    lengthened(program())
}

/// It has what format 2 added: removed and late parts, a lasting filter, and a union in a command.
pub fn long_siege() -> World {
    let (mut world, mut commands) = (lengthened(siege()), CommandBuffer::new());
    (0..2).for_each(|_| world.update(FRAME));
    world.remove_resource::<Truce>().unwrap();
    world.insert_resource(Plague(3));
    world.remove_system(parley).unwrap();
    commands.add_all(world.select::<Or<(With<Name>, (With<Asleep>, IgnoreEnabled))>>(), Gold(8));
    world.defer::<groups::BeginSimulation>(commands);
    world
}

pub fn saved(world: &mut World) -> Vec<u8> {
    Save::new(world).unwrap().to_bytes().unwrap()
}

/// Loads `bytes` over a running game, checks the world whatever the outcome, and plays on.
pub fn resume_and_check(bytes: Vec<u8>, migrations: Migrations) -> Result<(), SaveError> {
    let save = Save::from_bytes(bytes)?;
    let mut world = campaign(1);
    let before = saved(&mut world);
    let outcome = save.load_into(&mut world, &campaign_types(), migrations);
    world.check_invariants();
    if let Err(error) = outcome {
        assert!(saved(&mut world) == before, "a failed load left a trace: {error}");
        return Err(error);
    }
    if names_other_files(&mut world) {
        world.set_system_enabled(stream_scenes, false).unwrap();
    }
    // A long backlog of fixed steps with no cap on it is slow, but it is a valid state.
    world.set_max_delta(FRAME);
    world.update(FRAME);
    world.check_invariants();
    for Patrol(path) in world.query::<&Patrol>() {
        path.to_value().expect("a blob that was accepted can be read");
    }
    Ok(())
}

/// Whether streaming might open a file. Damage must not send a test to the disk.
fn names_other_files(world: &mut World) -> bool {
    let resources = world.outline().unwrap().resources;
    let ledger = resources.iter().find(|of| of.name == "StreamingLedger").unwrap();
    let json = Value::read(&ledger.shape, &mut ledger.value.decoder()).unwrap().to_string();
    !json.contains(r#""files": {}"#)
        || json.matches(r#""path": "#).count() != json.matches(r#""path": "outpost""#).count()
}
