//! Every name in the guides' `dotwork` columns exists. Their Rust blocks are doctests.

use std::fmt::Write;

use dotwork::Options;
use dotwork::clap::CommandFactory;

use super::compiler::{Outcome, Project, passes};

const GUIDES: [&str; 2] = [
    include_str!("../../../../../docs/from-unity.md"),
    include_str!("../../../../../docs/from-bevy.md"),
];

/// The code spans in the last column of each table that is headed `dotwork`.
fn names(guide: &str) -> impl Iterator<Item = &str> {
    let rows = guide
        .split("| dotwork |\n")
        .skip(1)
        .flat_map(|table| table.lines().take_while(|line| line.starts_with('|')));
    rows.flat_map(|row| row.rsplit('|').nth(1).unwrap().split('`').skip(1).step_by(2))
}

/// Attributes are put to use. Paths become links, which rustdoc resolves down to methods.
fn resolve<'a>(names: impl Iterator<Item = &'a str>) -> Outcome {
    let mut source = String::from(
        "use dotwork::prelude::*; use dotwork::{bake, ecs, jobs, navigation, physics, scene, transform};\n",
    );
    for (number, name) in names.enumerate() {
        let (others, item) =
            ("Clone, Default, PartialEq, Eq, Hash", format!("pub struct Item{number}"));
        let is_path = name.chars().all(|c| c.is_alphanumeric() || "_:<>".contains(c));
        let code = if let Some(flag) = name.strip_prefix("--") {
            if !Options::command().get_arguments().any(|known| known.get_long() == Some(flag)) {
                return Err(format!("there is no flag {name}"));
            }
            continue;
        } else if name.starts_with("#[component(relationship") {
            format!("#[derive(Component, Clone)] {name} {item}(Entity);")
        } else if name.starts_with("#[event") {
            format!("#[derive(Event, Clone)] {name} {item}(u8);")
        } else if name.starts_with("#[component") {
            format!("#[derive(Component, {others})] {name} {item}(u8);")
        } else if name.starts_with("#[buffer") {
            format!("#[derive(BufferElement)] {name} {item}(u8);")
        } else if name == "#[simd]" {
            format!("{name} fn item{number}() {{}}")
        } else if name == "#[derive(QueryData)]" {
            format!("{name} {item} {{ entity: Entity }}")
        } else if name.starts_with("#[") {
            format!("{name} {item} {{ field: u8 }}")
        } else if is_path {
            format!("/// [`{name}`]\n{item};")
        } else {
            return Err(format!("`{name}` is no path, flag or attribute, so it cannot be checked"));
        };
        writeln!(source, "{code}").unwrap();
    }
    Project::new("guides").compile("rustdoc", &source, &["-Drustdoc::broken_intra_doc_links"])
}

#[test]
fn the_names_on_our_side_are_real() {
    let names = GUIDES.map(|guide| names(guide).collect::<Vec<_>>());
    assert!(names[0].len() > 200 && names[1].len() > 40, "a table was missed");
    passes(resolve(names.into_iter().flatten()));
    assert!(resolve(["World::create_entity"].into_iter()).unwrap_err().contains("create_entity"));
}
