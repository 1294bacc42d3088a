//! The host's local accounts, read from its files so that no directory service is needed.

use std::path::PathBuf;

use super::Host;
use crate::error::{Error, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Account {
    pub uid: u32,
    pub gid: u32,
    pub home: PathBuf,
}

impl Host {
    pub fn account(&self, name: &str) -> Result<Account> {
        let account = |fields: Vec<String>| {
            let [_, _, uid, gid, _, home, ..] = &fields[..] else { return None };
            Some(Account { uid: uid.parse().ok()?, gid: gid.parse().ok()?, home: home.into() })
        };
        let found = self.row("/etc/passwd", name)?.and_then(account);
        found.ok_or_else(|| Error::Refused(format!("the host has no account {name:?} in /etc/passwd")))
    }

    pub fn group_id(&self, name: &str) -> Result<u32> {
        let found = self.row("/etc/group", name)?.and_then(|fields| fields.get(2)?.parse().ok());
        found.ok_or_else(|| Error::Refused(format!("the host has no group {name:?} in /etc/group")))
    }

    /// A host without shadow passwords keeps it in `/etc/passwd`.
    pub fn password_hash(&self, account: &str) -> Result<Option<String>> {
        let row = self.row("/etc/shadow", account)?.or(self.row("/etc/passwd", account)?);
        Ok(row.and_then(|fields| fields.into_iter().nth(1)))
    }

    fn row(&self, table: &str, name: &str) -> Result<Option<Vec<String>>> {
        let table = self.read(table)?.unwrap_or_default();
        let table = String::from_utf8_lossy(&table);
        let row = table.lines().find(|row| row.split(':').next() == Some(name));
        Ok(row.map(|row| row.split(':').map(str::to_owned).collect()))
    }
}
