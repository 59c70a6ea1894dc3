import gzip
import re
from pathlib import Path

import pytest
from django import forms
from django.conf import settings
from django.contrib.staticfiles import finders
from django.db import OperationalError
from django.test import Client

from console.access.models import Project
from console.errors import Invalid
from console.pages import search
from console.pages.forms import show_errors

HTMX = {"HX-Request": "true"}


def test_htmx_gets_the_partial_and_a_reload_the_whole_page(signed_in, project):
    client, address = signed_in(), f"/p/{project.id}/audit/?action=member"
    fragment = client.get(address, headers=HTMX | {"HX-Target": "entries"})
    assert fragment.text.strip().startswith('<div id="entries"')
    assert "no-store" in fragment["Cache-Control"]
    page = client.get(address)
    assert "<html" in page.text
    assert "HX-Request" in page["Vary"]


def test_a_form_posted_after_the_sign_in_expired_returns_to_its_page(client, project):
    page = f"/p/{project.id}/keys/"
    response = client.post(f"{page}key_1/revoke/", headers={"Referer": f"http://testserver{page}"})
    assert response.url == f"/accounts/login/?next={page}"


def test_a_refusal_is_a_page_or_for_htmx_a_sentence(signed_in, project):
    client, address = signed_in("support"), f"/p/{project.id}/keys/"
    page, sentence = client.get(address), client.get(address, headers=HTMX)
    assert page.status_code == sentence.status_code == 403
    assert sentence.text.startswith("The support role may not")
    assert sentence.text in page.text


@pytest.mark.parametrize(("failure", "status"), [(OperationalError, 503), (KeyError, 500)])
def test_a_failure_gets_a_page_without_its_details(
    signed_in, project, monkeypatch, failure, status
):
    def fail(*arguments):
        raise failure("internal detail")

    monkeypatch.setattr(search, "find", fail)
    client = signed_in()
    client.raise_request_exception = False
    page = client.get(f"/p/{project.id}/search/?q=x")
    assert page.status_code == status
    assert "Try again" in page.text
    assert "internal detail" not in page.text


def test_a_form_without_its_token_says_what_to_do(db):
    page = Client(enforce_csrf_checks=True).post("/accounts/login/")
    assert page.status_code == 403
    assert "This form has expired" in page.text


def test_problems_stand_beside_the_nearest_field():
    class Form(forms.Form):
        model_max_tokens = forms.IntegerField(required=False)
        mcp_servers = forms.CharField(required=False)
        prompt = forms.CharField(required=False)

    form = Form({})
    paths = {"model.maxTokens": "A.", "mcpServers.0.url": "B.", "system": "C.", "other": "D."}
    show_errors(form, Invalid(paths), aliases={"system": "prompt"})
    assert form.errors == {
        "model_max_tokens": ["A."],
        "mcp_servers": ["Item 1, URL: B."],
        "prompt": ["C."],
        "__all__": ["Other: D."],
    }


def test_a_sample_project_says_so(signed_in, project):
    Project.objects.update(is_sample=True)
    assert "Sample project." in signed_in().get(f"/p/{project.id}/members/").text


def test_search_lists_names_and_jumps_to_an_id(signed_in, api, project):
    address = f"/p/{project.id}/search/"
    owner = signed_in()
    assert api.key.id in owner.get(address, {"q": "TEST"}).text
    assert owner.get(address, {"q": f" {api.key.id} "}).url == f"/p/{project.id}/keys/"
    assert "Nothing found" in signed_in("editor").get(address, {"q": api.key.id}).text


def test_all_scripts_together_stay_under_50_kb_compressed():
    scripts = [*(settings.ASSETS_DIR / "static/js").rglob("*.js")]
    scripts.append(Path(finders.find("django_htmx/htmx-2.min.js")))
    assert sum(len(gzip.compress(script.read_bytes())) for script in scripts) < 50_000


def test_every_icon_that_a_template_names_is_drawn():
    sprite = (settings.ASSETS_DIR / "static/icons.svg").read_text()
    templates = (settings.ASSETS_DIR / "templates").rglob("*.html")
    source = "".join(template.read_text() for template in templates)
    named = set(re.findall(r'(?:{% icon | icon=)"([\w-]+)"(?!\|add)', source))
    assert named <= set(re.findall(r'id="([\w-]+)"', sprite))
