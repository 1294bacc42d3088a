//! A dump as one `.tgz`, which holds one folder of the archive's name. It is made and read as a stream.

use std::{
    fs,
    io::{self, BufWriter, Read, Write},
    path::{Component, Path, PathBuf},
};

use flate2::{Compression, read::MultiGzDecoder, write::GzEncoder};
use tar::EntryType;
use windlass_backup_protocol::Tso;

use crate::error::{Error, Reason, Result, on_volume};

pub const EXTENSION: &str = ".tgz";
/// Dumpling writes it last.
pub const METADATA: &str = "metadata";
const LARGEST_METADATA: u64 = 1 << 20;
const BLOCK: u64 = 512;
const BUFFER: usize = 128 << 10;

/// The length of the folder's archive before it is compressed, near enough.
pub fn packed_length(folder: &Path) -> io::Result<u64> {
    fs::read_dir(folder)?.try_fold(0, |length, entry| {
        let (path, found) = entry.and_then(|entry| Ok((entry.path(), entry.metadata()?)))?;
        Ok(length + 4 * BLOCK + if found.is_dir() { packed_length(&path)? } else { found.len() })
    })
}

pub fn pack(folder: &Path, output: &mut dyn Write) -> Result<()> {
    let mut tar =
        tar::Builder::new(GzEncoder::new(BufWriter::with_capacity(BUFFER, output), Compression::fast()));
    tar.follow_symlinks(false);
    tar.sparse(false);
    let packed = tar.append_dir_all(folder.file_name().unwrap_or_default(), folder);
    packed.and_then(|()| tar.into_inner()?.finish()?.flush()).map_err(on_volume(folder))
}

/// Reads all of it, and returns the time of its data if it tells one.
pub fn verify(input: &mut dyn Read) -> Result<Option<Tso>> {
    each_file(input, |_, _| Ok(()))
}

/// As [`verify`], writing the files below `top`. It makes no links, so no later entry can be led elsewhere.
pub fn unpack(input: &mut dyn Read, top: &Path) -> Result<Option<Tso>> {
    let mut buffer = vec![0; BUFFER];
    each_file(input, |name, content| {
        let path = top.join(name);
        fs::create_dir_all(path.parent().unwrap_or(top)).map_err(on_volume(&path))?;
        let mut file = fs::File::create(&path).map_err(on_volume(&path))?;
        // Not `io::copy`, whose error would not tell a full volume from a damaged archive.
        while let length @ 1.. = content.read(&mut buffer).map_err(damaged)? {
            file.write_all(&buffer[..length]).map_err(on_volume(&path))?;
        }
        Ok(())
    })
}

/// The folder that the files are in, whatever the archive has been renamed to.
pub fn innermost(top: &Path) -> Result<PathBuf> {
    let entries: io::Result<Vec<_>> = fs::read_dir(top).and_then(|entries| entries.take(2).collect());
    match &entries.map_err(on_volume(top))?[..] {
        [only] if only.path().is_dir() => innermost(&only.path()),
        _ => Ok(top.into()),
    }
}

fn each_file(
    input: &mut dyn Read,
    mut visit: impl FnMut(&Path, &mut dyn Read) -> Result<()>,
) -> Result<Option<Tso>> {
    let mut tar = tar::Archive::new(MultiGzDecoder::new(input));
    let (mut time, mut is_empty) = (None, true);
    for entry in tar.entries().map_err(damaged)? {
        let mut entry = entry.map_err(damaged)?;
        let name = entry.path().map_err(damaged)?.into_owned();
        if !is_wanted(&name, entry.header().entry_type())? {
            continue;
        }
        is_empty = false;
        if name.ends_with(METADATA) && entry.size() <= LARGEST_METADATA {
            let mut content = Vec::new();
            entry.read_to_end(&mut content).map_err(damaged)?;
            time = position(&String::from_utf8_lossy(&content)).or(time);
            visit(&name, &mut &content[..])?;
        } else {
            visit(&name, &mut entry)?;
        }
    }
    // gzip's checksum comes last. tar ends in two empty blocks, of which one has been read.
    if io::copy(&mut tar.into_inner(), &mut io::sink()).map_err(damaged)? < BLOCK {
        return Err(damaged("it ends early"));
    }
    if is_empty { Err(damaged("it holds no files")) } else { Ok(time) }
}

fn is_wanted(name: &Path, kind: EntryType) -> Result<bool> {
    let refuse = |why| Err(Reason::BackupDamaged.because(format!("the archive's entry {name:?} {why}")));
    match kind {
        EntryType::XGlobalHeader => Ok(false),
        _ if !name.components().all(|step| matches!(step, Component::Normal(_) | Component::CurDir)) => {
            refuse("leads out of its folder")
        }
        EntryType::Directory => Ok(false),
        // macOS's tar adds a `._name` for each file, which lightning would take for a table.
        EntryType::Regular | EntryType::GNUSparse => {
            Ok(name.file_name().is_some_and(|file| !file.as_encoded_bytes().starts_with(b"._")))
        }
        EntryType::Symlink | EntryType::Link => refuse("is a link"),
        _ => refuse("is neither a file nor a folder"),
    }
}

/// The first `Pos:` of a `metadata` file.
pub fn position(metadata: &str) -> Option<Tso> {
    Tso::stored(metadata.lines().find_map(|line| line.trim().strip_prefix("Pos:"))?.trim())
}

fn damaged(why: impl std::fmt::Display) -> Error {
    Reason::BackupDamaged.because(format!("the archive is damaged, or is no .tgz: {why}"))
}
