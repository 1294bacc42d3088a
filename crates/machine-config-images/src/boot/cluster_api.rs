//! Cluster API's MachineDeployments that opt in by a label.
//!
//! Their templates cannot be changed, so each image gets a copy. Cluster API then **replaces the machines**.

use std::{convert::Infallible, sync::Arc};

use serde::Deserialize;
use serde_json::{Value, json};
use windlass_machine_config_protocol::gate;
use windlass_runtime::{
    ApiError, Controller, Digest, Event, Key, Kind, Labels, Object, ObjectRef, Patch, Plan, Reader, Runtime,
    Selector, SignedDuration, Timestamp, View, Wait, Write, discovered, is_dns_label,
};

use super::{
    BOOT_IMAGE, Settings, Source, Writes,
    stream::{NODE_LABELS, Stream},
};

pub const NAME: &str = "cluster-api-boot-images";
const OPT_IN: &str = "windlass.dev/managed-boot-image";
const PROVIDERS: &str = "infrastructure.cluster.x-k8s.io/";
/// Templates and clusters are not watched.
const LOOK_AGAIN: SignedDuration = SignedDuration::from_mins(1);

discovered!(MachineDeployment, "cluster.x-k8s.io", "v1beta1", "machinedeployments", NamespaceResourceScope);
discovered!(Cluster, "cluster.x-k8s.io", "v1beta1", "clusters", NamespaceResourceScope);

#[derive(Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Deployment {
    metadata: Metadata,
    spec: Value,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default)]
struct Metadata {
    labels: Labels,
    annotations: Labels,
}

impl View for Deployment {
    type Of = MachineDeployment;
}

pub struct Observed {
    pub deployment: Arc<Object<Deployment>>,
    /// The copy that it is to use, or why it cannot have one. `None` if it has the image.
    pub successor: Result<Option<Successor>, String>,
    pub written: Writes,
}

pub struct Successor {
    id: ObjectRef,
    template: Value,
    image: String,
    exists: bool,
}

/// `region` is that of the cluster, for AWS.
pub fn successor(
    deployment: &Object<Deployment>,
    (id, template): (ObjectRef, Value),
    region: &str,
    stream: &Stream,
) -> Result<Option<Successor>, String> {
    if deployment.metadata.labels.contains_key("topology.cluster.x-k8s.io/owned") {
        return Err("its ClusterClass chooses its template".into());
    }
    let (annotations, mut spec) = (&deployment.metadata.annotations, template["spec"].clone());
    // A wrong guess would replace its machines by ones that cannot boot.
    if !annotations.contains_key(NODE_LABELS) {
        return Err(format!("it needs the annotation {NODE_LABELS}, such as kubernetes.io/arch=amd64"));
    }
    let machine = spec
        .pointer_mut("/template/spec")
        .and_then(Value::as_object_mut)
        .ok_or_else(|| format!("{id} has no spec.template.spec"))?;
    let (field, value, image) = match id.kind.name() {
        "AWSMachineTemplate" if !stream.serves_aws => return Ok(None),
        "AWSMachineTemplate" => {
            stream.ami(annotations, region).map(|ami| ("ami", json!({"id": ami}), ami))?
        }
        _ => stream.gcp_image(annotations).map(|image| ("image", json!(image), image))?,
    };
    if machine.insert(field.into(), value.clone()) == Some(value) {
        return Ok(None);
    }
    let stem = deployment.name()[..deployment.name().len().min(200)].trim_end_matches(['.', '-']);
    let key = Key { name: format!("{stem}-{}", Digest::of_bytes(spec.to_string())).into(), ..id.key };
    let old = &template["metadata"];
    let metadata =
        json!({"name": key.name, "labels": old["labels"], "ownerReferences": old["ownerReferences"]});
    let template = json!({"apiVersion": id.kind.api_version(), "kind": id.kind.name(), "metadata": metadata, "spec": spec});
    Ok(Some(Successor {
        id: ObjectRef { key, uid: "".into(), kind: id.kind },
        template,
        image,
        exists: false,
    }))
}

