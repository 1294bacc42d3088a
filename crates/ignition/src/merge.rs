//! Laying a later document over an earlier one. The later wins where it speaks; it can delete nothing.

use indexmap::IndexMap;
use indexmap::map::Entry;

use crate::config::{Config, Contents, Kind, Node, Unit, User};

impl Config {
    /// Lays `later` over this document, in time proportional to `later` alone.
    pub fn merge(&mut self, later: Config) {
        merge_by_key(&mut self.nodes, later.nodes, Node::merge);
        merge_by_key(&mut self.units, later.units, Unit::merge);
        if let Some(user) = later.core {
            self.core.get_or_insert_default().merge(user);
        }
    }

    /// Has every file that does not say otherwise replace what is on disk. This ends a merge.
    pub fn overwrite_files_by_default(&mut self) {
        for node in self.nodes.values_mut().filter(|node| matches!(node.kind, Kind::File { .. })) {
            node.overwrite.get_or_insert(true);
        }
    }
}

impl Node {
    fn merge(&mut self, later: Node) {
        match (&mut self.kind, later.kind) {
            (Kind::File { mode, contents }, Kind::File { mode: later_mode, contents: later_contents }) => {
                update(mode, later_mode);
                contents.merge(later_contents);
            }
            (Kind::Directory { mode }, Kind::Directory { mode: later_mode }) => update(mode, later_mode),
            (Kind::Link { target, hard }, Kind::Link { target: later_target, hard: later_hard }) => {
                *target = later_target;
                update(hard, later_hard);
            }
            (_, kind) => {
                *self = Node { kind, ..later };
                return;
            }
        }
        update(&mut self.overwrite, later.overwrite);
        update(&mut self.user, later.user);
        update(&mut self.group, later.group);
    }
}

impl Contents {
    fn merge(&mut self, later: Contents) {
        // Compression and hash describe one source, so a new source must not inherit them.
        if later.source.is_some() {
            *self = later;
        } else {
            update(&mut self.gzip, later.gzip);
            update(&mut self.hash, later.hash);
        }
    }
}

impl Unit {
    fn merge(&mut self, later: Unit) {
        update(&mut self.contents, later.contents);
        update(&mut self.enabled, later.enabled);
        update(&mut self.mask, later.mask);
        merge_by_key(&mut self.dropins, later.dropins, update);
    }
}

impl User {
    pub(crate) fn merge(&mut self, later: User) {
        self.ssh_keys.extend(later.ssh_keys);
        update(&mut self.password_hash, later.password_hash);
    }
}

fn update<T>(earlier: &mut Option<T>, later: Option<T>) {
    if later.is_some() {
        *earlier = later;
    }
}

fn merge_by_key<T>(earlier: &mut IndexMap<String, T>, later: IndexMap<String, T>, merge: fn(&mut T, T)) {
    for (key, value) in later {
        match earlier.entry(key) {
            Entry::Occupied(entry) => merge(entry.into_mut(), value),
            Entry::Vacant(entry) => drop(entry.insert(value)),
        }
    }
}
