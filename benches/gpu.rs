//! The CPU's time for a frame of many objects, beside a baseline on the same device that updates one uniform and
//! makes one draw call for each object.
//!
//! It keeps its own clock, because the wait for the GPU must be left out of each frame's time.

use std::error::Error;
use std::sync::Arc;
use std::time::Instant;

use twinlight::frame::{Frame, Lighting, Object, Settings, Surface};
use twinlight::glam::{Affine3, Mat4, Quat, Vec3, Vec4};
use twinlight::model::{Camera, Material, Mesh, Picture, Vertex};
use twinlight::shader::{Hook, Library, Style, SurfaceRequest};
use twinlight::{Backend, Options, Purpose, Renderer};
use wgpu::util::{BufferInitDescriptor, DeviceExt};

type Outcome<T> = Result<T, Box<dyn Error>>;

const MESHES: usize = 100;
const HOOKS: usize = 4;
const SIDE: u32 = 256;
const WARM_UP_FRAMES: usize = 2;
const FRAMES: usize = 15;
/// lavapipe crashes on 100,000 dynamic offsets in one pass.
const MOST_BASELINE_OBJECTS: usize = 10_000;
/// Between the baseline's uniforms for one object and the next.
const STRIDE: u32 = 256;

const BASELINE_SHADER: &str = "
    struct Object { model: mat4x4f, tint: vec4f }
    @group(0) @binding(0) var<uniform> object: Object;
    @vertex fn place(@location(0) position: vec3f) -> @builtin(position) vec4f { return object.model * vec4f(position, 1); }
    @fragment fn shade() -> @location(0) vec4f { return object.tint * GAIN; }";

/// Every one is in view, so culling spares neither side anything.
#[derive(Clone)]
struct Thing {
    mesh: usize,
    hook: usize,
    transform: Affine3,
    tint: Vec4,
}

fn main() -> Outcome<()> {
    let mut renderer = match Renderer::new(&Options { backend: Backend::Gpu, ..Options::default() }, Purpose::Sequence)
    {
        Ok(renderer) => renderer,
        Err(error) => {
            eprintln!("skipped: {error}");
            return Ok(());
        }
    };
    let mut random = fastrand::Rng::with_seed(1);
    let meshes = (0..MESHES).map(|_| tetrahedron(&mut random)).collect::<Outcome<Vec<_>>>()?;
    println!("{}; median ms of CPU time", renderer.description().adapter);
    println!(" objects  draw calls  build frame  back end     total          baseline  sorted beforehand");
    for count in [1000, 10_000, 100_000] {
        let things: Vec<_> = (0..count).map(|_| thing(&mut random)).collect();
        let [build, back_end] = ours(&mut renderer, &meshes, &things)?;
        let calls = renderer.stats().draw_calls.unwrap_or(0);
        let total = build + back_end;
        print!("{count:8} {calls:11} {build:12.2} {back_end:9.2} {total:9.2}");
        if count <= MOST_BASELINE_OBJECTS {
            let (device, queue) = renderer.wgpu_device().ok_or("the GPU was lost")?;
            let mut sorted = things.clone();
            sorted.sort_by_key(|thing| (thing.hook, thing.mesh));
            for things in [&things, &sorted] {
                let baseline = baseline(device, queue, &meshes, things)?;
                print!(" {baseline:9.2} ({:4.1}x)", baseline / total);
            }
        }
        println!();
    }
    Ok(())
}

fn point(random: &mut fastrand::Rng) -> Vec3 {
    Vec3::new(random.f32(), random.f32(), random.f32()) - 0.5
}

fn tetrahedron(random: &mut fastrand::Rng) -> Outcome<Arc<Mesh>> {
    let corners = (0..4).map(|_| Vertex { position: point(random), normal: Vec3::Z, ..Vertex::default() }).collect();
    Ok(Arc::new(Mesh::new(corners, Vec::new(), vec![[0, 1, 2], [0, 3, 1], [1, 3, 2], [2, 3, 0]])?))
}

fn thing(random: &mut fastrand::Rng) -> Thing {
    let turn = Quat::from_scaled_axis(point(random) * 6.0);
    let place = point(random) * 0.9 + Vec3::Z * 0.5;
    let transform = Affine3::from_scale_rotation_translation(Vec3::splat(0.01), turn, place);
    Thing {
        mesh: random.usize(..MESHES),
        hook: random.usize(..HOOKS),
        transform,
        tint: point(random).abs().extend(1.0),
    }
}

/// The median of each of a frame's times.
fn medians<const N: usize>(mut frame: impl FnMut() -> Outcome<[f64; N]>) -> Outcome<[f64; N]> {
    let mut frames =
        (0..WARM_UP_FRAMES + FRAMES).map(|_| frame()).collect::<Outcome<Vec<_>>>()?.split_off(WARM_UP_FRAMES);
    Ok(std::array::from_fn(|time| {
        frames.select_nth_unstable_by(FRAMES / 2, |a, b| a[time].total_cmp(&b[time])).1[time]
    }))
}

fn milliseconds_since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1e3
}

fn hooked_surfaces(mesh: &Mesh, lighting: &Lighting) -> Outcome<Vec<Arc<Surface>>> {
    let mut library = Library::new(Style::new(lighting));
    let material = Material::default();
    let surface = |index| {
        let text = format!("float4 Shade(Fragment f) {{ return f.base * {}; }}", index + 1);
        let hook = Hook::from_text("gain.hlsl".as_ref(), &text)?;
        Ok(library.surface(&SurfaceRequest { hook: Some(&hook), ..SurfaceRequest::new(mesh, &material) })?)
    };
    (0..HOOKS).map(surface).collect()
}

