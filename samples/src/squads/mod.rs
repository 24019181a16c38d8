//! Armies of squads face each other, fight until one is left, and start again. Enter begins the
//! battle early, R restarts, Space pauses and Tab speeds the time up.
//!
//! It teaches how a game reacts to change:
//!
//! | Module | Teaches |
//! |---|---|
//! | This one | States, run conditions, timers and the time scale |
//! | `armies` | Relationships, required components, `Added`, and observers of removals |
//! | `orders` | Following links in parallel jobs, and a many-to-many relationship |
//! | `combat` | Events, an event that travels along a link, and change tracking by entity |
//! | `screens` | A local world that follows the simulation's state |
//!
//! The fight runs at only 20 fixed steps a second, and `Smoothed` hides that.

mod armies;
mod combat;
mod orders;
mod screens;

pub use armies::{Army, Follows, HeldBy, Leader, Serves, Soldier};
pub use combat::{Health, Strike, Tally};
use dotwork::prelude::*;
pub use orders::{Attacks, Rival};

/// What the player is shown.
#[derive(Describe, Clone, Copy, Debug, PartialEq)]
pub enum Screen {
    /// The armies wait.
    Menu,
    /// They fight.
    Battle,
    /// The survivors stand under the winner's colour.
    Result,
}

/// A second state, which lasts through all three screens. It has only this one value, and entering
/// that again replaces the armies.
#[derive(Describe, Clone, Copy, Debug, PartialEq)]
pub struct Round;

/// The settings of the game.
#[derive(Authoring, Component, Clone, Copy)]
pub struct Rules {
    /// Decides the luck of each blow.
    #[authoring(default = 1)]
    seed: u64,
    /// How long the menu waits before it starts the battle by itself.
    #[authoring(default = 1.5, range = 0.0..)]
    menu_seconds: f64,
    /// How long the result is shown.
    #[authoring(default = 3.0, range = 0.0..)]
    result_seconds: f64,
}

/// The time that is left of the menu or of the result.
#[derive(Describe, Clone, Default)]
struct Countdown(Timer);

#[derive(Group)]
struct Fighting;

/// Where blows are triggered, so that their observers run before the dead are buried.
#[derive(PlaybackPoint)]
struct Blows;

/// The sample.
pub fn app() -> App {
    App::new()
        .component::<Rules>()
        .authoring::<armies::Barracks>()
        .component::<Soldier>()
        .component::<Health>()
        .component::<combat::Shield>()
        .component::<combat::Weapon>()
        .resource(Countdown::default())
        .resource(Tally::default())
        .resource(TimeScale::default())
        .change(|app| Ok(app.world_mut().set_rate(groups::FixedStep, FixedRate::new(0.05))?))
        // Screens change first, so the battle's observers do not hear of a round's clearing up.
        .state(Screen::Menu)
        .state(Round)
        .system(control)
        .system(armies::muster.on_enter(Round))
        .system(armies::raise_flags)
        .system(wait_in_menu.on_enter(Screen::Menu))
        .system(begin_battle.in_state(Screen::Menu))
        .with(add_battle)
        .system(end_battle.in_state(Screen::Battle).run_if(armies::is_one_left))
        .system(wait_at_result.on_enter(Screen::Result))
        .system(begin_next_round.in_state(Screen::Result))
        .with(screens::add_screens)
        .title("Squads")
        .scene_source(crate::scenes::find("squads.toml"))
}

fn add_battle(app: App) -> App {
    let look_around = orders::choose_rivals.run_if(Timer::repeating(0.5));
    app.system(orders::choose_rivals.on_enter(Screen::Battle))
        .system(Fighting.in_group(groups::FixedStep).in_state(Screen::Battle))
        .systems_in(Fighting, (look_around, orders::choose_targets))
        .systems_in(Fighting, (orders::aim, orders::march, orders::make_room))
        .systems_in(Fighting, (combat::swing, combat::deliver, playback::<Blows>(), combat::bury))
        .observer(combat::block)
        .observer(combat::wound)
        .observer(combat::count_fallen.in_state(Screen::Battle))
        .observer(armies::promote.in_state(Screen::Battle))
        .system(combat::count_strikes)
}

/// Asks for a new round.
#[derive(SystemParam)]
struct Restarter<'w> {
    screen: ResMut<'w, NextState<Screen>>,
    round: ResMut<'w, NextState<Round>>,
}

impl Restarter<'_> {
    fn restart(&mut self) {
        self.screen.set(Screen::Menu);
        self.round.set(Round);
    }
}

/// It has no rate, so it runs during a pause too.
fn control(input: Res<Input>, mut time: ResMut<TimeScale>, mut restarter: Restarter) {
    time.is_paused ^= input.just_pressed(Key::Space);
    time.scale = if input.held(Key::Tab) { 4.0 } else { 1.0 };
    if input.just_pressed(Key::R) {
        restarter.restart();
    }
}

fn wait_in_menu(rules: Single<&Rules>, mut countdown: ResMut<Countdown>) {
    countdown.0 = Timer::once(rules.menu_seconds);
}

fn begin_battle(
    time: Time,
    input: Res<Input>,
    mut countdown: ResMut<Countdown>,
    mut screen: ResMut<NextState<Screen>>,
) {
    if countdown.0.tick(time) > 0 || input.just_pressed(Key::Enter) {
        screen.set(Screen::Battle);
    }
}

fn end_battle(mut screen: ResMut<NextState<Screen>>) {
    screen.set(Screen::Result);
}

fn wait_at_result(rules: Single<&Rules>, mut countdown: ResMut<Countdown>) {
    countdown.0 = Timer::once(rules.result_seconds);
}

fn begin_next_round(time: Time, mut countdown: ResMut<Countdown>, mut restarter: Restarter) {
    if countdown.0.tick(time) > 0 {
        restarter.restart();
    }
}
