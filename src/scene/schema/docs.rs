//! Holds the docs' tables of keys to the schema. With `TWINLIGHT_ACCEPT=1` the test writes them instead.

use std::path::Path;

use super::{Fallback, FileKind, Form, KeyInfo, Range};
use crate::document::Kind;
use crate::scene::keys_of;

const HEAD: &str = "| key | takes | default | meaning |\n| --- | --- | --- | --- |\n";

fn row(key: &KeyInfo) -> String {
    let value = key.value.as_ref().map(|value| format!("`{value}`")).unwrap_or_default();
    let default = match key.fallback {
        Fallback::Value => value,
        Fallback::Described(words) | Fallback::Automatic(words) => words.to_owned(),
        Fallback::Inherited => format!("the model's, else {value}"),
        Fallback::Required => "required".to_owned(),
    };
    format!("| `{}` | {} | {default} | {} |\n", key.name, takes(&key.form), key.help).replace("|  |", "| |")
}

fn takes(form: &Form) -> String {
    let words = match form {
        Form::Numbers(range, count) => return numbers(range, *count),
        Form::Choice(words) => {
            let written =
                |word: &&str| if word.parse::<f64>().is_ok() { format!("`{word}`") } else { format!("`{word:?}`") };
            return Vec::from_iter(words.iter().map(written)).join(", ");
        }
        Form::Table(keys) => {
            let member = |key: &KeyInfo| format!("`{}`: {}", key.name, takes(&key.form));
            return Vec::from_iter(keys.iter().map(member)).join("; ");
        }
        Form::Scale => "1 or 3 numbers",
        Form::Color => "a colour",
        Form::Boolean => "a boolean",
        Form::File(FileKind::Model) => "a model file",
        Form::File(FileKind::Image) => "an image file",
        Form::File(FileKind::Hook) => "a hook file",
        Form::File(FileKind::Font) => "a font file",
        Form::Text => "text",
        Form::ObjectName => "an object's name",
        Form::Clip => "a clip's name or index, or `false`",
        Form::Listed(_) => "a name, or a number from 0",
        Form::Uniforms => "a table",
        Form::Other(words) | Form::Files(words) => words,
    };
    words.to_owned()
}

fn numbers(range: &Range, count: usize) -> String {
    let whole = if range.is_whole { "whole " } else { "" };
    let noun = if count == 1 { format!("a {whole}number") } else { format!("{count} {whole}numbers") };
    // The ends of a 32-bit integer are no limit that a user meets.
    let limits =
        range.to_string().replace("from -2147483648 to 2147483647", "").replace("from 0 to 4294967295", "0 or more");
    if limits.is_empty() { noun } else { format!("{noun}, {limits}") }
}

#[test]
fn the_docs_list_every_key_as_the_schema_has_it() {
    for kind in Kind::ALL {
        let name = kind.name();
        let (file, mark) = match kind {
            Kind::Test => ("docs/testing.md", "\n[test]\n".to_owned()),
            _ if kind.is_listed() => ("docs/scenes.md", format!("\n## `[[{name}]]`\n")),
            _ => ("docs/scenes.md", format!("\n## `[{name}]`\n")),
        };
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(file);
        let mut text = crate::files::with_line_feeds(&std::fs::read_to_string(&path).unwrap());
        let heading = text.find(&mark).unwrap_or_else(|| panic!("{file} has no {}", mark.trim()));
        let start = heading + text[heading..].find("| key |").unwrap();
        assert!(!text[heading + 1..start].contains("\n## "), "{file} has no table for `{name}`");
        let end = start + text[start..].find("\n\n").unwrap() + 1;
        let table = HEAD.to_owned() + &String::from_iter(keys_of(kind).map(row));
        if text[start..end] != table {
            let is_accepted = std::env::var_os("TWINLIGHT_ACCEPT").is_some_and(|value| value == "1");
            assert!(
                is_accepted,
                "the table for `{name}` in {file} should be this; TWINLIGHT_ACCEPT=1 writes it:\n{table}"
            );
            text.replace_range(start..end, &table);
            std::fs::write(&path, text).unwrap();
        }
    }
}
