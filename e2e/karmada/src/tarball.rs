//! A small tarball of CRDs, laid out as a release's. The kinds have Karmada's names, and accept any fields.

use std::io;

use flate2::Compression;
use flate2::write::GzEncoder;

pub const CRDS: [&str; 3] = [
    "propagationpolicies.policy.karmada.io",
    "resourcebindings.work.karmada.io",
    "clusterresourcebindings.work.karmada.io",
];

/// On each CRD, the release whose tarball it came from.
pub const RELEASE_ANNOTATION: &str = "stand-in.windlass.dev/release";

struct Crd {
    name: &'static str,
    kind: &'static str,
    scope: &'static str,
    /// The last is stored. Several need the conversion webhook.
    versions: &'static [&'static str],
}

const KINDS: [Crd; 3] = [
    Crd { name: CRDS[0], kind: "PropagationPolicy", scope: "Namespaced", versions: &["v1alpha1"] },
    Crd { name: CRDS[1], kind: "ResourceBinding", scope: "Namespaced", versions: &["v1alpha1", "v1alpha2"] },
    Crd {
        name: CRDS[2],
        kind: "ClusterResourceBinding",
        scope: "Cluster",
        versions: &["v1alpha1", "v1alpha2"],
    },
];

/// The gzipped tarball of `release`. Those of two releases differ in every CRD.
pub fn crd_tarball(release: &str) -> Vec<u8> {
    pack(release).expect("writing to memory does not fail")
}

fn pack(release: &str) -> io::Result<Vec<u8>> {
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::default()));
    let mut add = |path: &str, text: &str| {
        let mut header = tar::Header::new_gnu();
        let is_folder = path.ends_with('/');
        header.set_entry_type(if is_folder { tar::EntryType::Directory } else { tar::EntryType::Regular });
        header.set_mode(if is_folder { 0o755 } else { 0o644 });
        header.set_size(text.len() as u64);
        archive.append_data(&mut header, path, text.as_bytes())
    };
    for folder in ["crds/", "crds/bases/", "crds/bases/policy/", "crds/bases/work/", "crds/patches/"] {
        add(folder, "")?;
    }
    for crd in KINDS {
        let (plural, group) = crd.plural_and_group();
        let folder = group.trim_end_matches(".karmada.io");
        add(&format!("crds/bases/{folder}/{group}_{plural}.yaml"), &crd.base(release))?;
        if crd.versions.len() > 1 {
            add(&format!("crds/patches/webhook_in_{plural}.yaml"), &(crd.head() + CONVERSION))?;
        }
    }
    archive.into_inner()?.finish()
}

const CONVERSION: &str = r#"spec:
  conversion:
    strategy: Webhook
    webhook:
      conversionReviewVersions: [v1]
      clientConfig: {caBundle: "{{caBundle}}", url: "https://{{name}}.{{namespace}}.svc:443/convert"}
"#;

impl Crd {
    fn plural_and_group(&self) -> (&str, &str) {
        self.name.split_once('.').unwrap_or_default()
    }

    fn head(&self) -> String {
        format!(
            "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata:\n  name: {}\n",
            self.name
        )
    }

    fn base(&self, release: &str) -> String {
        let (Self { kind, scope, .. }, (plural, group)) = (self, self.plural_and_group());
        let mut yaml = self.head();
        yaml += &format!("  annotations:\n    {RELEASE_ANNOTATION}: {release:?}\n");
        yaml += &format!("spec:\n  group: {group}\n  scope: {scope}\n");
        yaml += &format!("  names: {{kind: {kind}, plural: {plural}}}\n  versions:\n");
        for version in self.versions {
            let is_stored = Some(version) == self.versions.last();
            yaml += &format!(
                "    - name: {version}
      served: true
      storage: {is_stored}
      schema:
        openAPIV3Schema:
          description: A stand-in for the {kind} of {release}
          type: object
          x-kubernetes-preserve-unknown-fields: true
"
            );
        }
        yaml
    }
}
