//! The rules as containerd's `hosts.toml`, of which there is one for each registry and none for a path or a wildcard.

use std::collections::BTreeSet;

use windlass_machine_config_protocol::paths::CONTAINERD_HOSTS;

use super::{
    rules::{By, Origin, Remark, Rules},
    scope::Scope,
};
use crate::files::{Files, quoted};

fn is_registry(scope: &Scope) -> bool {
    !scope.is_wildcard() && scope.path().is_empty()
}

pub fn files(rules: &Rules) -> Files {
    let mut files = Files::default();
    for registry in rules.scopes().into_iter().filter(|scope| is_registry(scope)) {
        files.text(&format!("{CONTAINERD_HOSTS}/{registry}/hosts.toml"), &hosts(rules, registry));
    }
    files
}

fn hosts(rules: &Rules, registry: &Scope) -> String {
    let mut mirrors = rules.mirrors_of(registry);
    let (is_blocked, is_insecure) = (rules.is_blocked(registry), rules.is_insecure(registry));
    // The registry itself is asked last, and only over verified HTTPS. To be asked otherwise, it must be a mirror.
    mirrors.extend((is_insecure && !is_blocked).then(|| (registry.clone(), By::Tag)));
    let mut text = String::from(if is_blocked || is_insecure { "capabilities = [\"push\"]\n" } else { "" });

    let by_tag = BTreeSet::from_iter(mirrors.iter().filter(|it| it.1 == By::Tag).map(|it| &it.0));
    let mut seen = BTreeSet::new();
    for (mirror, _) in
        mirrors.iter().filter(|(mirror, _)| seen.insert(mirror) && !(is_blocked && mirror == registry))
    {
        let host = if mirror.host() == "docker.io" { "registry-1.docker.io" } else { mirror.host() };
        let schemes: &[&str] = if rules.is_insecure(mirror) { &["https", "http"] } else { &["https"] };
        for scheme in schemes {
            let capabilities: &[&str] =
                if by_tag.contains(mirror) { &["pull", "resolve"] } else { &["pull"] };
            let url = quoted(format!("{scheme}://{host}/v2{}", mirror.path()));
            text +=
                &format!("\n[host.{url}]\ncapabilities = {}\noverride_path = true\n", quoted(capabilities));
            text += if schemes.len() > 1 && *scheme == "https" { "skip_verify = true\n" } else { "" };
        }
    }
    text
}

/// What these files cannot say.
pub fn left_out(rules: &Rules) -> Vec<Remark> {
    let mirrored =
        rules.sources.iter().flat_map(|(scope, source)| source.origins.iter().map(move |it| (scope, it)));
    let too_fine =
        mirrored.chain(&rules.blocked).chain(&rules.insecure).filter(|(scope, _)| !is_registry(scope));
    let too_fine = too_fine.map(|(scope, origin)| {
        origin.says(format!("containerd has rules only for a whole registry, which {scope} is not"))
    });
    let lacks = |origin: Option<&Origin>, what| origin.map(|it| it.says(format!("containerd has no {what}")));
    let allowed = lacks(rules.allowed.values().next(), "list of allowed registries, so it pulls from any");
    too_fine.chain(allowed).chain(lacks(rules.search.first().map(|it| &it.1), "search registries")).collect()
}
