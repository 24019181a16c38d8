//! The uniforms of a frame.

use bytemuck::{Pod, Zeroable};
use dotwork_graphics::{DebugLine, Environment, Projection, View};
use dotwork_math::Aabb;

use super::cascades::{MAX_CASCADES, depth_range};
use super::lights::Lighting;
use super::{FramePlan, clip_from_eye};

/// See `DwFrame` in `shaders/common.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Uniforms {
    pub clip_from_eye: [f32; 16],
    eye: [f32; 4],
    forward: [f32; 4],
    to_sun: [f32; 4],
    sun_color: [f32; 4],
    ambient: [f32; 4],
    fog: [f32; 4],
    pub cascades: [[f32; 16]; MAX_CASCADES],
    cascade_ends: [f32; MAX_CASCADES],
    cascade_texels: [f32; MAX_CASCADES],
    shadow_fade: [f32; 4],
    counts: [u32; 4],
}

impl Uniforms {
    pub fn new(
        view: &View,
        plan: &FramePlan,
        lighting: &Lighting,
        environment: &Environment,
        lines: &[DebugLine],
        time: f32,
    ) -> Self {
        let is_orthographic = matches!(view.camera.projection, Projection::Orthographic { .. });
        let fitted =
            if is_orthographic { fit_depth_range(view, plan.visible_bounds, lines) } else { *view };
        let fog = environment.fog.map_or(0.0, |distance| distance.max(1e-6).recip());
        let fade_end = plan.cascades.fade_end.unwrap_or(1e30);
        let mut uniforms = Self {
            clip_from_eye: clip_from_eye(&fitted).to_cols_array(),
            eye: view.position().extend(time).into(),
            forward: view.forward().extend(is_orthographic.into()).into(),
            to_sun: lighting.to_sun.extend(0.0).into(),
            sun_color: lighting.sun_color.extend(0.0).into(),
            ambient: environment.ambient.to_array(),
            fog: environment.background.with_alpha(fog).to_array(),
            cascade_ends: [f32::MAX; MAX_CASCADES],
            shadow_fade: [fade_end, 5.0 / fade_end, 0.0, 0.0],
            counts: [plan.cascades.maps.len() as u32, 0, 0, 0],
            ..Self::zeroed()
        };
        for (index, cascade) in plan.cascades.maps.iter().enumerate() {
            uniforms.cascades[index] = cascade.clip_from_eye.to_cols_array();
            uniforms.cascade_ends[index] = cascade.end + cascade.texel;
            uniforms.cascade_texels[index] = cascade.texel;
        }
        uniforms
    }
}

/// Narrows an orthographic view to the depths that are in use, because its depth precision is
/// spread evenly over its whole range.
fn fit_depth_range(view: &View, visible: Aabb, lines: &[DebugLine]) -> View {
    let all = lines.iter().fold(visible, |all, line| all.including(line.from).including(line.to));
    let (near, far) = depth_range(view, all);
    let margin = (far - near) * 0.01 + view.half_size_at(1.0).y * 0.01 + far.abs() * 1e-5;
    let (near, far) = ((near - margin).max(view.camera.near), (far + margin).min(view.far()));
    let mut tight = *view;
    if !all.is_empty() && near < far {
        (tight.camera.near, tight.camera.far) = (near, Some(far));
    }
    tight
}
