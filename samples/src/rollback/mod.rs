//! Two players run about an arena and shoot at each other, each in a process of its own. A script
//! plays until you use W, A, S, D or Space.
//!
//! It teaches rollback networking. The game below is written as if both players sat at one machine:
//! its systems read their inputs, and keep all state in components. The session in [`network`]
//! guesses the other player's input, and when a guess proves wrong it restores a snapshot and plays
//! the frames again. Peers compare state hashes as they go.

pub mod network;

use dotwork::prelude::*;
use dotwork::rollback::Inputs;
use serde::{Deserialize, Serialize};

/// A shot hits a fighter that its path comes this near to.
const HIT_DISTANCE: f32 = 0.75;
const COLORS: [Color; 2] = [Color::BLUE, Color::RED];

/// The rules. A scene has one.
#[derive(Authoring, Component, Clone, Copy)]
pub struct Arena {
    /// How far the walls are from the centre.
    #[authoring(default = 10.0, range = 1.0..=1e6)]
    pub half_size: f32,
    /// The distance that a fighter runs in a second.
    #[authoring(default = 6.0, range = 0.0..=1e6)]
    pub speed: f32,
    /// The distance that a shot flies in a second.
    #[authoring(default = 15.0, range = 1.0..=1e6)]
    pub shot_speed: f32,
    /// Frames between one fighter's shots.
    #[authoring(default = 10)]
    pub reload_frames: u32,
    /// Picks what the scripted players do.
    #[authoring(default)]
    pub seed: u64,
}

/// One player's input for one frame. Nothing else of the game crosses the network.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Controls {
    /// The way to run, on X and Z.
    pub stick: [i8; 2],
    /// Whether to shoot at the other player.
    pub fire: bool,
}

/// The player at this keyboard. Peers differ in it, so it is left out of the state.
struct OwnPlayer(usize);

/// A player's body.
#[derive(Component, Clone, Copy, Default)]
pub struct Fighter {
    /// Whose it is: 0 or 1.
    pub player: usize,
    /// How many shots have hit it.
    pub wounds: u32,
    frames_to_reload: u32,
}

#[derive(Component, Clone, Copy)]
struct Shot {
    target: usize,
    velocity: Vec3,
}

/// The sample.
pub fn app() -> App {
    let mut has_played = false;
    game().rollback(network::start, move |world, player| {
        let pressed = keyboard(world);
        has_played |= pressed != Controls::default();
        // A sync test has both players at one machine.
        let is_own = world.resource::<OwnPlayer>().is_ok_and(|own| own.0 == player);
        if has_played && is_own { pressed } else { script(world, player) }
    })
}

/// The game alone. It runs on any [`Inputs`], with or without a session.
pub fn game() -> App {
    App::new()
        .component::<Arena>()
        .component::<network::Network>()
        .setup(spawn_fighters)
        .system(control)
        .system(fly)
        .system(show_score.left_out())
        .scene_source(crate::scenes::find("rollback.toml"))
}

fn keyboard(world: &World) -> Controls {
    let Ok(keys) = world.resource::<Input>() else { return Controls::default() };
    let stick = [keys.axis(Key::A, Key::D), keys.axis(Key::W, Key::S)];
    Controls { stick: stick.map(|axis| axis as i8), fire: keys.held(Key::Space) }
}

/// Stands in for a player. Each player has a new idea every few frames.
pub fn script(world: &World, player: usize) -> Controls {
    let seed = world.singleton::<Arena>().map_or(0, |arena| arena.seed);
    let idea = world.time().tick() / (7 + 4 * player as u64);
    let mut random = Random::new(seed, player as u64, idea);
    Controls { stick: [(); 2].map(|()| random.range(-1..=1) as i8), fire: random.bool() }
}

fn spawn_fighters(arena: Single<&Arena>, mut commands: Commands) {
    for (player, side) in [-0.5, 0.5].into_iter().enumerate() {
        let place = LocalTransform::from_position(Vec3::X * side * arena.half_size);
        let fighter = Fighter { player, ..Fighter::default() };
        commands.spawn((fighter, Drawable::CAPSULE.at(place), BaseColor(COLORS[player])));
    }
}

fn control(
    time: Time,
    inputs: Res<Inputs<Controls>>,
    arena: Single<&Arena>,
    mut fighters: Query<(&mut LocalTransform, &mut Fighter)>,
    mut commands: Commands,
) {
    let (corner, mut places) = (Vec3::splat(arena.half_size), [Vec3::ZERO; 2]);
    for (body, fighter) in &mut fighters {
        let [x, z] = inputs[fighter.player].stick.map(f32::from);
        let step = vec3(x, 0.0, z).normalize_or_zero() * arena.speed * time.delta();
        body.position = (body.position + step).clamp(-corner, corner);
        places[fighter.player] = body.position;
    }
    for (body, fighter) in &mut fighters {
        fighter.frames_to_reload = fighter.frames_to_reload.saturating_sub(1);
        if inputs[fighter.player].fire && fighter.frames_to_reload == 0 {
            fighter.frames_to_reload = arena.reload_frames;
            let target = 1 - fighter.player;
            let velocity =
                (places[target] - body.position).normalize_or(Vec3::X) * arena.shot_speed;
            // A shot from a wrong guess vanishes in the rollback, and its handle is given out again.
            let (ball, color) = (Drawable::SPHERE.at(body.with_scale(0.4)), COLORS[fighter.player]);
            commands.spawn((Shot { target, velocity }, ball, BaseColor(color)));
        }
    }
}

fn fly(
    time: Time,
    arena: Single<&Arena>,
    shots: Query<(Entity, &mut LocalTransform, &Shot), Without<Fighter>>,
    mut fighters: Query<(&LocalTransform, &mut Fighter)>,
    mut commands: Commands,
) {
    for (entity, body, shot) in shots {
        let (start, step) = (body.position, shot.velocity * time.delta());
        body.position += step;
        let hit = fighters.iter_mut().find(|(other, fighter)| {
            fighter.player == shot.target && passes_near(other.position - start, step)
        });
        if let Some((_, fighter)) = hit {
            fighter.wounds += 1;
            commands.despawn(entity);
        } else if body.position.abs().max_element() > arena.half_size {
            commands.despawn(entity);
        }
    }
}

/// Tests the whole of a step from the origin, so that a shot cannot jump over a fighter.
fn passes_near(point: Vec3, step: Vec3) -> bool {
    let along = point.dot(step) / math::max(step.length_squared(), f32::MIN_POSITIVE);
    point.distance(step * math::clamp(along, 0.0, 1.0)) <= HIT_DISTANCE
}

/// A left-out system runs once for each frame shown, and not for those that are played again.
fn show_score(fighters: Query<&Fighter>, mut window: ResMut<Window>) {
    let hits_by = |player| fighters.iter().find(|other| other.player != player).map(|f| f.wounds);
    let [blue, red] = [0, 1].map(|player| hits_by(player).unwrap_or(0));
    window.title = format!("Blue {blue}, red {red}");
}
