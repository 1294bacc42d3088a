//! Each field of the spec reaches its child.

use serde_json::{Value, json};

use crate::world::{World, items, yaml};

const COMPONENTS: [(&str, &str); 10] = [
    ("etcd", "etcd"),
    ("karmadaAPIServer", "apiserver"),
    ("karmadaAggregatedAPIServer", "aggregated-apiserver"),
    ("kubeControllerManager", "kube-controller-manager"),
    ("karmadaWebhook", "webhook"),
    ("karmadaControllerManager", "controller-manager"),
    ("karmadaScheduler", "scheduler"),
    ("karmadaDescheduler", "descheduler"),
    ("karmadaMetricsAdapter", "metrics-adapter"),
    ("karmadaSearch", "search"),
];

/// Marked with the component's name, so that none can pass on another's.
fn settings(name: &str) -> Value {
    let nodes = json!({"nodeSelectorTerms": [{"matchExpressions": [{"key": name, "operator": "Exists"}]}]});
    json!({
        "imageRepository": name,
        "imageTag": "own",
        "imagePullPolicy": "Never",
        "replicas": 3,
        "labels": {"label": name},
        "annotations": {"note": name},
        "resources": {"limits": {"memory": "1Gi"}},
        "priorityClassName": name,
        "tolerations": [{"key": name, "operator": "Exists"}],
        "affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": nodes}},
        "podDisruptionBudgetConfig": {"minAvailable": "50%"},
    })
}

#[test]
fn the_common_settings_reach_every_component() {
    let components = Value::from_iter(COMPONENTS.map(|(field, name)| {
        let mut settings = settings(name);
        if name == "etcd" {
            return (field, json!({"local": settings}));
        }
        settings["extraArgs"] = json!({"v": name});
        (field, settings)
    }));

    let world = World::installed(&json!({"components": components}).to_string());

    for (_, name) in COMPONENTS {
        let (workload, pod, container) = (world.workload(name), world.pod(name), world.container(name));
        let (template, budget) =
            (&workload["spec"]["template"], world.child(&format!("PodDisruptionBudget/{name}")));
        let (repository, tag) = container["image"].as_str().unwrap().split_once(':').unwrap();
        for metadata in [&workload["metadata"], &template["metadata"]] {
            let found = json!({
                "imageRepository": repository,
                "imageTag": tag,
                "imagePullPolicy": container["imagePullPolicy"],
                "replicas": workload["spec"]["replicas"],
                "labels": {"label": metadata["labels"]["label"]},
                "annotations": {"note": metadata["annotations"]["note"]},
                "resources": container["resources"],
                "priorityClassName": pod["priorityClassName"],
                "tolerations": pod["tolerations"],
                "affinity": pod["affinity"],
                "podDisruptionBudgetConfig": {"minAvailable": budget["spec"]["minAvailable"]},
            });
            assert_eq!(found, settings(name));
        }
        assert_eq!(budget["spec"]["selector"]["matchLabels"], template["metadata"]["labels"]);
        assert_eq!(budget["metadata"]["ownerReferences"][0]["uid"], workload["metadata"]["uid"]);
        assert_eq!(world.flag(name, "v"), (name != "etcd").then_some(name));
    }
    world.assert_all_applied();
}

#[test]
fn settings_that_leave_the_spec_leave_the_children() {
    let (mut world, before) = (World::running(), World::running());
    let ours = "labels, annotations, resources, tolerations, affinity, podDisruptionBudgetConfig".split(", ");
    let given = Value::from_iter(ours.clone().map(|field| (field, settings("scheduler")[field].take())));
    world.set(&format!("karmadaScheduler: {given}")).settle();
    assert_ne!(world.pod("scheduler"), before.pod("scheduler"));

    world.set(&format!("karmadaScheduler: {}", Value::from_iter(ours.map(|field| (field, ()))))).settle();

    let [now, then] = [&world, &before].map(|world| world.workload("scheduler"));
    assert_eq!([&now["spec"], &now["metadata"]["labels"]], [&then["spec"], &then["metadata"]["labels"]]);
    assert_eq!(now["metadata"]["annotations"]["note"], Value::Null);
    assert!(world.all("PodDisruptionBudget").is_empty());
}

