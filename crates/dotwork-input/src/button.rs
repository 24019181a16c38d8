//! Keys and mouse buttons.
//!
//! Saves store unread presses by the index of their variant, so add new variants last.

use dotwork_describe::Describe;

/// Declares [`Key`]. Each key maps to winit's `KeyCode` of the same name, or to the one given after
/// `=`.
macro_rules! keys {
    ($($key:ident $(= $code:ident)?)*) => {
        /// A physical key, named after the key in that position on a US keyboard. So `W`, `A`, `S`
        /// and `D` are the same cluster on any layout.
        #[derive(Describe, Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum Key {
            $(#[doc = concat!("The key `", stringify!($key), "`.")] $key,)*
        }

        #[cfg(feature = "winit")]
        impl Key {
            /// The key with one of winit's codes, if there is one.
            pub fn from_code(code: winit::keyboard::KeyCode) -> Option<Self> {
                match code {
                    $(keys!(@code $key $($code)?) => Some(Self::$key),)*
                    _ => None,
                }
            }
        }
    };
    (@code $key:ident) => { winit::keyboard::KeyCode::$key };
    (@code $key:ident $code:ident) => { winit::keyboard::KeyCode::$code };
}

keys! {
    A = KeyA B = KeyB C = KeyC D = KeyD E = KeyE F = KeyF G = KeyG H = KeyH I = KeyI
    J = KeyJ K = KeyK L = KeyL M = KeyM N = KeyN O = KeyO P = KeyP Q = KeyQ R = KeyR
    S = KeyS T = KeyT U = KeyU V = KeyV W = KeyW X = KeyX Y = KeyY Z = KeyZ
    Digit0 Digit1 Digit2 Digit3 Digit4 Digit5 Digit6 Digit7 Digit8 Digit9
    F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12
    ArrowUp ArrowDown ArrowLeft ArrowRight Home End PageUp PageDown Insert Delete
    Space Enter Escape Tab Backspace CapsLock NumLock ScrollLock PrintScreen Pause ContextMenu
    ShiftLeft ShiftRight ControlLeft ControlRight AltLeft AltRight SuperLeft SuperRight
    Backquote Minus Equal BracketLeft BracketRight Backslash Semicolon Quote Comma Period Slash
    IntlBackslash IntlRo IntlYen
    Numpad0 Numpad1 Numpad2 Numpad3 Numpad4 Numpad5 Numpad6 Numpad7 Numpad8 Numpad9
    NumpadAdd NumpadSubtract NumpadMultiply NumpadDivide NumpadDecimal NumpadEnter
}

/// A button of the mouse.
#[derive(Describe, Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum MouseButton {
    /// The main button.
    Left,
    /// The second button.
    Right,
    /// The wheel, pressed.
    Middle,
    /// The side button that goes back in a browser.
    Back,
    /// The side button that goes forward.
    Forward,
}

/// A key or a mouse button. Both convert into it, so a table of bindings can hold either.
#[derive(Describe, Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Button {
    /// A key.
    Key(Key),
    /// A mouse button.
    Mouse(MouseButton),
}

impl From<Key> for Button {
    fn from(key: Key) -> Self {
        Self::Key(key)
    }
}

impl From<MouseButton> for Button {
    fn from(button: MouseButton) -> Self {
        Self::Mouse(button)
    }
}
