//! Fetches a file over HTTP. No error repeats the URL, which may hold a password or a signature.

use std::{io::Write, time::Duration};

use anyhow::{anyhow, ensure};
use reqwest::Url;

pub struct Download<'a> {
    pub url: &'a Url,
    /// By default, that of the environment.
    pub proxy: Option<&'a Url>,
    pub limit_mib: u64,
    pub timeout: Duration,
}

impl Download<'_> {
    pub async fn write_to(&self, sink: &mut (dyn Write + Send)) -> anyhow::Result<()> {
        self.receive(sink).await.map_err(|error| anyhow!("{}", error.root_cause()))
    }

    async fn receive(&self, sink: &mut (dyn Write + Send)) -> anyhow::Result<()> {
        let mut client = reqwest::Client::builder().timeout(self.timeout);
        if let Some(proxy) = self.proxy {
            client = client.proxy(reqwest::Proxy::all(proxy.clone())?);
        }
        let request = client.build()?.get(self.url.clone());
        let mut response = request.send().await.map_err(reqwest::Error::without_url)?;
        ensure!(response.status() == 200, "the server answered {}", response.status());
        self.check_size(response.content_length().unwrap_or(0))?;
        let mut size = 0;
        while let Some(chunk) = response.chunk().await.map_err(reqwest::Error::without_url)? {
            size += chunk.len() as u64;
            self.check_size(size)?;
            sink.write_all(&chunk)?;
        }
        Ok(())
    }

    fn check_size(&self, bytes: u64) -> anyhow::Result<()> {
        ensure!(bytes <= self.limit_mib << 20, "it is over the limit of {} MiB", self.limit_mib);
        Ok(())
    }
}

/// For use as a clap `value_parser`.
pub fn http_url(text: &str) -> Result<Url, String> {
    match Url::parse(text.trim()) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(url),
        Ok(_) => Err("it must start with http:// or https://".into()),
        Err(error) => Err(format!("it is not a URL: {error}")),
    }
}
