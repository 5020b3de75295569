//! Where AWS's services are. A partition is a set of regions with accounts and addresses of its own.

use slipway_model::{Error, Result};

#[derive(Clone, Copy)]
pub struct Service {
    /// The first labels of its hosts.
    pub prefix: &'static str,
    pub signing_name: &'static str,
    pub version: &'static str,
    /// What a page's cursor is called in a request, and in an answer.
    pub cursor: (&'static str, &'static str),
}

pub const EC2: Service = Service::new("ec2", "2016-11-15", ("NextToken", "nextToken"));
pub const ELB: Service = Service::new("elasticloadbalancing", "2015-12-01", ("Marker", "NextMarker"));
pub const CLASSIC_ELB: Service = Service { version: "2012-06-01", ..ELB };
pub const IAM: Service = Service::new("iam", "2010-05-08", ("Marker", "Marker"));
pub const STS: Service = Service::new("sts", "2011-06-15", ("NextToken", "NextToken"));
pub const PRICING: Service =
    Service { prefix: "api.pricing", ..Service::new("pricing", "2017-10-15", ("NextToken", "NextToken")) };

impl Service {
    pub const fn new(name: &'static str, version: &'static str, cursor: (&'static str, &'static str)) -> Self {
        Self { prefix: name, signing_name: name, version, cursor }
    }

    /// With the region that requests to it are signed for.
    pub fn host(self, region: &str) -> Result<(String, &str)> {
        let partition = Partition::of(region)?;
        Ok(if self.prefix == IAM.prefix {
            (partition.iam_host.into(), partition.home)
        } else {
            (format!("{}.{region}.{}", self.prefix, partition.domain), region)
        })
    }
}

pub struct Partition {
    /// As in ARNs.
    pub id: &'static str,
    regions_begin: &'static str,
    pub domain: &'static str,
    /// A region that all its accounts have, and the one that IAM is in.
    pub home: &'static str,
    iam_host: &'static str,
    /// The region that serves its price list.
    pub prices_in: Option<&'static str>,
}

const COMMERCIAL: Partition = Partition {
    id: "aws",
    regions_begin: "",
    domain: "amazonaws.com",
    home: "us-east-1",
    iam_host: "iam.amazonaws.com",
    prices_in: Some("us-east-1"),
};

const OTHERS: &[Partition] = &[
    Partition {
        id: "aws-us-gov",
        regions_begin: "us-gov-",
        domain: "amazonaws.com",
        home: "us-gov-west-1",
        iam_host: "iam.us-gov.amazonaws.com",
        prices_in: None,
    },
    Partition {
        id: "aws-cn",
        regions_begin: "cn-",
        domain: "amazonaws.com.cn",
        home: "cn-north-1",
        iam_host: "iam.cn-north-1.amazonaws.com.cn",
        prices_in: Some("cn-northwest-1"),
    },
    Partition {
        id: "aws-eusc",
        regions_begin: "eusc-",
        domain: "amazonaws.eu",
        home: "eusc-de-east-1",
        iam_host: "iam.eusc-de-east-1.amazonaws.eu",
        prices_in: Some("eusc-de-east-1"),
    },
];

impl Partition {
    /// A region becomes part of a host's name, so anything that is not shaped like one is refused.
    pub fn of(region: &str) -> Result<&'static Self> {
        let is_plain = region.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'));
        if !is_plain || region.rsplit_once('-').is_none_or(|(_, number)| number.parse::<u8>().is_err()) {
            let error = Error::bad_input(format!("`{region}` is not the name of an AWS region."));
            return Err(error.remedy("Write one such as eu-west-1, without a zone's letter."));
        }
        Ok(OTHERS.iter().find(|partition| region.starts_with(partition.regions_begin)).unwrap_or(&COMMERCIAL))
    }

    pub fn of_arn(arn: &str) -> &'static Self {
        OTHERS.iter().find(|partition| arn.split(':').nth(1) == Some(partition.id)).unwrap_or(&COMMERCIAL)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_partition_has_its_own_hosts() {
        for (service, region, host, signed_for) in [
            (EC2, "eu-west-1", "ec2.eu-west-1.amazonaws.com", "eu-west-1"),
            (IAM, "eu-west-1", "iam.amazonaws.com", "us-east-1"),
            (STS, "us-gov-east-1", "sts.us-gov-east-1.amazonaws.com", "us-gov-east-1"),
            (IAM, "us-gov-east-1", "iam.us-gov.amazonaws.com", "us-gov-west-1"),
            (PRICING, "cn-northwest-1", "api.pricing.cn-northwest-1.amazonaws.com.cn", "cn-northwest-1"),
            (IAM, "cn-northwest-1", "iam.cn-north-1.amazonaws.com.cn", "cn-north-1"),
        ] {
            assert_eq!(service.host(region).unwrap(), (host.into(), signed_for));
        }
    }

    #[test]
    fn a_region_cannot_name_another_host() {
        for region in ["", "eu-west-1a", "example.test/-1", "EU-WEST-1"] {
            assert!(EC2.host(region).is_err(), "{region}");
        }
    }
}
