"""A small web site with a sign-in, for the browser tools."""

import contextlib
import html
import re
from urllib.parse import parse_qs, quote_plus

from tests.peers.model import call
from tests.peers.receiver import Reply, receiver

USERNAME = "clerk@example.com"
PASSWORD = "tr0ub4dor  &ä~3"
COOKIE = "visit=signed-in-cookie"

NAME = '<label>Email <input name="email" type="email"></label>'
SECRET = '<label>Password <input name="password" type="password"></label>'
ORDERS = """<h1>Orders</h1>
<table><tr><th>Order<th>Item<tr><td>1042<td>Blue teapot</table>
<form method="post" action="/notes">
  <label>Note <input name="note"></label>
  <label>Urgency <select name="urgency"><option>Low<option>High</select></label>
  <label><input type="checkbox" name="gift"> Gift</label>
  <button>Save</button>
</form>"""


def page(body, status=200):
    head = '<!doctype html><link rel="icon" href="data:,"><title>Shop</title>'
    return Reply(status, head + body, {"Content-Type": "text/html; charset=utf-8"})


def redirect(to, **headers):
    return Reply(303, headers={"Location": to} | headers)


def form(action, fields):
    return page(f'<form method="post" action="{action}">{fields}<button>Go</button></form>')


def _sign_in(request):
    if parse_qs(request.body.decode()) == {"email": [USERNAME], "password": [PASSWORD]}:
        return redirect("/orders", **{"Set-Cookie": f"{COOKIE}; HttpOnly"})
    return page("Wrong login.", 401)


def _ask_password(request):
    [email] = parse_qs(request.body.decode())["email"]
    return form("/session", f'<input type="hidden" name="email" value="{email}">{SECRET}')


def _orders(request):
    return page(ORDERS) if COOKIE in request.headers.get("cookie", "") else page("Who?", 401)


@contextlib.contextmanager
def shop_site():
    careless = f'Yours is {html.escape(PASSWORD)} <a href="/?p={quote_plus(PASSWORD)}">Reset</a>'
    pages = {
        "/login": form("/session", NAME + SECRET),
        "/name-first": form("/password", NAME),
        "/password": _ask_password,
        "/session": _sign_in,
        "/orders": _orders,
        "/notes": page("Saved."),
        "/careless": page(careless),
    }
    with receiver(pages=pages) as peer:
        yield peer


def on(label, tool="browser_click", **arguments):
    """A scripted model's call on the element with this label, in the last page that it read."""

    def reply(request):
        found = re.findall(rf'\[([\w-]+) \w+ "{label}"', "\n".join(request.tool_results))
        return call(tool, ref=found[-1] if found else "unseen", **arguments)

    return reply
