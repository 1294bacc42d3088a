//! Where one pod stands with one SidecarSet.

use windlass_runtime::Object;

use super::{
    hot::Pair,
    stamps::{self, HASH, HASH_WITHOUT_IMAGES, Stamp},
    view::{Sidecar, SidecarSet},
};
use crate::{
    in_place::{self, Record},
    view::{Container, Held, Pod},
};

pub struct Member<'a> {
    pub pod: &'a Held<Pod>,
    pub cold: Vec<(&'a Sidecar, &'a Container)>,
    pub hot: Vec<Pair<'a>>,
    /// Of this SidecarSet's last update of the pod.
    pub record: Option<Record>,
    pub revision: String,
    pub is_updated: bool,
    /// At most its images differ from the spec.
    pub is_upgradable: bool,
    /// `updateStrategy.selector` lets it be updated.
    pub is_selected: bool,
    /// The containers that the kubelet has yet to give their new images.
    pending: Vec<&'a Container>,
}

impl<'a> Member<'a> {
    /// `pod` has `set` in its injected list. It is no member unless it is active, selected, and has all the sidecars.
    pub fn of(set: &'a Object<SidecarSet>, pod: &'a Held<Pod>) -> Option<Self> {
        if !pod.is_active() || !set.selects(|key| pod.labels.get(key)) {
            return None;
        }
        let (mut cold, mut hot) = (Vec::new(), Vec::new());
        for sidecar in &set.payload.containers {
            match sidecar.is_hot() {
                true => hot.push(Pair::find(sidecar, pod)?),
                false => cold.push((sidecar, pod.container(sidecar.name())?)),
            }
        }
        let stamp = |key| Stamp::find(pod.annotations.get(key), set.name());
        let Stamp { hash, controller_revision, .. } = stamp(HASH);
        let is_updated = hash == set.hashes.whole;
        let record = stamps::records(pod).remove(set.name());
        let unreplaced = record.iter().flat_map(|record| in_place::unreplaced(pod, record));
        Some(Self {
            pending: unreplaced.filter(|container| !runs_pinned_digest(container)).collect(),
            pod,
            cold,
            hot,
            record,
            revision: controller_revision,
            is_updated,
            is_upgradable: is_updated || stamp(HASH_WITHOUT_IMAGES).hash == set.hashes.without_images,
            is_selected: pod.labels.satisfy(&set.canaries),
        })
    }

    fn is_pending(&self, container: &Container) -> bool {
        self.pending.iter().any(|pending| pending.name == container.name)
    }

    /// Ready, on the image of its spec.
    pub fn is_up(&self, container: &Container) -> bool {
        container.is_ready() && !self.is_pending(container)
    }

    fn is_handing_over(&self) -> bool {
        self.hot.iter().any(Pair::is_handing_over)
    }

    /// Ready, and with no update of its sidecars under way.
    pub fn is_ready(&self) -> bool {
        self.pod.is_ready() && self.pending.is_empty() && !self.is_handing_over()
    }

    /// Whether it counts against `maxUnavailable`. A pod that was broken before the rollout reached it does not, but one
    /// that an earlier rollout broke does, or each further edit would take more pods down.
    pub fn is_disrupted(&self) -> bool {
        let changed = self.record.iter().flat_map(|record| record.last_container_statuses.iter().flatten());
        let mut changed = changed.filter_map(|(name, _)| self.pod.container(name));
        let is_harmed = self.is_handing_over() || changed.any(|container| !self.is_up(container));
        !self.is_ready() && (self.is_updated || (self.is_upgradable && is_harmed))
    }

    /// Whether an update has to wait for the kubelet. Written now, it would take the last one's arrival for its own.
    pub fn is_in_flux(&self) -> bool {
        self.pending.iter().any(|container| container.is_ready())
            || self.hot.iter().any(|pair| !pair.is_handing_over() && self.is_pending(pair.idle))
    }

    /// The pairs whose old container has done its part.
    pub fn due_for_reset(&self) -> impl Iterator<Item = &Pair<'a>> {
        let is_idle = |container: &Container| self.hot.iter().any(|pair| pair.idle.name == container.name);
        let rest_is_up =
            self.pod.containers.iter().all(|container| is_idle(container) || self.is_up(container));
        let is_due = move |pair: &&Pair| {
            pair.is_handing_over() && self.is_up(pair.working) && (rest_is_up || pair.is_reverted())
        };
        self.hot.iter().filter(is_due)
    }
}

fn runs_pinned_digest(container: &Container) -> bool {
    let running = container.instance.as_ref().and_then(|instance| instance.image_id.rsplit_once('@'));
    container.image.rsplit_once('@').zip(running).is_some_and(|((_, wanted), (_, running))| wanted == running)
}
