//! Playing commands, in batches where the result is that of playing them one by one.

use std::ops::Range;

use dotwork_describe::Entity;
use smallvec::SmallVec;

use super::command::{Command, Role};
use super::placeholder::Created;
use super::writer::CommandWriter;
use crate::bundle::{BundleType, Parts};
use crate::component::is_placeholder;
use crate::error::Error;
use crate::storage::{ArchetypeId, Edge, NEVER_CREATED, Storage};
use crate::world::{Report, World};

pub(super) struct CommandPlayer<'a> {
    world: &'a mut World,
    created: &'a mut Created,
    /// Whether the commands keep their values for another playback.
    keeps: bool,
    system: Option<&'static str>,
    count: usize,
    /// The failures are reported afterwards, so that the other commands play even if the world's
    /// policy is to panic.
    failures: &'a mut Vec<Report>,
    spawned: Vec<Entity>,
}

impl<'a> CommandPlayer<'a> {
    pub fn new(
        world: &'a mut World,
        created: &'a mut Created,
        keeps: bool,
        failures: &'a mut Vec<Report>,
    ) -> Self {
        let spawned = std::mem::take(&mut world.spawned);
        Self { world, created, keeps, system: None, count: 0, failures, spawned }
    }

    /// Ends the playback, and returns the number of commands.
    pub fn finish(self) -> usize {
        self.world.spawned = self.spawned;
        self.count
    }

    /// Plays the writers of one job.
    pub fn play_section(&mut self, writers: &mut [CommandWriter]) {
        if writers.iter().all(|writer| writer.keys.is_empty()) {
            let mut used = writers.iter_mut().filter(|it| !it.commands.is_empty()).peekable();
            while let Some(writer) = used.next() {
                let next = used.peek().into_iter().flat_map(|next| &next.commands);
                next.take(LOOKAHEAD + 1).for_each(|later| self.prefetch(later));
                self.play_range(writer, 0..writer.commands.len());
            }
        } else {
            let mut runs: Vec<_> = writers.iter().enumerate().flat_map(keyed_runs).collect();
            runs.sort_by_key(|run| run.0);
            runs.into_iter()
                .for_each(|(_, part, range)| self.play_range(&mut writers[part], range));
        }
    }

    fn play_range(&mut self, writer: &mut CommandWriter, range: Range<usize>) {
        self.system = writer.system;
        self.count += range.len();
        let outer = self.world.with_journal(|journal| journal.begin_commands(self.system));
        let mut commands = &mut writer.commands[range];
        while let [first, rest @ ..] = commands {
            if let Some(later) = rest.get(LOOKAHEAD) {
                self.prefetch(later);
            }
            let played = match first.action.role {
                Role::Despawn if !is_placeholder(first.target) => {
                    self.world.despawn(first.target);
                    1
                }
                Role::Spawn(bundle, _) if first.count > 1 || continues(first, bundle, rest) => {
                    self.play_spawns(commands, bundle)
                }
                _ => self.play_one(first),
            };
            commands = &mut commands[played..];
        }
        if let Some(outer) = outer {
            self.world.with_journal(|journal| journal.end_commands(outer));
        }
    }

    /// Starts to load where a command's target is. Targets come in the order of chunks, which is
    /// soon a random order in the table of entities.
    #[inline(always)]
    fn prefetch(&self, command: &Command) {
        if !is_placeholder(command.target) {
            self.world.storage().entities.locations().prefetch(command.target);
        }
    }

    #[inline]
    fn play_one(&mut self, command: &mut Command) -> usize {
        let target = match command.action.role {
            Role::Change | Role::Despawn | Role::Add(_) => self.created.resolve(command.target),
            Role::Bulk | Role::Create | Role::Spawn(..) => Some(Entity::NULL),
        };
        let result = match target {
            Some(target) => command.play(self.world, target, self.created, self.keeps),
            None => Err(Error::Placeholder { entity: command.target }),
        };
        match result {
            Ok(Some(entity)) => self.created.record(command.target, &[entity]),
            Ok(None) => {}
            Err(error) => self.fail(command, target, error),
        }
        1
    }

    #[cold]
    fn fail(&mut self, command: &mut Command, target: Option<Entity>, error: Error) {
        let has_target = matches!(command.action.role, Role::Change | Role::Despawn | Role::Add(_));
        if !self.world.is_due_to_destruction(&error) {
            self.failures.push(Report::Command {
                command: command.action.name,
                entity: has_target.then(|| target.unwrap_or(command.target)),
                system: self.system,
                location: command.location,
                error,
            });
        } else if matches!(command.action.role, Role::Create) {
            // The entity to instantiate is gone, so the commands that use the copy must be skipped
            // too.
            self.created.record(command.target, &[NEVER_CREATED]);
        }
        if !self.keeps {
            command.drop_value();
        }
    }

