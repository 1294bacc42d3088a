//! Logs on standard error, and one OTLP trace for each pass.

use std::io::IsTerminal;

use anyhow::{Context, ensure};
use opentelemetry::trace::TracerProvider;
use opentelemetry_sdk::{Resource, trace::SdkTracerProvider};
use tracing::{Level, Metadata, Subscriber};
use tracing_subscriber::{
    EnvFilter, Layer, Registry,
    filter::dynamic_filter_fn,
    layer::{Context as LayerContext, SubscriberExt},
    registry::LookupSpan,
    reload,
    util::SubscriberInitExt,
};

use crate::flags::LogFormat;

/// Changes what is logged while the program runs.
#[derive(Clone)]
pub struct LogLevels(reload::Handle<EnvFilter, Registry>);

impl LogLevels {
    /// In the form of `RUST_LOG`.
    pub fn get(&self) -> anyhow::Result<String> {
        Ok(self.0.with_current(EnvFilter::to_string)?)
    }

    pub fn set(&self, directives: &str) -> anyhow::Result<()> {
        Ok(self.0.reload(filter(directives)?)?)
    }
}

/// Sends the last spans when dropped.
pub(crate) struct Telemetry {
    pub levels: LogLevels,
    traces: Option<SdkTracerProvider>,
}

impl Drop for Telemetry {
    fn drop(&mut self) {
        if let Some(Err(error)) = self.traces.as_ref().map(SdkTracerProvider::shutdown) {
            tracing::warn!(%error, "cannot send the last traces");
        }
    }
}

/// kube's client logs the bodies that it cannot parse, which may hold secrets, so it is never let in.
fn filter(directives: &str) -> anyhow::Result<EnvFilter> {
    Ok(EnvFilter::builder().parse(directives)?.add_directive("kube_client=off".parse()?))
}

/// Call it outside of tokio: the exporter has a thread and a blocking client of its own.
pub(crate) fn init(program: &str, format: LogFormat, verbosity: u8) -> anyhow::Result<Telemetry> {
    let by_verbosity = match verbosity {
        0..4 => "warn,windlass=info",
        4..8 => "warn,windlass=debug",
        _ => "debug",
    };
    let directives = setting(&["RUST_LOG"]).unwrap_or_else(|| by_verbosity.into());
    let (filter, levels) = reload::Layer::new(filter(&directives).context("RUST_LOG")?);
    let lines = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_target(false);
    let lines = match format {
        LogFormat::Text => lines.with_ansi(std::io::stderr().is_terminal()).boxed(),
        LogFormat::Json => lines.json().flatten_event(true).with_span_list(false).boxed(),
    };
    let traces = exporter(program)?;
    let spans = traces.as_ref().map(|provider| {
        let layer = tracing_opentelemetry::layer().with_tracer(provider.tracer("windlass"));
        layer.with_location(false).with_threads(false).with_filter(dynamic_filter_fn(belongs_to_a_pass))
    });
    tracing_subscriber::registry().with(lines.with_filter(filter)).with(spans).try_init()?;
    Ok(Telemetry { levels: LogLevels(levels), traces })
}

/// Leaves out watches and lease renewals, each of which would be a trace of its own.
fn belongs_to_a_pass<S: Subscriber + for<'a> LookupSpan<'a>>(
    metadata: &Metadata,
    context: &LayerContext<S>,
) -> bool {
    let ours = metadata.target().starts_with("windlass") && *metadata.level() <= Level::INFO;
    ours && (metadata.name() == "reconcile" || context.lookup_current().is_some())
}

fn setting(names: &[&str]) -> Option<String> {
    names.iter().find_map(|name| std::env::var(name).ok().filter(|value| !value.is_empty()))
}

fn exporter(program: &str) -> anyhow::Result<Option<SdkTracerProvider>> {
    let is = |name, value: &str| setting(&[name]).is_some_and(|found| found.eq_ignore_ascii_case(value));
    let endpoint = setting(&["OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "OTEL_EXPORTER_OTLP_ENDPOINT"]);
    let wanted = endpoint.is_some() || is("OTEL_TRACES_EXPORTER", "otlp");
    if !wanted || is("OTEL_SDK_DISABLED", "true") || is("OTEL_TRACES_EXPORTER", "none") {
        return Ok(None);
    }
    if let Some(protocol) = setting(&["OTEL_EXPORTER_OTLP_TRACES_PROTOCOL", "OTEL_EXPORTER_OTLP_PROTOCOL"]) {
        ensure!(
            protocol == "http/protobuf",
            "OTLP over {protocol} is not offered; use http/protobuf, usually on port 4318"
        );
    }
    let exporter =
        opentelemetry_otlp::SpanExporter::builder().with_http().build().context("cannot export traces")?;
    let mut resource = Resource::builder();
    if setting(&["OTEL_SERVICE_NAME"]).is_none() {
        resource = resource.with_service_name(format!("windlass-{program}"));
    }
    Ok(Some(
        SdkTracerProvider::builder().with_resource(resource.build()).with_batch_exporter(exporter).build(),
    ))
}
