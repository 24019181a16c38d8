//! Systems: the functions that update a world, their parameters, and the groups that order them.

mod access;
mod body;
mod condition;
mod config;
mod conflicts;
mod custom_param;
mod events;
mod function;
pub mod groups;
mod guards;
mod installed;
mod jobs;
mod lifecycle;
mod names;
mod order;
mod ordered_set;
mod origin;
mod pacing;
mod param;
mod param_set;
mod params;
mod points;
mod rate;
mod registry;
mod signature;
mod simulation;
mod state;
mod states;
mod step_fraction;
mod summary;
mod table;
mod tick_events;
mod ticks;
mod trace;
mod transitions;
mod update;

pub use access::Access;
pub use body::{Params, System};
pub use condition::Condition;
pub use config::{Group, IntoSystem, SystemConfig, SystemOptions};
pub use custom_param::{CustomParam, PartsOf};
pub(crate) use events::AnyInbox;
pub use events::{
    EachEvent, EntityOnly, Event, EventIter, EventReader, EventSink, EventWriter, Events,
    EventsView, On, OnAdd, OnDestroy, OnRemove, OnSet, Subscription, Travel, Trigger, Triggered,
    WithValue,
};
pub use function::{Outcome, SharedFunction, SystemFunction};
pub(crate) use guards::Moment;
pub(crate) use installed::Installed;
pub use jobs::{Jobs, SystemArgs};
pub use names::{SystemId, SystemKey, SystemLabel};
pub(crate) use origin::{Origin, Removed};
pub(crate) use pacing::Pacing;
pub use param::{SystemParam, WorldRef};
pub use param_set::ParamSet;
pub use params::{Cache, Local, Peer, SystemEntity};
pub use points::{Commands, PlaybackPoint, PlayedAt, playback};
pub(crate) use points::{QueueId, Queues};
pub(crate) use rate::AnyRate;
pub use rate::{FixedRate, Rate, RateContext, VariableRate};
pub use registry::{Plugin, SystemInfo};
pub use signature::{Signature, SystemList};
pub use simulation::Sim;
pub(crate) use state::{Declared, QueryState};
pub use state::{State, StatePart};
pub use states::{CurrentState, DespawnOnExit, NextState, StateValue};
pub use step_fraction::StepFraction;
pub(crate) use table::{Node, NodeKind, RunCondition, Systems};
pub use tick_events::TickEvents;
pub(crate) use trace::{Trace, TraceStep};
