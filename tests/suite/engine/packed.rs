//! Packed maps on a caller's device.

use normalsmith::{Channel, ChannelSource, Map, Metallic, PackedChannel, SampleType, Settings};

use super::fixture::for_each_device;
use crate::support::create_terrain;

#[test]
fn update_replaces_the_channels_of_a_packed_map() {
    let image = create_terrain(24, 20, SampleType::U8);
    let create_texture_source =
        |side| ChannelSource::Texture(create_terrain(side, side, SampleType::U8).into(), Channel::Luma);
    let create_settings = |source, metallic| Settings {
        maps: vec![Map::Metallic, Map::Packed],
        pack: vec![PackedChannel::new(ChannelSource::Map(Map::Metallic)), PackedChannel::new(source).invert()],
        metallic,
        ..Settings::default()
    };
    let updates = [
        create_settings(ChannelSource::Constant(0.3), Metallic::Uniform(0.1)),
        create_settings(ChannelSource::Map(Map::Curvature), Metallic::Uniform(0.9)),
        create_settings(create_texture_source(7), Metallic::Texture(image.clone().into())),
        create_settings(create_texture_source(9), Metallic::Uniform(0.5)),
    ];
    for_each_device(|fixture| {
        let mut bound = fixture.bind_job(&image, &updates[0], None);
        for settings in &updates {
            bound.job.update(settings).unwrap();
            fixture.run_job(&mut bound.job);
            fixture.assert_targets_match_cpu(&bound, &image, settings);
        }
    });
}
