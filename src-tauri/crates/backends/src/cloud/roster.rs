//! Which machines stay, which leave, and how many are to be made. It looks at nothing.
//!
//! A machine is replaced by making the new one first. The pool then has one too many, and the outdated one leaves; so
//! what comes next follows from what is there, wherever an operation stopped.

use std::collections::HashMap;

use slipway_model::Role;

#[derive(Clone, Debug)]
pub struct Wanted {
    pub pool: String,
    pub role: Role,
    pub count: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Present {
    pub pool: String,
    pub role: Role,
    pub zone: Option<String>,
    /// It is not as its pool says, or a rotation has chosen it.
    pub outdated: bool,
    /// The kubeadm backend has begun work on it, so it has to leave in good order.
    pub claimed: bool,
    pub joined: bool,
    pub stopped: bool,
    /// Its cloud no longer has it.
    pub lost: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Stays,
    Leaves,
    /// In a later stage of the same operation.
    LeavesLater,
}

#[derive(Debug, PartialEq)]
pub struct Roster {
    /// For each machine that is present.
    pub fates: Vec<Fate>,
    /// For each pool that is wanted.
    pub to_make: Vec<usize>,
}

/// `present` has the oldest first. `own_roles` are those that the user's own hosts have too.
pub fn roster(wanted: &[Wanted], present: &[Present], own_roles: &[Role], batch: usize) -> Roster {
    let mut fates = vec![Fate::Leaves; present.len()];
    let (mut to_make, mut waiting) = (Vec::new(), Vec::new());
    for pool in wanted {
        let is_usable = |machine: &Present| machine.pool == pool.pool && machine.role == pool.role && !machine.lost;
        let usable = (0..present.len()).filter(|index| is_usable(&present[*index]));
        let (mut outdated, current): (Vec<_>, Vec<_>) = usable.partition(|index| present[*index].outdated);
        let current = best(current, present, pool.count);
        outdated.retain(|index| present[*index].claimed && !present[*index].stopped);
        outdated.reverse();
        outdated.truncate(pool.count - current.len());
        current.iter().for_each(|index| fates[*index] = Fate::Stays);
        outdated.iter().for_each(|index| fates[*index] = Fate::LeavesLater);
        to_make.push(pool.count - current.len() - outdated.len());
        waiting.push(outdated);
    }

    let is_settled = to_make.iter().all(|count| *count == 0) && !fates.contains(&Fate::Leaves);
    let turn = (0..wanted.len())
        .filter(|pool| is_settled && !waiting[*pool].is_empty())
        .min_by_key(|pool| wanted[*pool].role == Role::Worker);
    if let Some(pool) = turn {
        to_make[pool] = if wanted[pool].role == Role::Worker { batch.min(waiting[pool].len()) } else { 1 };
        waiting[pool].iter().rev().take(to_make[pool]).for_each(|index| fates[*index] = Fate::Leaves);
    }
    for role in [Role::ControlPlane, Role::Etcd].into_iter().filter(|role| !own_roles.contains(role)) {
        if wanted.iter().any(|pool| pool.role == role && pool.count > 0) {
            keep_one(role, present, &mut fates);
        }
    }
    Roster { fates, to_make }
}

/// The `count` to keep: those that run and have joined, spread over zones, the oldest first.
fn best(mut machines: Vec<usize>, present: &[Present], count: usize) -> Vec<usize> {
    machines.sort_by_key(|index| (present[*index].stopped, !present[*index].joined));
    let mut in_zone = HashMap::new();
    let mut ranked = Vec::new();
    for index in machines {
        let machine = &present[index];
        let place = in_zone.entry(&machine.zone).and_modify(|place| *place += 1).or_insert(0_usize);
        ranked.push((machine.stopped, !machine.joined, *place, index));
    }
    ranked.sort();
    ranked.into_iter().take(count).map(|(.., index)| index).collect()
}

/// The cluster's data must not leave before a machine that stays has it.
fn keep_one(role: Role, present: &[Present], fates: &mut [Fate]) {
    let of_role = || (0..present.len()).filter(|index| present[*index].role == role && !present[*index].lost);
    if !of_role().any(|index| fates[index] != Fate::Leaves && present[index].joined) {
        for index in of_role().filter(|index| present[*index].claimed) {
            if fates[index] == Fate::Leaves {
                fates[index] = Fate::LeavesLater;
            }
        }
    }
}
