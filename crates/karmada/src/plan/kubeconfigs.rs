//! The nine kubeconfigs, and the local copy of a remote host's.

use windlass_runtime::{
    Access, Object, Timestamp,
    certificates::{Certificate, Identity, PrivateKey},
};

use super::{
    Pass,
    endpoint::Endpoint,
    pki::{Audience, Lack},
    secrets::{Contents, next_renewal},
};
use crate::{
    component::Component, names::KUBECONFIG_KEY, observe::Host, pki::Pair, render::kubeconfig::kubeconfig,
    view::Secret,
};

impl Pass<'_> {
    /// Returns those that are unfit. Each becomes a copy of one that is fit, if there is any.
    pub(super) fn kubeconfigs(
        &mut self,
        host: &Host,
        authority: &Identity,
        audience: Audience,
    ) -> Vec<String> {
        let names = &self.instance.names;
        let Some(endpoint) = audience.endpoint else { return names.kubeconfigs().collect() };
        let renewed_at = host.secret(&names.pki()).and_then(|pki| pki.renewed_at());
        let (mut model, mut unfit) = (None::<&Object<Secret>>, Vec::new());
        for name in names.kubeconfigs() {
            let current = host.secret(&name).filter(|live| live.renewed_at() >= renewed_at);
            let text = current.and_then(|live| live.get(KUBECONFIG_KEY));
            let is_like_model = text.is_some() && text == model.and_then(|model| model.get(KUBECONFIG_KEY));
            if is_like_model || text.is_some_and(|text| self.is_good(text, endpoint, &authority.certificate))
            {
                model = model.or(current.map(|live| &**live));
            } else {
                unfit.push(name);
            }
        }
        // The API was reached by one of them, and one that is unfit may lead to another cluster.
        self.is_api_ours &= unfit.iter().all(|name| host.secret(name).is_none());
        if unfit.is_empty() {
            self.copy_home(host);
            return unfit;
        }
        let contents = match model {
            Some(model) => Some(copy_of(model)),
            None => {
                let is_in_use = host.workload(Component::ApiServer).is_some() || renewed_at.is_some();
                let issued = self.new_kubeconfig(
                    host,
                    authority,
                    audience,
                    endpoint,
                    is_in_use.then(|| next_renewal(host, self.now)),
                );
                self.unless_lacking(issued)
            }
        };
        let write =
            |name: &String| contents.clone()?.write(names.key(name), host.secret(name).map(|live| &**live));
        self.on_host(unfit.iter().filter_map(write));
        unfit
    }

    fn is_good(&mut self, text: &[u8], endpoint: &Endpoint, authority: &Certificate) -> bool {
        let Ok(access) = Access::from_kubeconfig(text) else { return false };
        let Some(Ok(client)) = access.client().map(|(certificate, key)| Identity::parse(&certificate, &key))
        else {
            return false;
        };
        let is_good = Endpoint::of(&access).as_ref() == Some(endpoint)
            && access.authority().as_deref() == Some(authority.pem())
            && client.certificate.is_signed_by(authority)
            && !self.calendar().is_due(&client.certificate, authority);
        if let Some(time) = self.calendar().renewal(&client.certificate, authority).filter(|_| is_good) {
            self.work.recheck_at(time);
        }
        is_good
    }

    fn new_kubeconfig(
        &self,
        host: &Host,
        authority: &Identity,
        audience: Audience,
        endpoint: &Endpoint,
        renewed_at: Option<Timestamp>,
    ) -> Result<Contents, Lack> {
        // Only a key that the CA has certified: someone may have put another there.
        let key_in = |name: String| {
            let (certificate, key) =
                Access::from_kubeconfig(host.secret(&name)?.get(KUBECONFIG_KEY)?).ok()?.client()?;
            let client = Identity::parse(&certificate, &key).ok()?;
            client.certificate.is_signed_by(&authority.certificate).then_some(client.key)
        };
        let key: Option<PrivateKey> = self.instance.names.kubeconfigs().find_map(key_in);
        let key = key
            .or_else(|| self.observed.keys.get(&Pair::Admin).cloned())
            .ok_or(Lack::Keys(vec![Pair::Admin]))?;
        let names = Pair::Admin.names(self.instance, audience.founding, audience.host());
        let client = self.issue(Pair::Admin, key, names, Some(authority))?;
        let mut contents = Contents::of([(
            KUBECONFIG_KEY,
            &*kubeconfig(&endpoint.to_string(), &authority.certificate, &client),
        )]);
        contents.renewed_at = renewed_at;
        Ok(contents)
    }

    fn copy_home(&mut self, host: &Host) {
        let (names, copy) = (&self.instance.names, self.observed.local_copy.as_deref());
        let original = host.secret(&names.admin_config()).filter(|_| self.instance.host_secret().is_some());
        if let Some(write) =
            original.and_then(|original| copy_of(original).write(original.key().clone(), copy))
        {
            self.locally(write);
        }
    }
}

fn copy_of(model: &Secret) -> Contents {
    let mut contents = Contents::of(model.get(KUBECONFIG_KEY).map(|text| (KUBECONFIG_KEY, text)));
    contents.renewed_at = model.renewed_at();
    contents
}
