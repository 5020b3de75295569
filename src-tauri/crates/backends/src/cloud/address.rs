//! The address from which a cloud's machines will see this computer.

use std::{
    net::{IpAddr, Ipv4Addr, SocketAddr},
    time::Duration,
};

use ipnet::IpNet;
use slipway_model::*;
use tokio::net::{UdpSocket, lookup_host};

use crate::Context;

const MIRROR: &str = "https://checkip.amazonaws.com/";
const DEADLINE: Duration = Duration::from_secs(10);

/// As a range of one address, for the profile's first account.
pub async fn own_address(context: &Context, profile: &Profile) -> Result<String> {
    let account = profile.pools.iter().find_map(|pool| pool.account.as_ref()).map(|name| context.account(name));
    Ok(seen_by(account.transpose()?.as_ref()).await?.to_string())
}

pub(super) async fn seen_by(account: Option<&Account>) -> Result<IpNet> {
    if let Some(address) = towards_private_cloud(account).await {
        return Ok(address.into());
    }
    let ask = async {
        // Not through a proxy, which SSH does not take either.
        let client = reqwest::Client::builder().no_proxy().local_address(IpAddr::from(Ipv4Addr::UNSPECIFIED));
        client.timeout(DEADLINE).build()?.get(MIRROR).send().await?.error_for_status()?.text().await
    };
    let answer = ask.await.map_err(|error| deepest_cause(&error));
    let address = answer.and_then(|text| text.trim().parse::<IpAddr>().map_err(|_| "the answer is no address".into()));
    address.map(Into::into).map_err(|why| {
        Error::new(ErrorCode::Unreachable, format!("This computer's public address is unknown. {MIRROR}: {why}."))
            .about("network.allow")
            .remedy("List the ranges that may reach SSH and the API, such as `allow: [203.0.113.7/32]`.")
    })
}

/// A cloud on a private network sees the address that this computer has there. Finding it sends nothing.
async fn towards_private_cloud(account: Option<&Account>) -> Option<IpAddr> {
    let url = slipway_clouds::endpoint(account?.endpoint.as_ref()?).ok()?;
    let is_private = |to: &SocketAddr| matches!(to.ip(), IpAddr::V4(ip) if ip.is_private() || ip.is_loopback());
    let to = lookup_host((url.host_str()?, url.port_or_known_default()?)).await.ok()?.find(is_private)?;
    let socket = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0)).await.ok()?;
    socket.connect(to).await.ok()?;
    Some(socket.local_addr().ok()?.ip())
}
