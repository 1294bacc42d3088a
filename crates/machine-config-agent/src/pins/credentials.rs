//! Finds an image's credentials in the kubelet's pull secret.

use std::collections::BTreeMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::Deserialize;

use super::cri::Credentials;
use crate::error::{Error, Result};

pub const PULL_SECRET: &str = "/var/lib/kubelet/config.json";

#[derive(Deserialize)]
struct PullSecret {
    #[serde(default)]
    auths: BTreeMap<String, Login>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Login {
    auth: String,
    username: String,
    password: String,
    identitytoken: String,
}

/// Those of the longest scope that covers it.
pub fn find(pull_secret: &[u8], image: &str) -> Result<Option<Credentials>> {
    // The parser's own words may quote a password.
    let damaged = |cause: String| Error::Record { path: PULL_SECRET, cause };
    let secret: PullSecret = serde_json::from_slice(pull_secret)
        .map_err(|error| damaged(format!("it is no Docker config, from line {}", error.line())))?;
    let fitting = secret.auths.into_iter().filter(|(key, _)| covers(scope(key), image));
    let Some((key, mut login)) = fitting.max_by_key(|(key, _)| scope(key).len()) else { return Ok(None) };
    if !login.auth.is_empty() {
        let pair = BASE64_STANDARD.decode(&login.auth).ok().and_then(|pair| String::from_utf8(pair).ok());
        let pair = pair.as_deref().and_then(|pair| pair.split_once(':'));
        let (username, password) =
            pair.ok_or_else(|| damaged(format!("the auth of {key} is not user:password in base64")))?;
        (login.username, login.password) = (username.into(), password.into());
    }
    Ok(Some(Credentials {
        username: login.username,
        password: login.password,
        identity_token: login.identitytoken,
    }))
}

fn scope(key: &str) -> &str {
    let bare = key.split_once("://").map_or(key, |(_, rest)| rest).trim_end_matches('/');
    match bare.strip_suffix("/v1").or(bare.strip_suffix("/v2")).unwrap_or(bare) {
        "index.docker.io" => "docker.io",
        scope => scope,
    }
}

/// As for the kubelet, a `*` stands for one label of the host.
fn covers(scope: &str, image: &str) -> bool {
    let repository = image.split('@').next().unwrap_or_default();
    let [(hosts, prefix), (host, path)] =
        [scope, repository].map(|it| it.split_once('/').unwrap_or((it, "")));
    hosts.split('.').count() == host.split('.').count()
        && hosts.split('.').zip(host.split('.')).all(|(wanted, label)| wanted == "*" || wanted == label)
        && std::path::Path::new(path).starts_with(prefix)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_scope_wins_and_none_reaches_a_host_or_path_that_only_begins_alike() {
        let secret = br#"{"auths": {
            "https://index.docker.io/v1/": {"auth": "aHViOmE6Yg=="},
            "example.test": {"username": "all"}, "example.test/team": {"username": "team"},
            "*.cloud.test": {"username": "cloud"}
        }}"#;
        for (repository, user) in [
            ("docker.io/library/a", Some("hub")),
            ("example.test/team/a", Some("team")),
            ("example.test/teammate/a", Some("all")),
            ("example.test:5000/a", None),
            ("example.test.other/a", None),
            ("eu.cloud.test/a", Some("cloud")),
            ("a.eu.cloud.test/a", None),
        ] {
            let found = find(secret, &format!("{repository}@sha256:1")).unwrap();

            assert_eq!(found.map(|it| it.username).as_deref(), user, "{repository}");
        }
        assert_eq!(find(secret, "docker.io/a@sha256:1").unwrap().unwrap().password, "a:b");
    }

    #[test]
    fn a_damaged_secret_is_not_quoted() {
        let error = find(br#"{"auths": "hunter2"}"#, "a/b").unwrap_err().to_string();

        assert!(error.contains("line 1") && !error.contains("hunter2"), "{error}");
    }
}
