//! The derives find the library however a crate depends on it.

use super::compiler::{Project, library, passes};

const DERIVES: &str = "
    #[derive(Component)] struct Health(u32);
    #[derive(BufferElement)] struct Target(Entity);
    #[derive(QueryData)] struct Mortal<'a> { health: &'a Health }
    #[derive(Group)] struct Phase<T>(T);
    #[derive(PlaybackPoint)] struct Midway;
";

#[test]
fn a_game_may_rename_dotwork() {
    let more =
        "#[derive(Authoring, Describe)] struct Door; #[blob] struct Curve { keys: Vec<f32> }";
    let source = format!("use engine::prelude::*; {DERIVES} {more}");
    passes(Project::renaming("renamed", "engine").check(&source));
}

#[test]
fn a_plugin_may_depend_on_the_ecs_alone() {
    let ecs = library("dotwork-ecs", "use dotwork_ecs::World;");
    let plugin = Project::depending_on("plugin", "dotwork_ecs", "dotwork-ecs", &ecs);
    passes(plugin.check(&format!("use dotwork_ecs::*; {DERIVES}")));
}
