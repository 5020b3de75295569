//! Signed calls to any of AWS's services.

mod partition;
mod presign;
mod query;
mod refusal;
mod s3;
mod xml;

use std::time::{Duration, SystemTime};

use async_trait::async_trait;
pub use aws_credential_types::Credentials as Keys;
use aws_sigv4::{
    http_request::{
        PayloadChecksumKind, PercentEncodingMode, SignableBody, SignableRequest, SigningSettings,
        UriPathNormalizationMode, sign,
    },
    sign::v4::SigningParams,
};
use backon::{ExponentialBuilder, Retryable};
pub use partition::{CLASSIC_ELB, EC2, ELB, IAM, PRICING, Partition, STS, Service};
pub use query::Query;
pub use refusal::{has_code, refusal};
use reqwest::{Method, Request, RequestBuilder};
pub use s3::Bucket;
use slipway_model::{Error, ErrorCode, Result};
use url::Url;
pub use xml::Xml;

use super::credentials::Credentials;
use crate::http::{Api, Dialect, Rate, Refusal, Repeat, Reply, pages, service, set_secret_header};

pub const NAME: &str = "AWS";
/// EC2 allows bursts of 100 reads and then 20 a second, which other programs share.
pub const RATE: Rate = Rate { every: Duration::from_millis(100), burst: 60 };
/// Tells the signer a request's region and service. It is never sent.
const SCOPE: &str = "slipway-scope";
const SPREADING: ExponentialBuilder =
    ExponentialBuilder::new().with_min_delay(Duration::from_millis(200)).with_max_times(7);

pub struct Client {
    api: Api<Signer>,
    endpoint: Option<Url>,
}

impl Client {
    pub fn new(credentials: Credentials, endpoint: Option<&Url>) -> Result<Self> {
        Ok(Self { api: Api::new(Signer(credentials), RATE)?, endpoint: endpoint.cloned() })
    }

    /// For a program that signs for itself. Temporary keys may run out while it works.
    pub async fn keys(&self) -> Result<Keys> {
        self.api.dialect.0.keys().await
    }

    /// What stands in for all of AWS's services, if the account names that.
    pub fn endpoint(&self) -> Option<&Url> {
        self.endpoint.as_ref()
    }

    /// For the services that speak JSON. [`Client::send`] signs it.
    pub fn request(&self, method: Method, to: Service, region: &str, path: &str) -> Result<RequestBuilder> {
        let (host, signing_region) = to.host(region)?;
        let url = service(&format!("https://{host}{path}"), self.endpoint.as_ref())?;
        Ok(self.api.request(method, url).header(SCOPE, format!("{signing_region}/{}", to.signing_name)))
    }

    pub async fn send(&self, doing: &str, request: RequestBuilder, repeat: Repeat) -> Result<Reply> {
        self.api.send(doing, request, repeat).await
    }

    /// Returns the element that holds the answer's fields.
    pub async fn call(&self, region: &str, doing: &str, query: &Query) -> Result<Xml> {
        let request = self.request(Method::POST, query.service, region, "/")?;
        let request = request.header("content-type", "application/x-www-form-urlencoded").body(query.body());
        let reply = self.send(doing, request, query.repeat).await?;
        Xml::parse(&reply.body)
            .filter(|root| root.name == format!("{}Response", query.action))
            .map(|root| root.into_child_or_self(&format!("{}Result", query.action)))
            .ok_or_else(|| reply.unexpected(&format!("it is not the XML that {} returns", query.action)))
    }

    /// For a call that names something new, of which not all of AWS may know for some seconds.
    pub async fn insist(&self, region: &str, doing: &str, query: &Query) -> Result<Xml> {
        let call = || self.call(region, doing, query);
        call.retry(SPREADING).when(|error| error.code == ErrorCode::NotFound).await
    }

    /// The items of the list `set`, from all pages.
    pub async fn list(&self, region: &str, doing: &str, query: &Query, set: &str) -> Result<Vec<Xml>> {
        let (asked, answered) = query.service.cursor;
        pages(|cursor: Option<String>| async move {
            let page = self.call(region, doing, &query.clone().maybe(asked, cursor)).await?;
            let next = page.text(answered).map(str::to_owned);
            Ok((page.into_items(set), next))
        })
        .await
    }
}

/// S3 wants the body's hash in a header, and its paths signed as they are.
fn settings_for(service: &str) -> SigningSettings {
    let mut settings = SigningSettings::default();
    if service == s3::S3.signing_name {
        settings.payload_checksum_kind = PayloadChecksumKind::XAmzSha256;
        settings.percent_encoding_mode = PercentEncodingMode::Single;
        settings.uri_path_normalization_mode = UriPathNormalizationMode::Disabled;
    }
    settings
}

struct Signer(Credentials);

#[async_trait]
impl Dialect for Signer {
    fn name(&self) -> &'static str {
        NAME
    }

    async fn authorise(&self, request: &mut Request) -> Result<()> {
        let scope = request.headers_mut().remove(SCOPE);
        let scope = scope.as_ref().and_then(|scope| scope.to_str().ok()?.split_once('/'));
        let (region, service) = scope.ok_or_else(|| Error::internal("The request names no service to sign for."))?;
        let identity = self.0.keys().await?.into();
        let parameters = SigningParams::builder().identity(&identity).region(region).name(service);
        let parameters = parameters.time(SystemTime::now()).settings(settings_for(service));
        let parameters = parameters.build().map_err(Error::internal)?.into();

        let body = SignableBody::Bytes(request.body().and_then(|body| body.as_bytes()).unwrap_or_default());
        let headers = request.headers().iter().filter_map(|(name, value)| Some((name.as_str(), value.to_str().ok()?)));
        let signed = SignableRequest::new(request.method().as_str(), request.url().as_str(), headers, body)
            .and_then(|signable| sign(signable, &parameters))
            .map_err(Error::internal)?;
        let (headers, _) = signed.into_parts().0.into_parts();
        headers.iter().try_for_each(|header| set_secret_header(request, header.name(), header.value()))
    }

    fn refusal(&self, reply: &Reply) -> Refusal {
        s3::refusal(reply).unwrap_or_else(|| refusal(reply))
    }

    async fn forget_token(&self) {
        self.0.forget().await;
    }
}
