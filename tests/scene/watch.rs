//! Saved files are noticed, however an editor saves them.

use std::fs;
use std::sync::mpsc;
use std::time::Duration;

use twinlight::Watcher;

use crate::support::Folder;

#[test]
fn every_way_of_saving_is_seen_and_nothing_else() {
    let folder = Folder::new();
    let [hook, other, temporary] = ["a.hlsl", "other.hlsl", "a.tmp"].map(|name| folder.path(name));
    let later = folder.path("later").join("b.hlsl");
    let (sender, woken) = mpsc::channel();
    let mut watcher = Watcher::new(move || sender.send(()).unwrap_or(())).unwrap();
    let mut expect = |way: &str, changed, save: &dyn Fn()| {
        watcher.watch([&hook, &later]).unwrap();
        fs::write(&other, way).unwrap();
        save();
        let mut news = std::iter::repeat_with(|| {
            woken.recv_timeout(Duration::from_secs(60)).expect(way);
            watcher.take_changed()
        });
        assert_eq!(news.find(|files| !files.is_empty()).unwrap(), [changed], "{way}");
    };
    let by_renaming = || fs::write(&temporary, "2").and_then(|()| fs::rename(&temporary, &hook)).unwrap();
    expect("a new file", hook.clone(), &|| fs::write(&hook, "1").unwrap());
    expect("renaming over it", hook.clone(), &by_renaming);
    expect("and again", hook.clone(), &by_renaming);
    expect("keeping a backup", hook.clone(), &|| {
        fs::rename(&hook, &temporary).and_then(|()| fs::write(&hook, "3")).unwrap()
    });
    expect("a new folder", later.clone(), &|| fs::create_dir(later.parent().unwrap()).unwrap());
    expect("a file in it", later.clone(), &|| fs::write(&later, "4").unwrap());
    let rename = |from: &str, to: &str| fs::rename(folder.path(from), folder.path(to)).unwrap();
    expect("moving its folder away", later.clone(), &|| rename("later", "old"));
    fs::create_dir(folder.path("new")).unwrap();
    expect("another in its place", later.clone(), &|| rename("new", "later"));
    expect("a file in that", later.clone(), &|| fs::write(&later, "5").unwrap());
    expect("deleting it", later.clone(), &|| fs::remove_file(&later).unwrap());
    #[cfg(unix)]
    expect("a link in its place", later.clone(), &|| std::os::unix::fs::symlink(&hook, &later).unwrap());
}
