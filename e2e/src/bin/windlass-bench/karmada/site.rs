//! What both operators find: nodes that have the images, a server for the tarball, and one spec.

use std::{fs, path::Path};

use anyhow::{Context, ensure};
use axum::{Router, routing::get};
use bytes::Bytes;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use windlass_cluster::Cluster;
use windlass_e2e::{Admin, Kind, binary};
use windlass_karmada_stand_in::{Images, RELEASE, Source, crd_tarball};

use super::operator::{NAMESPACE, Operator};

pub struct Site {
    pub cluster: Cluster,
    pub admin: Admin,
    pub spec: Value,
}

impl Site {
    pub async fn start(
        name: &str,
        ours: &Operator,
        components: Option<&Path>,
        tarball: Option<&Path>,
    ) -> anyhow::Result<Self> {
        let tarball = match tarball {
            Some(path) => {
                fs::read(path).with_context(|| format!("--tarball: cannot read {}", path.display()))?
            }
            None => crd_tarball(RELEASE),
        };
        let source = match components {
            Some(folder) => {
                ensure!(folder.is_dir(), "--components: {} is not a folder", folder.display());
                Source::Binaries(folder.into())
            }
            None => Source::StandIn(binary("karmada-stand-in")),
        };

        let cluster = Cluster::up(name)?;
        let mut components = Images::load(&cluster, &source)?.components();
        // The operators run outside the cluster.
        components["karmadaAPIServer"]["serviceType"] = "NodePort".into();
        let url = serve(&cluster, tarball.into())?;
        let spec = json!({"components": components, "crdTarball": {"httpSource": {"url": url}}});

        ours.install_crd(&cluster.kubeconfig())?;
        let admin = Admin::connect(&cluster.kubeconfig(), "default").await?;
        admin.create(Kind::Namespace, json!({"metadata": {"name": NAMESPACE}})).await;
        Ok(Self { cluster, admin, spec })
    }
}

/// Returns the URL.
fn serve(cluster: &Cluster, tarball: Bytes) -> anyhow::Result<String> {
    let listener = cluster.listen()?;
    listener.set_nonblocking(true)?;
    let url = format!("http://{}/crds.tar.gz", listener.local_addr()?);
    let routes = Router::new().route("/crds.tar.gz", get(async || tarball));
    tokio::spawn(axum::serve(TcpListener::from_std(listener)?, routes).into_future());
    Ok(url)
}
