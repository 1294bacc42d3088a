//! Whether a change to `registries.conf` leaves every image that could be pulled before still pullable.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;
use toml::{Table, Value};

use crate::config::Entry;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct Registries {
    unqualified_search_registries: Vec<String>,
    registry: Vec<Registry>,
    #[serde(flatten)]
    others: Table,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct Registry {
    prefix: String,
    location: String,
    mirror_by_digest_only: bool,
    mirror: Vec<Table>,
    #[serde(flatten)]
    others: Table,
}

/// True if the change only appends search registries, or adds mirrors that serve digests alone.
pub fn only_adds(old: Option<&Entry>, new: Option<&Entry>) -> bool {
    // Without an old entry the host's own file is being replaced, and we do not know what that allowed.
    let (Some(old), Some(new)) = (old.and_then(parse), new.and_then(parse)) else { return false };
    let (Some(old_scopes), Some(new_scopes)) = (by_scope(&old), by_scope(&new)) else { return false };
    let extends = |new: &Registry| match old_scopes.get(&(&new.prefix, &new.location)) {
        Some(old) => old.mirror_by_digest_only == new.mirror_by_digest_only && adds_digest_mirrors(old, new),
        None => {
            let redirects = !new.prefix.is_empty() && !new.location.is_empty() && new.prefix != new.location;
            !redirects && adds_digest_mirrors(&Registry::default(), new)
        }
    };
    old.others == new.others
        && new.unqualified_search_registries.starts_with(&old.unqualified_search_registries)
        && old_scopes.keys().all(|scope| new_scopes.contains_key(scope))
        && new.registry.iter().all(extends)
}

/// `None` if a scope is there twice, as we do not know which one counts.
fn by_scope(all: &Registries) -> Option<HashMap<(&String, &String), &Registry>> {
    let scopes: HashMap<_, _> = all.registry.iter().map(|one| ((&one.prefix, &one.location), one)).collect();
    (scopes.len() == all.registry.len()).then_some(scopes)
}

fn adds_digest_mirrors(old: &Registry, new: &Registry) -> bool {
    let digest_only = |mirror: &Table| {
        new.mirror_by_digest_only
            || mirror.get("pull-from-mirror").and_then(Value::as_str) == Some("digest-only")
    };
    // A table cannot be hashed, but its text can.
    let text = |mirror: &Table| format!("{mirror:?}");
    let [before, after] = [old, new].map(|registry| registry.mirror.iter().map(text).collect::<HashSet<_>>());
    old.others == new.others
        && before.is_subset(&after)
        && new.mirror.iter().all(|mirror| before.contains(&text(mirror)) || digest_only(mirror))
}

fn parse(entry: &Entry) -> Option<Registries> {
    let Entry::File { contents, .. } = entry else { return None };
    toml::from_slice(contents).ok()
}
