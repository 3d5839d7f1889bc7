//! A reusable plugin that regenerates a normal map on Bevy's wgpu device.

use bevy::core_pipeline::schedule::camera_driver;
use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::render::extract_resource::{ExtractResource, ExtractResourcePlugin};
use bevy::render::render_asset::RenderAssets;
use bevy::render::renderer::{RenderContext, RenderDevice, RenderGraph, RenderQueue};
use bevy::render::texture::GpuImage;
use normalsmith::engine::{Binding, Job, Pipelines};
use normalsmith::{Map, Settings};

/// When a system changes `settings`, `normals` is regenerated in the same frame.
#[derive(Resource, Clone, ExtractResource)]
#[extract_app(RenderApp)]
pub struct Relief {
    pub heights: Handle<Image>,
    /// `Rgba8Unorm`, with `STORAGE_BINDING` usage.
    pub normals: Handle<Image>,
    pub settings: Settings,
}

pub fn plugin(app: &mut App) {
    app.add_plugins(ExtractResourcePlugin::<Relief>::default());
    app.sub_app_mut(RenderApp).add_systems(RenderGraph, update_normal_map.before(camera_driver));
}

fn update_normal_map(
    relief: If<Res<Relief>>,
    images: Res<RenderAssets<GpuImage>>,
    (device, queue): (Res<RenderDevice>, Res<RenderQueue>),
    mut context: RenderContext,
    mut job: Local<Option<Job>>,
) -> Result {
    let (Some(heights), Some(normals)) = (images.get(&relief.heights), images.get(&relief.normals)) else {
        return Ok(());
    };
    let job = match &mut *job {
        Some(job) => job,
        None => {
            let binding = Binding::new(&heights.texture).target(Map::Normal, &normals.texture).largest_blur(4.0);
            job.insert(Pipelines::new(device.wgpu_device(), &queue).bind(&binding, &relief.settings)?)
        }
    };
    job.update(&relief.settings)?;
    job.record(context.command_encoder());
    Ok(())
}
