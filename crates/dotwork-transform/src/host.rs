//! Parallel jobs over transforms that live outside the ECS.

use dotwork_jobs::Pool;

use crate::LocalTransform;

/// The fewest objects worth giving to a thread. Each is likely to miss the cache.
const BATCH: usize = 1024;

/// An object of a host engine that has a transform of its own.
///
/// ```
/// # use dotwork_jobs::Pool;
/// # use dotwork_transform::*;
/// #[derive(Default)]
/// struct Actor { name: String, pose: LocalTransform }
///
/// impl HostTransform for Actor {
///     fn transform(&self) -> LocalTransform { self.pose }
///     fn set_transform(&mut self, transform: LocalTransform) { self.pose = transform }
/// }
///
/// let mut actors: Vec<Box<Actor>> = (0..5000).map(|_| Box::default()).collect();
/// for_each_transform(&Pool::new(2), &mut actors, |index, transform| {
///     transform.position.y = index as f32;
/// });
/// assert_eq!(actors[4999].pose.position.y, 4999.0);
/// ```
pub trait HostTransform {
    /// Its transform now.
    fn transform(&self) -> LocalTransform;

    /// Moves it.
    fn set_transform(&mut self, transform: LocalTransform);

    /// Reads its transform, lets `edit` change it, and writes it back.
    #[inline(always)]
    fn edit_transform(&mut self, edit: impl FnOnce(&mut LocalTransform))
    where
        Self: Sized,
    {
        let mut transform = self.transform();
        edit(&mut transform);
        self.set_transform(transform);
    }
}

macro_rules! through_pointer {
    ($($pointer:ty),*) => {$(
        impl<T: HostTransform + ?Sized> HostTransform for $pointer {
            #[inline(always)]
            fn transform(&self) -> LocalTransform {
                T::transform(self)
            }

            #[inline(always)]
            fn set_transform(&mut self, transform: LocalTransform) {
                T::set_transform(self, transform);
            }
        }
    )*};
}

through_pointer!(Box<T>, &mut T);

/// Calls `code` with the index and the transform of each object, in parallel, and waits for it to
/// end. See [`HostTransform`] for an example.
///
/// # Panics
/// If `code` does.
#[inline]
pub fn for_each_transform<T: HostTransform + Send>(
    pool: &Pool,
    objects: &mut [T],
    code: impl Fn(usize, &mut LocalTransform) + Sync,
) {
    pool.for_each_mut(
        objects,
        BATCH,
        #[inline(always)]
        |index, object| {
            object.edit_transform(
                #[inline(always)]
                |transform| code(index, transform),
            );
        },
    );
}
