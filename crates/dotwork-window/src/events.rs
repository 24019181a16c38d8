//! Turning the window system's events into [`Input`].

use winit::event::{self, DeviceEvent, ElementState, MouseScrollDelta, WindowEvent};
use winit::keyboard::{self, KeyCode, PhysicalKey};

use dotwork_input::{Button, Input, Key, MouseButton};
use dotwork_math::{Vec2, vec2};

/// A touchpad scrolls by this many points for one notch of a wheel.
const POINTS_PER_NOTCH: f32 = 40.0;

#[derive(Debug)]
pub(super) struct EventTranslator {
    /// Where the scene's picture starts in the window.
    pub origin: Vec2,
    /// The display's scale factor, in pixels per point.
    pub scale: f32,
    /// A locked cursor stands still, so motion then comes from the device.
    pub is_locked: bool,
    cursor: Option<Vec2>,
    holds_command: bool,
}

impl EventTranslator {
    pub fn new(scale: f32) -> Self {
        Self { origin: Vec2::ZERO, scale, is_locked: false, cursor: None, holds_command: false }
    }

    /// If an overlay has `taken` the event, the game gets it only if it ends something, such as a
    /// release or a loss of focus.
    pub fn window_event(&mut self, event: &WindowEvent, taken: bool, input: &mut Input) {
        match *event {
            WindowEvent::KeyboardInput { ref event, is_synthetic, .. } => {
                // A synthetic press is a key that was down before the focus came, as in Alt+Tab.
                let may_press = !(taken || is_synthetic || event.repeat);
                if let PhysicalKey::Code(code) = event.physical_key {
                    apply_button(
                        Key::from_code(code).map(Button::Key),
                        event.state,
                        may_press,
                        input,
                    );
                }
            }
            WindowEvent::MouseInput { state, button, .. } => {
                apply_button(mouse_button(button).map(Button::Mouse), state, !taken, input);
            }
            WindowEvent::CursorMoved { position, .. } => {
                let now = vec2(position.x as f32, position.y as f32);
                let before = self.cursor.replace(now).unwrap_or(now);
                input.set_cursor((!taken).then_some(now - self.origin));
                if !taken && !self.is_locked {
                    input.add_motion(now - before);
                }
            }
            WindowEvent::CursorLeft { .. } => {
                self.cursor = None;
                input.set_cursor(None);
            }
            WindowEvent::MouseWheel { delta, .. } if !taken => input.scroll(match delta {
                MouseScrollDelta::LineDelta(x, y) => vec2(x, y),
                MouseScrollDelta::PixelDelta(by) => {
                    vec2(by.x as f32, by.y as f32) / (POINTS_PER_NOTCH * self.scale)
                }
            }),
            WindowEvent::ModifiersChanged(held) => self.holds_command = held.state().super_key(),
            WindowEvent::Focused(false) => input.release_all(),
            WindowEvent::ScaleFactorChanged { scale_factor, .. } => {
                self.scale = scale_factor as f32;
            }
            _ => {}
        }
    }

    /// Whether this is Command+Q, which on macOS is left to the program.
    pub fn asks_to_quit(&self, event: &WindowEvent) -> bool {
        let WindowEvent::KeyboardInput { event, is_synthetic: false, .. } = event else {
            return false;
        };
        self.holds_command
            && event.state.is_pressed()
            && is_q(event.logical_key.as_ref(), event.physical_key)
    }

    pub fn device_event(&self, event: &DeviceEvent, input: &mut Input) {
        if let (&DeviceEvent::MouseMotion { delta: (x, y) }, true) = (event, self.is_locked) {
            // These are raw mouse counts, which do not depend on the display's scale.
            input.add_motion(vec2(x as f32, y as f32));
        }
    }
}

/// A shortcut is matched by the letter on the key, or by the key's position if the layout is not
/// Latin.
fn is_q(letter: keyboard::Key<&str>, place: PhysicalKey) -> bool {
    match letter {
        keyboard::Key::Character(letter) if letter.is_ascii() => letter.eq_ignore_ascii_case("q"),
        _ => place == KeyCode::KeyQ,
    }
}

