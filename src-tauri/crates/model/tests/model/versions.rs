use jiff::civil::date;
use slipway_model::{Version, VersionRequest};

#[test]
fn a_minor_allows_any_of_its_patches() {
    let version = Version { minor: 34, patch: 3 };
    for (request, allowed) in [("1.34", true), ("v1.34.3\n", true), ("1.34.2", false), ("1.35", false)] {
        assert_eq!(request.parse::<VersionRequest>().unwrap().allows(version), allowed, "{request}");
    }
}

#[test]
fn the_warning_starts_the_day_after_end_of_life() {
    let version = Version { minor: 34, patch: 3 };
    assert_eq!(version.end_of_life_warning(date(2026, 10, 27)), None);
    assert!(version.end_of_life_warning(date(2026, 10, 28)).unwrap().cause.contains("2026-10-27"));
}
