//! Systems: the functions that update a world, the groups that order them, and time.

mod access;
mod body;
mod config;
mod function;
pub mod groups;
mod jobs;
mod lifecycle;
mod names;
mod order;
mod param;
mod params;
mod rate;
mod registry;
mod table;
mod time;
mod update;

pub(crate) use access::Access;
pub use body::{Params, System};
pub use config::{Group, IntoSystem, SystemConfig};
pub use function::{Outcome, SystemFunction};
pub use jobs::{Jobs, SystemArgs};
pub(crate) use names::short_name;
pub use names::{SystemId, SystemKey, SystemLabel};
pub(crate) use param::WorldRef;
pub use param::{ParamSet, SystemParam};
pub use params::{Local, Peer, Single, SystemEntity};
pub use rate::{FixedRate, Rate, RateContext, VariableRate};
pub use registry::{Plugin, SystemInfo};
pub(crate) use table::Systems;
pub(crate) use time::Clock;
pub use time::Time;
pub(crate) use update::Running;
