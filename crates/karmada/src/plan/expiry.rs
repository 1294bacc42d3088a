//! Reports on the stored certificates, and asks for a pass whenever one of them next needs something.

use std::collections::BTreeMap;

use windlass_runtime::certificates::{Certificate, Name};

use super::Pass;
use crate::{pki::Pair, view::Secret};

impl Pass<'_> {
    pub(super) fn review(&mut self, pki: &Secret) {
        let calendar = self.calendar();
        let read = |pair: Pair| Some((pair, Certificate::parse(pki.get(&pair.files()[0])?).ok()?));
        let all: BTreeMap<_, _> = Pair::stored(self.instance).filter_map(read).collect();
        for end in all.values().map(Certificate::not_after) {
            let times = [end - calendar.notice(), end];
            times.into_iter().filter(|time| *time > self.now).for_each(|time| _ = self.work.recheck_at(time));
        }
        let typed =
            [Pair::Karmada, Pair::EtcdServer].into_iter().flat_map(|pair| pair.users_names(self.instance));
        for text in typed.filter(|text| Name::parse(text).is_none()).take(10) {
            self.report.note(format!(
                "{text:?} cannot be in a certificate: it is neither a DNS name nor an address"
            ));
        }
        // Of equals, an authority is named: a leaf that ends with it cannot be renewed.
        let Some((end, pair)) = all.iter().map(|(pair, it)| (it.not_after(), *pair)).min() else { return };
        let (holds, reason) = match end.duration_since(self.now) {
            left if !left.is_positive() => (false, "Expired"),
            left if left <= calendar.notice() && pair.issuer().is_none() => (false, "AuthorityExpiring"),
            _ => (true, "Valid"),
        };
        self.report.condition(
            "CertificatesValid",
            holds,
            reason,
            format!("{}.crt is the first to expire, at {end}", pair.name()),
        );
    }
}
