//! What messages call the things in a scene.

use std::fmt;

use super::file::SceneFile;

pub(crate) enum Label {
    Named(String),
    /// A kind of table, and its place among those in the file, from 1.
    Numbered(&'static str, usize),
}

impl Label {
    /// For the objects, sprites, texts, post effects and the environment, in that order.
    pub(super) fn all(file: &SceneFile) -> Vec<Self> {
        let names = file.objects.iter().map(|object| object.name.clone());
        let objects = names.zip(1..).map(|(name, number)| name.map_or(Self::Numbered("object", number), Self::Named));
        let others = [("sprite", file.sprites.len()), ("text", file.texts.len()), ("post", file.posts.len())];
        let numbered = |(kind, count)| (1..=count).map(move |number| Self::Numbered(kind, number));
        let environment = file.environment.iter().map(|_| Self::Numbered("environment", 1));
        objects.chain(others.into_iter().flat_map(numbered)).chain(environment).collect()
    }

    pub fn name(&self) -> Option<&str> {
        if let Self::Named(name) = self { Some(name) } else { None }
    }
}

impl fmt::Display for Label {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Named(name) => write!(formatter, "`{name}`"),
            Self::Numbered(kind, number) => write!(formatter, "{kind} {number}"),
        }
    }
}
