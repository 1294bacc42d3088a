//! The example's Restore, into the cluster after it has lost its tables.

use anyhow::ensure;
use kube::ResourceExt;
use serde_json::{Value, json};
use windlass_api::tidb::Backup;
use windlass_backup_stand_in::Halfway;

use super::data::Contents;
use super::schedule::{LOG, snapshots};
use super::site::{Site, example, prefix_of};

const EXAMPLE: &str = include_str!("../../../../../examples/tidb-restore.yaml");

pub async fn from_a_snapshot(site: &Site<'_>, backup: &Backup) {
    let before = site.data.contents();
    site.data.lose();

    site.apply(restore_of(site, backup));

    site.reaches("restore/drill", "Complete").await;
    assert_eq!(site.data.contents(), before);
}

/// The two controllers must agree on TiKV's GC for this, and have only the API between them.
pub async fn to_a_point_in_time(site: &Site<'_>, moment: u64, as_it_was: &Contents) {
    assert_ne!(site.data.contents(), *as_it_was);
    // br restores into no cluster that has a log task.
    site.edit(&format!("backup/{LOG}"), json!({"logSubcommand": "log-stop"}));
    site.reaches(&format!("backup/{LOG}"), "Stopped").await;
    site.data.lose();
    let tikv = async || site.db.pods().await["db-tikv-0"].uid();
    let old_tikv = tikv().await;

    let base = restore_of(site, &snapshots(site).await[0]);
    let mut restore = restore_of(site, &site.backups.get(LOG).await.unwrap());
    restore["metadata"]["name"] = json!("rewind");
    restore["spec"]["restoreMode"] = json!("pitr");
    restore["spec"]["pitrRestoredTs"] = json!(moment.to_string());
    restore["spec"]["pitrFullBackupStorageProvider"] = json!({"s3": base["spec"]["s3"]});
    site.data.halfway(Halfway::Hang);
    site.apply(restore);

    site.reaches("restore/rewind", "Running").await;
    assert!(is_gc_off(site), "a TiKV that restarted now would collect garbage");
    site.data.halfway(Halfway::GoOn);
    site.reaches("restore/rewind", "Complete").await;
    assert_eq!(site.data.contents(), *as_it_was);
    let has_gc_back = async || {
        ensure!(!is_gc_off(site), "it is still off");
        Ok(())
    };
    site.db.until("TiKV's config to have GC on again", has_gc_back).await;
    assert_eq!(tikv().await, old_tikv, "TiKV is not restarted for it");
}

fn restore_of(site: &Site, backup: &Backup) -> Value {
    let mut restore = example(EXAMPLE);
    site.adapt(&mut restore["spec"]);
    restore["spec"]["s3"]["prefix"] = json!(prefix_of(backup));
    restore
}

/// In the file that TiKV would start with.
fn is_gc_off(site: &Site) -> bool {
    let mounted = site
        .db
        .kubectl(r#"get pod db-tikv-0 --output=jsonpath={..volumes[?(@.name=="config")].configMap.name}"#);
    let file = site.db.kubectl(&format!("get configmap {mounted} --output=jsonpath={{.data.config-file}}"));
    assert!(file.contains("reserve-space"), "this is not TiKV's config: {file}");
    file.contains("ratio-threshold = -1")
}
