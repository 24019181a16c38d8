//! Real windows, on an X server that each test starts for itself. Tests wait for what they expect
//! to happen, and never for a length of time.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use dotwork::Options;
use dotwork::prelude::*;
use dotwork_samples::waypoints;
use serde_json::Value;
use x11rb::protocol::xproto::{ClientMessageEvent, ConnectionExt, EventMask, ImageFormat};

use crate::command_line::Folder;
use crate::support::object;

/// Only a failing test waits this long.
const GIVE_UP: Duration = Duration::from_secs(180);

/// A cube that walks between two points, and no camera.
const NO_CAMERA: &str = "Path = { points = [[0, 0, 0], [500, 0, 2]] }\n\
                         Follower = {}\nMeshRenderer = { mesh = 'cube' }";

/// A process that ends with its test.
struct Owned(Child);

impl Drop for Owned {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

struct Desktop {
    folder: Folder,
    display: String,
    _server: Owned,
}

/// A sample that runs on a [`Desktop`].
struct Run<'a> {
    desktop: &'a Desktop,
    process: Owned,
}

impl Desktop {
    fn new() -> Self {
        let mut server = Command::new("Xvfb");
        server.args("-displayfd 1 -nolisten tcp -noreset -screen 0 1400x900x24".split(' '));
        let server = server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut server = Owned(server.expect("Xvfb must be installed; see scripts/test"));
        // It picks a free display, and names it once it takes connections.
        let mut number = String::new();
        BufReader::new(server.0.stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        let number: u32 = number.trim().parse().expect("Xvfb did not start");
        Self { folder: Folder::new(), display: format!(":{number}"), _server: server }
    }

    fn start(&self, arguments: &str, variables: &[(&str, &str)]) -> Run<'_> {
        let file = |name| File::create(self.folder.0.path().join(name)).unwrap();
        let mut command = self.folder.command_without_display(&format!("{arguments} --json"));
        command.env("DISPLAY", &self.display).env("WINIT_X11_SCALE_FACTOR", "1");
        command.env("XDG_RUNTIME_DIR", self.folder.0.path()).envs(variables.iter().copied());
        let process = command.stdout(file("out")).stderr(file("errors")).spawn().unwrap();
        Run { desktop: self, process: Owned(process) }
    }

    fn try_xdotool(&self, arguments: &str) -> Option<String> {
        let mut command = Command::new("xdotool");
        let output = command.env("DISPLAY", &self.display).args(arguments.split(' ')).output();
        let output = output.expect("xdotool must be installed; see scripts/test");
        output.status.success().then(|| String::from_utf8(output.stdout).unwrap().trim().into())
    }

    #[track_caller]
    fn xdotool(&self, arguments: &str) -> String {
        self.try_xdotool(arguments).expect(arguments)
    }

    /// Sends what a window manager sends for the close button.
    fn close(&self, window: &str) {
        let ((server, _), window) =
            (x11rb::connect(Some(&self.display)).unwrap(), window.parse().unwrap());
        let atom = |name: &[u8]| server.intern_atom(false, name).unwrap().reply().unwrap().atom;
        let request = [atom(b"WM_DELETE_WINDOW"), 0, 0, 0, 0];
        let event = ClientMessageEvent::new(32, window, atom(b"WM_PROTOCOLS"), request);
        server.send_event(false, window, EventMask::NO_EVENT, event).unwrap().check().unwrap();
    }

    /// The blue, green and red that the window shows at a pixel, unless it has no such pixel yet.
    fn pixel(&self, window: &str, at: Vec2) -> Option<[u8; 3]> {
        let (server, _) = x11rb::connect(Some(&self.display)).unwrap();
        let (window, x, y) = (window.parse().unwrap(), at.x as i16, at.y as i16);
        let image = server.get_image(ImageFormat::Z_PIXMAP, window, x, y, 1, 1, !0).unwrap();
        image.reply().ok()?.data.first_chunk().copied()
    }

