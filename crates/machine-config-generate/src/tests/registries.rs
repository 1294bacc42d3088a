use std::collections::BTreeMap;

use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};
use windlass_runtime::Write;

use super::{texts, toml, view};
use crate::{
    ContainerRuntime::{self, Containerd, Crio},
    generated::Outcome,
    registries::{self, Observed, order},
};

const CRIO: &str = "/etc/containers/registries.conf.d/99-windlass.conf";
const RELEASE: &str = "releases.test/ocp/release@sha256:abc";

fn plan(sets: &[Value], sources: Value, default_runtime: ContainerRuntime) -> Outcome {
    let set = |(n, spec)| view(&json!({"metadata": {"name": format!("set-{n}")}, "spec": spec}));
    let labels = json!({"machineconfiguration.openshift.io/mco-built-in": ""});
    registries::plan(&Observed {
        pool: view(&json!({"metadata": {"name": "worker", "labels": labels}})),
        sets: sets.iter().enumerate().map(set).collect(),
        image: Some(view(&json!({"metadata": {"name": "cluster"}, "spec": {"registrySources": sources}}))),
        release_image: RELEASE.into(),
        configs: BTreeMap::new(),
        default_runtime,
    })
}

fn written(outcome: &Outcome) -> BTreeMap<String, String> {
    let Some(Write::Create { object, .. }) = outcome.plan.writes().next() else { panic!("{}", outcome.plan) };
    assert_eq!(object["metadata"]["name"], "99-worker-generated-registries");
    texts(&serde_json::from_value(object["spec"].clone()).unwrap())
}

fn by_digest(source: &str, mirrors: &[&str]) -> Value {
    json!({"imageDigestMirrors": [{"source": source, "mirrors": mirrors}]})
}

fn by_tag(source: &str, mirror: &str, policy: &str) -> Value {
    json!({"imageTagMirrors": [{"source": source, "mirrors": [mirror], "mirrorSourcePolicy": policy}]})
}

#[test]
fn crio_gets_digest_mirrors_first_in_the_order_of_every_list() {
    let sets = [
        by_tag("a.test", "tags.test", "NeverContactSource"),
        by_digest("a.test", &["z.test", "y.test"]),
        json!({"repositoryDigestMirrors": [{"source": "a.test", "mirrors": ["y.test", "x.test/a"]}]}),
        by_digest("alone.test", &["alone.test"]),
    ];

    let outcome = plan(&sets, json!({"insecureRegistries": ["x.test"]}), Crio);

    let mirror = |location: &str, by: &str| json!({"location": location, "pull-from-mirror": by});
    let mut mirrors = ["z.test", "y.test", "x.test/a"].map(|it| mirror(it, "digest-only")).to_vec();
    mirrors[2]["insecure"] = true.into();
    mirrors.push(mirror("tags.test", "tag-only"));
    let expected = json!([{"location": "a.test", "blocked": true, "mirror": mirrors}, {"location": "x.test", "insecure": true}]);
    assert_eq!(toml(&written(&outcome)[CRIO])["registry"], expected);
    assert!(outcome.warnings[0].contains("names no mirror"), "{:?}", outcome.warnings);
}

#[test]
fn containerd_resolves_tags_only_at_tag_mirrors_and_says_what_it_cannot_do() {
    let sets = [
        by_digest("a.test", &["digests.test/a"]),
        by_tag("a.test", "tags.test:5000", "NeverContactSource"),
        by_digest("b.test/team", &["digests.test/team"]),
    ];

    let outcome = plan(&sets, json!({"allowedRegistries": ["a.test"]}), Containerd);

    let hosts = json!({
        "https://digests.test/v2/a": {"capabilities": ["pull"], "override_path": true},
        "https://tags.test:5000/v2": {"capabilities": ["pull", "resolve"], "override_path": true},
    });
    let files = written(&outcome);
    assert_eq!(Vec::from_iter(files.keys()), ["/etc/containerd/certs.d/a.test/hosts.toml"]);
    assert_eq!(toml(files.values().next().unwrap()), json!({"capabilities": ["push"], "host": hosts}));
    let [path, allowed] = &outcome.warnings[..] else { panic!("{:?}", outcome.warnings) };
    assert!(path.contains("which b.test/team is not") && allowed.contains("no list of allowed"));
}

