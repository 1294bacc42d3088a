//! The merge of a pool's MachineConfigs, as a function of those configs alone.

use windlass_api::machine_config::{MachineConfigSpec, ROLE_LABEL};
use windlass_ignition::{Config, Error, Os, Resolved, limits, parse, split_kernel_arguments};
use windlass_runtime::Labels;

/// The most JSON that a rendered spec may take: etcd's default limit of 1.5 MiB, less room for metadata.
pub const RENDERED_BYTES: usize = 1_500_000;

/// One selected MachineConfig.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub name: &'a str,
    pub labels: &'a Labels,
    /// Its `spec` as JSON. Inputs are decoded one at a time, as decoded JSON is several times the size.
    pub spec: &'a str,
}

/// A merge that a node can apply.
#[derive(Clone, PartialEq)]
pub struct Rendered {
    pub spec: MachineConfigSpec,
    /// The digest of what `spec` means, which neither the inputs' names nor their encoding affect.
    pub digest: String,
    /// The names of the inputs, in merge order.
    pub sources: Vec<String>,
    /// Each names its config and field.
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum RenderError {
    #[error("spec.machineConfigSelector matches no MachineConfig")]
    NoInputs,
    #[error("MachineConfig {0}: metadata.labels: a config without labels cannot be part of a pool")]
    Unlabelled(String),
    #[error("MachineConfig {config} cannot be read: {cause}")]
    Unreadable { config: String, cause: String },
    #[error("MachineConfig {}: {error}", .configs.join(" merged with "))]
    Refused { configs: Vec<String>, error: Error },
    #[error(
        "the merged spec takes {bytes} bytes and the limit is {RENDERED_BYTES}; the largest MachineConfig is {largest}"
    )]
    TooLarge { bytes: usize, largest: String },
}

/// Merges `inputs`, given in any order, and checks that a running node can apply the result.
pub fn render(mut inputs: Vec<Input>) -> Result<Rendered, RenderError> {
    // Custom pools build on the worker pool, so their configs come later and win whatever their names.
    inputs
        .sort_by_key(|input| (input.labels.get(ROLE_LABEL).is_none_or(|role| role != "worker"), input.name));
    let largest = inputs.iter().max_by_key(|input| input.spec.len()).ok_or(RenderError::NoInputs)?;

    let mut merge = Merge::default();
    for input in &inputs {
        if input.labels.is_empty() {
            return Err(RenderError::Unlabelled(input.name.into()));
        }
        let refused = |error| RenderError::Refused { configs: vec![input.name.into()], error };
        merge.add(input.name, input.decode()?).map_err(refused)?;
    }
    let (spec, warnings) = merge.finish();

    let bytes = serde_json::to_vec(&spec).map_or(usize::MAX, |json| json.len());
    if bytes > RENDERED_BYTES {
        return Err(RenderError::TooLarge { bytes, largest: largest.name.into() });
    }
    let resolved = Resolved::from_spec(&spec).map_err(|error| blame(&inputs, error))?;
    let sources = inputs.iter().map(|input| input.name.into()).collect();
    Ok(Rendered { spec, digest: resolved.digest(), sources, warnings })
}

impl Input<'_> {
    pub(crate) fn decode(&self) -> Result<MachineConfigSpec, RenderError> {
        serde_json::from_str(self.spec).map_err(|error| RenderError::Unreadable {
            config: self.name.into(),
            cause: format!("spec: {error}"),
        })
    }

    /// Whether this has a say in `entry`, or with `None` in the Ignition document at all.
    fn mentions(&self, entry: Option<&str>) -> bool {
        let Ok(spec) = self.decode() else { return false };
        let Some(entry) = entry else { return spec.config.is_some() };
        spec.extensions.iter().any(|name| name == entry)
            || spec
                .config
                .is_some_and(|document| parse(&document).is_ok_and(|parsed| parsed.config.declares(entry)))
    }
}

/// Traces a fault in the merged spec back to the last few inputs that shaped the entry.
fn blame(inputs: &[Input], error: Error) -> RenderError {
    let involved = inputs.iter().rev().filter(|input| input.mentions(error.entry()));
    let mut configs: Vec<_> = involved.take(5).map(|input| input.name.to_owned()).collect();
    configs.reverse();
    RenderError::Refused { configs, error }
}

#[derive(Default)]
struct Merge {
    document: Config,
    rest: MachineConfigSpec,
    warnings: Vec<String>,
}

impl Merge {
    fn add(&mut self, name: &str, spec: MachineConfigSpec) -> Result<(), Error> {
        let os = Os::from_spec(&spec)?;
        split_kernel_arguments(&spec.kernel_arguments)?;
        let parsed = spec.config.as_ref().map(parse).transpose()?.unwrap_or_default();

        let mut warnings: Vec<_> = parsed.warnings.iter().map(ToString::to_string).collect();
        if !os.image_url.is_empty() && !os.image_url.contains('@') {
            warnings.push("spec.osImageURL: names a tag, which can move, and not a digest".into());
        }
        self.warnings.extend(warnings.iter().map(|warning| format!("MachineConfig {name}: {warning}")));
        self.warnings.truncate(limits::WARNINGS);

        self.document.merge(parsed.config);
        let merged = &mut self.rest;
        merged.kernel_arguments.extend(spec.kernel_arguments);
        merged.extensions.extend(spec.extensions);
        merged.fips |= os.fips;
        for (field, later) in [
            (&mut merged.kernel_type, os.kernel_type.unwrap_or_default()),
            (&mut merged.os_image_url, os.image_url),
            (&mut merged.base_os_extensions_container_image, os.extensions_image),
        ] {
            if !later.is_empty() {
                *field = later;
            }
        }
        Ok(())
    }

    fn finish(mut self) -> (MachineConfigSpec, Vec<String>) {
        self.document.overwrite_files_by_default();
        if self.rest.kernel_type.is_empty() {
            self.rest.kernel_type = "default".into();
        }
        (MachineConfigSpec { config: Some(self.document.to_json()), ..self.rest }, self.warnings)
    }
}

#[cfg(test)]
mod tests;
