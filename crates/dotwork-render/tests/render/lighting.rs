//! Lights, shadows and fog.

use std::f32::consts::PI;

use dotwork_ecs::Entity;
use dotwork_graphics::*;
use dotwork_math::{Random, UVec2, Vec3};

use crate::stage::*;

fn wall(stage: &mut Stage) -> Entity {
    let matt = stage.material(Surface { roughness: 1.0, ..Surface::default() });
    stage.spawn(Drawable::PLANE.with_material(matt), upright(at(0.0, 0.0, 0.0), 8.0))
}

#[test]
fn a_sun_lights_by_the_cosine_and_a_default_one_stands_in() {
    let mut stage = Stage::new();
    wall(&mut stage);
    assert!(stage.shoot().at(0.0, 0.0)[0] > 128);

    // Half and then a quarter of white, of which Fresnel keeps 3%.
    for (from, expected) in
        [(Vec3::Z, 185), (Vec3::new(3_f32.sqrt(), 0.0, 1.0), 135), (-Vec3::Z, 0)]
    {
        let sun = stage.light(LightKind::Sun, PI / 2.0, from);
        assert_near(stage.shoot().at(0.0, 0.0), [expected; 3]);
        stage.world.despawn(sun);
    }
}

#[test]
fn a_sun_in_true_lux_does_not_burn_the_picture() {
    let mut stage = Stage::new();
    stage.light(LightKind::Sun, 100_000.0, Vec3::new(1.0, 0.0, 1.0));
    let wall = wall(&mut stage);
    stage.world.add(wall, BaseColor(Color::rgb(0.5, 0.1, 0.1))).unwrap();
    let [red, green, _] = stage.shoot().at(0.0, 0.0);
    assert!((170..220).contains(&red) && green < 120, "{red} {green}");
}

#[test]
fn point_and_spot_lights_fade_with_distance_range_and_angle() {
    let mut stage = Stage::new();
    wall(&mut stage);
    stage.light(LightKind::Sun, 0.0, Vec3::Z);
    let lamp = stage.light(LightKind::Point, 2.0 * PI, Vec3::Z * 2.0);
    let shot = stage.shoot();
    assert_near(shot.at(0.0, 0.0), [185; 3]);
    assert!((100..125).contains(&shot.at(2.0, 0.0)[0]), "{:?}", shot.at(2.0, 0.0));
    assert_eq!(shot.counters.shadow_passes, 0);

    stage.world.get_mut::<Light>(lamp).unwrap().range = Some(2.7);
    let shot = stage.shoot();
    assert!(shot.at(0.0, 0.0)[0] > 140 && shot.at(2.0, 0.0) == BLACK);

    stage.world.despawn(lamp);
    stage.light(LightKind::Spot { inner_angle: 0.3, outer_angle: 0.6 }, 2.0 * PI, Vec3::Z * 2.0);
    let shot = stage.shoot();
    assert_near(shot.at(0.0, 0.0), [185; 3]);
    assert_eq!(shot.at(2.0, 0.0), BLACK);
}

#[test]
fn gfx_10_every_light_shines_however_many_there_are() {
    let mut stage = Stage::new();
    wall(&mut stage);
    stage.light(LightKind::Sun, 0.0, Vec3::Z);
    // Each lamp lights only the spot below it. Each frame has a row more than the one before.
    let spot = |at: usize| [at % 15, at / 15].map(|step| step as f32 / 2.0 - 3.4375);
    for rows in 1..=15 {
        for [x, y] in (rows * 15 - 15..rows * 15).map(spot) {
            let (kind, range) = (LightKind::Point, Some(0.3));
            let lamp = Light { kind, color: Color::WHITE, intensity: 0.1, range };
            stage.world.spawn((lamp, at(x, y, 0.2)));
        }
        let shot = stage.shoot();
        let lit = (0..225).map(spot).filter(|&[x, y]| shot.at(x, y)[0] > 150);
        assert_eq!(lit.count(), rows * 15);
    }
}

#[test]
fn gfx_10_a_lamp_lights_all_within_its_range_from_any_view() {
    let (mut stage, mut random) = (Stage::new(), Random::new(5, 0, 0));
    wall(&mut stage);
    stage.light(LightKind::Sun, 0.0, Vec3::Z);
    // It is so bright that it shows right up to its range.
    let light = Light { kind: LightKind::Point, color: Color::WHITE, intensity: 1e5, range: None };
    let lamp = stage.world.spawn((light, at(0.0, 0.0, 0.0)));
    let mut lit = 0;
    for round in 0..40 {
        let mut number = |from: f32, to: f32| random.range(from..to);
        let place = Vec3::new(number(-2.0, 2.0), number(-2.0, 2.0), 0.1);
        let range = number(0.3, 2.0);
        stage.world.set(lamp, at(place.x, place.y, place.z)).unwrap();
        stage.world.get_mut::<Light>(lamp).unwrap().range = Some(range);
        let eye = Vec3::new(number(-3.0, 3.0), number(-3.0, 3.0), number(0.3, 5.0));
        let target = place + Vec3::new(number(-2.0, 2.0), number(-2.0, 2.0), 0.0);
        stage.look(if round % 4 == 0 { flat(6.0) } else { Camera::default() }, eye, target);
        let shot = stage.shoot();
        for pixel in (0..64 * 64).map(|index| UVec2::new(index % 64, index / 64)) {
            let ray = stage.view.ray(pixel.as_vec2() + 0.5);
            let point = ray.hit_plane(Vec3::ZERO, Vec3::Z);
            let is_seen = |point: Vec3| (point - eye).dot(stage.view.forward()) > 0.3;
            if point.is_some_and(|point| is_seen(point) && point.distance(place) < range * 0.95) {
                assert_ne!(shot.picture.pixel(pixel.x, pixel.y)[0], 0, "round {round}, {pixel}");
                lit += 1;
            }
        }
    }
    assert!(lit > 10_000, "{lit}");
}

