//! The keyboard, the mouse and the window, as plain data that systems read and tests supply.
//!
//! ```
//! use dotwork::Options;
//! use dotwork::prelude::*;
//!
//! #[derive(Component)]
//! struct Jumps(u32);
//!
//! fn jump(input: Res<Input>, mut jumps: Single<&mut Jumps>) {
//!     jumps.0 += u32::from(input.just_pressed(Key::Space));
//! }
//!
//! let mut app = App::new().system(jump).start(&Options::default())?;
//! app.world_mut().spawn(Jumps(0));
//! app.input_mut()?.press(Key::Space);
//! app.step(3)?;
//! assert_eq!(app.world().singleton::<Jumps>()?.0, 1);
//! # Ok::<(), Failure>(())
//! ```

#![forbid(unsafe_code)]

mod button;
mod events;
mod plugin;
mod state;
mod window;

pub use button::{Button, Key, MouseButton};
pub use events::{Click, InputEvents};
pub use plugin::{AppWindow, RunningAppInput, input_plugin};
pub use state::Input;
pub use window::Window;
