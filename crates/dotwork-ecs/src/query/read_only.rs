//! Reading through a query that may write.

use std::marker::PhantomData;

use super::terms::{QueryData, Terms};

/// The query data `D` with each term that writes replaced by one that reads. It is what
/// [`Query::iter`](crate::Query::iter), `get` and `chunks` give.
///
/// | Term | Read-only form |
/// |---|---|
/// | `&mut T`, [`Mut<T>`](crate::Mut) | `&T` |
/// | [`EnabledMut<T>`](crate::EnabledMut) | [`Enabled<T>`](crate::Enabled) |
/// | A tuple or an `Option` | The same, of the read-only forms of its members |
/// | A derived struct with a field that writes | A tuple of the read-only forms of its fields |
/// | Any other | Itself |
///
/// ```
/// # use dotwork_ecs::*;
/// # #[derive(Component)] struct Height(f32);
/// fn level(mut heights: Query<&mut Height>) {
///     let top = heights.iter().map(|height| height.0).fold(0.0, f32::max);
///     heights.for_each(|height| height.0 = top);
/// }
///
/// let mut world = World::new();
/// let posts = world.spawn_batch([Height(1.0), Height(4.0)]);
/// world.run(level)?;
/// assert_eq!(world.get::<Height>(posts[0])?.0, 4.0);
/// # Ok::<(), Failure>(())
/// ```
#[derive(Debug)]
pub struct AsReadOnly<D>(PhantomData<fn(D) -> D>);

impl<D: QueryData> QueryData for AsReadOnly<D> {
    type Terms = <D::Terms as Terms>::Reading;
}
