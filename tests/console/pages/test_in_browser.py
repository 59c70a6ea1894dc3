import re

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from tests.plugins.access import PASSWORD, add_member
from tests.plugins.browser import assert_accessible


def submit_sign_in(page):
    page.get_by_label("Email").fill("owner@example.com")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()


@pytest.fixture
def visit(page, project):
    add_member(project)

    def sign_in_at(path):
        page.goto(f"/p/{project.id}/{path}")
        submit_sign_in(page)
        page.wait_for_url(f"**/p/{project.id}/{path}")

    return sign_in_at


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 390)])
def test_the_screens_are_accessible_and_fit_the_window(page, visit, api, project, scheme, width):
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})
    page.goto("/")
    assert_accessible(page)
    visit("settings/")
    for path in ["members/", "members/invite/", "keys/", "audit/", "search/?q=e"]:
        page.goto(f"/p/{project.id}/{path}")
        assert_accessible(page)
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_a_key_is_created_in_a_dialog_and_revoked_after_asking(page, visit):
    visit("keys/")
    page.get_by_role("link", name="New key").click()
    expect(page.get_by_label("Source service")).to_be_focused()
    assert_accessible(page)
    page.keyboard.type("billing\n")
    expect(page.locator(".secret")).to_contain_text("grk_")
    page.keyboard.press("Escape")
    expect(page.locator(".secret")).to_have_count(0)
    page.get_by_role("button", name="Revoke").click()
    page.get_by_role("alertdialog").get_by_role("button", name="Revoke").click()
    expect(page.get_by_role("status")).to_contain_text("Revoked billing")


def test_a_failed_request_shows_a_message_and_keeps_the_form(page, visit):
    visit("members/")
    page.get_by_role("link", name="Invite").click()
    email, dialog = page.get_by_label("Email"), page.get_by_role("dialog")
    email.fill("owner@example.com")
    for answer, message in [
        (lambda route: route.continue_(), "a member already"),
        (lambda route: route.fulfill(status=403, content_type="text/plain", body="No."), "No."),
        (lambda route: route.fulfill(status=500, content_type="text/html"), "error 500"),
        (lambda route: route.abort(), "didn't answer"),
    ]:
        page.route("**/invite/", answer, times=1)
        dialog.get_by_role("button", name="Create link").click()
        expect(dialog.get_by_text(message)).to_be_visible()
        expect(email).to_have_value("owner@example.com")


def test_an_expired_sign_in_moves_the_whole_window_and_returns(page, visit):
    visit("members/")
    page.wait_for_load_state("networkidle")  # Or the sidebar's counts would be the first to notice.
    Session.objects.all().delete()
    page.get_by_role("link", name="Invite").click()
    page.wait_for_url("**/accounts/login/**")
    submit_sign_in(page)
    expect(page).to_have_url(re.compile("/members/$"))


def test_typing_outlives_an_expired_sign_in_but_a_secret_is_never_stored(page, visit):
    visit("providers/new")
    page.wait_for_load_state("networkidle")
    page.on("dialog", lambda leaving: leaving.accept())
    page.get_by_label("Name", exact=True).fill("typed")
    page.get_by_label("API key").fill("planted-secret")
    page.get_by_label("Base URL").fill("https://models.example/v1")
    Session.objects.all().delete()
    page.locator("#resource-form").get_by_role("button", name=re.compile("Create|Save")).click()
    page.wait_for_url("**/accounts/login/**")
    assert "planted-secret" not in page.evaluate("JSON.stringify(sessionStorage)")
    submit_sign_in(page)
    expect(page.get_by_label("Name", exact=True)).to_have_value("typed")


def test_back_and_reload_show_the_whole_page_with_its_filter(page, visit, api):
    visit("audit/")
    page.get_by_label("Action", exact=True).fill("key")
    page.wait_for_url("**/audit/?action=key")
    page.get_by_role("link", name=str(api.key)).click()
    page.wait_for_url("**/keys/")
    for move in [page.go_back, page.reload]:
        move()
        expect(page.get_by_role("heading", name="Audit log")).to_be_visible()
        expect(page.get_by_label("Action", exact=True)).to_have_value("key")
        expect(page.locator("tbody tr")).to_have_count(1)


def test_the_keyboard_reaches_search_and_the_theme_is_remembered(page, visit):
    visit("members/")
    page.keyboard.press("/")
    expect(page.locator("#search-box")).to_be_focused()
    page.locator(".sidebar-bottom summary").press("Enter")
    for key in ["ArrowDown", "ArrowDown", "ArrowDown", "Enter"]:
        page.keyboard.press(key)
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
