//! What EKS needs of the user's VPC. It would say so only when a paid control plane exists, or never.

use slipway_clouds::{Site, aws::api::Query};
use slipway_model::*;

use crate::api::Client;

const DNS_ATTRIBUTES: [&str; 2] = ["enableDnsSupport", "enableDnsHostnames"];

/// Without these, nodes cannot resolve the private endpoint, and the public one does not admit them.
pub async fn check(client: &Client, site: &Site) -> Result<()> {
    let Some(network) = &site.existing else { return Ok(()) };
    for attribute in DNS_ATTRIBUTES {
        let query = Query::ec2("DescribeVpcAttribute").set("VpcId", &network.id).set("Attribute", attribute);
        let answer = client.aws().call("read the VPC's DNS settings", query).await?;
        if answer.is(&format!("{attribute}/value"), "false") {
            return Err(Error::bad_input(format!("{} has {attribute} turned off, so no node could join.", network.id))
                .about("pools[0].network")
                .remedy("Turn it on in the VPC's DNS settings, or leave `network` out."));
        }
    }
    Ok(())
}
