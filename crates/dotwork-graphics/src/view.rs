//! A camera in its place, looking at a picture of some size.

use dotwork_math::glam::{Mat4, Vec4};
use dotwork_math::{Aabb, Affine3, Mat3, Quat, UVec2, Vec2, Vec3, tan};

use crate::camera::{Camera, Projection};
use crate::facing::FacesBackward;

/// The tangent of half of 60 degrees, the field of view at which detail distances are true ones.
const REFERENCE_SLOPE: f32 = 0.577_350_26;

/// What one picture shows: a camera, its place and the picture's size.
///
/// ```
/// # use dotwork_math::*;
/// # use dotwork_graphics::*;
/// let view = View::looking_at(Camera::default(), vec3(0.0, 5.0, 5.0), Vec3::ZERO, UVec2::new(80, 60));
/// let ground = view.ray(vec2(40.0, 30.0)).hit_plane(Vec3::ZERO, Vec3::Y).unwrap();
/// assert!(ground.length() < 1e-4);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct View {
    /// The camera's settings.
    pub camera: Camera,
    /// The camera's world matrix, with no scale. It looks along its +Z.
    pub placement: Affine3,
    /// The picture's width and height in pixels. It sets the aspect ratio, so pixels stay square.
    pub size: UVec2,
}

impl View {
    /// How far an orthographic camera sees if it sets no limit.
    pub const ORTHOGRAPHIC_FAR: f32 = 10_000.0;

    /// The view from a camera that has this world matrix. Its scale is ignored.
    pub fn new(camera: Camera, matrix: Affine3, size: UVec2) -> Self {
        let front = matrix.matrix3.z_axis.normalize_or(Vec3::Z);
        let left = matrix.matrix3.y_axis.cross(front).normalize_or(front.any_orthonormal_vector());
        let matrix3 = Mat3::from_cols(left, front.cross(left), front);
        let placement = Affine3 { matrix3, translation: matrix.translation };
        Self { camera, placement, size: size.max(UVec2::ONE) }
    }

    /// The view from `eye` towards `target`, with +Y up.
    pub fn looking_at(camera: Camera, eye: Vec3, target: Vec3, size: UVec2) -> Self {
        // Turning the axes of view space keeps the top of the picture at -Z when looking straight down.
        let matrix3 = Quat::look_rotation(eye - target, Vec3::Y).to_mat3();
        Self::new(camera, FacesBackward::turned(Affine3 { matrix3, translation: eye }), size)
    }

    /// Where the camera is.
    pub fn position(&self) -> Vec3 {
        self.placement.translation
    }

    /// The direction in which it looks.
    pub fn forward(&self) -> Vec3 {
        self.placement.matrix3.z_axis
    }

    /// The axes of view space: to the right in the picture, up, and out of it towards the viewer.
    pub fn axes(&self) -> Mat3 {
        FacesBackward::turned(self.placement).matrix3
    }

    /// Width over height.
    pub fn aspect_ratio(&self) -> f32 {
        self.size.x as f32 / self.size.y as f32
    }

    /// The distance of the farthest thing drawn, which may be infinite.
    pub fn far(&self) -> f32 {
        self.camera.far.unwrap_or(match self.camera.projection {
            Projection::Perspective { .. } => f32::INFINITY,
            Projection::Orthographic { .. } => self.camera.near + Self::ORTHOGRAPHIC_FAR,
        })
    }

    /// Half the width and height of what is seen at a distance along the camera's axis.
    pub fn half_size_at(&self, distance: f32) -> Vec2 {
        let half_height = match self.camera.projection {
            Projection::Perspective { vertical_fov } => tan(vertical_fov / 2.0) * distance,
            Projection::Orthographic { height } => height / 2.0,
        };
        Vec2::new(half_height * self.aspect_ratio(), half_height)
    }

    /// From the world to [view space](Self::axes).
    pub fn world_to_view(&self) -> Mat4 {
        let turn = self.axes().transpose();
        let [x, y, z] = [turn.x_axis, turn.y_axis, turn.z_axis].map(|axis| axis.extend(0.0));
        Mat4::from_cols(x, y, z, (turn * -self.position()).extend(1.0))
    }

