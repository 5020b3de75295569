//! A bucket of S3, addressed by path.

use aws_lc_rs::digest::{SHA256, digest};
use base64::{Engine, prelude::BASE64_STANDARD};
use quick_xml::escape::escape;
use reqwest::{Method, RequestBuilder};
use slipway_model::{Error, ErrorCode, Result};

use super::{Client, Service, Xml};
use crate::http::{Fault, Refusal, Repeat, Reply, gone_is_none, pages};

pub const S3: Service = Service::new("s3", "2006-03-01", ("continuation-token", "NextContinuationToken"));
/// Its buckets have no location constraint.
const FIRST_REGION: &str = "us-east-1";
const NAMESPACE: &str = "http://s3.amazonaws.com/doc/2006-03-01/";
const MOST_DELETED_AT_ONCE: usize = 1000;

#[derive(Clone, Copy)]
pub struct Bucket<'a> {
    pub client: &'a Client,
    pub region: &'a str,
    pub name: &'a str,
}

impl Bucket<'_> {
    /// The region that it is in, or `None` if there is no such bucket.
    pub async fn location(self) -> Result<Option<String>> {
        let answer = gone_is_none(self.ask("find the bucket", &[("location", "")], "LocationConstraint").await)?;
        Ok(answer.map(|location| match location.value() {
            "" => FIRST_REGION.to_owned(),
            "EU" => "eu-west-1".to_owned(),
            region => region.to_owned(),
        }))
    }

    pub async fn create(self) -> Result<()> {
        let mut request = self.request(Method::PUT, "")?;
        if self.region != FIRST_REGION {
            let location = format!("<LocationConstraint>{}</LocationConstraint>", self.region);
            request = request.body(document("CreateBucketConfiguration", &location));
        }
        self.client.send("make the bucket", request, Repeat::Never).await.map(drop)
    }

    /// `setting` is as in the address, such as "versioning". `content` is the XML inside the element `root`.
    pub async fn configure(self, setting: &str, root: &str, content: &str) -> Result<()> {
        let request = checksummed(self.request(Method::PUT, "")?.query(&[(setting, "")]), document(root, content));
        self.client.send(&format!("set the bucket's {setting}"), request, Repeat::Safe).await.map(drop)
    }

    /// `key` must need no escaping in an address.
    pub async fn read(self, key: &str) -> Result<Option<Vec<u8>>> {
        let reply = self.client.send(&format!("read {key}"), self.request(Method::GET, key)?, Repeat::Safe).await;
        Ok(gone_is_none(reply)?.map(|reply| reply.body))
    }

    pub async fn keys(self, prefix: &str) -> Result<Vec<String>> {
        pages(|cursor: Option<String>| async move {
            let mut query = vec![("list-type", "2"), ("prefix", prefix)];
            query.extend(cursor.as_deref().map(|cursor| (S3.cursor.0, cursor)));
            let page = self.ask("list the bucket", &query, "ListBucketResult").await?;
            let keys: Vec<String> = page.all("Contents").filter_map(|each| each.text("Key")).map(Into::into).collect();
            Ok((keys, page.text(S3.cursor.1).map(str::to_owned)))
        })
        .await
    }

    /// A bucket that keeps versions keeps theirs.
    pub async fn delete(self, keys: &[String]) -> Result<()> {
        for batch in keys.chunks(MOST_DELETED_AT_ONCE) {
            self.delete_objects(batch.iter().map(|key| object(key, None)).collect()).await?;
        }
        Ok(())
    }

    /// With every version of every object.
    pub async fn remove(self) -> Result<()> {
        loop {
            let listed = self.ask("list the bucket's versions", &[("versions", "")], "ListVersionsResult").await;
            let Some(page) = gone_is_none(listed)? else { return Ok(()) };
            let versions = page.all("Version").chain(page.all("DeleteMarker"));
            let objects: String =
                versions.filter_map(|each| Some(object(each.text("Key")?, each.text("VersionId")))).collect();
            if objects.is_empty() {
                break;
            }
            self.delete_objects(objects).await?;
        }
        let deleted = self.client.send("delete the bucket", self.request(Method::DELETE, "")?, Repeat::Safe).await;
        gone_is_none(deleted).map(drop)
    }

    async fn delete_objects(self, objects: String) -> Result<()> {
        let body = document("Delete", &format!("<Quiet>true</Quiet>{objects}"));
        let request = checksummed(self.request(Method::POST, "")?.query(&[("delete", "")]), body);
        let reply = self.client.send("delete the bucket's objects", request, Repeat::Safe).await?;
        // The call succeeds even if it deleted nothing.
        let result = parse(&reply, "DeleteResult")?;
        let Some(refused) = result.at("Error") else { return Ok(()) };
        let (key, why) = (refused.text("Key").unwrap_or_default(), refused.text("Message").unwrap_or_default());
        Err(Error::new(ErrorCode::Cloud, format!("AWS refused to delete {key}: {why}."))
            .about(self.name)
            .remedy("Check the bucket's policy and object locks, and then resume."))
    }

    async fn ask(self, doing: &str, query: &[(&str, &str)], root: &str) -> Result<Xml> {
        let request = self.request(Method::GET, "")?.query(query);
        parse(&self.client.send(doing, request, Repeat::Safe).await?, root)
    }

    fn request(self, method: Method, key: &str) -> Result<RequestBuilder> {
        let path = if key.is_empty() { format!("/{}", self.name) } else { format!("/{}/{key}", self.name) };
        self.client.request(method, S3, self.region, &path)
    }
}

