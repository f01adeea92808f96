//! The report of a program's own picture tests.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::Verdict;
use super::report::{self, EXPECTED_AND_ACTUAL};
use crate::{Error, files};

/// Names the page.
const REPORT: &str = "TWINLIGHT_REPORT";

/// By the stored picture. A test harness runs nothing at its end, so the page is written anew after each.
static VERDICTS: Mutex<BTreeMap<PathBuf, Verdict>> = Mutex::new(BTreeMap::new());

/// Adds to the page, if one is asked for.
pub(super) fn record(stored: &Path, verdict: Verdict) -> Result<(), Error> {
    let Some(path) = std::env::var_os(REPORT).filter(|path| !path.is_empty()).map(PathBuf::from) else { return Ok(()) };
    if !matches!(files::extension(&path).as_str(), "html" | "htm") {
        return Err(Error::Argument(format!("{REPORT} is `{}`; it must end in `.html`", path.display())));
    }
    let mut verdicts = VERDICTS.lock().unwrap_or_else(PoisonError::into_inner);
    // Of several checks against one picture, a failure is the one to show.
    if !matches!(verdicts.get(stored), Some(Verdict::Failed(_))) {
        verdicts.insert(stored.to_owned(), verdict);
    }
    files::write_bytes(&path, page(&verdicts).as_bytes())
}

fn page(verdicts: &BTreeMap<PathBuf, Verdict>) -> String {
    let mut failures = Vec::new();
    let mut others = Vec::new();
    for (stored, verdict) in verdicts {
        let name = stored.display().to_string();
        if let Verdict::Failed(failure) = verdict {
            let evidence = failure.evidence.as_ref();
            failures.push(report::failure_section(&name, &failure.message, evidence, EXPECTED_AND_ACTUAL));
        } else {
            others.push((verdict.word(), name));
        }
    }
    let result = if failures.is_empty() { "ok" } else { "FAILED" };
    let totals = format!("{} passed; {} failed", others.len(), failures.len());
    report::page(result, &totals, &(failures.concat() + &report::others_section(others.into_iter())))
}
