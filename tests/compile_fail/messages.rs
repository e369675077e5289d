//! What every snapshot must be like, and the pages that quote them.

use std::fs;
use std::path::PathBuf;

use crate::{files, is_overwriting, name};

fn snapshots(suite: &str) -> Vec<(PathBuf, String)> {
    let read = |case: PathBuf| (fs::read_to_string(case.with_extension("stderr")).unwrap(), case);
    files(suite, "rs").into_iter().map(read).map(|(text, case)| (case, text)).collect()
}

fn lists_impls(text: &str) -> bool {
    text.contains("is implemented for") || text.contains("other types implement")
}

#[test]
fn every_mistake_gives_one_short_error_at_the_users_line() {
    let mut faults = Vec::new();
    for (case, text) in [snapshots("check"), snapshots("build")].concat() {
        let checks = [
            (
                text.lines().filter(|line| line.starts_with("error")).count() == 1,
                "is not one error",
            ),
            (text.lines().count() <= 25, "is over 25 lines"),
            (
                !["UInt", "UTerm", "Shelf", "OnTable", "fuse::", "_kernels::", "_primitives::"]
                    .iter()
                    .any(|word| text.contains(word)),
                "shows plumbing",
            ),
            (!text.contains("]: the trait bound"), "has rustc's own first line"),
            (!lists_impls(&text), "lists impls"),
            (text.contains(&format!("{}.rs:", name(&case))), "does not name the user's line"),
        ];
        faults.extend(
            checks
                .iter()
                .filter(|(holds, _)| !holds)
                .map(|(_, fault)| format!("{} {fault}", name(&case))),
        );
    }
    assert_eq!(faults, [""; 0]);
}

/// Checks that `page` has `text` between the two comments that name `marker`.
fn assert_quotes(page: &str, marker: &str, text: &str) {
    let (open, close) = (format!("<!-- {marker} -->\n"), format!("<!-- end of {marker} -->\n"));
    let whole = fs::read_to_string(page).unwrap();
    let (before, rest) = whole.split_once(&open).unwrap();
    let (quoted, after) = rest.split_once(&close).unwrap();
    if is_overwriting() && quoted != text && crate::snapshots_are_exact() {
        return fs::write(page, [before, &open, text, &close, after].concat()).unwrap();
    }
    assert_eq!(quoted, text, "{page} is stale; run with TRYBUILD=overwrite");
}

#[test]
fn the_catalogue_has_every_snapshots_first_line() {
    for suite in ["check", "build"] {
        let mut table = String::from("| mistake | error |\n|---|---|\n");
        for (case, text) in snapshots(suite) {
            let (_, message) = text.lines().next().unwrap().split_once(": ").unwrap();
            let message = message.trim_start_matches("evaluation panicked: ").replace('|', "\\|");
            let (title, link) =
                (name(&case).replace('_', " "), format!("{suite}/{}.rs", name(&case)));
            table += &format!("| [{title}]({link}) | {message} |\n");
        }
        assert_quotes("tests/compile_fail/README.md", suite, &table);
    }
}

#[test]
fn the_readme_shows_a_real_error() {
    let text = fs::read_to_string("tests/compile_fail/check/readme.stderr").unwrap();
    let start: String = text.lines().take(5).map(|line| format!("{line}\n")).collect();
    let start = start.replace("tests/compile_fail/check/readme.rs", "src/main.rs");
    assert_quotes("README.md", "error", &format!("```text\n{start}```\n"));
}