    /// Plays the spawn of `bundle` at the start of `commands`, together with what follows it if
    /// that can be done. Says how many of them it played.
    #[inline(never)]
    fn play_spawns(&mut self, commands: &mut [Command], bundle: &BundleType) -> usize {
        let storage = self.world.storage_mut();
        let edge = (!self.keeps).then(|| storage.after_add(ArchetypeId::EMPTY, bundle).ok());
        if let Some(edge) = edge.flatten() {
            let like = commands
                .iter()
                .take(if edge.parts.has_entities { 2 } else { SPAWN_RUN })
                .take_while(|it| is_spawn_of(it, bundle));
            let (like, is_run) = (like.count(), commands[0].count > 1);
            if !edge.parts.has_entities && (like > 1 || is_run) {
                self.spawn_like(&mut commands[..like], edge);
                self.count += self.spawned.len() - like;
                return like;
            }
            if like == 1
                && !is_run
                && let Some(played) = self.spawn_whole(commands, edge)
            {
                return played;
            }
        }
        if commands[0].count == 1 {
            return self.play_one(&mut commands[0]);
        }
        self.count += commands[0].count as usize - 1;
        commands[0].play_each(self.keeps, |single| _ = self.play_one(single));
        1
    }

    /// Plays `commands` as one batch. They must all spawn the bundle type whose edge is `edge`.
    #[expect(unsafe_code, reason = "hands recorded values over to the storage")]
    fn spawn_like(&mut self, commands: &mut [Command], edge: Edge) {
        let Role::Spawn(_, spawn_all) = commands[0].action.role else {
            unreachable!("it is a spawn")
        };
        self.spawned.clear();
        // SAFETY: the commands hold bundles of one type, to which the edge belongs.
        self.world.restructure(|storage| unsafe {
            spawn_all(storage, edge, commands, &mut self.spawned)
        });
        self.created.record(commands[0].target, &self.spawned);
    }

    /// Plays a spawn together with the `add` commands for that entity that follow it, by creating
    /// the entity in its final archetype. Returns how many commands it played.
    #[expect(unsafe_code, reason = "hands recorded values over to the storage")]
    fn spawn_whole(&mut self, commands: &mut [Command], first: Edge) -> Option<usize> {
        let storage = self.world.storage_mut();
        let (placeholder, entity) = (commands[0].target, storage.entities.upcoming());
        let (mut of, mut bundles) = (ArchetypeId::EMPTY, SmallVec::<[&Parts; 8]>::new());
        for command in commands.iter_mut() {
            let is_first = bundles.is_empty();
            let edge = match command.action.role {
                _ if is_first => Some(first),
                Role::Add(bundle) if command.target == placeholder && can_pass(storage, of) => {
                    storage.after_add(of, bundle).ok()
                }
                _ => None,
            };
            // With chunk components, links, or a type that is given twice or required, the result
            // depends on the archetypes in between, so those commands are not merged.
            let types = |of| storage.archetype(of).types.len();
            let is_plain = |edge: &Edge| {
                let only_adds = types(edge.to) == types(of) + edge.parts.list.len();
                only_adds
                    && edge.parts.required.is_empty()
                    && !storage.archetype(edge.to).has_chunk_values
                    && !edge.parts.has_links
            };
            let Some(edge) = edge.filter(is_plain) else { break };
            if edge.parts.has_entities {
                let resolve = |handle| match handle == placeholder && !is_first {
                    true => Some(entity),
                    false => self.created.resolve(handle),
                };
                let mut is_resolved = true;
                command.map_entities(&mut |handle| {
                    is_resolved &= resolve(handle).is_some();
                    handle
                });
                if !is_resolved {
                    break;
                }
                command.map_entities(&mut |handle| resolve(handle).unwrap_or(handle));
            }
            if !is_first {
                storage.pass_through(of);
            }
            of = edge.to;
            bundles.push(edge.parts);
        }
        if bundles.is_empty() {
            return None;
        }
        let mut values = SmallVec::<[_; 16]>::new();
        for (parts, command) in bundles.iter().zip(commands) {
            values.extend(parts.values(command.take_value().as_ptr()));
        }
        // SAFETY: the bundles' types are distinct and are those of `of`. Their commands gave them up.
        self.created.record(placeholder, &[unsafe { storage.spawn(of, values.iter().copied()) }]);
        storage.finish_change();
        Some(bundles.len())
    }
}

fn is_spawn_of(command: &Command, bundle: &BundleType) -> bool {
    matches!(command.action.role, Role::Spawn(other, _) if other.key == bundle.key)
}

/// Whether the commands after a spawn start with another like it, or with one for its entity.
#[inline]
fn continues(spawn: &Command, bundle: &BundleType, later: &[Command]) -> bool {
    later.first().is_some_and(|next| next.target == spawn.target || is_spawn_of(next, bundle))
}

/// Whether `pass_through` can tell which chunk of `of` a new entity would have marked as changed.
fn can_pass(storage: &Storage, of: ArchetypeId) -> bool {
    !storage.archetype(of).has_shared || storage.archetype(of).chunks.is_empty()
}

/// How many commands ahead the place of an entity is loaded.
const LOOKAHEAD: usize = 8;

/// Spawns are played in pieces of this many commands, so that those are still in cache.
const SPAWN_RUN: usize = 2048;

/// The ranges of a writer's commands that have one sort key, each with that key and `part`.
pub(super) fn keyed_runs(
    (part, writer): (usize, &CommandWriter),
) -> impl Iterator<Item = (u64, usize, Range<usize>)> {
    let starts = [(0, 0)].into_iter().chain(writer.keys.iter().copied());
    let ends = writer.keys.iter().map(|key| key.0).chain([writer.commands.len()]);
    let runs = starts.zip(ends).map(move |((start, key), end)| (key, part, start..end));
    runs.filter(|run| !run.2.is_empty())
}
