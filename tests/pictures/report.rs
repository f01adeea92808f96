//! The HTML report and the JUnit file.

use std::process::Command;

use crate::suite::{nudge, scene};
use crate::support::Folder;

const MARKUP: &str = "<img src=x onerror=document.title=1>&amp;";

/// One scene passes. The other fails at one pixel, of an object whose name looks like markup.
fn reported() -> Folder {
    let folder = Folder::new();
    folder.write("a.toml", scene("")).write("b&c.toml", scene("").replace("'crate'", &format!("\"{MARKUP}\\u0001\"")));
    folder.succeed("test . --accept");
    nudge(&folder, "b&c.expected.png", [20, 17], 1);
    assert_eq!(folder.run("test . --report report.html --junit report.xml").status, Some(1));
    folder
}

#[test]
fn names_stay_text_and_failures_come_first() {
    let folder = reported();
    let [page, junit] = ["report.html", "report.xml"].map(|name| String::from_utf8(folder.read(name)).unwrap());
    for text in [&page, &junit] {
        assert!(text.contains("&lt;img src=x onerror=document.title=1&gt;&amp;amp;?") && text.contains("b&amp;c.toml"));
        assert!(!text.contains(MARKUP) && !text.contains('\u{1}'));
    }
    assert!(page.find("b&amp;c.toml").unwrap() < page.find("a.toml").unwrap());
    assert_eq!(page.matches("src=\"").count(), page.matches("src=\"data:image/png").count());
    assert!(junit.contains(r#"tests="2" failures="1""#) && junit.contains("<failure message=\"1 pixel differs"));
}

/// Presses each button, and notes the colour in the middle of the viewer and what it says of the pixel.
const VISITOR: &str = r#"<script>
new MutationObserver((_, observer) => {
  const canvas = document.querySelector("canvas");
  if (!canvas) return;
  observer.disconnect();
  const press = name => [...document.querySelectorAll("button")].find(button => button.textContent === name).click();
  const colour = x => canvas.getContext("2d").getImageData(canvas.width / 2 + x, canvas.height / 2 + 4, 1, 1).data.join();
  const seen = [];
  press("next difference");
  press("slider"); seen.push(colour(-5), colour(5));
  press("diff"); seen.push(colour(5));
  press("flicker"); seen.push(colour(5));
  setTimeout(() => document.title = [...seen, colour(5), document.querySelector("output").value].join("|"), 600);
}).observe(document.body, { childList: true, subtree: true });
</script>"#;

#[test]
fn each_view_shows_the_right_pixel_in_a_browser() {
    let folder = reported();
    folder.write("visit.html", [&folder.read("report.html"), VISITOR.as_bytes()].concat());
    let mut browser = Command::new("chromium");
    browser.args(["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]);
    browser.args(["--virtual-time-budget=5000", "--dump-dom"]);
    browser.arg(format!("--user-data-dir={}", folder.path("profile").display())).arg(folder.path("visit.html"));
    let Ok(ran) = browser.output() else {
        return assert!(std::env::var_os("TWINLIGHT_REQUIRE_BROWSER").is_none(), "chromium is not installed");
    };
    let page = String::from_utf8(ran.stdout).unwrap();
    let old = "255,254,255,255";
    let new = "255,255,255,255";
    let title = page.split(['<', '>']).skip_while(|part| *part != "title").nth(1).unwrap();
    let seen = Vec::from_iter(title.split('|'));
    assert_eq!(seen[..seen.len() - 1], [old, new, "255,0,0,255", old, new], "{title}");
    assert!(title.contains("pixel 20,17") && title.contains("expected 255, 254, 255, 255"), "{title}");
}
