//! A storage as br's URL and flags.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use windlass_api::tidb::{S3Storage, StorageProvider};
use windlass_backup_protocol::{Place, Provider};

use crate::{error::Result, tool::Arguments};

/// A space is `%20` in the query too, as br takes every `+` literally.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'/');

pub fn storage_flags(storage: &StorageProvider) -> Result<Vec<String>> {
    let flags = Arguments::default().flag("storage", [url(storage, &[])?]);
    let flags = match storage {
        StorageProvider { s3: Some(s3), .. } => flags
            .flag("s3.region", [&s3.region])
            .flag("s3.provider", [&s3.provider])
            .flag("s3.endpoint", [&s3.endpoint])
            .flag("s3.sse", [&s3.sse])
            .flag("s3.acl", [&s3.acl])
            .flag("s3.storage-class", [&s3.storage_class]),
        StorageProvider { gcs: Some(gcs), .. } => flags
            .flag("gcs.storage-class", [&gcs.storage_class])
            .flag("gcs.predefined-acl", [&gcs.object_acl]),
        StorageProvider { azblob: Some(blob), .. } => flags.flag("azblob.access-tier", [&blob.access_tier]),
        _ => flags,
    };
    Ok(flags.0)
}

/// The snapshot under a point-in-time restore as br sees it: the flags for the log fill in what it leaves out.
pub fn base_storage(base: &StorageProvider, log: &StorageProvider) -> StorageProvider {
    let mut base = base.clone();
    if let (Some(base), Some(log)) = (&mut base.s3, &log.s3) {
        let pairs = [
            (&mut base.endpoint, &log.endpoint),
            (&mut base.region, &log.region),
            (&mut base.provider, &log.provider),
        ];
        pairs.into_iter().filter(|(own, _)| own.is_empty()).for_each(|(own, logs)| own.clone_from(logs));
    }
    base
}

/// The flags are the log's, so where the snapshot's server differs, its URL says so.
pub(super) fn base_url(base: &StorageProvider, log: &StorageProvider) -> Result<String> {
    let unset = S3Storage::default();
    let (own, logs) = (base.s3.as_deref().unwrap_or(&unset), log.s3.as_deref().unwrap_or(&unset));
    let settings = [
        ("endpoint", &own.endpoint, &logs.endpoint),
        ("region", &own.region, &logs.region),
        ("provider", &own.provider, &logs.provider),
    ];
    let different =
        settings.into_iter().filter(|(_, own, logs)| own != logs).map(|(name, own, _)| (name, &**own));
    url(base, &Vec::from_iter(different))
}

fn url(storage: &StorageProvider, more: &[(&str, &str)]) -> Result<String> {
    let place = Place::of(storage)?;
    let mut query = more.to_vec();
    match storage {
        StorageProvider { s3: Some(s3), .. } => {
            query.extend(
                s3.force_path_style.map(|on| ("force-path-style", if on { "true" } else { "false" })),
            );
        }
        // br takes a signature from its command line only.
        StorageProvider { gcs: None, azblob: Some(blob), .. } => {
            query.extend([("account-name", &*blob.storage_account), ("sas-token", blob.sas_token.trim())]);
        }
        _ => {}
    }
    let escape = |text| utf8_percent_encode(text, ESCAPED);
    let named = place.to_string();
    let (scheme, path) = named.split_once("://").unwrap_or_default();
    let mut url = format!("{scheme}://{}", escape(path));
    url.extend(matches!(place.provider, Provider::Gcs | Provider::Azure).then_some('/'));
    for (at, (name, value)) in query.into_iter().filter(|(_, value)| !value.is_empty()).enumerate() {
        url += &format!("{}{name}={}", if at == 0 { '?' } else { '&' }, escape(value));
    }
    Ok(url)
}
