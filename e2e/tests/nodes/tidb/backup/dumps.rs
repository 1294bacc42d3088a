//! A dump and its import, which stage their files on fresh claims.

use serde_json::{Value, json};

use super::bucket;
use super::site::{Site, resource};

const PASSWORD: &str = "it's $(not) expanded";

pub async fn export_and_import(site: &Site<'_>) {
    site.secret("sql-login", json!({"password": PASSWORD}));
    let mut login = site.data.admit(site.db, PASSWORD);
    login["secretName"] = json!("sql-login");
    let before = site.data.contents();

    let mut export = staged(site);
    export["from"] = login.clone();
    export["s3"]["prefix"] = json!("dumps");
    site.apply(resource("Backup", "dump", export));
    site.reaches("backup/dump", "Complete").await;
    site.data.lose();
    let mut import = staged(site);
    import["to"] = login;
    import["s3"]["path"] = json!(site.backups.get("dump").await.unwrap().status.unwrap().backup_path);
    site.apply(resource("Restore", "import", import));
    site.reaches("restore/import", "Complete").await;

    assert_eq!(site.data.contents(), before);
}

fn staged(site: &Site) -> Value {
    let s3 = json!({"bucket": bucket::NAME, "secretName": "backup-keys"});
    let mut spec = json!({"s3": s3, "storageClassName": "folders", "storageSize": "1Gi"});
    site.adapt(&mut spec);
    spec
}
