//! Keeps the GPU back end running, and knows when to give up on it.

use std::sync::Arc;
use std::time::Duration;

use super::{Backend, Stats};
use crate::Error;
use crate::frame::layer::Stack;
use crate::frame::{Frame, ImageId};
use crate::gpu::{self, Gpu, InFlight, Request};
use crate::model::{Picture, Texture};

/// A GPU that fails more often than this is of less use than none.
const MOST_RESTARTS: u32 = 8;

type Start = Box<dyn Fn() -> Result<Gpu, gpu::Error> + Send>;

pub(super) struct Accelerator {
    /// `None` once it has been given up.
    gpu: Option<Gpu>,
    start: Start,
    is_demanded: bool,
    restarts: u32,
    drew_last_frame: bool,
    has_met_limit: bool,
    /// Whether it has ever left a frame to the software back end.
    has_fallen_back: bool,
}

/// A frame that was sent to the GPU.
pub(super) struct Submission {
    frame: InFlight,
    /// Tells which device has it.
    restarts: u32,
}

fn request(backend: Backend) -> Request {
    Request { needs_hardware: backend == Backend::Auto, limits: None }
}

impl Accelerator {
    pub fn headless(backend: Backend) -> Result<Self, String> {
        Self::new(backend, Box::new(move || Gpu::new(&request(backend))))
    }

    #[cfg(feature = "run")]
    pub fn with_window(backend: Backend, window: &Arc<winit::window::Window>) -> Result<Self, String> {
        let window = Arc::clone(window);
        Self::new(backend, Box::new(move || Gpu::with_window(&request(backend), &window)))
    }

