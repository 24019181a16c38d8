//! Observers: systems that run whenever they have something to read.
//!
//! A *round* gives each observer a turn, in the order of adding. What they do may give them more to
//! read, so rounds repeat until one is quiet. All those rounds together are a *cascade*.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::sync::Arc;

use super::travel::{Journeys, Traveller};
use crate::error::Error;
use crate::system::config::{ConfigKind, IntoSystem, SystemConfig};
use crate::system::guards::Moment;
use crate::system::names::SystemId;
use crate::system::points::QueueId;
use crate::system::signature::Signature;
use crate::world::{Report, Running, World};

/// A cascade is cut short after this many rounds.
const MOST_ROUNDS: usize = 10_000;
/// It is also cut short once it has read this many events after its first [`FREE_ROUNDS`], since one
/// that grows would otherwise exhaust memory first.
const MOST_LATE_EVENTS: usize = 1 << 22;
const FREE_ROUNDS: usize = 8;

#[derive(Default)]
pub(super) struct Observers {
    /// In the order of adding, which is that of their indices.
    systems: Vec<usize>,
    pub travellers: Vec<Traveller>,
    is_running: bool,
    /// Whether no observer has anything to read or must stop. A round then visits none of them.
    is_quiet: Cell<bool>,
    /// Whether a system has read anything since this was cleared.
    pub has_read: bool,
}

impl Observers {
    /// Is called when an inbox gets a batch, and when systems are switched or restored.
    #[inline]
    pub fn wake(&self) {
        self.is_quiet.set(false);
    }

    pub fn remove(&mut self, system: usize) {
        self.systems.retain(|&observer| observer != system);
    }

    /// The first observer with at least this index. The list may change while one runs.
    fn first_from(&self, index: usize) -> Option<usize> {
        self.systems.get(self.systems.partition_point(|&other| other < index)).copied()
    }
}

/// What a cascade has done so far.
#[derive(Default)]
struct Cascade {
    rounds: usize,
    late_events: usize,
    /// Whether the simulation has had its quiet round. Events that only left-out systems read may
    /// go on travelling, and must not give the others further turns.
    is_settled: bool,
    /// The observers and topics of the late rounds. Travelling events have no observer.
    members: BTreeSet<(Option<usize>, Arc<str>)>,
    /// For each of the travellers.
    journeys: Vec<Journeys>,
}

impl Cascade {
    fn note(&mut self, observer: Option<usize>, topic: &Arc<str>, events: usize) {
        if self.rounds >= FREE_ROUNDS {
            self.late_events += events;
            self.members.insert((observer, topic.clone()));
        }
    }
}

impl World {
    /// Adds a system that runs whenever one of its readers has something: [`OnAdd`](crate::OnAdd),
    /// [`OnSet`](crate::OnSet), [`OnRemove`](crate::OnRemove), [`OnDestroy`](crate::OnDestroy),
    /// [`On`](crate::On) or [`EventReader`](crate::EventReader).
    ///
    /// Observers run, in the order of adding, at each playback point and at the end of each tick of
    /// a rate. Outside an update they run after [`run`](Self::run) and
    /// [`CommandBuffer::play`](crate::CommandBuffer::play). An observer's plain commands are played
    /// as soon as it returns, and the observers go on until none has anything left to read.
    ///
    /// # Errors
    /// As for [`add_system`](Self::add_system). Also if it has no reader, or is given a group, a
    /// place among siblings or a rate.
    #[expect(clippy::implied_bounds_in_impls, reason = "`Signature` makes errors name their cause")]
    pub fn add_observer<M>(
        &mut self,
        system: impl Signature<M> + IntoSystem<M>,
    ) -> Result<SystemId, Error> {
        let mut config = system.into_config();
        let (name, place) = (config.name, &config.placement);
        let refusal =
            |reason: &str| Err(Error::System { name: name.into(), reason: reason.into() });
        let has_group = config.group.take().is_some_and(|of| of != SystemConfig::default_group());
        let has_place = place.is_first
            || place.is_last
            || place.rank != 0
            || config.states.iter().any(|test| test.moment != Moment::While)
            || !(place.before.is_empty() && place.after.is_empty());
        if has_group || has_place || config.rate.is_some() {
            return refusal(
                "cannot be an observer and have a group, a place or a rate, since observers run in \
                 the order of adding; remove that option, or add it with `add_system`",
            );
        }
        let is_code = matches!(config.kind, ConfigKind::Code(_));
        let id = is_code.then(|| self.add_system(config)).transpose()?;
        let has_reader = |id: &SystemId| {
            let inboxes = self.systems.events.inboxes.get(&id.index);
            inboxes.is_some_and(|of| of.all().any(|inbox| !inbox.is_implicit()))
        };
        let Some(id) = id.filter(has_reader) else {
            id.into_iter().for_each(|id| self.discard(id.index));
            return refusal(
                "has nothing to observe; give it a parameter such as `OnAdd<T>`, `OnRemove<T>` or \
                 `On<E>`, or add it with `add_system`",
            );
        };
        self.systems.events.observers.systems.push(id.index);
        self.stage.after_playback = Some(Self::run_observers_outside_update);
        Ok(id)
    }

