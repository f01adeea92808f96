//! Finds out whether a hook's loops passed their budget, which a shader has no way to report.
//!
//! A surface whose loops are not proven to be short is drawn again under an occlusion query, by entry points that leave
//! a sample only where the budget was passed. They write no colour, so a driver keeps little of them but the loops.

use wgpu::{Buffer, BufferUsages, CommandEncoder, QuerySet};

use super::Error;
use super::device::Device;

/// The queries of one submission.
pub(super) struct Audit {
    pub queries: QuerySet,
    resolved: Buffer,
    results: Buffer,
    /// For each query that was begun, the hooks that it watches.
    pub names: Vec<String>,
}

/// Keeps the audits that are done with.
#[derive(Default)]
pub(super) struct Audits {
    idle: Vec<Audit>,
}

impl Audits {
    /// One with room for so many queries.
    pub fn take(&mut self, device: &Device, count: usize) -> Result<Audit, Error> {
        self.idle.retain(|audit| audit.queries.count() as usize >= count);
        if let Some(audit) = self.idle.pop() {
            return Ok(audit);
        }
        Error::check_limit("the number of runs of hooks with long loops", count, wgpu::QUERY_SET_MAX_QUERIES as usize)?;
        let label = "audit of loops";
        let size = count as u64 * u64::from(wgpu::QUERY_SIZE);
        let queries =
            wgpu::QuerySetDescriptor { label: Some(label), ty: wgpu::QueryType::Occlusion, count: count as u32 };
        Ok(Audit {
            queries: device.create(|raw| raw.create_query_set(&queries)),
            resolved: device.buffer(label, size, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC)?,
            results: device.buffer(label, size, BufferUsages::MAP_READ | BufferUsages::COPY_DST)?,
            names: Vec::new(),
        })
    }

    /// Takes one whose submission is done.
    pub fn check(&mut self, device: &Device, mut audit: Audit) -> Result<(), Error> {
        let mapped = audit.results.get_mapped_range(..).map_err(|cause| device.explain(cause))?;
        let counts = mapped.chunks_exact(wgpu::QUERY_SIZE as usize).zip(audit.names.drain(..));
        let failed = counts.filter(|(count, _)| count.iter().any(|&byte| byte != 0)).map(|(_, name)| name).next();
        drop(mapped);
        audit.results.unmap();
        self.idle.push(audit);
        failed.map_or(Ok(()), |name| Err(Error::LoopBudget(name)))
    }
}

impl Audit {
    /// Records the copying of the counts, after the last query.
    pub fn resolve(&self, encoder: &mut CommandEncoder) {
        if !self.names.is_empty() {
            encoder.resolve_query_set(&self.queries, 0..self.names.len() as u32, &self.resolved, 0);
            encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.results, 0, self.resolved.size());
        }
        // A failure shows when the mapped range is asked for.
        encoder.map_buffer_on_submit(&self.results, wgpu::MapMode::Read, .., drop);
    }
}
