//! Lets a hook read one texture through several samplers, which GL cannot do as it stands.

use std::collections::HashMap;

use naga::Expression;

use super::Error;
use super::lookups::{Extras, Global, global, name_resources_directly};
use crate::hlsl;

/// GL ties a sampler to a texture's binding, so a texture needs one for each sampler that reads it.
pub(super) fn give_one_sampler_each(module: &mut naga::Module, extras: &mut Extras) -> Result<(), Error> {
    name_resources_directly(module, "")?;
    let naga::Module { functions, entry_points, global_variables: globals, .. } = module;
    let mut pairs = HashMap::<(Global, Global), Global>::new();
    for function in hlsl::ir::all_functions(functions, entry_points) {
        let lookups = function.expressions.iter().filter_map(|(_, expression)| match *expression {
            Expression::ImageSample { image, sampler, .. } => {
                Some((image, global(function, image)?, global(function, sampler)?))
            }
            _ => None,
        });
        for (mention, texture, sampler) in lookups.collect::<Vec<_>>() {
            let is_taken = pairs.keys().any(|(known, _)| *known == texture);
            let bind = || if is_taken { extras.add(globals, texture, false) } else { texture };
            function.expressions[mention] =
                Expression::GlobalVariable(*pairs.entry((texture, sampler)).or_insert_with(bind));
        }
    }
    Ok(())
}
