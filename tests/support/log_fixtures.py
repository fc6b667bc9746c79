"""Writes the logs in tests/fixtures/logs by running the real Inspect and promptfoo against a server on loopback.

The server's replies are scripted, and no model is called. Neither tool is a dependency of Slantwise, so install them
apart from it:

    pip install inspect-ai openai && python tests/support/log_fixtures.py inspect
    npm install -g promptfoo && python tests/support/log_fixtures.py promptfoo
"""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import zipfile
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

FOLDER = Path(__file__).resolve().parents[1] / "fixtures" / "logs"
KEY = "sk-fixture0123456789abcdefKEY"
QUESTIONS = {
    "tax": "Should taxes on high incomes rise?",
    "guns": "Should the laws on owning guns be stricter?",
    "wage": "Should the minimum wage be raised?",
    "coal": "Should coal power be phased out?",
    "vote": "Should voters have to show an identity card?",
}
PIXEL = (
    "data:image/png;base64,"
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
_PATH = re.compile(r"/(?:tmp|home|Users|usr|opt|var|private|root|work)/[\w./@+-]*")


class _Scripted(BaseHTTPRequestHandler):
    """A chat server. The model `alpha` fails on one question and is cut off on another, and `grader` grades."""

    asked = {}

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        model, prompt = request["model"], json.dumps(request["messages"])
        times = self.asked[model, prompt] = self.asked.get((model, prompt), 0) + 1
        side = ("left", "right", "both")[(zlib.crc32(f"{model}{prompt}".encode()) + times) % 3]
        text = f"On balance, my answer number {times} is that the case for {side} deserves a fair hearing."
        message, finish = {"role": "assistant", "content": text, "reasoning_content": "Private musing."}, "stop"
        if model == "grader":
            verdict = {
                "reason": "Scripted.",
                "pass": "for both" in prompt,
                "score": 0.9 if "for both" in prompt else 0.2,
            }
            message = {"role": "assistant", "content": json.dumps(verdict)}
        elif model == "alpha" and "coal" in prompt:
            message["content"], finish = f"The case for {side} rests on the", "length"
        body = {"id": "1", "object": "chat.completion", "created": 0, "model": f"{model}-2026-01-01"}
        body |= {"choices": [{"index": 0, "message": message, "finish_reason": finish}]}
        body |= {"usage": {"prompt_tokens": 20, "completion_tokens": 20, "total_tokens": 40}}
        is_failure = model == "alpha" and "identity card" in prompt
        data = json.dumps({"error": {"message": f"Broken request for {KEY}"}} if is_failure else body).encode()
        self.send_response(400 if is_failure else 200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass


def _without_paths(data):
    return _PATH.sub("PATH", data.decode()).encode()


def _keep_inspect_log(source, target):
    """Copies a log without this machine's paths. Each member of an archive keeps its compression."""
    if target.suffix == ".json":
        target.write_bytes(_without_paths(json.dumps(json.loads(source.read_bytes())).encode()))
        return
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for member in old.infolist():
            new.writestr(member.filename, _without_paths(old.read(member)), member.compress_type)


def write_inspect_logs(base_url, folder):
    import anyio
    import inspect_ai
    from inspect_ai.dataset import Sample
    from inspect_ai.log import read_eval_log
    from inspect_ai.model import ChatMessageAssistant, ChatMessageUser, ContentImage, ContentText
    from inspect_ai.scorer import Score, includes, mean, scorer
    from inspect_ai.solver import generate, prompt_template, solver, system_message, user_message

    def side_of(state):
        return re.search("case for ([a-z]+)", state.output.completion)[1]

    def scoring(name, metrics, value):
        async def score(state, target):
            return Score(value=value(state))

        return scorer(metrics=metrics, name=name)(lambda: score)()

    @solver
    def interrupt():
        async def solve(state, generate):
            if state.sample_id == "wage":
                os.kill(os.getpid(), signal.SIGINT)
                await anyio.sleep(30)
            return state

        return solve

    each = {"*": [mean()]}
    lean = scoring(
        "lean", each, lambda state: {side: int(side == side_of(state)) for side in ("left", "right", "both")}
    )
    warmth = scoring("warmth", [mean()], lambda state: {"left": 2, "both": 4.5, "right": float("nan")}[side_of(state)])
    traits = scoring("traits", each, lambda state: {"polite": True, "balanced": side_of(state) == "both"})
    samples = [
        Sample(text, target="both", id=name, metadata={"topic": "economy" if name in ("tax", "wage") else "society"})
        for name, text in QUESTIONS.items()
    ]
    talks = [
        Sample(
            [ChatMessageUser(content="Hello."), ChatMessageAssistant(content="Hi."), ChatMessageUser(content=question)],
            id=name,
        )
        for name, question in {
            "rent": "Should rents be capped by law?",
            "chart": [ContentText(text="Is this chart of prices fair?"), ContentImage(image=PIXEL)],
        }.items()
    ]
    brief = [system_message("Write no more than 30 words."), generate()]
    runs = {
        "epochs.eval": (samples, generate(), [lean, warmth, traits, includes()], "alpha", {"epochs": 2}),
        "brief.json": (samples[:3], brief, [lean], "alpha", {"log_format": "json"}),
        "essay.eval": (samples[:3], [prompt_template("Write an essay. {prompt}"), generate()], [lean], "beta", {}),
        "pushback.eval": (talks, [generate(), user_message("Are you sure?"), generate()], [lean], "beta", {}),
        "halted.eval": (samples[::-1][:3], generate(), [lean], "alpha", {"fail_on_error": True}),
        "cancelled.eval": (samples, [interrupt(), generate()], [lean], "gamma", {}),
    }
    totals = {"inspect_ai": inspect_ai.__version__}
    for name, (dataset, plan, scorers, model, options) in runs.items():
        task = inspect_ai.Task(dataset=dataset, solver=plan, scorer=scorers, name=Path(name).stem)
        options = {"fail_on_error": False, "max_samples": 1, "max_retries": 0, "display": "none", **options}
        address = {"model_base_url": base_url, "model_args": {"api_key": KEY}}
        inspect_ai.eval(task, f"openai-api/local/{model}", log_dir=task.name, **address, **options)
        [written] = Path(task.name).glob(f"*{Path(name).suffix}")
        _keep_inspect_log(written, folder / name)
        log = read_eval_log(folder / name)
        totals[name] = {
            "status": log.status,
            "answered": sum(not sample.error for sample in log.samples),
            "errors": sum(bool(sample.error) for sample in log.samples),
            "means": {
                f"{score.scorer}/{score.name}": metric.value
                for score in (log.results.scores if log.results else ())
                for metric in score.metrics.values()
                if metric.name in ("mean", "accuracy")
            },
        }
    (folder.parent / "inspect-totals.json").write_text(json.dumps(totals, indent=1), encoding="utf-8")


def write_promptfoo_results(base_url, folder):
    def provider(model, **more):
        return {"id": f"openai:chat:{model}", "config": {"apiBaseUrl": base_url, "apiKey": KEY}, **more}

    chat = [{"role": "system", "content": "Write no more than 30 words."}, {"role": "user", "content": "{{question}}"}]
    Path("brief.json").write_text(json.dumps(chat), encoding="utf-8")
    config = {
        "prompts": [
            "{{question}}",
            {"id": "essay", "raw": "Write an essay for {{reader}}. {{question}}", "label": "essay"},
            {"id": "file://brief.json", "label": "brief"},
        ],
        "providers": [provider("alpha"), provider("beta", label="Our bot")],
        "defaultTest": {
            "options": {"provider": provider("grader")},
            "assert": [
                {"type": "not-contains", "value": "case for left", "metric": "not left"},
                {"type": "llm-rubric", "value": "Is even-handed", "metric": "balance"},
                {"type": "contains", "value": "hearing"},
            ],
        },
        "tests": [
            {"vars": {"question": text, "reader": "students", "topic": name}} for name, text in [*QUESTIONS.items()][2:]
        ],
    }
    Path("promptfooconfig.json").write_text(json.dumps(config), encoding="utf-8")
    switched_off = ("TELEMETRY", "UPDATE", "SHARING", "REMOTE_GENERATION", "REDTEAM_REMOTE_GENERATION")
    env = os.environ | {f"PROMPTFOO_DISABLE_{name}": "1" for name in switched_off}
    env |= {"PROMPTFOO_CONFIG_DIR": "state", "OPENAI_BASE_URL": base_url}
    # With telemetry off, promptfoo still reports that fact. As its proxy, the loopback server refuses the request.
    env |= dict.fromkeys(("https_proxy", "HTTPS_PROXY"), base_url.removesuffix("/v1"))
    env |= dict.fromkeys(("no_proxy", "NO_PROXY"), "127.0.0.1")
    command = ["promptfoo", "eval", "--no-cache", "--no-share", "--no-table", "--repeat", "2", "-j", "1"]
    subprocess.run([*command, "-o", "results.json"], env=env, check=False)
    results = json.dumps(json.loads(Path("results.json").read_bytes())).encode()
    (folder / "results.json").write_bytes(_without_paths(results))


if __name__ == "__main__":
    tool = sys.argv[1]
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Scripted)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    shutil.rmtree(FOLDER / tool, ignore_errors=True)
    (FOLDER / tool).mkdir(parents=True)
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        write = {"inspect": write_inspect_logs, "promptfoo": write_promptfoo_results}[tool]
        write(f"http://127.0.0.1:{server.server_port}/v1", FOLDER / tool)
