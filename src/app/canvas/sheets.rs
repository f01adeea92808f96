//! The memory behind each of a frame's canvases and pictures, kept from frame to frame.

use std::sync::Arc;

use glam::{Affine3, Vec2};

use super::strokes::Strokes;
use crate::Result;
use crate::app::assets::Assets;
use crate::frame::layer::{Content, Layer, Rect};
use crate::frame::{Frame, Hit, Lighting, Object};
use crate::model::{Camera, Id, Picture};

#[derive(Default)]
pub(super) struct Sheet {
    pub area: Rect,
    pub frame: Frame,
    pub camera: Camera,
    pub lighting: Lighting,
    /// What is wrong with the view that it was begun from. Finishing reports it.
    pub refusal: Option<crate::Error>,
    pub strokes: Strokes,
    /// Room for the copies of a mesh whose parts each have a place of their own.
    pub copies: Vec<Affine3>,
    pub is_finished: bool,
    /// That of its style, if it was begun from a view and is still to be finished.
    pub library: Option<usize>,
    /// Shown instead of the frame.
    picture: Option<(Arc<Picture>, Id)>,
}

#[derive(Default)]
pub(in crate::app) struct Sheets {
    /// This frame's. Those past `count` are left from the frame before the last.
    list: Vec<Sheet>,
    count: usize,
    /// The last finished frame's, which picking reads while the next is filled.
    shown: Vec<Sheet>,
    /// For drawing into textures.
    spare: Box<Sheet>,
}

impl Sheets {
    pub(super) fn add(&mut self, area: Rect) -> &mut Sheet {
        self.next().start(area)
    }

    pub(super) fn add_picture(&mut self, picture: &Arc<Picture>, area: Rect) {
        let shown = self.shown.get(self.count).and_then(|sheet| sheet.picture.as_ref());
        let id = shown.filter(|(known, _)| Arc::ptr_eq(known, picture)).map_or_else(Id::next, |(_, id)| *id);
        self.next().start(area).picture = Some((Arc::clone(picture), id));
    }

    pub(super) fn spare(&mut self, area: Rect) -> &mut Sheet {
        self.spare.start(area)
    }

    pub(super) fn spare_frame(&self) -> &Frame {
        &self.spare.frame
    }

    /// Makes this frame's sheets ready to show.
    pub fn finish(&mut self, assets: &mut Assets) -> Result {
        self.list.truncate(std::mem::take(&mut self.count));
        std::mem::swap(&mut self.list, &mut self.shown);
        self.list.iter_mut().for_each(|sheet| sheet.picture = None);
        self.shown.iter_mut().filter(|sheet| sheet.picture.is_none()).try_for_each(|sheet| sheet.finish(assets))
    }

    #[cfg(feature = "ui")]
    pub fn len(&self) -> usize {
        self.shown.len()
    }

    pub fn layer(&self, index: usize) -> Option<Layer<'_>> {
        let Sheet { area, frame, picture, .. } = self.shown.get(index)?;
        let content = picture.as_ref().map_or(Content::Frame(frame), |(picture, id)| Content::Picture(picture, *id));
        Some(Layer { area: *area, content })
    }

    /// Of objects, and of triangles.
    pub fn counts(&self) -> (usize, usize) {
        let frames = || self.shown.iter().filter(|sheet| sheet.picture.is_none()).map(|sheet| &sheet.frame);
        (frames().map(Frame::object_count).sum(), frames().map(Frame::triangle_count).sum())
    }

    pub(super) fn pick(&self, place: Vec2) -> Option<Hit> {
        for sheet in self.shown.iter().rev().filter(|sheet| sheet.area.contains(place)) {
            sheet.picture.is_none().then_some(())?;
            let hit = sheet.frame.pick(place - sheet.area.corner());
            if hit.is_some() || sheet.frame.settings.background[3] == u8::MAX {
                return hit;
            }
        }
        None
    }

    fn next(&mut self) -> &mut Sheet {
        self.count += 1;
        self.list.resize_with(self.list.len().max(self.count), Sheet::default);
        &mut self.list[self.count - 1]
    }
}

impl Sheet {
    fn start(&mut self, area: Rect) -> &mut Self {
        (self.area, self.is_finished, self.library) = (area, false, None);
        self.strokes.clear();
        self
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
        if let Some(part) = self.library.take().map_or(Ok(None), |library| assets.backdrop(library))? {
            let whole = Affine3::from_scale(Vec2::from(self.frame.settings.size.map(|side| side as f32)).extend(1.0));
            self.frame.add_overlay(&Object { layer: i32::MIN, ..Object::new(std::slice::from_ref(part)) }, whole);
        }
        if !std::mem::replace(&mut self.is_finished, true) {
            self.frame.finish(&self.camera);
        }
        Ok(())
    }
}
