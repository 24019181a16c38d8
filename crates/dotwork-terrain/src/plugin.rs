//! Terrain in an app.

use dotwork_app::{App, Stage};

use crate::draw::{self, Drawings, TerrainSurface};
use crate::terrain::Terrain;

/// All components of terrain, as a tuple for registering the types that a file may hold.
pub type TerrainComponents = (Terrain, TerrainSurface);

/// Terrain, for an [`App`].
pub trait AppTerrain {
    /// Draws each [`Terrain`], and lets scenes hold them. Physics and navigation call this too, and
    /// a second call does nothing.
    fn terrain(self) -> Self;
}

impl AppTerrain for App {
    fn terrain(self) -> Self {
        let app = self.stored::<TerrainComponents>().change(|app| {
            if app.state::<Drawings>().is_err() {
                app.on(Stage::BeforePicture, draw::update);
            }
            Ok(())
        });
        #[cfg(feature = "bake")]
        let app = dotwork_bake::AppBaking::baking(app, crate::terrain_bakers);
        app.configure(|drawings: Drawings| drawings)
    }
}