/// The times to build the frame, and to take it from there to the queue.
fn ours(renderer: &mut Renderer, meshes: &[Arc<Mesh>], things: &[Thing]) -> Outcome<[f64; 2]> {
    let lighting = Lighting::default();
    let surfaces = hooked_surfaces(&meshes[0], &lighting)?;
    let with_each_hook = |mesh: &Arc<Mesh>| surfaces.iter().map(|surface| [(mesh.clone(), surface.clone())]).collect();
    let parts: Vec<Vec<_>> = meshes.iter().map(with_each_hook).collect();
    let mut frame = Frame::default();
    let mut picture = Picture::default();
    medians(|| {
        let start = Instant::now();
        frame.begin(Settings { size: [SIDE; 2], ..Settings::default() }, &lighting);
        for thing in things {
            frame.add_object(
                &Object { tint: thing.tint, ..Object::new(&parts[thing.mesh][thing.hook]) },
                [thing.transform],
            );
        }
        frame.finish(&Camera { near: Some(0.1), far: Some(10.0), ..Camera::default() });
        let build = milliseconds_since(start);
        renderer.draw(&frame, &mut picture)?;
        assert_eq!(renderer.stats().count("culled"), Some(0));
        Ok([build, renderer.stats().cpu_ms.ok_or("the GPU was lost")?])
    })
}

/// Draws in the order given, and sets a pipeline and a mesh only where the object before had others.
fn baseline(device: &wgpu::Device, queue: &wgpu::Queue, meshes: &[Arc<Mesh>], things: &[Thing]) -> Outcome<f64> {
    let buffer =
        |contents: &[u8], usage| device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage });
    let vertices: Vec<_> =
        meshes.iter().map(|mesh| buffer(bytemuck::cast_slice(mesh.vertices()), wgpu::BufferUsages::VERTEX)).collect();
    let indices: Vec<_> =
        meshes.iter().map(|mesh| buffer(bytemuck::cast_slice(mesh.triangles()), wgpu::BufferUsages::INDEX)).collect();
    let uniforms =
        buffer(&vec![0; things.len() * STRIDE as usize], wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST);
    let (layout, group) = per_object_group(device, &uniforms);
    let pipelines: Vec<_> = (0..HOOKS).map(|hook| baseline_pipeline(device, &layout, hook)).collect();
    let target = baseline_target(device);

    let [time] = medians(|| {
        let start = Instant::now();
        let mut encoder = device.create_command_encoder(&Default::default());
        let color = wgpu::RenderPassColorAttachment {
            view: &target,
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        };
        let mut pass = encoder
            .begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments: &[Some(color)], ..Default::default() });
        let mut offset = 0;
        for alike in things.chunk_by(|a, b| (a.hook, a.mesh) == (b.hook, b.mesh)) {
            pass.set_pipeline(&pipelines[alike[0].hook]);
            pass.set_vertex_buffer(0, vertices[alike[0].mesh].slice(..));
            pass.set_index_buffer(indices[alike[0].mesh].slice(..), wgpu::IndexFormat::Uint32);
            for thing in alike {
                let Mat4 { x_axis, y_axis, z_axis, w_axis } = thing.transform.into();
                queue.write_buffer(
                    &uniforms,
                    offset.into(),
                    bytemuck::bytes_of(&[x_axis, y_axis, z_axis, w_axis, thing.tint]),
                );
                pass.set_bind_group(0, &group, &[offset]);
                pass.draw_indexed(0..12, 0, 0..1);
                offset += STRIDE;
            }
        }
        drop(pass);
        queue.submit([encoder.finish()]);
        let time = milliseconds_since(start);
        device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok([time])
    })?;
    Ok(time)
}

fn per_object_group(device: &wgpu::Device, buffer: &wgpu::Buffer) -> (wgpu::PipelineLayout, wgpu::BindGroup) {
    let ty = wgpu::BindingType::Buffer {
        ty: wgpu::BufferBindingType::Uniform,
        has_dynamic_offset: true,
        min_binding_size: None,
    };
    let entries =
        &[wgpu::BindGroupLayoutEntry { binding: 0, visibility: wgpu::ShaderStages::VERTEX_FRAGMENT, ty, count: None }];
    let layout = &device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
    let resource = wgpu::BindingResource::Buffer(wgpu::BufferBinding {
        buffer,
        offset: 0,
        size: wgpu::BufferSize::new(STRIDE.into()),
    });
    let entries = &[wgpu::BindGroupEntry { binding: 0, resource }];
    let pipeline_layout = wgpu::PipelineLayoutDescriptor { bind_group_layouts: &[Some(layout)], ..Default::default() };
    (
        device.create_pipeline_layout(&pipeline_layout),
        device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries }),
    )
}

fn baseline_pipeline(device: &wgpu::Device, layout: &wgpu::PipelineLayout, hook: usize) -> wgpu::RenderPipeline {
    let source = wgpu::ShaderSource::Wgsl(BASELINE_SHADER.replace("GAIN", &(hook + 1).to_string()).into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let vertices = wgpu::VertexBufferLayout {
        array_stride: size_of::<Vertex>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x3],
    };
    let targets = &[Some(wgpu::TextureFormat::Rgba8Unorm.into())];
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(layout),
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[Some(vertices)],
        },
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets,
        }),
        multiview_mask: None,
        cache: None,
    })
}

fn baseline_target(device: &wgpu::Device) -> wgpu::TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
        texture_binding_view_dimension: Some(wgpu::TextureViewDimension::D2),
    });
    texture.create_view(&Default::default())
}
