"""A form's page as a browser would use it, without the browser."""

from tests.plugins.editor import fields_in, parse_html


def words_of(response):
    page = parse_html(response)
    return " ".join((page.main or page).get_text(" ").split())


class FormPage:
    """`fields` is what the page, as last shown, would send."""

    def __init__(self, client, url):
        self.client, self.url = client, url
        self._show(client.get(url))
        assert self.response.status_code == 200

    def _show(self, response):
        self.response, self.shown = response, parse_html(response)
        if form := self.shown.select_one("main form"):
            for template in form.select("template"):
                template.decompose()
            self.fields = fields_in(form)

    def send(self, fields=None, **more):
        self._show(self.client.post(self.url, self.fields | (fields or {}) | more))
        return self

    def saved(self, fields=None, **more):
        """The last part of the address that it led to."""
        assert self.send(fields, **more).response.status_code == 302, self.errors or self.text
        return self.response.url.rpartition("/")[2]

    @property
    def text(self):
        return words_of(self.response)

    @property
    def errors(self):
        lists = self.shown.select(".errorlist[id]")
        return {each["id"].removeprefix("id_").removesuffix("_error"): each.text for each in lists}
