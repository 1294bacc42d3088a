//! Flags that the real programs define. Rare ones are left out, and so refused.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};

use crate::Program;

const COMMON: &str = "kubeconfig logging-format v vmodule";
const SERVER: &str = "audit-log-maxage audit-log-maxbackup audit-log-path authentication-kubeconfig \
    authorization-kubeconfig bind-address client-ca-file secure-port tls-cert-file tls-min-version tls-private-key-file";
const STORAGE: &str = "etcd-cafile etcd-certfile etcd-keyfile etcd-prefix etcd-servers feature-gates";
const PROBES: &str = "health-probe-bind-address metrics-bind-address";
const ELECTION: &str = "leader-elect leader-elect-resource-namespace";
const ESTIMATOR: &str =
    "scheduler-estimator-ca-file scheduler-estimator-cert-file scheduler-estimator-key-file";

/// Each is separated by spaces.
fn defined(program: Program) -> &'static [&'static str] {
    match program {
        Program::AggregatedApiServer | Program::Search => &[COMMON, SERVER, STORAGE],
        Program::MetricsAdapter => &[COMMON, SERVER, "metrics-bind-address"],
        Program::Webhook => &[COMMON, PROBES, "bind-address cert-dir feature-gates secure-port"],
        Program::ControllerManager => {
            &[COMMON, PROBES, ELECTION, "cluster-status-update-frequency controllers feature-gates"]
        }
        Program::Scheduler => {
            &[COMMON, PROBES, ELECTION, ESTIMATOR, "enable-scheduler-estimator feature-gates"]
        }
        Program::Descheduler => &[COMMON, PROBES, ELECTION, ESTIMATOR],
    }
}

pub struct Flags(BTreeMap<String, String>);

impl Flags {
    /// Takes only the form `--name=value`.
    pub fn parse(program: Program, args: impl Iterator<Item = String>) -> Result<Self> {
        let mut flags = BTreeMap::new();
        for arg in args {
            let flag = arg.strip_prefix("--").and_then(|flag| flag.split_once('='));
            let (name, value) = flag.with_context(|| format!("{arg:?} is not --name=value"))?;
            let mut known = defined(program).iter().flat_map(|names| names.split(' '));
            ensure!(known.any(|known| known == name), "unknown flag: --{name}");
            flags.insert(name.into(), value.into());
        }
        Ok(Self(flags))
    }

    pub fn get(&self, name: &str) -> Result<&str> {
        self.optional(name).with_context(|| format!("--{name} is needed"))
    }

    pub fn optional(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    /// Where it serves TLS.
    pub fn secure_address(&self, default_port: &str) -> Result<String> {
        Ok(format!("{}:{}", self.get("bind-address")?, self.optional("secure-port").unwrap_or(default_port)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flag_of_another_program_is_refused() {
        let parse = |program| Flags::parse(program, ["--cert-dir=/certs".to_owned()].into_iter());

        assert_eq!(parse(Program::Webhook).unwrap().optional("cert-dir"), Some("/certs"));
        assert_eq!(parse(Program::Scheduler).err().unwrap().to_string(), "unknown flag: --cert-dir");
    }
}
