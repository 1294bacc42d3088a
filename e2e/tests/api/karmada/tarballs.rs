//! Where the CRDs come from, and how they keep step with the components.

use serde_json::{Value, json};
use windlass_e2e::{
    Fault, Kind,
    karmada::Releases,
    objects::{annotation, condition},
};
use windlass_karmada_stand_in::{CRDS, RELEASE, RELEASE_ANNOTATION, crd_tarball};

use super::fleet::*;

/// Karmada's own components, of those that are always installed.
fn karmadas() -> impl Iterator<Item = (&'static str, &'static str)> {
    DEPLOYMENTS
        .into_iter()
        .take(7)
        .filter(|(field, _)| !["karmadaAPIServer", "kubeControllerManager"].contains(field))
}

fn release(tag: &str) -> Value {
    components(karmadas().map(|(field, _)| (field, json!({"imageTag": tag}))).collect())
}

async fn assert_crds_are_of(fleet: &Fleet, release: &str) {
    let api = fleet.inner_api().await;
    for name in CRDS {
        assert_eq!(annotation(&api.get(Kind::Crd, name).await, RELEASE_ANNOTATION), release, "{name}");
    }
}

/// <https://github.com/karmada-io/karmada/issues/5578>
#[tokio::test]
async fn a_bad_url_is_named_and_a_build_with_no_release_installs_the_default_one() {
    let fleet = Fleet::new(release("my-build")).await;
    let url = fleet.releases.url_of("typo");
    fleet.edit(tarball_at(&url)).await;
    let _controller = fleet.start("").await;

    let resource = fleet.waits("TarballUnavailable", "404").await;
    let ready = condition(&resource, "Ready");
    assert!(ready["reason"] == "Failed" && ready["message"].as_str().unwrap().contains(&url), "{ready}");

    fleet.edit(json!({"crdTarball": null})).await;
    fleet.settled().await;
    assert_crds_are_of(&fleet, RELEASE).await;
}

/// <https://github.com/karmada-io/karmada/pull/6775>
#[tokio::test]
async fn an_upgrade_updates_the_crds_that_exist_between_the_api_server_and_the_rest() {
    let (fleet, controller) = Fleet::running(json!({})).await;
    let conversion =
        async || fleet.inner_api().await.get(Kind::Crd, BINDINGS).await["spec"]["conversion"].take();
    let before = conversion().await;
    fleet.host.hold(API_SERVER);
    let mut upgrade = release(Releases::NEXT);
    upgrade["components"]["karmadaAPIServer"] = json!({"imageTag": "v1.36.0"});

    fleet.edit(upgrade).await;

    fleet.waits("RollingOut", API_SERVER).await;
    fleet.silence(&controller).await;
    assert_eq!(fleet.host.take_restarted(), [API_SERVER]);
    assert_crds_are_of(&fleet, RELEASE).await;

    fleet.host.release(API_SERVER);
    let status = fleet.settled().await["status"].take();
    assert_crds_are_of(&fleet, Releases::NEXT).await;
    assert_eq!(conversion().await, before);
    assert_eq!([&status["karmadaVersion"], &status["kubernetesVersion"]], [Releases::NEXT, "v1.36.0"]);
    assert_eq!(sorted(fleet.host.take_restarted()), sorted(karmadas().map(|(_, name)| name)));
}

/// <https://github.com/karmada-io/karmada/issues/4927>
#[tokio::test]
async fn no_component_starts_or_gets_a_newer_image_before_its_crds_have_landed() {
    let (fleet, no_crds) = (Fleet::new(json!({})).await, || on("PATCH", BINDINGS, Fault::Refuse(422)));
    let proxy = fleet.proxy().await;
    proxy.inject(no_crds());
    let controller = fleet.start_behind(proxy, "").await;

    fleet.waits("WriteFailed", BINDINGS).await;
    fleet
        .until(Kind::Karmada, "fleet", |it| condition(it, "AggregatedAPIServerReady")["status"] == "True")
        .await;
    fleet.several_passes(&controller).await;
    assert_eq!(fleet.get(Kind::Deployment, "fleet-karmada-controller-manager").await, Value::Null);
    controller.proxy.heal().await;
    fleet.several_passes(&controller).await;
    fleet.settled().await;

    fleet.edit(release("v1.18.99")).await;
    fleet.waits("TarballUnavailable", "v1.18.99").await;
    controller.proxy.inject(no_crds());
    fleet.edit(release(Releases::NEXT)).await;
    fleet.waits("WriteFailed", BINDINGS).await;
    fleet.several_passes(&controller).await;
    assert_eq!(fleet.host.take_restarted(), NONE);

    controller.proxy.heal().await;
    fleet.several_passes(&controller).await;
    assert_eq!(fleet.settled().await["status"]["karmadaVersion"], Releases::NEXT);
    assert_crds_are_of(&fleet, Releases::NEXT).await;
}

#[tokio::test]
async fn a_mounted_tarball_is_used_in_place_of_a_download() {
    let (fleet, folder) = (Fleet::new(json!({})).await, tempfile::tempdir().unwrap());
    std::fs::write(folder.path().join(format!("{RELEASE}.tar.gz")), crd_tarball("mounted")).unwrap();

    let _controller = fleet.start(&format!("--crd-tarballs={}", folder.path().display())).await;

    fleet.settled().await;
    assert_crds_are_of(&fleet, "mounted").await;
    assert_eq!(fleet.releases.asked(), NONE);
}
