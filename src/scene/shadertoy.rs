//! A Shadertoy export as a scene's text and the files that it names.

use std::path::{Path, PathBuf};

use super::Scene;
use super::document::Value;
use crate::import::shadertoy::{self, Channel, Content, Pass};
use crate::model::{Filter, Wrap};
use crate::shader::CHANNELS;
use crate::{Error, files};

pub(super) struct ExportedScene {
    pub text: String,
    /// The code of `Common.glsl` and then of each pass, in a folder beside the export that need not exist.
    pub files: Vec<(PathBuf, String)>,
    pub warnings: Vec<String>,
}

impl Scene {
    /// Whether [`Scene::open`] takes a file of this name for a Shadertoy export.
    pub fn is_export_path(path: impl AsRef<Path>) -> bool {
        files::extension(path.as_ref()) == "json"
    }
}

impl ExportedScene {
    pub fn load(path: &Path) -> Result<Self, Error> {
        let export = shadertoy::load(path)?;
        let place = |name: &str| files::folder_of(path).join(name);
        // An earlier save of it may have taken the name.
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let mut names =
            [format!("{stem}-passes")].into_iter().chain((1..).map(|number| format!("{stem}-{number}-passes")));
        let folder = names.find(|name| !place(name).exists()).unwrap_or_default();
        let mut files = vec![(place(&format!("{folder}/Common.glsl")), export.common)];
        let mut tables = Vec::new();
        let buffers = export.buffers.into_iter().enumerate().map(|(index, pass)| (Some(buffer_name(index)), pass));
        for (buffer, Pass { code, channels }) in buffers.chain([(None, export.image)]) {
            let shader = format!("{folder}/{}.glsl", buffer.as_deref().unwrap_or("Image"));
            let mut table = buffer.map_or("[[post]]\n".to_owned(), |name| format!("[[buffer]]\nname = \"{name}\"\n"));
            table += &format!("shader = {}\n", Value::from(shader.as_str()));
            for (name, channel) in CHANNELS.iter().zip(channels) {
                table.extend(channel.map(|channel| format!("uniforms.{name} = {}\n", uniform(channel))));
            }
            tables.push(table);
            files.push((place(&shader), code));
        }
        let warnings = export.warnings.iter().map(|warning| format!("{}: {warning}", path.display())).collect();
        Ok(Self { text: tables.join("\n"), files, warnings })
    }
}

fn buffer_name(index: usize) -> String {
    format!("Buffer {}", char::from(b'A' + index as u8))
}

fn uniform(Channel { content, filter, wrap }: Channel) -> Value {
    let sampler = [("filter", name_in(&Filter::NAMES, filter)), ("wrap", name_in(&Wrap::NAMES, wrap))];
    let name = |file: &PathBuf| Value::from(file.to_string_lossy().replace('\\', "/"));
    let keys: Vec<(&str, Value)> = match content {
        Content::Buffer(index) => [("buffer", buffer_name(index).into())].into_iter().chain(sampler).collect(),
        Content::Image { files, is_flipped, is_srgb } => match &files[..] {
            [file] => {
                let keys = [("image", name(file)), ("srgb", is_srgb.into()), ("flip", is_flipped.into())];
                keys.into_iter().chain(sampler).collect()
            }
            faces => vec![("image", Value::List(faces.iter().map(name).collect())), ("srgb", is_srgb.into())],
        },
    };
    Value::Table(keys.into_iter().map(|(key, value)| (key.to_owned(), value)).collect())
}

fn name_in<T: PartialEq>(names: &[(&str, T)], wanted: T) -> Value {
    names.iter().find(|(_, own)| *own == wanted).map_or("", |(name, _)| name).into()
}
