//! `verify --record` through the command line and a real worker.

use super::small_pair;

#[test]
#[ignore = "needs NVRTC"]
fn recorded_reruns_reach_the_page() {
    let site = small_pair("claims: fp64.time > fp32.time");
    site.on_stand_in("measure").status(0);
    site.on_stand_in("verify").status(0);
    assert!(!site.path("measurements/reruns").exists());
    for uuid in ["1001", "1002"] {
        site.on_stand_in_with("verify --record", &[("UUID", uuid)]).status(0).says("wrote measurements/reruns/");
    }
    site.on_stand_in_with("verify --record", &[("SLOWDOWN", "1.5")]).status(1).says("2 drifted");
    site.run("build --frozen").status(0);
    let page = site.read("public/a.html");
    assert!(page.contains("reproduced 2 times on 2 machines") && page.contains("1 rerun failed"), "{page}");
}
