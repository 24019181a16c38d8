//! Debug views: named systems that draw what a layer knows, and that run only while they are shown.

use dotwork_app::{App, RunningApp, Stage};
use dotwork_ecs::groups::Presentation;
use dotwork_ecs::{Failure, IntoSystem, Res, Result, SystemOptions};

/// The debug views of an app, and which of them are shown. It is a resource of the local world.
#[derive(Debug, Default)]
pub struct DebugViews(Vec<(&'static str, bool)>);

impl DebugViews {
    /// Each view's name with its switch, in the order in which they were added.
    pub fn switches(&mut self) -> impl Iterator<Item = (&'static str, &mut bool)> {
        self.0.iter_mut().map(|(name, is_shown)| (*name, is_shown))
    }

    /// Shows or hides the view of this name.
    ///
    /// # Errors
    /// If there is none.
    pub fn set_shown(&mut self, name: &str, is_shown: bool) -> Result {
        if let Some((_, switch)) = self.switches().find(|&(known, _)| known == name) {
            *switch = is_shown;
            return Ok(());
        }
        let names: Vec<_> = self.0.iter().map(|(name, _)| format!("`{name}`")).collect();
        let names = if names.is_empty() { "none".into() } else { names.join(", ") };
        Err(Failure::new(format!("no debug view is called `{name}`; this program has {names}")))
    }
}

/// Debug views, for an [`App`].
pub trait AppDebugViews {
    /// Adds a system to the local world that runs only while the view `name` is shown, by the flag
    /// `--show` or in the inspector. Several systems can share a name.
    ///
    /// ```
    /// use dotwork::local::DebugViews;
    /// use dotwork::prelude::*;
    ///
    /// #[derive(Component)]
    /// struct Hearing(f32);
    ///
    /// fn draw(guards: Sim<Query<(&LocalToWorld, &Hearing)>>, mut lines: ResMut<DebugLines>) {
    ///     for (guard, hearing) in guards.iter() {
    ///         lines.circle(guard.position(), Vec3::Y, hearing.0, Color::YELLOW);
    ///     }
    /// }
    ///
    /// let mut app = App::new().debug_view("hearing", draw).start(&Options::default())?;
    /// app.world_mut().spawn((LocalToWorld::default(), Hearing(5.0)));
    /// app.local_mut().resource_mut::<DebugViews>()?.set_shown("hearing", true)?;
    /// app.step(1)?;
    /// assert_eq!(app.local().resource::<DebugLines>()?.lines().len(), 32);
    /// # Ok::<(), Failure>(())
    /// ```
    fn debug_view<M>(self, name: &'static str, system: impl IntoSystem<M>) -> Self;
}

impl AppDebugViews for App {
    fn debug_view<M>(self, name: &'static str, system: impl IntoSystem<M>) -> Self {
        let is_shown = move |views: Res<DebugViews>| views.0.contains(&(name, true));
        let add = |mut views: DebugViews| {
            if views.switches().all(|(known, _)| known != name) {
                views.0.push((name, false));
            }
            views
        };
        self.configure(add).local_system(system.in_group(Presentation).run_if(is_shown))
    }
}

/// The flag that shows debug views.
#[derive(clap::Args, Clone, Debug, Default)]
#[non_exhaustive]
pub struct ShowFlags {
    /// Draw these debug views over the scene, such as colliders or navigation
    #[arg(long, value_name = "VIEW,...", value_delimiter = ',')]
    pub show: Vec<String>,
}

pub(crate) fn debug_views_plugin(app: App) -> App {
    let show = |app: &mut RunningApp| {
        let names = app.flags::<ShowFlags>().show;
        let views = app.state_mut::<DebugViews>()?;
        names.iter().try_for_each(|name| views.set_shown(name, true))
    };
    app.configure(|views: DebugViews| views).flags::<ShowFlags>().once(Stage::BeforeScene, show)
}
