from agents.resources.base import Resource
from console.ids import id_field


class Vault(Resource):
    """Its credentials are sealed values and nothing else: see `credentials`."""

    kind = "vault"

    id = id_field("vault")
