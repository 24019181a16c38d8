//! The settings of the window that systems can change.

/// A resource through which systems control the window. It exists in a headless run too, where only
/// [`close`](Self::close) has an effect. Both worlds of an app have it, and each sees what the
/// other changes.
///
/// ```
/// use dotwork::prelude::*;
///
/// fn quit(input: Res<Input>, mut window: ResMut<Window>) {
///     if input.just_pressed(Key::Escape) {
///         window.close();
///     }
/// }
/// # let _ = App::new().system(quit);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Window {
    /// The text of the title bar. While it is empty, that is the name of the program.
    pub title: String,
    /// Hides the cursor and keeps it in the window, so that [`motion`](super::Input::motion) does
    /// not stop at the edge of the screen. Motion is then in raw mouse counts, whatever the
    /// display's scale.
    pub locks_cursor: bool,
    is_closing: bool,
}

impl Window {
    /// Ends the run after this frame, as the window's own close button does.
    pub fn close(&mut self) {
        self.is_closing = true;
    }

    /// Whether [`close`](Self::close) was called.
    pub fn is_closing(&self) -> bool {
        self.is_closing
    }

    /// As `clone_from`, but it keeps the title's memory, so that a frame allocates nothing.
    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.title.clone_from(&other.title);
        (self.locks_cursor, self.is_closing) = (other.locks_cursor, other.is_closing);
    }

    /// Takes over each field in which `other` differs from `before`.
    pub(crate) fn take_changes(&mut self, other: &Self, before: &Self) {
        if other.title != before.title {
            self.title.clone_from(&other.title);
        }
        if other.locks_cursor != before.locks_cursor {
            self.locks_cursor = other.locks_cursor;
        }
        self.is_closing |= other.is_closing;
    }
}
