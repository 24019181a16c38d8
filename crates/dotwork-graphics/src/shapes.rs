//! The built-in meshes. Each is centred on the origin and 1 across; a capsule is 2 high.

use std::f32::consts::{FRAC_PI_2, TAU};

use dotwork_math::{Vec3, sin_cos, vec2, vec3};

use crate::mesh::{Mesh, Submesh};

const SEGMENTS: u32 = 24;
const RINGS_TO_POLE: u32 = 6;

/// In the order of their ids.
pub(super) fn all() -> [Mesh; 6] {
    let ring = |radius, y, normal| Ring { radius, y, normal };
    let base = [ring(0.5, -0.5, [0.0, -1.0]), ring(0.0, -0.5, [0.0, -1.0])];
    [
        mesh("Cube", |part| {
            for normal in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z] {
                square(part, normal, Vec3::Y, 0.5);
            }
            square(part, Vec3::Y, Vec3::NEG_Z, 0.5);
            square(part, Vec3::NEG_Y, Vec3::Z, 0.5);
        }),
        mesh("Sphere", |part| revolve(part, &rounded(0.0))),
        mesh("Capsule", |part| revolve(part, &rounded(0.5))),
        mesh("Cylinder", |part| {
            revolve(part, &[ring(0.0, 0.5, [0.0, 1.0]), ring(0.5, 0.5, [0.0, 1.0])]);
            revolve(part, &[ring(0.5, 0.5, [1.0, 0.0]), ring(0.5, -0.5, [1.0, 0.0])]);
            revolve(part, &base);
        }),
        mesh("Plane", |part| square(part, Vec3::Y, Vec3::NEG_Z, 0.0)),
        mesh("Cone", |part| {
            let slope = vec2(2.0, 1.0).normalize().to_array();
            revolve(part, &[ring(0.0, 0.5, slope), ring(0.5, -0.5, slope)]);
            revolve(part, &base);
        }),
    ]
}

fn mesh(name: &str, build: impl FnOnce(&mut Submesh)) -> Mesh {
    let mut part = Submesh::default();
    build(&mut part);
    Mesh { name: name.into(), submeshes: vec![part] }
}

fn square(part: &mut Submesh, normal: Vec3, up: Vec3, distance: f32) {
    let (first, right) = (part.positions.len() as u32, up.cross(normal));
    for uv in [vec2(0.0, 0.0), vec2(0.0, 1.0), vec2(1.0, 1.0), vec2(1.0, 0.0)] {
        part.positions.push(normal * distance + right * (uv.x - 0.5) + up * (0.5 - uv.y));
        part.normals.push(normal);
        part.uvs.push(uv);
    }
    part.triangles.extend([[first, first + 1, first + 2], [first, first + 2, first + 3]]);
}

/// A circle about Y. The normal has an outward part and an upward one.
struct Ring {
    radius: f32,
    y: f32,
    normal: [f32; 2],
}

/// Two hemispheres, each moved away from the middle by `gap`.
fn rounded(gap: f32) -> Vec<Ring> {
    let ring = |step: u32, side: f32| {
        let (out, up) = sin_cos(FRAC_PI_2 * step as f32 / RINGS_TO_POLE as f32);
        Ring { radius: 0.5 * out, y: side * (0.5 * up + gap), normal: [out, side * up] }
    };
    let top = (0..=RINGS_TO_POLE).map(|step| ring(step, 1.0));
    let bottom = (0..=RINGS_TO_POLE).rev().skip(usize::from(gap == 0.0));
    top.chain(bottom.map(|step| ring(step, -1.0))).collect()
}

/// Joins rings, which are listed from the top down.
fn revolve(part: &mut Submesh, rings: &[Ring]) {
    for (row, ring) in rings.iter().enumerate() {
        for segment in 0..=SEGMENTS {
            let (x, z) = sin_cos(TAU * (segment % SEGMENTS) as f32 / SEGMENTS as f32);
            let here = part.positions.len() as u32;
            part.positions.push(vec3(x * ring.radius, ring.y, z * ring.radius));
            part.normals.push(vec3(x * ring.normal[0], ring.normal[1], z * ring.normal[0]));
            let down = row as f32 / (rings.len() - 1) as f32;
            part.uvs.push(vec2(segment as f32 / SEGMENTS as f32, down));
            if row > 0 && segment < SEGMENTS {
                // At a pole, one triangle of each pair would have no area.
                let above = here - SEGMENTS - 1;
                let (has_base, has_top) = (ring.radius > 0.0, rings[row - 1].radius > 0.0);
                part.triangles.extend(has_base.then_some([above, here, here + 1]));
                part.triangles.extend(has_top.then_some([above, here + 1, above + 1]));
            }
        }
    }
}
