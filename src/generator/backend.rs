//! Backend selection: CPU or GPU.

use crate::cpu::Cpu;
#[cfg(gpu)]
use crate::gpu::{Gpu, LazyGpu};
use crate::graph::{Executor, Program};
use crate::settings::{Backend, Options};
use crate::types::Result;

#[derive(Debug)]
pub(super) struct Backends {
    pub cpu: Cpu,
    /// The device of [`Backend::Gpu`].
    #[cfg(gpu)]
    required_gpu: Option<Gpu>,
    /// The device of [`Backend::Auto`].
    #[cfg(gpu)]
    auto_gpu: Option<LazyGpu>,
}

impl Backends {
    pub fn new(options: &Options) -> Result<Self> {
        #[cfg(not(gpu))]
        if options.backend == Backend::Gpu {
            return Err(crate::types::DeviceError::NotCompiled.into());
        }
        Ok(Self {
            cpu: Cpu::new(options.vectors, options.tile_size.map(Into::into)),
            #[cfg(gpu)]
            required_gpu: (options.backend == Backend::Gpu).then(|| Gpu::open(options)).transpose()?,
            #[cfg(gpu)]
            auto_gpu: (options.backend == Backend::Auto).then(|| LazyGpu::new(options)),
        })
    }

    /// The GPU, if its device has been created.
    #[cfg(gpu)]
    pub fn get_active_gpu(&self) -> Option<&Gpu> {
        self.required_gpu.as_ref().or_else(|| self.auto_gpu.as_ref()?.get_active_gpu())
    }

    /// Runs `job` on the backend selected for `program`, and returns the adapter's name too if that is a GPU.
    /// With [`Backend::Auto`], a device error disables the GPU and reruns `job` on the CPU.
    #[cfg_attr(not(gpu), expect(unused_variables))]
    pub fn run<T>(
        &self,
        program: &Program,
        mut job: impl FnMut(&dyn Executor) -> Result<T>,
    ) -> Result<(T, Option<String>)> {
        #[cfg(gpu)]
        if let Some(gpu) = self.required_gpu.as_ref().or_else(|| self.auto_gpu.as_ref()?.select_gpu(program)) {
            match (job(gpu), &self.auto_gpu) {
                (Err(crate::types::Error::Device(_)), Some(auto_gpu)) => auto_gpu.disable_gpu(),
                (result, _) => return Ok((result?, gpu.adapter())),
            }
        }
        Ok((job(&self.cpu)?, None))
    }
}

#[cfg(all(test, gpu))]
mod failures;