    /// From view space to clip space. Depth is reversed: 1 is nearest and 0 farthest.
    pub fn view_to_clip(&self) -> Mat4 {
        let (half, near, far) = (self.half_size_at(1.0), self.camera.near, self.far());
        let (z, w) = match self.camera.projection {
            Projection::Perspective { .. } => {
                let slope = near / (far - near);
                (Vec4::new(0.0, 0.0, slope, -1.0), Vec4::new(0.0, 0.0, near * (1.0 + slope), 0.0))
            }
            Projection::Orthographic { .. } => {
                (Vec4::Z / (far - near), Vec4::new(0.0, 0.0, far / (far - near), 1.0))
            }
        };
        Mat4::from_cols(Vec4::X / half.x, Vec4::Y / half.y, z, w)
    }

    /// From the world to clip space.
    pub fn world_to_clip(&self) -> Mat4 {
        self.view_to_clip() * self.world_to_view()
    }

    /// The space that it sees.
    pub fn frustum(&self) -> Frustum {
        Frustum::from_matrix(&self.world_to_clip())
    }

    /// The ray through a point of the picture, in pixels from its top left corner. It starts at
    /// the camera, or level with it if the camera is orthographic.
    pub fn ray(&self, pixel: Vec2) -> Ray {
        let across = (pixel / self.size.as_vec2() * 2.0 - 1.0) * Vec2::new(1.0, -1.0);
        let at =
            |distance: f32| self.axes() * (across * self.half_size_at(distance)).extend(-distance);
        Ray { origin: self.position() + at(0.0), direction: (at(1.0) - at(0.0)).normalize() }
    }

    /// Where a point appears, in pixels from the top left corner, unless it is behind the camera.
    pub fn pixel(&self, point: Vec3) -> Option<Vec2> {
        let seen = self.axes().transpose() * (point - self.position());
        let across = seen.truncate() / self.half_size_at(-seen.z) * Vec2::new(1.0, -1.0);
        (seen.z < 0.0).then(|| (across + 1.0) / 2.0 * self.size.as_vec2())
    }

    /// The distance that picks a point's [`DetailLevel`](super::DetailLevel): that from which a
    /// camera of 60 degrees would show it as large, divided by the camera's bias.
    pub fn detail_distance(&self, point: Vec3) -> f32 {
        self.half_size_at(point.distance(self.position())).y
            / (REFERENCE_SLOPE * self.camera.detail_bias)
    }
}

/// The space between six planes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frustum {
    /// Left, right, bottom, top, near and far. A point `p` is inside where `normal · p + offset` is
    /// not negative. The normal has length 1, or 0 if there is no limit.
    pub planes: [(Vec3, f32); 6],
}

impl Frustum {
    /// The space that a matrix maps into clip space, where depth runs from 1 to 0.
    pub fn from_matrix(world_to_clip: &Mat4) -> Self {
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| world_to_clip.row(row));
        let planes = [w + x, w - x, w + y, w - y, w - z, z].map(|plane| {
            let length = plane.truncate().length();
            if length > 0.0 {
                (plane.truncate() / length, plane.w / length)
            } else {
                (Vec3::ZERO, 1.0)
            }
        });
        Self { planes }
    }

    /// Whether any of a box may be inside. It may say yes for a box that is just outside.
    #[inline]
    pub fn intersects(&self, bounds: Aabb) -> bool {
        let (center, half) = (bounds.center(), bounds.half_extents());
        let is_outside = |&(n, offset): &(Vec3, f32)| n.dot(center) + offset < -n.abs().dot(half);
        !self.planes.iter().any(is_outside)
    }

    /// Whether all of a box is inside.
    #[inline]
    pub fn encloses(&self, bounds: Aabb) -> bool {
        let (center, half) = (bounds.center(), bounds.half_extents());
        self.planes.iter().all(|&(n, offset)| n.dot(center) + offset >= n.abs().dot(half))
    }
}

/// A half line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    /// Where it starts.
    pub origin: Vec3,
    /// Where it leads. A view's rays have length 1.
    pub direction: Vec3,
}

impl Ray {
    /// The point at a distance along it.
    pub fn at(&self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }

    /// Where it meets the plane through `point`, if it does.
    pub fn hit_plane(&self, point: Vec3, normal: Vec3) -> Option<Vec3> {
        let distance = (point - self.origin).dot(normal) / self.direction.dot(normal);
        (distance.is_finite() && distance >= 0.0).then(|| self.at(distance))
    }
}
