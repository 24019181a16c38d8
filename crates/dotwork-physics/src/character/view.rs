//! The debug view `characters`.

use std::f32::consts::PI;

use dotwork_ecs::{Query, ResMut, Sim};
use dotwork_graphics::{Color, DebugLines};
use dotwork_math::{Vec3, sin_cos};
use dotwork_transform::LocalTransform;

use super::{Character, CharacterInput, CharacterState, Touches};

/// A velocity is drawn as the way that it goes in this many seconds.
const LOOK_AHEAD: f32 = 0.25;

pub(super) fn draw_characters(
    characters: Sim<
        Query<(&Character, &LocalTransform, &CharacterInput, &CharacterState, &Touches)>,
    >,
    mut lines: ResMut<DebugLines>,
) {
    for (character, place, input, state, touches) in characters.iter() {
        let Some(up) = character.up.try_normalize().filter(|_| !state.is_refused) else { continue };
        let color = match state {
            _ if state.is_squeezed() => Color::RED,
            _ if state.is_grounded() => Color::GREEN,
            _ => Color::YELLOW,
        };
        let feet = place.position - character.pivot_height * place.scale * up;
        let radius = character.radius * place.scale;
        let height = character.height_when(state.is_crouching) * place.scale;
        draw_capsule(
            &mut lines,
            [radius, height - radius].map(|at| feet + at * up),
            up,
            radius,
            color,
        );

        let middle = feet + 0.5 * height * up;
        lines.line(middle, middle + LOOK_AHEAD * input.velocity, Color::WHITE);
        lines.line(middle, middle + LOOK_AHEAD * state.actual_velocity(), Color::BLUE);
        for touch in touches.iter() {
            lines.line(touch.point, touch.point + radius * touch.normal, Color::RED);
        }
        if let Some(ground) = state.ground() {
            lines.circle(ground.point, ground.normal, 0.5 * radius, color);
        }
    }
}

fn draw_capsule(
    lines: &mut DebugLines,
    [low, high]: [Vec3; 2],
    up: Vec3,
    radius: f32,
    color: Color,
) {
    lines.circle(low, up, radius, color);
    lines.circle(high, up, radius, color);
    let (right, forward) = up.any_orthonormal_pair();
    for side in [right, forward] {
        let arc = move |center: Vec3, radius: f32| {
            let turns = (0..=8).map(|index| sin_cos(index as f32 * PI / 8.0));
            turns.map(move |(sin, cos)| center + radius * (cos * side + sin * up))
        };
        lines.path(arc(high, radius).chain(arc(low, -radius)).chain([high + radius * side]), color);
    }
}
