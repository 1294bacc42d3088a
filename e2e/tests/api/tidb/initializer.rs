//! The initializer's subcommand against MariaDB, and the controller that runs it in a Job.

use std::{fs, process::Stdio};

use mysql_async::{Conn, OptsBuilder, prelude::Queryable};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::process::Command;
use windlass_cluster::SqlServer;
use windlass_e2e::{
    Kind, binary, eventually,
    objects::wait,
    tidb::{PROGRAM, objects::spec, write_certificates},
};

use super::db::{DB, Db, several_passes};

struct Site {
    server: SqlServer,
    inspector: Conn,
    files: TempDir,
}

impl Site {
    async fn new(flags: &[String], passwords: &[(&str, &str)]) -> Self {
        let (server, files) = (SqlServer::start(flags).unwrap(), tempfile::tempdir().unwrap());
        fs::create_dir(files.path().join("passwords")).unwrap();
        for (user, password) in passwords {
            fs::write(files.path().join("passwords").join(user), password).unwrap();
        }
        Self { inspector: Conn::from_url(server.inspector_url()).await.unwrap(), server, files }
    }

    fn command(&self, sql: &str, flags: &[&str]) -> Command {
        fs::write(self.files.path().join("init.sql"), sql).unwrap();
        let mut command = Command::new(binary(PROGRAM));
        command
            .args(["initialize", "--host=127.0.0.1", "--passwords=passwords", "--sql=init.sql"])
            .args(flags);
        command.arg(format!("--port={}", self.server.address().port()));
        command.current_dir(&self.files).stdout(Stdio::piped()).kill_on_drop(true);
        command
    }

    /// What it printed.
    async fn run(&self, sql: &str, flags: &[&str]) -> Result<String, String> {
        let output = self.command(sql, flags).output().await.unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        if output.status.success() { Ok(out) } else { Err(err) }
    }

    async fn admits(&self, user: &str, password: &str) -> bool {
        let options =
            OptsBuilder::default().ip_or_hostname("127.0.0.1").tcp_port(self.server.address().port());
        Conn::new(options.prefer_socket(false).user(Some(user)).pass(Some(password))).await.is_ok()
    }

    async fn column(&mut self, query: &str) -> Vec<String> {
        self.inspector.query(query).await.unwrap()
    }
}

#[tokio::test]
async fn names_and_passwords_with_quotes_stay_text_and_a_second_run_repeats_nothing() {
    let users = [("root", "it's \"so\" \\"), ("o'hara`s", "'; DROP USER inspector; --"), ("zoë", "pässword")];
    let mut site = Site::new(&[], &users).await;
    let sql = "CREATE DATABASE shop;\nUSE shop;\nCREATE TABLE notes (\n  text TEXT -- any; really\n);\n\
               INSERT INTO notes VALUES ('a;b'), ('it''s\nü');\nINSERT INTO notes VALUES ('again');\nINSERT INTO notes VALUES ('again');\n";
    let flags = ["--permit-host=127.0.0.%"];

    let first = site.run(sql, &flags).await.unwrap();
    // As an editor on Windows would have saved it.
    let second = site.run(&format!("\u{feff}{sql}\r\n"), &flags).await.unwrap();

    assert!(first.contains("of which 0 had run") && second.contains("of which 5 had run"), "{first}{second}");
    assert_eq!(site.column("SELECT text FROM shop.notes").await, ["a;b", "it's\nü", "again", "again"]);
    let accounts = site
        .column("SELECT CONCAT(User, '@', Host) FROM mysql.user WHERE Host != 'localhost' ORDER BY 1")
        .await;
    assert_eq!(accounts, ["inspector@%", "o'hara`s@127.0.0.%", "root@127.0.0.%", "zoë@127.0.0.%"]);
    for (user, password) in users {
        assert!(site.admits(user, password).await && !site.admits(user, "").await, "{user}");
    }
}

#[tokio::test]
async fn a_run_that_failed_or_was_killed_is_taken_up_where_it_stopped() {
    let mut site = Site::new(&[], &[("root", "secret\r\n")]).await;
    let script = |third: &str| {
        format!(
            "CREATE DATABASE shop\nCREATE TABLE shop.log (line TEXT)\n{third}\nINSERT INTO shop.log VALUES ('last')"
        )
    };

    let failure = site.run(&script("INSERT INTO shop.lgo VALUES ('typo')"), &[]).await.unwrap_err();
    assert!(
        failure.contains("line 3") && failure.contains("lgo") && !failure.contains("secret"),
        "{failure}"
    );

    // One of these commits by itself after the kill, and the other is rolled back.
    for third in [
        "CREATE TABLE shop.gate AS SELECT GET_LOCK('gate', 600) AS open",
        "INSERT INTO shop.log SELECT GET_LOCK('gate', 600)",
    ] {
        site.column("SELECT CAST(GET_LOCK('gate', 60) AS CHAR)").await;
        let mut killed = site.command(&script(third), &[]).spawn().unwrap();
        let waiting = "SELECT INFO FROM information_schema.PROCESSLIST WHERE STATE = 'User lock'";
        eventually("the third statement to begin", async || site.column(waiting).await.pop()).await;
        killed.kill().await.unwrap();
        site.column("SELECT CAST(RELEASE_LOCK('gate') AS CHAR)").await;
        let connected = "SELECT USER FROM information_schema.PROCESSLIST WHERE USER = 'root'";
        eventually("the server to miss it", async || site.column(connected).await.is_empty().then_some(()))
            .await;

        site.run(&script(third), &[]).await.unwrap();
    }

    assert_eq!(site.column("SELECT line FROM shop.log").await, ["last", "1"]);
    assert_eq!(site.column("SELECT CAST(COUNT(*) AS CHAR) FROM shop.gate").await, ["1"]);
    assert!(site.admits("root", "secret").await);
}

