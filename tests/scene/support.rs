//! A scratch folder, in which tests write files, draw them and run the command.

use std::path::PathBuf;
use std::process::Command;

use twinlight::model::Picture;
use twinlight::{Options, Scene};

pub const BLACK: [u8; 4] = [0, 0, 0, 255];
pub const WHITE: [u8; 4] = [255; 4];
pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const GREEN: [u8; 4] = [0, 255, 0, 255];
pub const BLUE: [u8; 4] = [0, 0, 255, 255];

/// 40 pixels square, showing -2 to 2 of X and Y.
pub const FRONT_VIEW: &str = "render.size = [40, 40]
camera = { projection = 'orthographic', height = 4, position = [0, 0, 10], target = [0, 0, 0] }
";

pub struct Folder(tempfile::TempDir);

pub struct Ran {
    pub status: Option<i32>,
    pub output: String,
    pub messages: String,
}

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        std::fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn names(&self) -> Vec<String> {
        let entries = self.0.path().read_dir().unwrap();
        let mut names = Vec::from_iter(entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()));
        names.sort();
        names
    }

    pub fn image(&self, name: &str, width: u32, pixels: &[[u8; 4]]) -> &Self {
        let mut picture = Picture::new(width, pixels.len() as u32 / width);
        picture.pixels_mut().copy_from_slice(pixels);
        picture.save(self.path(name)).unwrap();
        self
    }

    /// Red and green above blue and white.
    pub fn quarters(&self, name: &str) -> &Self {
        self.image(name, 2, &[RED, GREEN, BLUE, WHITE])
    }

    pub fn picture(&self, name: &str) -> Picture {
        Picture::load(self.path(name)).unwrap()
    }

    pub fn scene(&self, text: &str) -> Scene {
        Scene::from_text(self.path("scene.toml"), text).unwrap()
    }

    /// Draws some more of a scene that starts with [`FRONT_VIEW`].
    pub fn draw(&self, text: &str) -> Picture {
        draw(&self.scene(&format!("{FRONT_VIEW}{text}")), 0.0)
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_twinlight"));
        command.args(arguments.split_whitespace()).current_dir(&self.0).env("TWINLIGHT_CACHE", "off");
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        let ran = self.command(arguments).output().unwrap();
        let [output, messages] = [ran.stdout, ran.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Ran { status: ran.status.code(), output, messages }
    }

    #[track_caller]
    pub fn succeed(&self, arguments: &str) -> Ran {
        let ran = self.run(arguments);
        assert_eq!(ran.status, Some(0), "twinlight {arguments}: {}", ran.messages);
        ran
    }
}

impl Ran {
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.output).unwrap()
    }
}

pub fn draw(scene: &Scene, time: f32) -> Picture {
    scene.render(time, &Options::default()).unwrap()
}

/// The left, top, right and bottom of the pixels that are unlike the first; the last two are exclusive.
#[track_caller]
pub fn covered(picture: &Picture) -> [u32; 4] {
    let places = (0..).zip(picture.pixels()).filter(|(_, pixel)| **pixel != picture.pixels()[0]);
    let boxes =
        places.map(|(index, _)| (index % picture.width(), index / picture.width())).map(|(x, y)| [x, y, x + 1, y + 1]);
    boxes.reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])]).expect("the picture is blank")
}

/// The colours at the middles of the picture's quarters, in reading order.
pub fn quarters(picture: &Picture) -> [[u8; 4]; 4] {
    [[1, 1], [3, 1], [1, 3], [3, 3]]
        .map(|[x, y]| picture.pixel(x * picture.width() / 4, y * picture.height() / 4).unwrap())
}
