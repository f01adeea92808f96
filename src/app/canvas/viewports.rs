//! The memory behind each of a frame's canvases and pictures, kept from frame to frame.

use std::sync::Arc;

use glam::{Affine3, Vec2};

use super::strokes::Strokes;
use crate::Result;
use crate::app::assets::Assets;
use crate::frame::layer::{Content, Layer, Rect};
use crate::frame::{Frame, Hit};
use crate::model::{Camera, EyeSpace, Id, Picture};
use crate::world::World;

#[derive(Default)]
pub(super) struct Viewport {
    pub area: Rect,
    pub frame: Frame,
    /// From the frame's origin.
    pub camera: Camera,
    /// What the frame is begun from. The objects that are drawn go straight into the frame.
    pub world: World,
    /// What is wrong with the view that it was begun from. Finishing reports it.
    pub refusal: Option<crate::Error>,
    pub strokes: Strokes,
    /// Room for the copies of a mesh whose parts each have a place of their own.
    pub copies: Vec<Affine3>,
    pub is_finished: bool,
    /// Whether the app has given it one.
    pub adds_buffers: bool,
    /// That of its style, if it was begun from a view and is still to be finished.
    pub library: Option<usize>,
    /// Shown instead of the frame.
    picture: Option<(Arc<Picture>, Id)>,
}

#[derive(Default)]
pub(in crate::app) struct Viewports {
    /// This frame's. Those past `count` are left from the frame before the last.
    list: Vec<Viewport>,
    count: usize,
    /// The last finished frame's, which picking reads while the next is filled.
    shown: Vec<Viewport>,
    /// For a canvas that is drawn at once.
    pub(super) spare: Box<Viewport>,
}

impl Viewports {
    pub(super) fn add(&mut self, area: Rect) -> &mut Viewport {
        self.next().start(area)
    }

    pub(super) fn add_picture(&mut self, picture: &Arc<Picture>, area: Rect) {
        let shown = self.shown.get(self.count).and_then(|viewport| viewport.picture.as_ref());
        let id = shown.filter(|(known, _)| Arc::ptr_eq(known, picture)).map_or_else(Id::next, |(_, id)| *id);
        self.next().start(area).picture = Some((Arc::clone(picture), id));
    }

    pub(super) fn start_spare(&mut self, area: Rect) -> &mut Viewport {
        self.spare.start(area)
    }

    /// Those of the canvases that this frame has so far.
    pub(super) fn pending_frames(&self) -> impl Iterator<Item = &Frame> {
        self.list[..self.count].iter().filter(|viewport| viewport.picture.is_none()).map(|viewport| &viewport.frame)
    }

    /// Of the last frame's canvases and pictures.
    pub(super) fn shown_frame(&mut self, index: usize) -> Option<&mut Frame> {
        self.shown.get_mut(index).filter(|viewport| viewport.picture.is_none()).map(|viewport| &mut viewport.frame)
    }

    pub fn has_live_buffers_at(&self, place: Vec2) -> bool {
        self.shown.iter().any(|viewport| viewport.adds_buffers && viewport.area.contains(place))
    }

    /// Those of the last frame's canvases.
    pub fn shown_frames(&mut self) -> impl Iterator<Item = &mut Frame> {
        self.shown.iter_mut().filter(|viewport| viewport.picture.is_none()).map(|viewport| &mut viewport.frame)
    }

    /// Makes this frame's viewports ready to show.
    pub fn finish(&mut self, assets: &mut Assets) -> Result {
        self.list.truncate(std::mem::take(&mut self.count));
        std::mem::swap(&mut self.list, &mut self.shown);
        self.list.iter_mut().for_each(|viewport| viewport.picture = None);
        self.shown
            .iter_mut()
            .filter(|viewport| viewport.picture.is_none())
            .try_for_each(|viewport| viewport.finish(assets))
    }

    pub fn len(&self) -> usize {
        self.shown.len()
    }

    pub fn layer(&self, index: usize) -> Option<Layer<'_>> {
        let Viewport { area, frame, picture, .. } = self.shown.get(index)?;
        let content = picture.as_ref().map_or(Content::Frame(frame), |(picture, id)| Content::Picture(picture, *id));
        Some(Layer { area: *area, content })
    }

    /// That of the lowest viewport that is shown.
    #[cfg(feature = "studio")]
    pub fn first_frame(&mut self) -> Option<&mut Frame> {
        self.shown.first_mut().map(|viewport| &mut viewport.frame)
    }

    /// Of objects, and of triangles.
    pub fn counts(&self) -> (usize, usize) {
        let frames = || self.shown.iter().filter(|viewport| viewport.picture.is_none()).map(|viewport| &viewport.frame);
        (frames().map(Frame::object_count).sum(), frames().map(Frame::triangle_count).sum())
    }

    #[cfg(feature = "run")]
    pub fn has_simulation(&self) -> bool {
        self.shown.iter().any(|viewport| viewport.picture.is_none() && viewport.frame.simulation.identity().is_some())
    }

    pub(super) fn pick(&self, place: Vec2) -> Option<Hit> {
        for viewport in self.shown.iter().rev().filter(|viewport| viewport.area.contains(place)) {
            viewport.picture.is_none().then_some(())?;
            let hit = viewport.frame.pick(viewport.uncropped(place - viewport.area.corner()));
            if hit.is_some() || viewport.frame.settings.background[3] == u8::MAX {
                return hit;
            }
        }
        None
    }

    fn next(&mut self) -> &mut Viewport {
        self.count += 1;
        self.list.resize_with(self.list.len().max(self.count), Viewport::default);
        &mut self.list[self.count - 1]
    }
}

impl Viewport {
    fn start(&mut self, area: Rect) -> &mut Self {
        self.area = area;
        self.frame.keeps_shadow_maps = true;
        self.frame.crop = None;
        self.is_finished = false;
        self.adds_buffers = false;
        self.library = None;
        self.strokes.clear();
        self
    }

    pub fn eye_space(&self) -> EyeSpace {
        self.frame.eye_space(&self.camera)
    }

    /// Where the centred camera sees what shows at a place.
    pub fn uncropped(&self, place: Vec2) -> Vec2 {
        let centred = || EyeSpace::new(&self.camera, self.frame.settings.size);
        self.frame.crop.map_or(place, |_| centred().place_of(self.eye_space().point_at(place, 1.0)))
    }

    /// The frame, ready to take more.
    #[inline]
    pub fn open(&mut self) -> &mut Frame {
        if std::mem::take(&mut self.is_finished) {
            self.frame.reopen();
        }
        &mut self.frame
    }

    pub fn finish(&mut self, assets: &mut Assets) -> Result {
        self.flush_strokes(&mut assets.overlays)?;
        self.refusal.take().map_or(Ok(()), Err)?;
        let library = self.library.take();
        if let Some(item) = library.map_or(Ok(None), |library| assets.background(library))? {
            item.add_to(&mut self.frame, &self.world.nodes);
        }
        if !std::mem::replace(&mut self.is_finished, true) {
            self.frame.finish_relative(&self.camera);
        }
        if library.is_some() || self.adds_buffers {
            self.continue_buffers(&mut assets.overlays.buffers)
        } else {
            Ok(())
        }
    }
}
