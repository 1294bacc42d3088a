//! Downloads a release archive, checks it, and keeps its `manifests` folder.

use std::{
    fs::{self, File},
    io::{self, Read, Seek},
    path::{Component, Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, ensure};
use flate2::read::GzDecoder;
use semver::Version;
use sha2::{Digest, Sha256};
use windlass_runtime::Download;

use crate::RenderSettings;

const MAX_PACKED_MIB: u64 = 128;
/// Most of it is istioctl, which is read past.
const MAX_UNPACKED: u64 = 1 << 30;
const MAX_KEPT: u64 = 32 << 20;
const MAX_KEPT_FILES: usize = 5000;
const TIMEOUT: Duration = Duration::from_secs(300);

pub async fn fetch(settings: &RenderSettings, version: &Version) -> anyhow::Result<PathBuf> {
    let in_home = || Some(std::env::home_dir()?.join(".cache/windlass/istio"));
    let cache = settings.cache_dir.clone().or_else(in_home).context("set --cache-dir to download them")?;
    let pinned = settings.release_checksums.iter().find(|(of, _)| of == version).map(|(_, sum)| sum.clone());
    // What was kept under another checksum does not answer for this one.
    let kept =
        cache.join(pinned.as_ref().map_or_else(|| version.to_string(), |sum| format!("{version}+{sum}")));
    if !kept.is_dir() {
        fs::create_dir_all(&cache).with_context(|| format!("cannot make --cache-dir {}", cache.display()))?;
        let archive = download(settings, version, pinned, &cache).await?;
        let target = kept.clone();
        let unpacked = tokio::task::spawn_blocking(move || keep(archive, &cache, &target)).await?;
        unpacked.context("cannot unpack the release archive")?;
        tracing::info!("downloaded the charts of Istio {version}");
    }
    Ok(kept.join("manifests"))
}

async fn download(
    settings: &RenderSettings,
    version: &Version,
    pinned: Option<String>,
    cache: &Path,
) -> anyhow::Result<File> {
    let get = async |suffix: &str, limit_mib, sink: &mut (dyn io::Write + Send)| {
        let mut url = settings.releases_url.clone();
        let folder = url.path().trim_end_matches('/');
        url.set_path(&format!("{folder}/{version}/istio-{version}-linux-amd64.tar.gz{suffix}"));
        let download = Download { url: &url, proxy: None, limit_mib, timeout: TIMEOUT };
        download.write_to(sink).await.with_context(|| format!("cannot download {url}"))
    };
    let mut published = Vec::new();
    if pinned.is_none() {
        get(".sha256", 1, &mut published).await?;
    }
    let published = String::from_utf8_lossy(&published).split_whitespace().next().map(str::to_lowercase);
    let mut archive = tempfile::tempfile_in(cache).context("cannot write in --cache-dir")?;
    get("", MAX_PACKED_MIB, &mut archive).await?;
    let (archive, sum) = tokio::task::spawn_blocking(|| checksum(archive)).await??;
    let source = if pinned.is_some() { "in --release-checksums" } else { "published beside it" };
    ensure!(
        pinned.or(published).as_ref() == Some(&sum),
        "the archive's SHA-256 is {sum}, and not the one {source}"
    );
    Ok(archive)
}

fn checksum(mut file: File) -> io::Result<(File, String)> {
    let mut hasher = Sha256::new();
    file.rewind()?;
    io::copy(&mut file, &mut hasher)?;
    file.rewind()?;
    Ok((file, hex::encode(hasher.finalize())))
}

/// The folder appears whole or not at all.
fn keep(archive: File, cache: &Path, target: &Path) -> anyhow::Result<()> {
    let staging = tempfile::tempdir_in(cache)?;
    unpack(archive, staging.path())?;
    // Another process may have been quicker.
    Ok(fs::rename(staging.path(), target)
        .or_else(|error| if target.is_dir() { Ok(()) } else { Err(error) })?)
}

/// Writes only plain files, so that no link can lead out of the folder.
fn unpack(packed: impl Read, folder: &Path) -> anyhow::Result<()> {
    let mut archive = tar::Archive::new(GzDecoder::new(packed).take(MAX_UNPACKED));
    let (mut files, mut size) = (0, 0u64);
    for entry in archive.entries()? {
        let mut entry = entry?;
        let path = entry.path()?.into_owned();
        let inner: PathBuf = path.components().filter(|step| *step != Component::CurDir).skip(1).collect();
        if !inner.starts_with("manifests") || entry.header().entry_type().is_dir() {
            continue;
        }
        let is_plain = inner.components().all(|step| matches!(step, Component::Normal(_)));
        ensure!(
            is_plain && entry.header().entry_type().is_file(),
            "{path:?} is not a plain file under manifests/"
        );
        (files, size) = (files + 1, size.saturating_add(entry.size()));
        ensure!(
            files <= MAX_KEPT_FILES && size <= MAX_KEPT,
            "manifests/ is over the limit of 5,000 files or 32 MiB"
        );
        let file = folder.join(inner);
        fs::create_dir_all(file.parent().unwrap_or(folder))?;
        io::copy(&mut entry, &mut File::create(file)?)?;
    }
    ensure!(archive.into_inner().limit() > 0, "it is over the limit of 1 GiB");
    ensure!(folder.join("manifests/charts").is_dir(), "it has no manifests/charts");
    Ok(())
}

#[cfg(test)]
mod tests {
    use tar::EntryType;

    use super::*;

    fn unpacked(entries: &[(&str, EntryType)]) -> anyhow::Result<tempfile::TempDir> {
        let mut archive = tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), Default::default()));
        for (path, kind) in entries {
            let mut header = tar::Header::new_old();
            // The builder's own setter refuses `..`.
            header.as_old_mut().name[..path.len()].copy_from_slice(path.as_bytes());
            header.set_entry_type(*kind);
            header.set_size(0);
            header.set_cksum();
            archive.append(&header, io::empty())?;
        }
        let folder = tempfile::tempdir()?;
        unpack(&archive.into_inner()?.finish()?[..], folder.path()).map(|()| folder)
    }

    #[test]
    fn only_the_plain_files_under_manifests_are_kept() {
        let chart = ("istio-1/manifests/charts/base/Chart.yaml", EntryType::Regular);
        let folder = unpacked(&[("istio-1/bin/istioctl", EntryType::Regular), chart]).unwrap();
        assert!(folder.path().join("manifests/charts/base/Chart.yaml").is_file());
        assert!(!folder.path().join("bin").exists());

        for stray in
            [("istio-1/manifests/../../x", EntryType::Regular), ("istio-1/manifests/x", EntryType::Symlink)]
        {
            assert!(unpacked(&[chart, stray]).unwrap_err().to_string().contains("is not a plain file"));
        }
        assert_eq!(unpacked(&[]).unwrap_err().to_string(), "it has no manifests/charts");
    }
}
