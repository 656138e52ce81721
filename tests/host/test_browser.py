PAGE = """<!doctype html><input><p></p><img src="missing.png">
<script>
  document.querySelector("input").oninput = (e) => (document.title = e.target.value);
  document.querySelector("p").textContent = "from a script";
  document.querySelector("p").onclick = () => { throw new Error("clicked") };
</script>"""


def test_a_page_runs_and_reports_its_errors_and_requests(browser, tmp_path):
    (tmp_path / "page.html").write_text(PAGE)
    page = browser.open(tmp_path / "page.html")
    page.type("input", "typed")
    page.click("p")
    page.screenshot(tmp_path / "page.png")
    assert page.text.strip() == "from a script"
    assert page.evaluate("document.title") == "typed"
    assert "clicked" in page.errors[0]
    assert page.requests == [(tmp_path / "missing.png").as_uri()]
    assert (tmp_path / "page.png").read_bytes().startswith(b"\x89PNG")