fn apply_button(button: Option<Button>, state: ElementState, may_press: bool, input: &mut Input) {
    match (button, state) {
        (Some(button), ElementState::Pressed) if may_press => input.press(button),
        (Some(button), ElementState::Released) => input.release(button),
        _ => {}
    }
}

fn mouse_button(button: event::MouseButton) -> Option<MouseButton> {
    Some(match button {
        event::MouseButton::Left => MouseButton::Left,
        event::MouseButton::Right => MouseButton::Right,
        event::MouseButton::Middle => MouseButton::Middle,
        event::MouseButton::Back => MouseButton::Back,
        event::MouseButton::Forward => MouseButton::Forward,
        event::MouseButton::Other(_) => return None,
    })
}

#[cfg(test)]
mod tests {
    use winit::dpi::PhysicalPosition;
    use winit::event::DeviceId;

    use super::*;
    use dotwork_graphics::{Camera, View};
    use dotwork_math::UVec2;

    fn feed(input: &mut Input, origin: Vec2, events: &[(WindowEvent, bool)]) {
        let mut translator = EventTranslator { origin, ..EventTranslator::new(2.0) };
        events.iter().for_each(|(event, taken)| translator.window_event(event, *taken, input));
    }

    fn no_input() -> Input {
        Input::new(View::new(Camera::default(), Default::default(), UVec2::splat(100)))
    }

    fn moved(x: f64, y: f64) -> WindowEvent {
        let position = PhysicalPosition::new(x, y);
        WindowEvent::CursorMoved { device_id: DeviceId::dummy(), position }
    }

    fn left(state: ElementState) -> WindowEvent {
        let button = event::MouseButton::Left;
        WindowEvent::MouseInput { device_id: DeviceId::dummy(), state, button }
    }

    #[test]
    fn the_key_that_quits_follows_the_layout() {
        let quits = |letter, place: KeyCode| is_q(keyboard::Key::Character(letter), place.into());
        assert!(quits("q", KeyCode::KeyQ) && quits("Q", KeyCode::KeyQ));
        assert!(quits("q", KeyCode::KeyA) && !quits("a", KeyCode::KeyQ), "French");
        assert!(quits("й", KeyCode::KeyQ) && !quits("ф", KeyCode::KeyA), "Russian");
    }

    #[test]
    fn losing_the_focus_releases_what_is_held() {
        let mut input = no_input();
        input.press(Key::W);
        feed(&mut input, Vec2::ZERO, &[(WindowEvent::Focused(false), true)]);
        assert!(!input.held(Key::W) && input.just_released(Key::W));
    }

    #[test]
    fn the_cursor_is_measured_from_the_scene_and_entering_is_no_motion() {
        let mut input = no_input();
        feed(
            &mut input,
            vec2(30.0, 5.0),
            &[(moved(50.0, 50.0), false), (moved(53.0, 46.0), false)],
        );
        assert_eq!((input.cursor(), input.motion()), (Some(vec2(23.0, 41.0)), vec2(3.0, -4.0)));
    }

    #[test]
    fn app_04_locked_motion_is_the_same_on_any_display() {
        for scale in [1.0, 1.5, 2.0] {
            let (translator, mut input) =
                (EventTranslator { is_locked: true, ..EventTranslator::new(scale) }, no_input());
            translator.device_event(&DeviceEvent::MouseMotion { delta: (3.0, -4.0) }, &mut input);
            assert_eq!(input.motion(), vec2(3.0, -4.0));
        }
    }

    #[test]
    fn an_overlay_can_take_a_press_but_not_a_release() {
        let mut input = no_input();
        feed(&mut input, Vec2::ZERO, &[(left(ElementState::Pressed), true)]);
        assert!(!input.just_pressed(MouseButton::Left));
        let events = [(left(ElementState::Pressed), false), (left(ElementState::Released), true)];
        feed(&mut input, Vec2::ZERO, &events);
        assert!(input.just_pressed(MouseButton::Left) && !input.held(MouseButton::Left));
    }
}
