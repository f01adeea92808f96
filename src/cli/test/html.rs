//! A run's results as one page that needs no other file.

use base64::prelude::{BASE64_STANDARD, Engine};
use twinlight::testing::{Case, Evidence, Failure, Goal, Verdict};

use super::{Run, escaped, name, word};

const STYLE: &str = include_str!("report.css");
const SCRIPT: &str = include_str!("report.js");

pub fn page(run: &Run) -> String {
    let (class, verdict) = match run.result() {
        "ok" => ("ok", "Passed"),
        "FAILED" => ("FAILED", "Failed"),
        other => ("skipped", other),
    };
    let failures = String::from_iter(run.failures().map(|(case, failure)| failure_section(run, case, failure)));
    let orphans = run.orphans.iter().map(|path| escaped(&path.to_string_lossy()));
    let others = run.cases.iter().filter(|case| !matches!(case.verdict, Verdict::Failed(_)));
    let others = others.map(|case| format!("<b class=\"{0}\">{0}</b> {1}", word(case), escaped(&name(case))));
    let orphans = list("Stored pictures with no scene", orphans);
    let others = list("Did not fail", others);
    let warnings = list("Warnings", run.warnings.iter().map(|warning| format!("<pre>{}</pre>", escaped(warning))));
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
{failures}{warnings}{orphans}{others}<script>{SCRIPT}</script>
</body>
</html>
"#,
        totals = run.totals()
    )
}

fn failure_section(run: &Run, case: &Case, failure: &Failure) -> String {
    let name = escaped(&name(case));
    let message = escaped(&run.explain(case, failure));
    let pictures = failure.evidence.as_ref().map(|evidence| pictures(run.goal, evidence)).unwrap_or_default();
    format!("<section class=\"failure\"><h2>{name}</h2><pre>{message}</pre>{pictures}</section>\n")
}

/// The script makes a viewer of these.
fn pictures(goal: Goal, Evidence { actual, expected_and_diff }: &Evidence) -> String {
    let [old, new] = if goal == Goal::CrossCheck { ["software", "GPU"] } else { ["expected", "actual"] };
    let pictures = match expected_and_diff {
        Some([expected, diff]) => vec![(old, expected), (new, actual), ("diff", diff)],
        None => vec![(new, actual)],
    };
    let image =
        |(name, bytes)| format!(r#"<img alt="{name}" src="data:image/png;base64,{}">"#, BASE64_STANDARD.encode(bytes));
    format!("<div class=\"pictures\">{}</div>", String::from_iter(pictures.into_iter().map(image)))
}

fn list(heading: &str, items: impl Iterator<Item = String>) -> String {
    let items = String::from_iter(items.map(|item| format!("<li>{item}</li>\n")));
    if items.is_empty() { items } else { format!("<section><h2>{heading}</h2><ul>\n{items}</ul></section>\n") }
}
