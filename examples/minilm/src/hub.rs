//! The model's files, from a cache or from the Hugging Face hub.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, io, process};

use ureq::Agent;
use ureq::tls::{RootCerts, TlsConfig};

use crate::Result;

const REPOSITORY: &str = "sentence-transformers/all-MiniLM-L6-v2";

/// The path of one of the model's files, which is downloaded if no cache has it.
pub fn fetch(name: &str) -> Result<PathBuf> {
    let home = home()?;
    if let Some(path) = cached_by_python(&home, name) {
        return Ok(path);
    }
    // The hub's own cache has a layout and locks that are its clients' to manage.
    let assets = variable("HF_ASSETS_CACHE").map_or_else(|| home.join("assets"), PathBuf::from);
    let path = assets.join("tensor-core").join(REPOSITORY).join(name);
    if path.is_file() {
        return Ok(path);
    }
    let offline = variable("HF_HUB_OFFLINE").unwrap_or_default().to_lowercase();
    if matches!(offline.as_str(), "1" | "on" | "true" | "yes") {
        return Err(format!("{} is missing, and HF_HUB_OFFLINE is set", path.display()).into());
    }
    let endpoint = variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into());
    let url = format!("{}/{REPOSITORY}/resolve/main/{name}", endpoint.trim_end_matches('/'));
    eprintln!("downloading {url}");
    download(&url, &path).map_err(|cause| {
        format!(
            "cannot download {url} to {}: {cause}\n--model DIR reads a copy instead",
            path.display()
        )
    })?;
    Ok(path)
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn home() -> Result<PathBuf> {
    if let Some(home) = variable("HF_HOME") {
        return Ok(home.into());
    }
    let cache = variable("XDG_CACHE_HOME").map(PathBuf::from);
    let cache = cache.or_else(|| Some(env::home_dir()?.join(".cache")));
    Ok(cache.ok_or("there is no home folder for the cache: set HF_HOME")?.join("huggingface"))
}

/// The copy that Python's `huggingface_hub` keeps, if it has one.
fn cached_by_python(home: &Path, name: &str) -> Option<PathBuf> {
    let cache = variable("HF_HUB_CACHE").map_or_else(|| home.join("hub"), PathBuf::from);
    let model = cache.join(format!("models--{}", REPOSITORY.replace('/', "--")));
    let commit = fs::read_to_string(model.join("refs/main")).ok()?;
    Some(model.join("snapshots").join(commit.trim()).join(name)).filter(|path| path.is_file())
}

fn download(url: &str, path: &Path) -> Result<()> {
    #[allow(
        deprecated,
        reason = "ring lacks post-quantum ciphers, but builds far sooner than aws-lc"
    )]
    let provider = rustls::crypto::ring::default_provider();
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(provider.into());
    let seconds = variable("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|text| text.parse::<u32>().ok());
    let timeout = Duration::from_secs(seconds.unwrap_or(10).into());
    let config = Agent::config_builder().tls_config(tls.build()).timeout_connect(Some(timeout));
    let mut request = config.build().new_agent().get(url);
    if let Some(token) = variable("HF_TOKEN") {
        request = request.header("Authorization", format!("Bearer {token}"));
    }
    let mut body = request.call()?.into_body().into_reader();

    // Only a whole file gets the name, so an interrupted download is never taken for one.
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let partial = path.with_extension(format!("{}.partial", process::id()));
    let saved = File::create(&partial)
        .and_then(|mut file| io::copy(&mut body, &mut file).and_then(|_| file.sync_all()))
        .and_then(|()| fs::rename(&partial, path));
    Ok(saved.inspect_err(|_| _ = fs::remove_file(&partial))?)
}
