//! The wave again, with cubes that change colour, change shape or vanish.
//!
//! It teaches the three ways in which a job changes the picture, none of them structural: a
//! component that is bound to a material property, the ids in `Drawn`, and the bit of `Hidden`.

use std::f64::consts::TAU;

use dotwork::prelude::*;
use dotwork::scene::graphics::LocalBounds;

use crate::wave::{self, Cube, WaveGrid};

/// What happens to the cubes of the `WaveGrid`. A scene has one.
#[derive(Authoring, Component, Clone, Copy)]
pub struct Effects {
    /// Each cube's colour follows the phase of the wave. It wins over the colours of `swap`.
    #[authoring(default)]
    pub tint: bool,
    /// A low cube is a blue cylinder, a high one a red sphere, and any other a green capsule.
    #[authoring(default)]
    pub swap: bool,
    /// Cubes more than 30 cells from the centre are not drawn.
    #[authoring(default)]
    pub hide: bool,
}

/// The colour of one cube. However many colours there are, the cubes stay in one draw.
#[derive(Component, Clone, Copy)]
pub struct Tint(pub Color);

/// What `swap` chooses from.
#[derive(Component, Clone, Copy)]
struct Looks {
    low: Drawable,
    middle: Drawable,
    high: Drawable,
}

/// The sample.
pub fn app() -> App {
    App::new()
        .component::<WaveGrid>()
        .component::<Effects>()
        .setup(add_looks)
        .setup(spawn_cubes)
        .system(wave::wave)
        .system(tint)
        .system(swap)
        .system(hide)
        .scene_source(crate::scenes::find("colors.toml"))
}

fn add_looks(mut graphics: ResMut<Graphics>, mut commands: Commands) -> Result {
    graphics.bind("color", |tint: &Tint| tint.0);

    let mut paint = |shape: Drawable, color: u32| -> Result<_> {
        Ok(shape.with_material(graphics.add_material(Material::new(&Color::hex(color).into())?)))
    };
    commands.spawn(Looks {
        low: paint(Drawable::CYLINDER, 0x3060d0)?,
        middle: paint(Drawable::CAPSULE, 0x40b050)?,
        high: paint(Drawable::SPHERE, 0xd04030)?,
    });
    Ok(())
}

fn spawn_cubes(
    grid: Single<&WaveGrid>,
    effects: Single<&Effects>,
    jobs: Jobs,
    mut commands: Commands,
) -> Result {
    let (grid, has_tint) = (**grid, effects.tint);
    jobs.with(commands.writer()).indices(grid.count()?).schedule_parallel(
        move |index, commands| {
            let cube = (Cube, Drawable::CUBE.at(grid.place(index)), Hidden);
            match has_tint {
                true => commands.spawn((cube, Tint(Color::WHITE))),
                false => commands.spawn(cube),
            };
        },
    );
    Ok(())
}

#[simd]
fn tint(time: Time, mut cubes: Query<(&mut Tint, &LocalTransform)>) {
    // All three channels repeat after ten turns.
    let phase = (3.0 * time.elapsed() % (10.0 * TAU)) as f32;
    cubes.schedule_parallel(move |(tint, cube)| {
        let s = phase + 0.2 * cube.position.length();
        let (sin, cos) = math::sin_cos(2.2 * s);
        let (red, green) = ((math::sin(s) + 1.0) / 2.0, (math::cos(1.1 * s) + 1.0) / 2.0);
        tint.0 = Color::rgb(red, green, (sin + 1.0) * (cos + 1.0) / 4.0);
    });
}

#[simd]
fn swap(
    effects: Single<&Effects>,
    looks: Single<&Looks>,
    mut cubes: Query<(&mut Drawn, &mut LocalBounds, &LocalTransform), With<Cube>>,
) {
    if effects.swap {
        let looks = **looks;
        cubes.schedule_parallel(move |(drawn, bounds, cube)| {
            let look = match cube.position.y {
                y if y < -5.0 => looks.low,
                y if y > 5.0 => looks.high,
                _ => looks.middle,
            };
            (*drawn, *bounds) = look.components();
        });
    }
}

#[simd]
fn hide(
    effects: Single<&Effects>,
    grid: Single<&WaveGrid>,
    mut cubes: Query<(EnabledMut<Hidden>, &LocalTransform), (With<Cube>, IgnoreEnabled)>,
) {
    let (is_on, spacing) = (effects.hide, grid.spacing);
    cubes.schedule_parallel(move |(mut hidden, cube)| {
        let [x, z] = [cube.position.x, cube.position.z].map(|along| math::round(along / spacing));
        hidden.set(is_on && x * x + z * z > 30.0 * 30.0);
    });
}
