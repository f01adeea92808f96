//! Reads a camera from JSON, in our conventions, OpenCV's or OpenGL's.

use std::path::Path;

use glam::{DMat3, DMat4, DVec2, DVec3, DVec4};
use serde::Deserialize;

use super::calibration::{Calibration, Intrinsics, Optics};
use crate::frame::Settings;
use crate::{Error, files};

/// How far a rotation that was printed with a few digits may be from a true one.
const ROTATION_TOLERANCE: f64 = 2e-3;
/// Two descriptions of one thing agree to this share of it.
const AGREEMENT: f64 = 1e-5;
/// Any larger number would overflow once it is squared as 32 bits.
const LARGEST: f64 = 1e18;

/// A line of `render --json`.
#[derive(Deserialize)]
struct Line {
    camera: Keys,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a camera, as an object")]
struct Keys {
    position: Option<[f64; 3]>,
    target: Option<[f64; 3]>,
    up: Option<[f64; 3]>,
    world_to_camera: Option<[[f64; 4]; 4]>,
    pose: Option<[[f64; 4]; 4]>,
    #[serde(rename = "R")]
    rotation: Option<Numbers>,
    rvec: Option<Numbers>,
    #[serde(alias = "tvec")]
    t: Option<Numbers>,
    projection: Option<Kind>,
    fov: Option<f64>,
    height: Option<f64>,
    intrinsics: Option<Numbers>,
    #[serde(rename = "K", alias = "camera_matrix")]
    opencv_intrinsics: Option<Numbers>,
    dist_coeffs: Option<Numbers>,
    near: Option<f64>,
    far: Option<f64>,
    size: Option<[f64; 2]>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Perspective,
    Orthographic,
}

/// OpenCV gives its vectors as matrices of one row or column, and ROS its matrices as one list.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a list of numbers")]
enum Numbers {
    Flat(Vec<f64>),
    Nested(Vec<Vec<f64>>),
}

impl Numbers {
    fn flat(&self) -> Vec<f64> {
        match self {
            Self::Flat(numbers) => numbers.clone(),
            Self::Nested(rows) => rows.concat(),
        }
    }

    fn matrix(&self, key: &str) -> Result<[[f64; 3]; 3], String> {
        self.flat()
            .try_into()
            .map(bytemuck::cast::<[f64; 9], _>)
            .map_err(|_| format!("`{key}` must have 3 rows of 3 numbers"))
    }

    fn vector(&self, key: &str) -> Result<DVec3, String> {
        self.flat().try_into().map(DVec3::from_array).map_err(|_| format!("`{key}` must have 3 numbers"))
    }
}

impl Calibration {
    /// Reads a file that holds what [`Calibration::from_json`] takes.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let text = files::read_text(path).map_err(files::unreadable(path))?;
        parse(&text).map_err(|cause| Error::unusable(path, cause))
    }

    /// Reads the `camera` that `twinlight render --json` prints, or that whole line. `docs/headless.md` lists the keys,
    /// OpenCV's among them.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        parse(text).map_err(|cause| Error::Argument(format!("the camera cannot be used: {cause}")))
    }
}

fn parse(text: &str) -> Result<Calibration, String> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<serde_json::Value>();
    let whole = values.next().ok_or("it is empty")?.map_err(|error| error.to_string())?;
    if values.next().is_some_and(|next| next.is_ok()) {
        return Err("it has several cameras; keep the line of one".to_owned());
    }
    let keys = match whole.get("camera") {
        Some(_) => serde_json::from_str(text).map(|Line { camera }| camera),
        None if whole.is_object() => serde_json::from_str(text),
        None => return Err("expected one camera, as an object".to_owned()),
    };
    keys.map_err(|error| error.to_string())?.calibration()
}

