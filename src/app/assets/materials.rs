//! Materials, with their textures, shaders and uniforms by handle.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::shaders::StoredShader;
use super::{Assets, HandleMap, MaterialId, ShaderId, TextureId, UniformValue};
use crate::app::Engine;
use crate::app::checks::{check_material, require};
use crate::import::reencoded;
use crate::model::{Id, Material, Texture};
use crate::shader::{Hook, SurfaceRequest, Uniforms};
use crate::{Error, Result};

type Textures = HandleMap<TextureId, Arc<Texture>>;

pub(super) struct StoredMaterial {
    /// `None` for each mesh's own.
    material: Option<Material>,
    texture: Option<TextureId>,
    pub shader: Option<ShaderId>,
    values: BTreeMap<String, UniformValue>,
    displace_normals: bool,
    /// Changes with anything that its surfaces are made from.
    pub version: Id,
}

/// A material with its handles looked up.
pub(super) struct Resolved {
    material: Option<Material>,
    texture: Option<Arc<Texture>>,
    hook: Option<(Arc<Hook>, Uniforms)>,
    displace_normals: bool,
}

impl Engine {
    /// Adds a material, which has no shader yet. Drawing one that holds a number that is not finite is an error.
    pub fn add_material(&mut self, material: Material) -> MaterialId {
        self.assets.materials.add(StoredMaterial::new(Some(self.assets.with_own_encoding(material))))
    }

    /// Adds a material that lays a shader over each mesh's own materials, with their colours, textures and maps. It
    /// takes uniforms and a texture as any other does.
    pub fn add_shader_material(&mut self, shader: ShaderId) -> Result<MaterialId> {
        self.assets.shaders.get(shader)?;
        Ok(self.assets.materials.add(StoredMaterial { shader: Some(shader), ..StoredMaterial::new(None) }))
    }

    /// Changes a material. Its texture handle, shader and uniforms stay, and after an error all of it does.
    pub fn update_material(&mut self, material: MaterialId, change: impl FnOnce(&mut Material)) -> Result {
        let borrowed =
            || Error::Argument("the material is a shader over each mesh's own, with nothing to update".into());
        let mut changed = self.assets.materials.get(material)?.material.clone().ok_or_else(borrowed)?;
        change(&mut changed);
        check_material(&changed)?;
        let changed = self.assets.with_own_encoding(changed);
        self.change(material, |stored| stored.material = Some(changed))
    }

    /// Frees a material, and makes its handle stale.
    pub fn remove_material(&mut self, material: MaterialId) -> Result {
        self.assets.has_changed = true;
        self.assets.materials.remove(material).map(drop)
    }

    /// Gives a material the texture that multiplies its colour, or with `None` takes that away.
    pub fn set_texture(&mut self, material: MaterialId, texture: impl Into<Option<TextureId>>) -> Result {
        let texture = texture.into();
        texture.map(|texture| self.assets.textures.get(texture)).transpose()?;
        self.change(material, |stored| stored.texture = texture)
    }

    /// Gives a material a shader, whose uniforms have their initial values, or with `None` takes that away.
    pub fn set_shader(&mut self, material: MaterialId, shader: impl Into<Option<ShaderId>>) -> Result {
        let shader = shader.into();
        shader.map(|shader| self.assets.shaders.get(shader)).transpose()?;
        if self.assets.materials.get(material)?.shader == shader {
            return Ok(());
        }
        self.change(material, |stored| (stored.shader, stored.values) = (shader, BTreeMap::new()))
    }

    /// Whether a material's normals bend to follow its shader's `Displace`. At first they do not.
    pub fn set_displace_normals(&mut self, material: MaterialId, displace_normals: bool) -> Result {
        self.change(material, |stored| stored.displace_normals = displace_normals)
    }