pub fn plan(Observed { deployment, successor, written }: &Observed, now: Timestamp) -> Plan {
    let mut plan = Plan::new();
    let checked = successor.as_ref().map_err(Clone::clone).and_then(|successor| {
        successor.iter().try_for_each(|it| written.check(deployment.key(), &it.image)).map(|()| successor)
    });
    match checked {
        Ok(None) => {}
        Ok(Some(Successor { id, template, image, exists })) => {
            plan.write_together(
                (!exists).then(|| Write::Create { target: id.clone(), object: template.clone() }),
            );
            let patch = Patch::new(deployment).if_unchanged().annotate(BOOT_IMAGE, image);
            plan.write(patch.set(&["spec", "template", "spec", "infrastructureRef", "name"], &id.key.name));
            plan.event(Event::normal(
                "BootImageUpdated",
                format!("Its machines are replaced by ones that boot {image}"),
            ));
        }
        Err(cause) => {
            plan.event(Event::warning("BootImageUpdateDegraded", &cause));
            plan.wait(Wait::new("BootImageUpdateDegraded", cause)).recheck_at(now + LOOK_AGAIN);
        }
    }
    plan
}

pub fn start(runtime: &Runtime, settings: &Settings) {
    if !runtime.runs(NAME) {
        return;
    }
    let opted_in = Selector::from(Labels::from([(OPT_IN.into(), "true".into())]));
    let deployments = runtime.watch::<Deployment>().labels(&opted_in).optional().start();
    runtime.run_with(&deployments, |queue| Deployments {
        source: Source::new(runtime, settings, &deployments, &queue),
        reader: runtime.reader(),
    });
}

struct Deployments {
    source: Source,
    reader: Reader,
}

impl Deployments {
    /// What an `infrastructureRef` of the deployment's namespace names, if it is of one of `kinds` and exists.
    async fn follow(
        &self,
        from: &Key,
        reference: &Value,
        kinds: &[&str],
    ) -> Result<Option<(ObjectRef, Value)>, ApiError> {
        let [api_version, kind, name] =
            ["apiVersion", "kind", "name"].map(|field| reference[field].as_str().unwrap_or_default());
        if !kinds.contains(&kind) || !api_version.strip_prefix(PROVIDERS).is_some_and(is_dns_label) {
            return Ok(None);
        }
        let kind = Kind::new(api_version, kind, &format!("{}s", kind.to_lowercase()), true);
        let id = ObjectRef { kind, key: Key { name: name.into(), ..from.clone() }, uid: "".into() };
        Ok(self.reader.get_whole(&id).await?.map(|object| (id, object)))
    }

    async fn aws_region(&self, deployment: &Object<Deployment>) -> Result<String, ApiError> {
        let key = Key {
            name: deployment.spec["clusterName"].as_str().unwrap_or_default().into(),
            ..deployment.key().clone()
        };
        let cluster =
            self.reader.get_whole(&ObjectRef::named::<Cluster>(key.clone())).await?.unwrap_or_default();
        let on_aws = self.follow(&key, &cluster["spec"]["infrastructureRef"], &["AWSCluster"]).await?;
        Ok(on_aws.and_then(|(_, it)| it["spec"]["region"].as_str().map(Into::into)).unwrap_or_default())
    }

    async fn successor(
        &self,
        deployment: &Object<Deployment>,
    ) -> Result<Result<Option<Successor>, String>, ApiError> {
        if !self.source.settings.gates.enabled(gate::MANAGED_BOOT_IMAGES)? {
            return Ok(Ok(None));
        }
        let reference = &deployment.spec["template"]["spec"]["infrastructureRef"];
        let Some(template) =
            self.follow(deployment.key(), reference, &["AWSMachineTemplate", "GCPMachineTemplate"]).await?
        else {
            return Ok(Err(
                "its infrastructureRef names no AWSMachineTemplate or GCPMachineTemplate that exists".into(),
            ));
        };
        let region = self.aws_region(deployment).await?;
        let mut found =
            self.source.stream().await?.and_then(|stream| successor(deployment, template, &region, &stream));
        if let Ok(Some(successor)) = &mut found {
            successor.exists = self.reader.get_whole(&successor.id).await?.is_some();
        }
        Ok(found)
    }
}

impl Controller for Deployments {
    const NAME: &'static str = NAME;
    type Subject = Deployment;
    type Observed = Observed;
    type Call = Infallible;
    type Error = ApiError;

    async fn observe(&self, deployment: Arc<Object<Deployment>>) -> Result<Observed, ApiError> {
        let successor = self.successor(&deployment).await?;
        Ok(Observed { deployment, successor, written: self.source.written.lock().clone() })
    }

    fn plan(&self, observed: &Observed, now: Timestamp) -> Plan {
        plan(observed, now)
    }

    fn planned(&self, _: &Observed, plan: &Plan) {
        self.source.planned(plan);
    }

    fn wrote(&self, _: &Key, _: &str, target: &ObjectRef) {
        self.source.wrote(target);
    }

    async fn call(&self, call: &Infallible) -> Result<(), ApiError> {
        match *call {}
    }
}