#[test]
fn a_policy_rejects_what_is_blocked_or_not_allowed() {
    let policy = |sets: &[Value], sources| -> Value {
        written(&plan(sets, sources, Crio))["/etc/containers/policy.json"].parse().unwrap()
    };
    let [accept, reject] = ["insecureAcceptAnything", "reject"].map(|verdict| json!([{"type": verdict}]));

    let allowing = policy(&[], json!({"allowedRegistries": ["*.a.test"]}));
    let blocking = policy(
        &[by_digest("releases.test/ocp", &["m.test"])],
        json!({"blockedRegistries": ["releases.test"]}),
    );

    assert_eq!(
        (&allowing["default"], &allowing["transports"]["docker"]),
        (&reject, &json!({"*.a.test": accept}))
    );
    let scopes = json!({"releases.test": reject, "releases.test/ocp/release": accept});
    assert_eq!((&blocking["default"], &blocking["transports"]["docker"]), (&accept, &scopes));
}

#[test]
fn one_bad_rule_changes_nothing_and_is_named() {
    let (never, allow) = ("NeverContactSource", "AllowContactingSource");
    for (sets, sources, words) in [
        (
            vec![by_tag("a.test", "m.test", never), by_tag("a.test", "n.test", allow)],
            json!({}),
            "another mirrorSourcePolicy",
        ),
        (vec![by_tag("a.test", "a.test", never)], json!({}), "among its own mirrors"),
        (vec![by_digest("a.test", &["https://m.test"])], json!({}), "without its scheme"),
        (vec![by_digest("../../etc", &["m.test"])], json!({}), "is not of the form"),
        (vec![], json!({"insecureRegistries": ["a.test\"]\n[x"]}), "is not of the form"),
        (
            vec![],
            json!({"allowedRegistries": ["a.test"], "blockedRegistries": ["b.test"]}),
            "cannot be set beside",
        ),
        (vec![], json!({"blockedRegistries": ["*.test"]}), "would block the release image"),
    ] {
        let plan = plan(&[&sets[..], &[by_digest("good.test", &["m.test"])]].concat(), sources, Crio).plan;

        assert_eq!(plan.writes().count(), 0);
        assert!(plan.waiting.as_ref().unwrap().message.contains(words), "{plan}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(9), failure_persistence: None, ..ProptestConfig::with_cases(128) })]

    #[test]
    fn lists_that_agree_each_keep_their_order(
        ranking in Just(Vec::from_iter(0..8u8)).prop_shuffle(),
        picks in prop::collection::vec(any::<u8>(), 1..5),
    ) {
        let pick = |bits: &u8| Vec::from_iter(ranking.iter().copied().filter(|it| bits >> it & 1 == 1));
        let lists = Vec::from_iter(picks.iter().map(pick));

        let merged = order::merge(&lists);

        for list in &lists {
            prop_assert_eq!(&Vec::from_iter(merged.iter().copied().filter(|it| list.contains(it))), list);
        }
    }

    /// Failure 6.
    #[test]
    fn the_order_of_objects_does_not_reach_the_files(
        lists in prop::collection::vec(("[ab]", prop::collection::vec("[m-p]", 1..4)), 1..5),
    ) {
        let mut sets = Vec::from_iter(lists.iter().map(|(source, mirrors)| {
            by_digest(source, &Vec::from_iter(mirrors.iter().map(String::as_str)))
        }));
        let files = |sets: &[Value]| [Crio, Containerd].map(|runtime| written(&plan(sets, json!({}), runtime)));

        let forwards = files(&sets);
        sets.reverse();

        prop_assert_eq!(files(&sets), forwards);
    }
}
