//! Results as one page that needs no other file.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::Evidence;

const STYLE: &str = include_str!("report.css");
const SCRIPT: &str = include_str!("report.js");

/// What a failure's two pictures are most often called.
pub(crate) const EXPECTED_AND_ACTUAL: [&str; 2] = ["expected", "actual"];

/// `result` is `ok`, `FAILED`, or why it is neither.
pub(crate) fn page(result: &str, totals: &str, sections: &str) -> String {
    let (class, verdict) = match result {
        "ok" => ("ok", "Passed"),
        "FAILED" => ("FAILED", "Failed"),
        other => ("skipped", other),
    };
    format!(
        r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{verdict}: twinlight test</title>
<style>{STYLE}</style>
</head>
<body>
<header><h1>twinlight test: <span class="{class}">{verdict}</span></h1><p>{totals}</p></header>
{sections}<script>{SCRIPT}</script>
</body>
</html>
"#
    )
}

pub(crate) fn failure_section(name: &str, message: &str, evidence: Option<&Evidence>, captions: [&str; 2]) -> String {
    let name = escaped(name);
    let message = escaped(message);
    let pictures = evidence.map(|evidence| pictures(evidence, captions)).unwrap_or_default();
    format!("<section class=\"failure\"><h2>{name}</h2><pre>{message}</pre>{pictures}</section>\n")
}

/// The script makes a viewer of these.
fn pictures(Evidence { actual, expected_and_diff }: &Evidence, [old, new]: [&str; 2]) -> String {
    let pictures = match expected_and_diff {
        Some([expected, diff]) => vec![(old, expected), (new, actual), ("diff", diff)],
        None => vec![(new, actual)],
    };
    let image =
        |(name, bytes)| format!(r#"<img alt="{name}" src="data:image/png;base64,{}">"#, BASE64_STANDARD.encode(bytes));
    format!("<div class=\"pictures\">{}</div>", String::from_iter(pictures.into_iter().map(image)))
}

/// Each case that did not fail, with the word for how it ended.
pub(crate) fn others_section<'a>(cases: impl Iterator<Item = (&'a str, String)>) -> String {
    list("Did not fail", cases.map(|(word, name)| format!("<b class=\"{word}\">{word}</b> {}", escaped(&name))))
}

pub(crate) fn list(heading: &str, items: impl Iterator<Item = String>) -> String {
    let items = String::from_iter(items.map(|item| format!("<li>{item}</li>\n")));
    if items.is_empty() { items } else { format!("<section><h2>{heading}</h2><ul>\n{items}</ul></section>\n") }
}

/// As text for HTML or XML, in an element or a quoted attribute.
pub(crate) fn escaped(text: &str) -> String {
    let entities = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;"), ('\'', "&#39;")];
    entities.into_iter().fold(printable(text), |text, (letter, entity)| text.replace(letter, entity))
}

/// Text may quote a user's file, whose control characters would garble a terminal and are not allowed in XML.
pub(crate) fn printable(text: &str) -> String {
    let is_unfit = |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}');
    text.replace(|letter: char| is_unfit(letter) && !matches!(letter, '\n' | '\t'), "?")
}
