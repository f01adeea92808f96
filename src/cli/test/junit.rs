//! A run's results as JUnit XML.

use twinlight::testing::{Case, Verdict};

use super::{Run, escaped, name};

pub fn document(run: &Run) -> String {
    let totals = format!(
        r#"name="twinlight" tests="{}" failures="{}" errors="0" skipped="{}" time="{:.3}""#,
        run.cases.len(),
        run.failures().count(),
        run.count("skipped"),
        run.duration.as_secs_f64()
    );
    let cases = String::from_iter(run.cases.iter().map(|case| test_case(run, case)));
    let heading = r#"<?xml version="1.0" encoding="UTF-8"?>"#;
    let warnings = format!("<system-err>{}</system-err>\n", escaped(&run.warnings.join("\n")));
    format!("{heading}\n<testsuites {totals}>\n<testsuite {totals}>\n{cases}{warnings}</testsuite>\n</testsuites>\n")
}

fn test_case(run: &Run, case: &Case) -> String {
    let outcome = match &case.verdict {
        Verdict::Passed | Verdict::Accepted => String::new(),
        Verdict::Skipped => "<skipped/>".to_owned(),
        Verdict::Failed(failure) => {
            let first_line = escaped(failure.message.lines().next().unwrap_or_default());
            format!(r#"<failure message="{first_line}">{}</failure>"#, escaped(&run.explain(case, failure)))
        }
    };
    let name = escaped(&name(case));
    let seconds = case.duration.as_secs_f64();
    format!("<testcase name=\"{name}\" classname=\"twinlight\" time=\"{seconds:.3}\">{outcome}</testcase>\n")
}
