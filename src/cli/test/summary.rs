//! A run's results in words, laid out as cargo's are.

use super::{Run, name};

pub fn text(run: &Run) -> String {
    let mut lines =
        Vec::from_iter(run.cases.iter().map(|case| format!("test {} ... {}", name(case), case.verdict.word())));
    let has_failed = run.failures().next().is_some();
    lines.extend(has_failed.then(|| "\nfailures:".to_owned()));
    lines.extend(
        run.failures().map(|(case, failure)| format!("\n---- {} ----\n{}", name(case), run.explain(case, failure))),
    );
    lines.extend((!run.orphans.is_empty()).then(|| "\nstored pictures with no scene:".to_owned()));
    lines.extend(run.orphans.iter().map(|path| format!("    {}", path.display())));
    lines.push(format!("\ntest result: {}. {}", run.result(), run.totals()));
    lines.join("\n")
}
