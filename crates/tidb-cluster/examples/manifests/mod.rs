//! Finds the objects in a folder of manifests, for the checks against upstream's examples.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;

/// Prints what `check` says of each object of these kinds, given its file's path within `folder`. Returns their number.
pub fn check_each(
    folder: &Path,
    kinds: &[&str],
    mut check: impl FnMut(&str, Value) -> Result<String>,
) -> Result<usize> {
    let mut count = 0;
    for path in yaml_files(folder)? {
        let name = path.strip_prefix(folder)?.display().to_string();
        let documents = documents_in(&path).with_context(|| name.clone())?;
        for manifest in
            documents.into_iter().filter(|document| kinds.iter().any(|kind| document["kind"] == *kind))
        {
            println!("{name}: {}", check(&name, manifest).with_context(|| name.clone())?);
            count += 1;
        }
    }
    Ok(count)
}

fn yaml_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).with_context(|| format!("cannot list {}", folder.display()))? {
        let path = entry?.path();
        if path.is_dir() {
            files.extend(yaml_files(&path)?);
        } else if path.extension().is_some_and(|extension| extension == "yaml") {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}

/// As kubectl does, which takes the last of two equal keys.
fn documents_in(path: &Path) -> Result<Vec<Value>> {
    let options = serde_saphyr::options! { duplicate_keys: serde_saphyr::DuplicateKeyPolicy::LastWins };
    Ok(serde_saphyr::from_multiple_with_options(&fs::read_to_string(path)?, options)?)
}
