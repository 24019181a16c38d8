//! Fields whose type is declared by a higher module.

/// Supplies the type of a field from a module that the field's owner must not import.
///
/// A world owns its systems, and systems take the world, so one of the two must be declared before
/// the other is known. The world names the field by an empty marker type, and the higher module
/// implements this trait for that marker. Unlike a trait object, it costs no indirection.
pub(crate) trait LateField {
    type Type: Default + Send;
}

/// The type of the field with the marker `S`.
pub(crate) type FieldType<S> = <S as LateField>::Type;
