//! Jobs of each kind whose fate is known, so that the check can tell when it has gone blind.

use dotwork::jobs::JobArray;
use dotwork::math::glam::Vec4;
use dotwork::math::sin;
use dotwork::prelude::*;

#[derive(Component)]
struct Height(f32);
#[derive(Component)]
struct Position(Vec3);
#[derive(Component)]
struct Velocity(Vec3);
#[derive(Component)]
struct Tint(Vec4);
#[derive(Component)]
#[component(enableable)]
struct Falling;
#[derive(Component, Clone, Copy)]
#[component(split)]
struct Unit {
    health: f32,
    team: u8,
    aim: Vec3,
}

pub fn add_to(world: &mut World) -> Result {
    world.add_system(vector::advance)?;
    world.add_system(vector::by_chunk)?;
    world.add_system(vector::by_index)?;
    world.add_system(vector::by_struct)?;
    world.add_system(vector::by_function)?;
    world.add_system(vector::by_for_loop)?;
    world.add_system(vector::branching)?;
    world.add_system(vector::on_tiles)?;
    world.add_system(vector::switching)?;
    world.add_system(vector::split)?;
    world.add_system(scalar::standard_sine)?;
    world.add_system(scalar::one_register_each)?;
    world.add_system(scalar::out_of_line)?;
    Ok(())
}

mod vector {
    use super::*;

    #[simd]
    pub fn advance(mut movers: Query<(&mut Position, &Velocity)>) {
        movers.schedule_parallel(|(position, velocity)| position.0 += velocity.0 * 0.1);
    }

    #[simd]
    pub fn by_chunk(mut heights: Query<&mut Height>) {
        heights.job().chunks().schedule_parallel(|chunk| {
            for height in chunk.columns {
                height.0 = sin(height.0);
            }
        });
    }

    #[simd]
    pub fn by_index(jobs: Jobs, mut heights: Cache<JobArray<f32>>) {
        let job = jobs.with(heights.each_mut()).all_indices();
        job.schedule_parallel(|index, height| *height = sin(index as u16 as f32));
    }

    struct Damp(f32);

    #[simd]
    impl EntityJob<&mut Height> for Damp {
        fn execute(&self, height: &mut Height, (): ()) {
            height.0 *= self.0;
        }
    }

    pub fn by_struct(mut heights: Query<&mut Height>) {
        heights.job().using(Damp(0.5)).schedule_parallel();
    }

    #[simd]
    fn bob(height: &mut Height) {
        height.0 = sin(height.0);
    }

    pub fn by_function(mut heights: Query<&mut Height>) {
        heights.schedule_parallel(bob);
    }

    #[simd]
    pub fn by_for_loop(time: Time, mut heights: Query<&mut Height>) {
        let dt = time.delta();
        for height in &mut heights {
            if height.0 > 0.0 {
                height.0 -= 3.0 * dt;
            }
        }
    }

    #[simd]
    pub fn branching(mut movers: Query<(&mut Position, &Velocity), With<Falling>>) {
        movers.schedule_parallel(|(position, velocity)| {
            if position.0.y > 0.0 {
                position.0 += velocity.0 * 0.2;
            }
        });
    }

    #[simd]
    pub fn on_tiles(mut transforms: Query<(&LocalTransform, &mut LocalToWorld)>) {
        transforms.schedule_parallel(|(transform, matrix)| matrix.0 = transform.to_matrix());
    }

    #[simd]
    pub fn switching(mut heights: Query<(&mut Height, EnabledMut<Falling>)>) {
        heights.schedule_parallel(|(height, mut falling)| {
            height.0 *= 0.9;
            falling.set(height.0 > 1.0);
        });
    }

    #[simd]
    pub fn split(mut units: Query<&mut Unit>) {
        units.schedule_parallel(|unit| {
            if unit.team == 1 {
                unit.health += unit.aim.x;
            }
        });
    }
}

mod scalar {
    use super::*;

    #[simd]
    pub fn standard_sine(mut heights: Query<&mut Height>) {
        heights.schedule_parallel(|height| height.0 = height.0.sin());
    }

    #[simd]
    pub fn one_register_each(mut tints: Query<&mut Tint>) {
        tints.schedule_parallel(|tint| tint.0 = tint.0 * 0.5 + Vec4::X);
    }

    /// Large, and without `#[simd]`.
    pub fn out_of_line(mut movers: Query<(&mut Position, &Velocity)>) {
        movers.schedule_parallel(|(position, velocity)| {
            let turned = position.0.map(sin) + velocity.0.map(sin);
            position.0 = Vec3::new(sin(turned.y), sin(turned.z), sin(turned.x));
        });
    }
}
