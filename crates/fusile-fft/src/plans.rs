//! The most recently used plans, whose tables are as long as their transforms.

use std::any::{Any, TypeId};
use std::num::NonZero;
use std::sync::LazyLock;

use lru::LruCache;
use parking_lot::Mutex;

const KEPT: NonZero<usize> = NonZero::new(32).unwrap();

type Plans = LruCache<(TypeId, usize, bool), Box<dyn Any + Send>>;

static PLANS: LazyLock<Mutex<Plans>> = LazyLock::new(|| Mutex::new(LruCache::new(KEPT)));

/// The plan of this type, length and direction, made by `make` unless it is remembered.
pub(crate) fn cached<Plan: Any + Clone + Send>(
    len: usize,
    inverse: bool,
    make: impl FnOnce() -> Plan,
) -> Plan {
    let key = (TypeId::of::<Plan>(), len, inverse);
    let known = PLANS
        .lock()
        .get(&key)
        .and_then(|plan| plan.downcast_ref::<Plan>())
        .cloned();
    known.unwrap_or_else(|| {
        let plan = make();
        PLANS.lock().put(key, Box::new(plan.clone()));
        plan
    })
}
