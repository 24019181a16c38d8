//! What systems ask the app to do between frames, such as to restart, and how that turned out.
//!
//! Each of the app's two worlds has a [`Requests`] resource. After a world's update the app carries
//! out what was sent there, and gives the outcomes to both worlds for their next update.

use std::any::{Any, TypeId};
use std::sync::Arc;
use std::{fmt, mem};

use dotwork_ecs::{Failure, Result, World};

use crate::running::RunningApp;

/// Something that only the app can do, between two frames. A system sends one through [`Requests`].
///
/// This crate has [`Exit`], [`Restart`](crate::Restart) and [`ChangeScene`](crate::ChangeScene), and
/// the plugin of saves adds saving and loading. Any plugin can add its own.
pub trait Request: Send + 'static {
    /// What it gives when it succeeds.
    type Output: Send + Sync + 'static;

    /// Does it now. The app calls this for the requests of systems, and a test or a loop can too.
    ///
    /// # Errors
    /// If it cannot be done. It must then leave the game as it was.
    fn carry_out(self, app: &mut RunningApp) -> Result<Self::Output>;
}

/// Ends the run, as closing its window does.
#[derive(Clone, Copy, Debug, Default)]
pub struct Exit;

impl Request for Exit {
    type Output = ();

    fn carry_out(self, app: &mut RunningApp) -> Result {
        app.exit();
        Ok(())
    }
}

/// The resource through which a system asks the app to save, load, restart, change the scene or exit.
///
/// The simulation and the local world each have one. The app carries the requests out in order, after
/// the update in which they were sent. Both worlds can read the outcomes during their next update.
/// A request that fails is logged, changes nothing, and does not end the run.
///
/// ```
/// # use dotwork_app::*;
/// # use dotwork_ecs::*;
/// fn next_level(time: Time, mut requests: ResMut<Requests>) {
///     if time.tick() == 1 {
///         requests.send(ChangeScene::to("missing.toml"));
///     }
///     if let Some(Err(error)) = requests.outcome::<ChangeScene>() {
///         assert!(error.to_string().contains("missing.toml"));
///         requests.send(Exit);
///     }
/// }
///
/// let mut app = App::empty().system(next_level).start(&Options::default())?;
/// app.step(2)?;
/// assert!(app.is_over());
/// # Ok::<(), Failure>(())
/// ```
pub struct Requests {
    pub(crate) waiting: Vec<Waiting>,
    outcomes: Vec<Arc<Outcome>>,
    /// Whether the world is repeating a frame, whose requests must not be sent twice.
    is_replaying: bool,
}

pub(crate) type Waiting = Box<dyn FnOnce(&mut RunningApp) -> Outcome + Send>;

pub(crate) struct Outcome {
    request: TypeId,
    result: Result<Box<dyn Any + Send + Sync>>,
}

impl Requests {
    /// Asks for `request` after this update. It is ignored while a frame is being
    /// [replayed](World::replay), as in a rollback.
    pub fn send<R: Request>(&mut self, request: R) {
        if !self.is_replaying {
            self.waiting.push(Box::new(move |app| Outcome {
                request: TypeId::of::<R>(),
                result: request.carry_out(app).map(|output| Box::new(output) as _),
            }));
        }
    }

    /// How the request of this type turned out, if one was carried out since this world's last update.
    /// Of several, it is the last.
    pub fn outcome<R: Request>(&self) -> Option<Result<&R::Output, &Failure>> {
        let outcome = self.outcomes.iter().rfind(|it| it.request == TypeId::of::<R>())?;
        let result = outcome.result.as_ref();
        Some(result.map(|output| output.downcast_ref().expect("it is this request's output")))
    }

    /// The errors of all the requests that have failed since this world's last update.
    pub fn errors(&self) -> impl Iterator<Item = &Failure> {
        self.outcomes.iter().filter_map(|outcome| outcome.result.as_ref().err())
    }

    pub(crate) fn install(world: &mut World) {
        let requests = Self { waiting: Vec::new(), outcomes: Vec::new(), is_replaying: false };
        world.insert_left_out_resource(requests);
        world.refresh_on_borrow(|world, own: &mut Self| own.is_replaying = world.is_replaying());
    }

    /// Call it after each update of `world`, whose systems have had their chance to read them.
    pub(crate) fn forget_outcomes(world: &mut World) {
        Self::of(world).into_iter().for_each(|requests| requests.outcomes.clear());
    }

    /// A game may have removed the resource, or swapped the whole world for another.
    pub(crate) fn of(world: &mut World) -> Option<&mut Self> {
        world.resource_mut().ok()
    }
}

impl fmt::Debug for Requests {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Requests({} waiting, {} outcomes)", self.waiting.len(), self.outcomes.len())
    }
}

impl RunningApp {
    /// Carries out the requests that wait in either world. Those that are sent meanwhile, as by the
    /// set-up code of a restart, wait for the next call, so this always ends.
    ///
    /// It fails only if a request broke off halfway and the game could not be put back.
    pub(crate) fn carry_out_requests(&mut self) -> Result {
        let both = [&mut self.world, &mut self.local].into_iter().filter_map(Requests::of);
        for request in Vec::from_iter(both.flat_map(|own| mem::take(&mut own.waiting))) {
            self.restarts.is_half_started = false;
            let outcome = request(self);
            match outcome.result {
                Err(error) if self.restarts.is_half_started => return Err(error),
                Err(ref error) => log::warn!("{error}"),
                Ok(_) => {}
            }
            let outcome = Arc::new(outcome);
            for requests in [&mut self.world, &mut self.local].into_iter().filter_map(Requests::of)
            {
                requests.outcomes.push(outcome.clone());
            }
        }
        Ok(())
    }
}
