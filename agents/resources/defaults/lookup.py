from agents.config.parts import Defaults
from agents.resources.defaults.models import AccountDefaults


def account_defaults(project_id: str) -> Defaults:
    saved = AccountDefaults.objects.filter(project=project_id).first()
    return Defaults.model_validate(saved.value if saved else {})
