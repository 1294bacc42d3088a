//! Advanced workloads from `helm install`, where real kubelets restart real containers.

mod shop;
mod steps;

use self::shop::Shop;
use crate::harness::Turn;

/// The second thread keeps the histories of pods while `kubectl` blocks the first.
#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_shop_is_updated_in_place_from_install_to_uninstall() {
    let turn = Turn::take().await;
    let shop = Shop::open(&turn).await;

    steps::a_cloneset_starts_with_its_sidecar(&shop).await;
    tokio::join!(
        async {
            steps::a_new_image_keeps_the_pods_and_their_volumes(&shop).await;
            steps::a_sidecar_is_upgraded_alone(&shop).await;
            steps::a_budget_refuses_an_eviction(&shop).await;
        },
        async {
            steps::a_broadcast_job_runs_once_on_each_node(&shop).await;
            steps::a_statefulset_and_a_daemonset_update_in_place(&shop).await;
        },
    );
    steps::uninstalling_leaves_the_pods_and_no_webhook(&shop).await;
}
