//! Reads a command line as strictly as the real tool does.

use std::env;

use anyhow::{Context, Result, bail};
use jiff::Timestamp;
use percent_encoding::percent_decode_str;
use url::Url;
use windlass_backup_stand_in::brpb::{Local, S3, StorageBackend};
use windlass_backup_stand_in::{PD_PROXY, Pd, Storage, Tables};

use crate::flags;

pub struct CommandLine<'a> {
    /// The tool and its subcommands.
    pub command: Vec<&'a str>,
    flags: Vec<(&'static str, &'a str)>,
}

impl<'a> CommandLine<'a> {
    pub fn parse(mut words: impl Iterator<Item = &'a str>) -> Result<Self> {
        let mut line = Self { command: Vec::new(), flags: Vec::new() };
        let mut known = Vec::new();
        while let Some(word) = words.next() {
            if !word.starts_with('-') {
                line.command.push(word);
                known = flags::after(&line.command).with_context(|| format!("unknown command {word:?}"))?;
                continue;
            }
            let (given, value) =
                word.split_once('=').map_or((word, None), |(given, value)| (given, Some(value)));
            let (name, takes_value) = line.look_up(given, &known)?;
            let value = value.or_else(|| if takes_value { words.next() } else { Some("true") });
            line.flags.push((name, value.with_context(|| format!("flag needs an argument: {given}"))?));
        }
        Ok(line)
    }

    fn look_up(&self, given: &str, known: &[&'static str]) -> Result<(&'static str, bool)> {
        // Go's own flag package takes one dash or two for any name.
        let is_lax = self.command == ["tidb-lightning"];
        let found = known.iter().find_map(|flag| {
            let names = flag.trim_end_matches('=');
            let (long, short) = names.split_once('/').unwrap_or((names, ""));
            let is_meant = match given.strip_prefix("--") {
                _ if is_lax => [long, short].contains(&given.trim_start_matches('-')),
                Some(name) => name == long,
                None => given[1..] == *short,
            };
            is_meant.then_some((long, flag.ends_with('=')))
        });
        found.with_context(|| format!("unknown flag: {given}"))
    }

    fn all(&self, name: &str) -> impl Iterator<Item = &'a str> {
        self.flags.iter().filter(move |(flag, _)| *flag == name).map(|(_, value)| *value)
    }

    pub fn get(&self, name: &str) -> Option<&'a str> {
        self.all(name).last().filter(|value| !value.is_empty())
    }

    pub fn require(&self, name: &str) -> Result<&'a str> {
        self.get(name).with_context(|| format!("required flag(s) \"{name}\" not set"))
    }

    /// A TSO, or a date and time with its offset. br does not take RFC 3339.
    pub fn ts(&self, name: &str) -> Result<Option<u64>> {
        let Some(text) = self.get(name).filter(|text| *text != "0") else { return Ok(None) };
        let of_time = |time: Timestamp| time.as_millisecond().unsigned_abs() << 18;
        let ts = text.parse().or_else(|_| Timestamp::strptime("%Y-%m-%d %H:%M:%S%z", text).map(of_time));
        ts.map(Some).with_context(|| format!("invalid argument {text:?} for --{name}"))
    }

    pub fn pd(&self) -> Result<Pd> {
        Pd::new(self.require("pd")?, env::var(PD_PROXY).ok().as_deref())
    }

    pub fn storage(&self, flag: &str) -> Result<Storage> {
        Storage::open(&with_keys(self.backend(flag)?))
    }

    /// The URL's query wins over the flags.
    pub fn backend(&self, flag: &str) -> Result<StorageBackend> {
        let url = Url::parse(&self.require(flag)?.replace('+', "%2B"))?;
        let path = percent_decode_str(url.path()).decode_utf8()?;
        let option = |name: &str| {
            let in_query =
                url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned());
            in_query.or_else(|| self.get(&format!("s3.{name}")).map(Into::into)).unwrap_or_default()
        };
        match url.scheme() {
            "local" | "file" => Ok(StorageBackend { local: Some(Local { path: path.into() }), s3: None }),
            "s3" => {
                let s3 = S3 {
                    bucket: url.host_str().context("please specify the bucket for s3")?.into(),
                    prefix: path.trim_matches('/').into(),
                    endpoint: option("endpoint").trim_end_matches('/').into(),
                    region: option("region"),
                    ..Default::default()
                };
                Ok(StorageBackend { s3: Some(s3), local: None })
            }
            other => bail!("the stand-in does not play {other} storage"),
        }
    }

    /// Keeps the tables that the flags select. Each half of a pattern is a name or `*`; the last match decides.
    pub fn select(&self, mut tables: Tables) -> Result<Tables> {
        let patterns: Vec<String> = match self.command.last() {
            Some(&"db") => vec![format!("{}.*", self.require("db")?)],
            Some(&"table") => vec![format!("{}.{}", self.require("db")?, self.require("table")?)],
            _ => self.all("filter").chain(self.all("f")).map(Into::into).collect(),
        };
        tables.retain(|table, _| {
            let matches = |pattern: &&String| {
                let mut halves = pattern.trim_start_matches('!').splitn(2, '.').zip(table.splitn(2, '.'));
                halves.all(|(wanted, name)| wanted == "*" || wanted == name)
            };
            patterns.iter().rfind(matches).map_or(patterns.is_empty(), |pattern| !pattern.starts_with('!'))
        });
        Ok(tables)
    }
}

/// Adds the keys that the environment holds.
pub fn with_keys(mut backend: StorageBackend) -> StorageBackend {
    if let Some(s3) = backend.s3.as_mut().filter(|s3| s3.access_key.is_empty()) {
        s3.access_key = env::var("AWS_ACCESS_KEY_ID").unwrap_or_default();
        s3.secret_access_key = env::var("AWS_SECRET_ACCESS_KEY").unwrap_or_default();
    }
    backend
}

#[cfg(test)]
mod tests {
    use super::*;

    fn complaint(line: &str) -> Option<String> {
        CommandLine::parse(line.split(' ')).err().map(|error| error.to_string())
    }

    #[test]
    fn a_flag_is_taken_only_by_the_commands_that_define_it() {
        for line in ["br backup full --filter=a.* -L info", "tidb-lightning --d=x -server-mode=false -f a.*"]
        {
            assert_eq!(complaint(line), None);
        }
        for (line, expected) in [
            ("br backup db --filter=a.*", "unknown flag: --filter"),
            ("br log stop --start-ts=1", "unknown flag: --start-ts"),
            ("br backup full --checksum false", "unknown command \"false\""),
            ("br restore pitr", "unknown command \"pitr\""),
            ("dumpling -output=x", "unknown flag: -output"),
            ("tikv-ctl compact-log-backup --log-level INFO", "unknown flag: --log-level"),
        ] {
            assert_eq!(complaint(line).as_deref(), Some(expected));
        }
    }
}
