//! What the cluster's mirror sets and its Image say together, whichever runtime is to follow it.

use std::collections::{BTreeMap, BTreeSet};

use windlass_api::openshift_config::{ImageSpec, Mirrors};
use windlass_runtime::ObjectRef;

use super::{order, scope::Scope};

/// Something to say about one object's field.
#[derive(Clone, Debug, PartialEq)]
pub struct Remark {
    pub object: ObjectRef,
    pub text: String,
}

/// The field that asks for something.
#[derive(Clone)]
pub struct Origin {
    object: ObjectRef,
    field: String,
}

impl Origin {
    pub fn says(&self, cause: impl std::fmt::Display) -> Remark {
        Remark { object: self.object.clone(), text: format!("{}: {cause}", self.field) }
    }

    fn scope(&self, text: &str) -> Result<Scope, Remark> {
        Scope::parse(text).map_err(|cause| self.says(cause))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum By {
    Digest,
    Tag,
}

#[derive(Default)]
pub struct Source {
    /// Each list as it was given, with the source at its end unless it has a place in it.
    lists: BTreeMap<By, Vec<Vec<Scope>>>,
    /// Whether it may never be contacted, where an entry says either.
    is_shunned: Option<bool>,
    pub origins: Vec<Origin>,
}

pub type Listed = BTreeMap<Scope, Origin>;

#[derive(Default)]
pub struct Rules {
    pub sources: BTreeMap<Scope, Source>,
    pub insecure: Listed,
    pub blocked: Listed,
    pub allowed: Listed,
    pub search: Vec<(Scope, Origin)>,
    /// The repository of OpenShift's release, if it is blocked and comes from a mirror.
    pub mirrored_release: Option<Scope>,
    pub remarks: Vec<Remark>,
}

impl Rules {
    pub fn add_mirrors(
        &mut self,
        object: &ObjectRef,
        field: &str,
        by: By,
        entries: &[Mirrors],
    ) -> Result<(), Remark> {
        for (at, entry) in entries.iter().enumerate() {
            let origin = Origin { object: object.clone(), field: format!("spec.{field}[{at}]") };
            let scope = origin.scope(&entry.source)?;
            let mut list = entry.mirrors.iter().map(|it| origin.scope(it)).collect::<Result<Vec<_>, _>>()?;
            if let Some(wildcard) = list.iter().find(|mirror| mirror.is_wildcard()) {
                return Err(origin.says(format!("a mirror is one place, which {wildcard} is not")));
            }
            let is_shunned = (!entry.mirror_source_policy.is_empty())
                .then(|| entry.mirror_source_policy == "NeverContactSource");
            if is_shunned == Some(true) && list.contains(&scope) {
                return Err(
                    origin.says(format!("{scope} is never to be contacted, and is among its own mirrors"))
                );
            }
            if list.iter().all(|mirror| *mirror == scope) {
                self.remarks.push(origin.says("names no mirror, and so has no effect"));
                continue;
            }
            let source = self.sources.entry(scope.clone()).or_default();
            if source.is_shunned.zip(is_shunned).is_some_and(|(one, other)| one != other) {
                return Err(origin.says(format!("another entry gives {scope} another mirrorSourcePolicy")));
            }
            source.is_shunned = source.is_shunned.or(is_shunned);
            list.extend((!list.contains(&scope)).then_some(scope));
            source.lists.entry(by).or_default().push(list);
            source.origins.push(origin);
        }
        Ok(())
    }

    /// After the mirrors. `internal` is OpenShift's own registry, and `release` the image that it runs from.
    pub fn add_image(
        &mut self,
        object: &ObjectRef,
        spec: &ImageSpec,
        internal: &str,
        release: &str,
    ) -> Result<(), Remark> {
        let origin = |field: &str| Origin { object: object.clone(), field: format!("spec.{field}") };
        let scopes = |field: &str, list: &[String]| -> Result<Vec<_>, _> {
            let origin = origin(&format!("registrySources.{field}"));
            list.iter().map(|text| Ok((origin.scope(text)?, origin.clone()))).collect()
        };
        let given = spec.registry_sources.clone().unwrap_or_default();
        self.insecure = scopes("insecureRegistries", &given.insecure_registries)?.into_iter().collect();
        self.blocked = scopes("blockedRegistries", &given.blocked_registries)?.into_iter().collect();
        self.allowed = scopes("allowedRegistries", &given.allowed_registries)?.into_iter().collect();
        self.search = scopes("containerRuntimeSearchRegistries", &given.container_runtime_search_registries)?;
        if let Some(origin) = self.allowed.values().next().cloned() {
            if !self.blocked.is_empty() {
                return Err(origin.says("cannot be set beside blockedRegistries"));
            }
            self.allowed.extend(Scope::parse(internal).map(|internal| (internal, origin)));
        }
        for (field, is_set) in [
            (
                "additionalTrustedCA",
                spec.additional_trusted_ca.as_ref().is_some_and(|it| !it.name.is_empty()),
            ),
            ("allowedRegistriesForImport", !spec.allowed_registries_for_import.is_empty()),
            ("externalRegistryHostnames", !spec.external_registry_hostnames.is_empty()),
        ] {
            self.remarks.extend(is_set.then(|| origin(field).says("is for OpenShift's other operators")));
        }
        self.spare_release(release)
    }

    fn spare_release(&mut self, image: &str) -> Result<(), Remark> {
        let repository = image.split('@').next().unwrap_or_default();
        let repository =
            repository.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).map_or(repository, |it| it.0);
        let Ok(release) = Scope::parse(repository) else { return Ok(()) };
        let Some(origin) = covering(&self.blocked, &release) else { return Ok(()) };
        if self.mirrors_of(&release).iter().all(|(mirror, _)| covering(&self.blocked, mirror).is_some()) {
            return Err(
                origin.says(format!("would block the release image {release}, which has no other mirror"))
            );
        }
        self.mirrored_release = Some(release);
        Ok(())
    }

    /// Every scope that some rule names.
    pub fn scopes(&self) -> BTreeSet<&Scope> {
        self.sources.keys().chain(self.insecure.keys()).chain(self.blocked.keys()).collect()
    }

    /// Those of the nearest source that covers it, as a runtime uses only the nearest entry. Digests come first.
    pub fn mirrors_of(&self, scope: &Scope) -> Vec<(Scope, By)> {
        let Some((name, source)) = self.source_of(scope) else { return Vec::new() };
        let in_order = |(by, lists): (&By, &Vec<_>)| {
            let mut order = order::merge(lists);
            order.pop_if(|last| last == name);
            Vec::from_iter(order.iter().map(|mirror| (scope.moved(name, mirror), *by)))
        };
        source.lists.iter().flat_map(in_order).filter(|(mirror, _)| !mirror.is_wildcard()).collect()
    }

    fn source_of(&self, scope: &Scope) -> Option<(&Scope, &Source)> {
        scope.ancestors().find_map(|ancestor| self.sources.get_key_value(&ancestor))
    }

    pub fn is_insecure(&self, scope: &Scope) -> bool {
        covering(&self.insecure, scope).is_some()
    }

    /// Whether it may not be pulled from itself. Its mirrors still may.
    pub fn is_blocked(&self, scope: &Scope) -> bool {
        covering(&self.blocked, scope).is_some()
            || self.source_of(scope).is_some_and(|(_, it)| it.is_shunned == Some(true))
    }
}

fn covering<'a>(listed: &'a Listed, scope: &Scope) -> Option<&'a Origin> {
    scope.ancestors().find_map(|ancestor| listed.get(&ancestor))
}
