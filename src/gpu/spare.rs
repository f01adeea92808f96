//! Keeps the devices that have no window open until the process ends, and lends them to one renderer after another.
//!
//! NVIDIA's Vulkan driver deadlocks if a device is closed while any thread that has used the driver ends, which is
//! just what tests that run in parallel do.

use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::Error;
use super::device::{self, Device, Request};

/// A device, and what it was opened for if it is to be kept afterwards.
pub(super) struct PooledDevice {
    /// `None` only while it is dropped.
    device: Option<Device>,
    kept_for: Option<Request>,
}

fn spares() -> MutexGuard<'static, Vec<(Request, Device)>> {
    static SPARES: Mutex<Vec<(Request, Device)>> = Mutex::new(Vec::new());
    SPARES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Lets it finish its work, and free what was dropped. One that is lost is not closed either.
fn if_working(device: Device) -> Option<Device> {
    let device = ManuallyDrop::new(device);
    let state = device.wait(None).and(device.check());
    (!matches!(state, Err(Error::Lost(_)))).then(|| ManuallyDrop::into_inner(device))
}

impl PooledDevice {
    /// A spare device, or else a new one.
    pub fn take(request: &Request) -> Result<Self, Error> {
        // Held to the end, since drivers also crash when two threads start them at once.
        let mut spares = spares();
        let spare = spares.extract_if(.., |(other, _)| other == request).find_map(|(_, device)| if_working(device));
        let instance = || device::instance(wgpu::InstanceDescriptor::new_without_display_handle());
        let device = spare.map_or_else(|| Device::open(&instance(), request, None), Ok)?;
        device.created.take();
        device.uploaded.take();
        Ok(Self { device: Some(device), kept_for: Some(request.clone()) })
    }

    /// For a window's device or another program's, which no other renderer could use.
    pub fn once(device: Device) -> Self {
        Self { device: Some(device), kept_for: None }
    }
}

impl Deref for PooledDevice {
    type Target = Device;

    fn deref(&self) -> &Device {
        self.device.as_ref().expect("it is there until the loan is dropped")
    }
}

impl Drop for PooledDevice {
    fn drop(&mut self) {
        if let Some(request) = self.kept_for.take()
            && let Some(device) = self.device.take().and_then(if_working)
        {
            spares().push((request, device));
        }
    }
}
