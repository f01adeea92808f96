//! The flags that say what is written, and the names of the files.

use std::io::{self, IsTerminal};
use std::ops::Range;
use std::path::{Path, PathBuf};

use clap::Args;
use twinlight::headless::Channel;
use twinlight::testing::Animation;
use twinlight::{Outputs, files};

use crate::cli::numbers::within;
use crate::cli::sequence::Sequence;
use crate::cli::stdout;

const NAME: &str = "{name}";
const VIEW: &str = "{view}";
/// What people expect to be filled in as well.
const OTHER_FIELDS: [&str; 5] = ["{frame}", "{stem}", "{index}", "{input}", "{ext}"];
const LEAST_FRAME_DIGITS: usize = 4;

#[derive(Args)]
#[group(required = true, multiple = true)]
pub struct Destinations {
    /// The picture (.png, .jpg, .webp, .exr), `-` for standard output, or with --frames an animation (.apng, .gif).
    /// With several inputs, each OUT holds {name}
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// The distance along the camera's axis, in the input's own units (.npy, .exr, .png)
    #[arg(long, value_name = "OUT")]
    depth: Option<PathBuf>,
    /// The levels of a depth PNG to a unit [default: 1000]
    #[arg(long, value_name = "LEVELS", requires = "depth", value_parser = within(1e-9f32..=1e9))]
    depth_scale: Option<f32>,
    /// Unit normals in the world (.npy, .exr, .png)
    #[arg(long, value_name = "OUT")]
    normals: Option<PathBuf>,
    /// A number for each object, and for each node of a model (.npy, .exr, .png)
    #[arg(long, value_name = "OUT")]
    ids: Option<PathBuf>,
    /// Print a line for each picture, with its camera and the names of its ids
    #[arg(long)]
    pub json: bool,
}

impl Destinations {
    pub fn wanted(&self) -> Outputs {
        let [color, depth, normals, ids] = [&self.output, &self.depth, &self.normals, &self.ids].map(Option::is_some);
        Outputs { color, depth, normals, ids }
    }

    pub fn hold_name(&self) -> bool {
        self.templates().any(|(_, template)| holds(template, NAME))
    }

    pub fn is_piped(&self) -> bool {
        self.output.as_ref().is_some_and(|path| path == "-")
    }

    /// Finds what it can that is wrong before anything is loaded.
    pub fn check(
        &self,
        sequence: &Sequence,
        numbers: &Range<usize>,
        is_batch: bool,
    ) -> Result<(), Box<dyn std::error::Error>> {
        let is_animation = self.animation("").is_some();
        let is_depth_png = self.depth.as_ref().is_some_and(|path| files::extension(path) == "png");
        let faults = [
            (
                self.is_piped() && io::stdout().is_terminal(),
                "`-o -` writes PNG bytes, so send them to a pipe or a file",
            ),
            (self.is_piped() && self.json, "`-o -` and `--json` cannot share standard output"),
            (is_animation && sequence.frames.is_none(), "an animation needs `--frames N`"),
            (is_animation && numbers.is_empty(), "this shard has no frames, and an animation needs at least one"),
            (self.depth_scale.is_some() && !is_depth_png, "`--depth-scale` needs a depth that is written as `.png`"),
        ];
        if let Some((_, cause)) = faults.into_iter().find(|(applies, _)| *applies) {
            return Err(cause.into());
        }
        let place = |path: &Path| files::real_place(&files::place_in_folder(path));
        for (index, (_, template)) in self.templates().enumerate() {
            let shown = template.display();
            if is_batch && !holds(template, NAME) {
                return Err(format!("with several inputs or a folder, `{shown}` must hold `{NAME}`").into());
            }
            if template != "-" && holds(template, VIEW) != sequence.views.is_some() {
                return Err(format!("`{shown}` must hold `{VIEW}` if there is `--views N`, and only then").into());
            }
            if self.templates().take(index).any(|(_, earlier)| place(earlier) == place(template)) {
                return Err(format!("`{shown}` is given for two outputs").into());
            }
            if let Some(field) = OTHER_FIELDS.iter().find(|field| holds(template, field)) {
                return Err(format!("`{shown}` holds `{field}`, but only `{NAME}` and `{VIEW}` are filled in; frames are numbered by themselves").into());
            }
            stdout::yield_to(template);
        }
        for (channel, path) in self.files(sequence, "name", numbers.start) {
            channel.check_name(&path).map_err(|error| match sequence.frames {
                Some(_) if channel == Channel::Color => format!("{error}, or for an animation `.apng` or `.gif`"),
                _ => error.to_string(),
            })?;
            if !is_batch && sequence.views.is_none() {
                files::check_writable(&path)?;
            }
        }
        Ok(())
    }

    /// The one file that takes all the pictures of an input, if there is one.
    pub fn animation(&self, name: &str) -> Option<PathBuf> {
        self.output.as_ref().filter(|path| Animation::is_animation_path(path)).map(|path| filled(path, NAME, name))
    }

    /// The files of one picture of an input, less an animation or a pipe.
    pub fn files(&self, sequence: &Sequence, name: &str, number: usize) -> Vec<(Channel, PathBuf)> {
        // All the numbers have as many digits, so that the names sort.
        let digits = (sequence.count() - 1).to_string().len();
        let numbered = |path: PathBuf| {
            let mut stem = path.file_stem().unwrap_or_default().to_owned();
            stem.push(format!("_{number:0width$}", width = digits.max(LEAST_FRAME_DIGITS)));
            path.with_file_name(stem).with_added_extension(path.extension().unwrap_or_default())
        };
        let is_apart = self.is_piped() || self.animation(name).is_some();
        let own = self.templates().filter(|(channel, _)| *channel != Channel::Color || !is_apart);
        own.map(|(channel, template)| {
            let path = filled(&filled(template, VIEW, &format!("{number:0digits$}")), NAME, name);
            (channel, if sequence.frames.is_some() { numbered(path) } else { path })
        })
        .collect()
    }

    fn templates(&self) -> impl Iterator<Item = (Channel, &Path)> {
        let depth = Channel::Depth { png_scale: self.depth_scale.unwrap_or(1000.0) };
        let all = [
            (Channel::Color, &self.output),
            (depth, &self.depth),
            (Channel::Normals, &self.normals),
            (Channel::Ids, &self.ids),
        ];
        all.into_iter().filter_map(|(channel, path)| Some((channel, path.as_deref()?)))
    }
}

fn holds(template: &Path, field: &str) -> bool {
    template.to_string_lossy().contains(field)
}

fn filled(template: &Path, field: &str, value: &str) -> PathBuf {
    if holds(template, field) { template.to_string_lossy().replace(field, value).into() } else { template.to_owned() }
}
