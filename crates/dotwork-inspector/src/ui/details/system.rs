//! One system: why it did not run, its queries, and the entities that they match.

use dotwork_ecs::SystemId;
use egui::{Label, RichText, Ui};

use super::{counted_section, entity_list, fact, heading, link_section, scrolled, subtitle};
use crate::model::{self, QueryRole, QueryView, SystemKind};
use crate::ui::context::{Link, PanelContext};
use crate::ui::{systems, theme, widgets};

pub(super) fn show(ui: &mut Ui, cx: &mut PanelContext<'_>, id: SystemId) {
    let all = model::systems(cx.world);
    let Some(system) = all.iter().find(|system| system.id == id) else {
        heading(ui, cx, "System");
        return widgets::note(ui, "It has been removed.");
    };
    heading(ui, cx, system.name);
    let kind = match system.kind {
        SystemKind::Group => "Group",
        SystemKind::Observer => "Observer",
        SystemKind::Playback => "Playback of commands",
        _ => "System",
    };
    let links = vec![
        ("Its profile", Link::ProfileOfSystem(system.name.to_string())),
        ("Its journal", Link::JournalOfText(system.name.to_string())),
    ];
    subtitle(ui, cx, kind, links);
    scrolled(ui, "system", |ui| {
        systems::switch(ui, cx, system, "Switched on");
        if let Some(idle) = &system.idle {
            let text = widgets::sentence(&format!("It did not run: {idle}"), theme::WARNING);
            ui.add(Label::new(text).wrap());
        }
        if let Some(failure) = &system.failure {
            ui.add(Label::new(RichText::new(failure).color(theme::ERROR)).wrap());
        }
        if let Some(group) = all.iter().find(|group| Some(group.id) == system.group) {
            widgets::field_row(ui, "Group", |ui| {
                cx.link(ui, group.name, || Link::System(group.id))
            });
        }
        let time = cx.probe.profiler.time_of(system.name);
        fact(ui, "Main thread", widgets::duration(time.main));
        fact(ui, "Jobs", widgets::duration(time.jobs));
        if system.is_left_out {
            widgets::note(ui, "It is left out of snapshots and the hash.");
        }
        ui.add_space(4.0);

        if system.kind == SystemKind::Group {
            let members = all.iter().filter(|member| member.group == Some(id));
            let members =
                members.map(|it| (it.name.to_string(), String::new(), Link::System(it.id)));
            link_section(ui, cx, "Members", members.collect());
        }
        for (index, view) in system.queries.iter().enumerate() {
            widgets::indented(ui, index, 0.0, |ui| query(ui, cx, view));
        }
    });
}

fn query(ui: &mut Ui, cx: &mut PanelContext<'_>, query: &QueryView) {
    let role = match query.role {
        QueryRole::Lookup => "Lookup",
        QueryRole::Requirement => "Requirement",
        _ => "Query",
    };
    counted_section(ui, role, widgets::counted(query.entities, "entity", "entities"), |ui| {
        ui.add(Label::new(RichText::new(&query.text).monospace()).wrap());
        cx.component_links(ui, "Writes", &query.writes);
        cx.component_links(ui, "Reads", &query.reads);
        if query.is_filtered {
            widgets::note(ui, "Its filters may pass over some of these entities.");
        }
        if query.entities == 0 {
            return widgets::note(ui, "No entity matches.");
        }
        entity_list(ui, cx, &query.archetypes, query.entities);
    });
}
