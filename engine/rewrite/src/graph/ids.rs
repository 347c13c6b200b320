//! How nodes and values refer to what the graph's state holds.

use lds_model::FunctionId;
use std::sync::Arc;

/// A sorted set of kernels.
pub type Kernels = Arc<[FunctionId]>;

/// An index into its `sites`.
pub type SiteId = lds_solver::SiteId;
/// An index into its `columns`.
pub type ColumnId = u32;

/// Something for some of the sites. Rules go through sites in order, so this is faster than a hash map.
pub struct BySite<T> {
    items: Vec<Option<T>>,
    count: usize,
}

impl<T> BySite<T> {
    pub fn get(&self, site: SiteId) -> Option<&T> {
        self.items.get(site as usize)?.as_ref()
    }

    pub fn insert(&mut self, site: SiteId, item: T) {
        self.items.resize_with(self.items.len().max(site as usize + 1), || None);
        self.count += usize::from(self.items[site as usize].replace(item).is_none());
    }

    /// The number of sites that have something.
    pub fn count(&self) -> usize {
        self.count
    }
}

impl<T> Default for BySite<T> {
    fn default() -> Self {
        Self { items: Vec::new(), count: 0 }
    }
}

impl<T> std::ops::Index<SiteId> for BySite<T> {
    type Output = T;

    fn index(&self, site: SiteId) -> &T {
        self.get(site).expect("the site is of another kind")
    }
}
