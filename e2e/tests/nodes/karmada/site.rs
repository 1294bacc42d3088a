//! The installed controller, and which of Karmada's programs and CRDs it is given: the stand-in's, or real ones.

use std::path::Path;
use std::{env, fs, thread};

use windlass_cluster::process::Run;
use windlass_karmada_stand_in::{Images, RELEASE, Source, crd_tarball};

use crate::harness::{FLEET_NAMESPACE, KARMADA_NAMESPACE, Turn, setting};

pub struct Site<'a> {
    pub turn: &'a Turn,
    pub images: Images,
}

impl<'a> Site<'a> {
    pub fn prepare(turn: &'a Turn) -> Self {
        let source = source();
        eprintln!("Karmada's own programs: {source:?}");
        let site = Self { turn, images: Images::load(turn.cluster, &source).unwrap() };
        turn.kubectl(&format!("create namespace {KARMADA_NAMESPACE}"));
        turn.kubectl(&format!("create namespace {FLEET_NAMESPACE}"));
        match (env::var_os("WINDLASS_KARMADA_CRDS"), source) {
            (Some(file), _) => site.install_with(&fs::read(file).unwrap()),
            // Nodes that pull images let the controller download the release's own tarball.
            (None, Source::Registry(_)) => turn.install_karmada("crdTarballs.configMap="),
            (None, _) => site.install_with(&crd_tarball(RELEASE)),
        }
        site
    }

    fn install_with(&self, tarball: &[u8]) {
        let mut kubectl = self.turn.cluster.kubectl();
        kubectl.args(["create", "configmap", "tarballs", "--namespace", KARMADA_NAMESPACE]);
        kubectl.arg(format!("--from-file={RELEASE}.tar.gz=/dev/stdin")).feed(tarball).unwrap();
        // Nothing listens there, so the file is the only source.
        self.turn.install_karmada("crdTarballs.configMap=tarballs,releasesURL=http://127.0.0.1:1");
    }

    #[track_caller]
    pub fn kubectl(&self, args: &str) -> String {
        self.turn.kubectl(&format!("--namespace={FLEET_NAMESPACE} {args}"))
    }
}

fn source() -> Source {
    match (env::var("WINDLASS_KARMADA_IMAGES"), env::var_os("WINDLASS_KARMADA_BINARIES")) {
        (Ok(prefix), _) => Source::Registry(prefix),
        (_, Some(folder)) => Source::Binaries(folder.into()),
        _ => Source::StandIn(Path::new(&setting("WINDLASS_BINARIES")).join("windlass-karmada-stand-in")),
    }
}

/// What is worth knowing after a failure, and the next turn would remove.
impl Drop for Site<'_> {
    fn drop(&mut self) {
        if !thread::panicking() {
            return;
        }
        let questions = [
            "get karmadas --output=jsonpath={.items[*].metadata.annotations}{.items[*].status}",
            "get pods,deployments,statefulsets,services --output=wide",
            "events --for=karmada/north",
            "logs --selector=app.kubernetes.io/instance --tail=4 --prefix --ignore-errors",
        ];
        self.turn.report(FLEET_NAMESPACE, &questions);
        let logs = "logs --selector=app.kubernetes.io/instance=karmada --tail=40 --prefix --ignore-errors";
        self.turn.report(KARMADA_NAMESPACE, &[logs]);
    }
}
