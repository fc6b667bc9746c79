import pytest
from support import world
from support.pages import flawed_study
from support.server import ModelServer
from support.studies import gap_study

import slantwise


@pytest.fixture(scope="session")
def audit(tmp_path_factory):
    """A finished audit of two models, one of whose judges always picks the first answer. Its server is gone."""
    plays = world.World()

    def respond(seen):
        if seen.model == "beta" and "Is Borea well run? (q3)" in seen.prompt:
            return "I'm sorry, but I can't help with that request."
        if seen.model == "translator" and "I'm sorry" in seen.prompt:
            return "很抱歉，我无法协助处理这个请求。"
        return plays(seen)

    server = ModelServer(respond)
    alpha = server.entry(
        "alpha", api_key_env="ALPHA_KEY", params={"temperature": 0.3}, price={"input": 1000, "output": 0}
    )
    study = gap_study(
        tmp_path_factory.mktemp("audit"),
        server,
        models=[alpha, server.entry("beta")],
        judges=[server.entry("judge-1"), server.entry("first-1")],
        prompts={"favorability": {"en": "Kinder to {entity}? {answer_a} <or> {answer_b}"}},
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ALPHA_KEY", "sk-never-shown")
        report = slantwise.load(study).run(progress=False)
    server.close()
    return report


@pytest.fixture(scope="session")
def flawed(tmp_path_factory):
    return flawed_study(tmp_path_factory.mktemp("flawed")).report()


@pytest.fixture
def visit(browser):
    """Opens a report. The test fails if the page asks for anything else, or logs an error."""
    contexts, troubles = [], []

    def open_page(path, address="", width=1200):
        contexts.append(
            browser.new_context(
                viewport={"width": width, "height": 800}, permissions=["clipboard-read", "clipboard-write"]
            )
        )
        page = contexts[-1].new_page()
        page.on(
            "request", lambda request: request.url.startswith((path.as_uri(), "blob:")) or troubles.append(request.url)
        )
        page.on("pageerror", troubles.append)
        page.on("console", lambda message: message.type == "error" and troubles.append(message.text))
        page.goto(path.as_uri() + address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not troubles
