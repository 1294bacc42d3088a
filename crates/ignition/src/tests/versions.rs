use super::*;

fn warnings(document: Value) -> Vec<String> {
    parse(&document).unwrap().warnings.iter().map(ToString::to_string).collect()
}

#[test]
fn every_accepted_version_means_the_same() {
    let document = json!({
        "storage": {"files": [{"filesystem": "root", "path": "/a", "mode": 420, "contents": {"source": "data:,a"}}]},
        "systemd": {"units": [{"name": "a.service", "enabled": true}]},
    });
    let lifted = json!({
        "ignition": {"version": "3.5.0"},
        "storage": {"files": [{"path": "/a", "mode": 420, "overwrite": true, "contents": {"source": "data:,a"}}]},
        "systemd": document["systemd"],
    });

    for version in ["2.1.0", "2.2.0", "3.0.0", "3.1.0", "3.2.0", "3.3.0", "3.4.0", "3.5.0"] {
        assert_eq!(merged(&[versioned(version, document.clone())]).unwrap(), lifted, "{version}");
    }
}

#[test]
fn version_2_tolerates_duplicates() {
    let document = json!({
        "storage": {"files": [
            {"filesystem": "root", "path": "/a", "mode": 0o600, "contents": {"source": "data:,first"}},
            {"filesystem": "root", "path": "/a"},
        ]},
        "systemd": {"units": [
            {"name": "a.service", "contents": "[A]", "dropins": [{"name": "1.conf", "contents": "[B]"}]},
            {"name": "a.service", "enable": true, "mask": false, "dropins": [{"name": "2.conf", "contents": "[C]"}]},
        ]},
        "passwd": {"users": [
            {"name": "core", "sshAuthorizedKeys": ["a", "b"]},
            {"name": "core", "sshAuthorizedKeys": ["b", "c"]},
        ]},
    });

    assert_eq!(
        merged(&[versioned("2.2.0", document)]).unwrap(),
        json!({
            "ignition": {"version": "3.5.0"},
            "storage": {"files": [{"path": "/a", "overwrite": true, "contents": {"source": "data:,"}}]},
            "systemd": {"units": [{"name": "a.service", "enabled": true, "dropins": [
                {"name": "1.conf", "contents": "[B]"},
                {"name": "2.conf", "contents": "[C]"},
            ]}]},
            "passwd": {"users": [{"name": "core", "sshAuthorizedKeys": ["a", "b", "c"]}]},
        })
    );
}

#[test]
fn an_absent_mode_is_zero_in_version_2_1_alone() {
    let document = json!({"storage": {"files": [{"filesystem": "root", "path": "/a"}]}});
    let mode = |version| resolve(&[versioned(version, document.clone())]).unwrap().files["/a"].mode;

    assert_eq!((mode("2.1.0"), mode("2.2.0")), (0, 0o644));
}

#[test]
fn dropped_keys_are_named() {
    let document = json!({
        "kernelArguments": {"shouldExist": ["quiet"]},
        "storage": {"files": [{"path": "/a", "contents": {"inline": "text"}}]},
    });

    assert_eq!(
        warnings(versioned("3.2.0", document)),
        [
            r#"spec.config.storage.files["/a"].contents.inline: is not a key of this Ignition version and is ignored"#,
            "spec.config.kernelArguments: is not a key of this Ignition version and is ignored",
        ]
    );
}

#[test]
fn the_empty_sections_that_tools_write_say_nothing() {
    let document = v3(json!({
        "ignition": {"config": {"replace": {"verification": {}}}, "proxy": {}, "security": {"tls": {}}, "timeouts": {}},
        "kernelArguments": {},
        "passwd": null,
        "storage": {"disks": [], "files": null},
    }));

    assert_eq!(warnings(document.clone()), [""; 0]);
    assert_eq!(resolve(&[document]).unwrap(), Resolved::default());
}

#[test]
fn keys_match_in_any_case() {
    let unit = |key: &str| {
        resolve(&[with_unit(json!({"name": "a.service", key: [{"name": "1.conf", "contents": "[A]"}]}))])
    };

    assert_eq!(unit("dropIns").unwrap().units["a.service"].dropins.len(), 1);
    assert_eq!(unit("dropIns"), unit("dropins"));
}

#[test]
fn unit_text_may_have_comments_continued_lines_and_windows_line_ends() {
    let text =
        "\u{feff}# about\r\n[Service]\r\nExecStart=/bin/a \\\r\n; note\r\n  --flag\r\n\r\n  Empty=\r\n";
    let document = with_unit(json!({"name": r"a\x2db@.service", "contents": text}));

    assert_eq!(warnings(document.clone()), [""; 0]);
    assert_eq!(resolve(&[document]).unwrap().units[r"a\x2db@.service"].contents.as_deref().unwrap(), text);
}
