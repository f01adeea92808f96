//! `[[post]]`.

use super::HookEntry;
use crate::Error;
use crate::scene::schema::types::Choice;
use crate::scene::schema::{Section, Type, keys};
use crate::tables::Table;
use crate::world::PostStage;

const STAGES: Choice<PostStage> = Choice(&[("picture", PostStage::Picture), ("light", PostStage::Light)]);
const ALPHAS: Choice<bool> = Choice(&[("keep", false), ("replace", true)]);

keys! {
    struct PostKeys as "Post" {
        /// `"light"` runs before the tone map, on unclamped light
        stage: PostStage = STAGES.or(PostStage::Picture),
        /// `"replace"` stores the alpha that the hook returns
        alpha: bool = ALPHAS.or(false),
    }
}

pub(in crate::scene) struct PostEntry {
    pub hook: HookEntry,
    pub stage: PostStage,
    pub replaces_alpha: bool,
}

impl PostEntry {
    pub fn plain(hook: HookEntry) -> Self {
        Self { hook, stage: PostStage::Picture, replaces_alpha: false }
    }

    pub(super) fn sections() -> Vec<Section> {
        vec![HookEntry::section(), PostKeys::section()]
    }

    pub(super) fn read(mut table: Table<'_>, linear: bool) -> Result<Self, Error> {
        let hook = HookEntry::read(&mut table, linear)?;
        let PostKeys { stage, alpha: replaces_alpha } = PostKeys::read(&mut table, linear)?;
        table.finish()?;
        if hook.shader.is_none() {
            return Err(table.error_at("shader", "a post effect needs a `shader`"));
        }
        Ok(Self { hook, stage, replaces_alpha })
    }
}
