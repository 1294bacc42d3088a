//! Karmada control planes, from `helm install`, with real etcd, API servers and kube-controller-managers.

mod door;
mod fleet;
mod life;
mod renewal;
mod site;
mod visitor;

use serde_json::json;

use self::fleet::Fleet;
use self::renewal::ShortLife;
use self::site::Site;
use crate::harness::Turn;

/// One test, so that the other steps fill the time until the first certificates expire.
/// The second thread carries a client's requests while `kubectl` blocks the first.
#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn two_control_planes_are_kept_alive_side_by_side() {
    let turn = Turn::take().await;
    let site = Site::prepare(&turn);
    let mut components = site.images.components();
    components["karmadaAPIServer"]["serviceType"] = json!("NodePort");
    let north = Fleet::create(&site, "north", "3m", components);
    let mut components = site.images.components();
    components["etcd"]["local"]["replicas"] = json!(3);
    components["karmadaDescheduler"] = site.images.of("karmada-descheduler");
    components["karmadaSearch"] = site.images.of("karmada-search");
    let south = Fleet::create(&site, "south", "24h", components);

    north.settled("to be installed").await;
    life::serves_karmadas_kinds(&north, "first").await;
    life::the_managers_reach_the_api(&north).await;
    let short_life = ShortLife::begin(&north).await;

    south.settled("to be installed").await;
    life::etcd_has_three_members_that_talk_tls(&south).await;
    life::serves_karmadas_kinds(&south, "second").await;
    renewal::a_shorter_lifetime_restarts_the_components_in_order(&south).await;
    life::a_flag_restarts_only_its_component(&south).await;
    life::a_deleted_deployment_returns(&south).await;

    short_life.outlive_the_first_certificates().await;
    life::serves_karmadas_kinds(&north, "after-expiry").await;

    life::deletion_removes_only_that_instance(&north, &south).await;
}
