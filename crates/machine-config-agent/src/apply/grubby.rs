//! Kernel arguments through grubby.
//!
//! Adding `a=1` makes grubby drop every `a` that was there, and repeats survive only within one call. So for the
//! keys that we use we remember the host's own arguments, and set them and ours together, in a single call.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::kernel_arguments::words;
use super::originals::Originals;
use crate::error::{Error, Result};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    keys: BTreeSet<String>,
    /// What the host had for those keys, in its order.
    arguments: Vec<String>,
}

pub fn apply(originals: &mut Originals, arguments: &[String]) -> Result<()> {
    let host = originals.host;
    let wanted: BTreeSet<_> = arguments.iter().map(|argument| key(argument).to_owned()).collect();
    let present = default_entry_arguments(&host.run(&["grubby", "--info=DEFAULT"])?)?;
    originals.note(|ledger| {
        let Record { keys, arguments } = &mut ledger.grubby;
        arguments.extend(
            present.into_iter().filter(|word| wanted.contains(key(word)) && !keys.contains(key(word))),
        );
        keys.extend(wanted.iter().cloned());
    })?;

    let record = &originals.ledger().grubby;
    if !record.keys.is_empty() {
        let remove = format!("--remove-args={}", Vec::from_iter(record.keys.iter().cloned()).join(" "));
        let add = format!("--args={}", [&record.arguments, arguments].concat().join(" "));
        host.run(&["grubby", "--update-kernel=ALL", &remove, &add])?;
    }
    originals.note(|ledger| {
        ledger.grubby.arguments.retain(|word| wanted.contains(key(word)));
        ledger.grubby.keys = wanted;
    })
}

fn key(argument: &str) -> &str {
    argument.split_once('=').map_or(argument, |(key, _)| key)
}

fn default_entry_arguments(info: &str) -> Result<Vec<String>> {
    let field = |start| info.lines().find_map(|line| line.strip_prefix(start)?.strip_suffix('"'));
    let unreadable =
        || Error::Command { command: "grubby --info=DEFAULT".into(), cause: "it printed no args".into() };
    // grubby lists `root` apart from the others, and a host that does not get it back does not boot.
    let root = field("root=\"").map(|device| format!("root={device}"));
    Ok(root.into_iter().chain(words(field("args=\"").ok_or_else(unreadable)?)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_root_device_counts_among_the_hosts_arguments() {
        let info = "index=0\nkernel=\"/boot/vmlinuz\"\nargs=\"ro quiet\"\nroot=\"UUID=1\"\n";

        assert_eq!(default_entry_arguments(info).unwrap(), ["root=UUID=1", "ro", "quiet"]);
    }
}
