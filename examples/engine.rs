//! Updates a normal map incrementally with a caller-owned device, command encoder and textures, as an engine does.
//!
//!     cargo run --example engine

use std::error::Error;

use normalsmith::engine::{Binding, Pipelines};
use normalsmith::{Channels, Image, Map, Rect, Settings, Size, Storage, wgpu};

const SIDE: u32 = 256;

fn main() -> Result<(), Box<dyn Error>> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let required_features = adapter.features() & wgpu::Features::TEXTURE_COMPRESSION_BC;
    let descriptor = wgpu::DeviceDescriptor { required_features, ..Default::default() };
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))?;

    // Once per device.
    let pipelines = Pipelines::new(&device, &queue);

    // Once per texture. The map is BC5 with mipmaps, or uncompressed RG if the device does not support BC formats.
    let mut samples: Vec<u8> = (0..SIDE * SIDE).map(|index| ((index % SIDE) ^ (index / SIDE)) as u8).collect();
    let create_image = |samples: &[u8]| Image::new(Size::new(SIDE, SIDE), Channels::Grey, samples.to_vec());
    let heights = pipelines.create_source(&create_image(&samples)?)?;
    let edge = [Some(normalsmith::Edge::Wrap); 2];
    let mut settings = pipelines.supported(&Settings { storage: Storage::TEXTURE, edge, ..Settings::default() });
    let binding = Binding::new(&heights).largest_blur(8.0);
    let normals = pipelines.create_target(&binding, Map::Normal, &settings)?;
    let mut job = pipelines.bind(&binding.target(Map::Normal, &normals), &settings)?;
    println!("{:?} with {} levels on {}", normals.format(), normals.mip_level_count(), adapter.get_info().name);

    for change in ["the first frame", "a new blur", "a new strength", "a brush stroke", "no change"] {
        match change {
            "a new blur" => settings.blur = 1.5.into(),
            "a new strength" => settings.strength = 20.0.into(),
            "a brush stroke" => {
                samples.chunks_mut(SIDE as usize).take(8).for_each(|row| row[..8].fill(255));
                pipelines.write_source(&heights, &create_image(&samples)?, Rect::new(0, 0, 8, 8))?;
                job.invalidate(Rect::new(0, 0, 8, 8));
            }
            _ => {}
        }
        job.update(&settings)?;
        let mut encoder = device.create_command_encoder(&Default::default());
        let work = job.record(&mut encoder);
        // The passes that sample `normals` would go here.
        queue.submit([encoder.finish()]);
        println!("{change}: {} dispatches, {} invocations", work.dispatches, work.invocations);
    }

    // An engine would poll the readback in later frames instead of blocking.
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut readback = job.read_back(&mut encoder, Map::Normal)?;
    queue.submit([encoder.finish()]);
    device.poll(wgpu::PollType::wait_indefinitely())?;
    let expected_maps = normalsmith::generate(&create_image(&samples)?, &settings)?;
    assert!(readback.try_get()?.as_ref() == Some(expected_maps.normal()));
    println!("the map has the same bytes as the CPU backend's");
    Ok(())
}
