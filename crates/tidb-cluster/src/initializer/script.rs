//! What runs inside the Job: users and passwords, then the SQL, then root's move to the permitted hosts.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, anyhow, bail, ensure};
use mysql_async::{ClientIdentity, Conn, Error, IoError, OptsBuilder, SslOpts, prelude::Queryable};
use tokio::signal::unix::{SignalKind, signal};
use windlass_tidb_client::password_hash;

use super::{
    journal::Journal,
    statements::{self, Statement},
};

const ANY_HOST: &str = "%";
const ACCESS_DENIED: [u16; 3] = [1045, 1130, 1698];
const SYNTAX_ERROR: u16 = 1064;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

/// Set a new cluster's passwords and run its first SQL. A second run does only what the first did not
#[derive(clap::Parser)]
#[command(name = "initialize")]
pub struct Script {
    /// The SQL server, which is waited for
    #[arg(long)]
    host: String,
    #[arg(long, default_value = "4000")]
    port: u16,
    /// The hosts from which the users, root included, may log in afterwards
    #[arg(long, default_value = ANY_HOST, value_name = "PATTERN")]
    permit_host: String,
    /// A folder with a file for each user, whose first line is the password
    #[arg(long, value_name = "FOLDER")]
    passwords: Option<PathBuf>,
    /// Statements to run as root
    #[arg(long, value_name = "FILE")]
    sql: Option<PathBuf>,
    /// A folder with ca.crt, tls.crt and tls.key
    #[arg(long, value_name = "FOLDER")]
    tls: Option<PathBuf>,
    /// With --tls, do not check the server's certificate
    #[arg(long)]
    trust_any_server: bool,
}

/// As identifiers, which no SQL mode reads differently and in which only the backtick is special.
fn account(user: &str, host: &str) -> String {
    format!("`{}`@`{}`", user.replace('`', "``"), host.replace('`', "``"))
}

fn read(file: &Path) -> anyhow::Result<String> {
    fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))
}

fn read_passwords(folder: &Path) -> anyhow::Result<BTreeMap<String, String>> {
    let mut passwords = BTreeMap::new();
    for entry in fs::read_dir(folder).with_context(|| format!("cannot list {}", folder.display()))? {
        let user = entry?.file_name().to_string_lossy().into_owned();
        // The kubelet keeps its own files there too.
        if !user.starts_with('.') {
            let text = read(&folder.join(&user))?;
            passwords.insert(
                user,
                text.trim_start_matches('\u{feff}').split(['\r', '\n']).next().unwrap_or_default().into(),
            );
        }
    }
    Ok(passwords)
}

fn explain(error: Error) -> anyhow::Error {
    match error {
        // The server would quote the statement, which may hold a password.
        Error::Server(refusal) if refusal.code == SYNTAX_ERROR => {
            anyhow!("SQL error {SYNTAX_ERROR}: the server cannot parse it")
        }
        Error::Server(refusal) => anyhow!("SQL error {}: {}", refusal.code, refusal.message),
        other => anyhow!("{other}"),
    }
}

