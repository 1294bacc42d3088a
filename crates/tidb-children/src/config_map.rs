//! Which ConfigMap a component's pods mount, and the writes that fill it.
//!
//! Only an edit of the spec, under `RollingUpdate`, leads to another name. Any other difference is put right
//! under the name in use, which restarts nothing.

use std::borrow::Cow;
use std::iter;
use std::sync::Arc;

use k8s_openapi::api::core::v1::ConfigMap;
use toml::Table;
use windlass_runtime::Digest;
use windlass_runtime::{Labels, Object, Patch, Write};

use crate::config::{CONFIG_FILE, File, Meaning, merge};
use crate::fingerprint::Edits;
use crate::pod::STARTUP_SCRIPT;
use crate::servers::Start;
use crate::view::{self, FILES, OVERLAY, ScriptStamp, UNDERLAY};
use crate::{Component, Fingerprint, Names};

const SUFFIX_LENGTH: usize = 7;

type Live = Object<view::ConfigMap>;

/// Whether a name is one that this controller or upstream's gives to a ConfigMap of that StatefulSet.
pub fn is_config_map_of(set_name: &str, name: &str) -> bool {
    let Some(rest) = name.strip_prefix(set_name) else { return false };
    let suffix = rest.strip_suffix("-new").unwrap_or(rest).strip_prefix('-').unwrap_or_default();
    rest.is_empty() || (suffix.len() == SUFFIX_LENGTH && suffix.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

/// Picks the component's own ConfigMap from those that a pod's volumes name, in their order. One that the user
/// provides may have any suffix.
pub fn config_map_in_use<S: AsRef<str>>(set_name: &str, names: impl IntoIterator<Item = S>) -> Option<S> {
    let mut candidates: Vec<_> =
        names.into_iter().filter(|name| name.as_ref().starts_with(set_name)).collect();
    let position = candidates.iter().position(|name| is_config_map_of(set_name, name.as_ref())).unwrap_or(0);
    (position < candidates.len()).then(|| candidates.swap_remove(position))
}

/// What a ConfigMap should hold.
pub(crate) struct Contents<'c> {
    pub names: Names<'c>,
    pub component: Component,
    pub files: &'c [File<'c>],
    pub start: Option<&'c dyn Start>,
    pub fingerprint: Fingerprint,
    pub restarts_on_change: bool,
}

/// What is known of the ConfigMaps that exist.
pub(crate) struct Situation<'s> {
    pub all: &'s [Arc<Live>],
    pub in_use: Option<&'s str>,
    pub edits: Edits,
    /// The inputs that the script in use is taken to be right for, if it bears no stamp.
    pub script_in_use: Option<Digest>,
}

impl Situation<'_> {
    fn find(&self, name: &str) -> Option<&Live> {
        self.all.iter().find(|config_map| config_map.name() == name).map(Arc::as_ref)
    }

    fn current(&self) -> Option<&Live> {
        self.find(self.in_use?)
    }

    /// The inputs that a ConfigMap's script is right for, if that is known.
    fn script_inputs(&self, config_map: &Live) -> Option<Digest> {
        let text = config_map.script?;
        match config_map.stamp {
            Some(stamp) => (stamp.text == text).then_some(stamp.inputs),
            None => self
                .script_in_use
                .filter(|_| self.current().is_some_and(|current| current.script == Some(text))),
        }
    }
}

