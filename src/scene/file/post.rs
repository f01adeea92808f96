//! `[[post]]`.

use super::HookEntry;
use crate::Error;
use crate::scene::schema::Section;
use crate::tables::Table;

pub(super) fn sections() -> Vec<Section> {
    vec![HookEntry::section()]
}

pub(super) fn read(mut table: Table<'_>, linear: bool) -> Result<HookEntry, Error> {
    let hook = HookEntry::read(&mut table, linear)?;
    table.finish()?;
    if hook.shader.is_some() { Ok(hook) } else { Err(table.error_at("shader", "a post effect needs a `shader`")) }
}
