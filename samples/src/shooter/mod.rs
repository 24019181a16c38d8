//! Hold an arena against ever more enemies. W, A, S and D move, the mouse aims and its left button
//! fires. A script plays until you press something.
//!
//! It teaches physics, playback phases and pooling. Each fixed step runs:
//!
//! 1. Steering, which writes velocities, and then physics.
//! 2. Jobs that turn collisions into `Damage`, which arrives at the point `AfterHits`.
//! 3. A job that takes the damage and raises `Death` events, which arrive at `AfterDeaths`.
//! 4. Systems that turn those into score and explosions. Their commands, like those of the guns,
//!    wait for the end of the step.

mod board;
mod effects;
mod enemies;
mod guns;
mod health;
mod player;

use dotwork::prelude::*;
pub use enemies::{Enemy, Waves};
pub use guns::Bullet;
pub use health::Health;
pub use player::{Controls, Player};

/// The settings of the game.
#[derive(Authoring)]
struct Shooter {
    /// What each round starts with.
    player: EmbeddedPrefab,
    /// What shows where something dies.
    explosion: EmbeddedPrefab,
    /// What some enemies leave behind.
    medkit: EmbeddedPrefab,
    /// Whether a spent bullet is switched off and fired again, or destroyed.
    pool_bullets: bool,
}

/// The settings, as the systems use them.
#[derive(Component, Clone, Copy)]
pub struct Rules {
    /// Whether a spent bullet is switched off and fired again, or destroyed.
    pub pool_bullets: bool,
    player: Entity,
    explosion: Entity,
    medkit: Entity,
}

/// How the game stands.
#[derive(Component, Clone, Copy, Default)]
pub struct Round {
    /// The points of this round.
    pub score: u32,
    /// The most points of any round.
    pub best: u32,
    /// How long it has lasted.
    pub seconds: f32,
    /// How long the next one will wait, once there is no player.
    pause: f32,
}

impl Bake for Shooter {
    fn bake(&self, baker: &mut Baker) -> Result {
        let [player, explosion, medkit] =
            [&self.player, &self.explosion, &self.medkit].map(|prefab| baker.prefab(prefab));
        let rules = Rules { pool_bullets: self.pool_bullets, player, explosion, medkit };
        let entity = baker.entity(TransformUsage::None);
        baker.add(entity, (rules, Round::default(), Controls::default()))
    }
}

#[derive(Group)]
struct Steering;

#[derive(Group)]
struct Consequences;

#[derive(PlaybackPoint)]
struct AfterHits;

#[derive(PlaybackPoint)]
struct AfterDeaths;

/// The sample.
pub fn app() -> App {
    App::new()
        .physics()
        .authoring::<Shooter>()
        .authoring::<board::Scoreboard>()
        .authoring::<enemies::Spawner>()
        .authoring::<guns::Ammunition>()
        .authoring::<guns::Weapon>()
        .authoring::<health::Mortal>()
        .component::<board::HealthBar>()
        .component::<effects::Explosion>()
        .component::<health::Medkit>()
        .component::<Enemy>()
        .component::<Player>()
        .system(player::read_input.in_group(groups::Initialization))
        .systems_in(groups::FixedStep, (Steering, Consequences.after(PhysicsStep)))
        .systems_in(Steering, (player::follow_script, player::steer, enemies::chase))
        .systems_in(
            Consequences,
            (guns::fire, guns::strike, health::touch, playback::<AfterHits>()),
        )
        .systems_in(Consequences, (health::take_damage, playback::<AfterDeaths>()))
        .systems_in(Consequences, (health::settle_deaths, health::blast, health::age_medkits))
        .systems_in(Consequences, (enemies::spawn, start_rounds))
        .systems_in(groups::Simulation, (effects::swell, effects::scatter))
        .systems_in(groups::Simulation, (board::show_score, board::show_health))
        .title("Shooter")
        .scene_source(crate::scenes::find("shooter.toml"))
}

/// Starts a round a while after the player has died, and at once when a person takes over.
fn start_rounds(
    time: Time,
    game: Single<(&Rules, &mut Round, &mut Controls)>,
    players: Query<(), With<Player>>,
    pieces: Query<Entity, AnyOf<(Health, health::Medkit)>>,
    mut commands: Commands,
) {
    let (rules, round, controls) = game.into_inner();
    if players.is_empty() {
        round.pause -= time.delta();
    } else {
        round.seconds += time.delta();
    }
    let was_taken_over = std::mem::take(&mut controls.wants_new_round);
    if round.pause < 0.0 || was_taken_over {
        pieces.iter().for_each(|piece| commands.despawn(piece));
        commands.instantiate(rules.player);
        *round = Round { best: round.best, pause: 3.0, ..Round::default() };
    }
}
