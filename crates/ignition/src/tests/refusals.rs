use super::*;
use crate::Os;

#[track_caller]
fn refusal(document: Value, field: &str) -> Error {
    let error = resolve(&[document]).expect_err(field);
    assert_eq!(error.field().replace('"', ""), format!("spec.config.{field}"), "{error}");
    error
}

#[track_caller]
fn invalid(document: Value, field: &str) {
    assert!(!refusal(document, field).is_unsupported());
}

#[track_caller]
fn unsupported(document: Value, field: &str) {
    assert!(refusal(document, field).is_unsupported());
}

fn file(path: &str) -> Value {
    json!({"path": path, "contents": {"source": "data:,"}})
}

fn file_with(key: &str, value: Value) -> Value {
    let mut file = file("/a");
    file[key] = value;
    with_file(file)
}

fn storage(storage: Value) -> Value {
    v3(json!({"storage": storage}))
}

#[test]
fn unknown_and_missing_versions_are_invalid() {
    for version in ["2.0.0", "2.3.0", "3.6.0", "3.4", "3.5.0-experimental", ""] {
        invalid(versioned(version, json!({})), "ignition.version");
    }
    invalid(json!({}), "ignition.version");
    invalid(json!({"ignition": {"version": 3.4}}), "ignition.version");
}

#[test]
fn unclean_paths_are_invalid() {
    for path in ["etc/a", "/", "/etc/", "/etc//a", "/etc/./a", "/etc/../a", "/..", "/a\n", "/a\0"] {
        invalid(with_file(file(path)), &format!("storage.files[{}].path", path.escape_debug()));
    }
    invalid(with_file(file("")), "storage.files[0].path");
    let too_long = resolve(&[with_file(file(&"/a".repeat(100_000)))]).unwrap_err().to_string();
    assert!(too_long.contains("is longer than 4095 bytes") && too_long.len() < 300, "{too_long}");
}

#[test]
fn bad_file_attributes_are_invalid() {
    for mode in [json!(644), json!(-1), json!("0644"), json!(4.2)] {
        invalid(file_with("mode", mode), "storage.files[/a].mode");
    }
    invalid(file_with("user", json!({"id": 1, "name": "a"})), "storage.files[/a].user");
    invalid(file_with("group", json!({"id": u32::MAX})), "storage.files[/a].group.id");
    invalid(file_with("user", json!({"name": "a:b"})), "storage.files[/a].user.name");
    invalid(file_with("contents", json!({"compression": "xz"})), "storage.files[/a].contents.compression");
    invalid(
        file_with("contents", json!({"verification": {"hash": "md5-00"}})),
        "storage.files[/a].contents.verification.hash",
    );
    invalid(file_with("Path", json!("/b")), "storage.files[0].path");
}

#[test]
fn a_file_needs_a_source_by_the_end_of_the_merge() {
    invalid(file_with("contents", json!({"inline": "text"})), "storage.files[/a].contents.source");
    assert!(parse(&with_file(json!({"path": "/a", "overwrite": true}))).is_err());
}

#[test]
fn nothing_is_declared_twice_in_one_document() {
    let (unit, dropin, core) =
        (json!({"name": "a.service"}), json!({"name": "a.conf"}), json!({"name": "core"}));

    invalid(storage(json!({"files": [file("/a"), file("/a")]})), "storage.files[/a].path");
    invalid(
        storage(json!({"files": [file("/a")], "directories": [{"path": "/a"}]})),
        "storage.directories[/a].path",
    );
    invalid(v3(json!({"systemd": {"units": [unit, unit]}})), "systemd.units[a.service].name");
    invalid(v3(json!({"passwd": {"users": [core, core]}})), "passwd.users[core].name");
    invalid(
        with_unit(json!({"name": "a.service", "dropins": [dropin, dropin]})),
        "systemd.units[a.service].dropins[a.conf].name",
    );
}

#[test]
fn entries_must_fit_into_one_tree() {
    invalid(storage(json!({"files": [file("/a"), file("/a/b")]})), "storage.files[/a/b].path");
    invalid(storage(json!({"links": [{"path": "/a"}]})), "storage.links[/a].target");
    invalid(
        storage(json!({"links": [{"path": "/a", "target": "b", "hard": true}]})),
        "storage.links[/a].target",
    );
    invalid(
        storage(
            json!({"directories": [{"path": "/b"}], "links": [{"path": "/a", "target": "/b", "hard": true}]}),
        ),
        "storage.links[/a].target",
    );
    for path in ["/etc/systemd/system/a.service", "/etc/systemd/system/a.service.d/a.conf"] {
        let mut document = with_file(file(path));
        let dropins = json!([{"name": "a.conf", "contents": "[A]"}]);
        document["systemd"]["units"] = json!([{"name": "a.service", "contents": "[A]", "dropins": dropins}]);
        invalid(document, &format!("storage.files[{path}].path"));
    }
}

