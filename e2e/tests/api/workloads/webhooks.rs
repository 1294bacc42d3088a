//! The webhooks, as a real API server calls them.

use base64::{Engine, prelude::BASE64_STANDARD};
use jiff::{SignedDuration, Timestamp};
use k8s_openapi::api::core::v1::Pod;
use kube::{
    Api,
    api::{ApiResource, DynamicObject, Patch, PostParams},
};
use serde_json::{Value, json};
use windlass_e2e::{
    Admin, Controller, Kind, eventually,
    workloads::{WorkloadsSandbox, free_port, objects::*},
};
use windlass_runtime::certificates::{Algorithm, Identity, PrivateKey, Request, Usage};

use super::NONE;

const SECRET: &str = "windlass-workloads-certs";
pub const CLONE_SETS: &str = "kruise-windlass-cloneset";
const SIDECAR_SETS: &str = "kruise-windlass-sidecarset";
pub const STATEFUL_SETS_CRD: &str = "statefulsets.apps.kruise.io";

pub fn pod(name: &str, app: &str) -> Value {
    merged(template(app, IMAGE), json!({"metadata": {"name": name}}))
}

/// What admission makes of an object, which is not stored.
pub async fn trial(admin: &Admin, kind: Kind, object: Value) -> Result<Value, String> {
    let resource = kind.resource();
    let object = merged(object, json!({"apiVersion": resource.api_version, "kind": resource.kind}));
    let (params, object) =
        (PostParams { dry_run: true, ..PostParams::default() }, serde_json::from_value(object).unwrap());
    admin
        .api(kind)
        .create(&params, &object)
        .await
        .map(|object| json!(object))
        .map_err(|error| error.to_string())
}

/// Waits until the API server calls the webhooks.
pub async fn in_effect(admin: &Admin) {
    let is_defaulted = |set: &Value| set["spec"]["revisionHistoryLimit"] == 10;
    eventually("a CloneSet to get defaults", async || {
        trial(admin, Kind::CloneSet, cloneset("trial", 0, json!({}))).await.ok().filter(is_defaulted)
    })
    .await;
}

async fn started(sandbox: &WorkloadsSandbox, port: u16, flags: &str) -> Controller {
    let controller = sandbox.launch(sandbox.proxy().await, sandbox.command_with_webhooks(port, flags));
    controller.ready().await;
    controller
}

async fn registered(sandbox: &WorkloadsSandbox, port: u16, flags: &str) -> Controller {
    let controller = started(sandbox, port, flags).await;
    controller.logged("registered the webhooks").await;
    in_effect(sandbox).await;
    controller
}

fn sidecar_set(app: &str) -> Value {
    let spec =
        json!({"selector": {"matchLabels": {"app": app}}, "containers": [{"name": "agent", "image": IMAGE}]});
    json!({"metadata": {"name": app}, "spec": spec})
}

fn bundle(configuration: &Value) -> String {
    let encoded = configuration["webhooks"][0]["clientConfig"]["caBundle"].as_str().unwrap_or_default();
    String::from_utf8(BASE64_STANDARD.decode(encoded).unwrap()).unwrap()
}

/// Asks one replica directly, trusting only `authority`.
async fn review(port: u16, authority: &str, path: &str, request: Value) -> kube::Result<Value> {
    let der = BASE64_STANDARD
        .decode(String::from_iter(authority.lines().filter(|line| !line.starts_with('-'))))
        .unwrap();
    let mut config = kube::Config::new(format!("https://127.0.0.1:{port}").parse().unwrap());
    config.root_cert = Some(vec![der]);
    let request =
        http::Request::post(path).body(json!({"request": request}).to_string().into_bytes()).unwrap();
    Ok(kube::Client::try_from(config)?.request::<Value>(request).await?["response"].take())
}