/// Returns how many were skipped.
async fn run_statements(
    server: &mut Conn,
    journal: &mut Journal,
    statements: &[Statement<'_>],
) -> anyhow::Result<usize> {
    let (mut skipped, mut has_sent) = (0, false);
    // How this connection differs from one that ran the whole script. That matters only once something is sent.
    let mut flaws = BTreeMap::new();
    for statement in statements {
        let at = || format!("the statement in line {}", statement.line);
        let memory = match statement.looks_back() && skipped > 0 && !has_sent {
            true => Err(anyhow!("it needs a result of the last try, so write that value in its place")),
            false => Ok(()),
        };
        if statement.is_about_the_session() {
            // The database that it names may have been dropped by a later statement.
            match memory.and(server.query_drop(statement.text).await.map_err(explain)) {
                Err(error) => _ = flaws.insert(statement.verb(), error.context(at())),
                Ok(()) if statement.verb() == "USE" => _ = flaws.remove("USE"),
                Ok(()) => {}
            }
        } else if let Some(step) = journal.step(statement.text) {
            flaws.pop_first().map_or(Ok(()), |(_, flaw)| Err(flaw))?;
            memory.with_context(at)?;
            step.run(server).await.map_err(explain).with_context(at)?;
            has_sent = true;
        } else {
            skipped += 1;
        }
    }
    flaws.pop_first().filter(|_| has_sent || skipped == 0).map_or(Ok(skipped), |(_, flaw)| Err(flaw))
}

impl Script {
    pub async fn run(self) -> anyhow::Result<()> {
        // A container's first process gets no default handlers.
        let mut terminate = signal(SignalKind::terminate())?;
        tokio::select! {
            outcome = Box::pin(self.initialize()) => outcome,
            _ = terminate.recv() => bail!("stopped by a signal"),
        }
    }

    async fn initialize(&self) -> anyhow::Result<()> {
        let passwords = self.passwords.as_deref().map(read_passwords).transpose()?.unwrap_or_default();
        let sql = self.sql.as_deref().map(read).transpose()?.unwrap_or_default();
        let statements = statements::split(&sql).map_err(anyhow::Error::msg).context("the SQL")?;
        let (mut server, had_password) = self.log_in(passwords.get("root").map(String::as_str)).await?;
        let server = &mut server;
        let mut journal = Journal::open(server).await.map_err(explain).context("cannot keep a journal")?;
        // Our own change of root's password leaves an entry.
        ensure!(
            !had_password || !journal.is_empty(),
            "root has its password already, and no earlier try of ours set it: this cluster is not new"
        );

        for (user, password) in &passwords {
            let who = account(user, if user == "root" { ANY_HOST } else { &self.permit_host });
            if password.is_empty() {
                eprintln!("User {user} gets no password, as its first line in the Secret is empty.");
            }
            // Only the hash is sent, so the password is in no statement and no log.
            let identified = format!(
                "{who} IDENTIFIED WITH mysql_native_password AS '{}'",
                password_hash(password.as_bytes())
            );
            for statement in
                [format!("CREATE USER IF NOT EXISTS {identified}"), format!("ALTER USER {identified}")]
            {
                if let Some(step) = journal.step(&statement) {
                    step.run(server).await.map_err(explain).with_context(|| format!("user {user}"))?;
                }
            }
        }
        let skipped = run_statements(server, &mut journal, &statements).await?;
        self.move_root(server).await.map_err(explain).context("cannot move root to the permitted hosts")?;
        println!(
            "Done: {} users and {} statements, of which {skipped} had run before.",
            passwords.len(),
            statements.len()
        );
        Ok(())
    }

    /// Last, as this connection may have no rights afterwards.
    async fn move_root(&self, server: &mut Conn) -> Result<(), Error> {
        let open: Option<u8> =
            server.query_first("SELECT 1 FROM mysql.user WHERE User = 'root' AND Host = '%'").await?;
        server.query_drop("FLUSH PRIVILEGES").await?;
        if open.is_none() || self.permit_host == ANY_HOST {
            return Ok(());
        }
        server
            .query_drop(format!(
                "RENAME USER {} TO {}",
                account("root", ANY_HOST),
                account("root", &self.permit_host)
            ))
            .await
    }

    /// An earlier run may have set root's password already. Also returns whether it was needed.
    async fn log_in(&self, password: Option<&str>) -> anyhow::Result<(Conn, bool)> {
        for password in [None].into_iter().chain(password.map(Some)) {
            match self.connect(password).await {
                Err(Error::Server(refusal)) if ACCESS_DENIED.contains(&refusal.code) => {}
                outcome => {
                    return outcome
                        .map(|server| (server, password.is_some()))
                        .map_err(explain)
                        .with_context(|| format!("cannot log in at {}", self.host));
                }
            }
        }
        bail!(
            "root is refused, with no password and with any that was given: it has another, or may no longer log in from here"
        )
    }

    async fn connect(&self, password: Option<&str>) -> Result<Conn, Error> {
        let tls = self.tls.as_ref().map(|folder| {
            let identity = ClientIdentity::new(folder.join("tls.crt").into(), folder.join("tls.key").into());
            let options = SslOpts::default().with_client_identity(Some(identity));
            match self.trust_any_server {
                true => options.with_danger_accept_invalid_certs(true),
                false => options
                    .with_disable_built_in_roots(true)
                    .with_root_certs(vec![folder.join("ca.crt").into()]),
            }
        });
        let options =
            OptsBuilder::default().ip_or_hostname(&self.host).tcp_port(self.port).prefer_socket(false);
        let options = options.user(Some("root")).pass(password).ssl_opts(tls).init(vec!["SET NAMES utf8mb4"]);
        loop {
            match tokio::time::timeout(CONNECT_TIMEOUT, Conn::new(options.clone())).await {
                Ok(Err(Error::Io(IoError::Io(error)))) if !is_lasting(&error) => {
                    eprintln!("Waiting for {}: {error}", self.host)
                }
                Ok(outcome) => return outcome,
                Err(_) => eprintln!("Waiting for {}, which does not answer", self.host),
            }
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    }
}

/// A certificate that is missing or refused.
fn is_lasting(error: &std::io::Error) -> bool {
    use std::io::ErrorKind::{InvalidData, InvalidInput, NotFound};
    matches!(error.kind(), InvalidData | InvalidInput | NotFound)
}
