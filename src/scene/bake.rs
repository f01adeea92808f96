//! A target's build of a scene: opening one, baking it, and opening what was baked.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use ab_glyph::FontArc;
use glam::{Affine3, Vec2};

use super::assemble::Item;
use super::assets::Assets;
use super::body::Body;
use super::file::{Animation, SceneFile, Shape};
use super::label::Label;
use super::{Primitive, Scene, Shared, Up, stages, text};
use crate::baked::records::{Contents, Group, Role, UniformRecord};
use crate::baked::text::Font;
use crate::baked::write::{Written, write};
use crate::baked::{self, Setup};
use crate::frame::{Frame, Lighting, Surface};
use crate::hlsl::UniformKind;
use crate::model::{Id, Light, Material, Mesh};
use crate::motion::pose::Poses;
use crate::tables::Source;
use crate::target::images::{Recipe, convert};
use crate::target::{Bake, Build, Share, Target};
use crate::{Backend, Error, Moment, Options, files};

type Part = (Arc<Mesh>, Arc<Surface>);

/// What baking needs of a scene's file, and drawing does not.
pub(super) struct Origin {
    pub target: Target,
    path: PathBuf,
    lights: Vec<Light>,
    /// What each object is made of.
    models: Vec<PathBuf>,
    /// Each text's font and height, and all their letters.
    fonts: Vec<(Option<FontArc>, f32)>,
    letters: BTreeSet<char>,
    /// The scene itself, if its file was a baked one.
    pub baked: Option<Mutex<baked::Scene>>,
}

impl Build {
    /// As [`Scene::open`].
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Scene, Error> {
        Scene::open_sharing(path.as_ref(), &self.shared())
    }

    /// As [`Scene::open_model`].
    pub fn open_model(&self, path: impl AsRef<Path>, up: Up) -> Result<Scene, Error> {
        Scene::load(stages::model(path.as_ref(), up)?, &[], &self.shared())
    }

    /// As [`Scene::open_hook`].
    pub fn open_hook(&self, path: impl AsRef<Path>, subject: impl AsRef<Path>) -> Result<Scene, Error> {
        Scene::open_hook_sharing(path.as_ref(), subject.as_ref(), &self.shared())
    }

    /// As [`Scene::from_text`].
    pub fn scene_from_text(&self, path: impl AsRef<Path>, text: &str) -> Result<Scene, Error> {
        Scene::load(SceneFile::parse(Source::new(path.as_ref(), text))?, &[], &self.shared())
    }

    /// As [`Scene::demo`].
    pub fn demo(&self) -> Result<Scene, Error> {
        Scene::load(stages::demo()?, stages::DEMO_HOOKS, &self.shared())
    }

    fn shared(&self) -> Shared {
        Shared::default().building(self)
    }
}

fn options_for(target: &Target, own: Options) -> Options {
    Options {
        backend: if target.is_board() { Backend::Software } else { own.backend },
        threads: own.threads.or(target.threads.map(|threads| threads as usize)),
        tile_size: own.tile_size.or(target.tile_size),
        ..own
    }
}

/// Holds a file to its target's limits.
pub(super) fn suit_to_target(file: &mut SceneFile, assets: &Assets) {
    let (target, settings, path) = (&assets.tailor.target, &mut file.render.settings, file.source.path.display());
    (settings.size, settings.format) = (target.size.unwrap_or(settings.size), target.format);
    file.render.options = options_for(target, file.render.options);
    for light in &mut file.lights {
        light.shadow_size = light.shadow_size.min(target.shadow_size.unwrap_or(u32::MAX));
    }
    if !target.is_board() {
        return;
    }
    // Only the built-in stages ask for it unbidden.
    if std::mem::take(&mut settings.multisample) && files::extension(&file.source.path) == "toml" {
        file.source.warn(format!("{path}: a board has one sample for each pixel, so `samples` does nothing there"));
    }
    for object in file.objects.iter().filter(|object| !matches!(object.animation, Animation::Rest)) {
        if let Shape::Model(model) | Shape::FittedModel(model) = &object.shape
            && assets.models.get(model).clip_names().next().is_some()
        {
            file.source.warn(format!("{}: a board plays no clips, so it holds the first pose", model.path.display()));
        }
    }
}

