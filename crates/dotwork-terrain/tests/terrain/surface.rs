//! The heights, and the surface that they describe.

use dotwork_describe::{Decoder, Describe, Encoder};
use dotwork_math::{Aabb, Affine3, Quat, Random, UVec2, Vec2, Vec3, Vec3Swizzles};
use dotwork_math::{compose_affine, vec2, vec3};
use dotwork_terrain::{Terrain, TerrainNoise};

use crate::hills;

#[test]
fn ter_01_heights_and_normals_are_those_of_the_triangles() {
    let mut random = Random::new(1, 0, 0);
    let terrain =
        Terrain::from_fn(UVec2::new(7, 4), vec2(9.0, 12.0), |_| random.range(-3.0..3.0)).unwrap();
    assert_eq!(terrain.triangles().count(), 2 * 6 * 3);
    for [a, b, c] in terrain.triangles() {
        let normal = (b - a).cross(c - a).normalize();
        let (u, v) = (random.range(0.05..0.45), random.range(0.05..0.45));
        let inside = a + u * (b - a) + v * (c - a);
        for point in [a, b, c, inside] {
            assert!((terrain.height_at(point.xz()).unwrap() - point.y).abs() < 1e-4);
        }
        assert!(normal.y > 0.0 && terrain.normal_at(inside.xz()).unwrap().distance(normal) < 1e-5);
    }
    assert_eq!(terrain.bounds(), Aabb::from_points(terrain.triangles().flatten()));
    for outside in [vec2(4.51, 0.0), vec2(0.0, -6.01), Vec2::NAN, Vec2::INFINITY] {
        assert_eq!((terrain.height_at(outside), terrain.normal_at(outside)), (None, None));
    }
}

#[test]
fn ter_01_a_box_selects_the_triangles_of_its_cells() {
    let terrain = hills(21, 11);
    let count = |min, max| terrain.triangles_in(Aabb::new(min, max)).count();
    assert_eq!(count(vec3(0.5, 99.0, 0.5), vec3(2.5, 99.0, 1.5)), 2 * 3 * 2);
    assert_eq!(count(Vec3::NEG_INFINITY, Vec3::INFINITY), 2 * 20 * 10);
    assert_eq!(count(vec3(11.0, 0.0, 0.0), vec3(12.0, 0.0, 1.0)), 0);
    assert_eq!(terrain.triangles_in(Aabb::EMPTY).count(), 0);
}

#[test]
fn ter_01_the_ground_is_found_through_a_turned_stretched_and_mirrored_matrix() {
    let terrain = hills(9, 9);
    let matrix =
        compose_affine(vec3(50.0, 2.0, -7.0), Quat::from_rotation_y(0.7), vec3(-2.0, 0.5, 3.0));
    for triangle in terrain.triangles() {
        let [a, b, c] = triangle.map(|corner| matrix.transform_point3(corner));
        let middle = (a + b + c) / 3.0;
        let ground = terrain.ground_at(&matrix, middle.with_y(100.0)).unwrap();
        assert!(ground.position.distance(middle) < 1e-3);
        assert!(ground.normal.distance((c - a).cross(b - a).normalize()) < 1e-3);
    }
    assert_eq!(terrain.ground_at(&matrix, Vec3::ZERO), None);
    assert_eq!(terrain.ground_at(&Affine3::ZERO, Vec3::ZERO), None);
}

#[test]
fn ter_02_bad_dimensions_and_heights_are_refused() {
    let error = |points: [u32; 2], size: [f32; 2], heights: &[f32]| {
        Terrain::new(points.into(), size.into(), heights.to_vec()).unwrap_err().to_string()
    };
    assert!(error([1, 2], [1.0; 2], &[0.0; 2]).contains("from 2 to 16385"));
    assert!(error([2, 2], [1.0, 0.0], &[0.0; 4]).contains("the size of a terrain"));
    assert!(error([2, 2], [f32::NAN, 1.0], &[0.0; 4]).contains("the size of a terrain"));
    assert!(error([2, 3], [1.0; 2], &[0.0; 5]).contains("needs 6 heights, but has 5"));
    assert!(error([2, 2], [1.0; 2], &[0.0, 0.0, f32::NAN, 0.0]).contains("column 0 of row 1"));
    assert!(Terrain::from_fn(UVec2::MAX, Vec2::ONE, |_| 0.0).is_err());
}

#[test]
fn ter_02_a_stored_terrain_is_checked_again() {
    use dotwork_assets::Blob;

    /// What a file holds of a terrain.
    #[dotwork_assets::blob]
    struct TerrainHeights {
        points: UVec2,
        size: Vec2,
        range: Vec2,
        heights: Vec<f32>,
    }

    let read = |range: Vec2, heights: Vec<f32>| {
        let stored = TerrainHeights { points: UVec2::splat(2), size: Vec2::ONE, range, heights };
        let mut out = Encoder::new();
        Blob::new(&stored).unwrap().encode(&mut out);
        let (blobs, bytes) = (out.blobs().to_vec(), out.finish().unwrap());
        Terrain::decode(&mut Decoder::new(&bytes).with_blobs(&blobs)).map_err(|why| why.to_string())
    };
    assert_eq!(read(Vec2::Y, vec![0.0, 1.0, 0.0, 1.0]).unwrap().height_at(Vec2::ZERO), Some(0.5));
    assert!(read(Vec2::Y, vec![0.0, 1.0]).unwrap_err().contains("needs 4 heights"));
    assert!(read(Vec2::Y, vec![9.0; 4]).unwrap_err().contains("bounds"));
}

#[test]
fn ter_03_noise_follows_its_seed_stays_in_bounds_and_joins_across_tiles() {
    let noise = TerrainNoise { seed: 1, height: 8.0, wavelength: 20.0, ..TerrainNoise::default() };
    let tile = |noise: TerrainNoise| {
        Terrain::from_fn(UVec2::splat(65), Vec2::splat(64.0), |at| noise.height_at(at)).unwrap()
    };
    let (here, east) = (tile(noise), tile(TerrainNoise { offset: vec2(64.0, 0.0), ..noise }));
    let Aabb { min, max } = here.bounds();
    assert!((-8.0..-1.5).contains(&min.y) && (1.5..8.0).contains(&max.y), "{min} {max}");
    for row in 0..65 {
        assert_eq!(here.point(UVec2::new(64, row)).y, east.point(UVec2::new(0, row)).y);
    }
    assert_ne!(here.heights(), tile(TerrainNoise { seed: 2, ..noise }).heights());
    // Other bits would change every level that is made of noise.
    assert_eq!(here.content_hash(), 8_673_487_455_852_768_882);
}
