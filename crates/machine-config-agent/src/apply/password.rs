//! The account's password hash, which travels on standard input and never on a command line.

use crate::error::Result;
use crate::host::Host;

/// Matches no password. `!` would also make some SSH servers refuse the account's keys.
const LOCKED: &str = "*";

/// Sets the hash. No hash locks the password: an empty one would let anyone in.
pub fn apply(host: &Host, account: &str, hash: Option<&str>) -> Result<()> {
    let hash = hash.filter(|hash| !hash.is_empty()).unwrap_or(LOCKED);
    match host.password_hash(account)? {
        Some(present) if present == hash => Ok(()),
        None if hash == LOCKED => Ok(()),
        _ => host
            .run_with_input(&["chpasswd", "--encrypted"], format!("{account}:{hash}\n").as_bytes())
            .map(drop),
    }
}
