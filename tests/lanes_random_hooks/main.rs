//! Random well-typed hooks draw the same picture on the CPU and on a GPU.
//!
//! `TWINLIGHT_RANDOM_HOOKS` says how many to try, or gives a range of seeds such as `400..500`. Try a seed
//! that fails on a second driver too: lavapipe 26 crashes on or misdraws about three in a thousand, mostly for a
//! `continue` in a `switch` within a `switch`, and lavapipe 22 draws those same seeds as the CPU does.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use fastrand::Rng;
use twinlight::frame::Frame;
use twinlight::model::Picture;
use twinlight::testing::compare;
use twinlight::{Backend, Error, Moment, Options, Purpose, Renderer, Scene};

const TOLERANCE: u8 = 2;

const SCENE: &str = r#"
    render = { size = [16, 16], samples = 1 }
    camera = { projection = "orthographic", height = 2, position = [0, 0, 2], target = [0, 0, 0], near = 1, far = 3 }

    [[object]]
    primitive = "quad"
    scale = 2
    shading = "unlit"
    params = [0.4, 1, 0]
    shader = "hook.hlsl"
"#;

/// What every hook starts with. Its static variables are one of each type, so that any rule can find one.
const OPENING: &str = "
float4 uTable[3] = { 0.1, -0.2, 0.3, -0.4, 0.5, -0.6, 0.7, -0.8, 0.9, -1.0, 0.0, 0.25 };
int uCount = 5;
struct Pair
{
    float a;
    float3 b;
    int n;
    float Mixed(float x) { return (x + b[n & 1]) * 0.5; }
    Pair operator+(Pair other) { Pair sum = { other.b.z, (b + other.a) * 0.5, n + other.n }; return sum; }
};
template <typename T> T Halve(T x) { return x * 0.5; }
static float g_f, g_array[5];
static float2 g_f2; static float3 g_f3; static float4 g_f4; static float3x3 g_m3; static float2x3 g_m23;
static int g_i; static int2 g_i2; static int3 g_i3; static int4 g_i4; static uint g_u; static bool g_b;
static Pair g_pair;
float OffDiagonal(Fragment f) { return int(f.pixel.x) / 2 + int(f.pixel.y) / 2 != 7; }
int Tick() { return ++g_i4.w; }
float Function0(float x, inout int n, out float3 v) { n += 3; v = g_f3.zxy; return -x; }
";
const TYPES: [&str; 14] = ["f", "f2", "f3", "f4", "m3", "m23", "i", "i2", "i3", "i4", "u", "b", "array", "pair"];

const START: &str = "
    g_i2 = int2(f.pixel); g_i = g_i2.x - g_i2.y * 3; g_i3 = int3(g_i2 / 4, g_i); g_i4 = g_i3.zxyz * int4(1, 5, -7, 99);
    g_u = uint(g_i2.x + 16 * g_i2.y) * 0x2c1b3c6du; g_b = g_i2.y > 5;
    g_f2 = f.pixel / 8 - 1; g_f = g_f2.x * g_f2.y; g_f3 = float3(g_f, -g_f2); g_f4 = float4(g_f3.yzx * 0.9, 0.5);
    g_m3 = float3x3(g_f3, g_f4.wzy, g_f4.xxw); g_m23 = float2x3(g_f4, g_f2); g_array[1] = g_f; g_pair.b = g_f3;
";

/// Every static variable shows in the colour.
const END: &str = "
    uint hash = g_u + uint(g_i + dot(g_i2, int2(3, 5)) + dot(g_i3, int3(7, 9, 11)) + dot(g_i4, (int4)13) + g_pair.n);
    float3 sum = g_f3 + g_f4.xyz + float3(g_f2, g_f + g_f4.w) + g_m3[0] - g_m3[1] + g_m3[2] + g_m23[0] - g_m23[1];
    sum += g_pair.b + float3(g_array[0] + g_array[3], g_array[1] + g_array[4], g_array[2] + g_pair.a);
    return float4(0.5 + 0.5 * sin(sum + (hash + g_b) % uint3(61, 59, 53)), 1);
";

/// The choices of each rule.
type Grammar = BTreeMap<String, Vec<String>>;

fn read_grammar() -> Grammar {
    let mut grammar = Grammar::new();
    let mut rule = "";
    for line in include_str!("grammar.txt").lines().filter(|line| !line.is_empty() && !line.starts_with(';')) {
        if let Some(name) = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            rule = name;
        } else if rule.contains('#') {
            ["2", "3", "4"]
                .iter()
                .for_each(|n| grammar.entry(rule.replace('#', n)).or_default().push(line.replace('#', n)));
        } else {
            grammar.entry(rule.into()).or_default().push(line.into());
        }
    }
    grammar
}

struct Generator<'a> {
    grammar: &'a Grammar,
    random: Rng,
    /// The type and the name of each variable in scope.
    scope: Vec<(String, String)>,
    names: usize,
    functions: usize,
    loops: usize,
}

