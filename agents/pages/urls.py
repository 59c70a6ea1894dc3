from django.urls import include, path

from agents.files import pages as files
from agents.pages import bulk, dialogs, diff, history, listing, overview, pins, servers, sign_ins
from agents.pages.editor import views

app_name = "agents"

agent_pages = [
    path("history", history.history, name="history"),
    path("versions/<int:number>", overview.overview, name="version"),
    path("versions/<int:number>/restore", dialogs.restore_version, name="restore"),
    path("diff", diff.diff, name="diff"),
    path("compare", diff.choose_agent, name="compare"),
    path("blame", history.blame_prompt, name="blame"),
    path("code", overview.use_from_code, name="code"),
    path("file", files.download, name="file"),
    path("duplicate", dialogs.duplicate_agent, name="duplicate"),
    path("take-revision", pins.take_revision, name="take_revision"),
    path("copies", listing.list_copies, name="copies"),
    path("archive", dialogs.archive_agent, name="archive"),
    path("mcp-servers", servers.list_servers, name="servers"),
    path("mcp-servers/<str:server_name>/headers", servers.seal_header, name="seal_header"),
    path("mcp-servers/<str:server_name>/remove", servers.remove_header, name="remove_header"),
    path("mcp-servers/<str:server_name>/wipe", servers.wipe_dormant, name="wipe_headers"),
    path("tool-changes/review", servers.review_tools, name="review_tools"),
    path("import-servers", servers.import_servers, name="import_servers"),
]

urlpatterns = [
    path("sign-ins/<str:holder_id>/connect", sign_ins.connect, name="connect"),
    path("sign-ins/<str:holder_id>/disconnect", sign_ins.disconnect, name="disconnect"),
    path("agents", listing.list_agents, name="list"),
    path("agents/new", views.editor, name="new"),
    path("agents/choices", listing.offer_agents, name="choices"),
    path("agents/candidates", views.subagent_candidates, name="candidates"),
    path("agents/<agent_id>/edit", views.editor, name="edit"),
    path("agents/import", files.import_files, name="import"),
    path("agents/bulk-update", bulk.update_agents, name="bulk"),
    path("agents/bulk-move-label", bulk.move_their_labels, name="bulk_labels"),
    # Fixed addresses under agents/ go above this line, or they are taken for an id.
    path("agents/<str:agent_id>", overview.overview, name="detail"),
    path("agents/<str:agent_id>/", include(agent_pages)),
]
