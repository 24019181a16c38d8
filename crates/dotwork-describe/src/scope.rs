//! Walking a shape that refers back to itself.

use crate::shape::Shape;

/// How many levels a walk by shape may go down. Shapes come from files, and may loop.
pub(crate) const MAX_LEVELS: u32 = 512;

/// A shape, and the structs and enums around it.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    /// Never [`Shape::Recursive`], unless it refers to nothing.
    pub(crate) shape: &'a Shape,
    enclosing: Option<&'a Scope<'a>>,
}

impl<'a> Scope<'a> {
    pub(crate) fn root(shape: &'a Shape) -> Self {
        Self { shape, enclosing: None }
    }

    /// The scope of a shape that lies directly in this one.
    pub(crate) fn enter(&'a self, shape: &'a Shape) -> Self {
        let is_named = matches!(self.shape, Shape::Struct(_) | Shape::Enum(_));
        let enclosing = if is_named { Some(self) } else { self.enclosing };
        let target = match shape {
            Shape::Recursive(up) => {
                std::iter::successors(enclosing, |scope| scope.enclosing).nth(*up as usize)
            }
            _ => None,
        };
        target.copied().unwrap_or(Self { shape, enclosing })
    }
}
