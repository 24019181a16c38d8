//! The debug view `vehicles`.

use dotwork_ecs::{Query, ResMut, Sim, With};
use dotwork_graphics::{Color, DebugLines};
use dotwork_math::{Quat, Vec3};
use dotwork_transform::LocalTransform;

use super::{Vehicle, Wheels};

/// Draws each wheel with a spoke, in green while it grips, red while it slides and white in the air.
/// Its travel is blue, and the ground's force is a yellow line of up to two radii.
pub(super) fn draw_vehicles(
    vehicles: Sim<Query<(&LocalTransform, &Wheels), With<Vehicle>>>,
    mut lines: ResMut<DebugLines>,
) {
    for (vehicle, wheels) in vehicles.iter() {
        let grounds = wheels.iter().filter_map(|wheel| wheel.state.ground);
        let strongest = grounds.map(|ground| ground.force.length()).fold(1e-6, dotwork_math::max);
        for wheel in wheels.iter() {
            let (center, steering) = wheel.pose();
            let (center, radius) = (vehicle.transform_point(center), wheel.radius * vehicle.scale);
            let rotation = vehicle.rotation * steering * Quat::from_rotation_x(wheel.state.roll);
            let color = wheel.state.ground.map_or(Color::WHITE, |ground| {
                if ground.skid > 0.0 { Color::RED } else { Color::GREEN }
            });
            lines.circle(center, rotation * Vec3::X, radius, color);
            lines.line(center, center + rotation * Vec3::Z * radius, color);
            let inside = wheel.center - 0.3 * wheel.radius.copysign(wheel.center.x) * Vec3::X;
            let [low, high] = [-wheel.travel, wheel.travel]
                .map(|offset| vehicle.transform_point(inside + offset * Vec3::Y));
            lines.line(low, high, Color::BLUE);
            if let Some(ground) = wheel.state.ground {
                let tip = ground.point + ground.force * (2.0 * radius / strongest);
                lines.line(ground.point, tip, Color::YELLOW);
            }
        }
    }
}
