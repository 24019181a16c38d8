//! The samples' scene files. The program reads them from the source tree, so that they can be edited
//! while it runs, and holds a copy of each for when it has been moved to another machine.

use std::path::{Path, PathBuf};

use dotwork::bake::SceneSource;

macro_rules! with_texts {
    ($($file:literal)*) => { &[$(($file, include_str!(concat!("../scenes/", $file)))),*] };
}

/// Each file in `scenes/`, with its text.
pub const FILES: &[(&str, &str)] = with_texts! {
    "boids.toml" "chunks.toml" "city.toml" "colors.toml" "crowd.toml" "groups.toml"
    "marching.toml" "playground.toml"
    "prefabs.toml" "prefabs/barracks.toml" "prefabs/cube.toml" "prefabs/keep.toml"
    "prefabs/flag.toml" "prefabs/minion.toml" "prefabs/pillar.toml" "prefabs/shield.toml"
    "prefabs/snowman.toml" "prefabs/soldier.toml" "prefabs/spear.toml" "prefabs/stage.toml"
    "prefabs/sword.toml" "prefabs/windmill.toml" "respawn.toml" "rollback.toml"
    "rotate.toml" "scatter.toml" "shooter.toml" "shooter/bomb.toml" "shooter/brute.toml" "shooter/bullet.toml"
    "shooter/crate.toml" "shooter/explosion.toml" "shooter/gate.toml" "shooter/medkit.toml"
    "shooter/pillar.toml" "shooter/player.toml" "shooter/runner.toml" "shooter/wall.toml"
    "spline.toml" "squads.toml" "towers.toml" "wave-objects.toml" "wave.toml" "waypoints.toml"
};

/// Where a file of `scenes/` was when the program was built.
pub fn path(file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("scenes").join(file)
}

/// A scene from the source tree if that is still there, and otherwise the program's own copy.
pub fn find(file: &str) -> SceneSource {
    if path(file).is_file() { SceneSource::file(path(file)) } else { built_in(file) }
}

/// The program's own copy of a scene.
pub fn built_in(file: &str) -> SceneSource {
    FILES.iter().fold(SceneSource::file(file), |all, (name, text)| all.with_file(name, text))
}
