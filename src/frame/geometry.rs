//! The passes that give a picture's depth, normals and ids, in place of those that give its colour.

use glam::Vec4;

use super::plan::{NEAREST, drawing, phases_with};
use super::{DrawFilter, Format, Frame, Image, ImageId, Load, Output, Pass, Role};

impl Frame {
    /// Lends a finished frame with just one pass for each of at most two outputs, and gives their images. The shadow maps
    /// stay as they are.
    pub(crate) fn with_geometry<T>(&mut self, outputs: &[Output], job: impl FnOnce(&Self, &[ImageId]) -> T) -> T {
        core::mem::swap(&mut self.passes, &mut self.spare_passes);
        let image_count = self.images.transient.len();
        let scene = phases_with(self, Role::is_in_scene);
        let mut images = [ImageId::PICTURE; 2];
        for (image, &output) in images.iter_mut().zip(outputs) {
            *image = self.images.add(Image { sampler: Some(NEAREST), ..Image::new(self.settings.size, Format::Float) });
            let pass = Pass::new(*image, Load::Clear(Vec4::ZERO), self.camera, output);
            self.passes.push(drawing(self, scene.clone(), Pass { filter: DrawFilter::OwnObjects, ..pass }));
        }
        let result = job(self, &images[..outputs.len()]);
        self.images.transient.truncate(image_count);
        self.passes.clear();
        core::mem::swap(&mut self.passes, &mut self.spare_passes);
        result
    }
}
