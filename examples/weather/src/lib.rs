//! Wind for a game, as a stranger would write it: a layer on dotwork's public API alone.
//!
//! It has a baker, a stored type, a system parameter, a flag and a loop of its own.

#![forbid(unsafe_code)]

use dotwork::clap;
use dotwork::prelude::*;

/// Lets scenes have [`Fan`]s, and gives the app the flags of [`WeatherFlags`].
pub fn weather_plugin(app: App) -> App {
    app.authoring::<Fan>()
        .stored::<Fading<Vec3>>()
        .flags::<WeatherFlags>()
        .system(fade.in_group(groups::Initialization))
        .runner(run_until_calm)
}

/// The flags of the weather.
#[derive(clap::Args, Clone, Debug, Default)]
pub struct WeatherFlags {
    /// Make all wind twice as strong
    #[arg(long)]
    pub storm: bool,
}

/// What a designer types in a scene file: a wind that blows along +X for a while.
#[derive(Authoring)]
pub struct Fan {
    /// The wind's speed, in kilometres an hour.
    #[authoring(range = 0.0..)]
    pub kilometres_per_hour: f32,
    /// How long it blows.
    #[authoring(default = 1.0)]
    pub seconds: f32,
}

impl Bake for Fan {
    fn bake(&self, baker: &mut Baker) -> Result {
        let entity = baker.entity(TransformUsage::None);
        let value = Vec3::X * (self.kilometres_per_hour / 3.6);
        baker.add(entity, Fading { value, seconds_left: self.seconds })
    }
}

/// A value that lasts for some time. It is generic, so it cannot register itself: the plugin names
/// it as stored, and baked scenes and saves can then hold it.
#[derive(Component, Clone, Copy)]
pub struct Fading<T: Describe + Copy + Send + Sync> {
    /// What lasts.
    pub value: T,
    /// Its entity is destroyed when this reaches zero.
    pub seconds_left: f32,
}

/// A system parameter that tells how the wind blows.
#[derive(SystemParam)]
pub struct Wind<'w> {
    gusts: Query<'w, &'static Fading<Vec3>>,
    flags: Res<'w, WeatherFlags>,
}

impl Wind<'_> {
    /// The sum of all gusts, in metres a second.
    pub fn velocity(&self) -> Vec3 {
        let strength = if self.flags.storm { 2.0 } else { 1.0 };
        self.gusts.iter().map(|gust| gust.value).sum::<Vec3>() * strength
    }
}

fn fade(time: Time, gusts: Query<(Entity, &mut Fading<Vec3>)>, mut commands: Commands) {
    for (entity, gust) in gusts {
        gust.seconds_left -= time.delta();
        if gust.seconds_left <= 0.0 {
            commands.despawn(entity);
        }
    }
}

/// Takes the place of the window's loop. It runs frames as fast as it can, until no wind is left.
fn run_until_calm(app: &mut RunningApp) -> Result {
    while !app.is_over() && app.world_mut().query::<&Fading<Vec3>>().count() > 0 {
        app.tick(app.frame_time())?;
    }
    Ok(())
}