fn parse(reply: &Reply, root: &str) -> Result<Xml> {
    Xml::parse(&reply.body).filter(|xml| xml.name == root).ok_or_else(|| reply.unexpected(&format!("it is no {root}")))
}

fn document(root: &str, content: &str) -> String {
    format!("<{root} xmlns=\"{NAMESPACE}\">{content}</{root}>")
}

fn object(key: &str, version: Option<&str>) -> String {
    let version = version.map(|version| format!("<VersionId>{}</VersionId>", escape(version))).unwrap_or_default();
    format!("<Object><Key>{}</Key>{version}</Object>", escape(key))
}

/// S3 takes no settings and no deletions without a checksum.
fn checksummed(request: RequestBuilder, body: String) -> RequestBuilder {
    request
        .header("content-type", "application/xml")
        .header("x-amz-sdk-checksum-algorithm", "SHA256")
        .header("x-amz-checksum-sha256", BASE64_STANDARD.encode(digest(&SHA256, body.as_bytes())))
        .body(body)
}

/// `None` unless it is S3's, whose errors have a shape and codes of their own.
pub(super) fn refusal(reply: &Reply) -> Option<Refusal> {
    let error = Xml::parse(&reply.body).filter(|root| root.name == "Error")?;
    let code = error.text("Code")?;
    let fault = match code {
        "NoSuchBucket" | "NoSuchKey" => Fault::NotFound,
        "AccessDenied" | "AllAccessDisabled" => Fault::Permission,
        "InvalidAccessKeyId" | "SignatureDoesNotMatch" | "InvalidToken" => Fault::Credentials,
        "ExpiredToken" | "TokenRefreshRequired" => Fault::Expired,
        "SlowDown" => Fault::Throttled,
        "OperationAborted" => Fault::Busy,
        "BucketAlreadyExists" => Fault::Taken,
        "BucketNotEmpty" => Fault::InUse,
        "TooManyBuckets" => Fault::Quota,
        // An earlier attempt made it, and the next one finds it.
        "BucketAlreadyOwnedByYou" => Fault::Server,
        _ if reply.status.is_server_error() => Fault::Server,
        _ => Fault::Invalid,
    };
    Some(Refusal::new(fault, format!("{code}: {}", error.text("Message").unwrap_or_default())))
}