#[tokio::test]
async fn failure_02_with_the_webhooks_down_only_the_pods_that_need_them_are_refused() {
    let sandbox = WorkloadsSandbox::private().await;
    let mut controller =
        registered(&sandbox, free_port(), "--feature-gates=PodUnavailableBudgetUpdateGate=true").await;
    let budget = json!({"selector": {"matchLabels": {"app": "guarded"}}, "minAvailable": 1});
    sandbox.create(Kind::UnavailableBudget, json!({"metadata": {"name": "guarded"}, "spec": budget})).await;
    sandbox.create(Kind::CloneSet, cloneset("idle", 0, json!({}))).await;
    sandbox.create(Kind::SidecarSet, sidecar_set("meshed")).await;
    let entries = sandbox.get(Kind::MutatingWebhooks, SIDECAR_SETS).await["webhooks"].to_string();
    assert!(entries.contains("meshed"), "a set is registered before it is stored: {entries}");

    // The API server learns of an entry, and the webhook of a set, each by a watch.
    eventually("a new pod to get its sidecar", async || {
        let admitted = trial(&sandbox, Kind::Pod, pod("first", "meshed")).await.ok();
        admitted.filter(|pod| image(pod, "agent") == IMAGE)
    })
    .await;
    let guarded = sandbox.create(Kind::Pod, pod("guarded", "guarded")).await;
    assert_eq!(guarded["metadata"]["annotations"]["kruise.io/related-pub"], "guarded");
    assert!(controller.stop().await.success());

    let relabel = json!({"metadata": {"labels": {"new": "label"}}});
    sandbox.create(Kind::Pod, pod("plain", "plain")).await;
    sandbox.patch(Kind::Pod, "plain", relabel.clone()).await;
    sandbox.delete(Kind::Pod, "plain").await;
    sandbox.annotate(Kind::Pod, "guarded", json!({"a": "note"})).await;
    sandbox.patch(Kind::CloneSet, "idle", relabel).await;
    let ours = json!({"metadata": {"labels": {"app.kubernetes.io/name": "windlass-workloads"}}});
    sandbox.create(Kind::Pod, merged(pod("ours", "meshed"), ours)).await;

    let pods = Api::<Pod>::namespaced(sandbox.client.clone(), &sandbox.name);
    let refusals = [
        trial(&sandbox, Kind::Pod, pod("second", "meshed")).await.unwrap_err(),
        trial(&sandbox, Kind::CloneSet, cloneset("new", 0, json!({}))).await.unwrap_err(),
        pods.delete("guarded", &Default::default()).await.unwrap_err().to_string(),
        pods.evict("guarded", &Default::default()).await.unwrap_err().to_string(),
    ];
    assert!(refusals.iter().all(|refusal| refusal.contains("failed calling webhook")), "{refusals:#?}");
}

#[tokio::test]
async fn failure_08_a_client_that_knows_only_the_old_version_loses_no_reserved_ordinal() {
    let sandbox = WorkloadsSandbox::private().await;
    let _controller = registered(&sandbox, free_port(), "").await;
    sandbox
        .create(
            Kind::AdvancedStatefulSet,
            workload("db", json!({"replicas": 0, "reserveOrdinals": [1, "3-5"]})),
        )
        .await;
    let resource = Kind::AdvancedStatefulSet.resource();
    let resource =
        ApiResource { version: "v1alpha1".into(), api_version: "apps.kruise.io/v1alpha1".into(), ..resource };
    let old = Api::<DynamicObject>::namespaced_with(sandbox.client.clone(), &sandbox.name, &resource);

    for (keeps_annotations, history) in [(true, 5), (false, 5), (false, 6)] {
        eventually("the set to be replaced", async || {
            let mut set = old.get("db").await.ok()?;
            set.data["spec"]["revisionHistoryLimit"] = json!(history);
            set.metadata.annotations.take_if(|_| !keeps_annotations);
            old.replace("db", &Default::default(), &set).await.ok()
        })
        .await;

        let spec = sandbox.get(Kind::AdvancedStatefulSet, "db").await["spec"].take();
        assert_eq!(
            (&spec["reserveOrdinals"], &spec["revisionHistoryLimit"]),
            (&json!([1, "3-5"]), &json!(history))
        );
    }
}

