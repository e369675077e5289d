//! The library's imports follow the table of layers in docs/architecture.md.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// For each top-level module, the others that it names, with a file that does.
type Imports = BTreeMap<String, BTreeMap<String, PathBuf>>;

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Each module's row in the table, counted from the top.
fn layers() -> BTreeMap<String, usize> {
    let page = fs::read_to_string(in_repository("docs/architecture.md")).unwrap();
    let rows = page.lines().skip_while(|line| !line.starts_with("| layer |"));
    let mut layers = BTreeMap::new();
    for (layer, row) in rows.take_while(|line| line.starts_with('|')).enumerate() {
        let modules = row.split('|').nth(2).unwrap().split('`').skip(1).step_by(2);
        layers.extend(modules.map(|module| (module.to_owned(), layer)));
    }
    layers
}

/// The code of a file, without its comments, its unit tests, and the public paths that `shape` gives
/// to the operations' rules.
fn code(file: &Path) -> String {
    let text = fs::read_to_string(file).unwrap();
    let lines = text.lines().take_while(|line| *line != "mod tests {");
    let lines = lines.filter(|line| !line.starts_with("pub use crate::ops::"));
    // Only a bound on a shape's own flag can tell generic code which storage a part of it has.
    let lines =
        lines.filter(|line| !(file.ends_with("shape/dim.rs") && line.contains("storage::")));
    lines.map(|line| line.split("//").next().unwrap().to_owned() + "\n").collect()
}

fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The name after each `crate::`. A group in braces gives the first name of each of its paths.
fn names_from_the_root(code: &str) -> Vec<&str> {
    let mut names = Vec::new();
    for rest in code.split("crate::").skip(1) {
        names.extend(words(rest).next());
        let mut depth = 0;
        for (at, character) in rest.char_indices() {
            depth += i32::from(character == '{') - i32::from(character == '}');
            match (depth, character) {
                (..=0, _) => break,
                (1, ',') if !rest[at + 1..].trim_start().starts_with('}') => {
                    names.extend(words(&rest[at..]).next());
                }
                _ => {}
            }
        }
    }
    names
}

fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) if path.ends_with("tests.rs") => Vec::new(),
        Err(_) => vec![path.to_owned()],
    }
}

fn imports() -> Imports {
    let (folder, mut imports) = (in_repository("tensor-core/src"), Imports::new());
    // A name that the root exports stands for the module that it comes from.
    let (root, mut homes) = (code(&folder.join("lib.rs")), BTreeMap::new());
    for export in root.split("pub use ").skip(1) {
        let mut path = words(export.split(';').next().unwrap());
        let module = path.next().unwrap();
        homes.extend(path.map(|name| (name, module)));
    }
    let paths = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
    let modules: BTreeMap<String, PathBuf> = paths
        .filter(|path| !path.ends_with("lib.rs"))
        .map(|path| (path.file_stem().unwrap().to_str().unwrap().to_owned(), path))
        .collect();
    for (module, path) in &modules {
        let used = imports.entry(module.clone()).or_default();
        for file in sources(path) {
            for name in names_from_the_root(&code(&file)) {
                let home = if modules.contains_key(name) { Some(&name) } else { homes.get(name) };
                if let Some(&other) = home.filter(|&&it| it != module && modules.contains_key(it)) {
                    used.insert(other.to_owned(), file.clone());
                }
            }
        }
    }
    imports
}

#[test]
fn paths_and_groups_give_their_first_names() {
    let code = "use crate::a::{b, c}; use crate::{d::{e, f}, g,\n}; crate::h(i, j)";
    assert_eq!(names_from_the_root(code), ["a", "d", "g", "h"]);
}

#[test]
fn every_module_has_a_layer_and_imports_none_above_it() {
    let (layers, imports) = (layers(), imports());
    assert_eq!(Vec::from_iter(layers.keys()), Vec::from_iter(imports.keys()));
    assert!(imports["tensor"].contains_key("storage"), "the imports were not found");
    for (module, used) in &imports {
        for (other, file) in used {
            assert!(layers[other] >= layers[module], "{file:?} imports `{other}`, a layer above");
        }
    }
}

#[test]
fn no_modules_import_each_other_in_a_cycle() {
    let mut left = imports();
    // A module that imports none of those left, or that none of them imports, is on no cycle.
    loop {
        let imported: BTreeSet<&String> = left.values().flat_map(BTreeMap::keys).collect();
        let is_loose = |(module, used): &(&String, &BTreeMap<String, PathBuf>)| {
            !imported.contains(module) || !used.keys().any(|other| left.contains_key(other))
        };
        let Some(loose) = left.iter().find(is_loose).map(|(module, _)| module.clone()) else {
            break;
        };
        left.remove(&loose);
    }
    assert!(left.is_empty(), "there is a cycle among {:?}", left.keys());
}
