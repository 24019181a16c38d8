//! A plugin's overlay takes part in screenshots, and outlives a lost graphics device.

use std::cell::RefCell;
use std::rc::Rc;

use dotwork::prelude::*;
use dotwork::render::{Gpu, wgpu};
use dotwork::window::{Canvas, FramePlan, Overlay, Painting};

/// Keeps the scene out of the left half, and remembers the device that it last painted on.
struct SideBar(Rc<RefCell<Option<Gpu>>>);

impl Overlay for SideBar {
    fn plan(
        &mut self,
        _: &mut RunningApp,
        canvas: Canvas<'_>,
        mut plan: FramePlan,
    ) -> Result<FramePlan> {
        plan.origin.x = canvas.size.x / 2;
        Ok(plan)
    }

    fn paint(&mut self, _: &mut RunningApp, painting: Painting<'_>) -> Result {
        self.0.borrow_mut().get_or_insert_with(|| painting.gpu.clone());
        Ok(())
    }

    fn close_device(&mut self) {
        self.0.take();
    }
}

fn start() -> Result<(RunningApp, Rc<RefCell<Option<Gpu>>>)> {
    let (mut options, gpu) = (Options::default(), Rc::default());
    options.size = Some(UVec2::new(320, 200));
    Ok((App::new().overlay(SideBar(Rc::clone(&gpu))).start(&options)?, gpu))
}

#[test]
fn app_06_an_overlay_makes_room_for_itself() -> Result {
    let (mut app, _) = start()?;
    app.world_mut().spawn((Drawable::CUBE.at(LocalTransform::IDENTITY), BaseColor(Color::RED)));
    let picture = app.screenshot()?;
    let is_red = |[red, green, ..]: [u8; 4]| red > green.saturating_add(50);
    assert!(is_red(picture.pixel(240, 105)) && !is_red(picture.pixel(155, 105)));
    Ok(())
}

#[cfg(feature = "inspector")]
#[test]
fn the_inspector_is_drawn_on_the_device_that_replaces_a_lost_one() -> Result {
    let (mut app, gpu) = start()?;
    let plain = app.screenshot()?;
    app.set_inspecting(true);
    let before = app.screenshot()?;

    let doomed = gpu.borrow().clone().unwrap();
    doomed.device.destroy();
    _ = doomed.device.poll(wgpu::PollType::wait_indefinitely());
    assert!(doomed.is_lost());

    let [plain, before, after] = [plain, before, app.screenshot()?].map(|it| it.pixel(1, 1));
    assert!(after == before && after != plain, "{plain:?}, {before:?}, {after:?}");
    assert!(!gpu.borrow().as_ref().unwrap().is_lost());
    Ok(())
}
