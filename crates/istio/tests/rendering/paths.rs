//! Properties of the overlay path language.

use proptest::{collection::vec, prelude::*, test_runner::RngSeed};
use serde_json::json;
use windlass_istio::render::{
    overlay::{Outcome, edit},
    path::{Path, PathError, Step},
};

use super::*;

fn seeded() -> ProptestConfig {
    ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        "[a-zé/:.-]{1,8}".prop_map(Step::Key),
        any::<usize>().prop_map(Step::Index),
        Just(Step::Append),
        r"[a-z]{0,4}:([a-z/.]|\\\.|\\:){1,6}".prop_map(Step::Select),
    ]
}

fn tree() -> impl Strategy<Value = Value> {
    let leaf =
        prop_oneof![Just(Value::Null), (0..3).prop_map(Value::from), "[ab]{0,2}".prop_map(Value::from)];
    leaf.prop_recursive(4, 24, 3, |inner| {
        prop_oneof![
            vec(inner.clone(), 0..3).prop_map(Value::from),
            vec(("[ab]", inner), 0..3).prop_map(Value::from_iter)
        ]
    })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_text_is_parsed_or_refused_and_any_path_applied_or_refused(
        text in prop_oneof![r"([ab01é\[\]\\:.(*-]|\[-1\]|\[a:[ab0]\]|\.){0,12}", ".{0,40}"],
        mut object in tree(),
        value in proptest::option::of(prop_oneof![tree(), "[ab: \n\\[{-]{0,8}".prop_map(Value::from)]),
    ) {
        if let Ok(path) = text.parse::<Path>() {
            prop_assert!(!path.0.is_empty());
            if let Err(message) = edit(&mut object, &path, value.as_ref()) {
                prop_assert!(path.0.iter().any(|step| message.starts_with(&step.to_string())), "{}", message);
            }
        }
    }

    #[test]
    fn a_path_reads_back_as_it_is_written_with_or_without_the_optional_dots(steps in vec(step(), 1..8)) {
        let path = Path(steps);
        let tight: String = path.0.iter().enumerate().map(|(at, step)| {
            let follows_key = at > 0 && matches!(path.0[at - 1], Step::Key(_));
            if follows_key && !matches!(step, Step::Key(_)) { step.to_string() } else { format!(".{step}") }
        }).collect();

        for text in [path.to_string(), tight + "."] {
            prop_assert_eq!(text.parse(), Ok(path.clone()), "{}", text);
        }
    }

    #[test]
    fn what_is_set_under_keys_is_found_there_and_deleted_once(keys in vec("[a-z./]{1,4}", 1..6), number: i32) {
        let text = keys.iter().map(|key| key.replace('.', r"\.")).collect::<Vec<_>>().join(".");
        let (path, mut object) = (text.parse().unwrap(), json!({"KEPT": 1}));

        edit(&mut object, &path, Some(&json!(number))).unwrap();

        prop_assert_eq!(keys.iter().fold(&object, |parent, key| &parent[key]), number);
        prop_assert_eq!(edit(&mut object, &path, None), Ok(Outcome::Changed));
        prop_assert_eq!(edit(&mut object, &path, None), Ok(Outcome::Unchanged));
        prop_assert_eq!(&object["KEPT"], 1);
    }

    #[test]
    fn a_selection_changes_the_first_match_and_nothing_else(names in vec("[abc]", 0..6), wanted in "[abc]") {
        let mut object = json!({"list": names.iter().map(|name| json!({"name": name})).collect::<Value>()});
        let mut expected = object.clone();

        let outcome = edit(&mut object, &format!("list[name:{wanted}].seen").parse().unwrap(), Some(&json!(true)));

        let first = names.iter().position(|name| *name == wanted);
        first.into_iter().for_each(|at| expected["list"][at]["seen"] = json!(true));
        prop_assert_eq!((outcome.is_ok(), object), (first.is_some(), expected));
    }
}

#[test]
fn what_is_no_path_is_refused() {
    for (text, error) in [
        (" .. ", PathError::Empty),
        ("a.[]", PathError::EmptyBrackets),
        ("a.[name:b", PathError::Unclosed("[name:b".into())),
        ("a.[0]b", PathError::Unclosed("[0]b".into())),
        (&"a.".repeat(33), PathError::TooLong),
        (&"a".repeat(1025), PathError::TooLong),
    ] {
        assert_eq!(text.parse::<Path>(), Err(error));
    }
}