    fn png_size(&self, file: &str) -> [u32; 2] {
        let png = fs::read(self.folder.0.path().join(file)).unwrap();
        assert!(png.starts_with(b"\x89PNG"));
        [16, 20].map(|at| u32::from_be_bytes(png[at..at + 4].try_into().unwrap()))
    }
}

impl Run<'_> {
    #[track_caller]
    fn wait_for<T>(&mut self, what: &str, mut probe: impl FnMut(&mut Self) -> Option<T>) -> T {
        let start = Instant::now();
        loop {
            let has_ended = self.process.0.try_wait().unwrap().is_some();
            if let Some(found) = probe(self) {
                return found;
            }
            let errors = self.desktop.folder.read("errors");
            assert!(!has_ended && start.elapsed() < GIVE_UP, "no {what}: {errors}");
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    /// The window, once a frame has counted this many points in its title.
    #[track_caller]
    fn window_with(&mut self, points: usize) -> String {
        let search = format!("search --onlyvisible --name ^{points}.waypoints");
        self.wait_for(&format!("window with {points} points"), |run| {
            run.desktop.try_xdotool(&search)
        })
    }

    /// The summary and standard error of a run that must end well.
    #[track_caller]
    fn end(mut self) -> (Value, String) {
        let status = self.wait_for("end", |run| run.process.0.try_wait().unwrap());
        let errors = self.desktop.folder.read("errors");
        assert!(status.success(), "{status}: {errors}");
        (serde_json::from_str(&self.desktop.folder.read("out")).unwrap(), errors)
    }
}

/// Where the sample's camera shows the ground at `pixel`, in a window of this size.
fn ground_at(pixel: Vec2, size: UVec2) -> Vec3 {
    let mut options = Options::default();
    options.size = Some(size);
    let view = waypoints::app().start(&options).unwrap().view();
    view.ray(pixel).hit_plane(Vec3::ZERO, Vec3::Y).unwrap()
}

#[test]
fn a_real_click_adds_a_waypoint_before_and_after_hiding_and_resizing() {
    let desktop = Desktop::new();
    let mut run = desktop.start("waypoints --dump state.json --screenshot last.png", &[]);
    let window = run.window_with(8);
    desktop.xdotool(&format!("mousemove --window {window} 900 400 click 1"));
    run.window_with(9);
    desktop.xdotool(&format!("windowunmap {window} windowsize {window} 1 1 windowmap {window}"));
    desktop.xdotool(&format!(
        "windowsize {window} 400 300 mousemove --window {window} 90 200 click 1"
    ));
    run.window_with(10);
    run.wait_for("ground under sky", |_| {
        let blue = |y| desktop.pixel(&window, vec2(200.0, y)).map(|[blue, ..]| blue);
        (blue(5.0)? > 200 && (60..160).contains(&blue(270.0)?)).then_some(())
    });
    desktop.xdotool(&format!("windowfocus {window} key Escape"));
    run.end();

    let state: Value = serde_json::from_str(&desktop.folder.read("state.json")).unwrap();
    let mut components = state["entities"].as_array().unwrap().iter().map(|of| &of["components"]);
    let path = components.find_map(|all| all.get("Waypoint")).unwrap();
    let path: Vec<[f32; 3]> = serde_json::from_value(path.clone()).unwrap();
    assert_eq!(path.len(), 10);
    for (pixel, size) in [([900.0, 400.0], [1280, 720]), ([90.0, 200.0], [400, 300])] {
        let clicked = ground_at(pixel.into(), size.into());
        assert!(path.iter().any(|&at| clicked.distance(at.into()) < 1e-3), "{clicked} in {path:?}");
    }
    assert_eq!(desktop.png_size("last.png"), [400, 300]);
}

#[test]
fn app_07_keys_save_and_load_in_a_window() {
    let desktop = Desktop::new();
    let mut run = desktop.start("waypoints --size 400x300", &[]);
    let window = run.window_with(8);
    // There is nothing to load yet, and the game goes on.
    desktop.xdotool(&format!("windowfocus --sync {window} key F9"));
    run.wait_for("warning", |_| {
        desktop.folder.read("errors").contains("waypoints.save").then_some(())
    });
    let click = |x| desktop.xdotool(&format!("mousemove --window {window} {x} 200 click 1"));
    click(90);
    run.window_with(9);

    desktop.xdotool("key F5");
    run.wait_for("save", |_| desktop.folder.0.path().join("waypoints.save").exists().then_some(()));
    click(300);
    run.window_with(10);
    desktop.xdotool("key F9");
    run.window_with(9);
    desktop.xdotool("key Escape");
    run.end();
}

#[test]
fn a_windowed_run_with_a_fixed_frame_time_has_the_hash_of_a_headless_one() {
    let desktop = Desktop::new();
    let flags = "waypoints --size 160x120 --dt 0.1 --frames 7";
    let (windowed, errors) = desktop.start(&format!("{flags} --trace trace.json"), &[]).end();
    assert!(!errors.contains("headless"), "{errors}");
    assert_eq!(windowed["frames"], 7);
    assert_eq!(windowed["hash"], desktop.folder.summary(flags)["hash"]);
    assert!(desktop.folder.read("trace.json").contains("follow"));
}

#[test]
fn a_dense_window_has_more_pixels_and_closing_it_ends_the_run_normally() {
    let desktop = Desktop::new();
    desktop.folder.write("bare.toml", &object(NO_CAMERA));
    let flags = "waypoints --scene bare.toml --size 160x120 --dt 0.01";
    let mut run = desktop.start(flags, &[("WINIT_X11_SCALE_FACTOR", "2")]);
    let window = run.window_with(2);
    assert!(desktop.xdotool(&format!("getwindowgeometry {window}")).contains("320x240"));

    desktop.xdotool(&format!("mousemove --window {window} 50 50 mousedown 3"));
    desktop.xdotool(&format!("mousemove --window {window} 90 70 mouseup 3 click 4"));
    desktop.close(&window);
    let (windowed, _) = run.end();
    let headless = desktop.folder.summary(&format!("{flags} --frames {}", windowed["frames"]));
    assert_eq!(windowed["hash"], headless["hash"]);
}

#[test]
fn app_05_a_signal_ends_a_windowed_run_as_closing_it_does() {
    let desktop = Desktop::new();
    let mut run = desktop.start("waypoints --size 160x120 --save game.save", &[]);
    run.window_with(8);
    crate::signals::signal(&run.process.0, "TERM");
    let (ended, _) = run.end();
    let loaded = desktop.folder.summary("waypoints --load game.save --frames 0");
    assert_eq!(loaded["hash"], ended["hash"]);
}

#[test]
fn with_no_display_adapter_or_library_the_app_names_the_packages_and_runs_600_frames() {
    let desktop = Desktop::new();
    let hiding = |library: &str| {
        // The loader gives up at a file of the right name that is no library.
        let folder = tempfile::tempdir_in(desktop.folder.0.path()).unwrap().keep();
        for ending in ["so", "so.0", "so.1"] {
            fs::write(folder.join(format!("{library}.{ending}")), "").unwrap();
        }
        ("LD_LIBRARY_PATH", folder.to_str().unwrap().to_owned())
    };
    for ((variable, value), reason, package) in [
        (("DISPLAY", String::new()), "no display", "mesa-vulkan-drivers"),
        (hiding("libvulkan"), "no graphics adapter", "libvulkan1"),
        (hiding("libxkbcommon-x11"), "libxkbcommon-x11 is missing", "libxkbcommon-x11-0"),
        (hiding("libXcursor"), "shared libraries", "libxcursor1"),
    ] {
        let (summary, errors) = desktop.start("waypoints", &[(variable, &value)]).end();
        assert_eq!(summary["frames"], 600);
        let parts = [reason, package, "600 frames headless"];
        assert!(parts.iter().all(|part| errors.contains(part)), "{errors}");
        assert!(!errors.contains("panicked"), "{errors}");
    }
    let output = desktop.folder.command_without_display("rotate --frames 5").output().unwrap();
    assert!(String::from_utf8(output.stderr).unwrap().contains("ran 5 frames of 9 entities"));
}

#[test]
fn a_screenshot_needs_no_display_but_is_refused_at_once_without_an_adapter() {
    let desktop = Desktop::new();
    let flags = "waypoints --screenshot shot.png --size 96x64";
    desktop.start(&format!("{flags} --frames 2"), &[("DISPLAY", "")]).end();
    assert_eq!(desktop.png_size("shot.png"), [96, 64]);

    desktop.folder.write("shot.png", "old");
    let mut endless = desktop.folder.command(&format!("{flags} --frames 99999999999"));
    let output = endless.env("WGPU_BACKEND", "dx12").output().unwrap();
    let errors = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.code() == Some(1) && errors.contains("screenshot"), "{errors}");
    assert_eq!(desktop.folder.read("shot.png"), "old");
    desktop.folder.assert_refused(&format!("{flags} --dump shot.png"), &["overwrite"]);
}

