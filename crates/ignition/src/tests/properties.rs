use proptest::collection::{btree_map, vec};
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::*;

/// Documents over so few keys that they overlap all the time.
fn document() -> impl Strategy<Value = Value> {
    let contents =
        select(vec![Value::Null, json!({"source": "data:,a"}), json!({"source": "data:,b"}), gzipped(b"c")]);
    let owner = select(vec![Value::Null, json!({"id": 7}), json!({"name": "adm"})]);
    let node =
        (select(vec!["files", "files", "directories", "links"]), option::of(0..0o777), owner, contents);
    let text = || option::of(select(vec!["", "[A]", "[B]"]));
    let unit = (any::<Option<bool>>(), any::<Option<bool>>(), text(), btree_map(0..2, text(), 0..3));

    (btree_map(0..4, node, 0..4), btree_map(0..2, unit, 0..3), vec("[a-c]", 0..3)).prop_map(|(nodes, units, keys)| {
        let mut storage = json!({"files": [], "directories": [], "links": []});
        for (n, (list, mode, user, contents)) in nodes {
            let node = json!({"path": format!("/{n}"), "mode": mode, "user": user, "contents": contents, "target": "/t"});
            storage[list].as_array_mut().unwrap().push(node);
        }
        let units = units.into_iter().map(|(n, (enabled, mask, text, dropins))| {
            let dropins = dropins.into_iter().map(|(n, text)| json!({"name": format!("{n}.conf"), "contents": text}));
            let dropins: Value = dropins.collect();
            json!({"name": format!("{n}.service"), "enabled": enabled, "mask": mask, "contents": text, "dropins": dropins})
        });
        let users = (!keys.is_empty()).then(|| json!([{"name": "core", "sshAuthorizedKeys": keys}]));
        v3(json!({"storage": storage, "systemd": {"units": units.collect::<Value>()}, "passwd": {"users": users}}))
    })
}

fn fold(documents: &[Value]) -> Config {
    documents.iter().fold(Config::default(), |mut config, document| {
        config.merge(parse(document).unwrap().config);
        config
    })
}

/// The JSON pointer of every value in a document.
fn pointers(value: &Value, at: String, all: &mut Vec<String>) {
    match value {
        Value::Object(fields) => {
            fields.iter().for_each(|(key, value)| pointers(value, format!("{at}/{key}"), all))
        }
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(n, item)| pointers(item, format!("{at}/{n}"), all))
        }
        _ => {}
    }
    all.push(at);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn the_output_reads_back_unchanged_and_without_warnings(documents in vec(document(), 0..4)) {
        let config = fold(&documents);
        let read_back = parse(&config.to_json()).unwrap();
        prop_assert_eq!(read_back.config, config);
        prop_assert_eq!(read_back.warnings, []);
    }

    #[test]
    fn repeating_the_last_document_changes_nothing(earlier in document(), last in document()) {
        prop_assert_eq!(merged(&[earlier.clone(), last.clone(), last.clone()]), merged(&[earlier, last]));
    }

    #[test]
    fn a_merge_deletes_nothing(earlier in document(), later in document()) {
        let (before, after) = (fold(std::slice::from_ref(&earlier)), fold(&[earlier, later]));
        prop_assert!(before.nodes.keys().chain(before.units.keys()).all(|key| after.declares(key)));
        let keys = |config: Config| config.core.unwrap_or_default().ssh_keys.into_iter().collect::<Vec<_>>();
        prop_assert!(keys(after).starts_with(&keys(before)));
    }

    #[test]
    fn a_file_holds_what_the_last_source_decodes_to(documents in vec(document(), 1..4)) {
        let last = documents.last().unwrap();
        let Ok(resolved) = resolve(&documents) else { return Err(TestCaseError::reject("a file has no source")) };
        for file in last["storage"]["files"].as_array().unwrap().iter().filter(|file| !file["contents"].is_null()) {
            let path = file["path"].as_str().unwrap();
            prop_assert_eq!(&resolved.files[path].contents, &resolve(&[with_file(file.clone())]).unwrap().files[path].contents);
        }
    }

    #[test]
    fn the_digest_follows_the_bytes_and_not_their_encoding(bytes in vec(any::<u8>(), 0..64)) {
        let digest = |contents| resolve(&[with_file(json!({"path": "/a", "contents": contents}))]).unwrap().digest();
        let escaped = percent_encoding::percent_encode(&bytes, percent_encoding::NON_ALPHANUMERIC);
        let expected = digest(json!({"source": base64_url(&bytes)}));
        prop_assert_eq!(&digest(gzipped(&bytes)), &expected);
        prop_assert_eq!(&digest(json!({"source": format!("data:,{escaped}")})), &expected);
        prop_assert_ne!(&digest(json!({"source": format!("data:,{escaped}x")})), &expected);
    }

    #[test]
    fn any_wrong_value_is_accepted_or_refused_by_field(
        mut document in document(),
        place in any::<prop::sample::Index>(),
        wrong in select(vec![json!(null), json!(-1), json!("é/.."), json!([[]]), json!({"é": 1}), json!(true)]),
    ) {
        let mut all = Vec::new();
        pointers(&document, String::new(), &mut all);
        *document.pointer_mut(place.get::<String>(&all)).unwrap() = wrong;
        if let Err(error) = resolve(&[document]) {
            prop_assert!(error.field().starts_with("spec.config"));
        }
    }
}
