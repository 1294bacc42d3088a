//! Keeps TiKV's GC lifetime raised while a tool runs. The old value is on the resource before the new one is set.
//!
//! Jobs on one cluster do not know of each other, and three rules keep them right in any order: each raises the
//! lifetime again when it finds it lowered, a saved value only gives way to a shorter one, and putting back never raises.

use std::{cell::RefCell, time::Duration};

use futures::FutureExt;
use kube::ResourceExt;
use tokio_util::sync::CancellationToken;
use windlass_backup_protocol::keys::SAVED_GC_LIFE_TIME;

use crate::{
    error::{Error, Reason, Result},
    pod::Pod,
    subject::{Kind, Subject},
};

const DEFAULT: &str = "72h";
/// TiDB collects every ten minutes.
const CHECK_PERIOD: Duration = Duration::from_secs(10);

/// A Go duration, and so safe within a SQL string.
#[derive(Clone, Debug, PartialEq)]
pub struct LifeTime {
    text: String,
    length: Duration,
}

impl LifeTime {
    pub fn parse(text: &str) -> Result<Self, String> {
        let is_plain = text.chars().all(|letter| letter.is_alphanumeric() || letter == '.');
        let length = windlass_runtime::parse_duration(text).ok().filter(|_| is_plain);
        let length = length.ok_or_else(|| format!("{text:?} is not a duration such as 72h"))?;
        Ok(Self { text: text.into(), length })
    }

    pub fn text(&self) -> &str {
        &self.text
    }
}

/// `tikv_gc_life_time`.
pub trait Setting {
    async fn get(&self) -> Result<LifeTime>;
    async fn set(&self, value: &LifeTime) -> Result<()>;
}

/// Runs `work` alone if there is no SQL connection.
pub async fn raised_during<K: Kind, T>(
    pod: &Pod,
    subject: &Subject<K>,
    setting: Option<&impl Setting>,
    wanted: Option<&str>,
    work: impl Future<Output = Result<T>>,
) -> Result<T> {
    let Some(setting) = setting else { return work.await };
    let wanted = LifeTime::parse(wanted.filter(|text| !text.is_empty()).unwrap_or(DEFAULT));
    let wanted = wanted.map_err(|why| Reason::InvalidSpec.because(format!("tikvGCLifeTime: {why}")))?;
    let warn = |what: &str, error| tracing::warn!("{}", pod.secrets.mask(&format!("{what}: {error}")));
    // A raise is never dropped halfway, as its statement could then land after the value is put back.
    let is_done = CancellationToken::new();
    // A resource that is deleted takes the annotation with it, and only then is its Job stopped.
    let original = RefCell::new(None);
    let raise = async || {
        let saved = raise(subject, setting, &wanted).await?;
        original.replace_with(|known| saved.or(known.take()));
        Ok::<_, Error>(())
    };
    let keep_raised = async {
        while is_done.run_until_cancelled(tokio::time::sleep(CHECK_PERIOD)).await.is_some() {
            let raised = raise().await;
            _ = raised.map_err(|error| warn("cannot check the GC lifetime", error));
        }
    };
    original.replace(saved(&pod.unless_stopped(subject.read()).await?).unwrap_or_default());
    let result = match raise().await {
        Ok(()) => tokio::join!(work.inspect(|_| is_done.cancel()), keep_raised).0,
        Err(error) => Err(error),
    };
    let end = async {
        lower(setting, original.take().as_ref()).await?;
        put_back(subject, setting).await
    };
    // The data is no worse for this. The annotation stays, so the controller sends a Job to try again.
    _ = end.await.map_err(|error| warn("cannot finish putting the GC lifetime back", error));
    result
}

/// Returns the value to go back to, if it had to raise it.
pub async fn raise<K: Kind>(
    subject: &Subject<K>,
    setting: &impl Setting,
    wanted: &LifeTime,
) -> Result<Option<LifeTime>> {
    let found = setting.get().await?;
    if found.length >= wanted.length {
        return Ok(None);
    }
    let save = |resource: &mut K| {
        if !saved(resource).is_ok_and(|saved| saved.is_some_and(|saved| saved.length <= found.length)) {
            resource.annotations_mut().insert(SAVED_GC_LIFE_TIME.into(), found.text.clone());
        }
    };
    let stored = subject.update(save).await?;
    tracing::info!("raising the GC lifetime from {} to {}", found.text, wanted.text);
    setting.set(wanted).await?;
    saved(&stored)
}

pub async fn put_back<K: Kind>(subject: &Subject<K>, setting: &impl Setting) -> Result<()> {
    lower(setting, saved(&subject.read().await?)?.as_ref()).await?;
    subject.update(|resource| _ = resource.annotations_mut().remove(SAVED_GC_LIFE_TIME)).await.map(drop)
}

async fn lower(setting: &impl Setting, to: Option<&LifeTime>) -> Result<()> {
    let Some(to) = to else { return Ok(()) };
    if setting.get().await?.length > to.length {
        tracing::info!("putting the GC lifetime back to {}", to.text);
        setting.set(to).await?;
    }
    Ok(())
}

fn saved(resource: &impl Kind) -> Result<Option<LifeTime>> {
    let saved = resource.annotations().get(SAVED_GC_LIFE_TIME).map(|text| LifeTime::parse(text)).transpose();
    saved.map_err(|why| Reason::InvalidSpec.because(format!("{SAVED_GC_LIFE_TIME}: {why}")))
}