#[cfg(feature = "inspector")]
#[test]
fn edt_07_a_key_opens_the_inspector_on_the_city_and_a_click_selects_with_no_change_to_the_hash() {
    let desktop = Desktop::new();
    let flags = "city --size 800x520 --dt 0.01";
    let mut run = desktop.start(flags, &[]);
    let window = run.wait_for("window", |_| desktop.try_xdotool("search --onlyvisible --name ."));
    // The panels are dark grey, and neither the sky nor the fog is.
    let is_dark = |x, y| Some(desktop.pixel(&window, vec2(x, y))?.iter().all(|&part| part < 70));
    run.wait_for("sky", |_| (!is_dark(2.0, 2.0)?).then_some(()));

    desktop.xdotool(&format!("windowfocus --sync {window} key F12"));
    run.wait_for("toolbar", |_| is_dark(2.0, 2.0)?.then_some(()));
    // With nothing selected, the right dock is blank below its hint.
    let column = || (130..400).step_by(9).map(|y| desktop.pixel(&window, vec2(600.0, y as f32)));
    let is_blank = || column().collect::<std::collections::BTreeSet<_>>().len() == 1;
    assert!(is_blank());
    run.wait_for("selection", |_| {
        desktop.xdotool(&format!("mousemove --window {window} 340 225 click 1"));
        (!is_blank()).then_some(())
    });

    desktop.xdotool("key F12");
    run.wait_for("sky again", |_| (!is_dark(2.0, 2.0)?).then_some(()));
    desktop.close(&window);
    let (windowed, _) = run.end();
    let headless = desktop.folder.summary(&format!("{flags} --frames {}", windowed["frames"]));
    assert_eq!(windowed["hash"], headless["hash"]);
}

#[cfg(feature = "inspector")]
#[test]
fn edt_09_a_screenshot_shows_the_inspector_with_no_display_and_a_wrong_panel_is_refused() {
    let folder = Folder::new();
    let flags = "rotate --frames 3 --size 640x400 --screenshot shot.png";
    let shoot = |more: &str| {
        let hash = folder.summary(&format!("{flags}{more}"))["hash"].clone();
        (hash, fs::read(folder.0.path().join("shot.png")).unwrap())
    };
    let (plain, inspected) = (shoot(""), shoot(" --inspect=profiler --select Spin"));
    assert!(plain.0 == inspected.0 && plain.1 != inspected.1);

    let output = folder.command("rotate --inspect=profile").output().unwrap();
    let errors = String::from_utf8(output.stderr).unwrap();
    assert!(!output.status.success() && errors.contains("profiler, journal"), "{errors}");
}
