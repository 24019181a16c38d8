//! Planning a frame on the CPU: what each pass draws.

mod cascades;
mod cull;
mod lights;
mod lists;
mod tiles;
mod uniforms;

use dotwork_graphics::{Projection, View};
use dotwork_jobs::Pool;
use dotwork_math::glam::Mat4;
use dotwork_math::{Aabb, Vec3};

use self::cascades::Cascades;
pub use self::cascades::MAX_CASCADES;
pub use self::cull::passes_view_filters;
use self::cull::{cull, culling_frustum};
pub use self::lights::Lighting;
use self::lists::ListBuilder;
pub use self::lists::{Draw, InstanceList};
pub use self::uniforms::Uniforms;
use crate::error::Error;
use crate::scene::Scene;
use crate::settings::{Counters, Settings};

/// Everything that a plan depends on. The plan is reused while these stay the same.
#[derive(Clone, Copy, PartialEq)]
pub struct PlanInputs {
    pub scene_revision: u64,
    pub view: View,
    /// `None` if there are no shadows.
    pub to_sun: Option<Vec3>,
}

#[derive(Default)]
pub struct FramePlan {
    pub inputs: Option<PlanInputs>,
    pub draws: Vec<Draw>,
    /// The draws for each cascade.
    pub shadow_draws: Vec<Vec<Draw>>,
    pub lists: Vec<InstanceList>,
    /// Whether the device has the lists.
    pub is_uploaded: bool,
    pub counters: Counters,
    cascades: Cascades,
    /// The box around the chunks that the camera sees.
    visible_bounds: Aabb,
}

impl FramePlan {
    pub fn new(pool: &Pool, scene: &Scene, inputs: PlanInputs, settings: &Settings) -> Self {
        let view = &inputs.view;
        let mut lists = ListBuilder::new(settings.buffer_limit);
        let mut chunks: Vec<_> = scene.chunks().collect();
        let (entities, chunk_count) = (chunks.iter().map(|chunk| chunk.shown).sum(), chunks.len());

        chunks.retain(|chunk| passes_view_filters(chunk, view));
        let (visible, mut tested) =
            cull(pool, &chunks, view, &culling_frustum(&clip_from_eye(view), view.position()));
        let draws = lists.for_camera(pool, &visible, view);

        chunks.retain(|chunk| chunk.settings.casts_shadows);
        let fit = |to_sun| cascades::fit(view, to_sun, &visible, &chunks, settings);
        let cascades = inputs.to_sun.map(fit).unwrap_or_default();
        let mut shadow_draws = Vec::new();
        for map in &cascades.maps {
            let (casters, count) =
                cull(pool, &chunks, view, &culling_frustum(&map.clip_from_eye, view.position()));
            tested += count;
            shadow_draws.push(lists.for_shadows(&casters));
        }

        let triangles = |draw: &Draw| {
            draw.instances.len() as u64 * draw.part.geometry.submesh().triangles.len() as u64
        };
        let counters = Counters {
            entities,
            chunks: chunk_count,
            visible: visible.iter().map(|one| one.rows.len()).sum(),
            tested,
            draws: draws.len(),
            triangles: draws.iter().map(triangles).sum(),
            shadow_passes: shadow_draws.len(),
            shadow_draws: shadow_draws.iter().map(Vec::len).sum(),
            ..Counters::default()
        };
        Self {
            inputs: Some(inputs),
            draws,
            shadow_draws,
            lists: lists.all,
            is_uploaded: false,
            counters,
            cascades,
            visible_bounds: visible
                .iter()
                .fold(Aabb::EMPTY, |all, one| all.union(one.chunk.bounds.whole)),
        }
    }
}

/// The matrix to clip space from a space with the world's axes and the camera at its origin.
fn clip_from_eye(view: &View) -> Mat4 {
    view.view_to_clip() * Mat4::from_mat3(view.axes().transpose())
}

pub fn check(view: &View) -> Result<(), Error> {
    let near = view.camera.near;
    let reason = match view.camera.projection {
        _ if !view.placement.is_finite() => "the camera's place is not a finite number",
        Projection::Perspective { vertical_fov: angle }
            if !(angle > 0.0 && angle < std::f32::consts::PI) =>
        {
            "the camera's field of view must lie between 0 and 180 degrees"
        }
        Projection::Perspective { .. } if near <= 0.0 => "the camera's `near` must be above 0",
        Projection::Orthographic { height } if height <= 0.0 => {
            "the camera's height must be above 0"
        }
        _ if view.far() <= near => "the camera's `far` must be beyond its `near`",
        _ if !clip_from_eye(view).is_finite() => "the camera's projection is not a finite number",
        _ => return Ok(()),
    };
    Err(Error::View { reason })
}
