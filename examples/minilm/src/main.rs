//! Embeds sentences as one padded batch, and prints how alike they are.

mod hub;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use minilm::{Batch, HIDDEN, MiniLm, Seq};
use tensor_core::prelude::*;
use tokenizers::{PaddingParams, Tokenizer, TruncationParams};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;
type Tokens<T> = Tensor<T, shape![Batch, Seq]>;
type Embeddings = Tensor<f32, shape![Batch, HIDDEN]>;

const REPOSITORY: &str = "sentence-transformers/all-MiniLM-L6-v2";

const USAGE: &str = "usage: minilm [--model DIR] [--json] [--] SENTENCE...
  --model DIR  read model.safetensors and tokenizer.json from DIR, not from the Hugging Face hub
  --json       print the embeddings, not their similarities";

/// Where sentence-transformers cuts a text for this model.
const MAX_TOKENS: usize = 256;

#[derive(Default)]
struct Arguments {
    model: Option<PathBuf>,
    json: bool,
    help: bool,
    sentences: Vec<String>,
}

impl Arguments {
    fn parse() -> Result<Self> {
        let (mut parsed, mut options_ended) = (Self::default(), false);
        let mut arguments = std::env::args_os().skip(1);
        while let Some(argument) = arguments.next() {
            let text = argument.into_string().map_err(|text| format!("{text:?} is not UTF-8"))?;
            match text.as_str() {
                _ if options_ended => parsed.sentences.push(text),
                "--" => options_ended = true,
                "--json" => parsed.json = true,
                "--help" | "-h" => parsed.help = true,
                "--model" => {
                    parsed.model = Some(arguments.next().ok_or("--model needs a folder")?.into());
                }
                _ if text.starts_with("--") => {
                    return Err(format!("unknown option {text}\n{USAGE}").into());
                }
                _ => parsed.sentences.push(text),
            }
        }
        Ok(parsed)
    }

    fn load<X>(&self, name: &str, load: impl Fn(&Path) -> Result<X>) -> Result<X> {
        match &self.model {
            Some(folder) => load(&folder.join(name)),
            None => hub::fetch(name, load),
        }
    }
}

fn read_tokenizer(path: &Path) -> Result<Tokenizer> {
    Ok(Tokenizer::from_file(path).map_err(|cause| format!("{}: {cause}", path.display()))?)
}

/// The token ids of each sentence, padded to the longest, and which of them are not padding.
fn tokenize(mut tokenizer: Tokenizer, sentences: &[String]) -> Result<(Tokens<u32>, Tokens<bool>)> {
    // The published file pads and cuts every text to 128 tokens.
    let truncation = TruncationParams { max_length: MAX_TOKENS, ..Default::default() };
    tokenizer.with_truncation(Some(truncation))?.with_padding(Some(PaddingParams::default()));
    let rows = tokenizer.encode_batch(sentences.to_vec(), true)?;

    let (batch, seq) = (Batch::new(rows.len()), Seq::new(rows[0].len()));
    let ids = Tokens::from_fn_of(dims![batch, seq], |[row, at]| rows[row].get_ids()[at]);
    let mask =
        Tokens::from_fn_of(dims![batch, seq], |[row, at]| rows[row].get_attention_mask()[at] == 1);
    Ok((ids, mask))
}

fn print_json(out: &mut impl Write, embeddings: &Embeddings) -> io::Result<()> {
    let rows: Vec<_> =
        embeddings.to_vec().chunks(HIDDEN).map(|embedding| format!("{embedding:?}")).collect();
    writeln!(out, "[{}]", rows.join(",\n "))
}

/// One line for each sentence: its cosine similarity to every sentence, then its text.
fn print_similarities(
    out: &mut impl Write,
    embeddings: &Embeddings,
    sentences: &[String],
) -> io::Result<()> {
    let similarities = embeddings.matmul(embeddings.transpose());
    for (row, sentence) in sentences.iter().enumerate() {
        for column in 0..sentences.len() {
            write!(out, "{:6.3} ", similarities[[row, column]])?;
        }
        writeln!(out, " {sentence}")?;
    }
    Ok(())
}

fn run() -> Result<()> {
    let (arguments, out) = (Arguments::parse()?, &mut io::stdout().lock());
    if arguments.help {
        return Ok(writeln!(out, "{USAGE}")?);
    }
    if arguments.sentences.is_empty() {
        return Err(format!("no sentence to embed\n{USAGE}").into());
    }
    // The tokenizer is gone before the weights are read, which lowers the peak of memory.
    let tokenizer = arguments.load("tokenizer.json", read_tokenizer)?;
    let (ids, mask) = tokenize(tokenizer, &arguments.sentences)?;
    let model = arguments.load("model.safetensors", |path| Ok(MiniLm::load(path)?))?;
    let embeddings = model.embed(&ids, &mask);
    match arguments.json {
        true => Ok(print_json(out, &embeddings)?),
        false => Ok(print_similarities(out, &embeddings, &arguments.sentences)?),
    }
}

fn main() -> ExitCode {
    run()
        .inspect_err(|cause| eprintln!("error: {cause}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