    pub fn adopt(adapter: &wgpu::Adapter, device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self, String> {
        let adapter = adapter.clone();
        let device = device.clone();
        let queue = queue.clone();
        Self::new(Backend::Gpu, Box::new(move || Gpu::adopt(&adapter, &device, &queue)))
    }

    fn new(backend: Backend, start: Start) -> Result<Self, String> {
        let gpu = start().map_err(|cause| cause.to_string())?;
        let is_demanded = backend == Backend::Gpu;
        Ok(Self {
            gpu: Some(gpu),
            start,
            is_demanded,
            restarts: 0,
            drew_last_frame: true,
            has_met_limit: false,
            has_fallen_back: false,
        })
    }

    /// Gives `false` if the software back end must draw this frame.
    pub fn draw(&mut self, frame: &Frame, picture: &mut Picture) -> Result<bool, Error> {
        let drawn = self.attempt(|gpu| gpu.send(frame).and_then(|sent| gpu.receive(sent, picture)))?;
        Ok(drawn.is_some())
    }

    /// Draws a frame that has no picture, and gives some of its images of whole floats.
    pub fn draw_floats(&mut self, frame: &Frame, images: &[ImageId]) -> Result<Option<Vec<Vec<[f32; 4]>>>, Error> {
        self.attempt(|gpu| gpu.draw_floats(frame, images))
    }

    #[cfg(feature = "run")]
    pub fn present(&mut self, stack: &Stack<'_>, vsync: bool) -> Result<Option<bool>, Error> {
        self.attempt(|gpu| gpu.present(stack, vsync))
    }

    /// Software cannot stand in here, so every failure is an error.
    pub fn compose(&mut self, stack: &Stack<'_>, render_target: &wgpu::TextureView) -> Result<(), Error> {
        let gpu = self.gpu.as_mut().ok_or_else(|| Error::Gpu("its device has been lost".to_owned()))?;
        self.drew_last_frame = true;
        gpu.compose(stack, render_target, wgpu::ColorWrites::ALL).map_err(|cause| match cause {
            gpu::Error::Shader(error) => error.into(),
            cause => Error::Gpu(cause.to_string()),
        })
    }

    /// Gives `false` unless the GPU flattens stacks itself.
    pub fn capture(&mut self, stack: &Stack<'_>, picture: &mut Picture) -> Result<bool, Error> {
        let has_layers = self.gpu.as_ref().is_some_and(Gpu::has_layers);
        Ok(has_layers && self.attempt(|gpu| gpu.capture(stack, picture))?.is_some())
    }

    pub fn draw_into(&mut self, frame: &Frame, texture: &Arc<Texture>) -> Result<bool, Error> {
        Ok(self.attempt(|gpu| gpu.draw_into(frame, texture))?.is_some())
    }

    pub fn holds(&self, texture: &Texture) -> bool {
        self.gpu.as_ref().is_some_and(|gpu| gpu.drawn_texture(texture).is_some())
    }

    /// A device that fails here has lost the pixels, so none is started afresh.
    pub fn fetch(&mut self, texture: &Texture, picture: &mut Picture) -> bool {
        self.gpu
            .as_mut()
            .is_some_and(|gpu| gpu.drawn_texture(texture).is_some_and(|own| gpu.read(&own, picture).is_ok()))
    }

    pub fn has_drawn_all(&self) -> bool {
        !self.has_fallen_back
    }

    /// Starts a frame. Whatever goes wrong with it is left for `draw` to meet again and deal with.
    pub fn send(&mut self, frame: &Frame) -> Option<Submission> {
        Some(Submission { frame: self.gpu.as_mut()?.send(frame).ok()?, restarts: self.restarts })
    }

    /// Says whether the picture now holds the submission's frame.
    pub fn receive(&mut self, submission: Submission, picture: &mut Picture) -> bool {
        let gpu = self.gpu.as_mut().filter(|_| submission.restarts == self.restarts);
        self.drew_last_frame = gpu.is_some_and(|gpu| gpu.receive(submission.frame, picture).is_ok());
        self.drew_last_frame
    }

    /// How often its device has been replaced.
    pub fn restarts(&self) -> u32 {
        self.restarts
    }

    pub fn stats(&self) -> Option<Stats> {
        let stats = self.in_use()?.stats;
        let milliseconds = |time: Duration| time.as_secs_f64() * 1e3;
        let stages = [("submit", Some(stats.cpu_time)), ("gpu", stats.gpu_time)];
        Some(Stats {
            stages: stages.into_iter().filter_map(|(name, time)| Some((name, milliseconds(time?)))).collect(),
            counts: vec![
                ("submitted", stats.submitted),
                ("culled", stats.culled),
                ("state_changes", stats.state_changes),
                ("bytes_uploaded", stats.bytes_uploaded),
                ("bytes_resident", stats.bytes_resident),
                ("resources_created", stats.resources_created),
            ],
            draw_calls: Some(stats.draw_calls),
            cpu_ms: Some(milliseconds(stats.cpu_time)),
        })
    }

    pub fn adapter(&self) -> Option<String> {
        self.in_use().map(Gpu::name)
    }

    pub fn device(&self) -> Option<(&wgpu::Device, &wgpu::Queue)> {
        self.gpu.as_ref().map(Gpu::device)
    }

    fn in_use(&self) -> Option<&Gpu> {
        self.gpu.as_ref().filter(|_| self.drew_last_frame)
    }

    /// Runs a job, on a fresh device if need be. `None` leaves it to the software back end.
    fn attempt<T>(&mut self, mut job: impl FnMut(&mut Gpu) -> Result<T, gpu::Error>) -> Result<Option<T>, Error> {
        let Some(gpu) = &mut self.gpu else { return Ok(None) };
        let outcome = job(gpu).or_else(|cause| self.restart(cause, job));
        self.drew_last_frame = outcome.is_ok();
        match outcome {
            Ok(result) => return Ok(Some(result)),
            Err(gpu::Error::Shader(error)) => return Err(error.into()),
            Err(cause @ gpu::Error::Refused(_)) if self.is_demanded => return Err(Error::Gpu(cause.to_string())),
            Err(gpu::Error::LoopBudget(_)) => {}
            Err(gpu::Error::PastLimit(_)) if self.has_met_limit => {}
            Err(gpu::Error::PastLimit(limit)) => {
                self.has_met_limit = true;
                log::warn!("drawing in software, because {limit}");
            }
            Err(cause) => {
                self.gpu = None;
                log::warn!("going on in software, because {cause}");
            }
        }
        self.has_fallen_back = true;
        Ok(None)
    }

    /// Tries the job again on a fresh device, if that could help.
    fn restart<T>(
        &mut self,
        cause: gpu::Error,
        mut job: impl FnMut(&mut Gpu) -> Result<T, gpu::Error>,
    ) -> Result<T, gpu::Error> {
        if !matches!(cause, gpu::Error::Lost(_) | gpu::Error::OutOfMemory) || self.restarts == MOST_RESTARTS {
            return Err(cause);
        }
        self.restarts += 1;
        // The old one must first let go of its memory and its window.
        self.gpu = None;
        let result = job(self.gpu.insert((self.start)()?))?;
        if self.restarts == 1 {
            log::warn!("started the GPU afresh, because {cause}");
        }
        Ok(result)
    }
}

#[cfg(test)]
mod tests;
