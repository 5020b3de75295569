//! Any EKS cluster of an account, whoever made it: listing, and signing in.

use std::time::Duration;

use async_trait::async_trait;
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use jiff::Timestamp;
use slipway_backends::{ApiEndpoint, Context, ManagedService};
use slipway_clouds::{State, aws::api::STS};
use slipway_cluster::kubeconfig::Token;
use slipway_model::*;

use crate::{
    Eks,
    api::{Client, Target, live},
};

const WHO_AM_I: &str = "/?Action=GetCallerIdentity&Version=2011-06-15";
/// EKS ignores it, and takes a token for 15 minutes from its date.
const STATED_LIFE: Duration = Duration::from_secs(60);
/// This leaves room for a clock that is some minutes behind.
const USED_FOR: Duration = Duration::from_secs(10 * 60);

#[async_trait]
impl ManagedService for Eks {
    async fn clusters(&self, context: &Context, account: &Account, region: &str) -> Result<Vec<ListedCluster>> {
        let client = Client::of(context, account, region).await?;
        let mut names = client.list::<String>("list EKS clusters", "/clusters", &[], "clusters").await?;
        names.sort();
        let mut all = Vec::new();
        for name in names {
            let described = client.describe::<live::Cluster>(Target::Cluster(&name)).await;
            let named = ListedCluster { backend: BackendKind::Eks, name, region: region.into(), ..Default::default() };
            match described {
                Ok(Some(cluster)) => all.push(listed(named, cluster)),
                Ok(None) => {}
                // A policy may allow only some clusters.
                Err(error) if error.code == ErrorCode::Forbidden => {
                    all.push(ListedCluster { problem: Some(error.about(&named.name)), ..named });
                }
                Err(error) => return Err(error),
            }
        }
        Ok(all)
    }

    /// A presigned request for the caller's identity, which EKS makes to learn who signed it, and for which cluster.
    async fn token(&self, context: &Context, endpoint: &ApiEndpoint) -> Result<Token> {
        let client = Client::of(context, &context.account_by_id(&endpoint.account)?, &endpoint.region).await?;
        let (aws, headers) = (&client.ec2.client, [("x-k8s-aws-id", endpoint.name.as_str())]);
        let keys_end = aws.keys().await?.expiry().and_then(|end| Timestamp::try_from(end).ok());
        let url = aws.presign(STS, &endpoint.region, WHO_AM_I, &headers, STATED_LIFE).await?;
        let until = Timestamp::now().checked_add(USED_FOR).map_err(Error::internal)?;
        Ok(Token {
            text: Secret::new(format!("k8s-aws-v1.{}", BASE64_URL_SAFE_NO_PAD.encode(url.expose()))),
            until: keys_end.map_or(until, |end| end.min(until)),
        })
    }
}

fn listed(named: ListedCluster, cluster: live::Cluster) -> ListedCluster {
    let problem = (cluster.standing.state() != State::Ready).then(|| {
        Error::new(ErrorCode::Conflict, format!("The cluster is {}, so it has no API.", cluster.standing.status))
            .about(&named.name)
            .remedy("Import it once it is ACTIVE.")
    });
    ListedCluster {
        kubernetes: Some(cluster.version),
        status: cluster.standing.status,
        server: cluster.endpoint,
        authority: cluster.certificate_authority.data,
        problem,
        ..named
    }
}
