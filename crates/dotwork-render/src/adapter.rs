//! Choosing among the machine's graphics adapters.

use pollster::block_on;
use wgpu::{Adapter, Device, DeviceType, DownlevelFlags, Queue};

use crate::error::Error;

/// Opens the adapter that wgpu chooses or, if that fails, the best of the others. The same card may
/// be listed with both a broken driver and a working one.
pub(crate) fn open_best(
    instance: &wgpu::Instance,
    surface: Option<&wgpu::Surface>,
) -> Result<(Adapter, Device, Queue), Error> {
    let preference = wgpu::PowerPreference::from_env();
    let best = block_on(instance.request_adapter(&wgpu::RequestAdapterOptions {
        power_preference: preference.unwrap_or(wgpu::PowerPreference::HighPerformance),
        compatible_surface: surface,
        ..Default::default()
    }));
    let best = best.map_err(|error| Error::NoAdapter { reason: error.to_string() })?;
    let info = best.get_info();
    open(best).or_else(|fault| {
        let mut others = block_on(instance.enumerate_adapters(wgpu::Backends::all()));
        others.retain(|other| {
            other.get_info() != info && surface.is_none_or(|to| other.is_surface_supported(to))
        });
        others.sort_by_key(|other| rank(other.get_info().device_type));
        others.into_iter().find_map(|other| open(other).ok()).ok_or_else(|| Error::NoAdapter {
            reason: format!("{:?} on {}: {fault}", info.name, info.backend),
        })
    })
}

/// A sort key that puts the kind of adapter which is likely to be fastest first.
fn rank(kind: DeviceType) -> u8 {
    match kind {
        DeviceType::DiscreteGpu => 0,
        DeviceType::IntegratedGpu => 1,
        DeviceType::VirtualGpu | DeviceType::Other => 2,
        DeviceType::Cpu => 3,
    }
}

fn open(adapter: Adapter) -> Result<(Adapter, Device, Queue), String> {
    // Only OpenGL, which another crate in the build may turn on, can lack these.
    let needed = DownlevelFlags::COMPUTE_SHADERS | DownlevelFlags::VERTEX_STORAGE;
    if !adapter.get_downlevel_capabilities().flags.contains(needed) {
        return Err(format!("it lacks {needed:?}"));
    }
    let opened = block_on(adapter.request_device(&wgpu::DeviceDescriptor {
        label: Some("dotwork"),
        required_limits: adapter.limits(),
        ..Default::default()
    }));
    opened.map(|(device, queue)| (adapter, device, queue)).map_err(|error| error.to_string())
}
