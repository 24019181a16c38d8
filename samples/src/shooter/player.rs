//! The player's ship, steered by a person or by a script.

use dotwork::prelude::*;

use super::Enemy;
use super::health::Medkit;

/// The collision layer of walls, pillars and crates in the scene file.
const SCENERY: CollisionLayers = CollisionLayers::only(0);

/// The ship.
#[derive(Authoring, Component, Clone, Copy)]
pub struct Player {
    /// Metres a second.
    #[authoring(range = 0.0..=50.0)]
    pub speed: f32,
}

/// What the player wants. Input belongs to a frame, so this carries it to the fixed steps.
#[derive(Component, Clone, Copy, Default)]
pub struct Controls {
    /// Whether a person has taken over from the script.
    pub is_manual: bool,
    pub(super) wants_new_round: bool,
    pub(super) is_firing: bool,
    heading: Vec3,
    target: Vec3,
}

pub(super) fn read_input(input: Res<Input>, mut controls: Single<&mut Controls>) {
    let across = input.axis(Key::A, Key::D) + input.axis(Key::ArrowLeft, Key::ArrowRight);
    let down = input.axis(Key::W, Key::S) + input.axis(Key::ArrowUp, Key::ArrowDown);
    let heading = vec3(across, 0.0, down).normalize_or_zero();
    let is_firing = input.held(MouseButton::Left)
        || input.just_pressed(MouseButton::Left)
        || input.held(Key::Space);
    if !controls.is_manual && (is_firing || heading != Vec3::ZERO) {
        (controls.is_manual, controls.wants_new_round) = (true, true);
    }
    if controls.is_manual {
        let target = input.cursor_ray().and_then(|ray| ray.hit_plane(0.5 * Vec3::Y, Vec3::Y));
        controls.target = target.unwrap_or(controls.target);
        (controls.heading, controls.is_firing) = (heading, is_firing);
    }
}

/// Circles the arena, shuns enemies, fetches medkits, and shoots at the nearest enemy in sight.
pub(super) fn follow_script(
    physics: Res<Physics>,
    mut controls: Single<&mut Controls>,
    player: Option<Single<&LocalTransform, With<Player>>>,
    enemies: Query<&LocalTransform, With<Enemy>>,
    medkits: Query<&LocalTransform, With<Medkit>>,
) {
    let Some(player) = player.filter(|_| !controls.is_manual) else { return };
    let here = player.position;
    let mut pull = 0.08 * here.cross(Vec3::Y) - 0.05 * here + 0.1 * Vec3::X;
    let mut nearest = f32::INFINITY;
    for enemy in &enemies {
        let way = enemy.position - here;
        let distance = way.length();
        pull -= 4.0 * way / (1.0 + distance * distance * distance);
        let sight = Cast::ray(here, way).within(distance).layers(SCENERY);
        if distance < nearest && physics.cast(sight).is_none() {
            (nearest, controls.target) = (distance, enemy.position);
        }
    }
    if let Some(medkit) = medkits.iter().next() {
        pull += (medkit.position - here).normalize_or_zero();
    }
    controls.heading = pull.with_y(0.0).clamp_length_max(1.0);
    controls.is_firing = nearest.is_finite();
}

pub(super) fn steer(
    time: Time,
    controls: Single<&Controls>,
    players: Query<(&Player, &mut LocalTransform, &mut Velocity)>,
) {
    for (player, place, velocity) in players {
        let wanted = controls.heading * player.speed;
        velocity.linear = velocity.linear.move_towards(wanted, 70.0 * time.delta());
        if let Some(aim) = (controls.target - place.position).with_y(0.0).try_normalize() {
            place.rotation = Quat::look_rotation(aim, Vec3::Y);
        }
    }
}