impl Generator<'_> {
    fn expand(&mut self, rule: &str, depth: u32) -> String {
        let choices = self.grammar[rule].iter().filter(|choice| depth > 0 || choice.starts_with('.'));
        let choice = self.random.choice(choices.collect::<Vec<_>>()).expect("a choice that ends the recursion");
        let choice = choice.trim_start_matches('.').replace('#', &self.random.u32(2..=4).to_string());
        let outer_scope = self.scope.len();
        let mut declared = None;
        let mut text = String::new();
        for (index, part) in choice.split('$').enumerate() {
            text += &match part.strip_prefix('+') {
                _ if index % 2 == 0 => part.to_owned(),
                Some("counter") => self.declare("counter"),
                Some(kind) => {
                    // A variable is not in scope in its own initialiser.
                    let name = self.declare(kind);
                    declared = self.scope.pop();
                    name
                }
                None if rule.contains("statement") && !matches!(part, "block" | "loop") => self.fill(part, 2),
                None => self.fill(part, depth.saturating_sub(1)),
            };
        }
        self.scope.truncate(outer_scope);
        self.scope.extend(declared);
        text
    }

    fn declare(&mut self, kind: &str) -> String {
        self.names += 1;
        self.scope.push((kind.into(), format!("v{}", self.names)));
        format!("v{}", self.names)
    }

    fn variables(&self, kind: &str) -> Vec<String> {
        self.scope.iter().filter(|variable| variable.0 == kind).map(|variable| variable.1.clone()).collect()
    }

    fn fill(&mut self, placeholder: &str, depth: u32) -> String {
        match placeholder {
            "block" => self.block(depth),
            "loop" => {
                self.loops += 1;
                let body = self.block(depth);
                self.loops -= 1;
                body
            }
            "jump" => self.expand(if self.loops > 0 { "jump in a loop" } else { "jump in a function" }, depth),
            "call" => format!("Function{}", self.random.usize(..=self.functions)),
            "counter" => self.variables("counter").pop().unwrap_or("uCount".into()),
            _ => match placeholder.strip_prefix('@') {
                Some(kind) => self.random.choice(self.variables(kind)).expect("a static variable of each type"),
                None => self.expand(placeholder, depth),
            },
        }
    }

    fn block(&mut self, depth: u32) -> String {
        let outer_scope = self.scope.len();
        let statements: Vec<_> = (0..self.random.u32(2..=3 + depth)).map(|_| self.expand("statement", depth)).collect();
        self.scope.truncate(outer_scope);
        format!("{{\n{}\n}}", statements.join("\n"))
    }

    fn function(&mut self, depth: u32) -> String {
        self.scope.extend([("f", "x"), ("i", "n"), ("f3", "v")].map(|(kind, name)| (kind.into(), name.into())));
        let body = self.block(depth);
        let result = self.expand("f", 3);
        self.scope.truncate(TYPES.len());
        self.functions += 1;
        let signature = format!("float Function{}(float x, inout int n, out float3 v)", self.functions);
        format!("{signature}\n{{\nv = x;\n{body}\nreturn {result};\n}}\n")
    }
}

fn random_hook(grammar: &Grammar, seed: u64) -> String {
    let scope = TYPES.iter().map(|&kind| (kind.into(), format!("g_{kind}"))).collect();
    let mut generator = Generator { grammar, random: Rng::with_seed(seed), scope, names: 0, functions: 0, loops: 0 };
    let functions = [1, 2, 3].map(|depth| generator.function(depth)).concat();
    let calls = "g_f = Function3(g_f, g_i, g_f3); g_f2.x = Function2(g_f2.x, g_i3.y, g_pair.b);";
    let last = generator.expand("last statement", 0);
    format!("{OPENING}{functions}float4 Shade(Fragment f)\n{{{START}{calls}\n{last}{END}}}\n")
}

fn seeds() -> Range<u64> {
    let setting = std::env::var("TWINLIGHT_RANDOM_HOOKS").unwrap_or("12".into());
    let (start, end) = setting.split_once("..").unwrap_or(("0", &setting));
    start.parse().expect("a first seed")..end.parse().expect("a count or a last seed")
}

fn draw_both(hook: &str, renderers: &mut [Renderer; 2]) -> Result<[Picture; 2], Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("hook.hlsl"), hook)?;
    let mut frame = Frame::default();
    Scene::from_text(folder.path().join("scene.toml"), SCENE)?.build_frame(&mut frame, &Moment::at(0.0));
    let mut pictures = [Picture::default(), Picture::default()];
    for (renderer, picture) in renderers.iter_mut().zip(&mut pictures) {
        renderer.draw(&frame, picture)?;
    }
    Ok(pictures)
}

#[test]
fn random_hooks_draw_alike_on_both_back_ends() {
    let start = |backend| Renderer::new(&Options { backend, ..Options::default() }, Purpose::Sequence);
    let gpu = match start(Backend::Gpu) {
        Err(error @ Error::Gpu(_)) if std::env::var_os("TWINLIGHT_REQUIRE_GPU").is_none() => {
            return eprintln!("skipped: {error}");
        }
        gpu => gpu.unwrap(),
    };
    let mut renderers = [start(Backend::Software).unwrap(), gpu];
    let grammar = read_grammar();
    let mut failures = Vec::new();
    let mut varied = 0;
    for seed in seeds() {
        let hook = random_hook(&grammar, seed);
        let cause = match draw_both(&hook, &mut renderers) {
            Ok([software, gpu]) => {
                varied += usize::from(software.pixels().iter().collect::<HashSet<_>>().len() > 16);
                let comparison = compare(&software, &gpu, TOLERANCE);
                (!comparison.is_match()).then(|| comparison.to_string())
            }
            Err(error) => Some(error.to_string()),
        };
        if let Some(cause) = cause {
            let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("random_{seed}.hlsl"));
            std::fs::write(&path, hook).unwrap();
            eprintln!("{}: {cause}", path.display());
            failures.push(seed);
        }
    }
    assert!(failures.is_empty(), "these seeds failed: {failures:?}");
    assert!(varied * 4 >= seeds().count() * 3, "only {varied} pictures have many colours");
}