#[test]
fn the_api_servers_own_settings_reach_its_pod_and_its_service() {
    let mut world = World::running();

    world.set(
        "karmadaAPIServer: {serviceSubnet: 10.8.0.0/16, serviceAnnotations: {note: kept},
          sidecarContainers: [{name: kms, image: kms, resources: {limits: {cpu: '0.5'}}}],
          extraVolumes: [{name: socket, emptyDir: {}}], extraVolumeMounts: [{name: socket, mountPath: /socket}]}",
    );

    assert_eq!(world.waves(), ["apiserver"]);
    world.assert_ready();
    assert_eq!(world.flag("apiserver", "service-cluster-ip-range"), Some("10.8.0.0/16"));
    assert_eq!(world.child("Service/apiserver")["metadata"]["annotations"]["note"], "kept");
    assert_eq!(world.pod("apiserver")["containers"][1]["name"], "kms");
    assert!(items(&world.pod("apiserver")["volumes"]).any(|it| *it == yaml("{name: socket, emptyDir: {}}")));
    assert!(items(&world.container("apiserver")["volumeMounts"]).any(|it| it["mountPath"] == "/socket"));
}

#[test]
fn feature_gates_are_layered_and_extra_args_have_the_last_word() {
    let mut world = World::running();

    world.edit("featureGates: {B: false, A: true}").set(
        "karmadaScheduler: {featureGates: {B: true, C: true}}, karmadaAPIServer: {featureGates: {K: true}},
         karmadaWebhook: {extraArgs: {feature-gates: Own=true}}, karmadaDescheduler: {}, karmadaSearch: {}",
    );
    world.settle();

    let gates = COMPONENTS.map(|(_, name)| Some(format!("{name} {}", world.flag(name, "feature-gates")?)));
    assert_eq!(
        Vec::from_iter(gates.into_iter().flatten()),
        [
            "apiserver K=true",
            "aggregated-apiserver A=true,B=false",
            "webhook Own=true",
            "controller-manager A=true,B=false",
            "scheduler A=true,B=true,C=true",
        ]
    );
}

#[test]
fn a_star_never_starts_kubernetes_own_workload_controllers() {
    let mut world = World::running();
    let default = world.flag("kube-controller-manager", "controllers").unwrap().to_owned();

    world.set("kubeControllerManager: {controllers: ['*', -csrsigning, resourcequota]}").settle();

    let flag = world.flag("kube-controller-manager", "controllers").unwrap();
    assert_eq!(flag, format!("-csrsigning,resourcequota,{default}"));
}

#[test]
fn pods_that_must_not_share_a_node_can_still_roll() {
    let mut world = World::running();
    let apart = "{podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: host}]}}";
    let may_stop = |world: &World| {
        world.workload("apiserver")["spec"]["strategy"]["rollingUpdate"]["maxUnavailable"] == 1
    };

    world.set(&format!("karmadaAPIServer: {{affinity: {apart}}}")).settle();
    assert!(!may_stop(&world), "its only pod must stay");

    world.set("karmadaAPIServer: {replicas: 2, imageTag: v1.35.3}").settle();
    assert!(may_stop(&world));

    world.set("karmadaAPIServer: {replicas: 1, imageTag: v1.35.4}").settle();
    assert!(!may_stop(&world), "its only pod must stay");
}

#[test]
fn an_api_endpoint_without_a_remote_host_is_reported() {
    World::running()
        .edit("hostCluster: {apiEndpoint: 127.0.0.1}")
        .settle()
        .assert_left_out("spec.hostCluster.apiEndpoint");
}

#[test]
fn a_component_that_is_dropped_goes_after_its_registration() {
    let mut world = World::running();
    world.set("karmadaDescheduler: {}, karmadaSearch: {podDisruptionBudgetConfig: {maxUnavailable: 1}}");
    world.settle().forget_history();

    world.set("karmadaDescheduler: null, karmadaSearch: null").settle().assert_ready();

    assert_eq!(
        world.log,
        [
            "delete Deployment/descheduler",
            "delete APIService/v1alpha1.search.karmada.io in the API",
            "delete Service/karmada-system/search in the API",
            "delete Deployment/search",
            "delete PodDisruptionBudget/search",
            "delete Service/search",
        ]
    );
    assert_eq!([world.condition("DeschedulerReady"), world.condition("SearchReady")], ["absent"; 2]);
}

#[test]
fn search_is_deregistered_even_if_its_deployment_went_first() {
    let mut world = World::running();
    world.set("karmadaSearch: {}").settle();

    world.set("karmadaSearch: null").remove("Deployment/search").settle().assert_ready();

    assert!(!world.api.has("APIService/v1alpha1.search.karmada.io"));
}
