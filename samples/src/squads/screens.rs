//! What only this machine shows: a sign over the menu and the result, and how hurt each soldier is.

use dotwork::prelude::*;

use super::armies::{Army, Standing};
use super::{Health, Screen};

/// A soldier begins to darken below this much health.
const HURT: u32 = 10;

#[derive(Component)]
struct Sign;

pub(super) fn add_screens(app: App) -> App {
    app.local_system(show_menu.on_enter(Screen::Menu))
        .local_system(show_winner.on_enter(Screen::Result))
        .local_system(spin_signs)
        .local_system(show_wounds)
}

fn sign(shape: Drawable, color: Color, screen: Screen) -> impl Bundle {
    let place = LocalTransform::from_xyz(0.0, 5.0, 0.0).with_scale(3.0);
    let place = place.with_rotation(Quat::from_rotation_z(-90_f32.to_radians()));
    (Sign, shape.at(place), BaseColor(color), DespawnOnExit(screen))
}

/// The triangle of a play button.
fn show_menu(mut commands: Commands) {
    commands.spawn(sign(Drawable::CONE, Color::WHITE, Screen::Menu));
}

/// The last two soldiers can fall together, and then nobody has won.
fn show_winner(winner: Sim<Option<Single<&Army, Standing>>>, mut commands: Commands) {
    let color = winner.as_ref().map_or(Color::BLACK, |army| army.color);
    commands.spawn(sign(Drawable::CUBE, color, Screen::Result));
}

/// The local world has its own time, so they turn during a pause too.
fn spin_signs(time: Time, signs: Query<&mut LocalTransform, With<Sign>>) {
    for sign in signs {
        sign.rotate_x(time.delta());
    }
}

/// After a rollback or a load, the filter passes all of them.
fn show_wounds(soldiers: Sim<Query<(&Health, &mut Tint), Changed<Health>>>) {
    for (health, tint) in soldiers.into_inner() {
        let share = health.0.min(HURT) as f32 / HURT as f32;
        tint.0 = Color::BLACK.lerp(Color::WHITE, 0.2 + 0.8 * share);
    }
}
