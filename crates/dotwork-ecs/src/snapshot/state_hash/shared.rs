//! The hashes of shared values, which any number of chunks may have.

use std::sync::{Arc, Weak};

use dotwork_describe::{Digest, Digester};

use super::opaque;
use crate::error::Error;
use crate::storage::SharedValue;
use crate::util::HashMap;

/// By the value's address, which the `Weak` keeps from being reused.
#[derive(Default)]
pub(super) struct SharedHashes(HashMap<usize, (Weak<SharedValue>, Digest)>);

impl SharedHashes {
    /// Forgets the values that are gone, and those that may have changed.
    pub fn prune(&mut self) {
        self.0.retain(|_, (value, of)| value.strong_count() > 0 && !of.has_interior_mutability);
    }

    #[expect(unsafe_code, reason = "reads a value whose type is erased")]
    pub fn digest(
        &mut self,
        value: &Arc<SharedValue>,
        digester: &mut Digester,
    ) -> Result<Digest, Error> {
        let address = Arc::as_ptr(value).addr();
        if let Some(&(_, digest)) = self.0.get(&address) {
            return Ok(digest);
        }
        // SAFETY: a `SharedValue` holds one value of its type, which nothing ever writes.
        let write =
            |out: &mut _| unsafe { value.info.values.encode(value.data().as_ptr(), 1, out) };
        let digest = digester.digest(write).map_err(|field| opaque(value.info, &field))?;
        self.0.insert(address, (Arc::downgrade(value), digest));
        Ok(digest)
    }
}
