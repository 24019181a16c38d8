//! Lines that show an authoring component in the scene.

use std::fmt;

use dotwork_graphics::{Color, DebugLines};
use dotwork_math::{Affine3, Vec3};

use crate::authoring::builtin::{Light, LightKind};
use crate::authoring::field::references::ObjectRef;
use crate::session::records::Records;

/// What a gizmo draws with. See [`Baking::gizmo`](crate::Baking::gizmo).
pub struct Gizmo<'a> {
    /// The lines to add to, in world space.
    pub lines: &'a mut DebugLines,
    /// The object's world matrix, as authored.
    pub matrix: Affine3,
    pub(crate) records: &'a Records,
}

impl fmt::Debug for Gizmo<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Gizmo").field("matrix", &self.matrix).finish_non_exhaustive()
    }
}

impl Gizmo<'_> {
    /// The object's position in the world, as authored.
    pub fn position(&self) -> Vec3 {
        self.matrix.translation
    }

    /// The same for an object that the component refers to.
    pub fn position_of(&self, object: ObjectRef) -> Vec3 {
        let slot = self.records.find(object.id());
        slot.map_or(self.position(), |slot| self.records[slot].pose.matrix().translation)
    }
}

/// Draws a light's direction and range.
pub(crate) fn light(light: &Light, gizmo: &mut Gizmo<'_>) {
    let (from, reach) = (gizmo.position(), light.range.unwrap_or(2.0));
    let along = gizmo.matrix.transform_vector3(Vec3::NEG_Z).normalize_or(Vec3::NEG_Z);
    let (start, end) = match light.kind {
        LightKind::Point => return gizmo.lines.sphere(from, reach, Color::YELLOW),
        LightKind::Sun => ((0.3, 0.0), (0.3, 2.0)),
        LightKind::Spot { outer_angle, .. } => {
            let (sin, cos) = dotwork_math::sin_cos(outer_angle.to_radians());
            ((0.0, 0.0), (sin * reach, cos * reach))
        }
    };
    let (u, v) = along.any_orthonormal_pair();
    let rim = |(radius, distance): (f32, f32), side: Vec3| from + along * distance + side * radius;
    for side in [u, v, -u, -v] {
        gizmo.lines.line(rim(start, side), rim(end, side), Color::YELLOW);
    }
    let (radius, distance) = if start.0 > 0.0 { start } else { end };
    gizmo.lines.circle(from + along * distance, along, radius, Color::YELLOW);
}