    /// Sets a uniform or a texture that a material's shader declares; a struct's member is named as `light.color`.
    /// An unknown name, or a value of another type, is an error that says what would fit. Once
    /// [`Engine::reload_on_save`] has replaced the shader, such a value is kept in case it comes to fit again, so that
    /// no edit ends the program.
    ///
    /// ```
    /// # use twinlight::prelude::*;
    /// # let mut engine = Engine::new(Config::default());
    /// let shader = engine.add_shader("glow.hlsl", "float uGlow; float4 Shade(Fragment f) { return uGlow; }")?;
    /// let material = engine.add_material(Material::default());
    /// engine.set_shader(material, shader)?;
    /// engine.set_uniform(material, "uGlow", 0.5)?;
    /// assert!(engine.set_uniform(material, "uGlow", Vec3::ONE).is_err());
    /// # Ok::<(), Error>(())
    /// ```
    pub fn set_uniform(&mut self, material: MaterialId, name: &str, value: impl Into<UniformValue>) -> Result {
        let stored = self.assets.materials.get(material)?;
        let value = value.into();
        if stored.values.get(name) == Some(&value) {
            return Ok(());
        }
        let no_shader = || Error::Argument(format!("cannot set `{name}`: the material has no shader"));
        let shader = self.assets.shaders.get(stored.shader.ok_or_else(no_shader)?)?;
        match set(&mut shader.hook.uniforms(), name, &value, &self.assets.textures) {
            Err(Error::Uniform(_)) if shader.is_reloaded => {
                let is_finite = value.numbers.iter().all(|number| number.is_finite());
                require(&format!("`{name}`"), &value.numbers, &[(is_finite, "finite numbers")])?;
            }
            outcome => outcome?,
        }
        self.change(material, |stored| drop(stored.values.insert(name.to_owned(), value)))
    }

    fn change(&mut self, material: MaterialId, change: impl FnOnce(&mut StoredMaterial)) -> Result {
        let stored = self.assets.materials.get_mut(material)?;
        change(stored);
        stored.version = Id::next();
        Ok(())
    }
}

fn set(uniforms: &mut Uniforms, name: &str, value: &UniformValue, textures: &Textures) -> Result {
    match value.texture {
        Some(texture) => Ok(uniforms.set_texture(name, Arc::clone(textures.get(texture)?))?),
        None if let Some(buffer) = value.buffer => Ok(uniforms.set_buffer(name, buffer.0)?),
        None => Ok(uniforms.set(name, &value.numbers)?),
    }
}

impl Assets {
    /// A texture that is taken from a [`Model`](crate::import::Model) may have been read for another kind of engine.
    fn with_own_encoding(&self, material: Material) -> Material {
        let texture = material.texture.map(|texture| reencoded(&texture, self.encoding).unwrap_or(texture));
        Material { texture, ..material }
    }
}

impl StoredMaterial {
    fn new(material: Option<Material>) -> Self {
        Self {
            material,
            texture: None,
            shader: None,
            values: Default::default(),
            displace_normals: Default::default(),
            version: Id::next(),
        }
    }

    pub fn uses(&self, texture: TextureId) -> bool {
        self.texture == Some(texture) || self.values.values().any(|value| value.texture == Some(texture))
    }

    pub fn resolve(&self, textures: &Textures, shaders: &HandleMap<ShaderId, StoredShader>) -> Result<Resolved> {
        self.material.iter().try_for_each(check_material)?;
        let texture = self.texture.map(|texture| textures.get(texture)).transpose()?;
        let shader = self.shader.map(|shader| shaders.get(shader)).transpose()?;
        let mut hook = shader.map(|shader| (Arc::clone(&shader.hook), shader.hook.uniforms()));
        if let Some((_, uniforms)) = &mut hook {
            for (name, value) in &self.values {
                match set(uniforms, name, value, textures) {
                    // The shader has been edited since. The value is kept in case it comes to fit again.
                    Err(Error::Uniform(_)) => {}
                    outcome => outcome?,
                }
            }
        }
        Ok(Resolved {
            material: self.material.clone(),
            texture: texture.cloned(),
            hook,
            displace_normals: self.displace_normals,
        })
    }
}

impl Resolved {
    /// What a mesh with this material of its own is drawn in.
    pub fn material(&self, own: &Material) -> Material {
        let material = self.material.as_ref().unwrap_or(own);
        Material { texture: self.texture.as_ref().or(material.texture.as_ref()).cloned(), ..material.clone() }
    }

    pub fn hooked<'a>(&'a self, request: SurfaceRequest<'a>) -> SurfaceRequest<'a> {
        let (hook, uniforms) = self.hook.as_ref().map(|(hook, uniforms)| (hook, uniforms)).unzip();
        let displace_normals = self.displace_normals;
        SurfaceRequest { hook, uniforms, displace_normals, ..request }
    }
}
