//! Applies a component's `k8s` settings to what its chart rendered.

use serde_json::{Value, json};

use super::autoscaling::modernised;
use crate::{Problem, Stage, class::Class, component::Component, spec::Part, tree};

const POD: &[&str] = &["spec", "template", "spec"];

pub fn apply(part: &Part, objects: &mut Vec<Value>, warnings: &mut Vec<String>) -> Result<(), Problem> {
    let Value::Object(mut settings) = json!(part.k8s) else { return Ok(()) };
    settings.retain(|key, value| key != "overlays" && (key != "replicaCount" || *value != 0));
    if let Some(key) = settings.keys().next().filter(|_| part.component == Component::Base) {
        return Err(Stage::Settings(part.component)
            .problem(format!("{}.k8s.{key}: base takes only overlays", part.field)));
    }
    for (key, value) in &settings {
        if let Err(cause) = apply_one(part, objects, key, value) {
            warnings.push(format!("{}.k8s.{key} has no effect: {cause}", part.field));
        }
    }
    // Later charts judge by their own values whether there are replicas enough for a budget.
    let fewest = part.k8s.hpa_spec.as_ref().and_then(|spec| spec["minReplicas"].as_u64());
    let fixed = part.k8s.replica_count.filter(|_| *part.own_value("autoscaleEnabled") != true);
    if fewest.or(fixed.map(Into::into)) > Some(1) {
        add_missing_budget(part, objects);
    }
    Ok(())
}

fn apply_one(part: &Part, objects: &mut Vec<Value>, key: &str, value: &Value) -> Result<(), String> {
    let (class, container) = part.component.workload().ok_or("the component has no workload")?;
    let mut merge_into = |class, path: &[&str], value: &Value| {
        find(objects, class, &part.name).map(|object| tree::merge(tree::entry(object, path), value))
    };
    match key {
        "affinity" | "nodeSelector" | "tolerations" | "priorityClassName" | "securityContext" => {
            merge_into(class, &[POD, &[key]].concat(), value)
        }
        "podAnnotations" => merge_into(class, &["spec", "template", "metadata", "annotations"], value),
        "replicaCount" if class == Class::DaemonSet => Err("a DaemonSet has no replicas".into()),
        "replicaCount" if *part.own_value("autoscaleEnabled") == true => {
            Err("autoscaleEnabled is true".into())
        }
        "replicaCount" => merge_into(class, &["spec", "replicas"], value),
        "hpaSpec" => merge_into(Class::Autoscaler, &["spec"], &modernised(value)),
        "serviceAnnotations" => merge_into(Class::Service, &["metadata", "annotations"], value),
        "service" => find(objects, Class::Service, &part.name).map(|service| set_service(service, value)),
        "strategy" => find(objects, class, &part.name).map(|workload| set_strategy(workload, class, value)),
        "podDisruptionBudget" => set_budget(part, objects, value),
        "env" | "resources" | "readinessProbe" | "imagePullPolicy" => {
            let containers = tree::entry(find(objects, class, &part.name)?, POD).get_mut("containers");
            let main = tree::items_mut(containers).iter_mut().find(|it| it["name"] == container);
            let field = &mut main.ok_or_else(|| format!("there is no container {container}"))?[key];
            match key {
                "env" => {
                    *field =
                        tree::merge_list(tree::items(field), tree::items(value), "name", set_variable).into()
                }
                _ => tree::merge(field, value),
            }
            Ok(())
        }
        _ => Err("no version of Istio applies it, so use an overlay".into()),
    }
}

fn find<'a>(objects: &'a mut [Value], class: Class, name: &str) -> Result<&'a mut Value, String> {
    let found = objects.iter_mut().find(|it| it["kind"] == class.name() && it["metadata"]["name"] == name);
    found.ok_or_else(|| format!("the chart renders no {} {name}", class.name()))
}

/// The API server refuses a variable that has both a value and a source.
fn set_variable(variable: &mut Value, given: &Value) {
    for (key, other) in [("value", "valueFrom"), ("valueFrom", "value")] {
        if given.get(key).is_some() {
            tree::remove(variable, other);
        }
    }
    tree::merge(variable, given);
}

fn set_strategy(workload: &mut Value, class: Class, given: &Value) {
    let key = if class == Class::DaemonSet { "updateStrategy" } else { "strategy" };
    let strategy = tree::entry(workload, &["spec", key]);
    tree::merge(strategy, given);
    if strategy.get("type").is_some_and(|kind| kind != "RollingUpdate") {
        tree::remove(strategy, "rollingUpdate");
    }
}

/// A given port takes the place of the chart's of that number and protocol. The order is kept, because some load
/// balancers probe the first.
fn set_service(service: &mut Value, given: &Value) {
    let spec = tree::entry(service, &["spec"]);
    let all = tree::items(&spec["ports"]).iter().chain(tree::items(&given["ports"]));
    let mut ports: Vec<Value> = Vec::new();
    for mut port in all.cloned() {
        let protocol = port["protocol"].as_str().filter(|it| !it.is_empty()).unwrap_or("TCP").to_uppercase();
        tree::set(&mut port, &["protocol"], protocol);
        match ports.iter_mut().find(|it| it["port"] == port["port"] && it["protocol"] == port["protocol"]) {
            Some(earlier) => *earlier = port,
            None => ports.push(port),
        }
    }
    tree::merge(spec, given);
    tree::set(spec, &["ports"], ports);
}

/// The one that charts up to 1.23 always rendered, and that an upgrade must not take away.
fn add_missing_budget(part: &Part, objects: &mut Vec<Value>) {
    let is_wanted = part.shared["global"]["defaultPodDisruptionBudget"]["enabled"] != false;
    if is_wanted
        && find(objects, Class::Budget, &part.name).is_err()
        && let Ok(workload) = find(objects, Class::Deployment, &part.name)
    {
        let budget = json!({
            "apiVersion": Class::Budget.kind().api_version(),
            "kind": Class::Budget.name(),
            "metadata": {"name": part.name, "namespace": part.namespace, "labels": workload["metadata"]["labels"]},
            "spec": {"minAvailable": 1, "selector": workload["spec"]["selector"]},
        });
        objects.push(budget);
    }
}

fn set_budget(part: &Part, objects: &mut Vec<Value>, given: &Value) -> Result<(), String> {
    add_missing_budget(part, objects);
    let spec = tree::entry(find(objects, Class::Budget, &part.name)?, &["spec"]);
    if given.get("selector").is_some() {
        tree::remove(spec, "selector");
    }
    tree::merge(spec, given);
    if spec.get("maxUnavailable").is_some() && spec.get("minAvailable").is_some() {
        let only_minimum = given.get("maxUnavailable").is_none();
        tree::remove(spec, if only_minimum { "maxUnavailable" } else { "minAvailable" });
    }
    Ok(())
}
