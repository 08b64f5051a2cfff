"""What the live matte does, and what it must never do."""

import pytest
from comfy_server import wait_for
from frontend import PATIENCE
from playwright.sync_api import expect
from scenes import ASTRONAUT, error, read, write

from comfyui_fgi_matting.ops.resample import resized

pytestmark = [pytest.mark.host, pytest.mark.browser]

BEHIND_A_SAMPLER = """const sampler = add("ProbeSampler");
    find("LoadImage").connect(0, sampler, 0);
    sampler.connect(0, find("JoinImageWithAlpha"), 0)"""


@pytest.fixture
def jobs(ui):
    """The prompts that the page sends during the test."""
    sent = []

    def note(request):
        if request.method == "POST" and request.url.endswith("/prompt"):
            sent.append(request.post_data_json)

    ui.page.mouse.move(0, 0)
    ui.page.on("request", note)
    yield sent
    ui.page.remove_listener("request", note)


@pytest.mark.one_renderer
def test_a_sampler_upstream_is_never_run_or_rerolled(ui):
    ui.open("Cut out with clicks, no download")
    ui.change(BEHIND_A_SAMPLER)
    editor, log = ui.editor(), ui.comfy.base / "sampler_runs.txt"
    marks = editor.marks()
    expect(editor.status).to_contain_text("Press Run once")
    editor.click(100, 100)
    assert editor.marks() == marks

    def traces():
        [seed] = [
            node["inputs"]["seed"] for node in ui.exported().values() if "seed" in node["inputs"]
        ]
        return seed, log.read_text(), ui.saved_files()

    ui.run()
    editor.wait_for_matte()
    before = traces()
    assert error(editor.shown("picture"), read(ASTRONAUT)) < 0.03
    ui.comfy.call("/free", {"free_memory": True})  # the sampler's picture leaves ComfyUI's cache
    editor.click(60, 40)
    editor.wait_for_matte()
    assert editor.shown("matte")[38:42, 58:62].mean() > 0.3
    assert traces() == before

    # Under another name and in another tab, after a reload, it is still the same picture.
    workflow = ui.page.evaluate("app.graph.serialize()")
    del workflow["id"]
    ui.page.evaluate("(workflow) => app.loadGraphData(workflow, true, true, 'copy')", workflow)
    ui.page.mouse.move(0, 0)
    ui.reload()
    editor.wait_for_matte()
    ui.change('find("LoadImage").widgets[0].value = "fgi_coffee.jpg"')
    editor.wait_for_status("Press Run once")
    expect(editor.stage).to_have_attribute("data-cursor", "")


@pytest.mark.one_renderer
def test_a_large_picture_is_matted_at_the_size_that_shows(ui, jobs):
    def sides():
        nodes = jobs[-1]["prompt"].values()
        return [node["inputs"]["side"] for node in nodes if node["class_type"] == "FGILiveReduce"]

    write(ui.comfy.base / "input" / "larger.png", resized(read(ASTRONAUT), (700, 700))[None])
    ui.open("Cut out with clicks, no download")
    ui.change('find("LoadImage").widgets[0].value = "larger.png"')
    editor = ui.editor()
    editor.wait_for(lambda: "larger.png" in str(jobs))
    editor.wait_for_picture()
    editor.click(60, 40)
    editor.wait_for_matte()
    assert sides() == [512]
    assert editor.shown("matte", marks=False)[40, 60].mean() > 0.3
    ui.page.keyboard.press("f")
    editor.wait_for(lambda: sides() == [724])
    editor.wait_for_matte()
    ui.page.keyboard.press("Escape")


