//! The `passwd` section. Accounts belong to the host: a config sets only the keys and password of one.

use super::{FIRST_BOOT_ONLY, Reader, Version};
use crate::Secret;
use crate::config::{CORE, User};
use crate::error::Error;

const ACCOUNT_SETTINGS: [&str; 11] = [
    "create",
    "gecos",
    "groups",
    "homeDir",
    "noCreateHome",
    "noLogInit",
    "noUserGroup",
    "primaryGroup",
    "shell",
    "system",
    "uid",
];

const KEYS_AND_PASSWORD_ONLY: &str = "only sshAuthorizedKeys and passwordHash can be set on a running node";

pub fn read(mut passwd: Reader, version: Version) -> Result<Option<User>, Error> {
    passwd.refuse(&["groups"], FIRST_BOOT_ONLY)?;
    let mut core = None::<User>;
    passwd.each("users", "name", |name, entry| {
        if name != CORE {
            let cause = "must be core, which stands for the account that the agent is set to manage";
            return Err(entry.field.child("name").unsupported(cause));
        }
        if core.is_some() && !version.is_2() {
            return Err(entry.field.child("name").invalid("is declared twice"));
        }
        core.get_or_insert_default().merge(user(entry, version)?);
        Ok(())
    })?;
    Ok(core)
}

fn user(entry: &mut Reader, version: Version) -> Result<User, Error> {
    entry.refuse(&ACCOUNT_SETTINGS, KEYS_AND_PASSWORD_ONLY)?;
    if version >= Version(3, 2) && entry.boolean("shouldExist")? == Some(false) {
        return Err(entry.field.child("shouldExist").unsupported(KEYS_AND_PASSWORD_ONLY));
    }
    let keys = entry.strings("sshAuthorizedKeys")?;
    let is_odd = |c: char| c.is_control() && !c.is_ascii_whitespace();
    if let Some(index) = keys.iter().position(|key| key.contains(is_odd)) {
        return Err(entry.field.child("sshAuthorizedKeys").index(index).invalid("has a control character"));
    }
    // The hash becomes one field of a line in /etc/shadow.
    let hash = entry.string("passwordHash")?.map(str::trim);
    if hash.is_some_and(|hash| !hash.chars().all(|c| c.is_ascii_graphic() && c != ':')) {
        return Err(entry
            .field
            .child("passwordHash")
            .invalid("must be a crypt(3) hash, with no colon or whitespace"));
    }
    Ok(User {
        ssh_keys: keys.into_iter().map(str::to_owned).collect(),
        password_hash: hash.map(|hash| Secret(hash.to_owned())),
    })
}
