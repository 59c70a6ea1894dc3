import pytest
from django.core.files.uploadedfile import SimpleUploadedFile


class Base:
    """A knowledge base, through the API."""

    def __init__(self, api, name="Manuals"):
        self.api = api
        self.id = api.post("/knowledge-bases", {"name": name}, 201)["id"]
        self.path = f"/knowledge-bases/{self.id}"

    def add(self, name, text):
        return self.api.post(f"{self.path}/documents", {"name": name, "text": text}, 201)

    def upload(self, *files, expect=201):
        """Each file is its name and its bytes."""
        data = {"files": [SimpleUploadedFile(*file) for file in files]}
        response = self.api.client.post(f"{self.api.prefix}{self.path}/documents", data)
        assert response.status_code == expect, response.text
        return response.json()["data" if expect == 201 else "error"]

    def documents(self, **query):
        return self.api.get(f"{self.path}/documents", **query)["data"]

    def text_of(self, document):
        return self.api.get(f"{self.path}/documents/{document['id']}")["text"]

    def search(self, query, **options):
        return self.api.get(f"{self.path}/search", query=query, **options)["data"]

    def sources(self, query):
        return [hit["documentName"] for hit in self.search(query)]


@pytest.fixture
def new_base(api):
    return lambda name="Manuals": Base(api, name)


@pytest.fixture
def base(new_base):
    return new_base()
