//! `Indexed` in scene files.

use dotwork_bake::{Authoring, Bake, Baker, Baking, Gizmo, TransformUsage};
use dotwork_ecs::Result;
use dotwork_graphics::Color;

use super::Indexed;
use crate::item::SpatialLayers;

/// Lets scene files hold `Indexed`.
///
/// ```
/// # use dotwork_bake::{Baking, SceneSource};
/// # use dotwork_spatial::*;
/// let text = "object = [{ name = 'Well', Indexed = { radius = 2 } }]";
/// let mut world = spatial_bakers(Baking::new()).bake(&SceneSource::text("well.toml", text))?.world;
/// assert_eq!(*world.query::<&Indexed>().single()?, Indexed::sphere(2.0));
/// # Ok::<(), dotwork_ecs::Failure>(())
/// ```
pub fn spatial_bakers(baking: Baking) -> Baking {
    baking.authoring::<IndexedAuthoring>().gizmo(draw_sphere)
}

/// Puts the object into the shared spatial index, where systems can search for it.
#[derive(Authoring)]
#[authoring(name = "Indexed")]
struct IndexedAuthoring {
    /// The radius of its sphere in metres, whatever its scale. At 0 it is a point.
    #[authoring(default, range = 0.0..)]
    radius: f32,
    /// The layers that it is in.
    #[authoring(default = vec![0], range = 0..=31)]
    layers: Vec<u8>,
}

impl Bake for IndexedAuthoring {
    fn bake(&self, baker: &mut Baker) -> Result {
        let each = self.layers.iter().map(|&layer| SpatialLayers::only(layer));
        let layers = each.fold(SpatialLayers::NONE, |all, layer| all | layer);
        let entity = baker.entity(TransformUsage::Renderable);
        baker.add(entity, Indexed { radius: self.radius, layers })
    }
}

fn draw_sphere(indexed: &IndexedAuthoring, gizmo: &mut Gizmo) {
    gizmo.lines.sphere(gizmo.position(), indexed.radius, Color::YELLOW);
}
