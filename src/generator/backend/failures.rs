//! A GPU that runs out of memory or is lost never produces a wrong map.

use std::assert_matches;

use super::{Backend, Backends, Gpu, LazyGpu};
use crate::generator::{Generator, Maps};
use crate::gpu::adapters;
use crate::settings::{Map, Options, Settings};
use crate::types::{Channels, DeviceError, Error, Hint, Image, Result, Size};

/// Runs a job that `auto` sends to the GPU, and that needs several MiB of device memory.
fn generate_maps(generator: &Generator) -> Result<Maps> {
    let samples: Vec<u8> = (0..640 * 512u32).map(|index| (index.wrapping_mul(index) >> 9) as u8).collect();
    let mut settings = Settings { maps: vec![Map::Normal, Map::Occlusion], blur: 1.0.into(), ..Settings::default() };
    settings.occlusion.radius = 12.0.into();
    generator.generate(&Image::new(Size::new(640, 512), Channels::Grey, samples)?, &settings)
}

/// Calls `test` with a generator on each adapter, and the expected maps from the CPU.
fn for_each_adapter(backend: Backend, test: impl Fn(&Generator, &Gpu, &Maps)) {
    let cpu_options = Options { backend: Backend::Cpu, threads: 1.try_into().ok(), ..Options::default() };
    let expected = generate_maps(&Generator::new(&cpu_options).unwrap()).unwrap();
    for adapter in adapters() {
        let gpu = Gpu::open(&Options { adapter: Some(adapter.to_string()), ..Options::default() }).unwrap();
        let mut generator = Generator::new(&cpu_options).unwrap();
        generator.backends = match backend {
            Backend::Gpu => Backends { required_gpu: Some(gpu), ..generator.backends },
            _ => Backends { auto_gpu: Some(LazyGpu::from_gpu(gpu)), ..generator.backends },
        };
        test(&generator, generator.backends.get_active_gpu().unwrap(), &expected);
    }
}

#[track_caller]
fn expect_device_error(generator: &Generator) -> DeviceError {
    let error = generate_maps(generator).map(drop).unwrap_err();
    assert_eq!(error.list_hints(), [Hint::with_value("backend", "cpu")]);
    let Error::Device(error) = error else { panic!("expected a device error, got: {error}") };
    error
}

#[test]
fn required_gpu_shrinks_tiles_or_reports_the_failure() {
    for_each_adapter(Backend::Gpu, |generator, gpu, expected| {
        gpu.set_free_bytes(0);
        assert_matches!(expect_device_error(generator), DeviceError::OutOfMemoryAtMinBudget { .. });
        gpu.set_free_bytes(3 << 19);
        assert!(generate_maps(generator).unwrap().textures == expected.textures);
        gpu.destroy_device();
        assert_matches!(expect_device_error(generator), DeviceError::Lost { .. });
    });
}

#[test]
fn auto_backend_falls_back_to_cpu() {
    for inject_failure in [Gpu::destroy_device, |gpu: &Gpu| gpu.set_free_bytes(0)] {
        for_each_adapter(Backend::Auto, |generator, gpu, expected| {
            inject_failure(gpu);
            assert!(generate_maps(generator).unwrap() == *expected);
            assert!(generator.backends.get_active_gpu().is_none(), "the failed GPU is still active");
        });
    }
}
