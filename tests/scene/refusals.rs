//! Bad input gets status 2 and one error that gives the place and the cause, and the old output stays.

use crate::support::Folder;

#[track_caller]
fn assert_refused(folder: &Folder, input: &str, words: &[&str]) {
    let before = folder.write("old.png", "the old picture").names();
    let ran = folder.run(&format!("render {input} -o old.png"));
    assert_eq!(ran.status, Some(2), "{words:?}: {}", ran.messages);
    assert_eq!(ran.messages.matches("error:").count(), 1, "{}", ran.messages);
    for word in words {
        assert!(ran.messages.contains(word), "no `{word}` in: {}", ran.messages);
    }
    assert_eq!((folder.read("old.png"), folder.names()), (b"the old picture".to_vec(), before));
}

#[test]
fn an_unknown_key_is_shown_with_a_caret_and_the_nearest_key() {
    let ran = Folder::new().write("scene.toml", "[[object]]\npostion = [0, 1, 0]\n").run("check scene.toml");
    let expected = "error: unknown key `postion`; did you mean `position`?
  --> scene.toml:2:1
  |
2 | postion = [0, 1, 0]
  | ^^^^^^^
";
    assert_eq!((ran.status, ran.messages.as_str()), (Some(2), expected));
}

#[test]
fn a_mistake_on_every_object_of_one_long_line_takes_few_words() {
    let text = format!("object = [{}]", "{ color = '#fff' },".repeat(1000));
    let ran = Folder::new().write("a.toml", &text).succeed("check a.toml");
    assert!(ran.messages.contains("a.toml:1:382") && ran.messages.contains("more warnings are left out"));
    assert!(ran.messages.len() < text.len(), "{}", ran.messages);
}

#[test]
fn a_wrong_scene_is_refused_at_its_line() {
    let cases = [
        ("[render]\nsize = [1, 2", "2:", "not valid TOML"),
        ("[[object]]\nmodel = \"art\\ship.obj\"", "2:14", "write a path with `/`"),
        ("[[object]]\nmodel = \"art\\tank.obj\"", "2:9", "write a path with `/`"),
        ("[camera]\nfov =\u{a0}40", "2:6", "U+00A0"),
        ("[camera]\r\rfov = 0", "3:7", "above 0"),
        ("version = 2\nhologram = true", "1:11", "newer"),
        ("[[lights]]", "1:3", "did you mean `light`?"),
        ("[[light]]\nknd = 'spot'", "2:1", "did you mean `kind`?"),
        ("[[light]]\nrange = 1", "1:1", "needs a `kind`"),
        ("[[light]]\nkind = 'sun'", "2:8", "\"directional\""),
        ("[object]", "1:1", "[[object]]"),
        ("[[object]]\nposition = [0, nan, 0]", "2:16", "`position` must be a finite number"),
        ("[[object]]\nscale = -inf", "2:9", "`scale` must be a finite number"),
        ("[[object]]\nspin = [1e39, 0, 0]", "2:9", "`spin` must be a finite number"),
        ("[[object]]\nrotation = [0, 90]", "2:12", "a list of 3 numbers"),
        ("[[object]]\ntint = 'red'", "2:8", "#rrggbb"),
        ("[[object]]\nmodel = 'a.obj'\nprimitive = 'cube'", "3:13", "not both"),
        ("[[object]]\nuniforms = { uGlow = 1 }", "2:12", "no `shader`"),
        ("[camera]\nfov = 180", "2:7", "below 180"),
        ("[camera]\nnear = 2\nfar = 1", "3:7", "greater than `near`"),
        ("[camera]\nposition = [1, 1, 1]\ntarget = [1, 1, 1]", "3:10", "must differ"),
        ("[[light]]\nkind = 'spot'\ndirection = [0, 0, 0]", "3:13", "all zeros"),
        ("[[light]]\nkind = 'spot'\ninner_angle = 40", "3:15", "`outer_angle`"),
        ("[render]\nsamples = 2", "2:11", "1 or 4"),
        ("[render]\nsize = [100000, 1]", "2:9", "16384"),
        ("[[light]]\nkind = 'point'\nshadow_size = 100000", "3:15", "8192"),
        ("[[object]]\nrepeat = { count = [99999, 99999, 99999], step = [1, 1, 1] }", "2:10", "limit is 4000000"),
        ("[[object]]\nname = 'arm'\n[[object]]\nparent = 'amr'", "4:10", "did you mean `arm`?"),
        ("[[object]]\nname = 'a'\nparent = 'b'\n[[object]]\nname = 'b'\nparent = 'a'", "3:10", "cycle"),
        ("[[object]]\nname = 'a'\n[[object]]\nname = 'a'\nparent = 'a'", "5:10", "several objects"),
        ("[[sprite]]", "1:1", "`size`"),
        ("[[text]]\nheight = 9", "1:1", "`text`"),
        ("[[post]]", "1:1", "`shader`"),
        ("[environment]\nimage = 'gone.hdr'", "2:9", "cannot read gone.hdr"),
        ("[[object]]\nanimation = 'walk'", "2:13", "no clip `walk`"),
        ("[[object]]\nroughness = 2", "2:13", "from 0 to 1"),
        ("[[object]]\nmodel = 'gone.obj'", "2:9", "cannot read gone.obj"),
        ("[[object]]\ntexture = 'gone.png'", "2:11", "cannot read gone.png"),
        ("[[object]]\nshader = 'gone.hlsl'", "2:10", "cannot read the hook gone.hlsl"),
        ("[[sprite]]\nimage = 'scene.toml'", "2:9", "not a PNG"),
        ("[[text]]\ntext = 'a'\nfont = 'scene.toml'", "3:8", "not a TrueType"),
        ("[[object]]\nshader = 'glow.hlsl'\nuniforms.uGlwo = 1", "3:10", "did you mean `uGlow`?"),
        ("[[object]]\nshader = 'glow.hlsl'\nuniforms.uGlow = [1, 2]", "3:10", "declared as `float`"),
        ("[[post]]\nshader = 'glow.hlsl'", "2:10", "must define `float4 Shade"),
    ];
    let folder = Folder::new();
    folder.write("glow.hlsl", "float uGlow; float3 Displace(float3 p, float3 n) { return p * uGlow; }");
    for (text, place, cause) in cases {
        assert_refused(folder.write("scene.toml", text), "scene.toml", &[&format!("scene.toml:{place}"), cause]);
    }
}

