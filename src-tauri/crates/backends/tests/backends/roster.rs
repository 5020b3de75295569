use slipway_backends::cloud::roster::{Fate::*, *};
use slipway_model::Role;

fn pool(role: Role, count: usize) -> Wanted {
    Wanted { pool: format!("{role:?}"), role, count }
}

fn node(role: Role) -> Present {
    Present { pool: format!("{role:?}"), role, claimed: true, joined: true, ..Present::default() }
}

fn outdated(role: Role) -> Present {
    Present { outdated: true, ..node(role) }
}

#[test]
fn a_pool_shrinks_evenly_over_zones_and_loses_what_is_off_first() {
    let in_zone = |zone: &str| Present { zone: Some(zone.into()), ..node(Role::Worker) };
    let mut present = ["a", "a", "b", "c"].map(in_zone);
    assert_eq!(roster(&[pool(Role::Worker, 3)], &present, &[], 1).fates, [Stays, Leaves, Stays, Stays]);
    present[2].stopped = true;
    assert_eq!(roster(&[pool(Role::Worker, 3)], &present, &[], 1).fates, [Stays, Stays, Leaves, Stays]);
}

#[test]
fn what_is_lost_or_never_joined_is_replaced_at_once() {
    let unclaimed = Present { claimed: false, joined: false, ..outdated(Role::Worker) };
    let present = [Present { lost: true, ..node(Role::Worker) }, unclaimed.clone(), unclaimed];
    assert_eq!(roster(&[pool(Role::Worker, 3)], &present, &[], 1), Roster { fates: vec![Leaves; 3], to_make: vec![3] });
}

#[test]
fn the_only_control_plane_stays_until_its_successor_has_joined() {
    let (wanted, old) = ([pool(Role::ControlPlane, 1)], outdated(Role::ControlPlane));
    let successor = Present { joined: false, ..node(Role::ControlPlane) };
    assert_eq!(roster(&wanted, &[old.clone(), successor], &[], 1).fates, [LeavesLater, Stays]);
    assert_eq!(roster(&wanted, &[old, node(Role::ControlPlane)], &[], 1).fates, [Leaves, Stays]);
}

/// Plays every small edit to its end, as an operation's stages would.
#[test]
fn every_edit_ends_as_wanted_without_ever_going_short_or_far_over() {
    let roles = [Role::ControlPlane, Role::Worker];
    for case in 0..4_usize.pow(4) * 4 * 2 {
        let digit = |place: u32| case / 4_usize.pow(place) % 4;
        let (before, after, batch) = ([digit(0) + 1, digit(1)], [digit(2) + 1, digit(3)], digit(5) + 1);
        let wanted = [0, 1].map(|index| pool(roles[index], after[index]));
        let machine = |index: usize| Present { outdated: digit(4) >> index & 1 == 1, ..node(roles[index]) };
        let mut present: Vec<_> = (0..2).flat_map(|index| vec![machine(index); before[index]]).collect();
        for stage in 0.. {
            assert!(stage < 30, "case {case} does not end");
            let Roster { fates, to_make } = roster(&wanted, &present, &[], batch);
            if to_make != [0, 0] {
                let new = |index: usize| Present { claimed: false, joined: false, ..node(roles[index]) };
                present.extend((0..2).flat_map(|index| vec![new(index); to_make[index]]));
            } else {
                let staying = || present.iter().zip(&fates).filter(|(_, fate)| **fate != Leaves).map(|(each, _)| each);
                assert!(staying().any(|each| each.role == Role::ControlPlane && each.joined), "case {case}");
                present = staying().map(|each| Present { claimed: true, joined: true, ..each.clone() }).collect();
                if !fates.contains(&LeavesLater) {
                    break;
                }
            }
            for index in 0..2 {
                let count = present.iter().filter(|each| each.role == roles[index]).count();
                let most = before[index].max(after[index]) + [1, batch][index];
                assert!((before[index].min(after[index])..=most).contains(&count), "case {case}");
            }
        }
        assert_eq!(roles.map(|role| present.iter().filter(|each| each.role == role).count()), after, "case {case}");
        assert!(present.iter().all(|each| !each.outdated), "case {case}");
    }
}