    /// Runs the [observers](Self::add_observer) now, until none has anything left to read, and
    /// waits for their jobs. Inside an observer or a left-out system it runs none.
    ///
    /// # Panics
    /// If an observer or one of its jobs does.
    pub fn run_observers(&mut self) {
        self.then_complete_jobs(Self::notify_observers);
    }

    pub(crate) fn is_observer(&self, system: usize) -> bool {
        self.systems.events.observers.first_from(system) == Some(system)
    }

    /// Is called after `run` and `CommandBuffer::play`, which a system or a command may call too.
    pub(in crate::system) fn run_observers_outside_update(&mut self) {
        if self.running.name.is_none() && !self.is_playing_commands() {
            self.run_observers();
        }
    }

    #[inline(always)]
    pub(in crate::system) fn notify_observers(&mut self) {
        let Observers { systems, travellers, .. } = &self.systems.events.observers;
        if !(systems.is_empty() && travellers.is_empty()) {
            self.run_cascade();
        }
    }

    #[inline(never)]
    fn run_cascade(&mut self) {
        if self.running.is_left_out || self.systems.events.observers.is_running {
            return;
        }
        self.flush_events();
        // What a lent simulation sends wakes only its own observers.
        if self.systems.events.observers.is_quiet.get() && self.systems.simulation.is_none() {
            return;
        }
        self.systems.events.observers.is_running = true;
        let rounds = |world: &mut Self| {
            let mut cascade = Cascade::default();
            while world.run_round(&mut cascade) {
                cascade.rounds += 1;
                if cascade.rounds > MOST_ROUNDS || cascade.late_events > MOST_LATE_EVENTS {
                    return world.cut_short(&cascade);
                } else if cascade.rounds == MOST_ROUNDS / 2 {
                    // Whatever has ended by now is not to blame.
                    cascade.members.clear();
                }
            }
        };
        self.finally(rounds, |world| world.systems.events.observers.is_running = false);
    }

    /// Returns whether another round is needed.
    fn run_round(&mut self, cascade: &mut Cascade) -> bool {
        // If an observer panics, the others must be visited next time.
        self.systems.events.observers.wake();
        let (mut waves, mut has_own_wave) = (Vec::new(), false);
        for (at, traveller) in self.systems.events.observers.travellers.iter().enumerate() {
            let count = traveller.inbox.count(self);
            if count > 0 {
                cascade.journeys.resize_with(cascade.journeys.len().max(at + 1), Journeys::default);
                let journeys = std::mem::take(&mut cascade.journeys[at]);
                waves.push((at, (traveller.begin_wave)(self, &*traveller.inbox, journeys)));
                has_own_wave |= traveller.is_captured;
                // What only left-out systems read must not decide when a cascade is cut short.
                cascade.note(
                    None,
                    traveller.inbox.name(),
                    count * usize::from(traveller.is_captured),
                );
            }
        }
        if waves.is_empty() {
            return self.give_turns(cascade);
        }
        let mut journeys = std::mem::take(&mut cascade.journeys);
        let has_read = self.finally(
            // Jobs may stop events too.
            |world| world.then_complete_jobs(|world| world.give_turns(cascade)),
            |world| waves.into_iter().for_each(|(at, end)| journeys[at] = end(world)),
        );
        cascade.journeys = journeys;
        cascade.is_settled = !has_read && !has_own_wave;
        true
    }