impl Keys {
    fn calibration(&self) -> Result<Calibration, String> {
        let is_perspective = self.projection != Some(Kind::Orthographic);
        let Self { near, far, .. } = *self;
        let is_side = |side: &f64| side.fract() == 0.0 && (1.0..=Settings::MAX_SIDE.into()).contains(side);
        if !self.size.iter().flatten().all(is_side) {
            return Err(format!("each side of `size` must be a whole number from 1 to {}", Settings::MAX_SIDE));
        }
        if is_perspective && near.is_some_and(|near| near <= 0.0) || far.is_some_and(|far| far <= near.unwrap_or(0.0)) {
            return Err("`near` must be above 0, and `far` beyond it".to_owned());
        }
        let extent = self.extent(is_perspective)?;
        let optics = self.pinhole()?.map(Optics::Pinhole).or(extent.map(Optics::Centred));
        let lens_keys = if is_perspective { "`fov`, `intrinsics` or `K`" } else { "`height` or `intrinsics`" };
        let unplaced = Calibration {
            position: DVec3::ZERO,
            target: DVec3::NEG_Z,
            has_focus: false,
            up: DVec3::Y,
            is_perspective,
            optics: optics.ok_or_else(|| format!("it needs {lens_keys}"))?,
            near,
            far,
            size: self.size.map(|size| size.map(|side| side as u32)),
        };
        if extent.zip(unplaced.extent()).is_some_and(|(given, used)| (given / used - 1.0).abs() > AGREEMENT) {
            let key = if is_perspective { "fov" } else { "height" };
            log::warn!("the camera's `{key}` is not used, since its intrinsics say otherwise");
        }
        if let Some(fov) = self.fov.filter(|&fov| fov < std::f64::consts::FRAC_PI_2 && self.intrinsics.is_none()) {
            log::warn!("the camera's `fov` is {fov} degrees, and not radians");
        }
        let placed = self.placed(unplaced)?;
        let is_usable = |point: DVec3| point.abs().max_element() < LARGEST;
        match [placed.position, placed.target, placed.up].into_iter().all(is_usable) {
            true => Ok(placed),
            false => Err(format!("its coordinates must be below {LARGEST:e}")),
        }
    }