#[tokio::test]
async fn claims_may_grow_only_in_a_class_that_allows_it() {
    let sandbox = WorkloadsSandbox::private().await;
    let _controller =
        registered(&sandbox, free_port(), "--feature-gates=StatefulSetAutoResizePVCGate=true").await;

    for (name, expands) in [("elastic", true), ("rigid", false)] {
        let class = json!({"metadata": {"name": name}, "provisioner": "example.test/disks", "allowVolumeExpansion": expands});
        sandbox.create(Kind::StorageClass, class).await;
        let spec = |size| {
            let claim =
                json!({"spec": {"storageClassName": name, "resources": {"requests": {"storage": size}}}});
            let strategy = json!({"type": "OnPodRollingUpdate"});
            json!({"replicas": 0, "volumeClaimUpdateStrategy": strategy, "volumeClaimTemplates": [merged(claim_template("data"), claim)]})
        };
        sandbox.create(Kind::AdvancedStatefulSet, workload(name, spec("1Gi"))).await;

        let (sets, larger) =
            (sandbox.api(Kind::AdvancedStatefulSet), Patch::Merge(json!({"spec": spec("2Gi")})));
        let refusal =
            sets.patch(name, &Default::default(), &larger).await.err().map(|error| error.to_string());

        assert_eq!(
            refusal.map(|why| why.contains("rigid does not allow expansion")),
            (!expands).then_some(true)
        );
    }
}

#[tokio::test]
async fn failure_15_a_reset_bundle_comes_back_and_a_restart_then_writes_nothing() {
    let (sandbox, port) = (WorkloadsSandbox::private().await, free_port());
    let mut controller = registered(&sandbox, port, "").await;
    let entries = sandbox.get(Kind::MutatingWebhooks, CLONE_SETS).await["webhooks"].take();
    let conversion = sandbox.get(Kind::Crd, STATEFUL_SETS_CRD).await["spec"]["conversion"].take();

    let reset = json!({"clientConfig": {"caBundle": null}});
    sandbox
        .patch(
            Kind::MutatingWebhooks,
            CLONE_SETS,
            json!({"webhooks": [merged(entries[0].clone(), reset.clone())]}),
        )
        .await;
    sandbox.edit(Kind::Crd, STATEFUL_SETS_CRD, json!({"conversion": {"webhook": reset}})).await;
    sandbox.delete(Kind::ValidatingWebhooks, CLONE_SETS).await;

    sandbox.until(Kind::MutatingWebhooks, CLONE_SETS, |now| now["webhooks"] == entries).await;
    sandbox.until(Kind::Crd, STATEFUL_SETS_CRD, |now| now["spec"]["conversion"] == conversion).await;
    let unbounded = cloneset("bad", 1, json!({"updateStrategy": {"maxUnavailable": 0}}));
    let refusal = eventually("a refusal", async || {
        trial(&sandbox, Kind::CloneSet, unbounded.clone()).await.err().filter(|why| why.contains("denied"))
    })
    .await;
    assert!(refusal.contains("spec.updateStrategy"), "{refusal}");

    controller.stop().await;
    let restarted = registered(&sandbox, port, "").await;
    assert_eq!(restarted.proxy.writes(), NONE);
}

#[tokio::test]
async fn a_standby_injects_keeps_unknown_fields_and_registers_a_new_selector() {
    let (sandbox, port) = (WorkloadsSandbox::private().await, free_port());
    let _leader = registered(&sandbox, free_port(), "").await;
    let standby = started(&sandbox, port, "").await;
    let authority = bundle(&sandbox.get(Kind::MutatingWebhooks, CLONE_SETS).await);
    let mut set = sandbox.create(Kind::SidecarSet, sidecar_set("meshed")).await;

    let mut future = pod("future", "meshed");
    future["spec"]["containers"][0]["fromTheFuture"] = json!({"kept": true});
    let creation = json!({"operation": "CREATE", "namespace": sandbox.name, "object": future});
    let patch = eventually("the standby to inject", async || {
        let answer = review(port, &authority, "/mutate-pod", creation.clone()).await.unwrap();
        serde_json::from_slice::<json_patch::Patch>(&BASE64_STANDARD.decode(answer["patch"].as_str()?).ok()?)
            .ok()
    })
    .await;
    json_patch::patch(&mut future, &patch).unwrap();
    assert_eq!(image(&future, "agent"), IMAGE);
    assert_eq!(named(&future["spec"]["containers"], "main")["fromTheFuture"], json!({"kept": true}));

    set["spec"]["selector"] = json!({"matchLabels": {"app": "other"}});
    for (dry_run, writes) in [(true, 0), (false, 1)] {
        let creation = json!({"operation": "CREATE", "object": set, "dryRun": dry_run});
        let answer = review(port, &authority, "/validate-apps-kruise-io-sidecarset", creation).await.unwrap();
        assert_eq!((&answer["allowed"], standby.proxy.writes().len()), (&json!(true), writes), "{answer}");
    }
    assert_eq!(standby.metric("kruise_manager_is_leader").await, 0.0);
    assert_eq!(
        standby
            .metric("controller_runtime_webhook_requests_total{code=\"200\",webhook=\"/validate-apps")
            .await,
        2.0
    );
}

