//! The resource that the Job works for. It is read with get and written with update, as upstream's Role allows.

use std::{cell::OnceCell, marker::PhantomData, time::Duration};

use k8s_openapi::NamespaceResourceScope;
use kube::core::Request;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use tokio::time::{Instant, sleep, timeout};

use crate::error::{Error, Result, chain};

const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);
/// Hours of work may hang on one write, so an upgrade of the control plane is sat out.
const PATIENCE: Duration = Duration::from_secs(600);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

pub trait Kind:
    kube::Resource<DynamicType = (), Scope = NamespaceResourceScope> + Serialize + DeserializeOwned
{
}

impl<K: kube::Resource<DynamicType = (), Scope = NamespaceResourceScope> + Serialize + DeserializeOwned> Kind
    for K
{
}

pub struct Subject<K> {
    client: kube::Client,
    pub namespace: String,
    pub name: String,
    /// As first read. A resource that is made again under the same name is another.
    uid: OnceCell<Option<String>>,
    kind: PhantomData<K>,
}

enum Miss {
    Passing(String),
    Lasting(String),
}

impl<K: Kind> Subject<K> {
    pub fn new(client: kube::Client, namespace: &str, name: &str) -> Self {
        Self {
            client,
            namespace: namespace.into(),
            name: name.into(),
            uid: OnceCell::new(),
            kind: PhantomData,
        }
    }

    pub async fn read(&self) -> Result<K> {
        self.update(|_| {}).await
    }

    /// Returns what is stored afterwards. `change` may be called many times, each on a fresh read.
    pub async fn update(&self, change: impl Fn(&mut K)) -> Result<K> {
        let (deadline, mut pause) = (Instant::now() + PATIENCE, Duration::from_millis(20));
        loop {
            let attempt = timeout(REQUEST_TIMEOUT, self.try_update(&change)).await;
            match attempt.unwrap_or_else(|_| Err(Miss::Passing("the API server did not answer".into()))) {
                Ok(stored) => return Ok(stored),
                Err(Miss::Passing(why)) if Instant::now() < deadline => tracing::info!("trying again: {why}"),
                Err(Miss::Passing(why) | Miss::Lasting(why)) => return Err(self.unreported(&why)),
            }
            sleep(pause).await;
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }

    pub fn unreported(&self, why: &str) -> Error {
        Error::Unreported(format!("{} {}/{}: {why}", K::kind(&()), self.namespace, self.name))
    }

    async fn try_update(&self, change: &impl Fn(&mut K)) -> Result<K, Miss> {
        let requests = Request::new(K::url_path(&(), Some(&self.namespace)));
        let get = requests.get(&self.name, &Default::default()).map_err(lasting)?;
        let mut raw: Value = self.client.request(get).await?;
        let mut typed = K::deserialize(&raw).map_err(lasting)?;
        if *self.uid.get_or_init(|| typed.meta().uid.clone()) != typed.meta().uid {
            return Err(lasting("it was deleted and made again"));
        }
        let before = serde_json::to_value(&typed).map_err(lasting)?;
        change(&mut typed);
        let after = serde_json::to_value(&typed).map_err(lasting)?;
        if before != after {
            carry_over(&before, &after, &mut raw);
            let put = requests.replace(&self.name, &Default::default(), raw.to_string().into());
            self.client.request_text(put.map_err(lasting)?).await?;
        }
        Ok(typed)
    }
}

fn lasting(why: impl ToString) -> Miss {
    Miss::Lasting(why.to_string())
}

impl From<kube::Error> for Miss {
    fn from(error: kube::Error) -> Self {
        match error {
            kube::Error::Api(status) if matches!(status.code, 400 | 403 | 404 | 413 | 422) => {
                Self::Lasting(status.message)
            }
            kube::Error::Api(status) => Self::Passing(status.message),
            other => Self::Passing(chain(&other)),
        }
    }
}

/// Makes in `raw` the changes that led from `before` to `after`, so that fields which our types lack are kept.
fn carry_over(before: &Value, after: &Value, raw: &mut Value) {
    let (Value::Object(after), Value::Object(fields)) = (after, &mut *raw) else {
        return raw.clone_from(after);
    };
    fields.retain(|key, _| after.contains_key(key) || before.get(key).is_none());
    for (key, value) in after.iter().filter(|(key, value)| before[*key] != **value) {
        carry_over(&before[key], value, fields.entry(key).or_insert(Value::Null));
    }
}
