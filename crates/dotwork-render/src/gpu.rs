//! The graphics device.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use dotwork_math::UVec2;
use pollster::block_on;

use crate::adapter::open_best;
use crate::error::Error;

/// A graphics device, with wgpu's handles for whoever else draws on it. Clones share the device.
///
/// It sets the device's callbacks for loss and for uncaptured errors. wgpu would panic on an
/// uncaptured error; here it is returned by the next call that draws or reads.
///
/// ```
/// let gpu = dotwork_render::Gpu::new()?;
/// println!("drawing on {}", gpu.adapter.get_info().name);
/// # Ok::<(), dotwork_render::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Gpu {
    /// The instance, which creates surfaces.
    pub instance: wgpu::Instance,
    /// The adapter: a GPU, or a software implementation.
    pub adapter: wgpu::Adapter,
    /// The device, which creates buffers, textures and pipelines.
    pub device: wgpu::Device,
    /// The queue, to which commands are submitted.
    pub queue: wgpu::Queue,
    errors: Arc<DeviceErrors>,
}

/// The errors that the device has reported through its callbacks.
#[derive(Debug, Default)]
struct DeviceErrors {
    /// Why the device was lost. Error scopes do not catch that: calls on a lost device seem to
    /// succeed.
    loss: OnceLock<String>,
    uncaptured: Mutex<Option<String>>,
}

impl Gpu {
    /// Opens the best device that works, for drawing without a window.
    ///
    /// # Errors
    /// If there is no adapter that can run compute shaders.
    pub fn new() -> Result<Self, Error> {
        Self::open(Self::instance(), None)
    }

    /// An instance to make a surface with. It follows wgpu's environment variables, such as
    /// `WGPU_BACKEND`.
    pub fn instance() -> wgpu::Instance {
        wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env())
    }

    /// Opens the best device that can present to `surface`, which `instance` made.
    ///
    /// # Errors
    /// If there is none that can run compute shaders.
    pub fn for_surface(instance: wgpu::Instance, surface: &wgpu::Surface) -> Result<Self, Error> {
        Self::open(instance, Some(surface))
    }

    fn open(instance: wgpu::Instance, surface: Option<&wgpu::Surface>) -> Result<Self, Error> {
        let (adapter, device, queue) = open_best(&instance, surface)?;
        let errors = Arc::new(DeviceErrors::default());
        let (on_loss, on_error) = (errors.clone(), errors.clone());
        device.set_device_lost_callback(move |kind, message| {
            _ = on_loss.loss.set(if message.is_empty() { format!("{kind:?}") } else { message });
        });
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            let mut first = on_error.uncaptured.lock().unwrap_or_else(PoisonError::into_inner);
            first.get_or_insert_with(|| error.to_string());
        }));
        Ok(Self { instance, adapter, device, queue, errors })
    }

    /// Whether the device is gone for good, as when its driver resets. Open another, and make a new
    /// [`Renderer`](crate::Renderer) for that.
    pub fn is_lost(&self) -> bool {
        self.errors.loss.get().is_some()
    }

    pub(crate) fn check_not_lost(&self) -> Result<(), Error> {
        self.errors.loss.get().map_or(Ok(()), |why| Err(Error::DeviceLost { reason: why.clone() }))
    }

    /// A texture to draw to and then [`read`](Self::read) or show. It is `Rgba8UnormSrgb`, and
    /// can also be viewed as `Rgba8Unorm`.
    ///
    /// # Errors
    /// If a side is 0 or longer than the device allows, or the device fails.
    pub fn offscreen_target(&self, size: UVec2) -> Result<wgpu::Texture, Error> {
        use wgpu::TextureUsages as Usage;
        self.check_size(size)?;
        let usage = Usage::RENDER_ATTACHMENT | Usage::COPY_SRC | Usage::TEXTURE_BINDING;
        let plain = texture("offscreen target", size, wgpu::TextureFormat::Rgba8UnormSrgb, usage);
        let view_formats = &[wgpu::TextureFormat::Rgba8Unorm];
        self.with_error_scopes(|| {
            self.device.create_texture(&wgpu::TextureDescriptor { view_formats, ..plain })
        })
    }

    pub(crate) fn check_size(&self, size: UVec2) -> Result<(), Error> {
        let limit = self.device.limits().max_texture_dimension_2d;
        let fits = size.min_element() >= 1 && size.max_element() <= limit;
        if fits { Ok(()) } else { Err(Error::Size { size, limit }) }
    }

    /// Runs `work`, and returns an error if the device reports one during it, is lost, or has an
    /// uncaptured error from earlier.
    pub(crate) fn with_error_scopes<T>(&self, work: impl FnOnce() -> T) -> Result<T, Error> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        self.check_not_lost()?;
        let earlier = self.errors.uncaptured.lock().unwrap_or_else(PoisonError::into_inner).take();
        earlier.map_or(Ok(()), |reason| Err(Error::Device { reason }))?;
        let [validation, internal, memory] =
            [Validation, Internal, OutOfMemory].map(|kind| self.device.push_error_scope(kind));
        let value = work();
        let errors = [memory, internal, validation].map(|scope| block_on(scope.pop()));
        self.check_not_lost()?;
        errors.into_iter().flatten().next().map_or(Ok(value), |error| Err(Error::device(error)))
    }

    pub(crate) fn buffer(&self, label: &str, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let (label, usage) = (Some(label), usage | wgpu::BufferUsages::COPY_DST);
        let descriptor = wgpu::BufferDescriptor { label, size, usage, mapped_at_creation: false };
        self.device.create_buffer(&descriptor)
    }

    pub(crate) fn buffer_of<T: bytemuck::Pod>(
        &self,
        label: &str,
        contents: &[T],
        usage: wgpu::BufferUsages,
    ) -> wgpu::Buffer {
        // Unlike a buffer that is mapped at creation, this cannot panic if memory runs out.
        let buffer = self.buffer(label, size_of_val(contents) as u64, usage);
        self.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(contents));
        buffer
    }

    pub(crate) fn shader(&self, label: &str, source: &str) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(source.into());
        self.device
            .create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(label), source })
    }

    /// Binds the resources in order, from 0.
    pub(crate) fn bind<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
    ) -> wgpu::BindGroup {
        let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
        let entries = &(0..).zip(resources).map(entry).collect::<Vec<_>>();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
    }
}

/// Describes a 2D texture with one mip level and one sample.
pub(crate) fn texture(
    label: &'static str,
    size: UVec2,
    format: wgpu::TextureFormat,
    usage: wgpu::TextureUsages,
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: Some(label),
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    }
}
