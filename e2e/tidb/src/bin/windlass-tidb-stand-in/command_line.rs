//! Reads a command line as strictly as the real server would.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use windlass_tidb_stand_in::Kind;

use crate::flags;

#[derive(Debug)]
pub struct CommandLine {
    pub kind: Kind,
    pub api_only: bool,
    pub wants_help: bool,
    values: BTreeMap<String, String>,
}

impl CommandLine {
    pub fn parse(words: &[impl AsRef<str>]) -> Result<Self> {
        let mut words: Vec<_> = words.iter().map(AsRef::as_ref).collect();
        if let Some(program) = words.first_mut() {
            *program = program.rsplit('/').next().unwrap_or(program);
        }
        let (kind, rest) = match &words[..] {
            ["pd-server", "services", "tso", rest @ ..] => (Kind::Tso, rest),
            ["pd-server", "services", "scheduling", rest @ ..] => (Kind::Scheduling, rest),
            ["pd-server", "services", "api", rest @ ..] | ["pd-server", rest @ ..] => (Kind::Pd, rest),
            ["tikv-server", rest @ ..] => (Kind::TiKv, rest),
            ["tiflash", "server", rest @ ..] => (Kind::TiFlash, rest),
            ["tidb-server", rest @ ..] => (Kind::TiDb, rest),
            ["cdc", "server", rest @ ..] => (Kind::TiCdc, rest),
            ["tiproxy", rest @ ..] => (Kind::TiProxy, rest),
            ["pump", rest @ ..] => (Kind::Pump, rest),
            ["dm-master", rest @ ..] => (Kind::DmMaster, rest),
            ["dm-worker", rest @ ..] => (Kind::DmWorker, rest),
            _ => bail!("no server is started as {:?}", words.join(" ")),
        };
        let (api_only, wants_help) = (words[1..].starts_with(&["services", "api"]), rest == ["--help"]);
        let values = if wants_help { BTreeMap::new() } else { read_flags(kind, rest)? };
        Ok(Self { kind, api_only, wants_help, values })
    }

    pub fn get(&self, flag: &str) -> Option<&str> {
        self.values.get(flag).map(String::as_str)
    }

    pub fn require(&self, flag: &str) -> Result<&str> {
        self.get(flag).with_context(|| format!("--{flag} is missing"))
    }

    pub fn help(&self) -> String {
        flags::of(self.kind).split(' ').map(|flag| format!("  --{flag} string\n")).collect()
    }
}

fn read_flags(kind: Kind, words: &[&str]) -> Result<BTreeMap<String, String>> {
    let mut values = BTreeMap::new();
    let mut words = words.iter().copied();
    // TiFlash takes any key of its config after a `--`.
    let mut any_name = false;
    while let Some(word) = words.next() {
        if kind == Kind::TiFlash && word == "--" {
            any_name = true;
            continue;
        }
        let flag = word.strip_prefix("--").or(word.strip_prefix('-').filter(|_| flags::allow_one_dash(kind)));
        let flag = flag.with_context(|| format!("unexpected argument {word:?}"))?;
        let (name, value) =
            flag.split_once('=').map_or_else(|| (flag, words.next()), |(name, value)| (name, Some(value)));
        ensure!(any_name || flags::of(kind).split(' ').any(|known| known == name), "unknown flag: --{name}");
        values.insert(name.to_owned(), value.with_context(|| format!("--{name} needs a value"))?.to_owned());
    }
    Ok(values)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Result<CommandLine> {
        CommandLine::parse(&line.split(' ').collect::<Vec<_>>())
    }

    #[test]
    fn the_name_and_subcommand_choose_the_server() {
        assert_eq!(parse("/pd-server services tso --name=a").unwrap().kind, Kind::Tso);
        assert!(parse("/pd-server services api").unwrap().api_only);
        assert_eq!(parse("/tiflash/tiflash server --config-file /a").unwrap().get("config-file"), Some("/a"));
        assert_eq!(parse("/pump -log-file=").unwrap().get("log-file"), Some(""));
    }

    #[test]
    fn what_the_real_server_would_refuse_is_refused() {
        for (line, error) in [
            ("/tikv-server --advertise-address=a", "unknown flag: --advertise-address"),
            ("/pd-server -name=a", "unexpected argument \"-name=a\""),
            ("/pd-server --name=a b", "unexpected argument \"b\""),
            ("/tidb-server --path", "--path needs a value"),
            ("/cdc --pd=a", "no server is started as \"cdc --pd=a\""),
        ] {
            assert_eq!(parse(line).unwrap_err().to_string(), error);
        }
    }
}
