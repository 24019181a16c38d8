//! A world, a renderer and a view, set up so that a test can name the pixel of a point.

use std::f32::consts::FRAC_PI_2;
use std::sync::LazyLock;

use dotwork_ecs::{Entity, World};
use dotwork_graphics::*;
use dotwork_math::{Affine3, Quat, UVec2, Vec3, compose_affine};
use dotwork_render::{Counters, Gpu, Picture, Renderer, Settings};
use dotwork_transform::LocalToWorld;
use image::ImageEncoder;

pub const BLACK: [u8; 3] = [0; 3];
pub const WHITE: [u8; 3] = [255; 3];
pub const RED: [u8; 3] = [255, 0, 0];
pub const GREEN: [u8; 3] = [0, 255, 0];
pub const BLUE: [u8; 3] = [0, 0, 255];

pub fn gpu() -> &'static Gpu {
    static GPU: LazyLock<Gpu> =
        LazyLock::new(|| Gpu::new().unwrap_or_else(|error| panic!("{error}")));
    &GPU
}

pub struct Stage {
    pub world: World,
    pub renderer: Renderer,
    /// At first, 8 units square in 64 pixels, from +Z with no perspective.
    pub view: View,
    pub environment: Entity,
}

impl Stage {
    pub fn new() -> Self {
        Self::with(|_| {})
    }

    pub fn with(change: impl FnOnce(&mut Settings)) -> Self {
        let mut settings = Settings::default();
        settings.shadow_map_size = 256;
        change(&mut settings);
        let mut world = World::new();
        world.add_plugin(graphics_plugin).unwrap();
        let environment =
            world.spawn(Environment { background: Color::BLACK, ambient: Color::BLACK, fog: None });
        let view = View::looking_at(flat(8.0), Vec3::Z * 10.0, Vec3::ZERO, UVec2::splat(64));
        Self { world, renderer: Renderer::with_settings(gpu(), settings), view, environment }
    }

    pub fn add(&mut self, material: Material) -> MaterialId {
        self.world.resource_mut::<Graphics>().unwrap().add_material(material)
    }

    pub fn material(&mut self, surface: Surface) -> MaterialId {
        self.add(Material::new(&surface).unwrap())
    }

    /// A cube that shows its colour as it is.
    pub fn unlit_cube(&mut self, color: Color) -> Drawable {
        Drawable::CUBE.with_material(self.material(unlit(color)))
    }

    pub fn mesh(&mut self, submeshes: impl Into<Vec<Submesh>>) -> Drawable {
        let mesh = Mesh { name: "Test".into(), submeshes: submeshes.into() };
        self.world.resource_mut::<Graphics>().unwrap().add_mesh(&mesh).unwrap()
    }

    pub fn spawn(&mut self, drawable: Drawable, place: LocalToWorld) -> Entity {
        self.world.spawn((drawable.components(), place))
    }

    pub fn light(&mut self, kind: LightKind, intensity: f32, from: Vec3) -> Entity {
        let place = compose_affine(from, Quat::look_rotation(-from, Vec3::Y), Vec3::ONE);
        self.world.spawn((
            Light { kind, color: Color::WHITE, intensity, range: None },
            LocalToWorld(place),
        ))
    }

    pub fn look(&mut self, camera: Camera, eye: Vec3, target: Vec3) {
        self.view = View::looking_at(camera, eye, target, self.view.size);
    }

    /// Draws a frame that must give no warning.
    #[track_caller]
    pub fn shoot(&mut self) -> Shot {
        let shot = self.shoot_with_warnings();
        assert_eq!(self.renderer.take_warnings(), []);
        shot
    }

    #[track_caller]
    pub fn shoot_with_warnings(&mut self) -> Shot {
        let picture = self.renderer.screenshot(&self.world, &self.view);
        let picture = picture.unwrap_or_else(|error| panic!("{error}"));
        Shot { picture, view: self.view, counters: self.renderer.counters() }
    }

    pub fn prepare(&mut self) -> Counters {
        self.renderer.prepare(&self.world, &self.view).unwrap();
        self.renderer.counters()
    }
}

pub struct Shot {
    pub picture: Picture,
    pub counters: Counters,
    view: View,
}

impl Shot {
    #[track_caller]
    pub fn of(&self, point: Vec3) -> [u8; 3] {
        let pixel = self.view.pixel(point).unwrap().as_uvec2();
        let [r, g, b, a] = self.picture.pixel(pixel.x, pixel.y);
        assert_eq!(a, 255);
        [r, g, b]
    }

    #[track_caller]
    pub fn at(&self, x: f32, y: f32) -> [u8; 3] {
        self.of(Vec3::new(x, y, 0.0))
    }
}

#[track_caller]
pub fn assert_near(found: [u8; 3], expected: [u8; 3]) {
    let is_near = found.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 3);
    assert!(is_near, "found {found:?}, expected about {expected:?}");
}

pub fn flat(height: f32) -> Camera {
    Camera { projection: Projection::Orthographic { height }, ..Camera::default() }
}

pub fn unlit(color: Color) -> Surface {
    Surface { unlit: true, ..color.into() }
}

pub fn at(x: f32, y: f32, z: f32) -> LocalToWorld {
    LocalToWorld(Affine3::from_translation(Vec3::new(x, y, z)))
}

pub fn scaled(place: LocalToWorld, scale: Vec3) -> LocalToWorld {
    LocalToWorld(place.0 * Affine3::from_scale(scale))
}

/// Stands a plane up to face +Z.
pub fn upright(place: LocalToWorld, size: f32) -> LocalToWorld {
    let turn = Quat::from_rotation_x(FRAC_PI_2);
    LocalToWorld(compose_affine(place.position(), turn, Vec3::splat(size)))
}

/// A square that faces +Z, 4 across, with the image upright on it and no normals.
pub fn square() -> Submesh {
    let corners = [[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]];
    Submesh {
        positions: corners.map(|[u, v]| Vec3::new(u * 4.0 - 2.0, 2.0 - v * 4.0, 0.0)).into(),
        uvs: corners.map(Into::into).into(),
        triangles: vec![[0, 1, 2], [0, 2, 3]],
        ..Submesh::default()
    }
}

pub fn png(width: u32, pixels: &[[u8; 4]]) -> Image {
    let (mut bytes, height) = (Vec::new(), pixels.len() as u32 / width);
    image::codecs::png::PngEncoder::new(&mut bytes)
        .write_image(pixels.as_flattened(), width, height, image::ExtendedColorType::Rgba8)
        .unwrap();
    Image { format: ImageFormat::Png, bytes }
}
