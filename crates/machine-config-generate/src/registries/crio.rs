//! The rules in the files of containers/image, which CRI-O reads.

use serde_json::{Map, json};
use windlass_machine_config_protocol::paths::{CRIO_REGISTRIES, CRIO_SEARCH_REGISTRIES};

use super::rules::{By, Rules};
use crate::files::{Files, quoted};

pub fn files(rules: &Rules) -> Files {
    let (mut files, mut text) = (Files::default(), String::new());
    let flag = |name: &str, is_set: bool| if is_set { format!("{name} = true\n") } else { String::new() };
    for scope in rules.scopes() {
        let key = if scope.is_wildcard() { "prefix" } else { "location" };
        text += &format!("\n[[registry]]\n{key} = {}\n", quoted(scope));
        text += &(flag("insecure", rules.is_insecure(scope)) + &flag("blocked", rules.is_blocked(scope)));
        for (mirror, by) in rules.mirrors_of(scope) {
            let by = if by == By::Digest { "digest-only" } else { "tag-only" };
            text += &format!(
                "\n[[registry.mirror]]\nlocation = {}\npull-from-mirror = \"{by}\"\n",
                quoted(&mirror)
            );
            text += &flag("insecure", rules.is_insecure(&mirror));
        }
    }
    if !text.is_empty() {
        files.text(CRIO_REGISTRIES, &text);
    }
    if !rules.search.is_empty() {
        let search = quoted(Vec::from_iter(rules.search.iter().map(|(scope, _)| scope)));
        files.text(
            CRIO_SEARCH_REGISTRIES,
            &format!("unqualified-search-registries = {search}\nshort-name-mode = \"\"\n"),
        );
    }
    if !rules.allowed.is_empty() || !rules.blocked.is_empty() {
        files.file("/etc/containers/policy.json", 0o644, policy(rules));
    }
    files
}

fn policy(rules: &Rules) -> String {
    let [accept, reject] = ["insecureAcceptAnything", "reject"].map(|verdict| json!([{"type": verdict}]));
    let rejected = rules.blocked.keys().map(|scope| (scope, &reject));
    let accepted = rules.allowed.keys().chain(&rules.mirrored_release).map(|scope| (scope, &accept));
    let scopes: Map<_, _> =
        rejected.chain(accepted).map(|(scope, verdict)| (scope.to_string(), verdict.clone())).collect();
    let default = if rules.allowed.is_empty() { &accept } else { &reject };
    // What is on the node already came by one of the other transports.
    let local = json!({"": accept});
    let transports = json!({"docker": scopes, "docker-daemon": local, "containers-storage": local});
    let mut policy = json!({"default": default, "transports": transports});
    policy.sort_all_objects();
    format!("{policy:#}\n")
}
