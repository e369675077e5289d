//! Replays results recorded from TensorFlow through the public API.
//!
//! The READMEs in tests/data/conformance and tests/data/science describe the format. The runner only
//! translates: shapes are `AnyShape` and attributes are run-time values. The example and the test
//! each include this module by its path. As a part of the package's library it would slow the build
//! of every other test.

pub mod case;
mod compare;
mod dataset;
mod dispatch;
mod grad;
mod ops;
pub mod rules;
pub mod value;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::{fmt, fs};

use case::Case;
use compare::Tolerance;
use ops::Refusal;
use value::Value;

/// A pass, or what went wrong.
type Verdict = Result<(), String>;

fn check(family: &str, case: &Case) -> Verdict {
    let tolerance = Tolerance::in_family(family, &case.op);
    match family {
        "dataset" => dataset::check(case),
        "grad" | "gradient" => grad::check(case, tolerance),
        "hessian" => grad::check_hessian(case, tolerance),
        "linalg" => ops::linalg::check(case),
        _ => check_operation(case, tolerance),
    }
}

/// Runs a case of one operation, and holds it to the recorded result or refusal.
fn check_operation(case: &Case, tolerance: Tolerance) -> Verdict {
    judge(case, ops::evaluate(case), |results| compare::all(&results, &expected(case)?, tolerance))
}

/// Passes a refusal where one is recorded, and a result that `matches`.
fn judge<X>(
    case: &Case,
    outcome: Result<X, Refusal>,
    matches: impl FnOnce(X) -> Verdict,
) -> Verdict {
    match (outcome, case.error()) {
        (Err(Refusal::Error(_) | Refusal::RuledOut(_)), Some(_)) => Ok(()),
        (Err(refusal), _) => Err(refusal.to_string()),
        (Ok(_), Some(cause)) => Err(format!("gave a result, but TensorFlow refuses ({cause})")),
        (Ok(result), None) => matches(result),
    }
}

/// Holds `results` to the recorded ones.
#[allow(dead_code, reason = "only the test of static shapes computes results of its own")]
pub fn check_results(case: &Case, results: &[Value]) -> Verdict {
    compare::all(results, &expected(case)?, Tolerance::of(&case.op))
}

fn expected(case: &Case) -> Result<Vec<Value>, String> {
    if let Some(text) = case.json["text"].as_str() {
        let text = text.replace("tf.Tensor(", "Tensor(").replace("<tf.Ragged", "<Ragged");
        return Ok(vec![Value::Text(text)]);
    }
    match case.json["outputs"].as_array() {
        Some(outputs) => outputs.iter().map(Value::read).collect(),
        None => Ok(vec![Value::read(&case.json["output"])?]),
    }
}

/// How a replay went. It prints as one line for each failure and then the totals.
#[derive(Default)]
pub struct Report {
    pub passed: usize,
    pub failures: Vec<String>,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.failures.iter().try_for_each(|failure| writeln!(f, "FAIL {failure}"))?;
        let (passed, failed) = (self.passed, self.failures.len());
        write!(f, "passed {passed}, failed {failed}, of {}", passed + failed)
    }
}

impl Report {
    /// Runs the case on each line of `text`.
    pub fn replay(&mut self, family: &str, text: &str) {
        for (line, number) in text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()) {
            let verdict = Case::read(line)
                .map_err(|why| format!("{family}.jsonl line {number}: {why}"))
                .and_then(|case| {
                    guarded(family, &case).map_err(|why| format!("{}: {why}", case.id))
                });
            match verdict {
                Ok(()) => self.passed += 1,
                Err(failure) => self.failures.push(failure),
            }
        }
    }
}

fn guarded(family: &str, case: &Case) -> Verdict {
    catch_unwind(AssertUnwindSafe(|| check(family, case))).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        Err(format!("panicked: {}", text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("")))
    })
}

/// Replays `families` from `directory`, or every family there if none is named.
pub fn replay(directory: &Path, families: &[String]) -> Result<Report, String> {
    let families = if families.is_empty() { &families_in(directory)? } else { families };
    let mut report = Report::default();
    for family in families {
        let path = directory.join(format!("{family}.jsonl"));
        let text = fs::read_to_string(&path).map_err(|why| format!("{}: {why}", path.display()))?;
        report.replay(family, &text);
    }
    Ok(report)
}

fn families_in(directory: &Path) -> Result<Vec<String>, String> {
    let unreadable = |why| format!("{}: {why}", directory.display());
    let mut families = Vec::new();
    for entry in fs::read_dir(directory).map_err(unreadable)? {
        let name = entry.map_err(unreadable)?.file_name();
        families
            .extend(name.to_str().and_then(|name| name.strip_suffix(".jsonl")).map(String::from));
    }
    if families.is_empty() {
        return Err(format!("{} holds no .jsonl file", directory.display()));
    }
    families.sort();
    Ok(families)
}
