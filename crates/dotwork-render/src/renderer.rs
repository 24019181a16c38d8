//! The renderer, which reads the worlds, plans a frame and has the device draw it.

use std::borrow::Cow;
use std::fmt;

use dotwork_ecs::World;
use dotwork_graphics::{DebugLines, Ray, View};
use dotwork_jobs::profile;
use dotwork_math::{Aabb, UVec2, Vec3};

use crate::device::{DeviceRenderer, FrameInputs};
use crate::error::{Error, Warning, Warnings};
use crate::frame::{self, FramePlan, Lighting, PlanInputs, Uniforms};
use crate::gpu::Gpu;
use crate::pick::{self, Hit};
use crate::picture::Picture;
use crate::scene::{Scene, Worlds};
use crate::settings::{Counters, Settings};

/// Draws the entities of a world, which it only reads.
///
/// It keeps their instance data on the device, so use one renderer for all frames of a world. The
/// [crate's page](crate) has an example. The methods that end in `_with_local` take an app's local
/// world too, and treat the two worlds as one scene.
pub struct Renderer {
    gpu: Gpu,
    settings: Settings,
    scene: Scene,
    lighting: Lighting,
    plan: FramePlan,
    /// Created for the first frame that is drawn, and again after a failure.
    device_renderer: Option<DeviceRenderer>,
    counters: Counters,
    warnings: Warnings,
}

impl Renderer {
    /// A renderer with the default settings.
    pub fn new(gpu: &Gpu) -> Self {
        Self::with_settings(gpu, Settings::default())
    }

    /// A renderer with other settings. They are clamped to what the device allows.
    pub fn with_settings(gpu: &Gpu, settings: Settings) -> Self {
        let settings = settings.clamped(gpu);
        Self {
            gpu: gpu.clone(),
            settings,
            scene: Scene::new(settings.buffer_limit),
            lighting: Lighting::default(),
            plan: FramePlan::default(),
            device_renderer: None,
            counters: Counters::default(),
            warnings: Warnings::default(),
        }
    }

    /// Does the part of a frame that needs no device: reads the chunks that changed, culls and
    /// batches. Drawing calls this itself; it is public so that it can be timed.
    ///
    /// # Errors
    /// If the view has no valid projection.
    pub fn prepare(&mut self, world: &World, view: &View) -> Result<(), Error> {
        self.prepare_worlds(Worlds { main: world, local: None }, view)
    }

    fn prepare_worlds(&mut self, worlds: Worlds, view: &View) -> Result<(), Error> {
        let _marker = profile::marker("prepare a frame");
        frame::check(view)?;
        self.scene.sync(worlds, &mut self.warnings);
        self.lighting = Lighting::choose(&self.scene.lights, view);
        let has_shadows =
            self.settings.shadow_map_size > 0 && self.lighting.sun_color != Vec3::ZERO;
        let to_sun = has_shadows.then_some(self.lighting.to_sun);
        let inputs = PlanInputs { scene_revision: self.scene.revision, view: *view, to_sun };
        if self.plan.inputs != Some(inputs) {
            self.plan = FramePlan::new(worlds.main.pool(), &self.scene, inputs, &self.settings);
        }
        self.counters = Counters { submeshes: self.scene.assets.submeshes(), ..self.plan.counters };
        Ok(())
    }

    /// Draws the view into `target`, and submits the work.
    ///
    /// `target` must be a view in its texture's own format. If that is neither an sRGB nor a
    /// floating-point format, the renderer encodes the colours as sRGB itself.
    ///
    /// # Errors
    /// If the view is invalid, empty or larger than the target, or the device fails.
    pub fn render(
        &mut self,
        world: &World,
        view: &View,
        target: &wgpu::TextureView,
    ) -> Result<(), Error> {
        self.render_at(world, view, target, UVec2::ZERO)
    }

    /// Draws the view with its top left corner at the pixel `origin`, and keeps the rest of `target`.
    ///
    /// # Errors
    /// As [`render`](Self::render).
    pub fn render_at(
        &mut self,
        world: &World,
        view: &View,
        target: &wgpu::TextureView,
        origin: UVec2,
    ) -> Result<(), Error> {
        self.render_worlds(Worlds { main: world, local: None }, view, target, origin)
    }

    /// Like [`render_at`](Self::render_at), but draws the local world too. If both worlds have an
    /// `Environment`, the local one is used.
    ///
    /// # Errors
    /// As [`render`](Self::render).
    pub fn render_with_local(
        &mut self,
        world: &World,
        local: &World,
        view: &View,
        target: &wgpu::TextureView,
        origin: UVec2,
    ) -> Result<(), Error> {
        self.render_worlds(Worlds { main: world, local: Some(local) }, view, target, origin)
    }

