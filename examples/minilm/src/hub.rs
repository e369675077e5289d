//! The model's files, from a cache or from the Hugging Face hub. Other examples use this file too.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{env, thread};

use ureq::Agent;
use ureq::tls::{RootCerts, TlsConfig};

use crate::{REPOSITORY, Result};

/// `load` of one of the model's files, which is downloaded unless a cache has a copy that loads.
pub fn fetch<X>(name: &str, load: impl Fn(&Path) -> Result<X>) -> Result<X> {
    let home = home()?;
    // The hub's own cache has a layout and locks that are its clients' to manage.
    let assets = variable("HF_ASSETS_CACHE").map_or_else(|| home.join("assets"), PathBuf::from);
    let folder = assets.join("tensor-core").join(REPOSITORY);
    let path = folder.join(name);
    let mut copies = cached_by_python(&home, name).into_iter().chain([path.clone()]);
    if let Some(loaded) = copies.find_map(|copy| load(&copy).ok()) {
        return Ok(loaded);
    }
    let offline = variable("HF_HUB_OFFLINE").unwrap_or_default().to_lowercase();
    if matches!(offline.as_str(), "1" | "on" | "true" | "yes") {
        return Err(
            format!("{} is missing or broken, and HF_HUB_OFFLINE is set", path.display()).into()
        );
    }
    let endpoint = variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into());
    let url = format!("{}/{REPOSITORY}/resolve/main/{name}", endpoint.trim_end_matches('/'));
    eprintln!("downloading {url}");
    let save = || -> Result<X> {
        fs::create_dir_all(&folder)?;
        // Runs take turns with one partial file, so that killed ones leave no more than that.
        let lock = File::create(folder.with_extension("lock"))?;
        lock.lock()?;
        let partial = path.with_extension("partial");
        // A proxy's web page or a cut body can come as a success. Only a file that loads is kept.
        let loaded = download(&url, &partial).and_then(|()| load(&partial));
        let loaded = loaded.inspect_err(|_| _ = fs::remove_file(&partial))?;
        fs::rename(&partial, &path)?;
        Ok(loaded)
    };
    save().map_err(|cause| {
        let path = path.display();
        format!("cannot download {url} to {path}: {cause}\n--model DIR reads a copy instead").into()
    })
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
    let config = Agent::config_builder().tls_config(tls.build());
    let mut request = config.build().new_agent().get(url);
    if let Some(token) = variable("HF_TOKEN") {
        request = request.header("Authorization", format!("Bearer {token}"));
    }

    // ureq can limit only the time of the whole body, which would also end a slow download. So a
    // thread reads it, and is left behind if it falls silent.
    let (sender, chunks) = mpsc::sync_channel(16);
    let reader = thread::spawn(move || -> Result<()> {
        let (mut body, mut buffer) = (request.call()?.into_body().into_reader(), [0; 1 << 16]);
        while let len @ 1.. = body.read(&mut buffer)? {
            sender.send(buffer[..len].to_vec())?;
        }
        Ok(())
    });
    let mut file = File::create(path)?;
    loop {
        match chunks.recv_timeout(timeout) {
            Ok(chunk) => file.write_all(&chunk)?,
            Err(RecvTimeoutError::Disconnected) => break,
            Err(RecvTimeoutError::Timeout) => {
                return Err(format!(
                    "nothing came for {timeout:?}; HF_HUB_DOWNLOAD_TIMEOUT sets the wait"
                )
                .into());
            }
        }
    }
    reader.join().map_err(|_| "the download panicked")??;
    Ok(file.sync_all()?)
}
