//! Times a job on a caller-owned device, as an engine runs it.

use std::time::Duration;

use normalsmith::engine::{Binding, Pipelines};
use normalsmith::{Generator, Image, Options, Settings, wgpu};

use crate::measure_min_time;

pub struct Device {
    pub name: String,
    device: wgpu::Device,
    queue: wgpu::Queue,
    pipelines: Pipelines,
}

impl Device {
    pub fn open() -> anyhow::Result<Self> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let adapter = pollster::block_on(wgpu::util::initialize_adapter_from_env_or_default(&instance, None))?;
        let required_features = adapter.features() & wgpu::Features::TEXTURE_COMPRESSION_BC;
        let descriptor = wgpu::DeviceDescriptor { required_features, ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))?;
        Ok(Self { name: adapter.get_info().name, pipelines: Pipelines::new(&device, &queue), device, queue })
    }

    pub fn measure_job(&self, image: &Image, settings: &Settings) -> normalsmith::Result<Duration> {
        let resolved = Generator::new(&Options::default())?.resolve(image, settings)?;
        let binding = Binding::new(&self.pipelines.create_source(image)?).resolved(&resolved);
        let target = self.pipelines.create_target(&binding, settings.maps[0], settings)?;
        let mut job = self.pipelines.bind(&binding.target(settings.maps[0], &target), settings)?;
        Ok(measure_min_time(|| {
            let mut encoder = self.device.create_command_encoder(&Default::default());
            job.invalidate_all();
            job.record(&mut encoder);
            self.queue.submit([encoder.finish()]);
            self.device.poll(wgpu::PollType::wait_indefinitely()).expect("the device is not lost");
        }))
    }
}