    fn render_worlds(
        &mut self,
        worlds: Worlds,
        view: &View,
        target: &wgpu::TextureView,
        origin: UVec2,
    ) -> Result<(), Error> {
        self.gpu.check_size(view.size)?;
        let corner = origin.saturating_add(view.size);
        let room = UVec2::new(target.texture().width(), target.texture().height());
        if corner.cmpgt(room).any() {
            return Err(Error::Outside { corner, target: room });
        }
        self.prepare_worlds(worlds, view)?;

        let _marker = profile::marker("submit a frame");
        let main_lines = worlds.main.resource::<DebugLines>();
        let mut lines = Cow::Borrowed(main_lines.as_deref().map_or(&[][..], DebugLines::lines));
        let local_lines = worlds.local.and_then(|local| local.resource::<DebugLines>().ok());
        if let Some(local_lines) = local_lines.filter(|local| !local.lines().is_empty()) {
            lines.to_mut().extend(local_lines.lines());
        }
        let lines = &*lines;
        let (environment, time) = (self.scene.environment, worlds.main.time().elapsed() as f32);
        let uniforms = Uniforms::new(view, &self.plan, &self.lighting, &environment, lines, time);
        let (size, background, lighting) = (view.size, environment.background, &self.lighting);
        let frame = FrameInputs { uniforms, lighting, lines, background, target, origin, size };
        let outcome = self.gpu.with_error_scopes(|| {
            let device_renderer = self
                .device_renderer
                .get_or_insert_with(|| DeviceRenderer::new(&self.gpu, self.settings));
            device_renderer.upload(&mut self.scene, &mut self.plan, &mut self.counters);
            device_renderer.draw_frame(&frame, &self.plan, &mut self.warnings);
        });
        if outcome.is_err() {
            // There is no telling what reached the device, so the next frame starts afresh.
            let warnings = std::mem::take(&mut self.warnings);
            *self = Self { warnings, ..Self::with_settings(&self.gpu, self.settings) };
        }
        outcome
    }

    /// Draws the view and waits for its pixels.
    ///
    /// # Errors
    /// As [`render`](Self::render).
    pub fn screenshot(&mut self, world: &World, view: &View) -> Result<Picture, Error> {
        let target = self.gpu.offscreen_target(view.size)?;
        self.render(world, view, &target.create_view(&Default::default()))?;
        self.gpu.read(&target)
    }

    /// The box around all that can be drawn, in any layer and at any detail level.
    pub fn bounds(&mut self, world: &World) -> Aabb {
        self.scene.sync(Worlds { main: world, local: None }, &mut self.warnings);
        self.scene.bounds()
    }

    /// Like [`bounds`](Self::bounds), but includes the local world.
    pub fn bounds_with_local(&mut self, world: &World, local: &World) -> Aabb {
        self.scene.sync(Worlds { main: world, local: Some(local) }, &mut self.warnings);
        self.scene.bounds()
    }

    /// The nearest entity whose triangles the ray hits, among those that are in the view's layers,
    /// detail levels and depth range. Transparent parts count as solid.
    ///
    /// ```
    /// # use dotwork_math::*;
    /// # use dotwork_render::*;
    /// # use dotwork_graphics::*;
    /// # use dotwork_transform::LocalTransform;
    /// # let mut world = dotwork_ecs::World::new();
    /// let ball = world.spawn(Drawable::SPHERE.at(LocalTransform::IDENTITY));
    /// let view = View::looking_at(Camera::default(), Vec3::Z * 3.0, Vec3::ZERO, UVec2::splat(100));
    /// let hit = Renderer::new(&Gpu::new()?).pick(&world, &view, view.ray(vec2(52.0, 47.0)));
    /// assert_eq!(hit.unwrap().entity, ball);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn pick(&mut self, world: &World, view: &View, ray: Ray) -> Option<Hit> {
        self.pick_in(Worlds { main: world, local: None }, view, ray)
    }

    /// Like [`pick`](Self::pick), but includes the local world.
    pub fn pick_with_local(
        &mut self,
        world: &World,
        local: &World,
        view: &View,
        ray: Ray,
    ) -> Option<Hit> {
        self.pick_in(Worlds { main: world, local: Some(local) }, view, ray)
    }

    fn pick_in(&mut self, worlds: Worlds, view: &View, ray: Ray) -> Option<Hit> {
        self.scene.sync(worlds, &mut self.warnings);
        pick::pick(&self.scene, worlds, view, ray)
    }

    /// Statistics of the last frame.
    pub fn counters(&self) -> Counters {
        self.counters
    }

    /// The warnings since the last call. Each is given once, however many frames it applies to.
    pub fn take_warnings(&mut self) -> Vec<Warning> {
        self.warnings.take()
    }
}

impl fmt::Debug for Renderer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut renderer = f.debug_struct("Renderer");
        renderer.field("settings", &self.settings).field("counters", &self.counters);
        renderer.finish_non_exhaustive()
    }
}
