"""Somebody at the pages."""

from playwright.sync_api import expect

PATIENCE_MS = 60_000


class Visitor:
    def __init__(self, page, platform):
        self.page, self.platform = page, platform
        self.faults, self.urls, self.keys = [], [], []
        self.hits = page.locator("tbody.hit")
        self.results = page.get_by_role("region", name="Results")
        self.dialog = page.get_by_role("dialog")
        page.on("pageerror", lambda error: self.faults.append(error.stack))
        page.on("console", self._note)
        page.on("request", lambda request: self.urls.append(request.url.removeprefix("blob:")))

    def open(self, link, key=None, path="/"):
        self.keys.append(key or self.platform.full.key)
        self.page.goto(f"{self.platform.url}{path}#{link}&key={self.keys[-1]}")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def choose(self, name):
        self.page.get_by_role("radio", name=name, exact=True).check()

    def pick(self, label, typed, name):
        """Type into an autocomplete, and click a suggestion."""
        self.page.get_by_role("combobox", name=label, exact=True).fill(typed)
        self.page.get_by_role("listbox").get_by_text(name, exact=True).first.click()

    def rows(self, table):
        return self.page.get_by_role("table", name=table, exact=True).locator("tbody tr")

    def search(self, source="demo", **fields):
        """What the API answers, to hold the page against."""
        response = self.platform.full.post("/patient-similarity/search", json={"source_id": source, **fields})
        assert response.status_code == 200, response.text
        return response.json()

    def sees(self, found):
        """Wait until the page lists the hits of a search, in its order and with its scores."""
        hits = found["similar_patients"]
        assert hits
        expect(self.hits.locator(".id")).to_have_text([hit["label"] or hit["person_id"] for hit in hits])
        expect(self.results).not_to_have_attribute("aria-busy", "true")
        shown = [float(text) for text in self.hits.locator(".match .figure").all_inner_texts()]
        assert all(abs(figure - hit["match_score"]) < 0.00501 for figure, hit in zip(shown, hits, strict=True))

    def _note(self, message):
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            self.faults.append(message.text)
