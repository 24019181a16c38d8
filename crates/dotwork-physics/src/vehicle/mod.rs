//! Vehicles: one rigid body, held up and driven by a ray for each wheel.
//!
//! Before each step, [`drive`] casts the rays and [solves](solve) the forces of all vehicles in
//! parallel. The simulation only gets those forces, so all of a vehicle's state is in its components.

#[cfg(feature = "bake")]
mod bake;
mod component;
mod control;
mod drive;
mod forces;
mod solve;
mod view;
mod wheel;

use dotwork_app::App;
use dotwork_local::AppDebugViews;

#[cfg(feature = "bake")]
pub(crate) use self::bake::add_bakers;
pub use self::component::{Vehicle, VehicleInput, VehicleState};
pub(crate) use self::drive::drive_vehicles;
pub use self::wheel::{Wheel, WheelGround, WheelState, Wheels};

pub(crate) fn add_to_app(app: App) -> App {
    app.debug_view("vehicles", view::draw_vehicles)
}
