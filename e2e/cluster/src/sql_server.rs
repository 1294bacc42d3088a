//! A real server of the MySQL protocol.

use std::env::consts::ARCH;
use std::fs;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, bail};

use crate::control_plane::{Scratch, launch};
use crate::lab::debian::fetch_mariadb;
use crate::process::{Daemon, Run, tail};
use crate::wait;

/// As in a new TiDB, root has no password and may log in from anywhere.
const ACCOUNTS: &str = "DELETE FROM mysql.global_priv WHERE User != 'mariadb.sys';
FLUSH PRIVILEGES;
CREATE USER root@'%', inspector@'%' IDENTIFIED BY 'inspector';
GRANT ALL ON *.* TO root@'%', inspector@'%' WITH GRANT OPTION;
";
const SMALL: [&str; 3] =
    ["--skip-name-resolve", "--innodb-buffer-pool-size=16M", "--innodb-log-file-size=8M"];

/// MariaDB, on a scratch folder and a free loopback port. It stops when dropped.
pub struct SqlServer {
    _server: Daemon,
    address: SocketAddr,
    _folder: Scratch,
}

impl SqlServer {
    pub fn start(flags: &[String]) -> Result<Self> {
        let (usr, folder) = (fetch_mariadb()?.join("usr"), Scratch::create()?);
        let command = |program: &str| {
            let mut command = Command::new(usr.join(program));
            command.env("LD_LIBRARY_PATH", usr.join(format!("lib/{ARCH}-linux-gnu"))).current_dir(&folder.0);
            command.args(["--no-defaults".into(), format!("--basedir={}", usr.display())]).args(SMALL);
            command.arg(format!("--datadir={}/data", folder.0.display()));
            command
        };
        command("bin/mariadb-install-db")
            .args(["--skip-test-db", "--auth-root-authentication-method=normal"])
            .read()?;
        fs::write(folder.0.join("data/accounts.sql"), ACCOUNTS)?;

        let address = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?;
        let mut mariadb = command("sbin/mariadbd");
        mariadb.args([
            "--user=root",
            "--socket=socket",
            "--init-file=accounts.sql",
            "--character-set-server=utf8mb4",
        ]);
        mariadb
            .args([format!("--bind-address={}", address.ip()), format!("--port={}", address.port())])
            .args(flags);
        let mut server = launch("mariadb", &mut mariadb, &folder.0)?;
        wait::until("MariaDB", Duration::from_secs(120), || {
            let log = tail(&folder.0.join("mariadb.log"), 20);
            if let Some(status) = server.0.try_wait()? {
                bail!("MariaDB stopped ({status}):\n{log}");
            }
            Ok(log.contains("ready for connections").then_some(()))
        })?;
        Ok(Self { _server: server, address, _folder: folder })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Of an account with every right, which nothing under test knows.
    pub fn inspector_url(&self) -> String {
        format!("mysql://inspector:inspector@{}?prefer_socket=false", self.address)
    }
}
