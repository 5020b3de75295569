//! Addresses that carry their own signature, so that someone else can make the request.

use std::time::{Duration, SystemTime};

use aws_sigv4::{
    http_request::{SignableBody, SignableRequest, SignatureLocation, SigningSettings, sign},
    sign::v4::SigningParams,
};
use slipway_model::{Error, Result, Secret};

use super::{Client, Service};
use crate::http::service;

impl Client {
    /// A GET of `path`, which may have a query. Whoever makes the request must send these `headers` with it.
    pub async fn presign(
        &self,
        to: Service,
        region: &str,
        path: &str,
        headers: &[(&str, &str)],
        life: Duration,
    ) -> Result<Secret> {
        let (host, signing_region) = to.host(region)?;
        let (path, query) = path.split_once('?').map_or((path, None), |(path, query)| (path, Some(query)));
        let mut url = service(&format!("https://{host}{path}"), self.endpoint.as_ref())?;
        url.set_query(query);

        let mut settings = SigningSettings::default();
        settings.signature_location = SignatureLocation::QueryParams;
        settings.expires_in = Some(life);
        let identity = self.keys().await?.into();
        let parameters = SigningParams::builder().identity(&identity).region(signing_region).name(to.signing_name);
        let parameters = parameters.time(SystemTime::now()).settings(settings).build().map_err(Error::internal)?.into();
        let signed = SignableRequest::new("GET", url.as_str(), headers.iter().copied(), SignableBody::Bytes(&[]))
            .and_then(|signable| sign(signable, &parameters))
            .map_err(Error::internal)?;
        let (_, pairs) = signed.into_parts().0.into_parts();
        url.query_pairs_mut().extend_pairs(pairs);
        Ok(Secret::new(url.as_str()))
    }
}
