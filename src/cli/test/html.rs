//! A run's results as a page.

use twinlight::testing::report::{self, EXPECTED_AND_ACTUAL, list};
use twinlight::testing::{Goal, Verdict};

use super::{Run, escaped, name};

pub fn page(run: &Run) -> String {
    let captions = if run.goal == Goal::CrossCheck { ["software", "GPU"] } else { EXPECTED_AND_ACTUAL };
    let failures = String::from_iter(run.failures().map(|(case, failure)| {
        report::failure_section(&name(case), &run.explain(case, failure), failure.evidence.as_ref(), captions)
    }));
    let warnings = list("Warnings", run.warnings.iter().map(|warning| format!("<pre>{}</pre>", escaped(warning))));
    let orphans = run.orphans.iter().map(|path| escaped(&path.to_string_lossy()));
    let orphans = list("Stored pictures with no scene", orphans);
    let others = run.cases.iter().filter(|case| !matches!(case.verdict, Verdict::Failed(_)));
    let others = report::others_section(others.map(|case| (case.verdict.word(), name(case))));
    report::page(run.result(), &run.totals(), &[failures, warnings, orphans, others].concat())
}
