//! The preview textures equal the generator's output, and updates are incremental.

use std::time::{Duration, Instant};

use normalsmith::{Channel, Channels, Image, Map, Size, wgpu};

use super::{StudioFixture, TIMEOUT};
use crate::state::{
    Brush, BrushMode, JobSnapshot, PaneContent, PaneRequest, PreviewCompression, PreviewState, RenderCost,
};

const MATERIAL: PaneContent = PaneContent::Material { is_displaced: false };

pub struct PreviewFixture {
    pub fixture: StudioFixture,
    pub preview: PreviewState,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

impl PreviewFixture {
    pub fn new(fixture: StudioFixture) -> Self {
        Self::with_features(fixture, wgpu::Features::empty())
    }

    /// Requests those of `features` that the adapter has.
    pub fn with_features(fixture: StudioFixture, features: wgpu::Features) -> Self {
        Self::with_descriptor(fixture, |adapter| wgpu::DeviceDescriptor {
            required_features: adapter.features() & features,
            ..Default::default()
        })
    }

    fn with_descriptor(
        fixture: StudioFixture,
        describe: impl Fn(&wgpu::Adapter) -> wgpu::DeviceDescriptor<'static>,
    ) -> Self {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let adapter =
            pollster::block_on(instance.request_adapter(&Default::default())).expect("the studio needs an adapter");
        let (device, queue) = pollster::block_on(adapter.request_device(&describe(&adapter))).unwrap();
        Self { fixture, preview: PreviewState::new(&device, &queue), device, queue }
    }

    fn start_render(&mut self, content: PaneContent, compression: PreviewCompression) -> PaneRequest {
        let studio = &self.fixture.studio;
        let request = JobSnapshot::new(studio).build_request(content, compression).unwrap();
        self.preview.poll(studio);
        self.preview.request_render(studio, Ok(vec![request.clone()]));
        request
    }

    fn wait_until(&mut self, condition: impl Fn(&PreviewState) -> bool) {
        let start = Instant::now();
        while !condition(&self.preview) {
            assert!(start.elapsed() < 3 * TIMEOUT, "timed out");
            std::thread::sleep(Duration::from_millis(2));
            self.preview.poll(&self.fixture.studio);
        }
    }

    pub fn render(&mut self, content: PaneContent, compression: PreviewCompression) -> PaneRequest {
        let request = self.start_render(content, compression);
        self.wait_until(|preview| !preview.is_rendering());
        assert_eq!(self.preview.error, None);
        request
    }

    /// Asserts that every level of the rendered maps equals the generator's, and returns the shader invocation count.
    fn render_and_verify(&mut self, content: PaneContent) -> u64 {
        self.preview.cost = None;
        let PaneRequest { settings, height_settings } = self.render(content, PreviewCompression::Off);
        self.wait_until(|preview| preview.cost.is_some());
        let (studio, pane) = (&self.fixture.studio, &self.preview.panes[0]);
        let generate = |settings| studio.generator.generate(&*studio.document.image, &settings).unwrap().textures;
        let expected: Vec<_> = [settings].into_iter().chain(height_settings).flat_map(generate).collect();
        let actual: Vec<_> = pane.textures.iter().map(|stored| &stored.texture).chain(&pane.heights).collect();
        assert_eq!(actual.len(), expected.len());
        for (actual, (map, expected)) in actual.into_iter().zip(expected) {
            let texel_bytes = actual.format().block_copy_size(None).unwrap() as usize;
            for (index, level) in (0..).zip(&expected.levels) {
                let bytes = self.read_level(actual, index);
                let pairs = level.bytes.chunks(expected.format.element_bytes()).zip(bytes.chunks(texel_bytes));
                let equal_count = pairs.filter(|(expected, actual)| actual.starts_with(expected)).count();
                assert_eq!(equal_count as u64, level.size.area(), "{map}, level {index}");
            }
        }
        if let Some((RenderCost::Gpu(work), _)) = self.preview.cost { work.invocations } else { 0 }
    }

    /// The bytes of one mip level of an uncompressed texture.
    pub fn read_level(&self, texture: &wgpu::Texture, mip_level: u32) -> Vec<u8> {
        let extent = texture.size().mip_level_size(mip_level, wgpu::TextureDimension::D2);
        let row_bytes = texture.format().block_copy_size(None).unwrap() * extent.width;
        let stride = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = &self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: (stride * extent.height).into(),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let source = wgpu::TexelCopyTextureInfo { mip_level, ..texture.as_image_copy() };
        encoder.copy_texture_to_buffer(source, wgpu::TexelCopyBufferInfo { buffer, layout }, extent);
        encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., Result::unwrap);
        self.queue.submit([encoder.finish()]);
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        let bytes = buffer.get_mapped_range(..).unwrap();
        bytes.chunks(stride as usize).flat_map(|row| &row[..row_bytes as usize]).copied().collect()
    }
}