impl Origin {
    pub fn new(file: &SceneFile, assets: &Assets) -> Self {
        let model = |shape: &Shape| match shape {
            Shape::Model(model) | Shape::FittedModel(model) => model.path.clone(),
            Shape::Primitive(own) => {
                Primitive::NAMES.iter().filter(|(_, known)| known == own).map(|(name, _)| name).collect()
            }
        };
        Self {
            target: assets.tailor.target.clone(),
            path: file.source.path.clone(),
            lights: file.lights.clone(),
            models: file.objects.iter().map(|object| model(&object.shape)).collect(),
            fonts: file.texts.iter().map(|text| (assets.font(text), text.height)).collect(),
            letters: file.texts.iter().flat_map(|text| text.text.chars()).collect(),
            baked: None,
        }
    }
}

impl Scene {
    /// What it was built for.
    pub fn target(&self) -> &Target {
        &self.origin.target
    }

    /// Whether [`Scene::open`] takes a file of this name for a baked scene.
    pub fn is_baked_path(path: impl AsRef<Path>) -> bool {
        files::extension(path.as_ref()) == "twl"
    }

    /// Makes the file that its target draws, and works out the memory that this takes. Clips hold their first pose.
    pub fn bake(&self) -> Result<Bake, Error> {
        let (contents, parts, fonts) = match &self.origin.baked {
            Some(baked) => {
                let baked = baked.lock().unwrap_or_else(PoisonError::into_inner);
                (
                    Contents { settings: self.settings, framing: self.framing.clone(), ..baked.contents.clone() },
                    baked.parts.clone(),
                    baked.fonts.clone(),
                )
            }
            None => self.describe(),
        };
        let unusable = |cause: &dyn std::fmt::Display| Error::unusable(&self.origin.path, cause);
        let written =
            write(&contents, &parts, &fonts).ok_or_else(|| unusable(&"baked, it would take more than 4 GiB"))?;
        let setup = Setup { cores: self.target().threads.unwrap_or(1) as usize, ..Setup::default() };
        let mut reopened = baked::Scene::copy_from(&written.bytes).map_err(|cause| unusable(&cause))?;
        let memory = reopened.memory(setup).map_err(|cause| unusable(&cause))?;
        let (least_scratch, mut frame) = (reopened.least_scratch(setup), Frame::default());
        self.build_frame(&mut frame, &Moment::default());
        let [models, images] = self.shares(&contents, (&parts, &fonts), &written);
        let (target, triangles) = (self.target().clone(), frame.triangle_count());
        Ok(Bake { target, triangles, memory, least_scratch, models, images, bytes: written.bytes })
    }

    pub(super) fn open_baked(path: &Path, build: &Build) -> Result<Self, Error> {
        let bytes = files::read(path).map_err(files::unreadable(path))?;
        let baked = baked::Scene::copy_from(&bytes).map_err(|cause| Error::unusable(path, cause))?;
        let Contents { target, settings, lights, framing, items, is_animated, .. } = baked.contents.clone();
        if build.detail.is_some() || build.target.as_ref().is_some_and(|name| !name.eq_ignore_ascii_case(&target.name))
        {
            let cause =
                format!("it is baked for `{}`; for another target or detail, bake its scene again", target.name);
            return Err(Error::unusable(path, cause));
        }
        let labels = BTreeMap::from_iter(items.into_iter().map(|item| (item.id, Label::Named(item.name))));
        let (models, fonts, letters) = Default::default();
        Ok(Self {
            settings,
            options: Options { backend: Backend::Software, ..options_for(&target, Options::default()) },
            lighting: Lighting::new(&lights),
            framing,
            bodies: Vec::new(),
            poses: Mutex::new(Poses::new(Vec::new(), &[])),
            background: None,
            overlays: Vec::new(),
            posts: Vec::new(),
            is_animated,
            test: SceneFile::parse(Source::new(path, ""))?.test,
            labels: labels.into_values().collect(),
            warnings: Vec::new(),
            origin: Origin {
                target,
                path: path.to_owned(),
                lights,
                models,
                fonts,
                letters,
                baked: Some(Mutex::new(baked)),
            },
        })
    }