#[test]
fn a_wrong_model_is_refused_at_its_line() {
    let cases = [
        ("f 1 2 9\n", "bad.obj:4:7", "index 9 is out of range"),
        ("f 0 1 2\n", "bad.obj:4:3", "starts at 1"),
        ("f 1 2 -4\n", "bad.obj:4:7", "index -4"),
        ("vn 0 0 1\nf 1//1 2//2 3//1\n", "bad.obj:5:8", "normal index 2"),
        ("f 1 2 99999999999999999999\n", "bad.obj:4:7", "not a corner"),
        ("f 1 2 \\\n  x\n", "bad.obj:5:3", "`x` is not a corner"),
        ("\rv 1 O 1\r", "bad.obj:5:5", "`O` is not a number"),
        ("v 1 1 1 0 red 0\nf 1 2 3\n", "bad.obj:4:11", "`red` is not a number"),
        ("f 1 2 3\nv 1 0.", "bad.obj:5:1", "three numbers"),
        ("f 1 2 3\nf 1 2", "bad.obj:5:1", "middle of a face"),
        ("g none\n", "bad.obj", "no faces"),
        ("\0\u{1}\nv", "bad.obj", "binary"),
    ];
    let folder = Folder::new();
    folder.write("scene.toml", "[[object]]\nmodel = 'bad.obj'");
    for (rest, place, cause) in cases {
        folder.write("bad.obj", format!("v 0 0 0\nv 1 0 0\nv 0 1 0\n{rest}"));
        assert_refused(&folder, "bad.obj", &[place, cause]);
        assert_refused(&folder, "scene.toml", &[place, cause]);
    }
    assert_refused(folder.write("bad.obj", ""), "bad.obj", &["empty"]);
    assert_refused(folder.write("bad.obj", "version https://git-lfs.github.com/spec/v1\n"), "bad.obj", &["Git LFS"]);
}

#[test]
fn a_hook_that_does_not_compile_is_refused_at_its_own_line() {
    let folder = Folder::new();
    folder.write("bad.hlsl", "float4 Shade(Fragment f)\n{\n    return f.bsae;\n}\n");
    assert_refused(&folder, "bad.hlsl", &["bad.hlsl:3:", "bsae"]);
    assert_refused(folder.write("scene.toml", "[[object]]\nshader = 'bad.hlsl'"), "scene.toml", &["bad.hlsl:3:"]);
    assert_refused(folder.write("none.hlsl", "// Nothing yet."), "none.hlsl", &["none.hlsl", "Shade"]);
}

#[test]
fn a_wrong_call_is_refused() {
    let folder = Folder::new();
    folder.write("scene.toml", "").write("ship.fbx", "").write("red.hlsl", "float4 Shade(Fragment f) { return 1; }");
    let cases = [
        ("gone.toml", "cannot read gone.toml"),
        ("ship.fbx", "ship.fbx: this version opens"),
        ("scene.toml --size 0x5", "1280x720"),
        ("scene.toml --time nan", "finite"),
        ("scene.toml --threads 0", "--threads"),
        ("scene.toml --on cube", "needs a hook"),
        ("red.hlsl --on teapot", "torus"),
    ];
    for (arguments, cause) in cases {
        assert_refused(&folder, arguments, &[cause]);
    }
}

#[test]
fn an_output_that_cannot_be_written_is_found_before_the_input_is_read() {
    let folder = Folder::new();
    folder.write("folder.png/inside", "").write("scene.toml", "[[");
    for output in ["nowhere/out.png", "folder.png", "scene.toml"] {
        let ran = folder.run(&format!("render scene.toml -o {output}"));
        assert_eq!(ran.status, Some(2));
        assert!(ran.messages.starts_with(&format!("error: cannot write {output}: ")), "{}", ran.messages);
        assert!(!ran.messages.contains(".twinlight"), "the temporary name is ours alone: {}", ran.messages);
    }
    assert_eq!(folder.names(), ["folder.png", "scene.toml"]);
}
