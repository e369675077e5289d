//! The program against `reference.jsonl`: texts, their token ids, and the embeddings that
//! onnxruntime gives for this model (the mean over the unmasked tokens, scaled to length 1).

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, thread};

use serde_json::Value;

const TOLERANCE: f64 = 1e-4;

fn reference() -> (Vec<String>, Vec<Vec<f64>>) {
    let cases = include_str!("reference.jsonl").lines().map(|line| {
        let mut case: Value = serde_json::from_str(line).unwrap();
        let embedding: Vec<f64> = serde_json::from_value(case["embedding"].take()).unwrap();
        (case["text"].as_str().unwrap().to_owned(), embedding)
    });
    cases.unzip()
}

fn minilm() -> Command {
    Command::new(env!("CARGO_BIN_EXE_minilm"))
}

fn printed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn refusal(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    String::from_utf8(output.stderr).unwrap()
}

fn assert_embeds(texts: &[String], expected: &[Vec<f64>]) {
    let json = printed(minilm().arg("--json").args(texts));
    let found: Vec<Vec<f64>> = serde_json::from_str(&json).unwrap();
    assert_eq!(found.len(), expected.len());
    for ((found, expected), text) in found.iter().zip(expected).zip(texts) {
        assert_eq!(found.len(), expected.len());
        for (a, b) in found.iter().zip(expected) {
            assert!((a - b).abs() <= TOLERANCE, "{a} is not {b} in {text:?}");
        }
    }
}

// One test, so that the model is downloaded once.
#[test]
fn embeddings_and_similarities_match_onnxruntime_with_and_without_padding() {
    let (texts, embeddings) = reference();
    assert_embeds(&texts, &embeddings);
    for at in 0..texts.len() {
        assert_embeds(&texts[at..=at], &embeddings[at..=at]);
    }

    let table = printed(minilm().args(&texts[..3]));
    assert_eq!(table.lines().count(), 3);
    for (line, row) in table.lines().zip(&embeddings) {
        for (shown, column) in line.split_whitespace().zip(&embeddings[..3]) {
            let cosine: f64 = row.iter().zip(column).map(|(a, b)| a * b).sum();
            assert!((shown.parse::<f64>().unwrap() - cosine).abs() < 1e-3, "{line}");
        }
    }
}

#[test]
fn a_mistaken_command_line_is_refused_with_the_cause() {
    assert!(refusal(&mut minilm()).contains("no sentence"));
    assert!(refusal(minilm().args(["--jsn", "a"])).contains("unknown option --jsn"));
    assert!(refusal(minilm().args(["a", "--model"])).contains("needs a folder"));
    assert!(refusal(minilm().args(["--model", "nowhere", "a"])).contains("tokenizer.json"));
}

/// The program with an empty cache, whose folder is also given, and a server that answers once.
fn served(name: &str, answer: &'static str, hangs_up: bool) -> (Command, PathBuf) {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = format!("http://{}", server.local_addr().unwrap());
    thread::spawn(move || {
        let (mut stream, _) = server.accept().unwrap();
        BufReader::new(&stream).lines().find(|line| line.as_ref().unwrap().is_empty());
        stream.write_all(answer.as_bytes()).unwrap();
        if !hangs_up {
            _ = stream.read(&mut [0]);
        }
    });
    let home = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    _ = fs::remove_dir_all(&home);
    let mut command = minilm();
    command.arg("a").env_clear().env("HF_HOME", &home).env("HF_ENDPOINT", endpoint);
    command.env("HF_HUB_DOWNLOAD_TIMEOUT", if hangs_up { "100" } else { "1" });
    (command, home.join("assets/tensor-core/sentence-transformers/all-MiniLM-L6-v2"))
}

#[test]
fn a_bad_download_is_an_error_and_leaves_nothing_in_the_cache() {
    let start = "HTTP/1.1 200 OK\r\nContent-Length: 1000\r\n\r\n{";
    for (answer, hangs_up, cause) in [
        (start, true, "cannot download"),
        ("HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n{", true, "EOF while parsing"),
        ("HTTP/1.1 200 OK\r\nContent-Length: 6\r\n\r\n<html>", true, "expected value"),
        (start, false, "nothing came for 1s"),
        ("", false, "nothing came for 1s"),
    ] {
        let (mut command, cache) = served("bad", answer, hangs_up);
        let message = refusal(&mut command);
        assert!(message.contains(cause), "{answer:?}: {message}");
        assert_eq!(fs::read_dir(cache).unwrap().count(), 0);
        assert!(refusal(command.env("HF_HUB_OFFLINE", "1")).contains("HF_HUB_OFFLINE is set"));
    }
}

#[test]
fn a_cached_file_that_does_not_load_is_downloaded_again() {
    let (mut command, cache) = served("stale", "HTTP/1.1 404 Not Found\r\n\r\n", true);
    fs::create_dir_all(&cache).unwrap();
    fs::write(cache.join("tokenizer.json"), "<html>").unwrap();
    assert!(refusal(&mut command).contains("http status: 404"));
}
