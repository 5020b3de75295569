use slipway_clouds::Site;
use slipway_eks::choose::{ami_type, control_zones, pool_choice};
use slipway_model::{Architecture, Catalogue, CloudNetwork, Pool, Size, Subnet};

fn zones(letters: &str) -> Vec<String> {
    letters.chars().map(String::from).collect()
}

fn size(id: &str, architecture: Architecture, sold_in: &str) -> Size {
    Size { id: id.into(), architecture, zones: zones(sold_in), ..Size::default() }
}

fn catalogue() -> Catalogue {
    let sizes = vec![
        size("m5.large", Architecture::Amd64, "abcde"),
        size("c7i.large", Architecture::Amd64, "de"),
        size("t4g.large", Architecture::Arm64, "abcde"),
    ];
    Catalogue { zones: zones("abcde"), sizes, ..Catalogue::default() }
}

fn pool(size: &str) -> Pool {
    Pool { size: Some(size.into()), ..Pool::default() }
}

#[test]
fn the_control_plane_goes_where_the_pools_can_and_eks_may() {
    let chosen = control_zones(&catalogue(), &Site::default(), &[pool("c7i.large")], &zones("e"));
    assert_eq!(chosen.unwrap(), zones("abd"));
}

#[test]
fn a_network_in_one_zone_is_refused() {
    let subnets = vec![Subnet { zone: Some("a".into()), ..Subnet::default() }];
    let site = Site { existing: Some(CloudNetwork { subnets, ..CloudNetwork::default() }), ..Site::default() };
    let error = control_zones(&catalogue(), &site, &[pool("m5.large")], &[]).unwrap_err();
    assert_eq!(error.subject.as_deref(), Some("pools[0].network"));
}

#[test]
fn a_pool_stays_in_the_control_planes_zones_if_they_sell_its_sizes() {
    let choose = |pool: Pool| {
        let chosen = pool_choice(&catalogue(), &Site::default(), &zones("abc"), &pool);
        chosen.map(|choice| choice.zones).map_err(|error| error.subject.unwrap())
    };
    assert_eq!(choose(pool("m5.large")), Ok(zones("abc")));
    assert_eq!(choose(pool("c7i.large")), Ok(zones("de")));
    assert_eq!(choose(Pool { zone: Some("e".into()), ..pool("m5.large") }), Ok(zones("e")));
    assert_eq!(choose(Pool { zone: Some("a".into()), ..pool("c7i.large") }), Err("zone".into()));
    assert_eq!(
        choose(Pool { other_sizes: Some(vec!["t4g.large".into()]), ..pool("m5.large") }),
        Err("otherSizes".into())
    );
    assert_eq!(choose(pool("m5.lrage")), Err("size".into()));
}

#[test]
fn the_image_has_the_sizes_drivers() {
    for (id, architecture, expected) in [
        ("m5.large", Architecture::Amd64, "AL2023_x86_64_STANDARD"),
        ("g4ad.xlarge", Architecture::Amd64, "AL2023_x86_64_STANDARD"),
        ("g6e.xlarge", Architecture::Amd64, "AL2023_x86_64_NVIDIA"),
        ("inf2.xlarge", Architecture::Amd64, "AL2023_x86_64_NEURON"),
        ("t4g.large", Architecture::Arm64, "AL2023_ARM_64_STANDARD"),
        ("g5g.xlarge", Architecture::Arm64, "AL2023_ARM_64_NVIDIA"),
    ] {
        assert_eq!(ami_type(&size(id, architecture, "")), expected, "{id}");
    }
}
