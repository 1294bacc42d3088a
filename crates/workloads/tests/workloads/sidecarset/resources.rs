use proptest::{prelude::*, test_runner::RngSeed};
use windlass_workloads::sidecarset::Expression;

use super::*;

fn resources(policy: Value, apps: Value) -> Result<Value, String> {
    let policy = merged(json!({"targetContainersMode": "sum"}), policy);
    let world = world_of([set(
        "log",
        json!({"containers": [{"name": "log", "image": "v1", "resourcesPolicy": policy}]}),
    )]);
    let pod = admit_with_lot(&world, merged(pod("web"), json!({"spec": {"containers": apps}})), 0)?;
    Ok(container(&pod, "log")["resources"].clone())
}

fn apps() -> Value {
    json!([
        {"name": "app", "resources": {"limits": {"cpu": "200m", "memory": "200Mi"}, "requests": {"cpu": "100m", "memory": "1G"}}},
        {"name": "api", "resources": {"limits": {"memory": "400Mi"}, "requests": {"cpu": "300m"}}},
    ])
}

#[test]
fn resources_follow_the_targets_and_one_without_a_limit_lifts_the_sidecars() {
    let both = json!({"cpu": "max(cpu*50%, 50m)", "memory": "memory / 4"});
    let policy = |more| merged(json!({"resourcesExpr": {"limits": both, "requests": both}}), more);

    assert_eq!(
        resources(policy(json!({})), apps()).unwrap(),
        json!({"limits": {"memory": "150Mi"}, "requests": {"cpu": "200m", "memory": "250M"}})
    );
    assert_eq!(
        resources(policy(json!({"targetContainersMode": "max"})), apps()).unwrap(),
        json!({"limits": {"memory": "100Mi"}, "requests": {"cpu": "150m", "memory": "250M"}})
    );
    assert_eq!(
        resources(policy(json!({"targetContainersNameRegex": r"^a\wp$"})), apps()).unwrap(),
        json!({"limits": {"cpu": "100m", "memory": "50Mi"}, "requests": {"cpu": "50m", "memory": "250M"}})
    );
}

#[test]
fn amounts_are_whole_millicores_and_bytes() {
    let policy = json!({"resourcesExpr": {"requests": {"cpu": "cpu * 29% + 1m / 3", "memory": "1Ki / 3"}}});

    assert_eq!(resources(policy, apps()).unwrap(), json!({"requests": {"cpu": "116m", "memory": "342"}}));
}

#[test]
fn a_pod_is_refused_without_a_target_or_with_a_negative_result() {
    let policy =
        |regex, cpu| json!({"targetContainersNameRegex": regex, "resourcesExpr": {"requests": {"cpu": cpu}}});
    let cause =
        |policy| resources(policy, apps()).unwrap_err().split_once("resourcesPolicy.").unwrap().1.to_owned();

    assert_eq!(cause(policy("^db$", "cpu")), r#"targetContainersNameRegex: no containers match "^db$""#);
    assert_eq!(
        cause(policy(".*", "cpu - 1400m")),
        "resourcesExpr.requests.cpu: the result, -1.000, is out of range"
    );
}

#[test]
fn expressions_follow_the_usual_precedence() {
    for (text, value) in [
        ("1 + cpu * 3", 7.0),
        ("(1 + cpu) * 3", 9.0),
        ("8 - cpu - 1", 5.0),
        ("cpu / 2 / 2", 0.5),
        ("- -CPU", 2.0),
        ("MIN(cpu, 500m) + max(1Ki, .5k)", 1024.5),
        ("25e-2 * cpu-250m", 0.25),
        ("150% * cpu", 3.0),
    ] {
        assert_eq!(Expression::parse(text, "cpu").unwrap().value(2.0), value, "{text}");
    }
}

#[test]
fn a_bad_expression_says_what_is_wrong() {
    for (text, fault) in [
        ("cpu * cpu", "multiplies two quantities"),
        ("1 / cpu", "divides by a quantity"),
        ("cpu / (1 - 1)", "divides by zero"),
        ("max(cpu)", r#"expected ',' at ")""#),
        ("(cpu", "expected ')' at the end"),
        ("cpu 2", r#"expected an operator at "2""#),
        ("memory", r#"expected a number, a quantity, cpu, min or max at "memory""#),
        ("2 * 5Qi", r#"expected a number, a quantity, cpu, min or max at "5Qi""#),
        (&"(".repeat(40), "must nest at most 32 deep"),
        (&"-".repeat(40), "must nest at most 32 deep"),
        (&"cpu+".repeat(300), "must be at most 1024 characters"),
    ] {
        assert_eq!(Expression::parse(text, "cpu").unwrap_err(), fault, "{text}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn brackets_change_neither_the_verdict_nor_the_meaning(text in "(cpu|min\\(1,2\\)|[0-9]|[-+*/ .%e]|Mi|é){0,12}") {
        let parse = |text: &str| Expression::parse(text, "cpu").ok().map(|expression| expression.value(3.0).to_bits());
        prop_assert_eq!(parse(&text), parse(&format!("({text})")));
    }
}
