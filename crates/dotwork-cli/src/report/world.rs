//! A whole world in brief, as text or JSON.

use std::fmt::{self, Display, Formatter};
use std::time::Duration;

use dotwork_describe::JsonString;
use dotwork_ecs::observe::{QueryRole, QueryView, SystemKind, SystemView, systems};
use dotwork_ecs::{ComponentType, World};

use super::storage::{ArchetypeView, TypeView, archetypes, component_types};

/// The time that a system takes in a frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SystemTime {
    /// In its own code or playback, with its waits and the jobs that it ran meanwhile.
    pub main: Duration,
    /// In its jobs otherwise, summed over threads. The jobs of a fused run get equal shares of it.
    pub jobs: Duration,
}

/// Has measured the systems of a world, as the inspector's `Profiler` does.
pub trait SystemTimes {
    /// The time of the systems with this name.
    fn time_of(&self, system: &str) -> SystemTime;
}

/// A world's systems, archetypes and component types. It displays as text.
///
/// ```
/// # use dotwork_ecs::World;
/// # use dotwork_cli::report::WorldReport;
/// let mut world = World::new();
/// world.spawn(dotwork_assets::Name::new("Door"));
/// let report = WorldReport::of(&world);
/// assert!(report.to_string().starts_with("Frame 0: 1 entities"));
/// assert!(report.to_json().contains(r#""types": ["Name"]"#));
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WorldReport {
    /// The world's tick.
    pub frame: u64,
    /// As [`World::entity_count`] has it.
    pub entities: usize,
    /// In the order that they run.
    pub systems: Vec<SystemView>,
    /// The time of each of `systems`, if it was measured.
    pub times: Option<Vec<SystemTime>>,
    /// In the order that queries visit them.
    pub archetypes: Vec<ArchetypeView>,
    /// By name.
    pub components: Vec<TypeView>,
}

impl WorldReport {
    /// The report of a world as it is now.
    pub fn of(world: &World) -> Self {
        Self {
            frame: world.time().tick(),
            entities: world.entity_count(),
            systems: systems(world),
            times: None,
            archetypes: archetypes(world),
            components: component_types(world),
        }
    }

    /// Adds the time of each system.
    #[must_use]
    pub fn with_times(mut self, profiler: &dyn SystemTimes) -> Self {
        self.times = Some(self.systems.iter().map(|of| profiler.time_of(of.name)).collect());
        self
    }

    /// The report as one JSON object, with a line for each system, archetype and type.
    pub fn to_json(&self) -> String {
        let lines = |items: Vec<String>| format!("[\n{}\n]", items.join(",\n"));
        let systems = (0..self.systems.len()).map(|index| self.system_json(index));
        format!(
            "{{\"frame\": {}, \"entities\": {}, \"bytes\": {},\n\"systems\": {},\n\
             \"archetypes\": {},\n\"components\": {}}}\n",
            self.frame,
            self.entities,
            self.bytes(),
            lines(systems.collect()),
            lines(self.archetypes.iter().map(archetype_json).collect()),
            lines(self.components.iter().map(type_json).collect()),
        )
    }

    fn bytes(&self) -> usize {
        self.archetypes.iter().map(|archetype| archetype.bytes).sum()
    }

    /// The milliseconds of a system on the main thread, and in jobs.
    fn time(&self, index: usize) -> Option<[f64; 2]> {
        let time = self.times.as_ref()?.get(index)?;
        Some([time.main, time.jobs].map(|time| time.as_secs_f64() * 1e3))
    }

