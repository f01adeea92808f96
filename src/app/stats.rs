//! What a frame cost.

use std::time::Instant;

use super::Engine;
use crate::{Description, Renderer, Stats};

/// What the last frame cost.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FrameStats {
    /// The milliseconds in `update` and `render`, and in putting their draws in order.
    pub app_ms: f64,
    /// The milliseconds in turning the egui interface into pixels.
    pub ui_ms: f64,
    /// The milliseconds in drawing and showing. A GPU goes on working after them.
    pub draw_ms: f64,
    /// The 3D objects of all canvases, counting each copy.
    pub objects: usize,
    /// Their triangles, before any culling.
    pub triangles: usize,
    /// The back end's own stages and counts, for the last canvas.
    pub back_end: Stats,
}

impl Engine {
    /// What the last frame cost.
    pub fn stats(&self) -> FrameStats {
        let back_end = self.renderer.as_ref().map(Renderer::stats).unwrap_or_default();
        FrameStats { back_end, ..self.stats.clone() }
    }

    /// What draws; `None` until the engine runs or steps.
    pub fn description(&self) -> Option<Description> {
        self.renderer.as_ref().map(Renderer::description)
    }
}

pub(super) fn milliseconds_since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1e3
}
