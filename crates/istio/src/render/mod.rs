//! From a resource to the objects that it stands for. Nothing here knows what is in the cluster.

pub(crate) mod autoscaling;
mod manifest;
pub mod overlay;
pub mod path;
pub mod settings;
mod tag;

pub use manifest::Manifest;
use manifest::Stamp;
use semver::Version;
use serde_json::Value;
use windlass_runtime::{Key, is_dns_subdomain};

use crate::{
    Problem, RenderSettings, Stage,
    charts::{
        Library, Release,
        helm::{Call, Helm},
    },
    class::{Class, Id},
    component::Component,
    keys,
    spec::{self, Mesh, Part, Setting},
    tree,
};

/// All that a rendering depends on, besides the charts.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Order {
    pub owner: Key,
    pub spec: Value,
    pub version: Version,
    /// The API server's version.
    pub kubernetes: String,
}

#[derive(Debug)]
pub struct Rendering {
    pub version: Version,
    /// As in the label, so `default` for none.
    pub revision: String,
    pub namespace: String,
    /// The label of a namespace that has to be made.
    pub network: String,
    /// Each after what it needs.
    pub units: Vec<Unit>,
    /// What Pilot gains if this resource keeps the tag `default`. It is `None` if the resource never may.
    pub default_tag: Option<Vec<Manifest>>,
    /// The injector of a control plane without a revision, switched off, as it must be beside that tag.
    pub dormant_injector: Option<Manifest>,
    pub warnings: Vec<String>,
    pub lifted_values: u64,
}

/// The objects of one component, or of one gateway.
#[derive(Debug)]
pub struct Unit {
    pub component: Component,
    /// Of its workload, if it has one.
    pub key: Key,
    pub manifests: Vec<Manifest>,
}

impl Rendering {
    pub fn manifests(&self) -> impl Iterator<Item = &Manifest> {
        self.units.iter().flat_map(|unit| &unit.manifests)
    }

    /// What a unit is made of, when this resource `keeps` the default tag, and when `anyone` has it.
    pub fn manifests_of<'a>(&'a self, unit: &'a Unit, keeps: bool, anyone: bool) -> Vec<&'a Manifest> {
        let dormant = self.dormant_injector.as_ref().filter(|_| keeps || anyone);
        let own = unit.manifests.iter().map(|it| dormant.filter(|dormant| dormant.id == it.id).unwrap_or(it));
        let tag = self.default_tag.iter().flatten().filter(|_| keeps && unit.component == Component::Pilot);
        let mut all: Vec<_> = own.chain(tag).collect();
        all.sort_by_key(|manifest| manifest.stage());
        all
    }
}

pub struct Renderer {
    pub library: Library,
    helm: Helm,
    force: bool,
}

/// One rendering under way.
struct Job<'a> {
    helm: &'a Helm,
    release: Release,
    order: &'a Order,
    revision: String,
}

impl Renderer {
    pub fn new(settings: &RenderSettings) -> Self {
        Self { library: Library::new(settings.clone()), helm: Helm::new(settings), force: settings.force }
    }

    pub async fn render(&self, order: &Order) -> Result<Rendering, Problem> {
        if order.owner.name.len() > 63 || !is_dns_subdomain(&order.owner.name) {
            let message = "metadata.name: expected at most 63 lower-case letters, digits, hyphens and dots";
            return Err(Stage::Validation.problem(message));
        }
        let given = spec::read(&order.spec)?;
        let release = self.library.release(&order.version, &given.install_package_path).await?;
        let setting = Setting {
            version: &order.version,
            kubernetes: &order.kubernetes,
            profile: self.library.profile(&release, &given.profile)?,
            chart_defaults: release.chart_defaults(),
            force: self.force,
        };
        let mesh = spec::resolve(&order.spec, setting)?;
        let revision = if mesh.revision.is_empty() { keys::DEFAULT } else { &mesh.revision }.into();
        Job { helm: &self.helm, release, order, revision }.run(mesh).await
    }
}

