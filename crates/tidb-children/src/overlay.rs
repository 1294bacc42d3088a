//! Keeps GC off in a TiKV that starts during a point-in-time restore, by laying a setting over its file.
//!
//! The ConfigMap keeps its name, so nothing restarts. The file as it was is kept beside the overlay, so that a
//! ConfigMap which no longer matches the spec, as in a roll or a pause, gets its own settings back.

use toml::{Table, Value, toml};
use windlass_runtime::{Object, Patch, Write};

use crate::Member;
use crate::config::{CONFIG_FILE, merge};
use crate::view::{ConfigMap, OVERLAY, UNDERLAY};

/// `None` if it is off already, or this is not a ConfigMap of TiKV's.
pub fn switch_gc_off(live: &Object<ConfigMap>) -> Option<Write> {
    let text = live.tikv_file.as_deref()?;
    let (old, mut overlay) =
        (text.parse::<Table>().ok()?, live.overlay.as_deref().cloned().unwrap_or_default());
    merge(&mut overlay, &toml! { [gc] ratio-threshold = -1.0 });
    let mut file = old.clone();
    merge(&mut file, &overlay);
    if live.overlay.as_deref() == Some(&overlay) && file == old {
        return None;
    }
    let mut patch = Patch::new(live).if_unchanged();
    if live.overlay.is_none() {
        patch = patch.set(&["data", UNDERLAY], text);
    }
    Some(
        patch
            .set(&["data", CONFIG_FILE], file.to_string())
            .set(&["data", OVERLAY], overlay.to_string())
            .into(),
    )
}

/// Takes an overlay away. Upstream keeps no copy of what its own hides, so that takes the spec's `tikv`.
pub fn lift_overlay(live: &Object<ConfigMap>, tikv: Option<&Member>) -> Option<Write> {
    let overlay = live.overlay.as_deref()?;
    let file = match &live.underlay {
        Some(text) => text.to_string(),
        None => {
            let mut file = live.tikv_file.as_deref()?.parse().ok()?;
            unmerge(&mut file, overlay, Some(tikv?.config_file()?));
            file.to_string()
        }
    };
    let patch = Patch::new(live).if_unchanged().set(&["data", CONFIG_FILE], file);
    Some(patch.set(&["data", OVERLAY], ()).set(&["data", UNDERLAY], ()).into())
}

/// Gives each setting of `overlay` the value that it has in `original`, or removes it.
fn unmerge(file: &mut Table, overlay: &Table, original: Option<&Table>) {
    for (key, over) in overlay {
        match (file.get_mut(key), over, original.and_then(|original| original.get(key))) {
            (Some(Value::Table(inner)), Value::Table(over), original) => {
                unmerge(inner, over, original.and_then(Value::as_table));
            }
            (_, _, Some(original)) => drop(file.insert(key.clone(), original.clone())),
            (_, _, None) => drop(file.remove(key)),
        }
    }
}