impl Contents<'_> {
    pub fn plan(&self, situation: &Situation) -> (String, Vec<Write>) {
        let name = self.choose_name(situation);
        let current = situation.current();
        // A restore that is under way needs its settings in the next ConfigMap too.
        let overlay = current.or(situation.find(&name)).and_then(|config_map| config_map.overlay.as_deref());
        let mut writes = Vec::from_iter(
            current.filter(|current| current.name() != name).and_then(|left| stamp(situation, left)),
        );
        writes.extend(match situation.find(&name) {
            Some(live) => self.update(situation, live, overlay),
            None => Some(self.create(&name, overlay)),
        });
        (name, writes)
    }

    /// What a ConfigMap means that holds these files under an overlay.
    pub fn meaning(&self, overlay: Option<&Table>) -> Meaning {
        let tables: Vec<_> = self.tables(overlay).collect();
        Meaning::of(tables.iter().map(|(key, table)| (*key, &**table)))
    }

    fn choose_name(&self, situation: &Situation) -> String {
        let set = self.names.set(self.component);
        if !self.restarts_on_change {
            return situation.in_use.map_or(set, Into::into);
        }
        let fits = |live: &&Live| {
            self.has_script(situation, live) && live.meaning == self.meaning(live.overlay.as_deref())
        };
        let is_edited = situation.edits.config || situation.edits.script;
        if let Some(in_use) =
            situation.in_use.filter(|_| !is_edited || situation.current().filter(fits).is_some())
        {
            return in_use.into();
        }
        // Pods that have not rolled yet are up to date again if an edit is taken back.
        let earlier = situation
            .all
            .iter()
            .map(Arc::as_ref)
            .filter(|live| is_config_map_of(&set, live.name()))
            .filter(fits);
        if let Some(earlier) = earlier.max_by_key(|live| (live.stamp.is_some(), live.version)) {
            return earlier.name().into();
        }
        let first = self.fingerprint.config.and(self.fingerprint.script);
        iter::successors(Some(first), |digest| Some(digest.and(first)))
            .map(|digest| format!("{set}-{}", &digest.to_string()[..SUFFIX_LENGTH]))
            .find(|name| situation.find(name).is_none() && situation.in_use != Some(name))
            .unwrap_or(set)
    }

    fn has_script(&self, situation: &Situation, live: &Live) -> bool {
        self.start.is_none() || situation.script_inputs(live) == Some(self.fingerprint.script)
    }

    fn tables(&self, overlay: Option<&Table>) -> impl Iterator<Item = (&'static str, Cow<'_, Table>)> {
        self.files.iter().map(move |file| {
            let mut table = Cow::Borrowed(&file.table);
            if let Some(overlay) = overlay.filter(|_| file.key == CONFIG_FILE) {
                merge(table.to_mut(), overlay);
            }
            (file.key, table)
        })
    }

    fn data(&self, overlay: Option<&Table>) -> Labels {
        let files = self.tables(overlay).map(|(key, table)| (key.into(), table.to_string()));
        let underlay = self.files.iter().find(|file| file.key == CONFIG_FILE).map(|file| &file.table);
        let layers = overlay.zip(underlay).map(|(over, under)| [(OVERLAY, over), (UNDERLAY, under)]);
        files
            .chain(layers.into_iter().flatten().map(|(key, table)| (key.into(), table.to_string())))
            .collect()
    }

    fn script(&self) -> Option<(String, ScriptStamp)> {
        let script = self.start?.script();
        let stamp = ScriptStamp { inputs: self.fingerprint.script, text: Digest::of_bytes(&script) };
        Some((script, stamp))
    }

    fn create(&self, name: &str, overlay: Option<&Table>) -> Write {
        let mut metadata = self.names.child(name.into(), self.names.selector(self.component));
        let mut data = self.data(overlay);
        if let Some((script, stamp)) = self.script() {
            data.insert(STARTUP_SCRIPT.into(), script);
            metadata.annotations = Some([(ScriptStamp::ANNOTATION.into(), stamp.to_string())].into());
        }
        Write::create(&ConfigMap { metadata, data: Some(data), ..Default::default() })
    }

    fn update(&self, situation: &Situation, live: &Live, overlay: Option<&Table>) -> Option<Write> {
        let mut patch = live.identity.adopt(Patch::new(live), self.names);
        if live.overlay.as_deref() != overlay || live.meaning != self.meaning(overlay) {
            // A restore may begin or end meanwhile.
            patch = patch.set(&["data"], self.data(overlay)).if_unchanged();
            if overlay.is_none() && live.overlay.is_some() {
                patch = patch.set(&["data", OVERLAY], ()).set(&["data", UNDERLAY], ());
            }
            // Another component's file would count as a difference on every pass.
            let is_stray =
                |key: &&str| live.meaning.has_file(key) && self.files.iter().all(|file| file.key != *key);
            patch =
                FILES.into_iter().filter(is_stray).fold(patch, |patch, key| patch.set(&["data", key], ()));
        }
        if !self.has_script(situation, live)
            && let Some((script, stamp)) = self.script()
        {
            patch = patch
                .set(&["data", STARTUP_SCRIPT], script)
                .annotate(ScriptStamp::ANNOTATION, stamp.to_string());
        }
        (!patch.is_empty()).then(|| patch.into())
    }
}

/// Notes on a ConfigMap of upstream's that is being left what its script is good for, so that a rollback can
/// return to it.
fn stamp(situation: &Situation, left: &Live) -> Option<Write> {
    let stamp = ScriptStamp { inputs: situation.script_in_use?, text: left.script? };
    left.stamp.is_none().then(|| Patch::new(left).annotate(ScriptStamp::ANNOTATION, stamp.to_string()).into())
}
