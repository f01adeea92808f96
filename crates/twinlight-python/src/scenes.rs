//! Loading and drawing.

use std::path::PathBuf;
use std::sync::{LazyLock, Mutex};

use numpy::PyReadonlyArray2;
use pyo3::prelude::*;
use twinlight::app::MeshData;
use twinlight::frame::Settings;
use twinlight::headless::{self, Take, parse_background};
use twinlight::import::Model;
use twinlight::target::Build;
use twinlight::{Backend, Error, Options, Outputs, Scene, Up, Viewpoint};

use crate::arrays::{image, rows};
use crate::runtime::{locked, run};

/// It opens no file, and hands its shaders on to each new loader.
static COMMON: LazyLock<Mutex<headless::Loader>> = LazyLock::new(Mutex::default);

#[pyclass(frozen, module = "twinlight._native")]
pub struct Calibration(headless::Calibration);

#[pymethods]
impl Calibration {
    #[new]
    fn new(py: Python<'_>, text: &str) -> PyResult<Self> {
        run(py, |_| headless::Calibration::from_json(text).map(Self))
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        run(py, |_| headless::Calibration::load(path).map(Self))
    }

    fn to_json(&self) -> String {
        self.0.to_json()
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct BuildKeys {
    background: Option<String>,
    refine: Option<u32>,
    ground: bool,
    variant: Option<String>,
    target: Option<String>,
    detail: Option<f32>,
}

#[pyclass(frozen, module = "twinlight._native")]
pub struct Loader(headless::Loader);

#[pymethods]
impl Loader {
    #[new]
    fn new(py: Python<'_>, build: BuildKeys) -> PyResult<Self> {
        let BuildKeys { background, refine, ground, variant, target, detail } = build;
        run(py, |_| {
            let background = background.as_deref().map(parse_background).transpose();
            let background = background.map_err(|cause| Error::Argument(format!("`background`: {cause}")))?;
            Ok(Self(locked(&COMMON).fresh(&Build { background, refine, ground, variant, target, detail })))
        })
    }

    fn open(&self, py: Python<'_>, path: PathBuf, up: Option<&str>, on: Option<PathBuf>) -> PyResult<Subject> {
        run(py, |_| {
            let subject = match (up, on) {
                (_, Some(_)) if !Scene::is_hook_path(&path) => {
                    return Err(Error::Argument(format!("`on` needs a hook, but {} is not one", path.display())));
                }
                (Some(up), _) => self.0.open_model(path, parse_up(up)?),
                (_, Some(subject)) => self.0.open_hook(path, subject),
                _ => self.0.open(path),
            };
            subject.map(Subject)
        })
    }

    fn open_text(&self, py: Python<'_>, path: PathBuf, text: &str) -> PyResult<Subject> {
        run(py, |_| self.0.open_text(path, text).map(Subject))
    }

    fn add_mesh(
        &self,
        py: Python<'_>,
        scene: PathBuf,
        name: &str,
        vertices: [PyReadonlyArray2<'_, f32>; 4],
        faces: PyReadonlyArray2<'_, u32>,
    ) -> PyResult<()> {
        let [positions, normals, uvs, colors] = &vertices;
        let mesh = MeshData {
            positions: &rows(positions)?,
            normals: &rows(normals)?,
            uvs: &rows(uvs)?,
            colors: &rows(colors)?,
            triangles: &rows(&faces)?,
        };
        run(py, |_| self.0.add_mesh(scene, name, &mesh))
    }

    fn add_model(&self, py: Python<'_>, scene: PathBuf, name: &str, content: &[u8]) -> PyResult<()> {
        run(py, |_| self.0.add_model(scene, name, Model::from_bytes(name, content)?))
    }

    fn add_hook(&self, py: Python<'_>, scene: PathBuf, name: &str, text: &str) -> PyResult<()> {
        run(py, |_| self.0.add_hook(scene, name, text))
    }
}

/// The time, the size, the camera, and the azimuth, elevation, field of view and zoom.
#[derive(FromPyObject)]
struct TakeKeys(f32, Option<[i64; 2]>, Option<Py<Calibration>>, [Option<f32>; 4]);

impl TakeKeys {
    fn take(&self) -> Result<Take, Error> {
        let &Self(time, size, ref camera, [azimuth, elevation, fov, zoom]) = self;
        if size.iter().flatten().any(|side| !(1..=Settings::MAX_SIDE.into()).contains(side)) {
            return Err(Error::Argument(format!("each side of `size` must be from 1 to {}", Settings::MAX_SIDE)));
        }
        let viewpoint = Viewpoint { azimuth, elevation, fov, zoom };
        if camera.is_some() && viewpoint != Viewpoint::default() {
            return Err(Error::Argument("a `camera` cannot take `azimuth`, `elevation`, `fov` or `zoom`".into()));
        }
        let camera = camera.as_ref().map(|camera| camera.get().0);
        Ok(Take { time, size: size.map(|size| size.map(|side| side as u32)), camera, viewpoint })
    }
}

type Images = [Option<Py<PyAny>>; 4];

#[pyclass(frozen, module = "twinlight._native")]
pub struct Subject(headless::Subject);

#[pymethods]
impl Subject {
    /// `wanted` and the images are colour, depth, normals and ids.
    fn shoot(
        &self,
        py: Python<'_>,
        take: TakeKeys,
        wanted: [bool; 4],
        backend: Option<&str>,
        threads: Option<usize>,
    ) -> PyResult<(Images, Calibration)> {
        let [color, depth, normals, ids] = wanted;
        let (size, camera, color, depth, normals, ids) = run(py, |workspace| {
            let take = take.take()?;
            let (renderer, frame, shot) = workspace.ready(self.options(backend, threads)?)?;
            self.0.shoot(renderer, frame, &take, Outputs { color, depth, normals, ids }, shot)?;
            let color = if color { shot.color.pixels().as_flattened().to_vec() } else { Vec::new() };
            let normals = std::mem::take(&mut shot.normals).into_flattened();
            let (depth, ids) = (std::mem::take(&mut shot.depth), std::mem::take(&mut shot.ids));
            Ok((self.0.size(&take), self.0.camera(&take), color, depth, normals, ids))
        })?;
        let images =
            [image(py, color, size)?, image(py, depth, size)?, image(py, normals, size)?, image(py, ids, size)?];
        Ok((images, Calibration(camera)))
    }

    fn views(&self, py: Python<'_>, take: TakeKeys, count: u32) -> PyResult<Vec<Calibration>> {
        run(py, |_| {
            let first = take.take()?;
            let view = |number: u32| self.0.camera(&self.0.turned(&first, f64::from(number) / f64::from(count)));
            Ok((0..count).map(view).map(Calibration).collect())
        })
    }

    fn names(&self, py: Python<'_>) -> PyResult<Vec<(String, Option<String>)>> {
        run(py, |_| Ok(self.0.scene().names().into_iter().map(|named| (named.object, named.node)).collect()))
    }

    fn bounds(&self, py: Python<'_>, time: f32) -> PyResult<Option<[[f64; 3]; 2]>> {
        run(py, |_| Ok(self.0.bounds(time).map(|corners| corners.map(Into::into))))
    }
}

impl Subject {
    fn options(&self, backend: Option<&str>, threads: Option<usize>) -> Result<Options, Error> {
        const BACKENDS: [(&str, Backend); 3] =
            [("auto", Backend::Auto), ("gpu", Backend::Gpu), ("software", Backend::Software)];
        if threads.is_some_and(|threads| !(1..=Options::MAX_THREADS).contains(&threads)) {
            return Err(Error::Argument(format!("`threads` must be from 1 to {}", Options::MAX_THREADS)));
        }
        let own = self.0.scene().options();
        let backend = backend.map_or(Ok(own.backend), |name| choose("`backend`", name, &BACKENDS))?;
        Ok(Options { backend, threads: threads.or(own.threads), ..own })
    }
}

pub fn parse_up(name: &str) -> Result<Up, Error> {
    let axes =
        [("x", Up::X), ("y", Up::Y), ("z", Up::Z), ("-x", Up::NegativeX), ("-y", Up::NegativeY), ("-z", Up::NegativeZ)];
    choose("`up`", name, &axes)
}

pub fn choose<T: Copy>(what: &str, name: &str, choices: &[(&str, T)]) -> Result<T, Error> {
    let found = choices.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, choice)| *choice);
    let names = || Vec::from_iter(choices.iter().map(|(name, _)| *name)).join(", ");
    found.ok_or_else(|| Error::Argument(format!("{what} must be one of {}, not `{name}`", names())))
}
