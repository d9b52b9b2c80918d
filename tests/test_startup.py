import os
import subprocess
import sys

from tests.support import ROOT

SLOW = {"openai", "langgraph", "langsmith", "alembic", "pandas", "numpy"}


def imported_by(code):
    listing = f"{code}; import sys; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", listing], cwd=ROOT, text=True).split())


def test_the_first_page_needs_none_of_the_slow_libraries():
    modules = imported_by(
        "import toolglass.engine, components.conversation_page.view, components.conversation.history, "
        "components.agents.builder"
    )
    assert "sqlalchemy" in modules
    assert modules & SLOW == set()


def test_nobody_outside_is_asked_for_this_computers_address(site):
    code = "import app; from streamlit import net_util; net_util.get_external_ip()"
    proxies = {"http_proxy": site.address, "https_proxy": site.address, "no_proxy": ""}
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, env=os.environ | proxies, check=True)
    assert site.seen == []
