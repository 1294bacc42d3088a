//! Which changes drain, reboot or restart.

use serde_json::{Value, json};

use super::configs::{Rendered, rendered};
use crate::disruption::{Policy, forecast};

fn cost(policy: Value, from: &Rendered, to: &Rendered) -> String {
    let policy = Policy::with(&serde_json::from_value(policy).unwrap());
    forecast(&from.resolve(), &to.resolve(), &policy)
        .unwrap()
        .map_or("no change".into(), |cost| cost.to_string())
}

fn files(paths: &[&str]) -> Rendered {
    paths.iter().fold(rendered("a"), |config, path| config.file(path, "x"))
}

#[test]
fn the_defaults_need_no_object() {
    let drop_in = json!([{"name": "10.conf", "contents": "[Service]\n"}]);
    let cases = [
        (files(&[]), "no change"),
        (files(&["/etc/motd"]), "drain, reboot"),
        (files(&["/var/lib/kubelet/config.json"]), "no disruption"),
        (files(&["/var/lib/kubelet/config.json.old"]), "drain, reboot"),
        (files(&["/etc/containerd/certs.d/example.com/hosts.toml"]), "no disruption"),
        (files(&["/etc/containerd/config.toml", "/etc/containerd/certs.d/x"]), "restart containerd.service"),
        (
            files(&["/etc/kubernetes/kubelet.conf.d/1.conf", "/etc/kubernetes/kubelet.conf.d/2.conf"]),
            "restart kubelet.service",
        ),
        (files(&["/etc/containers/policy.json", "/etc/motd"]), "drain, reboot"),
        (files(&[]).keys(&["ssh-ed25519 KEY"]), "no disruption"),
        (files(&[]).kernel_arguments("quiet"), "drain, reboot"),
        (
            files(&[]).unit(json!({"name": "kubelet.service", "dropins": drop_in})),
            "reload systemd, restart kubelet.service",
        ),
        (
            files(&[]).unit(json!({"name": "kubelet.service", "dropins": drop_in, "enabled": false})),
            "drain, reboot",
        ),
        (files(&[]).unit(json!({"name": "cron.service", "dropins": drop_in})), "drain, reboot"),
    ];
    for (config, expected) in cases {
        assert_eq!(cost(json!({}), &files(&[]), &config), expected, "adding {config:?}");
        assert_eq!(cost(json!({}), &config, &files(&[])), expected, "removing {config:?}");
    }
}

#[test]
fn the_clusters_entries_are_laid_over_the_defaults() {
    let policy = json!({
        "files": [
            {"path": "/etc/app/", "actions": [{"type": "Drain"}, {"type": "Reload", "reload": {"serviceName": "app.service"}}]},
            {"path": "/etc/app/cache", "actions": [{"type": "None"}]},
            {"path": "/etc/containerd", "actions": [{"type": "Reboot"}]},
            {"path": "/etc/future", "actions": [{"type": "Kexec"}]},
            {"path": "", "actions": [{"type": "None"}]},
        ],
        "units": [{"name": "app.service", "actions": [{"type": "DaemonReload"}]}],
        "sshkey": {"actions": [{"type": "Restart", "restart": {"serviceName": "ssh.service"}}]},
    });
    let everything = files(&["/etc/app/a"]).service("app.service", "x.target").keys(&["ssh-ed25519 KEY"]);
    let cases = [
        (everything, "drain, reload systemd, reload app.service, restart ssh.service"),
        (files(&["/etc/app/cache/a"]), "no disruption"),
        (files(&["/etc/application"]), "drain, reboot"),
        (files(&["/etc/containerd/config.toml"]), "drain, reboot"),
        (files(&["/etc/containerd/certs.d/x"]), "no disruption"),
        (files(&["/etc/future"]), "drain, reboot"),
    ];
    for (config, expected) in cases {
        assert_eq!(cost(policy.clone(), &files(&[]), &config), expected, "{config:?}");
    }
}

#[test]
fn systemd_reloads_first_and_each_action_runs_once() {
    let restart = |name| json!({"type": "Restart", "restart": {"serviceName": name}});
    let policy = json!({
        "files": [{"path": "/etc/b", "actions": [restart("b.service")]}],
        "units": [{"name": "b.service", "actions": [{"type": "DaemonReload"}, restart("b.service")]}],
    });
    let cases = [
        (files(&["/etc/b"]).service("b.service", "x.target"), "reload systemd, restart b.service"),
        (
            files(&["/etc/kubernetes/kubelet.conf.d/1.conf", "/etc/systemd/system/kubelet.service.d/1.conf"]),
            "reload systemd, restart kubelet.service",
        ),
    ];
    for (config, expected) in cases {
        assert_eq!(cost(policy.clone(), &files(&[]), &config), expected);
    }
}

#[test]
fn the_same_bytes_in_another_encoding_are_no_change() {
    let encoded = json!({"path": "/etc/motd", "mode": 420, "contents": {"source": "data:;base64,eA=="}});

    assert_eq!(
        cost(json!({}), &files(&["/etc/motd"]), &rendered("b").with("storage", "files", encoded)),
        "no change"
    );
}

#[test]
fn registries_are_drained_for_unless_the_change_only_adds() {
    let base = "unqualified-search-registries = ['a']\n[[registry]]\nlocation = 'r'\n";
    let mirror =
        |kind: &str| format!("{base}[[registry.mirror]]\nlocation = 'm'\npull-from-mirror = '{kind}'\n");
    let config = |text: &str| rendered("a").file("/etc/containers/registries.conf", text);
    let cases = [
        (base.to_owned(), base.replace("'a'", "'a', 'b'"), false),
        (base.to_owned(), base.replace("'a'", "'b', 'a'"), true),
        (base.to_owned(), mirror("digest-only"), false),
        (base.to_owned(), mirror("tag-only"), true),
        (mirror("digest-only"), base.to_owned(), true),
        (base.to_owned(), format!("{base}blocked = true\n"), true),
        (base.to_owned(), format!("{base}[[registry]]\nprefix = 'x'\nlocation = 'y'\n"), true),
        (base.to_owned(), format!("{base}[[registry]]\nlocation = 'r'\n"), true),
        (base.to_owned(), "not TOML".to_owned(), true),
    ];
    for (old, new, drains) in cases {
        let expected = if drains { "drain, reload crio.service" } else { "reload crio.service" };
        assert_eq!(cost(json!({}), &config(&old), &config(&new)), expected, "{new}");
    }
}
