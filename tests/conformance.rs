//! The corpora recorded from TensorFlow, and checks that their runner can fail.

#[path = "support/conformance/mod.rs"]
mod conformance;
mod static_shapes;

use std::path::Path;

use conformance::Report;
use conformance::rules::Rule;

const TESTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests");

macro_rules! families {
    ($($family:ident),* $(,)?) => {
        mod matches_tensorflow {$(
            #[test]
            fn $family() {
                let corpus = super::Path::new(super::TESTS).join("data/conformance");
                let report = super::conformance::replay(&corpus, &[stringify!($family).into()]).unwrap();
                assert!(report.passed > 0 && report.failures.is_empty(), "{report}");
            }
        )*}
    };
}

families!(
    cast,
    dataset,
    elementwise,
    grad,
    index,
    linalg,
    nn,
    print,
    ragged,
    reduce,
    shape,
    sparse,
    strings
);

#[test]
fn the_science_corpus_passes() {
    let corpus = Path::new(TESTS).join("data/science");
    for family in ["math", "order", "matrix", "signal", "gradient", "hessian"] {
        let report = conformance::replay(&corpus, &[family.into()]).unwrap();
        assert!(report.passed > 0 && report.failures.is_empty(), "{family}:\n{report}");
    }
}

#[test]
fn a_second_derivative_is_held_to_eight_digits() {
    // The loss is 2 (x²)², whose second derivative at 1 is 24.
    let case = |op: &str, want: f64| {
        let [x, cotangent, direction, want] = [1.0, 2.0, 0.5, want]
            .map(|x| format!(r#"[{{"dtype":"float64","shape":[],"data":[{x}]}}]"#));
        let factors = format!(r#""cotangents":{cotangent},"directions":{direction}"#);
        format!(
            r#"{{"id":"{op}","op":"{op}","inputs":{x},"attrs":{{}},{factors},"outputs":{want}}}"#
        )
    };
    let lines = [case("square", 12.0 + 1e-7), case("square", 12.0 + 2e-7), case("no_such_op", 0.0)];
    let mut report = Report::default();
    report.replay("hessian", &lines.join("\n"));
    let ending = "unknown operation `no_such_op`\npassed 1, failed 2, of 3";
    assert!(report.to_string().ends_with(ending), "{report}");
}

#[test]
fn every_rule_has_a_compile_fail_test_and_a_corrected_twin() {
    for rule in Rule::ALL {
        for suite in ["check", "fixed"] {
            let path = Path::new(TESTS).join("compile_fail").join(suite).join(rule.file());
            assert!(path.is_file(), "{} is missing", path.display());
        }
    }
}

#[test]
fn a_wrong_result_a_missing_refusal_and_an_unknown_operation_all_fail() {
    let tensor = |dtype, shape, x| format!(r#"{{"dtype":"{dtype}","shape":{shape},"data":[{x}]}}"#);
    let output = |dtype, shape, x| format!(r#""output":{}"#, tensor(dtype, shape, x));
    let case = |op: &str, x, expected: &str| {
        let input = tensor("float32", "[1]", x);
        format!(r#"{{"id":"a","op":"{op}","inputs":[{input}],"attrs":{{}},{expected}}}"#)
    };
    let lines = [
        case("negative", "1", &output("float32", "[1]", "-1")),
        case("negative", "1", &output("float32", "[1]", "-1.0001")),
        case("negative", "1", &output("float64", "[1]", "-1")),
        case("negative", "1", &output("float32", "[]", "-1")),
        case("negative", "0", &output("float32", "[1]", "0")),
        case("negative", r#""nan""#, &output("float32", "[1]", "1")),
        case("transpose", "1", &output("float32", "[1]", "1.000001")),
        case("negative", "1", r#""error":"value""#),
        case("no_such_op", "1", r#""error":"value""#),
        case("reshape", "1", r#""error":"shape""#),
        "not JSON".into(),
    ];
    let mut report = Report::default();
    report.replay("made_up", &lines.join("\n"));
    assert!(report.to_string().ends_with("passed 1, failed 10, of 11"), "{report}");
}
