//! The one site of a backend that leaves the making of machines to something else.

use slipway_clouds::Line;
use slipway_model::*;

use super::{
    books::{Books, Place, place_key},
    choose,
};
use crate::Context;

pub struct SingleSite {
    pub account: Account,
    /// A new one has no `site.zones` and no `pools` yet. [`Place::resource`] belongs in the plan's `resources`.
    pub place: Place,
    pub lines: Vec<Line>,
    /// It is not in the ledger.
    pub is_new: bool,
}

impl SingleSite {
    /// Settles the stem of names, the network and who is allowed in. What was approved before stays.
    pub async fn choose(context: &Context, record: &ClusterRecord) -> Result<Self> {
        let profile = &record.profile;
        let (Some((name, region)), Some(pool)) = (profile.site(), profile.pools.first()) else {
            return Err(Error::bad_input("No pool names an account and a region.").about("pools"));
        };
        let at =
            |key: &str, error: Error| Error { subject: error.subject.or(Some(format!("pools[0].{key}"))), ..error };
        let account =
            context.account(name).map_err(|error| at("account", Error { code: ErrorCode::BadInput, ..error }))?;
        if let Some(provider) = profile.backend().info().provider.filter(|provider| *provider != account.provider) {
            let cause =
                format!("The {} backend needs an account at {provider}, not {}.", profile.backend(), account.provider);
            return Err(at("account", Error::bad_input(cause).remedy("`slipway account list` shows the choices.")));
        }
        let (place, lines, is_new) = match Self::recorded(context, record)? {
            Some(known) if known.place.key() != place_key(&account.id, region) => {
                let moved = Error::new(ErrorCode::Unsupported, "A cluster's account and region are fixed.");
                return Err(at("region", moved.remedy("Keep them, or make a new cluster there.")));
            }
            Some(known) => (
                choose::unchanged_network(known.place, pool).map_err(|error| at("network", error))?,
                known.lines,
                false,
            ),
            None => {
                choose::check_region(context, &account, region).await.map_err(|error| at("region", error))?;
                let place = choose::new_place(context, record, &account, pool, &[]).await;
                (place.map_err(|error| at("network", error))?, Vec::new(), true)
            }
        };
        let place = choose::with_allowed(place, profile, &account).await?;
        Ok(Self { account, place, lines, is_new })
    }

    /// As the ledger has it. It asks no cloud.
    pub fn recorded(context: &Context, record: &ClusterRecord) -> Result<Option<Self>> {
        let mut books = Books::read(context, &record.id)?;
        let Some(place) = books.places.pop() else { return Ok(None) };
        let lines = books.lines.remove(&place.key()).unwrap_or_default();
        Ok(Some(Self { account: context.account_by_id(&place.account)?, place, lines, is_new: false }))
    }
}
