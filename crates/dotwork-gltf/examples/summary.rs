//! Bakes scenes or models with the built-in bakers, and says what each holds.
//!
//! `cargo run -p dotwork-gltf --example summary -- FILE...`

use dotwork_bake::{Baking, SceneSource};
use dotwork_ecs::Result;
use dotwork_gltf as _;
use dotwork_graphics::{Camera, DrawTable, Drawn, Graphics, Light};

fn main() -> Result {
    for path in std::env::args().skip(1) {
        let mut world = Baking::new().bake(&SceneSource::file(&path))?.world;
        let (graphics, mut triangles) = (Graphics::default(), 0);
        for (drawn, table) in world.query::<(&Drawn, &DrawTable)>() {
            triangles += graphics.mesh(drawn.mesh, Some(table)).map_or(0, |m| m.triangle_count());
        }
        let cameras = world.query::<&Camera>().count();
        let lights = world.query::<&Light>().count();
        let (entities, hash) = (world.entity_count(), world.state_hash()?);
        println!(
            "{entities} entities, {triangles} triangles, {cameras} cameras, {lights} lights, hash {hash:016x}"
        );
    }
    Ok(())
}
