//! Connecting to the window system, or finding out what is missing for that.

use std::panic;

use winit::error::EventLoopError;
use winit::event_loop::EventLoop;

use dotwork_jobs::panic_message;

const NO_DISPLAY_HELP: &str = "run it on a desktop, or have `--screenshot FILE` draw the last frame. \
    Either needs a graphics driver: on Debian or Ubuntu, mesa-vulkan-drivers and libvulkan1";
const LIBRARY_HELP: &str = "on Debian or Ubuntu, X11 needs the packages libx11-xcb1, libxcursor1, \
    libxi6 and libxkbcommon-x11-0, and Wayland needs libwayland-client0 and libxkbcommon0";

/// Why a run has no window.
pub(super) struct NoWindow {
    pub reason: String,
    pub help: Option<&'static str>,
}

impl NoWindow {
    pub fn new(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), help: None }
    }
}

pub(super) fn connect() -> Result<EventLoop<()>, NoWindow> {
    // macOS allows an event loop only on the main thread, and winit enforces that on every system
    // with a panic.
    if std::thread::current().name() != Some("main") {
        return Err(NoWindow::new("only the main thread can open one"));
    }
    #[cfg(target_os = "linux")]
    check_linux()?;
    let build = || {
        let mut builder = EventLoop::builder();
        // Quit in the default menu ends the process, with no finishing code and no save.
        #[cfg(target_os = "macos")]
        winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
        builder.build()
    };
    let failure = match panic::catch_unwind(build) {
        Ok(Ok(event_loop)) => return Ok(event_loop),
        Ok(Err(EventLoopError::RecreationAttempt)) => {
            return Err(NoWindow::new("a process can open only one"));
        }
        // winit prefixes the message with a location in its own source, which is of no use here.
        Ok(Err(error)) => error.to_string().splitn(2, ": ").last().unwrap_or_default().to_owned(),
        Err(payload) => panic_message(&*payload).to_owned(),
    };
    let help = if failure.contains("librar") { LIBRARY_HELP } else { NO_DISPLAY_HELP };
    Err(NoWindow { reason: format!("the display cannot be used ({failure})"), help: Some(help) })
}

/// winit panics if the keyboard's libraries are missing.
#[cfg(target_os = "linux")]
fn check_linux() -> Result<(), NoWindow> {
    let is_set = |variable| std::env::var_os(variable).is_some_and(|value| !value.is_empty());
    let is_wayland = is_set("WAYLAND_DISPLAY") || is_set("WAYLAND_SOCKET");
    let (reason, help) = if !is_wayland && !is_set("DISPLAY") {
        ("there is no display", NO_DISPLAY_HELP)
    } else if xkbcommon_dl::xkbcommon_option().is_none() {
        ("the library libxkbcommon is missing", LIBRARY_HELP)
    } else if !is_wayland && xkbcommon_dl::x11::xkbcommon_x11_option().is_none() {
        ("the library libxkbcommon-x11 is missing", LIBRARY_HELP)
    } else {
        return Ok(());
    };
    Err(NoWindow { reason: reason.into(), help: Some(help) })
}
