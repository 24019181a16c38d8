//! Terrain in scene files.

use dotwork_assets::{ComponentTypes, SceneFile};
use dotwork_bake::{Baking, SceneSource};
use dotwork_ecs::{Result, World};
use dotwork_math::{UVec2, Vec2, vec2};
use dotwork_terrain::*;
use png::{BitDepth, ColorType};

fn source(fields: &str) -> SceneSource {
    SceneSource::text("land.toml", format!("[[object]]\nname = 'Land'\nTerrain = {{ {fields} }}"))
}

fn bake(source: &SceneSource) -> Result<Terrain> {
    Ok(terrain_bakers(Baking::new()).bake(source)?.world.singleton::<Terrain>()?.clone())
}

/// An image of 3 by 2 pixels.
fn image(color: ColorType, depth: BitDepth, samples: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 3, 2);
    encoder.set_color(color);
    encoder.set_depth(depth);
    encoder.write_header().unwrap().write_image_data(samples).unwrap();
    bytes
}

fn from_image(bytes: Vec<u8>) -> Result<Terrain> {
    let fields = "size = [4, 2], heights.image = { file = 'land.png', height = 65535 }";
    bake(&source(fields).with_file("land.png", bytes))
}

#[test]
fn ter_07_an_image_gives_a_point_for_each_pixel_with_all_its_bits() -> Result {
    let wide = [0, 1, 2, 258, 40_000, 65_535_u16];
    let grey = from_image(image(
        ColorType::Grayscale,
        BitDepth::Sixteen,
        wide.map(u16::to_be_bytes).as_flattened(),
    ))?;
    assert_eq!(grey.points(), UVec2::new(3, 2));
    assert_eq!(Vec::from_iter(grey.heights().iter().map(|it| it.round() as u16)), wide);
    assert_eq!(grey.height_at(vec2(2.0, 1.0)), Some(65_535.0));

    let narrow = [0, 1, 2, 3, 4, 255];
    let expected = from_image(image(ColorType::Grayscale, BitDepth::Eight, &narrow))?;
    let coloured =
        image(ColorType::Rgb, BitDepth::Eight, narrow.map(|red| [red, 9, 9]).as_flattened());
    assert_eq!(from_image(coloured)?.heights(), expected.heights());
    assert_eq!(expected.heights()[1].round(), 257.0);
    Ok(())
}

#[test]
fn ter_07_noise_and_rows_bake_as_in_code_and_a_file_holds_little_but_the_heights() -> Result {
    let rows = bake(&source("size = [2, 1], heights.rows = [[0, 1, 2], [3, 4, 5]]"))?;
    assert_eq!(
        (rows.points(), rows.heights()),
        (UVec2::new(3, 2), &[0.0, 1.0, 2.0, 3.0, 4.0, 5.0][..])
    );

    let source = source(
        "size = [99, 99], heights.noise.seed = 4, material.color = '#5a8a3c', tile_size = 3",
    );
    let bytes = terrain_bakers(Baking::new()).bake_scene(&source)?.0.to_bytes();
    assert!(bytes.len() < 4 * 100 * 100 + 8_000, "{}", bytes.len());
    let mut world = World::new();
    SceneFile::from_bytes(bytes)?
        .load_into(&mut world, &ComponentTypes::new().with::<TerrainComponents>())?;
    let noise = TerrainNoise { seed: 4, ..TerrainNoise::default() };
    let in_code = Terrain::from_fn(UVec2::splat(100), Vec2::splat(99.0), |at| noise.height_at(at))?;
    assert_eq!(world.singleton::<Terrain>()?.content_hash(), in_code.content_hash());
    assert_eq!(world.singleton::<TerrainSurface>()?.tile_size, Some(3.0));
    Ok(())
}

#[test]
fn ter_08_a_bad_terrain_fails_the_bake_at_its_line() {
    let whole = image(ColorType::Grayscale, BitDepth::Eight, &[0; 6]);
    let cases = [
        (
            bake(&source("size = [2, 2], heights.rows = [[0, 1], [2]]")),
            "row 2 of the heights has 1",
        ),
        (bake(&source("size = [2, 2], heights.rows = []")), "0 by 0 points"),
        (bake(&source("size = [2, -2], heights.noise = {}")), "the size of a terrain"),
        (bake(&source("size = [99, 99], heights.noise = {}, points = [99999, 2]")), "from 2 to"),
        (bake(&source("size = [2, 2], heights.rows = [[0]], points = [2, 2]")), "only for noise"),
        (from_image(b"GIF89a".to_vec()), "not a readable PNG"),
        (from_image(whole[..whole.len() - 20].to_vec()), "not a readable PNG"),
    ];
    for (outcome, expected) in cases {
        let error = outcome.unwrap_err().to_string();
        assert!(error.contains(expected) && error.contains("land.toml:3"), "{error}");
    }
}
