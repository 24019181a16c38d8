//! The groups and playback points that every world has.
//!
//! An update runs them in this order:
//!
//! ```text
//! Initialization     BeginInitialization, its systems, EndInitialization
//! Simulation         BeginSimulation
//!   FixedStep          BeginFixedStep, its systems, EndFixedStep
//!   VariableStep       BeginVariableStep, its systems, EndVariableStep
//!                    systems that name no group, and then transforms
//!   LateSimulation     its systems
//!                    EndSimulation
//! Presentation       BeginPresentation, its systems, EndPresentation
//! ```

use super::config::{Group, SystemConfig, SystemOptions};
use super::names::SystemLabel;
use super::points::{PlaybackPoint, playback};
use super::rate::{FixedRate, VariableRate};
use crate::world::World;

macro_rules! markers {
    ($kind:ident: $($(#[$doc:meta])* $name:ident)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name;

        impl $kind for $name {}
    )*};
}

markers! { Group:
    /// The first root group.
    Initialization
    /// The second root group, where a system goes unless it names another.
    Simulation
    /// The third root group.
    Presentation
    /// Early in [`Simulation`], at a [`FixedRate`] of 60 ticks a second.
    FixedStep
    /// Early in [`Simulation`], at a [`VariableRate`] of 66 ms.
    VariableStep
    /// Late in [`Simulation`], after transforms.
    LateSimulation
}

markers! { PlaybackPoint:
    /// Plays commands at the start of [`Initialization`].
    BeginInitialization
    /// Plays commands at the end of [`Initialization`].
    EndInitialization
    /// Plays commands at the start of [`Simulation`].
    BeginSimulation
    /// Plays commands at the end of [`Simulation`].
    EndSimulation
    /// Plays commands at the start of each tick of [`FixedStep`].
    BeginFixedStep
    /// Plays commands at the end of each tick of [`FixedStep`].
    EndFixedStep
    /// Plays commands at the start of each run of [`VariableStep`].
    BeginVariableStep
    /// Plays commands at the end of each run of [`VariableStep`].
    EndVariableStep
    /// Plays commands at the start of [`Presentation`].
    BeginPresentation
    /// Plays commands at the end of [`Presentation`].
    EndPresentation
}

/// The root groups are the first systems of a world.
pub(crate) const ROOTS: std::ops::Range<usize> = 0..3;

fn ends<Begin: PlaybackPoint, End: PlaybackPoint>(group: impl Group) -> [SystemConfig; 2] {
    let group = group.system_key();
    [
        playback::<Begin>().in_group(group).first().ranked(-3),
        playback::<End>().in_group(group).last().ranked(2),
    ]
}

impl World {
    /// Adds the built-in groups. A world that never has systems never pays for them.
    pub(crate) fn install_groups(&mut self) {
        if !self.systems.is_unused() {
            return;
        }
        let groups = [
            Initialization.manual(),
            Simulation.manual(),
            Presentation.manual(),
            FixedStep.first().ranked(-2).rate(FixedRate::default()),
            VariableStep.first().ranked(-1).rate(VariableRate::default()),
            LateSimulation.last(),
        ];
        let points = [
            ends::<BeginInitialization, EndInitialization>(Initialization),
            ends::<BeginSimulation, EndSimulation>(Simulation),
            ends::<BeginFixedStep, EndFixedStep>(FixedStep),
            ends::<BeginVariableStep, EndVariableStep>(VariableStep),
            ends::<BeginPresentation, EndPresentation>(Presentation),
        ];
        for config in groups.into_iter().chain(points.into_iter().flatten()) {
            self.register(config).expect("the built-in systems are valid");
        }
    }
}
