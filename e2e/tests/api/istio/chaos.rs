//! Any write may be the last.

use windlass_cluster::ControlPlane;
use windlass_e2e::{install_crds, istio::VERSION};
use windlass_istio_stand_in::{NEW, OLD};

use super::*;

#[tokio::test]
async fn killed_after_each_write_it_installs_upgrades_and_deletes_all_the_same() {
    // On a server of its own, so that the other tests need not wait for their turn.
    let server = ControlPlane::start().unwrap();
    install_crds("istio", server.kubeconfig()).unwrap();
    let mesh = Mesh::at(server.kubeconfig()).await;
    let story = async {
        mesh.install("mesh", OLD, "revision: blue").await;
        assert_eq!(default_injectors(&mesh).await, [DEFAULT_TAG]);
        let uid = mesh.get(Kind::Service, GATEWAY).await["metadata"]["uid"].take();
        mesh.annotate(Kind::IstioOperator, "mesh", json!({VERSION: NEW})).await;
        mesh.healthy("mesh").await;
        assert_eq!(mesh.get(Kind::Service, GATEWAY).await["metadata"]["uid"], uid);
        assert_eq!(mesh.get(Kind::Budget, GATEWAY).await, Value::Null);
        mesh.uninstall("mesh").await;
    };

    let kills = mesh.under_kills(1, story).await;

    assert!(kills.len() > 40, "{kills:#?}");
    for kind in [Kind::Deployment, Kind::Service, Kind::MutatingWebhooks, Kind::ValidatingWebhooks] {
        assert_eq!(mesh.list(kind, &format!("{OWNER}=mesh")).await, [Value::Null; 0], "{kind:?}");
    }
}
