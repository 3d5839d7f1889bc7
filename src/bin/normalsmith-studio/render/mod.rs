//! Draws the viewport's [`Scene`] into a texture, independent of the UI toolkit. It needs only what WebGL 2 offers.

mod bindings;
mod mesh;
mod renderer;
mod scene;
#[cfg(test)]
mod tests;

pub use mesh::Shape;
pub use renderer::SceneRenderer;
pub use scene::{Content, Material, Model, Pane, Projection, Scene};
