//! A probe circles over a field of cubes, and lists those within its reach.
//!
//! It teaches chunk components and change filters. Each chunk keeps the bounds of its cubes, which
//! are worked out again only if one of them moved, and the search skips the chunks that are far.

use dotwork::prelude::*;

/// Spawns a square of square patches of cubes. Each patch fills one chunk.
#[derive(Authoring, Component, Clone, Copy)]
pub struct Field {
    /// The patches along each side.
    #[authoring(default = 12, range = 0..=200)]
    pub patches: u32,
    /// One patch in this many bobs up and down. The others stand still.
    #[authoring(default = 5, range = 1..)]
    pub bobbing_one_in: u32,
}

/// Circles the origin, and looks for cubes.
#[derive(Authoring, Component, Clone, Copy)]
pub struct Probe {
    /// How far it sees.
    #[authoring(range = 0.0..)]
    pub reach: f32,
    /// The radius of its circle.
    pub orbit: f32,
}

/// Shows the inspector the strip that a probe sweeps.
fn probe_gizmo(probe: &Probe, gizmo: &mut Gizmo) {
    for radius in [probe.orbit - probe.reach, probe.orbit + probe.reach] {
        gizmo.lines.circle(Vec3::ZERO, Vec3::Y, radius, Color::YELLOW);
    }
}

const PATCH_SIDE: u32 = 16;

/// One of the field's cubes. Its chunks are made as small as a patch.
#[derive(Component, Clone, Copy)]
#[component(chunk_rows = 256)]
pub struct Cube;

/// A cube that moves.
#[derive(Component, Clone, Copy)]
pub struct Bobbing;

/// As `PerChunk<Bounds>`, the box around all of a chunk's cubes.
#[derive(Component, Clone, Copy, Default)]
pub struct Bounds(pub Aabb);

/// The result of the latest search. Each frame works it out anew, so snapshots leave it out.
#[derive(Default)]
pub struct Search {
    /// The cubes within reach.
    pub found: JobList<Entity>,
    /// How many chunks it had to look into.
    pub chunks_opened: JobCell<usize>,
}

/// The sample.
pub fn app() -> App {
    App::new()
        .component::<Field>()
        .component::<Probe>()
        .gizmo(probe_gizmo)
        .left_out_resource(Search::default())
        .setup(spawn_field)
        .system(bob)
        .system(circle)
        .system(update_bounds)
        .system(search)
        .system(draw_bounds.left_out())
        .scene_source(crate::scenes::find("chunks.toml"))
}

fn spawn_field(world: &mut World) -> Result {
    let field = *world.singleton::<Field>()?;
    let cell = |index: u32, side: u32| vec3((index % side) as f32, 0.0, (index / side) as f32);
    let centre = vec3(0.5, 0.0, 0.5) * (field.patches * PATCH_SIDE) as f32;
    for patch in 0..field.patches.pow(2) {
        let corner = cell(patch, field.patches) * PATCH_SIDE as f32 - centre;
        let is_bobbing = patch % field.bobbing_one_in == 0;
        let color = BaseColor(Color::hex(if is_bobbing { 0x40a0f0 } else { 0x606c80 }));
        let cubes = world.spawn_batch((0..PATCH_SIDE.pow(2)).map(|index| {
            let cube = LocalTransform::from_position(corner + cell(index, PATCH_SIDE));
            (Cube, Drawable::CUBE.at(cube.with_scale(0.7)), color, PerChunk(Bounds::default()))
        }));
        if is_bobbing {
            world.add_all(&cubes[..], Bobbing)?;
        }
    }
    Ok(())
}

#[simd]
fn bob(time: Time, mut cubes: Query<&mut LocalTransform, With<Bobbing>>) {
    let phase = time.elapsed() as f32;
    cubes.schedule_parallel(move |cube| {
        cube.position.y = 8.0 * math::sin(phase + 0.1 * cube.position.x);
    });
}

fn circle(time: Time, probe: Single<(&mut LocalTransform, &Probe)>) {
    let (transform, probe) = probe.into_inner();
    let (sin, cos) = math::sin_cos(time.elapsed() as f32);
    transform.position = vec3(cos, 0.0, sin) * probe.orbit;
}

/// The filter passes over every chunk whose transforms nobody has written since the last frame.
#[simd]
fn update_bounds(
    mut chunks: Query<(&LocalTransform, &mut PerChunk<Bounds>), Changed<LocalTransform>>,
) {
    chunks.job().chunks().schedule_parallel(|chunk| {
        let (cubes, bounds) = chunk.columns;
        **bounds = Bounds(Aabb::from_points(cubes.iter().map(|cube| cube.position)));
    });
}

#[simd]
fn search(
    probe: Single<(&LocalTransform, &Probe)>,
    mut chunks: Query<(&LocalTransform, &PerChunk<Bounds>)>,
    mut result: ResMut<Search>,
) {
    let (transform, probe) = probe.into_inner();
    let (centre, reach_squared) = (transform.position, probe.reach * probe.reach);
    let Search { found, chunks_opened } = &mut *result;
    found.get_mut().clear();

    let outputs = (found.appender(), chunks_opened.reduce(0, |a, b| a + b));
    chunks.job().chunks().with(outputs).schedule_parallel(move |chunk, (found, opened)| {
        let (cubes, PerChunk(Bounds(bounds))) = chunk.columns;
        if bounds.distance_squared(centre) > reach_squared {
            return;
        }
        *opened += 1;
        for (cube, &entity) in cubes.iter().zip(chunk.entities) {
            if cube.position.distance_squared(centre) <= reach_squared {
                found.push(entity);
            }
        }
    });
}

/// The chunks that the search opens are yellow.
fn draw_bounds(
    probe: Single<(&LocalTransform, &Probe)>,
    chunks: Query<&PerChunk<Bounds>>,
    mut lines: ResMut<DebugLines>,
) {
    let (LocalTransform { position, .. }, Probe { reach, .. }) = probe.into_inner();
    lines.sphere(*position, *reach, Color::WHITE);
    for chunk in chunks.chunks() {
        let PerChunk(Bounds(bounds)) = chunk.columns;
        let is_near = bounds.distance_squared(*position) <= reach * reach;
        let color = if is_near { Color::YELLOW } else { Color::rgb(0.1, 0.2, 0.3) };
        // The bounds are those of the cubes' centres.
        lines.aabb(Aabb::new(bounds.min - 0.4, bounds.max + 0.4), color);
    }
}