impl Job<'_> {
    async fn run(&self, mesh: Mesh) -> Result<Rendering, Problem> {
        let Mesh { namespace, parts, warnings, lifted_values, .. } = mesh;
        let mut rendering = Rendering {
            version: self.order.version.clone(),
            revision: self.revision.clone(),
            namespace,
            network: parts.first().map_or("", |part| tree::text(&part.shared["global"]["network"])).into(),
            units: Vec::new(),
            default_tag: None,
            dormant_injector: None,
            warnings,
            lifted_values,
        };
        let mut seen = std::collections::HashSet::new();
        for part in &parts {
            let objects = self.objects(part, &mut rendering.warnings).await?;
            if let Some(injector) = objects.iter().find(|object| tag::is_injector(object)) {
                if self.revision == keys::DEFAULT {
                    rendering.dormant_injector = Some(self.finish(part, tag::dormant(injector))?);
                }
                if part.component == Component::Pilot
                    && part.shared["global"]["operatorManageWebhooks"] != true
                {
                    rendering.default_tag = Some(self.default_tag(part, injector).await?);
                }
            }
            let mut manifests =
                objects.into_iter().map(|it| self.finish(part, it)).collect::<Result<Vec<_>, _>>()?;
            // Some values make a chart render an object twice, or two charts the same one.
            manifests.retain(|manifest| seen.insert(manifest.id.clone()));
            let key = Key::namespaced(&part.namespace, &part.name);
            rendering.units.push(Unit { component: part.component, key, manifests });
        }
        rendering.default_tag.iter_mut().for_each(|tag| tag.retain(|manifest| !seen.contains(&manifest.id)));
        Ok(rendering)
    }

    async fn objects(&self, part: &Part, warnings: &mut Vec<String>) -> Result<Vec<Value>, Problem> {
        let mut objects = self.template(part, part.component.chart(), &part.values()).await?;
        // helm pays no heed to this value. Early charts also have the CRD that our own chart installs.
        let wants_crds = part.shared["base"]["enableIstioConfigCRDs"] != false;
        objects.retain(|object| {
            object["kind"] != Class::Crd.name()
                || (wants_crds && object["spec"]["group"] != "install.istio.io")
        });
        settings::apply(part, &mut objects, warnings)?;
        overlay::apply(part, &mut objects, warnings)?;
        Ok(objects)
    }

    async fn template(&self, part: &Part, folder: &str, values: &Value) -> Result<Vec<Value>, Problem> {
        let problem = |cause: String| Stage::Helm(part.component).problem(format!("{}: {cause}", part.field));
        let chart = self.release.chart(folder);
        if !chart.is_dir() {
            return Err(problem(format!(
                "the charts of Istio {} have no charts/{folder}",
                self.order.version
            )));
        }
        let call =
            Call { chart: &chart, namespace: &part.namespace, kubernetes: &self.order.kubernetes, values };
        let mut objects = self.helm.template(call).await.map_err(|error| problem(format!("{error:#}")))?;
        objects.retain(Value::is_object);
        Ok(objects)
    }

    async fn default_tag(&self, pilot: &Part, injector: &Value) -> Result<Vec<Manifest>, Problem> {
        let mut objects = self.template(pilot, pilot.component.chart(), &tag::webhook_values(pilot)).await?;
        let defaults =
            self.template(pilot, tag::VALIDATOR_CHART, &tag::validator_values(pilot, injector)).await?;
        objects.retain(|object| object["metadata"]["labels"][keys::TAG] == keys::DEFAULT);
        objects.extend(defaults.into_iter().filter(|object| object["kind"] == Class::Validator.name()));
        objects.into_iter().map(|object| self.finish(pilot, tag::following(object, injector))).collect()
    }

    fn finish(&self, part: &Part, object: Value) -> Result<Manifest, Problem> {
        let stamp = Stamp {
            owner: &self.order.owner,
            component: part.component,
            version: &self.order.version,
            revision: &self.revision,
            namespace: &part.namespace,
        };
        let problem = |cause| Stage::Helm(part.component).problem(format!("{}: {cause}", part.field));
        Manifest::new(object, &stamp).map_err(problem)
    }
}

impl Unit {
    /// Whoever holds one of these holds the unit.
    pub fn anchors(&self) -> [Id; 3] {
        [Class::Deployment, Class::DaemonSet, Class::Service].map(|class| Id { class, key: self.key.clone() })
    }
}
