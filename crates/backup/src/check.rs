//! What can be said against a manifest with no cluster.

use serde_json::Value;
use windlass_api::tidb::{CompactBackup, Restore};
use windlass_runtime::Verdict;

use crate::{
    Settings,
    launch::Owner,
    schedule, validate,
    view::{BackupView, Whole},
};

pub fn check(manifest: &Value) -> Verdict {
    let settings = &Settings::default();
    match manifest["kind"].as_str() {
        Some("Backup") => Verdict::on::<BackupView>(manifest, |view| match (&view.fault, &view.whole) {
            (Some(fault), _) => Err(fault.to_string()),
            (None, Some(backup)) => {
                validate::backup(backup, None, settings).map(|()| validate::warnings(Owner::Backup(backup)))
            }
            (None, None) => Ok(Vec::new()),
        }),
        Some("Restore") => Verdict::on::<Whole<Restore>>(manifest, |restore| {
            validate::restore(&restore, None, settings).map(|()| validate::warnings(Owner::Restore(&restore)))
        }),
        Some("CompactBackup") => Verdict::on::<Whole<CompactBackup>>(manifest, |compaction| {
            validate::compaction(&compaction, settings).map(|()| Vec::new())
        }),
        _ => Verdict::on(manifest, |schedule| schedule::check(schedule, settings)),
    }
}
