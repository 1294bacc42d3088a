//! Names for objects, and the small views that stand for them in memory.

use std::{any::TypeId, borrow::Cow, collections::BTreeMap, fmt, marker::PhantomData, ops::Deref, sync::Arc};

use k8s_openapi::{NamespaceResourceScope, apimachinery::pkg::apis::meta::v1::OwnerReference};
use serde::{
    Deserialize, Deserializer,
    de::{self, DeserializeOwned},
};

use crate::{Labels, Selector, Wait};

/// The part of an object that decisions need, deserialised straight from the API server's JSON.
///
/// Two equal views mean that nothing changed, so a field left out wakes no controller.
pub trait View: DeserializeOwned + PartialEq + Send + Sync + 'static {
    type Of: kube::Resource<DynamicType = (), Scope: 'static>;

    /// Asks the server for `metadata` alone.
    const METADATA_ONLY: bool = false;
}

/// The annotations of a `K`, read as an `A`.
#[derive(Deserialize)]
#[serde(bound = "A: Default + DeserializeOwned")]
pub struct Annotated<K, A> {
    pub metadata: AnnotationsOnly<A>,
    #[serde(skip)]
    of: PhantomData<fn() -> K>,
}

#[derive(Deserialize)]
pub struct AnnotationsOnly<A> {
    #[serde(default)]
    pub annotations: A,
}

impl<K, A: PartialEq> PartialEq for Annotated<K, A> {
    fn eq(&self, other: &Self) -> bool {
        self.metadata.annotations == other.metadata.annotations
    }
}

impl<K, A> View for Annotated<K, A>
where
    K: kube::Resource<DynamicType = (), Scope: 'static> + 'static,
    A: Default + DeserializeOwned + PartialEq + Send + Sync + 'static,
{
    type Of = K;

    const METADATA_ONLY: bool = true;
}

/// A kind of object, and where the API serves it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Kind(Arc<KindNames>);

#[derive(Debug, PartialEq, Eq, Hash)]
struct KindNames {
    api_version: String,
    kind: String,
    plural: String,
    namespaced: bool,
}

impl Kind {
    pub fn new(api_version: &str, kind: &str, plural: &str, namespaced: bool) -> Self {
        let (api_version, kind, plural) = (api_version.into(), kind.into(), plural.into());
        Self(Arc::new(KindNames { api_version, kind, plural, namespaced }))
    }

    pub fn of<K: kube::Resource<DynamicType = (), Scope: 'static>>() -> Self {
        let namespaced = TypeId::of::<K::Scope>() == TypeId::of::<NamespaceResourceScope>();
        Self::new(&K::api_version(&()), &K::kind(&()), &K::plural(&()), namespaced)
    }

    pub fn api_version(&self) -> &str {
        &self.0.api_version
    }

    pub fn name(&self) -> &str {
        &self.0.kind
    }

    /// As RBAC and CRDs name it, such as `deployments.apps`.
    pub fn resource(&self) -> String {
        match self.0.api_version.split_once('/') {
            Some((group, _)) => format!("{}.{group}", self.0.plural),
            None => self.0.plural.clone(),
        }
    }

    pub fn is_namespaced(&self) -> bool {
        self.0.namespaced
    }

    pub(crate) fn collection(&self, namespace: Option<&str>) -> kube::core::Request {
        let KindNames { api_version, plural, .. } = &*self.0;
        let root = if api_version.contains('/') { "apis" } else { "api" };
        kube::core::Request::new(match namespace {
            Some(namespace) => format!("/{root}/{api_version}/namespaces/{namespace}/{plural}"),
            None => format!("/{root}/{api_version}/{plural}"),
        })
    }
}

/// Names an object within its kind. A bare name converts to a cluster-scoped key.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    pub namespace: Option<Arc<str>>,
    pub name: Arc<str>,
}

impl Key {
    pub fn namespaced(namespace: &str, name: &str) -> Self {
        Self { namespace: Some(namespace.into()), name: name.into() }
    }
}

impl From<&str> for Key {
    fn from(name: &str) -> Self {
        Self { namespace: None, name: name.into() }
    }
}

impl From<&Key> for Key {
    fn from(key: &Key) -> Self {
        key.clone()
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.namespace {
            Some(namespace) => write!(f, "{namespace}/{}", self.name),
            None => f.write_str(&self.name),
        }
    }
}

/// One incarnation of an object: another of the same name has a different UID.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ObjectRef {
    pub kind: Kind,
    pub key: Key,
    /// Empty for an object that does not exist yet.
    pub uid: Arc<str>,
}

impl ObjectRef {
    /// Names whichever object of the kind has this key, or will have.
    pub fn named<K: kube::Resource<DynamicType = (), Scope: 'static>>(key: Key) -> Self {
        Self { kind: Kind::of::<K>(), key, uid: "".into() }
    }

    /// For what it controls, and takes along when it is deleted.
    pub fn as_owner(&self) -> OwnerReference {
        OwnerReference {
            api_version: self.kind.api_version().into(),
            kind: self.kind.name().into(),
            name: self.key.name.to_string(),
            uid: self.uid.to_string(),
            controller: Some(true),
            block_owner_deletion: None,
        }
    }
}

impl fmt::Display for ObjectRef {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.kind.name(), self.key)
    }
}

/// A view, with the identity and version of the object it was taken from. Dereferences to the view.
#[derive(Clone, Debug, PartialEq)]
pub struct Object<V> {
    pub id: ObjectRef,
    /// The `resourceVersion`.
    pub version: u64,
    pub view: V,
    /// Whether `--selector` matches.
    pub(crate) selected: bool,
    /// Stored waits, by controller.
    waits: Box<[(String, Wait)]>,
}

