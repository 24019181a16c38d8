//! Fields whose type is chosen by a later folder.

/// Names a field of a low type that belongs to a higher folder, which implements this trait.
///
/// A world owns its systems, and systems take the world, so one of the two must be declared before
/// the other is known. The owner only creates and drops the field, which costs no indirection.
pub(crate) trait Slot {
    type Contents: Default + Send;
}

/// The type that fills the slot `S`.
pub(crate) type Contents<S> = <S as Slot>::Contents;