#[test]
fn gfx_12_a_lamp_is_dimmed_by_its_exposure_or_by_a_bright_sun_but_not_by_both() {
    let mut stage = Stage::new();
    wall(&mut stage);
    let sun = stage.light(LightKind::Sun, 0.0, -Vec3::Z);
    let lamp = stage.light(LightKind::Point, 200.0 * PI, Vec3::Z * 2.0);
    stage.world.add(lamp, LampExposure(0.01)).unwrap();
    // The sun is behind the wall. At 1,000 lux it dims by 200, to a quarter of white.
    for (lux, expected) in [(0.0, 185), (400.0, 185), (1000.0, 135)] {
        stage.world.get_mut::<Light>(sun).unwrap().intensity = lux;
        assert_near(stage.shoot().at(0.0, 0.0), [expected; 3]);
    }
}

#[test]
fn ambient_light_and_fog_come_from_the_environment() {
    let mut stage = Stage::new();
    wall(&mut stage);
    stage.light(LightKind::Sun, 0.0, Vec3::Z);
    let mut around = Environment { background: Color::BLUE, ambient: Color::RED, fog: None };
    let mut with_fog = |fog| {
        around.fog = fog;
        stage.world.set(stage.environment, around).unwrap();
        stage.shoot().at(0.0, 0.0)
    };
    assert!(matches!(with_fog(None), [200..=255, 0, 0]));
    assert!(matches!(with_fog(Some(17.0)), [100..200, 0, 150..220]));
    assert_eq!(with_fog(Some(9.0)), BLUE);
}

#[test]
fn gfx_03_casting_and_receiving_shadows_are_set_per_entity() {
    let mut stage = Stage::new();
    stage.light(LightKind::Sun, 3.0, Vec3::new(1.0, 0.0, 1.0));
    let wall = wall(&mut stage);
    // The caster is out of view, and its shadow is not.
    let caster = stage.spawn(Drawable::CUBE, at(6.0, 0.0, 6.0));
    let shot = stage.shoot();
    let lit = shot.at(0.0, 3.0);
    assert!(lit[0] > 180, "{lit:?}");
    assert_eq!((shot.at(0.0, 0.0), shot.counters.visible), (BLACK, 1));

    let (usual, mut frame) = (DrawSettings::default(), |of_caster, of_wall| {
        stage.world.add::<DrawSettings>(caster, of_caster).unwrap();
        stage.world.add::<DrawSettings>(wall, of_wall).unwrap();
        stage.shoot().at(0.0, 0.0)
    });
    assert_eq!(frame(DrawSettings { casts_shadows: false, ..usual }, usual), lit);
    assert_eq!(frame(usual, DrawSettings { receives_shadows: false, ..usual }), lit);
    assert_eq!(frame(usual, DrawSettings { casts_shadows: false, ..usual }), BLACK);
}

#[test]
fn a_lit_surface_does_not_shade_itself_at_any_angle() {
    for height in [0.05, 0.3, 1.0, 20.0] {
        let mut stage = Stage::new();
        stage.light(LightKind::Sun, 3.0, Vec3::new(0.8, 0.6, height));
        let wall = wall(&mut stage);
        let shaded = stage.shoot();
        stage.world.add(wall, DrawSettings { casts_shadows: false, ..Default::default() }).unwrap();
        assert_eq!(shaded.counters.shadow_draws, 1);
        assert_eq!(shaded.picture, stage.shoot().picture, "the sun at {height}");
    }
}

#[test]
fn a_deep_view_has_shadows_near_and_far() {
    let mut stage = Stage::new();
    stage.view.size = UVec2::splat(200);
    stage.look(Camera::default(), Vec3::Y * 4.0, Vec3::new(0.0, 0.0, -12.0));
    stage.light(LightKind::Sun, 3.0, Vec3::new(0.001, 1.0, 0.0));
    stage.spawn(Drawable::PLANE, scaled(at(0.0, 0.0, 0.0), Vec3::splat(2000.0)));
    let spots = [(4.5, 0.5), (15.0, 3.0), (100.0, 60.0)];
    for (distance, size) in spots {
        stage.spawn(Drawable::PLANE, scaled(at(0.0, 30.0, -distance), Vec3::splat(size)));
    }
    let shot = stage.shoot();
    assert!(shot.counters.shadow_passes >= 3, "{:?}", shot.counters);
    for (distance, size) in spots {
        assert_eq!(shot.of(Vec3::new(0.0, 0.0, -distance)), BLACK, "at {distance}");
        assert!(shot.of(Vec3::new(size * 0.8, 0.0, -distance))[0] > 180, "beside {distance}");
    }
}

#[test]
fn a_cut_out_casts_the_shadow_of_what_is_left() {
    let mut stage = Stage::new();
    stage.light(LightKind::Sun, 3.0, Vec3::new(1.0, 0.0, 1.0));
    wall(&mut stage);
    let color_texture = Some(Texture { smooth: false, mipmaps: false, ..Texture::default() });
    let surface = Surface { color_texture, alpha: Alpha::Cutout(0.5), ..Surface::default() };
    let half = png(2, &[[255; 4], [255, 255, 255, 0]]);
    let leaf = stage.add(Material::new(&surface).unwrap().with_image(&half).unwrap());
    let sheet = stage.mesh([square()]).with_material(leaf);
    stage.spawn(sheet, at(8.0, 0.0, 8.0));
    let shot = stage.shoot();
    assert!(shot.at(-1.0, 0.0) == BLACK && shot.at(1.0, 0.0)[0] > 180);
}