fn authority(hours_left: i64) -> Identity {
    let hours = |hours| Timestamp::now() + SignedDuration::from_hours(hours);
    let (not_before, not_after) = (hours(-100), hours(hours_left));
    let request = Request {
        subject: "CN=test",
        usage: Usage::Authority,
        names: [].into(),
        not_before,
        not_after,
        serial: 2,
    };
    request.sign(PrivateKey::generate(Algorithm::EcdsaP256).unwrap(), None).unwrap()
}

fn stored(authority: &Identity, prefix: &str) -> Value {
    let [certificate, key] =
        [authority.certificate.pem(), authority.key.pem()].map(|pem| BASE64_STANDARD.encode(pem));
    json!({"data": {format!("{prefix}-cert.pem"): certificate, format!("{prefix}-key.pem"): key}})
}

#[tokio::test]
async fn upstreams_ca_is_adopted_and_then_replaced_without_a_restart() {
    let (sandbox, port) = (WorkloadsSandbox::private().await, free_port());
    let (theirs, next) = (authority(2), authority(10));
    let [their_pem, next_pem] = [&theirs, &next].map(|it| str::from_utf8(it.certificate.pem()).unwrap());
    sandbox
        .create(
            Kind::Secret,
            merged(stored(&theirs, "ca"), json!({"metadata": {"name": "kruise-webhook-certs"}})),
        )
        .await;
    let _controller = registered(&sandbox, port, "--webhook-cert-lifetime=1h").await;
    let is_vouched_for_by = async |authority| review(port, authority, "/mutate-pod", json!({})).await.is_ok();
    assert!(is_vouched_for_by(their_pem).await && !is_vouched_for_by(next_pem).await);

    // As if it had been published long ago.
    sandbox.patch(Kind::Secret, SECRET, stored(&next, "next-ca")).await;
    sandbox
        .until(Kind::MutatingWebhooks, CLONE_SETS, |now| bundle(now) == [their_pem, next_pem].concat())
        .await;
    sandbox.patch(Kind::Secret, SECRET, json!({"data": {"tls.crt": null}})).await;

    sandbox
        .until(Kind::MutatingWebhooks, CLONE_SETS, |now| bundle(now) == [next_pem, their_pem].concat())
        .await;
    assert!(is_vouched_for_by(next_pem).await);
    trial(&sandbox, Kind::CloneSet, cloneset("web", 0, json!({}))).await.unwrap();
}

#[tokio::test]
async fn a_certificate_is_renewed_in_time_unless_it_is_someone_elses() {
    let sandbox = WorkloadsSandbox::private().await;
    let mut issuer = started(&sandbox, free_port(), "--webhook-cert-lifetime=2s").await;
    let first = sandbox.get(Kind::Secret, SECRET).await;
    sandbox.until(Kind::Secret, SECRET, |now| now["data"]["tls.crt"] != first["data"]["tls.crt"]).await;
    issuer.stop().await;

    let outsider = authority(10);
    let [certificate, key] =
        [outsider.certificate.pem(), outsider.key.pem()].map(|pem| BASE64_STANDARD.encode(pem));
    let data = json!({"ca.crt": certificate, "tls.crt": certificate, "tls.key": key});
    let theirs = sandbox.create(Kind::Secret, json!({"metadata": {"name": "theirs"}, "data": data})).await;
    let _reader =
        started(&sandbox, free_port(), "--webhook-secret=theirs --feature-gates=EnableExternalCerts=true")
            .await;

    sandbox
        .until(Kind::MutatingWebhooks, CLONE_SETS, |now| bundle(now).as_bytes() == outsider.certificate.pem())
        .await;
    assert_eq!(sandbox.get(Kind::Secret, "theirs").await, theirs);
}