    /// Its items in the order in which [`Scene::build_frame`] adds them.
    fn describe(&self) -> (Contents, Vec<Part>, Vec<Font>) {
        let (mut items, mut parts) = (Vec::new(), Vec::new());
        for body in &self.bodies {
            let (object, Body { origin, repeat, .. }) = (body.item.object(), body);
            let (cast_shadows, max_displacement) = (object.cast_shadows, object.max_displacement);
            let role = Role::Object { origin: *origin, repeat: *repeat, cast_shadows, max_displacement };
            items.push(self.item(&body.item, role, first_pose(body, &mut parts)));
        }
        let (fonts, font_numbers) = self.fonts();
        let roles = std::iter::repeat_n(Role::Sprite, self.overlays.len() - font_numbers.len())
            .chain(font_numbers.into_iter().map(Role::Text));
        let others = self.background.iter().map(|item| (item, Role::Background, Affine3::IDENTITY));
        let others =
            others.chain(self.overlays.iter().zip(roles).map(|((item, transform), role)| (item, role, *transform)));
        for (item, role, transform) in others.chain(self.posts.iter().map(|item| (item, Role::Post, Affine3::IDENTITY)))
        {
            let (position, size) = (transform.translation.truncate(), transform.matrix3.diagonal().truncate());
            items.push(baked::Item {
                position,
                size,
                ..self.item(item, role, vec![group(&mut parts, item.parts.clone(), Vec::new())])
            });
        }

        // Firmware may change the lights' strengths, which must not change which of them have shadows.
        let mut lights = self.origin.lights.clone();
        self.lighting.dropped_shadows().iter().for_each(|&index| lights[index].shadows = false);
        let mut poses = self.poses.lock().unwrap_or_else(PoisonError::into_inner).clone();
        poses.set_time(0.0);
        let (target, framing) = (self.target().clone(), self.framing.clone());
        (
            Contents { target, settings: self.settings, lights, framing, poses, items, is_animated: self.is_animated },
            parts,
            fonts,
        )
    }

    fn item(&self, item: &Item, role: Role, groups: Vec<Group>) -> baked::Item {
        let crate::frame::Object { tint, params, color, layer, id, .. } = item.object();
        let label = self.label(id);
        let variant = item.parts.first().and_then(|(_, surface)| surface.shader.variant());
        let declared = variant.into_iter().flat_map(|variant| variant.uniforms());
        let uniforms = declared.map(|uniform| UniformRecord {
            name: uniform.name.clone(),
            is_float: uniform.kind == UniformKind::Float,
            offsets: uniform.offsets.clone(),
        });
        let (name, uniforms) = (label.name().map_or_else(|| label.to_string(), str::to_owned), uniforms.collect());
        baked::Item {
            is_visible: true,
            tint,
            params,
            color,
            position: Vec2::ZERO,
            size: Vec2::ONE,
            name,
            id,
            layer,
            role,
            groups,
            uniforms,
        }
    }