    fn system_json(&self, index: usize) -> String {
        let system = &self.systems[index];
        let group = self.systems.iter().find(|other| Some(other.id) == system.group);
        let kind = match system.kind {
            SystemKind::Group => "group",
            SystemKind::Observer => "observer",
            SystemKind::Playback => "playback",
            _ => "code",
        };
        let time = self.time(index).map_or(String::new(), |[main, jobs]| {
            format!(r#", "main_ms": {main:.6}, "jobs_ms": {jobs:.6}"#)
        });
        format!(
            "{{\"name\": {}, \"kind\": \"{kind}\", \"group\": {}, \"enabled\": {}, \
             \"entities\": {}, \"idle\": {}, \"failure\": {}{time}, \"queries\": {}}}",
            JsonString(system.name),
            optional(group.map(|group| group.name)),
            system.is_enabled,
            system.entities,
            optional(system.idle.as_ref()),
            optional(system.failure.as_ref()),
            array(system.queries.iter().map(query_json)),
        )
    }

    fn write_system(&self, index: usize, f: &mut Formatter) -> fmt::Result {
        let system = &self.systems[index];
        let has_queries = system.queries.iter().any(|query| query.role == QueryRole::Query);
        let entities = if has_queries { system.entities.to_string() } else { String::new() };
        write!(f, "{entities:>10}")?;
        if let Some([main, jobs]) = self.time(index) {
            write!(f, " {main:>9.3} {jobs:>9.3}")?;
        }
        write!(f, "  {:indent$}{}", "", one_line(system.name), indent = 2 * system.depth)?;
        match (&system.idle, &system.failure) {
            (Some(idle), _) => writeln!(f, " (idle: {})", one_line(idle)),
            (None, Some(failure)) => writeln!(f, " (failed: {})", one_line(failure)),
            (None, None) => writeln!(f),
        }
    }
}

impl Display for WorldReport {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (frame, entities, archetypes) = (self.frame, self.entities, self.archetypes.len());
        let bytes = self.bytes();
        writeln!(f, "Frame {frame}: {entities} entities, {archetypes} archetypes, {bytes} bytes")?;

        let times = if self.times.is_some() { "   Main ms   Jobs ms" } else { "" };
        writeln!(f, "\n  Entities{times}  System")?;
        (0..self.systems.len()).try_for_each(|index| self.write_system(index, f))?;

        writeln!(f, "\n  Entities   Chunks  Full        Bytes  Archetype")?;
        for view @ ArchetypeView { entities, chunks, bytes, .. } in &self.archetypes {
            let names: Vec<_> = view.types.iter().map(one_line).collect();
            let (fill, names) = (view.fill() * 100.0, names.join(", "));
            let note = if view.is_remnant { " destroyed" } else { "" };
            writeln!(f, "{entities:>10} {chunks:>8} {fill:>4.0}% {bytes:>12}  ({names}){note}")?;
        }

        writeln!(f, "\n  Entities     Size        Bytes  Kind     Component")?;
        for TypeView { component, kind, size, entities, bytes, .. } in &self.components {
            write!(f, "{entities:>10} {size:>8} {bytes:>12}  {kind:<8} {}", one_line(component))?;
            let enableable = if component.is_enableable() { ", enableable" } else { "" };
            writeln!(f, "{enableable}{}", if component.is_cleanup() { ", cleanup" } else { "" })?;
        }
        Ok(())
    }
}

fn query_json(query: &QueryView) -> String {
    let role = match query.role {
        QueryRole::Lookup => "lookup",
        QueryRole::Requirement => "requirement",
        _ => "query",
    };
    format!(
        r#"{{"role": "{role}", "text": {}, "reads": {}, "writes": {}, "entities": {}}}"#,
        JsonString(&query.text),
        names(&query.reads),
        names(&query.writes),
        query.entities,
    )
}

fn archetype_json(view: &ArchetypeView) -> String {
    let ArchetypeView { entities, chunks, rows_per_chunk, bytes, is_remnant, .. } = view;
    format!(
        "{{\"types\": {}, \"entities\": {entities}, \"chunks\": {chunks}, \
         \"rows_per_chunk\": {rows_per_chunk}, \"bytes\": {bytes}, \"remnant\": {is_remnant}}}",
        names(&view.types),
    )
}

fn type_json(view: &TypeView) -> String {
    let TypeView { component, kind, size, entities, bytes, .. } = view;
    format!(
        "{{\"name\": {}, \"kind\": \"{kind}\", \"enableable\": {}, \"cleanup\": {}, \
         \"size\": {size}, \"entities\": {entities}, \"bytes\": {bytes}}}",
        JsonString(component.name()),
        component.is_enableable(),
        component.is_cleanup(),
    )
}

fn names(types: &[ComponentType]) -> String {
    array(types.iter().map(|component| JsonString(component.name()).to_string()))
}

fn array(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", items.collect::<Vec<_>>().join(", "))
}

fn optional(text: Option<impl Display>) -> String {
    text.map_or("null".into(), |text| JsonString(&text.to_string()).to_string())
}

/// A user's text must neither break the table nor steer a terminal.
fn one_line(text: impl Display) -> String {
    text.to_string().replace(char::is_control, " ")
}