@pytest.mark.one_renderer
def test_quick_edits_do_not_pile_up_jobs_or_history(ui, jobs):
    ui.open("Cut out with clicks, no download")
    editor = ui.editor()
    editor.wait_for_picture()
    copies = [node for job in jobs for key, node in job["prompt"].items() if "live" in key]
    assert "FGIMatte" not in [node["class_type"] for node in copies]  # opening loads no model
    editor.stage.hover()
    editor.wait_for_matte()
    assert not any(job["extra_data"]["extra_pnginfo"]["fgi_may_download"] for job in jobs)
    ui.page.evaluate(
        """window.announced = false;
        new MutationObserver(() => (announced ||= document.body.textContent.includes("Job completed")))
          .observe(document.body, { childList: true, subtree: true })"""
    )
    history, depths = ui.comfy.call("/history").keys(), []
    for x in range(60, 300, 30):
        editor.click(x, 450)
        depths.append(ui.comfy.call("/prompt")["exec_info"]["queue_remaining"])
    editor.wait_for_matte()
    assert max(depths) == 1
    assert '"click":[270' in str(jobs[-1]) or '"click":[269' in str(jobs[-1])
    assert jobs[-1]["extra_data"]["extra_pnginfo"]["fgi_may_download"]
    wait_for(lambda: ui.comfy.call("/history").keys() <= history, 10)
    assert not ui.page.evaluate("announced")


@pytest.mark.one_renderer
def test_it_can_be_switched_off_and_stays_off(ui, jobs):
    ui.open("Cut out with clicks, no download")
    editor = ui.editor()
    editor.root.get_by_label("Live matte").uncheck()
    ui.reload()
    editor.wait_for_picture()
    jobs.clear()

    def mattes():  # the picture may be fetched again too, at a size that suits it better
        return sum("fgi-live-rough" in job["partial_execution_targets"] for job in jobs)

    editor.click(100, 100)
    ui.page.wait_for_timeout(500)
    expect(editor.root).to_have_attribute("data-state", "picture", timeout=PATIENCE)
    assert not mattes()
    ui.page.keyboard.press("l")
    editor.wait_for_matte()
    assert mattes()


@pytest.mark.one_renderer
def test_each_view_and_the_incoming_guidance(ui):
    ui.open("Refine any mask")
    ui.change(
        """const trimap = add("TrimapFromMask");
        find("FGILoadMask").connect(0, trimap, 0);
        trimap.connect(0, find("ScribbleGuidance"), "guidance")"""
    )
    editor, photo = ui.editor(), read(ASTRONAUT)
    editor.stage.hover()
    editor.wait_for_matte()
    wall, suit = (slice(20, 80), slice(320, 370)), (slice(300, 360), slice(80, 140))
    views = {name: editor.shown(name) for name in ("black", "white", "checkerboard", "overlay")}
    assert views["black"][wall].max() < 0.01
    assert views["white"][wall].min() > 0.99
    assert views["checkerboard"][wall].std() > 0.05
    assert views["overlay"][wall].mean() < 0.6 * photo[wall].mean()
    assert error(views["black"][suit], photo[suit]) < 0.03
    assert (views["overlay"] - photo)[suit][..., 2].mean() > 0.05  # tinted as known subject


@pytest.mark.one_renderer
def test_the_finders_mask_shows_before_the_matte(ui):
    ui.open("Cut out with clicks, no download")
    editor, order = ui.editor(), []
    editor.wait_for_picture()

    def note(text):
        order.extend(part for part in ("rough", "colour") if f'"{part}": "data:' in str(text))

    def listen(socket):
        socket.on("framereceived", note)

    ui.page.on("websocket", listen)
    editor.click(90, 440)
    editor.wait_for_matte()
    ui.page.remove_listener("websocket", listen)
    assert order[-2:] == ["rough", "colour"]


@pytest.mark.one_renderer
def test_it_says_why_there_is_no_matte(ui):
    ui.open("Cut out with clicks, no download")
    editor = ui.editor()
    editor.stage.hover()
    ui.change(
        """const other = add("GrowMask");
        other.title = "<b>mine</b>";
        find("ClickGuidance").connect(0, other, 0);
        other.connect(0, find("FGIMatte"), "guidance")"""
    )
    expect(editor.status).to_contain_text("does not run “<b>mine</b>”")
    ui.change('app.graph.remove(find("FGIMatte"))')
    expect(editor.status).to_contain_text("Connect an FGI Matte")
    ui.change('app.graph.remove(find("JoinImageWithAlpha"))')
    expect(editor.status).to_contain_text("Connect an image")
