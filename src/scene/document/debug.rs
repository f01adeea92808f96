//! Scenes that show how they are made, in place of how they look.

use std::path::Path;

use glam::{Vec3, Vec4};

use super::Document;
use crate::model::{Alpha, Light, LightKind, Shading, ToneMap};
use crate::scene::file::{HookEntry, UniformEntry, UniformValue};
use crate::shader::Instrumentation;
use crate::tables::Reference;
use crate::{Error, Scene};

const HOOK: &str = include_str!("debug.hlsl");
const BACKGROUND: [u8; 4] = [15, 18, 23, 255];

/// What [`Document::debug_scene`] shows of each object. Shapes are as they are drawn, with `Displace` applied.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DebugView {
    /// The edges of the triangles that can be seen.
    Wireframe,
    /// World normals, with -1 to 1 as black to full.
    Normals,
    /// u as red and v as green, with eight checks across.
    Uvs,
    /// From white at the camera to black far away.
    Depth {
        /// The distance that is mid grey.
        focus: f32,
    },
    /// How many faces cover each pixel, hidden or not: blue, teal, green, yellow, red from five, and white from eight.
    Overdraw,
}

impl Document {
    /// The scene's objects, without their lights, 2D content or post effects, in a debug view.
    pub fn debug_scene(&self, view: DebugView) -> Result<Scene, Error> {
        let (mut file, mut document) = (self.parse()?, self.clone());
        let (name, focus) = match view {
            DebugView::Wireframe => ("WIREFRAME", 0.0),
            DebugView::Normals => ("NORMALS", 0.0),
            DebugView::Uvs => ("UVS", 0.0),
            DebugView::Depth { focus } => ("DEPTH", focus),
            DebugView::Overdraw => ("OVERDRAW", 0.0),
        };
        let linear = file.render.settings.linear;
        let mut wrapped = std::collections::HashMap::new();
        for object in &mut file.objects {
            let own = object.hook.shader.take().map(|own| own.path);
            if !wrapped.contains_key(&own) {
                wrapped.insert(own.clone(), document.wrap(own.as_deref(), name, linear)?);
            }
            object.hook.shader = wrapped.get(&own).cloned();
            let value = UniformValue::Numbers(vec![focus.into()]);
            object.hook.uniforms.push(UniformEntry { name: "uDebugFocus".to_owned(), span: 0..0, value });
            object.material.shading =
                object.material.shading.filter(|&shading| shading == Shading::Flat).or(Some(Shading::Unlit));
            match view {
                DebugView::Wireframe => object.material.alpha = Some(Alpha::Opaque),
                DebugView::Overdraw => object.material.alpha = Some(Alpha::Blend),
                _ => {}
            }
        }
        (file.sprites, file.texts, file.posts, file.environment) = Default::default();
        (file.lights, file.render.tone_map) = (vec![Light::new(LightKind::Ambient)], ToneMap::None);
        let settings = &mut file.render.settings;
        (settings.background, settings.exposure) = (BACKGROUND, 1.0);
        if view == DebugView::Overdraw {
            (settings.background, settings.multisample) = ([0, 0, 0, 255], false);
            let shader = Some(document.wrap(None, "HEAT", linear)?);
            file.posts.push(HookEntry { shader, params: Vec3::ZERO, color: Vec4::ONE, uniforms: Vec::new() });
        }

        let scene = self.loader()?.load_aside(file, &document.drafts, Instrumentation::None)?;
        if view == DebugView::Wireframe {
            crate::scene::wireframe::unweld(&mut scene.world());
        }
        Ok(scene)
    }

    /// Drafts a hook that runs an object's own, and then shades it for the view of this name.
    fn wrap(&mut self, own: Option<&Path>, view: &str, linear: bool) -> Result<Reference, Error> {
        let shades = own.map(|own| self.cache().hook(own, &self.drafts)).transpose()?.is_some_and(|hook| hook.shades());
        let include = own.and_then(Path::file_name).map(|name| format!("#include \"{}\"", name.display()));
        let text = format!(
            "#define Shade OwnShade\n{}\n#undef Shade\n#define DEBUG_VIEW DEBUG_{view}\n#define DEBUG_LINEAR {}\n\
             #define DEBUG_KEEPS_HOLES {}\n{HOOK}",
            include.unwrap_or_default(),
            u8::from(linear),
            u8::from(shades && view != "WIREFRAME"),
        );
        let path = own.unwrap_or(self.file.path()).with_added_extension(view);
        self.set_draft(&path, &text);
        Ok(Reference { path, span: None })
    }
}