#[test]
fn bad_units_are_invalid() {
    for name in ["a", "a.conf", ".service", "../a.service", "a b.service", "*.service"] {
        invalid(with_unit(json!({"name": name})), &format!("systemd.units[{name}].name"));
    }
    for name in ["a", "../a.conf"] {
        let unit = json!({"name": "a.service", "dropins": [{"name": name}]});
        invalid(with_unit(unit), &format!("systemd.units[a.service].dropins[{name}].name"));
    }
    for text in ["[Unit", "[Unit] x", "[Unit]\nno assignment"] {
        invalid(
            with_unit(json!({"name": "a.service", "contents": text})),
            "systemd.units[a.service].contents",
        );
    }
}

#[test]
fn what_only_a_first_boot_can_do_is_unsupported() {
    for list in ["disks", "filesystems", "raid", "luks"] {
        unsupported(storage(json!({list: [{"device": "/dev/vdb"}]})), &format!("storage.{list}"));
    }
    unsupported(v3(json!({"passwd": {"groups": [{"name": "a"}]}})), "passwd.groups");
    unsupported(v3(json!({"kernelArguments": {"shouldExist": ["a"]}})), "kernelArguments");
    unsupported(
        v3(json!({"ignition": {"config": {"merge": [{"source": "data:,"}]}}})),
        "ignition.config.merge",
    );
    unsupported(file_with("append", json!([{"source": "data:,a"}])), "storage.files[/a].append");
    unsupported(
        file_with("contents", json!({"source": "https://example.com/a"})),
        "storage.files[/a].contents.source",
    );

    let v2 = |document| versioned("2.2.0", document);
    unsupported(v2(json!({"networkd": {"units": [{"name": "a.network"}]}})), "networkd.units");
    unsupported(v2(file_with("filesystem", json!("boot"))), "storage.files[/a].filesystem");
    unsupported(v2(file_with("append", json!(true))), "storage.files[/a].append");
}

#[test]
fn only_the_keys_and_password_of_core_are_supported() {
    unsupported(with_user(json!({"name": "root", "sshAuthorizedKeys": ["a"]})), "passwd.users[root].name");
    unsupported(with_user(json!({"name": "core"})), "passwd.users[core]");
    unsupported(with_user(json!({"name": "core", "uid": 0})), "passwd.users[core].uid");
    unsupported(with_user(json!({"name": "core", "shouldExist": false})), "passwd.users[core].shouldExist");
    invalid(
        with_user(json!({"name": "core", "passwordHash": "x\nroot:y"})),
        "passwd.users[core].passwordHash",
    );
}

#[test]
fn the_agents_own_paths_cannot_be_declared_or_redirected() {
    for path in [
        "/etc/machine-config-daemon",
        "/etc/machine-config-daemon/currentconfig",
        "/etc/machine-config-daemon/orig/etc/a.mcdorig",
        "/run/machine-config-daemon-force",
    ] {
        unsupported(with_file(file(path)), &format!("storage.files[{path}].path"));
    }
    let directory = "/etc/machine-config-daemon/noorig";
    unsupported(
        storage(json!({"directories": [{"path": directory}]})),
        &format!("storage.directories[{directory}].path"),
    );
    let watchdog = "windlass-machine-config-watchdog.service";
    unsupported(
        with_unit(json!({"name": watchdog, "enabled": false})),
        &format!("systemd.units[{watchdog}]"),
    );
    unsupported(with_unit(json!({"name": "opt.mount", "contents": "[Mount]\n"})), "systemd.units[opt.mount]");

    let beside = with_file(file("/etc/machine-config-daemon/no-reboot/containers-gpg.pub"));
    assert_eq!(resolve(&[beside]).unwrap().files.len(), 1);
}

#[test]
fn os_fields_are_checked_and_need_more_than_a_plain_host() {
    let os = |spec| Os::from_spec(&serde_json::from_value(spec).unwrap());

    assert_eq!(os(json!({"kernelType": "rt"})).unwrap_err().field(), "spec.kernelType");
    assert_eq!(os(json!({"extensions": ["vim"]})).unwrap_err().field(), r#"spec.extensions["vim"]"#);
    assert!(os(json!({"kernelType": "realtime", "extensions": ["kernel-devel"]})).is_err());
    assert_eq!(os(json!({"kernelType": "default"})).unwrap().check_plain_host(), Ok(()));
    for (field, value) in [
        ("osImageURL", json!("a")),
        ("baseOSExtensionsContainerImage", json!("a")),
        ("kernelType", json!("realtime")),
        ("extensions", json!(["wasm"])),
        ("fips", json!(true)),
    ] {
        let error = os(json!({field: value})).unwrap().check_plain_host().unwrap_err();
        assert_eq!((error.field(), error.is_unsupported()), (format!("spec.{field}").as_str(), true));
    }
}
