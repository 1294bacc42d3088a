use super::*;
use crate::{File, Owner, Secret};

#[test]
fn a_later_file_keeps_the_mode_and_owner_it_does_not_mention() {
    let earlier = json!({"path": "/a", "mode": 0o600, "user": {"id": 7}, "group": {"id": 7}, "contents": {"source": "data:,1"}});
    let later = json!({"path": "/a", "group": {"name": "adm"}, "contents": {"source": "data:,2"}});

    let resolved = resolve(&[with_file(earlier), with_file(later)]).unwrap();

    let (user, group) = (Owner::Id(7), Owner::Name("adm".into()));
    assert_eq!(resolved.files["/a"], File { contents: Secret(b"2".into()), mode: 0o600, user, group });
}

#[test]
fn a_later_file_without_a_source_keeps_the_contents() {
    let earlier = with_file(json!({"path": "/a", "contents": gzipped(b"kept")}));
    let later = with_file(json!({"path": "/a", "mode": 0}));

    let file = &resolve(&[earlier, later]).unwrap().files["/a"];

    assert_eq!((file.contents.as_slice(), file.mode), (&b"kept"[..], 0));
}

#[test]
fn plain_contents_do_not_inherit_the_gzip_flag_or_hash_of_an_earlier_file() {
    let mut contents = gzipped(b"old");
    contents["verification"]["hash"] = format!("sha256-{}", "0".repeat(64)).into();
    let earlier = with_file(json!({"path": "/a", "contents": contents}));
    let later = with_file(json!({"path": "/a", "contents": {"source": "data:,new"}}));

    assert_eq!(*resolve(&[earlier, later]).unwrap().files["/a"].contents, b"new");
}

#[test]
fn a_later_link_replaces_a_file_and_inherits_nothing_from_it() {
    let file =
        with_file(json!({"path": "/etc/localtime", "user": {"id": 7}, "contents": {"source": "data:,x"}}));
    let link = json!({"links": [{"path": "/etc/localtime", "target": "../usr/share/zoneinfo/UTC"}]});

    assert_eq!(merged(&[file, v3(json!({"storage": link}))]).unwrap()["storage"], link);
}

#[test]
fn units_merge_by_field_and_dropins_by_name_in_the_earlier_position() {
    let earlier = json!({"name": "a.service", "enabled": true, "mask": true, "contents": "[Unit]", "dropins": [
        {"name": "2.conf", "contents": "[A]"},
        {"name": "3.conf", "contents": "[B]"},
    ]});
    let later = json!({"name": "a.service", "mask": false, "dropins": [
        {"name": "1.conf", "contents": "[C]"},
        {"name": "3.conf"},
        {"name": "2.conf", "contents": ""},
    ]});

    assert_eq!(
        merged(&[with_unit(earlier), with_unit(later)]).unwrap()["systemd"]["units"],
        json!([{"name": "a.service", "enabled": true, "mask": false, "contents": "[Unit]", "dropins": [
            {"name": "2.conf", "contents": ""},
            {"name": "3.conf", "contents": "[B]"},
            {"name": "1.conf", "contents": "[C]"},
        ]}])
    );
}

#[test]
fn ssh_keys_are_an_ordered_union_of_lines() {
    let earlier = json!({"name": "core", "sshAuthorizedKeys": ["b", "a\n"], "passwordHash": "$6$x\n"});
    let later = json!({"name": "core", "sshAuthorizedKeys": ["c\r\nd\r\n", "a", "b"]});

    let core = resolve(&[with_user(earlier), with_user(later)]).unwrap().core;

    assert_eq!(core.ssh_keys, ["b", "a", "c", "d"]);
    assert_eq!(core.password_hash, Some(Secret("$6$x".into())));
}

#[test]
fn documents_that_are_valid_alone_can_conflict() {
    let link = v3(json!({"storage": {"links": [{"path": "/opt/a", "target": "/srv"}]}}));
    let sibling = with_file(json!({"path": "/opt/a.b", "contents": {"source": "data:,"}}));
    let below = with_file(json!({"path": "/opt/a/b/c", "contents": {"source": "data:,"}}));

    let error = resolve(&[link, sibling, below]).unwrap_err();

    assert_eq!(error.entry(), Some("/opt/a/b/c"));
    assert!(error.to_string().contains(r#"lies below spec.config.storage.links["/opt/a"]"#), "{error}");
}

#[test]
fn a_unit_defined_by_a_file_can_be_enabled() {
    let file = with_file(json!({"path": "/etc/systemd/system/a.service", "contents": {"source": "data:,"}}));

    let resolved = resolve(&[file, with_unit(json!({"name": "a.service", "enabled": true}))]).unwrap();

    assert_eq!((resolved.files.len(), resolved.units["a.service"].enabled), (1, Some(true)));
}

#[test]
fn the_entry_limit_holds_across_documents() {
    let directories = |range: std::ops::Range<usize>| {
        let entries: Value = range.map(|n| json!({"path": format!("/d/{n}")})).collect();
        v3(json!({"storage": {"directories": entries}}))
    };

    assert_eq!(resolve(&[directories(0..10_000)]).unwrap().directories.len(), 10_000);
    assert_eq!(
        resolve(&[directories(0..10_000), directories(10_000..10_001)]).unwrap_err().to_string(),
        "spec.config.storage.directories: has 10001 entries; the limit is 10000"
    );
}