#[test]
fn preview_matches_generator_after_settings_and_image_changes() {
    let mut harness = PreviewFixture::new(StudioFixture::with_noise_image());
    [Map::ALL, &[Map::Orm, Map::Mask]]
        .concat()
        .into_iter()
        .for_each(|map| _ = harness.render_and_verify(PaneContent::Map(map)));
    harness.render_and_verify(PaneContent::Material { is_displaced: true });
    harness.fixture.paint_stroke(Brush { mode: BrushMode::Flow, ..Brush::default() }, &[[9.0, 9.0], [90.0, 40.0]]);
    harness.render_and_verify(MATERIAL);
    harness.fixture.studio.undo();
    harness.fixture.config().channel = Channel::Alpha;
    harness.render_and_verify(PaneContent::Map(Map::Normal));
    harness.fixture.config().channel = Channel::Luma;
    harness.fixture.write_and_open("hills.png", std::fs::read(super::get_sample_path("hills.png")).unwrap());
    harness.render_and_verify(PaneContent::Map(Map::Normal));
    harness.fixture.config().cells = Some(Size::new(64, 64));
    harness.fixture.paint_test_stroke();
    harness.render_and_verify(PaneContent::Map(Map::Cavity));
}

#[test]
fn preview_matches_generator_without_compute_shaders() {
    let describe = |_: &_| wgpu::DeviceDescriptor {
        required_limits: wgpu::Limits::downlevel_webgl2_defaults(),
        ..Default::default()
    };
    let mut harness = PreviewFixture::with_descriptor(StudioFixture::with_noise_image(), describe);
    assert_eq!(harness.render_and_verify(PaneContent::Material { is_displaced: true }), 0);
}

#[test]
fn stroke_renders_only_dirty_regions_and_light_renders_nothing() {
    let mut harness = PreviewFixture::new(StudioFixture::with_sample("wall.png"));
    let (content, brush) = (PaneContent::Map(Map::Normal), Brush { radius: 10.0, ..Brush::default() });
    harness.fixture.paint_test_stroke();
    let full_count = harness.render_and_verify(content);
    harness.fixture.drag_brush(brush, &[[205.0, 100.0], [220.0, 110.0]]);
    let stroke_count = harness.render_and_verify(content);
    harness.fixture.studio.end_stroke();
    harness.fixture.studio.undo();
    let undo_count = harness.render_and_verify(content);
    assert!(
        0 < stroke_count && stroke_count.max(undo_count) < full_count / 20,
        "{full_count} {stroke_count} {undo_count}"
    );

    harness.fixture.config().no_data = Some(f32::NAN);
    harness.render(content, PreviewCompression::Off);
    harness.fixture.config().light[0] = 10.0;
    harness.start_render(content, PreviewCompression::Off);
    assert!(!harness.preview.is_rendering(), "an unchanged request must not render");
}

#[test]
fn failed_render_keeps_no_texture_of_the_previous_image() {
    let mut harness = PreviewFixture::new(StudioFixture::with_noise_image());
    harness.render(PaneContent::Map(Map::Normal), PreviewCompression::Off);
    harness.fixture.write_and_open("hills.png", std::fs::read(super::get_sample_path("hills.png")).unwrap());
    harness.fixture.config().cells = Some(Size::new(7, 7));
    harness.start_render(PaneContent::Map(Map::Normal), PreviewCompression::Off);
    harness.wait_until(|preview| !preview.is_rendering());
    assert!(harness.preview.error.is_some() && harness.preview.panes.is_empty() && harness.preview.source.is_none());
}

#[test]
fn material_past_the_job_limit_comes_from_the_generator() {
    let size = Size::new(4097, 4096);
    let samples = Vec::from_iter((0..size.area()).map(|index| (index % 251) as u8));
    let mut harness =
        PreviewFixture::new(StudioFixture::with_image(Image::new(size, Channels::Grey, samples).unwrap()));
    harness.render_and_verify(MATERIAL);
    assert!(matches!(harness.preview.cost, Some((RenderCost::Generator(_), _))));
}
