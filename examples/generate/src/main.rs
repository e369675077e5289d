//! Continues a prompt with distilgpt2, and prints each token as it comes.

#[path = "../../minilm/src/hub.rs"]
mod hub;
mod spelling;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use generate::{CONTEXT, Gpt2, Past, Seq};
use spelling::Spelling;
use tensor_core::bf16;
use tensor_core::nn::Sampler;
use tensor_core::prelude::*;
use tokenizers::Tokenizer;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

const REPOSITORY: &str = "distilbert/distilgpt2";
const END_OF_TEXT: u32 = 50256;
/// The tokens of a prompt that are read at once, which bounds the memory that a long one takes.
const CHUNK: usize = 64;

const USAGE: &str = "usage: generate [OPTIONS] [--] PROMPT
  --tokens N       write at most N tokens (default 40)
  --seed N         sample, in place of always taking the likeliest token
  --temperature T  when sampling, divide the logits by T (default 0.8)
  --bf16           hold the matrices in half the memory
  --logits         print each step's logits as a JSON array, in place of the text
  --model DIR      read model.safetensors and tokenizer.json from DIR, not from the Hugging Face hub";

#[derive(Default)]
struct Arguments {
    tokens: Option<usize>,
    seed: Option<u64>,
    temperature: Option<f64>,
    bf16: bool,
    logits: bool,
    model: Option<PathBuf>,
    help: bool,
    words: Vec<String>,
}

impl Arguments {
    fn parse() -> Result<Self> {
        fn value<X: std::str::FromStr>(option: &str, text: Option<String>) -> Result<Option<X>> {
            let value = text.and_then(|text| text.parse().ok());
            Ok(Some(value.ok_or(format!("{option} needs a valid value\n{USAGE}"))?))
        }

        let texts = std::env::args_os().skip(1).map(|text| text.into_string());
        let texts = texts.map(|text| Ok(text.map_err(|text| format!("{text:?} is not UTF-8"))?));
        let (mut parsed, mut texts) =
            (Self::default(), texts.collect::<Result<Vec<_>>>()?.into_iter());
        while let Some(text) = texts.next() {
            match text.as_str() {
                "--" => parsed.words.extend(&mut texts),
                "--tokens" => parsed.tokens = value(&text, texts.next())?,
                "--seed" => parsed.seed = value(&text, texts.next())?,
                "--temperature" => parsed.temperature = value(&text, texts.next())?,
                "--model" => parsed.model = value(&text, texts.next())?,
                "--bf16" => parsed.bf16 = true,
                "--logits" => parsed.logits = true,
                "--help" | "-h" => parsed.help = true,
                _ if text.starts_with("--") => {
                    return Err(format!("unknown option {text}\n{USAGE}").into());
                }
                _ => parsed.words.push(text),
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

fn write_text<W: Float>(
    arguments: &Arguments,
    mut spelling: Spelling,
    prompt: &[u32],
) -> Result<()> {
    let model = arguments.load("model.safetensors", |path| Ok(Gpt2::<W>::load(path)?))?;
    // The last token is only written, so it needs no place in the context.
    let most = arguments.tokens.unwrap_or(40).min(CONTEXT + 1 - prompt.len());
    let (past, out) = (&mut Past::with_room(prompt.len() + most), &mut io::stdout().lock());
    let mut next = |tokens: &[u32]| {
        model.next(&Tensor::from_slice(tokens, dims![Seq::new(tokens.len())])?, past)
    };
    let mut logits = Tensor::zeros();
    for chunk in prompt.chunks(CHUNK) {
        logits = next(chunk)?;
    }

    let samples = arguments.seed.is_some() || arguments.temperature.is_some();
    let temperature = if samples { arguments.temperature.unwrap_or(0.8) } else { 0.0 };
    let (sampler, rng) =
        (Sampler::new().temperature(temperature), &mut Rng::new(arguments.seed.unwrap_or(0)));
    let start = Instant::now();
    if !arguments.logits {
        write!(out, "{}", arguments.words.join(" "))?;
    }
    let mut steps = 0;
    while steps < most {
        let token = sampler.try_sample(&logits, rng)?.item() as u32;
        match arguments.logits {
            true => writeln!(out, "{:?}", logits.to_vec())?,
            false => write!(out, "{}", spelling.step(token)?)?,
        }
        out.flush()?;
        if token == END_OF_TEXT || steps + 1 == most {
            break;
        }
        (logits, steps) = (next(&[token])?, steps + 1);
    }
    if !arguments.logits {
        writeln!(out)?;
    }
    if steps > 0 {
        eprintln!("{:.0} tokens a second", steps as f64 / start.elapsed().as_secs_f64());
    }
    Ok(())
}

fn run() -> Result<()> {
    let arguments = Arguments::parse()?;
    if arguments.help {
        return Ok(writeln!(io::stdout(), "{USAGE}")?);
    }
    if arguments.words.concat().is_empty() {
        return Err(format!("no prompt to continue\n{USAGE}").into());
    }
    // Packed copies of the weights would serve only a long prompt, and take a fifth more memory.
    tensor_core::set_cache_limit(2 << 20);
    let tokenizer = arguments.load("tokenizer.json", read_tokenizer)?;
    let prompt = tokenizer.encode(arguments.words.join(" "), false)?;
    let spelling = Spelling::new(&tokenizer, END_OF_TEXT);
    drop(tokenizer);
    match (prompt.get_ids(), arguments.bf16) {
        (ids, _) if ids.len() > CONTEXT => Err(format!(
            "the prompt has {} tokens, but the model's context is {CONTEXT}",
            ids.len()
        )
        .into()),
        (ids, false) => write_text::<f32>(&arguments, spelling, ids),
        (ids, true) => write_text::<bf16>(&arguments, spelling, ids),
    }
}

fn main() -> ExitCode {
    run()
        .inspect_err(|cause| eprintln!("error: {cause}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
