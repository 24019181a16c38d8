//! The window's swap chain, which is kept usable through resizing and loss of the surface or the
//! device.

use std::sync::Arc;

use winit::window::Window;

use dotwork_ecs::{Failure, Result};
use dotwork_math::UVec2;
use dotwork_render::Gpu;
use dotwork_render::wgpu::{self, CurrentSurfaceTexture};

/// After this many failed frames in a row, the surface is given up on.
const MAX_FAILURES: u32 = 300;

pub(super) struct Surface {
    /// `None` from its loss until another can be opened.
    gpu: Option<Gpu>,
    /// The largest image that it can have.
    pub limit: UVec2,
    window: Arc<Window>,
    /// `None` from its loss until a new one can be made.
    inner: Option<wgpu::Surface<'static>>,
    /// The size that it is configured for, or `None` if it must be configured again.
    configured: Option<UVec2>,
    failures: u32,
}

impl Surface {
    /// Opens a device that can draw in the window.
    pub fn open(window: Arc<Window>) -> Result<Self> {
        let instance = Gpu::instance();
        let inner = instance.create_surface(window.clone())?;
        let gpu = Gpu::for_surface(instance, &inner)?;
        let (limit, inner) =
            (UVec2::splat(gpu.device.limits().max_texture_dimension_2d), Some(inner));
        Ok(Self { gpu: Some(gpu), limit, window, inner, configured: None, failures: 0 })
    }

    /// The device, unless it is lost.
    pub fn gpu(&self) -> Option<&Gpu> {
        self.gpu.as_ref().filter(|gpu| !gpu.is_lost())
    }

    /// Replaces a device that is lost, as when a driver resets, and says whether it has.
    pub fn recover(&mut self) -> Result<bool> {
        // Drop the old ones first. A window can have only one surface, and in DirectX 12 an adapter
        // creates no new device while anything holds the old one.
        (self.inner, self.configured, self.gpu) = (None, None, None);
        match Self::open(self.window.clone()) {
            Ok(new) => *self = new,
            Err(error) => return self.fail(error).map(|()| false),
        }
        Ok(true)
    }

    /// The next image, or nothing if this frame cannot be shown.
    pub fn acquire(&mut self, size: UVec2) -> Result<Option<wgpu::SurfaceTexture>> {
        let Some(gpu) = self.gpu.clone() else { return Ok(None) };
        // A window can be resized or closed at any moment, and the errors that causes must not fail
        // the frame.
        let scope = gpu.device.push_error_scope(wgpu::ErrorFilter::Validation);
        let outcome = self.try_acquire(&gpu, size);
        let outcome = match pollster::block_on(scope.pop()) {
            Some(error) => Err(Failure::new(error)),
            None => outcome,
        };
        let Err(error) = outcome else {
            self.failures = 0;
            return outcome;
        };
        self.fail(error).map(|()| None)
    }

    fn fail(&mut self, error: Failure) -> Result {
        (self.inner, self.configured) = (None, None);
        self.failures += 1;
        match self.failures < MAX_FAILURES {
            true => Ok(()),
            false => Err(Failure::new(format_args!("cannot draw in the window: {error}"))),
        }
    }

    pub fn present(&self, image: wgpu::SurfaceTexture) {
        let Some(gpu) = &self.gpu else { return };
        self.window.pre_present_notify();
        gpu.queue.present(image);
    }

    fn try_acquire(&mut self, gpu: &Gpu, size: UVec2) -> Result<Option<wgpu::SurfaceTexture>> {
        let surface = match &mut self.inner {
            Some(surface) => surface,
            lost => lost.insert(gpu.instance.create_surface(self.window.clone())?),
        };
        if self.configured != Some(size) {
            configure(surface, gpu, size)?;
            self.configured = Some(size);
        }
        match surface.get_current_texture() {
            CurrentSurfaceTexture::Success(image) => Ok(Some(image)),
            CurrentSurfaceTexture::Suboptimal(image) => {
                self.configured = None;
                Ok(Some(image))
            }
            CurrentSurfaceTexture::Outdated => {
                self.configured = None;
                Ok(None)
            }
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => Ok(None),
            CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => {
                Err(Failure::new("its surface is lost"))
            }
        }
    }
}

fn configure(surface: &wgpu::Surface<'_>, gpu: &Gpu, size: UVec2) -> Result {
    let mut config = (surface.get_default_config(&gpu.adapter, size.x, size.y))
        .ok_or_else(|| Failure::new("the graphics adapter cannot reach it"))?;
    let offered = surface.get_capabilities(&gpu.adapter);
    let by_preference = [
        wgpu::TextureFormat::Bgra8UnormSrgb,
        wgpu::TextureFormat::Rgba8UnormSrgb,
        wgpu::TextureFormat::Bgra8Unorm,
        wgpu::TextureFormat::Rgba8Unorm,
    ];
    let format = by_preference.into_iter().find(|format| offered.formats.contains(format));
    config.format = format.unwrap_or(config.format);
    config.present_mode = wgpu::PresentMode::Fifo;
    surface.configure(&gpu.device, &config);
    Ok(())
}
