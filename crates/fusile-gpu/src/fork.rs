//! A driver's threads do not survive a fork, so a child that used it would wait for ever.

use std::sync::OnceLock;

use fusile_ir::{Result, ensure};

/// Remembers the process that started a driver.
pub struct ForkGuard {
    driver: &'static str,
    owner: OnceLock<u32>,
}

impl ForkGuard {
    pub const fn new(driver: &'static str) -> Self {
        Self {
            driver,
            owner: OnceLock::new(),
        }
    }

    /// Fails in any process but the first that asked.
    pub fn check(&self) -> Result<()> {
        let process = std::process::id();
        ensure!(
            *self.owner.get_or_init(|| process) == process,
            Device,
            "{} cannot be used after a fork: start processes with the 'spawn' method",
            self.driver
        );
        Ok(())
    }
}