    /// The distinct fonts, and each text's number among them. One whose letters fit no atlas is left out.
    fn fonts(&self) -> (Vec<Font>, Vec<Option<u32>>) {
        let letters = BTreeSet::from_iter(
            (' '..='~').chain(self.origin.letters.iter().copied()).filter(|letter| !letter.is_control()),
        );
        let (mut fonts, mut known) = (Vec::new(), Vec::new());
        let texts = &self.overlays[self.overlays.len() - self.origin.fonts.len()..];
        let numbers = self.origin.fonts.iter().zip(texts).map(|((font, height), (item, _))| {
            let (font, surface) = (font.as_ref()?, &item.parts.first()?.1);
            let key = (ab_glyph::Font::font_data(font), *height);
            if let Some(number) = known.iter().position(|other| *other == key) {
                return Some(number as u32);
            }
            let (metrics, glyphs, atlas) = text::alphabet(font, &letters, *height)?;
            let texture = Some(Arc::new(convert(&atlas, Recipe::for_glyphs(&atlas)).ok()?));
            let surface = Arc::new(Surface {
                id: Id::next(),
                material: Material { texture, ..surface.material.clone() },
                uniforms: surface.uniforms.clone(),
                shader: Arc::clone(&surface.shader),
                hook: surface.hook.clone(),
            });
            known.push(key);
            fonts.push(Font { metrics, glyphs: glyphs.into(), surface });
            Some(fonts.len() as u32 - 1)
        });
        let numbers = numbers.collect();
        (fonts, numbers)
    }

    /// What each model and each image takes, from the largest.
    fn shares(&self, contents: &Contents, (parts, fonts): (&[Part], &[Font]), written: &Written) -> [Vec<Share>; 2] {
        let (mut totals, mut seen) = ([BTreeMap::new(), BTreeMap::new()], HashSet::new());
        let mut count = |list: usize, path: &Path, id: Id, triangles: usize| {
            if let Some(&bytes) = written.sizes.get(&id).filter(|_| seen.insert(id)) {
                let total = totals[list].entry(path.to_owned()).or_insert((0, 0));
                *total = (total.0 + triangles, total.1 + bytes);
            }
        };
        for (index, item) in
            contents.items.iter().enumerate().filter(|(_, item)| matches!(item.role, Role::Object { .. }))
        {
            let path = self.origin.models.get(index).map_or(Path::new(&item.name), PathBuf::as_path);
            let meshes = item.groups.iter().flat_map(|group| group.parts.clone()).map(|part| &parts[part as usize].0);
            meshes.for_each(|mesh| count(0, path, mesh.id(), mesh.triangle_count()));
        }
        for surface in parts.iter().map(|(_, surface)| surface).chain(fonts.iter().map(|font| &font.surface)) {
            for texture in
                surface.hook.textures.iter().flat_map(|(_, texture)| texture).chain(&surface.material.texture)
            {
                count(
                    1,
                    texture.file.as_deref().unwrap_or(Path::new("(glyphs and other images with no file)")),
                    texture.id(),
                    0,
                );
            }
        }
        totals.map(|totals| {
            let mut shares =
                Vec::from_iter(totals.into_iter().map(|(path, (triangles, bytes))| Share { path, triangles, bytes }));
            shares.sort_by_key(|share| std::cmp::Reverse(share.bytes));
            shares
        })
    }
}

fn group(all: &mut Vec<Part>, own: Vec<Part>, nodes: Vec<Affine3>) -> Group {
    let first = all.len() as u32;
    all.extend(own);
    Group { parts: first..all.len() as u32, nodes }
}

/// A body's parts as its clip starts.
fn first_pose(body: &Body, parts: &mut Vec<Part>) -> Vec<Group> {
    if body.player.is_none() {
        return vec![group(parts, body.item.parts.clone(), Vec::new())];
    }
    let mut frame = Frame::default();
    body.add_to(&mut frame, 0.0, || std::iter::once(Affine3::IDENTITY));
    let groups = frame.draws.chunk_by(|a, b| a.instances == b.instances).map(|draws| {
        let nodes = frame.transforms[draws[0].instances.start as usize..draws[0].instances.end as usize].to_vec();
        group(parts, draws.iter().map(|draw| (Arc::clone(&draw.mesh), Arc::clone(&draw.surface))).collect(), nodes)
    });
    groups.collect()
}