    /// Returns whether an observer that is part of the simulation read anything.
    fn give_turns(&mut self, cascade: &mut Cascade) -> bool {
        let (mut next, mut has_read, mut is_quiet) = (0, false, true);
        while let Some(index) = self.systems.events.observers.first_from(next) {
            next = index + 1;
            let node = self.systems.node(index);
            if !node.is_enabled {
                is_quiet &= !node.is_started;
                self.stop(index);
                continue;
            } else if cascade.is_settled && !node.is_left_out {
                is_quiet = false;
                continue;
            }
            let mut unread = smallvec::SmallVec::<[_; 4]>::new();
            for (inbox, world) in self.systems.events.inboxes[&index].with_worlds(self) {
                let count = inbox.count(world);
                unread.extend((count > 0).then(|| (inbox.name().clone(), count)));
            }
            let is_left_out = node.is_left_out;
            is_quiet &= unread.is_empty();
            if !unread.is_empty() && self.run_observer(index) && !is_left_out {
                has_read = true;
                unread.iter().for_each(|(topic, count)| cascade.note(Some(index), topic, *count));
            }
        }
        self.systems.events.observers.is_quiet.set(is_quiet);
        has_read
    }

    /// Gives an observer its turn, and plays its commands even if it panics. Returns whether it
    /// read anything, which an unmet condition or a missing parameter prevents.
    fn run_observer(&mut self, index: usize) -> bool {
        let running = Running::of(self.systems.node(index));
        // Creating all new systems here would run their hooks in the middle of the set-up.
        let create = |world: &mut Self, index| {
            if world.systems.uncreated.remove(index)
                && let Err((system, error)) = world.create(index)
            {
                world.report(Report::System { system, error });
            }
        };
        if !self.systems.uncreated.is_empty() {
            self.for_conditions(index, create);
            create(self, index);
        }
        self.systems.events.observers.has_read = false;
        let outer = self.queues.end_of_tick.replace(QueueId::ONE_OFF);
        self.finally(
            |world| world.update_node(index),
            |world| {
                world.queues.end_of_tick = outer;
                if !world.queues.is_empty(QueueId::ONE_OFF) {
                    world.finally(
                        |world| world.then_complete_jobs(|_| {}),
                        |world| world.play_own_commands(running, QueueId::ONE_OFF),
                    );
                }
            },
        );
        self.systems.events.observers.has_read
    }

    /// Drops what the members of an endless cascade have yet to read, and reports them.
    #[cold]
    fn cut_short(&mut self, cascade: &Cascade) {
        self.flush_events();
        let (table, mut names) = (&self.systems.events, Vec::new());
        table.observers.travellers.iter().for_each(|traveller| traveller.inbox.restore(None));
        let mut system = "observers";
        for (observer, topic) in cascade.members.iter().rev() {
            let Some((index, node)) = observer.and_then(|at| Some((at, self.systems.get(at)?)))
            else {
                names.push(format!("`{topic}`"));
                continue;
            };
            let read = table.inboxes_of(index).iter().filter(|inbox| inbox.name() == topic);
            read.for_each(|inbox| inbox.restore(None));
            names.push(format!("`{}` reading `{topic}`", node.name));
            system = node.name;
        }
        names.reverse();
        let reason = format!(
            "a cascade of observers had not ended after {} rounds, so what it had left to read was \
             dropped; it consists of {}\n\
             help: an observer must stop causing what it reads, as by changing only what differs",
            cascade.rounds,
            names.join(", "),
        );
        self.report(Report::System { system, error: Error::Refused { reason }.into() });
    }
}
