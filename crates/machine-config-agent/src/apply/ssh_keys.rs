//! Our block of one account's `authorized_keys`. Every other byte of that file is its owner's.
//!
//! The owner controls everything below the home folder, and we write there as root, so no link is followed.

use std::io::Read;
use std::os::unix::fs::MetadataExt;

use serde::{Deserialize, Serialize};

use super::originals::Originals;
use crate::error::{Error, IoContext, Result};
use crate::host::{Attributes, Host, Item, Place};

const BEGIN: &[u8] = b"# BEGIN keys from MachineConfigs: edits inside this block are lost";
const END: &[u8] = b"# END keys from MachineConfigs";
const FILE: &str = "authorized_keys";
const MAX_BYTES: u64 = 4 << 20;

/// Whose file has the block, and what we had to make for it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    account: String,
    made_folder: bool,
    made_file: bool,
}

/// Fails if [`apply`] would refuse this account.
pub fn check(host: &Host, account: &str, keys: &[String]) -> Result<()> {
    if keys.is_empty() && is_gone(host, account) { Ok(()) } else { KeyFile::read(host, account).map(drop) }
}

/// A deleted account has no keys to withdraw.
fn is_gone(host: &Host, account: &str) -> bool {
    matches!(
        host.account(account).and_then(|account| host.exists(account.home)),
        Ok(false) | Err(Error::Refused(_))
    )
}

pub fn apply(originals: &mut Originals, account: &str, keys: &[String]) -> Result<()> {
    if let Some(record) = originals.ledger().ssh_keys.clone()
        && (keys.is_empty() || record.account != account)
    {
        withdraw(originals.host, &record)?;
        originals.note(|ledger| ledger.ssh_keys = None)?;
    }
    if keys.is_empty() {
        return Ok(());
    }
    let file = KeyFile::read(originals.host, account)?;
    let made_folder = file.folder.item()? == Item::Missing;
    let record = Record { account: account.to_owned(), made_folder, made_file: file.attributes.is_none() };
    originals.note(|ledger| _ = ledger.ssh_keys.get_or_insert(record))?;
    if made_folder || originals.ledger().ssh_keys.as_ref().is_some_and(|record| record.made_folder) {
        file.folder.put_folder(Attributes { mode: 0o700, ..file.owner })?;
    }
    // Our block comes first, so the owner's lines need no final newline to be kept as they are.
    file.write(&[block(keys), file.others.clone()].concat())
}

fn withdraw(host: &Host, record: &Record) -> Result<()> {
    if is_gone(host, &record.account) {
        return Ok(());
    }
    let file = KeyFile::read(host, &record.account)?;
    if file.folder.item()? == Item::Missing {
        return Ok(());
    }
    let place = file.folder.child(FILE)?;
    place.sweep()?;
    if record.made_file && file.others.is_empty() {
        place.remove()?;
    } else if file.attributes.is_some() {
        file.write(&file.others)?;
    }
    if record.made_folder { file.folder.remove() } else { Ok(()) }
}

struct KeyFile<'a> {
    folder: Place<'a>,
    owner: Attributes,
    /// `None` if there is no file yet.
    attributes: Option<Attributes>,
    /// The file without our block.
    others: Vec<u8>,
}

impl<'a> KeyFile<'a> {
    fn read(host: &'a Host, name: &str) -> Result<Self> {
        let account = host.account(name)?;
        let no_home =
            || Error::Refused(format!("account {name:?} has no home at {}", account.home.display()));
        let folder = host.place(account.home.join(".ssh"))?.ok_or_else(no_home)?;
        let owner = Attributes { mode: 0o600, uid: account.uid, gid: account.gid };
        let mut file = Self { folder, owner, attributes: None, others: Vec::new() };
        let place = match file.folder.item()? {
            Item::Missing => return Ok(file),
            Item::Folder(_) => file.folder.child(FILE)?,
            other => return Err(refusal(&file.folder, &format!("is {}", other.kind()))),
        };
        match place.item()? {
            Item::Missing => {}
            Item::File { .. } => (file.attributes, file.others) = read_others(&place)?,
            other => return Err(refusal(&place, &format!("is {}", other.kind()))),
        }
        Ok(file)
    }

    fn write(&self, text: &[u8]) -> Result<()> {
        self.folder.child(FILE)?.put_bytes(text, self.attributes.unwrap_or(self.owner))
    }
}

/// Takes the attributes and the text from one open file, which its owner cannot swap in between.
fn read_others(place: &Place) -> Result<(Option<Attributes>, Vec<u8>)> {
    let file = place.open()?;
    let metadata = file.metadata().doing("look at", place.path())?;
    if !metadata.is_file() || metadata.nlink() != 1 {
        return Err(refusal(place, "is a hard link"));
    }
    let mut text = Vec::new();
    file.take(MAX_BYTES + 1).read_to_end(&mut text).doing("read", place.path())?;
    if text.len() as u64 > MAX_BYTES {
        return Err(refusal(place, "is larger than 4 MiB"));
    }
    let others = without_block(&text).ok_or_else(|| refusal(place, "has lost the END line of our block"))?;
    Ok((Some(Attributes { mode: metadata.mode() & 0o777, uid: metadata.uid(), gid: metadata.gid() }), others))
}

fn refusal(place: &Place, why: &str) -> Error {
    Error::Refused(format!("SSH keys cannot be written: {} {why}", place.path().display()))
}

fn block(keys: &[String]) -> Vec<u8> {
    let lines = keys.iter().flat_map(|key| key.lines()).map(|line| line.trim().as_bytes());
    let lines = lines.filter(|line| ![BEGIN, END, b""].contains(line));
    [BEGIN].into_iter().chain(lines).chain([END]).flat_map(|line| [line, b"\n"].concat()).collect()
}

fn without_block(text: &[u8]) -> Option<Vec<u8>> {
    let (mut others, mut inside) = (Vec::new(), false);
    for line in text.split_inclusive(|byte| *byte == b'\n') {
        match line.trim_ascii() {
            BEGIN => inside = true,
            END if inside => inside = false,
            _ if inside => {}
            _ => others.extend_from_slice(line),
        }
    }
    (!inside).then_some(others)
}