impl<V> Object<V> {
    pub fn name(&self) -> &str {
        &self.id.key.name
    }

    pub fn namespace(&self) -> Option<&str> {
        self.id.key.namespace.as_deref()
    }

    pub fn key(&self) -> &Key {
        &self.id.key
    }

    /// The same object under another view, as when two kinds are handled alike.
    pub fn with_view<W>(&self, view: W) -> Object<W> {
        let Self { id, version, selected, waits, .. } = self;
        Object { id: id.clone(), version: *version, view, selected: *selected, waits: waits.clone() }
    }

    /// What `controller` last recorded that it is waiting for.
    pub fn stored_wait(&self, controller: &str) -> Option<&Wait> {
        self.waits.iter().find(|(name, _)| name == controller).map(|(_, wait)| wait)
    }
}

impl<V: View> Object<V> {
    /// Takes a view of a whole object as a cache would, for tests and forecasts.
    pub fn from_json(object: &serde_json::Value) -> Result<Self, Box<Undecodable>> {
        let (kind, json) = (Kind::of::<V::Of>(), object.to_string());
        let all = Selector::default();
        let header =
            Header::read(&json).map_err(|error| Header::default().undecodable(&kind, &all, &error))?;
        Self::decode(&kind, &header, &json, &all)
    }

    pub(crate) fn decode(
        kind: &Kind,
        header: &Header,
        json: &str,
        selector: &Selector,
    ) -> Result<Self, Box<Undecodable>> {
        // Tracking the path costs an allocation for each field, so it is done only to explain a failure.
        let explain = |_| serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(json));
        match serde_json::from_str(json).or_else(explain) {
            Ok(view) => Ok(header.object(kind, selector, view)),
            Err(error) => Err(header.undecodable(kind, selector, &error)),
        }
    }
}

impl<V> Deref for Object<V> {
    type Target = V;

    fn deref(&self) -> &V {
        &self.view
    }
}

/// An object that does not fit its view.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{id} cannot be read: {cause}")]
pub struct Undecodable {
    pub id: ObjectRef,
    pub labels: Labels,
    /// Names the field.
    pub cause: String,
    pub(crate) bare: Object<()>,
}

/// What the runtime itself reads of every object, borrowed from the JSON.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Header<'a> {
    // RBAC names may hold characters that JSON escapes.
    #[serde(borrow)]
    name: Cow<'a, str>,
    namespace: Option<&'a str>,
    uid: &'a str,
    resource_version: &'a str,
    #[serde(borrow)]
    labels: Option<BTreeMap<Text<'a>, Text<'a>>>,
    #[serde(borrow)]
    annotations: Option<BTreeMap<Text<'a>, Text<'a>>>,
}

#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

impl std::borrow::Borrow<str> for Text<'_> {
    fn borrow(&self) -> &str {
        &self.0
    }
}

struct UpToMetadata<'found, 'a>(&'found mut Option<Header<'a>>);

impl<'a> de::Visitor<'a> for UpToMetadata<'_, 'a> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: de::MapAccess<'a>>(self, mut fields: A) -> Result<(), A::Error> {
        while let Some(Text(name)) = fields.next_key()? {
            if name == "metadata" {
                *self.0 = Some(fields.next_value()?);
                break;
            }
            fields.next_value::<de::IgnoredAny>()?;
        }
        Ok(())
    }
}

impl<'a> Header<'a> {
    pub fn read(json: &'a str) -> serde_json::Result<Self> {
        let mut header = None;
        // Stopping early counts as an error, and spares a scan of the spec and the status.
        let outcome = serde_json::Deserializer::from_str(json).deserialize_map(UpToMetadata(&mut header));
        header.ok_or_else(|| outcome.err().unwrap_or_else(|| de::Error::missing_field("metadata")))
    }

    pub fn key(&self) -> Key {
        Key { namespace: self.namespace.map(Into::into), name: self.name.as_ref().into() }
    }

    pub fn uid(&self) -> &str {
        self.uid
    }

    /// Resource versions of one kind are increasing integers, as the API conventions guarantee.
    pub fn version(&self) -> u64 {
        self.resource_version.parse().unwrap_or(0)
    }

    pub fn matches(&self, selector: &Selector) -> bool {
        selector.matches_with(|key| Some(&*self.labels.as_ref()?.get(key)?.0))
    }

    fn object<V>(&self, kind: &Kind, selector: &Selector, view: V) -> Object<V> {
        let waits = self.annotations.iter().flatten().filter_map(|(key, value)| {
            let controller = key.0.strip_prefix(Wait::ANNOTATION_PREFIX)?;
            Some((controller.to_owned(), serde_json::from_str(&value.0).ok()?))
        });
        Object {
            id: ObjectRef { kind: kind.clone(), key: self.key(), uid: self.uid.into() },
            version: self.version(),
            view,
            selected: self.matches(selector),
            waits: waits.collect(),
        }
    }

    fn undecodable(&self, kind: &Kind, selector: &Selector, cause: &dyn fmt::Display) -> Box<Undecodable> {
        let labels =
            self.labels.iter().flatten().map(|(key, value)| (key.0.to_string(), value.0.to_string()));
        let bare = self.object(kind, selector, ());
        Box::new(Undecodable {
            id: bare.id.clone(),
            labels: labels.collect(),
            cause: cause.to_string(),
            bare,
        })
    }
}
