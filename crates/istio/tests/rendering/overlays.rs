//! What an overlay does to an object.

use serde_json::json;
use windlass_istio::render::overlay::{self, Outcome};

use super::*;

const OBJECT: &str = "
    kind: Deployment
    metadata: {name: istiod, annotations: {}}
    containers:
      - {name: a, image: 'repo:1', args: [--log=info, --age, 30m], ports: [{port: 80}], env: [{name: A}]}
      - {name: b.example, image: 'http://b'}";

fn edited(path: &str, value: Option<Value>) -> Result<Value, String> {
    let mut object = yaml(OBJECT);
    let outcome = overlay::edit(&mut object, &path.parse().unwrap(), value.as_ref())?;
    assert_eq!(outcome, Outcome::Changed);
    Ok(object)
}

#[test]
fn a_value_replaces_what_the_path_leads_to() {
    for (path, place) in [
        ("containers.[name:a].image", "/containers/0/image"),
        (".containers[name:a].ports[port:80].", "/containers/0/ports/0"),
        (r"containers.[name:b\.example].image", "/containers/1/image"),
        (r"containers.[image:repo\:1].name", "/containers/0/name"),
        (r"containers.[image:http\://b].name", "/containers/1/name"),
        (r"containers.[0].args.[\d+m]", "/containers/0/args/2"),
        ("containers.[0].args.[:^--[a-k]]", "/containers/0/args/1"),
        ("containers.[0].args.[-1]", "/containers/0/args/3"),
        ("containers.[0].args.[100]", "/containers/0/args/3"),
        ("containers.[1].args.[-1]", "/containers/1/args/0"),
        (r"new.parents.example\.org/key", "/new/parents/example.org~1key"),
    ] {
        assert_eq!(edited(path, Some(json!("x"))).unwrap().pointer(place), Some(&json!("x")), "{path}");
    }
    assert_eq!(edited("metadata", Some(json!({"name": "x"}))).unwrap()["metadata"], json!({"name": "x"}));
}

#[test]
fn without_a_value_it_is_deleted() {
    assert_eq!(
        edited("containers.[name:a].args.[age]", None).unwrap()["containers"][0]["args"],
        json!(["--log=info", "30m"])
    );
    assert_eq!(edited("containers.[name:a]", None).unwrap()["containers"][0]["name"], "b.example");
    assert_eq!(
        edited("metadata.annotations", Some(Value::Null)).unwrap()["metadata"],
        json!({"name": "istiod"})
    );
}

#[test]
fn a_block_of_yaml_is_parsed_except_where_text_belongs() {
    let block = json!("name: sidecar\nimage: c\n");
    assert_eq!(
        edited("containers.[-1]", Some(block.clone())).unwrap()["containers"][2],
        yaml("{name: sidecar, image: c}")
    );

    for (path, place) in [
        ("metadata.annotations.config", "/metadata/annotations/config"),
        ("containers.[0].env.[name:A].value", "/containers/0/env/0/value"),
        ("containers.[0].args.[-1]", "/containers/0/args/3"),
        ("containers.[0].image", "/containers/0/image"),
    ] {
        assert_eq!(edited(path, Some(block.clone())).unwrap().pointer(place), Some(&block), "{path}");
    }
    assert_eq!(edited("other", Some(json!(r#"{"a": 1}"#))).unwrap()["other"], r#"{"a": 1}"#);
}

#[test]
fn a_step_that_does_not_fit_is_named() {
    for (path, message) in [
        ("containers.[name:c].image", "[name:c] matches nothing"),
        ("volumes.[name:c]", "[name:c] matches nothing"),
        ("containers.[0].args.[60m]", "[60m] matches nothing"),
        ("containers.[0].args.[(]", "[(] is not a regular expression"),
        ("containers.[a]", "[a] is applied to a list of maps, which takes [key:value]"),
        ("containers.image", "image is applied to a list, which takes [key:value], [pattern] or [index]"),
        ("metadata.[0]", "[0] is applied to a map, which takes a key"),
        ("kind.name", "name is applied to a plain value"),
    ] {
        for value in [Some(json!(1)), None] {
            assert_eq!(edited(path, value).unwrap_err(), message, "{path}");
        }
    }
}

#[test]
fn all_overlays_of_an_object_count_and_one_for_no_object_is_an_error() {
    let apply = |overlays: &str| {
        let mesh = resolve(NEW, &format!("components: {{pilot: {{k8s: {{overlays: [{overlays}]}}}}}}"));
        let (mut objects, mut warnings) = ([yaml(OBJECT)], Vec::new());
        let outcome = overlay::apply(part(&mesh, Component::Pilot), &mut objects, &mut warnings);
        outcome.map(|()| (objects, warnings)).map_err(|problem| problem.message)
    };

    let ([object], warnings) = apply(
        "{kind: Deployment, name: istiod, patches: [{path: first, value: 1}]},
         {kind: Deployment, name: istiod, patches: [{path: second, value: 2}, {path: absent.key}]}",
    )
    .unwrap();

    assert_eq!([&object["first"], &object["second"]], [1, 2]);
    assert_eq!(
        warnings,
        [
            "spec.components.pilot.k8s.overlays[1].patches[1].path `absent.key` matches nothing, and has no effect"
        ]
    );
    assert_eq!(
        apply("{kind: Deployment, name: pilot}").unwrap_err(),
        r#"spec.components.pilot.k8s.overlays[0]: the component has no Deployment "pilot", only istiod"#
    );
}

#[test]
fn a_key_whose_dots_are_not_escaped_is_refused() {
    let error = edited("metadata.annotations.example.org/key", Some(json!("x"))).unwrap_err();

    assert_eq!(error, r"example takes only text; write each dot in a key as \.");
}
