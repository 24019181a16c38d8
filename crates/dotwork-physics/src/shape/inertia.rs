//! The inertia of hulls, and of several shapes together.
//!
//! Parry finds the principal axes of these with the platform's `acos` and `cos`, so its results differ
//! between platforms. Jacobi's method, which is used here, needs only square roots.

use std::array::from_fn;

use rapier3d::prelude::{MassProperties, Matrix, Rotation, Shape, Vector};

use super::{Hull, convex_parts};

/// Each sweep of Jacobi's method about squares the error.
const SWEEPS: usize = 6;

/// The mass properties of a shape whose density is 1. A mesh or a terrain has none.
pub(super) fn at_unit_density(shape: &dyn Shape) -> MassProperties {
    if shape.as_compound().is_none() && shape.as_convex_polyhedron().is_none() {
        return if shape.is_convex() { shape.mass_properties(1.0) } else { Default::default() };
    }
    let mut moments = Moments::default();
    let hulls = convex_parts(shape).filter_map(|part| part.as_convex_polyhedron());
    hulls.for_each(|hull| moments.add_hull(Hull::of_shape(hull)));
    moments.total()
}

/// The sums over some matter of its mass, of mass times position, and of mass times each product of
/// two coordinates.
#[derive(Default)]
pub(crate) struct Moments {
    mass: f64,
    first: [f64; 3],
    second: [[f64; 3]; 3],
}

impl Moments {
    pub fn add(&mut self, part: &MassProperties) {
        self.add_point(part.mass().into(), wide(part.local_com));
        let inertia = wide(part.principal_inertia());
        let half_sum = inertia.iter().sum::<f64>() / 2.0;
        for (axis, about) in Vector::AXES.into_iter().zip(inertia) {
            self.add_spread(half_sum - about, wide(part.principal_inertia_local_frame * axis));
        }
    }

    /// Adds a hull whose density is 1.
    fn add_hull(&mut self, Hull { points, triangles }: Hull) {
        for triangle in triangles {
            let [a, b, c] = triangle.map(|at| points[at as usize] - points[0]);
            let volume = f64::from(a.dot(b.cross(c))) / 6.0;
            // A tetrahedron has the moments of a twentieth at each corner, and the rest at its centre.
            let corners =
                [0, triangle[0], triangle[1], triangle[2]].map(|at| wide(points[at as usize]));
            corners.into_iter().for_each(|corner| self.add_point(volume / 20.0, corner));
            let center = from_fn(|axis| corners.iter().map(|it| it[axis]).sum::<f64>() / 4.0);
            self.add_point(volume * 0.8, center);
        }
    }

    fn add_point(&mut self, mass: f64, at: [f64; 3]) {
        self.mass += mass;
        self.first = from_fn(|axis| self.first[axis] + mass * at[axis]);
        self.add_spread(mass, at);
    }

    fn add_spread(&mut self, amount: f64, along: [f64; 3]) {
        self.second = from_fn(|i| from_fn(|j| self.second[i][j] + amount * along[i] * along[j]));
    }

    pub fn total(mut self) -> MassProperties {
        if self.mass <= 0.0 {
            return MassProperties::default();
        }
        let center = self.first.map(|sum| sum / self.mass);
        self.add_spread(-self.mass, center);
        let ([x, y, z], axes) = diagonalize(self.second);
        let inertia = narrow([y + z, z + x, x + y]).max(Vector::ZERO);
        let [a, b, c] = axes.map(narrow);
        let frame = Rotation::from_mat3(&Matrix::from_cols(a, b, c)).normalize();
        MassProperties::with_principal_inertia_frame(
            narrow(center),
            self.mass as f32,
            inertia,
            frame,
        )
    }
}

/// The eigenvalues of a symmetric matrix, and its eigenvectors as a right-handed set.
fn diagonalize(mut matrix: [[f64; 3]; 3]) -> ([f64; 3], [[f64; 3]; 3]) {
    let mut axes = Vector::AXES.map(wide);
    for (p, q) in [(0, 1), (0, 2), (1, 2)].repeat(SWEEPS) {
        if matrix[p][q] == 0.0 {
            continue;
        }
        // This turn in the plane of the two axes makes the element between them zero.
        let ratio = (matrix[q][q] - matrix[p][p]) / (2.0 * matrix[p][q]);
        let tan = 1.0_f64.copysign(ratio) / (ratio.abs() + (ratio * ratio + 1.0).sqrt());
        let cos = 1.0 / (tan * tan + 1.0).sqrt();
        let turn = |a: f64, b: f64| (cos * (a - tan * b), cos * (b + tan * a));
        for row in &mut matrix {
            (row[p], row[q]) = turn(row[p], row[q]);
        }
        for rows in [&mut matrix, &mut axes] {
            let turned: [_; 3] = from_fn(|at| turn(rows[p][at], rows[q][at]));
            (rows[p], rows[q]) = (turned.map(|it| it.0), turned.map(|it| it.1));
        }
    }
    (from_fn(|axis| matrix[axis][axis]), axes)
}

fn wide(vector: Vector) -> [f64; 3] {
    vector.to_array().map(f64::from)
}

fn narrow(vector: [f64; 3]) -> Vector {
    vector.map(|part| part as f32).into()
}
