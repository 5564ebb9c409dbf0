"""The page of `compare --report`, in a browser."""

import math
from types import SimpleNamespace

import pytest

from gpubox.box.protocol import Digest, Job, Metric
from gpubox.jobs import comparison_page, ranking
from gpubox.jobs.comparing import Comparison
from tests.rig import browser

pytestmark = pytest.mark.slow
MARKUP = '"><img src=x onerror=alert(1)>' + "a-very-long-name" * 5


def page_of(ends):
    """Each job's loss falls towards its end value. An end of None stands for NaN."""
    entries, curves = [], {}
    for number, end in enumerate(ends, 1):
        points = [(step * 1000, (end or 1) + 1 / (1 + step)) for step in range(50)] + [(50_000, end)]
        curves[number] = {"val_loss": points, MARKUP: [(0, 1), (1, 1)], "score": [(0, number)]}
        metrics = {key: Metric(line[-1][1] or math.nan, line[-1][0], 0, 9) for key, line in curves[number].items()}
        job = Job(
            number=number, name=f"n={number}", state="ended", status=0, values={"n": f"{MARKUP}{number}"}, sweep=1
        )
        entries.append(ranking.Entry(job, Digest(metrics=metrics)))
    goal, source = ranking.Goal("val_loss", True), SimpleNamespace(curves=lambda _: curves)
    listed = SimpleNamespace(at=0, jobs=[entry.job for entry in entries])
    return comparison_page.render(Comparison(ranking.ranked(entries, goal), goal, listed, source))


def test_the_page_draws_each_job_offline_and_fits_a_phone(tmp_path):
    (file := tmp_path / "report.html").write_text(page_of([None, 1e308, 0.9, 0.3, *range(2, 10)]), encoding="utf-8")
    with browser.page() as page:
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(file.as_uri())
        assert requests == [file.as_uri()] and not page.locator("img, script").count()
        assert page.locator("#verdict").inner_text().startswith("Job 4 (n=4) has the lowest last val_loss: 0.3.")
        names = page.locator("tbody td:nth-child(2)").all_inner_texts()
        assert names[:2] == ["n=4", "n=3"] and names[-2:] == ["n=2", "n=1"]
        assert page.locator("figcaption").all_inner_texts() == ["val_loss", MARKUP]
        assert "score" in page.locator("th").all_inner_texts()

        def end_of(name):
            return page.locator(f"figure:first-child g:has(title:text-matches(': {name}$')) circle").bounding_box()

        # The job that has diverged does not flatten the others.
        assert end_of("n=4")["y"] > end_of("n=3")["y"] + 10 > end_of("n=2")["y"] + 20
        assert end_of("n=1")["x"] < end_of("n=4")["x"]
        page.set_viewport_size({"width": 390, "height": 800})
        assert not browser.cut_off(page, "td, figcaption, text, .legend span")
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
