//! Lights, shadows and fog.

use std::f32::consts::PI;

use dotwork_ecs::Entity;
use dotwork_math::{UVec2, Vec3};
use dotwork_scene::graphics::*;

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
fn only_the_64_brightest_lamps_count() {
    let mut stage = Stage::new();
    wall(&mut stage);
    stage.light(LightKind::Sun, 0.0, Vec3::Z);
    stage.light(LightKind::Point, 2.0 * PI, Vec3::Z * 2.0);
    let behind_the_wall = [(); 64].map(|()| stage.light(LightKind::Point, 1e4, Vec3::Z * -2.0));
    assert_eq!(stage.shoot().at(0.0, 0.0), BLACK);
    stage.world.despawn(behind_the_wall[0]);
    assert_near(stage.shoot().at(0.0, 0.0), [185; 3]);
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