    fn extent(&self, is_perspective: bool) -> Result<Option<f64>, &'static str> {
        match (is_perspective, self.fov, self.height) {
            (true, _, Some(_)) => Err("`height` needs `\"projection\": \"orthographic\"`; the picture's is in `size`"),
            (false, Some(_), _) => Err("`fov` needs a perspective camera; an orthographic one has `height`"),
            (_, Some(fov), _) if fov <= 0.0 || fov >= 180.0 => Err("`fov` must be between 0 and 180 degrees"),
            (_, _, Some(height)) if height <= 0.0 => Err("`height` must be above 0"),
            (_, fov, height) => Ok(fov.or(height)),
        }
    }

    fn pinhole(&self) -> Result<Option<Intrinsics>, String> {
        if self.dist_coeffs.iter().flat_map(Numbers::flat).any(|coefficient| coefficient != 0.0) {
            return Err("lens distortion is not drawn, so `dist_coeffs` must be zeros".to_owned());
        }
        // OpenCV counts from the first pixel's centre, and we from its corner.
        let (key, rows, shift) = match (&self.intrinsics, &self.opencv_intrinsics) {
            (Some(_), Some(_)) => return Err("it has both `intrinsics` and `K`; keep one".to_owned()),
            (Some(rows), None) => ("intrinsics", rows, 0.0),
            (None, Some(rows)) => ("K", rows, 0.5),
            (None, None) => return Ok(None),
        };
        match rows.matrix(key)? {
            [[fx, 0.0, cx], [0.0, fy, cy], [0.0, 0.0, 1.0]] if fx > 0.0 && fy > 0.0 => {
                Ok(Some(Intrinsics { focal: DVec2::new(fx, fy), principal_point: DVec2::new(cx, cy) + shift }))
            }
            _ => Err(format!("`{key}` must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]], with fx and fy above 0")),
        }
    }

    /// A matrix wins, but a position and a target that agree with it are kept, since they have more digits.
    fn placed(&self, unplaced: Calibration) -> Result<Calibration, String> {
        let up = self.up.map_or(DVec3::Y, DVec3::from);
        let aimed = self.position.zip(self.target).map(|(position, target)| Calibration {
            position: position.into(),
            target: target.into(),
            has_focus: true,
            up,
            ..unplaced
        });
        let Some((key, camera_to_world)) = self.camera_to_world()? else {
            return match aimed {
                None => Err("it needs `position` and `target`, or `world_to_camera`, `pose`, or `R` and `t`".into()),
                Some(aimed) if aimed.position == aimed.target => Err("`position` and `target` are one point".into()),
                Some(_) if up == DVec3::ZERO => Err("`up` must not be zero".into()),
                Some(aimed) => Ok(aimed),
            };
        };
        let [_, down, ahead, position] = [0, 1, 2, 3].map(|column| camera_to_world.col(column).truncate());
        let agrees = |aimed: &Calibration| {
            let reach = aimed.position.length().max(aimed.position.distance(aimed.target));
            let left_over = DMat3::from_mat4(aimed.world_to_camera() * camera_to_world);
            left_over.abs_diff_eq(DMat3::IDENTITY, AGREEMENT) && position.distance(aimed.position) <= reach * AGREEMENT
        };
        Ok(aimed.filter(agrees).unwrap_or_else(|| {
            if self.position.or(self.target).is_some() {
                log::warn!("the camera's `position`, `target` and `up` are not used, since `{key}` says otherwise");
            }
            Calibration { position, target: position + ahead, up: -down, ..unplaced }
        }))
    }

    /// From OpenCV's axes, with the key that gave it.
    fn camera_to_world(&self) -> Result<Option<(&'static str, DMat4)>, String> {
        let by_rows = |rows: [[f64; 4]; 4]| DMat4::from_cols_array_2d(&rows).transpose();
        let translation = self.t.as_ref().map(|t| t.vector("t")).transpose()?;
        let with_t = |rotation: DMat3| {
            let translation = translation.ok_or("`R` and `rvec` need `t`")?;
            Ok::<_, String>(DMat4::from_translation(translation) * DMat4::from_mat3(rotation))
        };
        let rodrigues = |axis: DVec3| DMat3::from_axis_angle(axis.normalize_or(DVec3::X), axis.length());
        let (key, matrix) = match (self.world_to_camera, self.pose, &self.rotation, &self.rvec) {
            (None, None, None, None) if translation.is_none() => return Ok(None),
            (Some(rows), None, None, None) if translation.is_none() => ("world_to_camera", by_rows(rows)),
            (None, Some(rows), None, None) if translation.is_none() => ("pose", by_rows(rows)),
            (None, None, Some(rows), None) => ("R", with_t(DMat3::from_cols_array_2d(&rows.matrix("R")?).transpose())?),
            (None, None, None, Some(axis)) => ("rvec", with_t(rodrigues(axis.vector("rvec")?))?),
            _ => return Err("it needs just one of `world_to_camera`, `pose`, `R` with `t`, and `rvec` with `t`".into()),
        };
        let rotation = DMat3::from_mat4(matrix);
        let is_rotation = (rotation * rotation.transpose()).abs_diff_eq(DMat3::IDENTITY, ROTATION_TOLERANCE);
        if !is_rotation || rotation.determinant() < 0.0 || !matrix.row(3).abs_diff_eq(DVec4::W, AGREEMENT) {
            return Err(format!("`{key}` must be written by rows, and must not scale, shear or mirror"));
        }
        let opengl_from_opencv = DMat4::from_scale(DVec3::new(1.0, -1.0, -1.0));
        Ok(Some((key, if self.pose.is_some() { matrix * opengl_from_opencv } else { matrix.inverse() })))
    }
}