#[tokio::test]
async fn nothing_runs_in_the_wrong_database_on_a_forgotten_id_or_in_a_cluster_that_is_not_new() {
    let mut site = Site::new(&[], &[("root", "secret")]).await;
    let start = "CREATE DATABASE shop\nUSE shop\nCREATE TABLE t (id SERIAL, parent INT)\nINSERT INTO t VALUES (NULL, 0)";
    site.run(&format!("{start}\nINSERT INTO t VALUES (NULL, 0) -- once more\nDROP TABLE absent"), &[])
        .await
        .unwrap_err();

    for (rest, cause) in [
        ("USE typo\nDELETE FROM t", "line 5: SQL error 1049"),
        ("SET @id = LAST_INSERT_ID()\nINSERT INTO t VALUES (NULL, @id)", "line 5: it needs a result"),
        ("INSERT INTO t VALUES (NULL, last_insert_id())", "line 5: it needs a result"),
    ] {
        let failure = site.run(&format!("{start}\n{rest}"), &[]).await.unwrap_err();
        assert!(failure.contains(cause), "{failure}");
    }
    site.column("DROP TABLE mysql.windlass_initializer").await;
    assert!(site.run("DELETE FROM shop.t", &[]).await.unwrap_err().contains("this cluster is not new"));

    assert_eq!(site.column("SELECT CAST(id AS CHAR) FROM shop.t").await, ["1", "2"]);
}

#[tokio::test]
async fn with_tls_it_shows_its_certificate_and_checks_the_servers() {
    let [ours, theirs] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    for folder in [&ours, &theirs] {
        write_certificates(folder.path(), "IP:127.0.0.1").unwrap();
    }
    let files = [("ca", "ca.crt"), ("cert", "server.crt"), ("key", "server.key")];
    let flags = files.map(|(flag, file)| format!("--ssl-{flag}={}", ours.path().join(file).display()));
    let mut site = Site::new(&flags, &[]).await;
    site.column("ALTER USER root@'%' REQUIRE X509").await;
    let secret = site.files.path().to_owned();
    let place =
        |folder: &TempDir, from: &str, to: &str| fs::copy(folder.path().join(from), secret.join(to)).unwrap();
    place(&ours, "client.crt", "tls.crt");
    place(&ours, "client.key", "tls.key");
    place(&theirs, "ca.crt", "ca.crt");

    assert!(site.run("CREATE DATABASE plain", &[]).await.unwrap_err().contains("root is refused"));
    assert!(site.run("CREATE DATABASE forged", &["--tls=."]).await.unwrap_err().contains("certificate"));
    site.run("CREATE DATABASE trusting", &["--tls=.", "--trust-any-server"]).await.unwrap();
    place(&ours, "ca.crt", "ca.crt");
    site.run("CREATE DATABASE checked", &["--tls=."]).await.unwrap();

    assert_eq!(
        site.column("SHOW DATABASES WHERE `Database` REGEXP 'plain|forged|trusting|checked'").await,
        ["checked", "trusting"]
    );
}

#[tokio::test]
async fn a_job_that_upstream_made_is_followed_and_one_that_has_completed_is_never_made_again() {
    let db = Db::new(spec(1, 1, 1)).await;
    let spec =
        json!({"image": "tnir/mysqlclient", "cluster": {"name": DB}, "initSql": "CREATE DATABASE shop"});
    let subject =
        db.create(Kind::TidbInitializer, json!({"metadata": {"name": "first"}, "spec": spec})).await;
    let labels = json!({"app.kubernetes.io/managed-by": "tidb-operator", "app.kubernetes.io/component": "initializer"});
    let owner = json!({
        "apiVersion": subject["apiVersion"], "kind": subject["kind"], "name": "first", "uid": subject["metadata"]["uid"],
        "controller": true,
    });
    let pod = json!({"restartPolicy": "Never", "containers": [{"name": "mysql-client", "image": "tnir/mysqlclient"}]});
    let (job, phase) = ("db-tidb-initializer", |phase| move |it: &Value| it["status"]["phase"] == phase);
    let spec = json!({"managedBy": "windlass.dev/tests", "template": {"spec": pod}});
    let made = db
        .create(
            Kind::Job,
            json!({"metadata": {"name": job, "labels": labels, "ownerReferences": [owner]}, "spec": spec}),
        )
        .await;

    let controller = db.start("").await;
    db.until(Kind::TidbInitializer, "first", phase("Running")).await;
    db.create(Kind::TidbInitializer, json!({"metadata": {"name": "second"}, "spec": subject["spec"]})).await;
    db.until(Kind::TidbInitializer, "second", |it| wait(it, "tidb-initializer")["reason"] == "JobNotOurs")
        .await;
    db.delete(Kind::TidbInitializer, "second").await;
    assert_eq!(db.get(Kind::Job, job).await["spec"], made["spec"]);

    let conditions = ["SuccessCriteriaMet", "Complete"].map(|kind| json!({"type": kind, "status": "True"}));
    let time = &made["metadata"]["creationTimestamp"];
    db.patch_status(
        Kind::Job,
        job,
        json!({"conditions": conditions, "succeeded": 1, "startTime": time, "completionTime": time}),
    )
    .await;
    db.until(Kind::TidbInitializer, "first", phase("Completed")).await;
    db.delete(Kind::Job, job).await;
    db.gone(Kind::Job, job).await;

    several_passes(&controller).await;
    assert!(db.get(Kind::Job, job).await.is_null());
}
