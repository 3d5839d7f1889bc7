//! Loads two inputs for a comparison.

use super::{Import, MemoryInput, Source, TaskError};
use crate::generator::{Generator, Normals};
use crate::settings::{Content, Identity, Input, Kind, Settings, Shaping};
use crate::types::{Green, InputError};

impl Import {
    /// Loads the normals of two inputs.
    ///
    /// Unless `settings` specify the input kind, each file must be greyscale or store unit vectors. If the green of
    /// only one is known, it is assumed for the other. The blur and the shaping apply only to a height map.
    #[doc(hidden)]
    pub fn load_normal_pair<'a>(
        &self,
        generator: &Generator,
        inputs: [impl Into<MemoryInput<'a>>; 2],
        settings: &Settings,
    ) -> Result<[Normals; 2], TaskError> {
        let (load, [first, second]) = (|input| self.load_and_identify(input, settings), inputs.map(Into::into));
        let (first, second) = rayon::join(|| load(first), || load(second));
        let [(first, first_identity), (second, second_identity)] = [first?, second?];
        let green = first_identity.known_green().or(second_identity.known_green()).or(settings.input.unknown_green);
        let compute_normals = |mut source: Source| {
            source.settings.input.unknown_green = green;
            generator.normals(&source.image, &source.settings).map_err(|error| source.wrap_error(error))
        };
        Ok([compute_normals(first)?, compute_normals(second)?])
    }

    fn load_and_identify(&self, input: MemoryInput, settings: &Settings) -> Result<(Source, Identity), TaskError> {
        let path = input.name().to_owned();
        let mut source = self.create_source(path, input.decode(&self.get_read_options(settings))?, settings)?;
        let identify_source = |source: &Source| {
            let input = Input { unknown_green: Some(Green::Up), ..source.settings.input };
            input.classify_image(source.image.view(), false).map_err(|error| source.wrap_error(error))
        };
        let mut identity = identify_source(&source)?;
        if matches!(identity.content, Content::Color | Content::ObjectSpace) {
            source.settings.input.kind = Some(Kind::Normal);
            identity = identify_source(&source)?;
            if identity.encoding().is_some_and(|encoding| encoding.faults.not_unit) {
                return Err(source.wrap_error(InputError::NotNormalMap.into()));
            }
        }
        if identity.encoding().is_some() {
            let Settings { blur, shaping, .. } = &mut source.settings;
            (*blur, *shaping) = (0.0.into(), Shaping { blend: shaping.blend.take(), ..Shaping::default() });
        }
        Ok((source, identity))
    }
}
