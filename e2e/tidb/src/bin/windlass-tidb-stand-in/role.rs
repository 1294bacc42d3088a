//! Works out, from the flags and the config file, which server this is to be.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;
use windlass_tidb_stand_in::{Bootstrap, Kind, Launch};

use crate::command_line::CommandLine;

const LOG_LEVELS: [&str; 7] = ["trace", "debug", "info", "warn", "warning", "error", "fatal"];

pub struct Role {
    pub launch: Launch,
    pub data: Option<PathBuf>,
    /// The addresses of PD or the masters, of which one must answer before the server starts. Empty if it needs none.
    pub pd: Vec<String>,
    pub api_port: u16,
    /// Where the real server speaks gRPC or SQL.
    pub other_port: Option<u16>,
}

impl Role {
    pub fn read(command: &CommandLine) -> Result<Self> {
        let config = read_config(command.get("config").or(command.get("config-file")))?;
        // Half of TiFlash is a TiKV, with a config of its own.
        let proxy = read_config(config["flash"]["proxy"]["config"].as_str())?;
        let flag = |name| command.require(name);
        let key = |name: &str| {
            let in_file = || config.pointer(&format!("/{}", name.replace('.', "/")))?.as_str();
            command.get(name).or_else(in_file).with_context(|| format!("the config lacks {name}"))
        };
        let data = || flag("data-dir").map(Some);
        let (host, pd, data, api_port, other_port) = match command.kind {
            Kind::Pd => (host(flag("advertise-client-urls")?, 2379)?, "", data()?, 2379, Some(2380)),
            Kind::Tso | Kind::Scheduling => {
                (host(flag("advertise-listen-addr")?, 2379)?, flag("backend-endpoints")?, None, 2379, None)
            }
            Kind::TiKv => (host(flag("advertise-addr")?, 20160)?, flag("pd")?, data()?, 20180, Some(20160)),
            Kind::TiFlash => {
                let data = key("storage.main.dir.0")?;
                let advertised =
                    command.get("flash.service_addr").or(proxy["server"]["engine-addr"].as_str());
                (
                    host(advertised.context("the proxy's config lacks server.engine-addr")?, 3930)?,
                    key("raft.pd_addr")?,
                    Some(data),
                    20292,
                    Some(3930),
                )
            }
            Kind::TiDb => (flag("advertise-address")?, flag("path")?, None, 10080, Some(4000)),
            Kind::TiCdc => (host(flag("advertise-addr")?, 8301)?, flag("pd")?, None, 8301, None),
            Kind::TiProxy => (flag("advertise-addr")?, key("proxy.pd-addrs")?, None, 3080, Some(6000)),
            Kind::Pump => (host(flag("advertise-addr")?, 8250)?, flag("pd-urls")?, data()?, 8250, None),
            Kind::DmMaster => (host(flag("advertise-addr")?, 8261)?, "", data()?, 8261, Some(8291)),
            Kind::DmWorker => (host(flag("advertise-addr")?, 8262)?, flag("join")?, None, 8262, None),
        };
        let needs_urls = matches!(command.kind, Kind::TiCdc | Kind::Pump);
        ensure!(!needs_urls || pd.split(',').all(|url| url.contains("://")), "{pd} lacks a scheme");
        let launch = Launch::new(command.kind, host);
        let mut role =
            Self { launch, data: data.map(PathBuf::from), pd: addresses(pd)?, api_port, other_port };
        if let Some(name) = command.get("name") {
            role.launch.name = name.to_owned();
        }
        for label in command.get("labels").unwrap_or_default().split_terminator(',') {
            let (key, value) = label.split_once('=').with_context(|| format!("invalid label {label:?}"))?;
            role.launch.labels.insert(key.to_owned(), value.to_owned());
        }
        if command.kind.has_quorum() {
            role.read_pd(command, &config)?;
        }
        Ok(role)
    }

    fn read_pd(&mut self, command: &CommandLine, config: &Value) -> Result<()> {
        let peer_url = command.require("advertise-peer-urls")?;
        ensure!(
            host(peer_url, self.other_port.unwrap_or_default())? == self.launch.host,
            "the peer and client URLs name different hosts"
        );
        self.launch.api_only = command.api_only;
        self.launch.replication = Option::deserialize(&config["replication"])?.unwrap_or_default();
        let has_run = self.data.as_ref().is_some_and(|folder| folder.join("member").exists());
        match (command.get("initial-cluster"), command.get("join")) {
            (Some(members), join) => {
                ensure!(join.is_none(), "--initial-cluster and --join exclude each other");
                ensure!(
                    members == format!("{}={peer_url}", self.launch.name),
                    "{members} is not this member"
                );
                self.launch.bootstrap = Bootstrap::Found;
            }
            (None, Some(join)) => {
                let own = format!("{}:{}", self.launch.host, self.api_port);
                ensure!(addresses(join)? != [own], "join self is forbidden");
                if !has_run {
                    (self.launch.bootstrap, self.pd) = (Bootstrap::Join, addresses(join)?);
                }
            }
            (None, None) => {}
        }
        Ok(())
    }
}

/// Of the values, only the log level is checked. That gives tests a bad config that the real servers refuse too.
fn read_config(path: Option<&str>) -> Result<Value> {
    let Some(path) = path else { return Ok(Value::Null) };
    let text = fs::read_to_string(path).with_context(|| format!("cannot read {path}"))?;
    let config: Value = toml::from_str(&text).with_context(|| format!("cannot parse {path}"))?;
    let level = &config["log"]["level"];
    ensure!(
        level.is_null() || LOG_LEVELS.iter().any(|known| level == known),
        "{path}: invalid log.level {level}"
    );
    Ok(config)
}

fn addresses(list: &str) -> Result<Vec<String>> {
    list.split_terminator(',').map(|url| Ok(without_scheme(url)?.to_owned())).collect()
}

fn host(url: &str, port: u16) -> Result<&str> {
    without_scheme(url)?
        .strip_suffix(&format!(":{port}"))
        .with_context(|| format!("{url} is not on port {port}"))
}

fn without_scheme(url: &str) -> Result<&str> {
    ensure!(!url.starts_with("https://"), "the stand-in does not speak TLS, as {url} asks");
    Ok(url.trim_start_matches("http://"))
}
